// The ends of messages and of launches on a device, for a timeline to draw.
#ifndef INSTR_ANALYSIS_PASSES_TIMELINE_ARROWS_H
#define INSTR_ANALYSIS_PASSES_TIMELINE_ARROWS_H

#include "analysis/store/DependencyGraph.h"

namespace instr {

struct ArrowEnd {
  /// The same for both ends, and evenly spread, so that any range of ids is a
  /// fair sample.
  uint64_t Id = 0;
  Location Where;
  Time When = 0;
  /// The call or the device's work that it lies in.
  SiteRef Site = NoSite;
  bool IsHead = false, IsLaunch = false;
  uint64_t Bytes = 0;
  /// Only of a message.
  Envelope Of{};
  /// How long this end's call waited for the other end to start.
  Time Waited = 0;

  auto key() const { return std::tuple(Where.Rank, When, Where.Thread, Id); }
};

/// That of the arrow to the `Index`th work of the process's `Stream`th stream.
uint64_t launchId(const Process &P, size_t Stream, size_t Index);

/// Gives every end, also those without a partner, but for the heads of
/// launches, which `Process::Devices` has already.
void forEachArrowEnd(const Trace &T, const DependencyGraph &Graph,
                     const std::function<void(const ArrowEnd &)> &Visit);

struct Arrow {
  /// Positions among the rows.
  uint32_t FromRow, ToRow;
  Time From, To;
  /// The calls or the device's work that its ends lie in.
  SiteRef FromSite, ToSite;
  bool IsLaunch;
  uint32_t Tag;
  uint64_t Bytes;
  Time SenderWaited, ReceiverWaited;
};
/// The position of each row that a timeline has.
using RowNumbers = std::map<Location, uint32_t>;

/// Gives each arrow between two of those rows, and its ends' id.
void forEachArrow(const Trace &T, const DependencyGraph &Graph,
                  const RowNumbers &RowOf,
                  const std::function<void(uint64_t, const Arrow &)> &Visit);
void sortByStart(std::vector<Arrow> &Arrows);

} // namespace instr

#endif
