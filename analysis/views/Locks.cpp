// The `locks` and `concurrency` views.
#include "analysis/model/Names.h"
#include "analysis/replay/Callers.h"
#include "analysis/store/threads/LockProfile.h"
#include "analysis/views/Views.h"

#include <fmt/format.h>
#include <numeric>

namespace instr {

namespace {

constexpr const char *TypeNames[] = {
    "mutex",     "rwlock", "spinlock", "condition", "barrier",
    "semaphore", "futex",  "thread",   "omp lock",  "omp critical"};

struct Described {
  std::string Function, Module, File;
  uint32_t Line = 0;
  std::string position() const {
    return Line ? fmt::format("{}:{}", baseName(File), Line) : baseName(File);
  }
  std::vector<Cell> cells() const {
    return {Function, Module, File, lineCell(Line)};
  }
};

Described describe(const Trace &T, const Caller &Of) {
  if (Of.Site == NoSite)
    return {};
  const auto [File, Line] = positionOf(T, Of);
  return {T.regionOf(Of.Site).Name, T.Sites[Of.Site].Module, File, Line};
}

/// One kind of wait, with names in place of ids.
struct Entry {
  std::string Object, Type, Region;
  Described Creator, Waiter, Holder;
  const WaitKey *Key;
  WaitTotals Totals;
};

uint64_t sumOf(const std::array<uint64_t, UtilisationCount> &Values) {
  return std::accumulate(Values.begin(), Values.end(), uint64_t{0});
}
/// A wait while all cores are busy costs nothing.
auto harmOf(const WaitTotals &Of) {
  return std::tuple(Of.Times[Poor], Of.Times[Idle] + Of.Times[Ok],
                    sumOf(Of.Times));
}

Entry describeWait(const Trace &T, const LockProfile &P, const WaitKey &Key,
                   const WaitTotals &Totals) {
  const Region &Call = T.regionOf(Key.Call);
  Entry New{Call.Name,
            Call.Role == abi::Role::Sleep      ? "sleep"
            : abi::waitsForTasks(Call.Role)    ? "omp taskwait"
            : Call.Role == abi::Role::LockWait ? "omp ordered"
                                               : "omp barrier",
            Key.Construct == NoSite ? "" : T.regionOf(Key.Construct).Name,
            {},
            Key.Path.empty() ? Described() : describe(T, Key.Path[0]),
            describe(T, Key.Holder),
            &Key,
            Totals};
  if (!Key.Object) {
    if (Call.Paradigm == abi::Paradigm::OpenMP) {
      New.Waiter.File = Call.File;
      New.Waiter.Line = Call.Line;
    }
    return New;
  }
  const SyncObject &Object = T.processOf(Key.Rank).Objects[Key.Object];
  New.Type = TypeNames[static_cast<int>(Object.Type)];
  if (const Caller Creator = userCallerAt(T, Object.Creator);
      Creator.Site != NoSite)
    New.Creator = describe(T, Creator);
  else if (const auto First = P.FirstSeen.find({Key.Rank, Key.Object});
           First != P.FirstSeen.end())
    New.Creator = describe(T, First->second);
  New.Object = Call.WaitsFor == abi::Role::Atomic
                   ? "atomic"
                   : nameOfLock(T, Key.Rank, Key.Object);
  return New;
}

std::string groupOf(const Entry &Of, std::string_view Grouping) {
  if (Grouping == "object")
    return fmt::format(
        "{}\n{}\n{}", Of.Object, Of.Type,
        Of.Key->Object && Of.Type != "omp critical" ? Of.Creator.Function : "");
  if (Grouping == "thread")
    return fmt::format("{}.{}", Of.Key->Rank, Of.Key->Thread);
  return Grouping == "function" ? Of.Waiter.Function
         : Grouping == "file"   ? Of.Waiter.File
         : Grouping == "module" ? Of.Waiter.Module
                                : Of.Region;
}

struct Group {
  WaitTotals Totals;
  /// The wait that gives the group the values that it is not grouped by.
  const Entry *Heaviest = nullptr;
  std::map<std::vector<std::string>, WaitTotals> Paths;
  std::map<std::string, Time> Holders;
  /// By the waiter's frames, and then the holder's.
  std::map<std::vector<std::string>, std::map<std::vector<std::string>, Time>>
      HolderPaths;

