// The MPI time that no wait explains: what the library and the network take.
#include "analysis/base/Format.h"
#include "analysis/views/SummaryParts.h"

#include <fmt/core.h>

namespace instr {

namespace {

/// In bytes a second, of one rank.
uint64_t bandwidthOf(const Transfer &Of) {
  return static_cast<uint64_t>(1e9 * shareOf(Of.Bytes, Of.Spent));
}

/// Whether the ranks have waited for a core for half of that time or more.
bool isShortOfCores(const Trace &T, const Transfer &Of) {
  Time Ready = 0;
  for (const Process &P : T.Processes)
    for (const Thread &Each : P.allThreads())
      Ready += Each.IsMain && Each.Placed ? Each.Placed->Ready : 0;
  return 2 * Ready >= Of.Spent;
}

} // namespace

Transfer transferOf(const Trace &T, const Profile &P, const Diagnosis &D) {
  Transfer Sum;
  // Waits are known only where the events are, and only between recorded ranks.
  if (D.IsPartial || T.MpiRanks < 2 ||
      T.MpiRanks > std::ranges::count_if(T.Processes, &Process::UsesMpi))
    return Sum;
  std::map<SiteRef, Time> BySite;
  for (const auto &[SiteId, Spent] : P.MpiBySite)
    if (communicates(T.regionOf(SiteId)))
      BySite[SiteId] = Spent.sum();
  for (const WaitGroup &G : D.Groups)
    if (const auto Of = BySite.find(G.Path.empty() ? NoSite : G.Path.back());
        Of != BySite.end() && isBetweenRanks(G.Kind))
      Of->second -= std::min(Of->second, G.Total);
  for (const auto &[SiteId, Spent] : heaviestFirst(BySite, std::identity())) {
    Sum.Site = Sum.Site == NoSite ? SiteId : Sum.Site;
    Sum.Spent += Spent;
    if (const auto Bytes = P.Sent.BytesBySite.find(SiteId);
        Bytes != P.Sent.BytesBySite.end())
      Sum.Bytes += Bytes->second;
  }
  for (const Profile::Node &N : P.Tree)
    Sum.Calls += BySite.contains(N.Site) ? N.Calls : 0;
  return Sum;
}

std::vector<Fact> describeTransfer(const Transfer &Of, const Profile &P) {
  if (Of.Site == NoSite)
    return {};
  return {{{"transfer_s", ""}, seconds(Of.Spent)},
          {{"transfer_bytes_per_s", ""}, bandwidthOf(Of)},
          {{"", "Transfer"},
           fmt::format("{}: MPI time a rank that no wait explains{}",
                       formatSeconds(seconds(Of.Spent / P.Ranks)),
                       Of.Bytes ? ", at " + formatBytes(bandwidthOf(Of)) + "/s"
                                : "")}};
}

std::vector<Advice> adviseOnTransfer(const Trace &T, const Transfer &Of,
                                     const Profile &P, const Diagnosis &D) {
  constexpr double LeastShare = 0.2;
  constexpr Time Shortest = 50000000, SlowCall = 100000;
  constexpr uint64_t SmallCall = 4096;
  const Time Each = Of.Site == NoSite ? 0 : Of.Spent / P.Ranks;
  // The waits that an archive fails to record would pass for transfer.
  if (Each < Shortest || shareOf(Each, D.Covered) < LeastShare ||
      !T.Run.Warning.empty())
    return {};
  const uint64_t Calls = std::max<uint64_t>(Of.Calls, 1),
                 Size = Of.Bytes / Calls;
  const Site &At = T.Sites[Of.Site];
  return {
      {fmt::format(
           "a rank spends {} ({:.0f}% of the run) in MPI with no other rank "
           "to wait for, most of it in {}{}: {} calls of {} move {}/s. {}",
           formatSeconds(seconds(Each)), 100 * shareOf(Each, D.Covered),
           T.Regions[At.Region].Name, atPosition(At.Position),
           formatCount(Calls), formatBytes(Size), formatBytes(bandwidthOf(Of)),
           isShortOfCores(T, Of)
               ? "The ranks also waited for a core, which may be the cause: "
                 "give each a core that nothing else uses"
           : Size >= SmallCall
               ? "Send less, overlap it with work, or check that MPI uses "
                 "the fast network"
           : Of.Spent / Calls >= SlowCall
               ? "Calls this small are seldom this slow: check that each "
                 "rank has a core of its own"
               : "Send fewer, larger messages"),
       "mpi_transfer",
       Each,
       At.File,
       At.Line,
       "mpi",
       false,
       {},
       {{"messages took no time", {{}, Network()}}}}};
}

} // namespace instr
