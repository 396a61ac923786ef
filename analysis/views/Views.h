// The views of `instr report`. Adding one takes a file here and a row in
// Views.cpp.
#ifndef INSTR_ANALYSIS_VIEWS_VIEWS_H
#define INSTR_ANALYSIS_VIEWS_VIEWS_H

#include "analysis/base/Format.h"
#include "analysis/base/Heaviest.h"
#include "analysis/store/Profile.h"
#include "analysis/views/Report.h"

#include <algorithm>
#include <span>

namespace instr {

inline constexpr const char *LockGroupings[] = {"object", "function", "file",
                                                "module", "thread",   "region"};
inline constexpr const char *UtilisationNames[] = {"idle", "poor", "ok",
                                                   "ideal", "over"};

struct AskedScenario;

struct ViewRequest {
  /// The most rows to give.
  size_t Top = SIZE_MAX;
  /// For `summary`: how the user has named the trace, if at all.
  std::string TraceName;
  /// For `calltree`.
  bool BottomUp = false, Waits = false;
  /// For `iterations` and `source`: a name or a pattern, empty for the hottest;
  /// and how to run objdump, if its instructions are wanted.
  std::string Function;
  std::function<std::string(const std::vector<std::string> &Command)>
      Disassemble;
  std::vector<std::string> SearchDirs;
  /// For `locks`: positions in `LockGroupings`; and a bit for each class of
  /// utilisation, or 0 for all.
  std::vector<size_t> GroupBy;
  unsigned Utilisation = 0;
  /// For `WhatIfView`.
  const AskedScenario *WhatIf = nullptr;
};

/// Sets `Run` to what its results cover.
using ViewBuilder = Report(Results &, const ViewRequest &, Coverage &Run);

struct View {
  const char *Name, *Help;
  /// Rows that text shows unless --top is given.
  size_t TextRows;
  ViewBuilder *Build;
};

std::span<const View> allViews();
const View *findView(std::string_view Name);
/// Builds the view, and adds the notes that every report has.
Report buildReport(const View &V, Results &Found, const ViewRequest &Request,
                   Coverage &Run);

ViewBuilder iterationsView, summaryView, hotspotsView, callTreeView, mpiView,
    messagesView, openmpView, tasksView, waitStatesView, criticalPathView,
    efficiencyView, sourceView, mixView, locksView, concurrencyView,
    placementView, cudaView, kokkosView, ioView, memoryView, countersView,
    stacksView;
ViewBuilder delaysView;

// For the views' own use.

/// As the `locks` view has it; `Id` is in `Process::Objects`.
std::string nameOfLock(const Trace &T, uint32_t Rank, uint32_t Id);
Table hotspotsTable(const Trace &T, const Profile &P);

inline double seconds(Time Nanoseconds) {
  return static_cast<double>(Nanoseconds) / 1e9;
}
inline Cell lineCell(uint32_t Line) {
  return Line ? Cell(uint64_t{Line}) : Cell();
}

/// Appends the columns `<Stem>min_s`, `<Stem>mean_s` and `<Stem>max_s`, which
/// text shows only if there are several ranks; and their cells.
void addSpreadColumns(Table &To, const std::string &Stem, const Profile &P);
void addSpreadCells(Row &To, const Spread &Values, const Profile &P);

/// Keeps the first `Top` rows, and says so in a note if that cuts any.
void keepTop(Report &R, Table &Of, size_t Top);
/// Says so in a note if much of the time lies outside every recorded region.
void noteUnattributed(Report &R, const Profile &P);
void noteUnmatched(Report &R, const Profile &P);

} // namespace instr

#endif