  std::vector<std::string>
  usualHolderOf(const std::vector<std::string> &Waiter) const {
    const auto Known = HolderPaths.find(Waiter);
    return Known == HolderPaths.end()
               ? std::vector<std::string>()
               : heaviestFirst(Known->second, std::identity())[0].first;
  }
};

std::string labelOf(const Entry &Of, const std::vector<size_t> &GroupBy) {
  std::vector<std::string> Parts;
  for (const size_t Each : GroupBy) {
    const std::string_view Grouping = LockGroupings[Each];
    const std::string Part =
        Grouping == "object" ? Of.Object : groupOf(Of, Grouping);
    Parts.push_back(Part.empty()           ? fmt::format("(no {})", Grouping)
                    : Grouping == "thread" ? "thread " + Part
                    : Grouping == "file" || Grouping == "module"
                        ? baseName(Part)
                        : Part);
  }
  return fmt::format("{}", fmt::join(Parts, " / "));
}

std::vector<Column> timeColumns(bool InText) {
  std::vector<Column> Columns{
      {"wait_s", InText ? "waiting" : "", Unit::Seconds},
      {"count", InText ? "waits" : "", Unit::Count}};
  constexpr int Spare[] = {2, 0, 3, 3, 4};
  for (size_t I = 0; I < UtilisationCount; ++I)
    Columns.push_back({fmt::format("{}_s", UtilisationNames[I]),
                       InText ? UtilisationNames[I] : "", Unit::Seconds,
                       Spare[I]});
  return Columns;
}

void addTimes(Row &To, const WaitTotals &Of) {
  To.Cells.insert(To.Cells.end(), {seconds(sumOf(Of.Times)), sumOf(Of.Counts)});
  for (const Time Spent : Of.Times)
    To.Cells.emplace_back(seconds(Spent));
}

void append(auto &To, const auto &More) {
  To.insert(To.end(), More.begin(), More.end());
}

/// JSON has the groups and their callers as two tables; text has one, with the
/// callers below each group.
std::vector<Table>
lockTables(const Trace &T,
           const std::vector<std::pair<std::string, Group>> &Groups,
           const std::vector<size_t> &GroupBy) {
  Table Rows{"rows",
             "",
             {{"object", ""},
              {"type", ""},
              {"created_in", ""},
              {"created_module", ""},
              {"created_file", ""},
              {"created_line", "", Unit::Number},
              {"wait_function", ""},
              {"wait_module", ""},
              {"wait_file", ""},
              {"wait_line", "", Unit::Number},
              {"holder_function", ""},
              {"rank", "", Unit::Number},
              {"thread", "", Unit::Number},
              {"thread_name", ""},
              {"region", ""}},
             {},
             false};
  Table Callers{
      "callers",
      "",
      {{"row", "", Unit::Number}, {"frames", ""}, {"holder_frames", ""}},
      {},
      false};
  Table Text{"",
             "Waits, by time while the CPUs were poorly used",
             {{"", "and the callers that waited", Unit::Name},
              {"", "type", Unit::Text, 1}},
             {}};
  append(Rows.Columns, timeColumns(false));
  for (const char *Class : UtilisationNames)
    Rows.Columns.push_back({fmt::format("{}_count", Class), "", Unit::Count});
  append(Callers.Columns, timeColumns(false));
  append(Text.Columns, timeColumns(true));
  Text.Columns[0].Title = LockGroupings[GroupBy[0]];
  Text.Columns.insert(Text.Columns.end(),
                      {{"", "held by"}, {"", "created in", Unit::Text, 2}});
  for (const auto &[Name, Of] : Groups) {
    const Entry &Main = *Of.Heaviest;
    const std::string Holder =
        Of.Holders.empty()
            ? ""
            : heaviestFirst(Of.Holders, std::identity())[0].first;
    Row &New = Rows.Rows.emplace_back(Row{{Main.Object, Main.Type}});
    append(New.Cells, Main.Creator.cells());
    append(New.Cells, Main.Waiter.cells());
    New.Cells.insert(
        New.Cells.end(),
        {Holder, uint64_t{Main.Key->Rank}, uint64_t{Main.Key->Thread},
         T.processOf(Main.Key->Rank).Threads[Main.Key->Thread].Name,
         Main.Region});
    addTimes(New, Of.Totals);
    append(New.Cells, Of.Totals.Counts);

    const bool HasObject = std::ranges::count(GroupBy, 0);
    Row &Shown = Text.Rows.emplace_back(Row{
        {labelOf(Main, GroupBy), HasObject ? Main.Type : ""}, 0, false, true});
    addTimes(Shown, Of.Totals);
    Shown.Cells.insert(Shown.Cells.end(),
                       {Holder, HasObject ? Main.Creator.Function : ""});
    constexpr size_t MostPaths = 3, MostFrames = 3;
    size_t Count = 0;
    for (const auto &[Frames, Totals] : heaviestFirst(Of.Paths, harmOf)) {
      addTimes(
          Callers.Rows.emplace_back(Row{{uint64_t{Rows.Rows.size() - 1}, Frames,
                                         Of.usualHolderOf(Frames)}}),
          Totals);
      for (unsigned Depth = 0;
           Count < MostPaths && Depth < std::min(Frames.size(), MostFrames);
           ++Depth) {
        Row &Line = Text.Rows.emplace_back(
            Row{{Frames[Depth], ""}, Depth + 1, false, true});
        addTimes(Line, Depth ? WaitTotals() : Totals);
        Line.Cells.insert(Line.Cells.end(), {"", ""});
      }
      ++Count;
    }
  }
  return {Rows, Callers, Text};
}

} // namespace

std::string nameOfLock(const Trace &T, uint32_t Rank, uint32_t Id) {
  const SyncObject &Object = T.processOf(Rank).Objects[Id];
  if (Object.Type == abi::SyncType::OmpCritical) {
    // A named critical's variable is the compiler's, and ends in its name.
    constexpr std::string_view Critical = "gomp_critical_user_";
    const size_t At = Object.Name.find(Critical);
    const std::string Name =
        At == std::string::npos ? "" : Object.Name.substr(At + Critical.size());
    return fmt::format("critical({})", Name.substr(0, Name.find('.')));
  }
  if (!Object.Name.empty())
    return Object.Name;
  return fmt::format("{} {}{}", TypeNames[static_cast<int>(Object.Type)],
                     T.Processes.size() > 1 ? fmt::format("{}.", Rank) : "",
                     Id);
}

Report locksView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Trace &T = Found.T;
  const auto &P = Found.get<LockProfile>();
  Run = P.Run;
  const PerSite<bool> WantedSites = Found.Kept.sitesOf(T);
  const std::vector<size_t> GroupBy =
      Request.GroupBy.empty() ? std::vector<size_t>{0} : Request.GroupBy;
  std::vector<Entry> Entries;
  for (const auto &[Key, All] : P.Waits) {
    WaitTotals Totals = All;
    for (size_t I = 0; Request.Utilisation && I < UtilisationCount; ++I)
      if (!(Request.Utilisation >> I & 1))
        Totals.Times[I] = Totals.Counts[I] = 0;
    if (sumOf(Totals.Times) &&
        WantedSites[Key.Path.empty() ? Key.Call : Key.Path[0].Site])
      Entries.push_back(describeWait(T, P, Key, Totals));
  }
  std::map<std::string, Group> Groups;
  for (const Entry &Each : Entries) {
    std::string Name;
    for (const size_t Grouping : GroupBy)
      Name += groupOf(Each, LockGroupings[Grouping]) + "\n";
    Group &Into = Groups[Name];
    Into.Totals.add(Each.Totals);
    if (!Into.Heaviest ||
        sumOf(Into.Heaviest->Totals.Times) < sumOf(Each.Totals.Times))
      Into.Heaviest = &Each;
    if (!Each.Holder.Function.empty())
      Into.Holders[Each.Holder.Function] += sumOf(Each.Totals.Times);
    std::vector<std::string> Frames = describeFrames(T, Each.Key->Path);
    // The waiter's position may be that of its construct.
    if (!Frames.empty() && Each.Waiter.Line &&
        !T.regionOf(Each.Key->Path[0].Site).IsConstruct)
      Frames[0] =
          fmt::format("{} at {}", Each.Waiter.Function, Each.Waiter.position());
    if (!Each.Key->HolderPath.empty())
      Into.HolderPaths[Frames][describeFrames(T, Each.Key->HolderPath)] +=
          sumOf(Each.Totals.Times);
    Into.Paths[Frames].add(Each.Totals);
  }
  auto Sorted = heaviestFirst(
      Groups, [](const Group &Each) { return harmOf(Each.Totals); });
  Report R;
  if (Sorted.size() > Request.Top) {
    R.Notes.push_back(fmt::format(
        "These are the top {} of {} rows; --top N gives more, and --top 0 all.",
        Request.Top, Sorted.size()));
    Sorted.resize(Request.Top);
  }
  R.Tables = lockTables(T, Sorted, GroupBy);
  if (Sorted.empty() && Found.Kept.From < Found.Kept.To)
    R.Notes.emplace_back(
        P.Waits.empty() && Found.Kept.isEverything()
            ? "No thread had to wait: there were no waits on locks, "
              "conditions, barriers or joins, and no sleeps."
            : "There were no waits in the selection.");
  return R;
}

