// Findings on files and memory: small reads and writes, opens, syncs, I/O that
// one rank does for all, page faults, and time in the allocator.
#include "analysis/store/FileProfile.h"
#include "analysis/store/MemoryProfile.h"
#include "analysis/views/SummaryParts.h"

#include <fmt/core.h>
#include <set>

namespace instr {

namespace {

/// What one cause costs in one function.
struct Cost {
  std::map<Caller, Time> ByLine;
  std::map<Location, Time> ByThread;
  uint64_t Calls = 0, Bytes = 0;

  void add(const Caller &By, Location Where, const FileTotals &More) {
    ByLine[By] += More.Spent;
    ByThread[Where] += More.Spent;
    Calls += More.Calls;
    Bytes += More.Bytes;
  }
  Time longest() const {
    return heaviestFirst(ByThread, std::identity())[0].second;
  }
};
using CostByFunction = std::map<RegionRef, Cost>;

RegionRef regionOfCaller(const Trace &T, const Caller &By) {
  return By.Site == NoSite ? NoRegion : T.Sites[By.Site].Region;
}

class CostAdviser {
public:
  explicit CostAdviser(Results &Found)
      : T(Found.T), RunTime(Found.get<Profile>().Run.End) {}

  /// `Does` gives what the function does, and the remedy.
  void add(const char *Kind, const char *View, const CostByFunction &All,
           double LeastShare, uint64_t LeastCalls, auto Does) {
    constexpr Time Shortest = 40000000;
    for (const auto &[Function, Of] : All) {
      const Time Longest = Of.longest();
      if (Function == NoRegion || Of.Calls < LeastCalls || Longest < Shortest ||
          shareOf(Longest, RunTime) < LeastShare)
        continue;
      std::set<uint32_t> Ranks;
      for (const auto &[Where, Spent] : Of.ByThread)
        if (Spent >= Longest / 10)
          Ranks.insert(Where.Rank);
      const Caller By = heaviestFirst(Of.ByLine, std::identity())[0].first;
      const auto [What, Remedy] = Does(Of, Function);
      const auto [File, Line] = positionOf(T, By);
      Code In;
      for (const auto &[Each, Spent] : Of.ByLine)
        In.Regions.insert(enclosingRegion(T, Each));
      Out.push_back(
          {fmt::format(
               "{} {} {}{} ({:.0f}% of the run){}. {}", describeCaller(T, By),
               What, Ranks.size() > 1 ? "up to " : "",
               formatSeconds(seconds(Longest)), 100 * shareOf(Longest, RunTime),
               T.Processes.size() > 1
                   ? " on " + describeRanks({Ranks.begin(), Ranks.end()})
                   : "",
               Remedy),
           Kind,
           Longest,
           File,
           Line,
           View,
           false,
           {},
           {{"that took no time", without(In, Of.ByThread)}}});
    }
  }

