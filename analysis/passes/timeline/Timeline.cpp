#include "analysis/passes/timeline/Timeline.h"

#include "analysis/passes/CriticalPath.h"
#include "analysis/passes/timeline/RowReader.h"

#include <fmt/core.h>
#include <fmt/format.h>

namespace instr {

namespace {

struct CloseUpRow {
  Time From, To;
  TimelineRow *Row;
  template <class Entry> bool has(const Entry &Each) const {
    return Each.To >= From && Each.From <= To;
  }
};

/// Counts a row's entries, and keeps them if it has a row.
struct BoundedRow {
  void addCall(size_t Depth, const Slice &New) {
    ++Calls;
    if (Row && Depth < Deepest)
      Row->Calls.add(Depth, New);
    else if (Row)
      Row->LacksDepth = true;
    if (CloseUps && Depth < Deepest)
      for (const CloseUpRow &Each : *CloseUps)
        if (Each.has(New))
          Each.Row->Calls.add(Depth, New);
  }
  void addPhase(const Phase &New) {
    ++Phases;
    if (Row)
      Row->States.add(0, New);
    if (CloseUps)
      for (const CloseUpRow &Each : *CloseUps)
        if (Each.has(New))
          Each.Row->States.add(0, New);
  }

  /// Those that it fills as well, if any.
  const std::vector<CloseUpRow> *CloseUps = nullptr;
  /// Null while only counting, and for a row that is left out.
  TimelineRow *Row = nullptr;
  size_t Calls = 0, Phases = 0, Deepest = 0;
};

/// By rank and location.
using RowFillers = std::vector<std::vector<RowFiller<BoundedRow>>>;

class RowCollector final : public Collector {
public:
  /// Without fillers, it only counts.
  RowCollector(const Scope &Of, const RowFillers *Given)
      : Collector(Of),
        Found(Given ? (*Given)[P.Rank]
                    : std::vector(P.locationCount(),
                                  RowFiller<BoundedRow>(Only.From, Only.To))),
        Reader(T, WantedSites, Found) {
    SeesEveryFunction = true;
  }

  void beginThread(const ThreadState &S, Time Now) override {
    Reader.beginThread(S, Now);
  }
  void enter(const ThreadState &S, Frame &F, bool, Time Now) override {
    Reader.enter(S, F, Now);
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    Reader.leave(S, F, Now);
  }
  void endThread(const ThreadState &S, Time Now) override {
    Reader.endThread(S, Now);
  }
  void finish(const ReplayResult &) override { Reader.addStreams(P); }

  std::vector<RowFiller<BoundedRow>> Found;

private:
  RowReader<BoundedRow> Reader;
};

/// The first pass counts each row's entries, so that a second can give the busy
/// rows the room that the quiet ones do not need.
struct RowCounts {
  static constexpr const char *CacheName = nullptr;
  static Results::Finisher plan(Results &Found, RowCounts &Into) {
    Into.Rows.resize(Found.T.Ranks);
    Found.gather<RowCollector>(
        Into.Run, Covers::KeptEvents,
        [&Into](const Process &P, std::vector<RowFiller<BoundedRow>> &Own) {
          Into.Rows[P.Rank] = std::move(Own);
        },
        nullptr);
    return nullptr;
  }

  RowFillers Rows;
  Coverage Run;
};

/// The most that any may have, if those that want less get all that they want.
size_t fairShare(std::vector<size_t> Wants, size_t Total) {
  std::ranges::sort(Wants);
  for (size_t I = 0; I < Wants.size(); Total -= Wants[I++])
    if (const size_t Share = Total / (Wants.size() - I); Wants[I] > Share)
      return Share;
  return SIZE_MAX;
}

class TimelineBuilder {
public:
  TimelineBuilder(Results &Found, Time End, size_t Detail)
      : Found(Found), T(Found.T), Only(Found.Kept), Detail(Detail),
        Fillers(T.Ranks) {
    Out.To = std::min(Only.To, End);
    Out.From = std::min(Only.From, Out.To);
    for (const Process &P : T.Processes)
      Fillers[P.Rank].resize(P.locationCount(), {Out.From, Out.To});
  }

