// Finds the ends of messages and of launches on a device, one process at a
// time. Both ends of an arrow get the same id without knowing of each other.
#ifndef INSTR_ANALYSIS_TIMELINE_ARROWS_H
#define INSTR_ANALYSIS_TIMELINE_ARROWS_H

#include "analysis/profiles/Traffic.h"
#include "analysis/replay/Visitor.h"

#include <functional>
#include <set>

namespace instr {

struct ArrowEnd {
  /// Evenly spread, so that any range of ids is a fair sample.
  uint64_t Id = 0;
  bool IsHead = false, IsLaunch = false;
  /// A device's streams are numbered after the threads.
  uint32_t Thread = 0;
  Time When = 0;
  /// The call or the device's work that it lies in.
  uint32_t Site = None;
  /// Only for a message.
  Envelope Of{};
  uint64_t Bytes = 0;
};

/// That of the arrow to the `Index`th work of the process's `Stream`th stream.
uint64_t launchId(const Process &P, size_t Stream, size_t Index);

/// Gives every end but the heads of launches, which `P.Devices` has already.
class ArrowFinder {
public:
  using Sink = std::function<void(const ArrowEnd &)>;
  ArrowFinder(const Trace &T, const Process &P, Sink Found);

  void event(const ThreadState &S, const abi::Event &E, Time Now);
  /// Gives the ends that still wait for a request.
  void finish();

private:
  /// Numbers the sends, or the receives, of each envelope in the order that
  /// they were started. An end is held back while an earlier request might yet
  /// take its number, or be cancelled and leave it one.
  class Queue {
  public:
    explicit Queue(const Sink &Found) : Found(Found) {}
    /// `Expected` may have `None` as its sender and its tag.
    void start(uint64_t Request, const ArrowEnd &Expected);
    /// `Request` is 0 for a blocking call.
    void complete(uint64_t Request, const ArrowEnd &End);
    /// For one that was started before the events that are kept, and so before
    /// every request that is known.
    void completeUnseen(const ArrowEnd &End);
    /// Ends the request as it was started. False if there is none.
    bool settle(uint64_t Request, bool WasCancelled);
    void settleAll();
    bool has(uint64_t Request) const { return Requests.contains(Request); }

  private:
    using Place = std::pair<Envelope, uint64_t>;
    struct Started {
      uint64_t Order;
      ArrowEnd Expected;
    };
    void release(const Envelope &Pattern);
    bool isBlocked(const Place &At) const;

    const Sink &Found;
    uint64_t NextOrder = 1;
    std::unordered_map<uint64_t, Started> Requests;
    std::set<Place> Undecided;
    /// An end without a site takes a number, but was not seen.
    std::map<Place, ArrowEnd> Held;
    std::map<Envelope, uint64_t> Counts;
  };

  const Trace &T;
  const Process &P;
  const Sink Found;
  Queue Sends{Found}, Receives{Found};
  /// By `Submit` number. A graph's launch has an arrow for each of its parts.
  std::unordered_multimap<uint64_t, uint64_t> Launches;
};

} // namespace instr

#endif
