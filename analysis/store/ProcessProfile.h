// One process's part of a profile.
#ifndef INSTR_ANALYSIS_STORE_PROCESSPROFILE_H
#define INSTR_ANALYSIS_STORE_PROCESSPROFILE_H

#include "analysis/store/Collector.h"
#include "analysis/store/SampledCallers.h"
#include "analysis/store/mpi/Traffic.h"

namespace instr {

struct ProcessProfile {
  std::vector<CallTree::Node> Nodes;
  Traffic Sent;
  std::vector<Time> CpuByThread;
  /// For Overhead.h. The polls are those after the first of each run.
  uint64_t Samples = 0, RepeatedPolls = 0, FreeLocks = 0;
  Time CpuInInstr = 0;
  /// Sampled, while it was computing.
  Time InFaults = 0;
  /// The part of `CpuByThread` that is in no node.
  Time CpuUnobserved = 0;
  SampledCallers OfMpi;
};

/// The pass has put calls and their times into the tree; this adds samples,
/// polls and messages.
class ProcessProfiler final : public Collector {
public:
  explicit ProcessProfiler(const Scope &Of)
      : Collector(Of), Tree(Paths.Tree), Sent(Of, Found.Sent) {
    Found.CpuByThread.resize(P.Threads.size());
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override;
  /// In FoldedTotals.cpp.
  void addTotals(const StoredTotals &Totals) override;
  void finish(const ReplayResult &) override;

  ProcessProfile Found;

private:
  void addSample(const ThreadState &S, Time Weight);
  void addCallersOfMpi(const ThreadState &S);
  void addPolls(const ThreadState &S, const abi::event::Polls &Run, Time Now);

  CallTree &Tree;
  TrafficCounter Sent;
  Time CpuWithStack = 0;
  /// CPU time by the recorded node that it was sampled below, and the node that
  /// it was sampled in.
  std::map<std::pair<uint32_t, uint32_t>, Time> Loans;
  std::vector<SiteRef> Path;
};

} // namespace instr

#endif
