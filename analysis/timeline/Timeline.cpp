// One pass counts each row's entries, so that a second can give the busy rows
// the room that the quiet ones do not need.
#include "analysis/timeline/Timeline.h"

#include "analysis/replay/Replay.h"
#include "analysis/waits/CriticalPath.h"

#include <atomic>
#include <fmt/core.h>
#include <mutex>

namespace instr {

namespace {

/// Takes one row's entries, and cuts them to the window.
class RowFiller {
public:
  RowFiller(Time From, Time To) : From(From), To(To) {}

  void call(size_t Depth, uint32_t Site, Time Begin, Time End) {
    if (End < From || Begin > To)
      return;
    ++Calls;
    if (Into && Depth < Deepest)
      Into->Calls.add(Depth, {std::max(Begin, From), std::min(End, To), Site});
    else if (Into)
      Into->LacksDepth = true;
  }

  void start(Time Now) { Since = Until = std::clamp(Now, From, To); }
  /// The row has been in that state since the last call of this.
  void spend(State In, Time Now) {
    Now = std::clamp(Now, Until, To);
    if (Now > Until && In != Current) {
      endPhase();
      Current = In;
    }
    Until = Now;
  }
  void endPhase() {
    Phase Last{Since, Until};
    Last.Spent[static_cast<size_t>(Current)] = Until - Since;
    Phases += Until > Since;
    if (Into && Until > Since)
      Into->States.add(0, Last);
    Since = Until;
  }

  /// Null while only counting, and for a row that is left out.
  TimelineRow *Into = nullptr;
  size_t Calls = 0, Phases = 0, Deepest = 0;
  /// Of the calls that are open and selected.
  size_t Depth = 0;

private:
  Time From, To, Since = 0, Until = 0;
  State Current = State::Idle;
};

/// Keeps the ends whose ids are multiples of a stride, which doubles whenever
/// they become too many. So an arrow's two ends are kept or dropped together.
class ArrowSample {
public:
  explicit ArrowSample(size_t Most) : Most(Most) {}

  void add(uint32_t Rank, const ArrowEnd &End) {
    if (End.Id & (Stride - 1))
      return;
    const std::lock_guard Guard(Adding);
    Ends.emplace_back(Rank, End);
    while (Ends.size() > 2 * Most) {
      Stride = 2 * Stride;
      std::erase_if(Ends, [&](const auto &Each) {
        return Each.second.Id & (Stride - 1);
      });
    }
  }

  void addTo(Timeline &Out, const std::map<Location, uint32_t> &RowOf) {
    std::ranges::sort(Ends, {}, [](const auto &Each) {
      return std::pair(Each.second.Id, Each.second.IsHead);
    });
    for (size_t I = 1; I < Ends.size(); ++I) {
      const auto &[Sender, Tail] = Ends[I - 1];
      const auto &[Receiver, Head] = Ends[I];
      const auto From = RowOf.find({Sender, Tail.Thread}),
                 To = RowOf.find({Receiver, Head.Thread});
      if (Tail.Id == Head.Id && From != RowOf.end() && To != RowOf.end() &&
          Head.When >= Out.From && Tail.When <= Out.To)
        Out.Arrows.push_back({From->second, To->second, Tail.When, Head.When,
                              Tail.IsLaunch, Tail.Of.Tag, Head.Bytes});
    }
    std::ranges::sort(Out.Arrows, {}, [](const Arrow &Each) {
      return std::tuple(Each.From, Each.To, Each.FromRow, Each.ToRow);
    });
    Out.ArrowStride = Stride;
  }

private:
  const size_t Most;
  std::atomic<uint64_t> Stride = 1;
  std::mutex Adding;
  std::vector<std::pair<uint32_t, ArrowEnd>> Ends;
};

/// By site.
struct SiteLook {
  State Is;
  bool IsWanted;
};

/// A frame's `Node` is its state.
class RowVisitor final : public Visitor {
public:
  RowVisitor(const std::vector<SiteLook> &Looks, std::vector<RowFiller> &Rows,
             ArrowFinder *Arrows)
      : Looks(Looks), Rows(Rows), Arrows(Arrows) {}