  Timeline build(const std::vector<CloseUpRequest> &CloseUps) {
    if (Out.From == Out.To)
      return {};
    layOutRows(Found.get<RowCounts>().Rows);
    for (const CloseUpRequest &Each : CloseUps)
      layOutCloseUp(Each);
    Coverage Run;
    Found.gather<RowCollector>(
        Run, Covers::KeptEvents, [](const Process &, const auto &) {},
        &Fillers);
    Found.runPass();
    if (hasSeveralRows(T) || T.MpiRanks)
      addArrows();
    if (hasSeveralRows(T))
      markCriticalPath();
    std::erase_if(Out.CloseUps,
                  [&](const Timeline &Each) { return isCoarser(Each); });
    return std::move(Out);
  }

private:
  /// A row of a close-up has this fraction of the whole's room.
  static constexpr size_t CloseUpsInBudget = 150;

  /// Keeps the arrows whose ids are multiples of a stride, which doubles
  /// whenever they become too many.
  void addArrows() {
    std::vector<std::pair<uint64_t, Arrow>> Kept;
    const auto IsSkipped = [&](const auto &Each) {
      return Each.first & (Out.ArrowStride - 1);
    };
    forEachArrow(T, Found.get<DependencyGraph>(), RowOf,
                 [&](uint64_t Id, const Arrow &Each) {
                   addToCloseUps(Each);
                   if (const std::pair New(Id, Each); !IsSkipped(New) &&
                                                      Each.To >= Out.From &&
                                                      Each.From <= Out.To)
                     Kept.push_back(New);
                   while (Kept.size() > Detail / 8) {
                     Out.ArrowStride *= 2;
                     std::erase_if(Kept, IsSkipped);
                   }
                 });
    for (const auto &[Id, Each] : Kept)
      Out.Arrows.push_back(Each);
    sortByStart(Out.Arrows);
    for (Timeline &Part : Out.CloseUps)
      sortByStart(Part.Arrows);
  }

  void addToCloseUps(const Arrow &New) {
    for (Timeline &Part : Out.CloseUps) {
      const auto Has = [&](uint32_t Number) {
        return std::ranges::any_of(Part.Rows, [&](const TimelineRow &Row) {
          return RowOf.at({Row.Rank, Row.Thread}) == Number;
        });
      };
      if (New.To >= Part.From && New.From <= Part.To &&
          Part.Arrows.size() < Detail / CloseUpsInBudget && Has(New.FromRow) &&
          Has(New.ToRow))
        Part.Arrows.push_back(New);
    }
  }

  void layOutCloseUp(const CloseUpRequest &Asked) {
    Timeline &Part = Out.CloseUps.emplace_back();
    Part.From = Asked.From;
    Part.To = Asked.To;
    for (const Location &Where : Asked.Rows)
      if (RowOf.contains(Where))
        Part.Rows.push_back(emptyRow(T.processOf(Where.Rank), Where.Thread));
    for (TimelineRow &Row : Part.Rows) {
      Row.Calls.Budget = Row.States.Budget = Detail / CloseUpsInBudget;
      std::vector<CloseUpRow> &Own = CloseUpsOf[{Row.Rank, Row.Thread}];
      Own.push_back({Part.From, Part.To, &Row});
      Fillers[Row.Rank][Row.Thread].Into.CloseUps = &Own;
    }
  }

  /// As that of a wait which lasts for much of the run is.
  bool isCoarser(const Timeline &Part) const {
    return std::ranges::any_of(Part.Rows, [&](const TimelineRow &Row) {
      return Row.Calls.grain() >
             Out.Rows[RowOf.at({Row.Rank, Row.Thread})].Calls.grain();
    });
  }

