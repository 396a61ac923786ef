#include "analysis/store/ProcessProfile.h"

#include "analysis/replay/Callers.h"

#include <numeric>

namespace instr {

void ProcessProfiler::event(const ThreadState &S, const abi::Event &E,
                            Time Now) {
  if (S.Operation) {
    Sent.add(S, E, Now);
  } else if (E.Kind == abi::EventKind::Polls) {
    addPolls(S, E.as<abi::event::Polls>(), Now);
  } else if (E.Kind == abi::EventKind::FileCalls) {
    if (const Frame &In = S.Stack.back(); isSelected(S, In.Entered))
      Tree.Nodes[In.Node].Calls += E.as<abi::event::FileCalls>().Calls - 1;
  } else if (E.Kind == abi::EventKind::Sample &&
             isSelected(S, sampleTime(P, E, Now))) {
    const auto Sample = E.as<abi::event::Sample>();
    const Time Weight = sampleWeight(E);
    ++Found.Samples;
    Found.FreeLocks += Sample.FreeLocks;
    Found.CpuInInstr += Sample.InInstr ? Weight : 0;
    Found.CpuByThread[S.Info->Number] += Weight + 1000 * Sample.Unobserved;
    Found.InFaults +=
        S.isComputing() && Only.Module.empty() ? timeInFaults(E) : 0;
    addSample(S, Weight);
  }
}

void ProcessProfiler::addSample(const ThreadState &S, Time Weight) {
  CpuWithStack += Weight;
  Frame F = S.Stack.back();
  const uint32_t Recorded = F.Node;
  if (F.Site != NoSite && T.regionOf(F.Site).Paradigm == abi::Paradigm::Mpi)
    addCallersOfMpi(S);
  Path.clear();
  // What an API call does inside its library is that call's.
  if (S.IsWorker && S.Stack.size() == 1 && T.IdleSite != NoSite)
    Path = {T.IdleSite};
  else if (F.Site == NoSite ||
           categoryOf(T.regionOf(F.Site)) == Category::Compute)
    unrecordedCalls(T, S, S.Stack.size(), Only.Inlined,
                    Only.ChargesUser ? Skipped::System : Skipped::Nothing,
                    Path);
  Tree.descendThrough(Path, F);
  Tree.Nodes[F.Node].Cpu += Weight;
  if (F.Node == Recorded)
    return;
  if (!S.IsWorker || S.Stack.size() > 1)
    Tree.Nodes[Recorded].Lent += Weight;
  Loans[{Recorded, F.Node}] += Weight;
}

void ProcessProfiler::addCallersOfMpi(const ThreadState &S) {
  const SiteRef Call = S.Stack.back().Site;
  unrecordedCalls(T, S, S.Stack.size(), /*Inlined=*/false, Skipped::Nothing,
                  Path);
  // The rest of the stack is the MPI library's.
  while (!Path.empty() && T.regionOf(Path.back()).Name != T.Sites[Call].Caller)
    Path.pop_back();
  std::ranges::reverse(Path);
  if (!Path.empty())
    Found.OfMpi.add(Call, Path);
}

/// A run of polls is many calls, and the time between them is the caller's. Of
/// a run that is selected in part, that part is taken.
void ProcessProfiler::addPolls(const ThreadState &S,
                               const abi::event::Polls &Run, Time Now) {
  const Frame &In = S.Stack.back();
  if (S.Stack.size() < 2 || !Only.Threads.contains(S.Info->Number) ||
      Now <= In.Entered)
    return;
  const Time Selected = Only.clip(Now) - Only.clip(In.Entered);
  const auto PartOf = [&](uint64_t Whole) {
    return static_cast<uint64_t>(static_cast<__uint128_t>(Whole) * Selected /
                                 (Now - In.Entered));
  };
  const Time Between =
      PartOf(std::min(P.ToTime.span(Run.TicksBetween), Now - S.Last));
  Tree.Nodes[In.Node].Calls += PartOf(Run.More);
  Found.RepeatedPolls += PartOf(Run.More);
  Tree.Nodes[In.Node].Self -= Between;
  Tree.Nodes[S.Stack.end()[-2].Node].Self += Between;
}

void ProcessProfiler::finish(const ReplayResult &) {
  // Samples may stand for more than a recorded function's exact time, and then
  // only say how that is shared. The root has no exact time to go by: threads
  // that are too short for a file of their own are in others' samples.
  for (const auto &[Nodes, Weight] : Loans) {
    const CallTree::Node &From = Tree.Nodes[Nodes.first];
    Tree.Nodes[Nodes.second].Borrowed +=
        Nodes.first && From.Lent > From.Self
            ? static_cast<Time>(static_cast<__uint128_t>(Weight) * From.Self /
                                From.Lent)
            : Weight;
  }
  const Time Cpu =
      std::reduce(Found.CpuByThread.begin(), Found.CpuByThread.end());
  Found.CpuUnobserved = Cpu - std::min(Cpu, CpuWithStack);
  Found.Nodes = Tree.Nodes;
  for (CallTree::Node &N : Found.Nodes)
    if (N.Site == NoSite ? !Only.Module.empty() : !WantedSites[N.Site])
      N.Calls = N.Self = N.Cpu = N.Borrowed = 0;
}

} // namespace instr
