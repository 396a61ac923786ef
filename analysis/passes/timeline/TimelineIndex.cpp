#include "analysis/passes/timeline/TimelineIndex.h"

#include "analysis/passes/CriticalPath.h"
#include "analysis/passes/timeline/RowReader.h"
#include "analysis/replay/Replay.h"

namespace instr {

namespace {

/// An answer has about this many calls at most, and as many phases.
constexpr size_t AnswerDetail = 300000;
constexpr size_t ArrowsPerGroup = 1024;

class RowIndexer final : public Visitor {
public:
  RowIndexer(const Trace &T, const PerSite<bool> &WantedSites,
             const PerSite<Category> &Categories,
             std::vector<RowFiller<IndexedRow>> &Rows)
      : Reader(T, WantedSites, Rows), Categories(Categories.data()),
        Rows(Rows) {}

  void beginThread(const ThreadState &S, Time Now) override {
    Reader.beginThread(S, Now);
  }
  [[gnu::always_inline]] void enter(const ThreadState &S, Frame &F, bool,
                                    Time Now) override {
    F.CountsAs = S.Stack.back().CountsAs == Category::Mpi ? Category::Mpi
                                                          : Categories[F.Site];
    Reader.enter(S, F, Now);
  }
  [[gnu::always_inline]] void leave(const ThreadState &S, const Frame &F,
                                    Time Now) override {
    Reader.leave(S, F, Now);
  }
  void endThread(const ThreadState &S, Time Now) override {
    Reader.endThread(S, Now);
    Rows[S.Info->Number].Into.seal();
  }

