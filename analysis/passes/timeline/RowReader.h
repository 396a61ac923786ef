// Turns a process's frames and device work into the calls and phases of its
// rows.
#ifndef INSTR_ANALYSIS_PASSES_TIMELINE_ROWREADER_H
#define INSTR_ANALYSIS_PASSES_TIMELINE_ROWREADER_H

#include "analysis/passes/timeline/TimelineRow.h"
#include "analysis/replay/Visitor.h"

namespace instr {

/// Cuts one row's entries to the window, and gives them to a `Sink`, which has
/// `addCall(Depth, Slice)` and `addPhase(Phase)`.
template <class Sink> class RowFiller {
public:
  RowFiller() = default;
  RowFiller(Time From, Time To) : From(From), To(To) {}

  [[gnu::always_inline]] void call(size_t Level, SiteRef Site, Time Begin,
                                   Time End) {
    if (End >= From && Begin <= To)
      Into.addCall(Level, {std::max(Begin, From), std::min(End, To), Site});
  }

  void start(Time Now) { Since = Until = Now; }
  /// The row has been in that state since the last call of this.
  [[gnu::always_inline]] void spend(State In, Time Now) {
    if (Now <= Until)
      return;
    if (In != Current) {
      endPhase();
      Current = In;
    }
    Until = Now;
  }
  void endPhase() {
    if (Phase Last{std::max(Since, From), std::min(Until, To)};
        Last.To > Last.From) {
      Last.Spent[static_cast<size_t>(Current)] = Last.To - Last.From;
      Into.addPhase(Last);
    }
    Since = Until;
  }

  Sink Into;
  /// Of the calls that are open and selected.
  size_t Depth = 0;

private:
  Time From = 0, To = 0, Since = 0, Until = 0;
  State Current = State::Idle;
};

/// A visitor passes its hooks on to this, with each frame's `CountsAs` set.
template <class Sink> class RowReader {
public:
  /// `Rows` has one for each of the process's locations.
  RowReader(const Trace &T, const PerSite<bool> &WantedSites,
            std::vector<RowFiller<Sink>> &Rows)
      : T(T), WantedSites(WantedSites), Rows(Rows) {}

  void beginThread(const ThreadState &S, Time Now) {
    Rows[S.Info->Number].start(Now);
  }
  [[gnu::always_inline]] void enter(const ThreadState &S, const Frame &F,
                                    Time Now) {
    RowFiller<Sink> &Own = Rows[S.Info->Number];
    Own.spend(S.IsWorker && S.Stack.size() == 1 ? State::Idle
                                                : stateIn(S.Stack.back()),
              Now);
    Own.Depth += WantedSites[F.Site];
  }
  [[gnu::always_inline]] void leave(const ThreadState &S, const Frame &F,
                                    Time Now) {
    RowFiller<Sink> &Own = Rows[S.Info->Number];
    Own.spend(stateIn(F), Now);
    if (WantedSites[F.Site])
      Own.call(--Own.Depth, F.Site, F.Entered, Now);
  }
  void endThread(const ThreadState &S, Time Now) {
    Rows[S.Info->Number].spend(
        S.workedToTheEnd() ? State::Compute : State::Idle, Now);
    Rows[S.Info->Number].endPhase();
  }
  void addStreams(const Process &P) {
    RowFiller<Sink> *Own = Rows.data() + P.Threads.size();
    for (const DeviceStream &Stream : P.Devices.Streams) {
      Own->start(Stream.Work.empty() ? 0 : P.ToTime(Stream.Work[0].StartTicks));
      P.forEachRun(Stream, [&](const DeviceWork &Work, Time Start, Time End) {
        Own->spend(State::Idle, Start);
        Own->spend(State::Device, End);
        Own->call(0, Work.Site, Start, End);
      });
      Own++->endPhase();
    }
  }

private:
  State stateIn(const Frame &F) const {
    // As in the summary, a call on a file is I/O also inside MPI.
    return F.CountsAs == Category::Locks ||
                   (F.CountsAs == Category::Mpi &&
                    categoryOf(T.regionOf(F.Site)) == Category::Io)
               ? stateOf(T.regionOf(F.Site))
               : static_cast<State>(F.CountsAs);
  }

  const Trace &T;
  const PerSite<bool> &WantedSites;
  std::vector<RowFiller<Sink>> &Rows;
};

} // namespace instr

#endif
