// Counts what MPI calls move, and finds messages without a partner.
#ifndef INSTR_ANALYSIS_PROFILES_TRAFFIC_H
#define INSTR_ANALYSIS_PROFILES_TRAFFIC_H

#include "abi/Events.h"
#include "analysis/model/Trace.h"

#include <array>
#include <map>
#include <unordered_map>

namespace instr {

/// Of a `Send` or `Receive` record of `P`. A peer that is not known is `None`.
Envelope envelopeOf(const Trace &T, const Process &P, const abi::Event &E);

struct Volume {
  uint64_t Count = 0, Bytes = 0;
  void add(const Volume &More) {
    Count += More.Count;
    Bytes += More.Bytes;
  }
};

struct Traffic {
  /// By sender and receiver, counted at the sender.
  std::map<std::pair<uint32_t, uint32_t>, Volume> Messages;
  /// The same messages by the bit width of their size.
  std::array<Volume, 65> Sizes;
  /// Sent and received, at the call that started the operation.
  std::map<uint32_t, uint64_t> BytesBySite;
  /// Read and written, by communicator id.
  std::map<uint32_t, std::array<uint64_t, 2>> Files;

  /// Messages of one envelope match in order, so it is the last ones that are
  /// left.
  struct Balance {
    int64_t SentLessReceived = 0;
    uint32_t LastSend = None, LastReceive = None;
  };
  std::map<Envelope, Balance> Unmatched;

  /// Adds another process's.
  void add(const Traffic &Own);
};

class TrafficCounter {
public:
  TrafficCounter(const Trace &T, const Process &P) : T(T), P(P) {}
  void add(const abi::Event &E, uint32_t Site);
  void add(const StoredTotals::Entry &Total);

  Traffic Own;

private:
  struct Started {
    abi::EventKind Kind;
    uint32_t Site;
    Envelope Of;
    uint64_t Bytes;
  };
  /// `Sign` is -1 to take a cancelled one back.
  void countSend(const Started &Send, int Sign);

  const Trace &T;
  const Process &P;
  std::unordered_map<uint64_t, Started> UnderWay;
};

} // namespace instr

#endif