Report concurrencyView(Results &Found, const ViewRequest &Request,
                       Coverage &Run) {
  const auto &P = Found.get<LockProfile>();
  Run = P.Run;
  Time Whole = 0;
  double Busy = 0;
  for (const auto &[Key, Spent] : P.Concurrency) {
    Whole += Spent;
    Busy += seconds(Spent) * Key.first;
  }
  Table Out{"rows",
            "Time by the number of threads running, summed over processes",
            {{"threads", "threads", Unit::Number},
             {"cpus", "of CPUs", Unit::Number},
             {"utilisation", "use"},
             {"time_s", "time", Unit::Seconds},
             {"share", "share", Unit::Share},
             {"", "", Unit::Bar}},
            {}};
  for (const auto &[Key, Spent] : P.Concurrency)
    Out.Rows.push_back(
        {{uint64_t{Key.first}, uint64_t{Key.second},
          UtilisationNames[utilisationOf(Key.first, Key.second)],
          seconds(Spent), shareOf(Spent, Whole), shareOf(Spent, Whole)}});
  Report R;
  R.Facts = {{{"mean_threads", "Mean running", Unit::Ratio},
              Whole ? Busy / seconds(Whole) : 0.0}};
  keepTop(R, R.Tables.emplace_back(std::move(Out)), Request.Top);
  return R;
}

} // namespace instr