  std::vector<Advice> Out;

private:
  const Trace &T;
  const Time RunTime;
};

/// To two digits.
uint64_t roughly(uint64_t Count) {
  return Count < 100 ? Count : 10 * roughly((Count + 5) / 10);
}

using Sentences = std::pair<std::string, std::string>;

/// Below a page, nearly all of a call's time is the call's, not the data's.
bool movesMuch(const FileProfile::Kind &Of) {
  return Of.Operation <= abi::FileOperation::Write &&
         Of.SizeClass > abi::sizeClassOf(4095);
}

} // namespace

std::vector<Advice> adviseOnFiles(Results &Found) {
  using Is = abi::FileOperation;
  constexpr double LeastShare = 0.05;
  if (!usesFiles(Found.T))
    return {};
  CostByFunction ByOperation[std::size(abi::FileOperationNames)];
  const auto CostsOf = [&](Is Operation) -> CostByFunction & {
    return ByOperation[static_cast<size_t>(Operation)];
  };
  for (const auto &[Of, Totals] : Found.get<FileProfile>().ByKind)
    if (!movesMuch(Of))
      CostsOf(Of.Operation == Is::Open
                  ? Is::Meta
                  : Of.Operation)[regionOfCaller(Found.T, Of.By)]
          .add(Of.By, Of.Where, Totals);
  CostAdviser Adviser(Found);
  for (const Is Operation : {Is::Read, Is::Write})
    Adviser.add(
        "small_io", "io", CostsOf(Operation), LeastShare, 500,
        [&](const Cost &Of, RegionRef) {
          const bool Reads = Operation == Is::Read;
          return Sentences{
              fmt::format("makes {} {} of {} on average, which take",
                          formatCount(Of.Calls), Reads ? "reads" : "writes",
                          formatBytes(Of.Bytes / Of.Calls)),
              Reads ? "Read larger pieces, or through a buffer"
                    : "Write larger pieces, and do not flush after each"};
        });
  Adviser.add("file_metadata", "io", CostsOf(Is::Meta), LeastShare, 100,
              [](const Cost &Of, RegionRef) {
                return Sentences{
                    fmt::format("makes {} calls such as open, stat, seek and "
                                "close, which take",
                                formatCount(Of.Calls)),
                    "Keep files open, and use fewer of them"};
              });
  Adviser.add("file_sync", "io", CostsOf(Is::Sync), LeastShare, 2,
              [](const Cost &Of, RegionRef) {
                return Sentences{
                    fmt::format("waits {} times for data to reach the disk, "
                                "which takes",
                                formatCount(Of.Calls)),
                    "Sync less often"};
              });
  return std::move(Adviser.Out);
}

std::vector<Advice> adviseOnMemory(Results &Found) {
  // Every program touches its memory once.
  constexpr double LeastShare = 0.1;
  const Trace &T = Found.T;
  const auto &Times = Found.get<MemoryProfile>();
  CostByFunction Faults, Allocating;
  for (const auto &[Key, Spent] : Times.InFaults)
    Faults[regionOfCaller(T, Key.first)].add(Key.first, Key.second,
                                             {0, 0, Spent});
  for (const auto &[Key, Spent] : Times.InAllocator)
    Allocating[regionOfCaller(T, Key.first)].add(Key.first, Key.second,
                                                 {0, 0, Spent});
  std::map<RegionRef, uint64_t> Blocks;
  // Smaller blocks seldom go back to the kernel when they are freed.
  constexpr uint64_t LeastReturned = 64 << 10;
  std::map<Caller, uint64_t> Freed;
  uint64_t AtPeak = 0;
  for (const Process *P : Times.Run.Processes)
    for (const HeapSite &Each : P->Heap) {
      const Caller By = responsibleCaller(T, Each.Stack);
      Blocks[regionOfCaller(T, By)] += Each.Blocks;
      AtPeak += Each.BytesAtPeak;
      if (By.Site != NoSite && Each.Bytes >= Each.Blocks * LeastReturned)
        Freed[By] += Each.Bytes - Each.BytesAtPeak;
    }
  std::string Remedy = "These are first touches of fresh memory: use it again, "
                       "or use huge pages";
  if (!Freed.empty())
    if (const auto [Most, Bytes] = heaviestFirst(Freed, std::identity())[0];
        Bytes > AtPeak)
      Remedy = fmt::format("{} allocates and frees {} in all: keep that memory "
                           "and use it again",
                           describeCaller(T, Most), formatBytes(Bytes));
  CostAdviser Adviser(Found);
  Adviser.add("page_faults", "memory", Faults, LeastShare, 0,
              [&](const Cost &, RegionRef) {
                return Sentences{"causes page faults, which take", Remedy};
              });
  Adviser.add("allocation_churn", "memory", Allocating, LeastShare, 0,
              [&](const Cost &, RegionRef Function) {
                return Sentences{
                    Blocks[Function]
                        ? fmt::format("allocates about {} blocks, and the "
                                      "allocator takes",
                                      formatCount(roughly(Blocks[Function])))
                        : "allocates and frees memory, which takes",
                    "Allocate outside the loop, or keep a pool"};
              });
  return std::move(Adviser.Out);
}

void explainByFiles(Results &Found, Advice &Wait) {
  if (!usesFiles(Found.T) || Wait.WaitGroups.empty())
    return;
  const Trace &T = Found.T;
  const auto &D = Found.get<Diagnosis>();
  const WaitGroup &Root = D.rootOf(D.Groups[Wait.WaitGroups[0]]);
  if (!isBetweenRanks(Root.Kind))
    return;
  std::map<uint32_t, Time> Waited;
  for (const uint32_t Each : Wait.WaitGroups)
    Waited[D.Groups[Each].Rank] += D.Groups[Each].Total;
  FileTotals OfCause, OfOthers;
  // The other calls have findings of their own.
  std::map<Location, Time> Moving;
  for (const auto &[Of, Totals] : Found.get<FileProfile>().ByKind)
    if (Of.By.Site != NoSite && enclosingRegion(T, Of.By) == Root.RootRegion) {
      (Of.Where.Rank == Root.Cause.Rank ? OfCause : OfOthers).add(Totals);
      if (Of.Where.Rank == Root.Cause.Rank && movesMuch(Of))
        Moving[Of.Where] += Totals.Spent;
    }
  // Formatting the data may take longer than writing it.
  if (OfOthers.Spent > OfCause.Spent / 10 ||
      OfCause.Spent < heaviestFirst(Waited, std::identity())[0].second / 5)
    return;
  Wait.Text += fmt::format(
      ", where it alone does the I/O: {} in {}. Let all ranks take part, as "
      "with MPI-IO, or go on computing meanwhile",
      formatBytes(OfCause.Bytes), formatSeconds(seconds(OfCause.Spent)));
  Wait.Kind = "serial_io";
  Wait.View = "io";
  Wait.Fixes.push_back({"that I/O went on beside the computing",
                        without({{Root.RootRegion}}, Moving),
                        heaviestFirst(Waited, std::identity())[0].second});
}

} // namespace instr