  void beginThread(const ThreadState &S, Time Now) override {
    Rows[S.Info->Number].start(Now);
  }
  void enter(const ThreadState &S, Frame &F, bool, Time Now) override {
    RowFiller &Own = Rows[S.Info->Number];
    Own.spend(S.IsWorker && S.Stack.size() == 1 ? State::Idle
                                                : stateIn(S.Stack.back()),
              Now);
    // As in the summary, whatever MPI calls is time in MPI.
    if (stateIn(F) != State::Mpi)
      F.Node = static_cast<uint32_t>(Looks[F.Site].Is);
    Own.Depth += Looks[F.Site].IsWanted;
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    RowFiller &Own = Rows[S.Info->Number];
    Own.spend(stateIn(F), Now);
    if (Looks[F.Site].IsWanted)
      Own.call(--Own.Depth, F.Site, F.Entered, Now);
  }
  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (Arrows)
      Arrows->event(S, E, Now);
  }
  void endThread(const ThreadState &S, Time Now) override {
    Rows[S.Info->Number].spend(
        S.workedToTheEnd() ? State::Compute : State::Idle, Now);
    Rows[S.Info->Number].endPhase();
  }

private:
  static State stateIn(const Frame &F) { return static_cast<State>(F.Node); }

  const std::vector<SiteLook> &Looks;
  std::vector<RowFiller> &Rows;
  ArrowFinder *Arrows;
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
  TimelineBuilder(const Trace &T, const Selection &Only, Time End,
                  size_t Detail)
      : T(T), Only(Only), Detail(Detail), Fillers(T.Ranks), Arrows(Detail / 8) {
    Out.To = std::min(Only.To, End);
    Out.From = std::min(Only.From, Out.To);
    const std::vector<bool> Wanted = Only.sitesOf(T);
    for (uint32_t Id = 0; Id < T.Sites.size(); ++Id)
      Looks.push_back({stateOf(T.regionOf(Id)), Wanted[Id]});
    for (const Process &P : T.Processes)
      Fillers[P.Rank].resize(P.Threads.size() + P.Devices.Streams.size(),
                             {Out.From, Out.To});
  }

  Timeline build() {
    if (Out.From == Out.To)
      return {};
    fill(/*WithArrows=*/false);
    layOutRows();
    fill(/*WithArrows=*/true);
    Arrows.addTo(Out, RowOf);
    if (T.Processes.size() > 1 || Fillers[T.Processes[0].Rank].size() > 1)
      markCriticalPath();
    return std::move(Out);
  }

private:
  void fill(bool WithArrows) {
    survey(T, Only.Ranks, [&](const Process &P) {
      // An arrow that crosses an edge of the window has an end outside it.
      const Time Margin = (Out.To - Out.From) / 4;
      const ArrowFinder::Sink Keep = [&](const ArrowEnd &End) {
        if (WithArrows && End.When + Margin >= Out.From &&
            End.When <= Out.To + Margin)
          Arrows.add(P.Rank, End);
      };
      ArrowFinder Finder(T, P, Keep);
      RowVisitor Visit(Looks, Fillers[P.Rank], WithArrows ? &Finder : nullptr);
      ReplayResult Result = replay(T, P, Visit);
      Finder.finish();
      for (size_t I = 0; I < P.Devices.Streams.size(); ++I)
        fillStream(P, I, Keep);
      return Result;
    });
  }

  void fillStream(const Process &P, size_t Number,
                  const ArrowFinder::Sink &Keep) {
    const auto Thread = static_cast<uint32_t>(P.Threads.size() + Number);
    const std::vector<DeviceWork> &Work = P.Devices.Streams[Number].Work;
    RowFiller &Own = Fillers[P.Rank][Thread];
    // A stream's work may overlap by a little, and a row's may not.
    Time Last = Work.empty() ? 0 : P.ToTime(Work[0].StartTicks);
    Own.start(Last);
    for (size_t I = 0; I < Work.size(); ++I) {
      const Time Start = std::max(Last, P.ToTime(Work[I].StartTicks));
      Last = std::max(Start, P.ToTime(Work[I].EndTicks));
      Own.spend(State::Idle, Start);
      Own.spend(State::Device, Last);
      Own.call(0, Work[I].Site, Start, Last);
      if (Work[I].Call)
        Keep({.Id = launchId(P, Number, I),
              .IsHead = true,
              .IsLaunch = true,
              .Thread = Thread,
              .When = Start,
              .Bytes = Work[I].Bytes});
    }
    Own.endPhase();
  }