  void layOutRows(const RowFillers &Counts) {
    constexpr size_t LeastPerRow = 12;
    std::vector<size_t> Calls, Phases;
    size_t LeftOut = 0;
    for (const Process &P : T.Processes)
      for (uint32_t Number = 0; Number < Counts[P.Rank].size(); ++Number) {
        const BoundedRow &Counted = Counts[P.Rank][Number].Into;
        if (!Counted.Phases || !selectsRow(Only, P, Number))
          continue;
        if (Out.Rows.size() > Detail / LeastPerRow) {
          ++LeftOut;
          continue;
        }
        RowOf[{P.Rank, Number}] = Out.Rows.size();
        Out.Rows.push_back(emptyRow(P, Number));
        Calls.push_back(Counted.Calls);
        Phases.push_back(Counted.Phases);
      }
    if (LeftOut)
      Out.Notes.push_back(fmt::format("The timeline has no room for the last "
                                      "{}; --rank and --thread select them.",
                                      counted(LeftOut, "row")));
    const size_t MostCalls = fairShare(Calls, Detail),
                 MostPhases = fairShare(Phases, Detail);
    for (TimelineRow &Row : Out.Rows) {
      Row.Calls.Budget = MostCalls;
      Row.States.Budget = MostPhases;
      BoundedRow &Own = Fillers[Row.Rank][Row.Thread].Into;
      Own.Row = &Row;
      // Very deep calls would leave each level only a few entries.
      Own.Deepest = Counts[Row.Rank][Row.Thread].Into.Calls <= MostCalls
                        ? DeepestShown
                        : std::clamp<size_t>(MostCalls / 16, 4, DeepestShown);
    }
  }

  /// The path runs backwards, so it is merged in a mirror and then turned
  /// round.
  void markCriticalPath() {
    const Spool<Interval> &Path = Found.get<CriticalPath>().Steps;
    const auto ForEachShown = [&](auto Use) {
      Path.forEach([&](const Interval &Each) {
        if (const auto Row = RowOf.find(Each.Where);
            Row != RowOf.end() && Each.To > Out.From && Each.From < Out.To)
          Use(Row->second, Each);
      });
    };
    const auto Mirrored = [&](Time When) {
      return Out.From + Out.To - std::clamp(When, Out.From, Out.To);
    };
    std::vector<size_t> Wants(Out.Rows.size());
    ForEachShown([&](uint32_t Row, const Interval &) { ++Wants[Row]; });
    const size_t Most = fairShare(Wants, Detail / 4);
    ForEachShown([&](uint32_t Row, const Interval &Each) {
      Out.Rows[Row].Critical.Budget = Most;
      Out.Rows[Row].Critical.add(
          0, {Mirrored(Each.To), Mirrored(Each.From), NoSite});
    });
    for (TimelineRow &Row : Out.Rows)
      for (std::vector<Slice> &List : Row.Critical.Lists) {
        std::ranges::reverse(List);
        for (Slice &Each : List)
          std::tie(Each.From, Each.To) =
              std::pair(Mirrored(Each.To), Mirrored(Each.From));
      }
  }

  Results &Found;
  const Trace &T;
  const Selection &Only;
  const size_t Detail;
  RowFillers Fillers;
  std::map<Location, std::vector<CloseUpRow>> CloseUpsOf;
  RowNumbers RowOf;
  Timeline Out;
};

} // namespace

void wantTimelineLinks(Results &Found) {
  if (hasSeveralRows(Found.T) || Found.T.MpiRanks)
    Found.want<CriticalPath>();
}

void wantTimeline(Results &Found) {
  Found.want<RowCounts>();
  wantTimelineLinks(Found);
}

Timeline buildTimeline(Results &Found, Time End, size_t Detail,
                       const std::vector<CloseUpRequest> &CloseUps) {
  wantTimeline(Found);
  return TimelineBuilder(Found, End, Detail).build(CloseUps);
}

} // namespace instr