  RowReader<IndexedRow> Reader;

private:
  const Category *const Categories;
  std::vector<RowFiller<IndexedRow>> &Rows;
};

/// Arrows of like length lie together, so that one long arrow does not make a
/// group of short ones reach across the run.
struct ArrowByLength : Arrow {
  unsigned lengthClass() const {
    return __builtin_clzll((To > From ? To - From : 0) | 0xffff) / 4;
  }
  auto key() const { return std::pair(lengthClass(), From); }
};

std::vector<TimelineLinks::ArrowGroup> groupArrows(Results &Found,
                                                   const RowNumbers &RowOf) {
  Sorter<ArrowByLength> Sorted;
  forEachArrow(Found.T, Found.get<DependencyGraph>(), RowOf,
               [&](uint64_t, const Arrow &Each) { Sorted.push({Each}); });
  Sorted.finish();
  std::vector<TimelineLinks::ArrowGroup> Groups;
  for (Sorter<ArrowByLength>::Reader In(Sorted.seal()); In.peek();) {
    TimelineLinks::ArrowGroup &Into = Groups.emplace_back();
    const unsigned Class = In.peek()->lengthClass();
    for (size_t Count = 0; Count < ArrowsPerGroup && In.peek() &&
                           In.peek()->lengthClass() == Class;
         ++Count, In.pop()) {
      Into.From = std::min(Into.From, In.peek()->From);
      Into.To = std::max(Into.To, In.peek()->To);
      Into.Arrows.push(*In.peek());
    }
    Into.Arrows.seal();
  }
  return Groups;
}

template <class Entry>
void readLevel(const Series<Entry> &Of, NodeStore::Reader &In,
               const Viewport &Part, size_t Level, Levels<Entry> &Into) {
  Of.forEach(Part.From, Part.To, Into.grain(), In,
             [&](const Entry &Each) { Into.add(Level, Each); });
}

} // namespace

bool IndexedRow::deepen(size_t Depth) {
  if (Depth < DeepestShown)
    Calls.resize(Depth + 1);
  LacksDepth |= Depth >= DeepestShown;
  return Depth < DeepestShown;
}

void IndexedRow::seal() {
  States.seal(OfStates);
  for (Series<Slice> &Level : Calls)
    Level.seal(OfCalls);
  OfStates.seal();
  OfCalls.seal();
}

TimelineIndex::TimelineIndex(const Results &Found) : T(Found.T) {
  const Selection &Only = Found.Kept;
  const PerSite<bool> WantedSites = Only.sitesOf(T);
  PerSite<Category> Categories;
  for (const Site &Each : T.Sites)
    Categories.push_back(categoryOf(T.Regions[Each.Region]));
  std::vector<std::vector<RowFiller<IndexedRow>>> ByRank(T.Ranks);
  const Coverage Run = forEachProcess(T, Only.Ranks, [&](const Process &P) {
    std::vector<RowFiller<IndexedRow>> &Own = ByRank[P.Rank];
    for (size_t I = 0; I < P.locationCount(); ++I)
      Own.emplace_back(Only.From, Only.To);
    RowIndexer Indexer(T, WantedSites, Categories, Own);
    ReplayResult Replayed = replay(T, P, Indexer);
    Indexer.Reader.addStreams(P);
    for (RowFiller<IndexedRow> &Each : Own)
      Each.Into.seal();
    return Replayed;
  });
  To = std::min(Only.To, Run.End);
  From = std::min(Only.From, To);
  for (const Process *P : Run.Processes)
    for (uint32_t Number = 0; Number < ByRank[P->Rank].size(); ++Number)
      if (IndexedRow &Row = ByRank[P->Rank][Number].Into;
          !Row.States.empty() && selectsRow(Only, *P, Number)) {
        Row.Where = {P->Rank, Number};
        RowOf[Row.Where] = Rows.size();
        Rows.push_back(std::move(Row));
      }
}

TimelineLinks TimelineIndex::findLinks(Results &Found) const {
  TimelineLinks Links;
  if (hasSeveralRows(T) || T.MpiRanks)
    Links.Groups = groupArrows(Found, RowOf);
  if (!hasSeveralRows(T))
    return Links;
  Sorter<Interval> Forwards;
  Found.get<CriticalPath>().Steps.forEach([&](const Interval &Each) {
    if (RowOf.contains(Each.Where) && Each.To > From && Each.From < To)
      Forwards.push(Each);
  });
  Forwards.finish();
  Sorter<Interval>::Reader In(Forwards.seal());
  for (const IndexedRow &Row : Rows) {
    Series<Slice> &Own = Links.Critical.emplace_back();
    for (; In.peek() && In.peek()->Where == Row.Where; In.pop())
      Own.add({In.peek()->From, In.peek()->To, NoSite}, Links.OfCritical);
    Own.seal(Links.OfCritical);
  }
  Links.OfCritical.seal();
  return Links;
}

void TimelineIndex::addArrows(const Viewport &Part, const TimelineLinks &Links,
                              Timeline &Out) const {
  // A screen has room for far fewer; and more would take long to look through.
  constexpr size_t MostArrows = 5000, MostGroups = 400;
  std::vector<const Spool<Arrow> *> Near;
  for (const TimelineLinks::ArrowGroup &Each : Links.Groups)
    if (Each.To >= Part.From && Each.From <= Part.To)
      Near.push_back(&Each.Arrows);
  Out.LacksArrows = Near.size() > MostGroups;
  for (size_t I = 0; !Out.LacksArrows && I < Near.size(); ++I) {
    Near[I]->forEach([&](const Arrow &Each) {
      if (Each.To >= Part.From && Each.From <= Part.To &&
          (Part.Rows.contains(Each.FromRow) || Part.Rows.contains(Each.ToRow)))
        Out.Arrows.push_back(Each);
    });
    Out.LacksArrows = Out.Arrows.size() > MostArrows;
  }
  if (Out.LacksArrows)
    Out.Arrows.clear();
  sortByStart(Out.Arrows);
}

Timeline TimelineIndex::read(const Viewport &Part,
                             const TimelineLinks &Links) const {
  Timeline Out;
  Out.From = Part.From;
  Out.To = Part.To;
  std::vector<uint32_t> Wanted;
  for (uint32_t Number = 0; Number < Rows.size(); ++Number)
    if (Part.Rows.contains(Number))
      Wanted.push_back(Number);
  constexpr size_t LeastPerRow = 12;
  const size_t Budget =
      std::max(AnswerDetail / std::max<size_t>(Wanted.size(), 1), LeastPerRow);
  const Time Grain =
      (Part.To - Part.From) / std::clamp<uint64_t>(Part.Columns, 1, Budget);
  NodeStore::Reader OfCritical(Links.OfCritical);
  for (const uint32_t Number : Wanted) {
    const IndexedRow &Row = Rows[Number];
    TimelineRow &Into = Out.Rows.emplace_back(
        emptyRow(T.processOf(Row.Where.Rank), Row.Where.Thread));
    Into.States = Levels<Phase>(Budget, Grain);
    Into.Calls = Into.Critical = Levels<Slice>(Budget, Grain);
    Into.LacksDepth = Row.LacksDepth;
    NodeStore::Reader OfStates(Row.OfStates), OfCalls(Row.OfCalls);
    readLevel(Row.States, OfStates, Part, 0, Into.States);
    Into.Calls.Lists.resize(Row.Calls.size());
    for (size_t Level = 0; Level < std::min(Row.Calls.size(), Part.Depth);
         ++Level)
      readLevel(Row.Calls[Level], OfCalls, Part, Level, Into.Calls);
    if (!Links.Critical.empty())
      readLevel(Links.Critical[Number], OfCritical, Part, 0, Into.Critical);
  }
  if (Part.WithArrows)
    addArrows(Part, Links, Out);
  return Out;
}

Timeline TimelineIndex::overview(const TimelineLinks &Links) const {
  constexpr size_t Columns = 2000, MostWithCalls = 256;
  return read({From,
               To,
               Columns,
               {},
               Rows.size() <= MostWithCalls ? DeepestShown : 0,
               /*WithArrows=*/true},
              Links);
}

} // namespace instr