  void addRow(const Process &P, uint32_t Number) {
    RowOf[{P.Rank, Number}] = Out.Rows.size();
    TimelineRow &New = Out.Rows.emplace_back();
    New.Rank = P.Rank;
    New.Thread = Number;
    if (Number < P.Threads.size()) {
      New.Label = fmt::format("thread {}", Number);
      New.Name = P.Threads[Number].Name;
    } else {
      const DeviceStream &Stream = P.Devices.Streams[Number - P.Threads.size()];
      New.Label = fmt::format("GPU {} stream {}", Stream.Device, Stream.Id);
    }
  }

  void layOutRows() {
    constexpr size_t LeastPerRow = 12, DeepestShown = 500;
    std::vector<size_t> Calls, Phases;
    size_t LeftOut = 0;
    for (const Process &P : T.Processes)
      for (uint32_t Number = 0; Number < Fillers[P.Rank].size(); ++Number) {
        const RowFiller &Counted = Fillers[P.Rank][Number];
        if (!Counted.Phases ||
            !(Number < P.Threads.size() ? Only.Threads.contains(Number)
                                        : Only.Threads.Ranges.empty()))
          continue;
        if (Out.Rows.size() > Detail / LeastPerRow) {
          ++LeftOut;
          continue;
        }
        addRow(P, Number);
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
      RowFiller &Own = Fillers[Row.Rank][Row.Thread];
      Own.Into = &Row;
      // Very deep calls would leave each level only a few entries.
      Own.Deepest = Own.Calls <= MostCalls
                        ? DeepestShown
                        : std::clamp<size_t>(MostCalls / 16, 4, DeepestShown);
    }
  }

  /// The path runs backwards, so it is merged in a mirror and then turned
  /// round.
  void markCriticalPath() {
    const Spool<Stretch> Path = findCriticalPath(T, findWaitStates(T, Only));
    const auto ForEachShown = [&](auto Use) {
      Path.forEach([&](const Stretch &Each) {
        if (const auto Row = RowOf.find(Each.Where);
            Row != RowOf.end() && Each.To > Out.From && Each.From < Out.To)
          Use(Row->second, Each);
      });
    };
    const auto Mirrored = [&](Time When) {
      return Out.From + Out.To - std::clamp(When, Out.From, Out.To);
    };
    std::vector<size_t> Wants(Out.Rows.size());
    ForEachShown([&](uint32_t Row, const Stretch &) { ++Wants[Row]; });
    const size_t Most = fairShare(Wants, Detail / 4);
    ForEachShown([&](uint32_t Row, const Stretch &Each) {
      Out.Rows[Row].Critical.Budget = Most;
      Out.Rows[Row].Critical.add(
          0, {Mirrored(Each.To), Mirrored(Each.From), None});
    });
    for (TimelineRow &Row : Out.Rows)
      for (std::vector<Slice> &List : Row.Critical.Lists) {
        std::ranges::reverse(List);
        for (Slice &Each : List)
          std::tie(Each.From, Each.To) =
              std::pair(Mirrored(Each.To), Mirrored(Each.From));
      }
  }

  const Trace &T;
  const Selection &Only;
  const size_t Detail;
  std::vector<SiteLook> Looks;
  /// By rank and thread.
  std::vector<std::vector<RowFiller>> Fillers;
  std::map<Location, uint32_t> RowOf;
  ArrowSample Arrows;
  Timeline Out;
};

} // namespace

Timeline buildTimeline(const Trace &T, const Selection &Only, Time End,
                       size_t Detail) {
  return TimelineBuilder(T, Only, End, Detail).build();
}

} // namespace instr
