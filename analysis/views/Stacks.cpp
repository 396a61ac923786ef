// The `stacks` view: where each thread is at the end of the trace, or at --to.
#include "analysis/store/Stacks.h"
#include "abi/Roles.h"
#include "analysis/model/Names.h"
#include "analysis/passes/Deadlock.h"
#include "analysis/views/Views.h"

#include <cstring>
#include <fmt/format.h>

namespace instr {

namespace {

/// "ranks 0-3, thread 0", for each set of threads that ranks have in the group.
std::string describeThreads(const std::vector<const ThreadStack *> &Group) {
  std::map<uint32_t, std::vector<uint32_t>> ThreadsOfRank;
  for (const ThreadStack *S : Group)
    ThreadsOfRank[S->Rank].push_back(S->Thread);
  std::map<std::vector<uint32_t>, std::vector<uint32_t>> RanksOfThreads;
  for (const auto &[Rank, Threads] : ThreadsOfRank)
    RanksOfThreads[Threads].push_back(Rank);
  std::vector<std::string> Parts;
  Parts.reserve(RanksOfThreads.size());
  for (const auto &[Threads, Ranks] : RanksOfThreads)
    Parts.push_back(fmt::format("{}, thread{} {}", describeRanks(Ranks),
                                Threads.size() == 1 ? "" : "s",
                                NumberSet::of(Threads).text()));
  return fmt::format("{}", fmt::join(Parts, "; "));
}

std::vector<std::string> namesOf(const Trace &T, const ThreadStack &S) {
  std::vector<std::string> Names;
  Names.reserve(S.Sites.size());
  for (const SiteRef SiteId : S.Sites)
    Names.push_back(T.regionOf(SiteId).Name);
  return Names;
}

/// Outermost first. Only a crash has the line that each function had reached.
std::vector<Caller> framesOf(const ThreadStack &S) {
  std::vector<Caller> Frames(S.CrashPath.rbegin(), S.CrashPath.rend());
  for (size_t I = 0; S.CrashPath.empty() && I < S.Sites.size(); ++I)
    Frames.push_back({S.Sites[I]});
  return Frames;
}

/// For text and the page: a frame a line, with recursion and great depth
/// folded.
Table drawGroup(const Trace &T, const std::vector<const ThreadStack *> &Group) {
  Table Out{"",
            describeThreads(Group) + (Group[0]->Signal ? ", at the crash" : ""),
            {{"name", "outermost first", Unit::Name},
             {"", "source", Unit::Text},
             {"file", ""},
             {"line", "", Unit::Number},
             {"", "open for", Unit::Seconds}},
            {}};
  const auto Remark = [](const std::string &Text) {
    return Row{{Text, "", "", Cell(), Cell()}};
  };
  const std::vector<Caller> Frames = framesOf(*Group[0]);
  for (size_t I = 0, Next = 0; I < Frames.size(); I = Next) {
    while (Next < Frames.size() && Frames[Next] == Frames[I])
      ++Next;
    const std::string &Name = T.regionOf(Frames[I].Site).Name;
    const auto [File, Line] = positionOf(T, Frames[I]);
    Out.Rows.push_back(
        {{Next - I > 1 ? fmt::format("{} [{} times]", Name, Next - I) : Name,
          Frames[I].Point != NoPoint && Line
              ? fmt::format("{}:{}", baseName(File), Line)
              : T.Sites[Frames[I].Site].Position,
          File, lineCell(Line), Cell()}});
  }
  if (Out.Rows.empty())
    Out.Rows.push_back(Remark("(in no recorded function)"));
  else if (Group[0]->CrashPath.empty())
    Out.Rows.back().Cells.back() = seconds(
        (*std::ranges::max_element(Group, {}, &ThreadStack::Open))->Open);
  constexpr ptrdiff_t KeptAtEachEnd = 20;
  if (const ptrdiff_t Cut = std::ssize(Out.Rows) - 2 * KeptAtEachEnd; Cut > 1) {
    const auto First = Out.Rows.begin() + KeptAtEachEnd;
    *First = Remark(fmt::format("[{} more]", Cut));
    Out.Rows.erase(First + 1, First + Cut);
  }
  return Out;
}

void addCrashes(Report &R, const Trace &T,
                const std::vector<ThreadStack> &Stacks) {
  Table Out{"crashes",
            "",
            {{"rank", "", Unit::Number},
             {"thread", "", Unit::Number},
             {"signal", "", Unit::Number},
             {"function", ""},
             {"file", ""},
             {"line", "", Unit::Number},
             {"frames", ""}},
            {},
            false};
  for (const ThreadStack &S : Stacks) {
    if (!S.Signal)
      continue;
    const std::vector<std::string> Frames = describeFrames(T, S.CrashPath);
    const auto [File, Line] = Frames.empty()
                                  ? std::pair<std::string, uint32_t>()
                                  : positionOf(T, S.CrashPath[0]);
    if (Out.Rows.empty())
      R.Warning = fmt::format(
          "Rank {}, thread {} crashed with signal {} ({}){}.", S.Rank, S.Thread,
          S.Signal, strsignal(static_cast<int>(S.Signal)),
          Frames.empty() ? "" : " in " + Frames[0]);
    Out.Rows.push_back(
        {{uint64_t{S.Rank}, uint64_t{S.Thread}, uint64_t{S.Signal},
          Frames.empty() ? "" : T.regionOf(S.CrashPath[0].Site).Name, File,
          lineCell(Line), Frames}});
  }
  if (Out.Rows.size() > 1)
    R.Warning += fmt::format(" {} crashed too.",
                             counted(Out.Rows.size() - 1, "other thread"));
  R.Tables.push_back(std::move(Out));
}

/// A row for each thing that a thread is blocked on in MPI.
Table waitsTable(const Trace &T, const std::vector<ThreadStack> &Stacks) {
  Table Out{"waits",
            "Blocked in MPI",
            {{"rank", "rank", Unit::Number},
             {"thread", "thread", Unit::Number},
             {"function", "in", Unit::Name},
             {"waits_for", "waits for"},
             {"", "peer"},
             {"", "tag"},
             {"peer", "", Unit::Number},
             {"tag", "", Unit::Number},
             {"communicator", "on"}},
            {}};
  constexpr const char *Reasons[] = {"a message", "its receiver",
                                     "a collective"};
  for (const ThreadStack &S : Stacks)
    for (const Wait &W : S.Waits) {
      const bool IsCollective = W.For == abi::Awaited::Collective;
      const auto Text = [&](uint32_t Number) {
        return Number != None ? std::to_string(Number)
               : IsCollective ? ""
                              : "any";
      };
      const auto Data = [](uint32_t Number) {
        return Number == None ? Cell() : Cell(uint64_t{Number});
      };
      Out.Rows.push_back(
          {{uint64_t{S.Rank}, uint64_t{S.Thread}, T.regionOf(W.Site).Name,
            Reasons[static_cast<int>(W.For)], Text(W.Peer), Text(W.Tag),
            Data(W.Peer), Data(W.Tag), T.commName(W.Comm)}});
    }
  return Out;
}

void addCycle(Report &R, const Trace &T,
              const std::vector<ThreadStack> &Stacks) {
  std::vector<BlockedThread> Blocked;
  for (const ThreadStack &S : Stacks)
    if (!S.Sites.empty() && (!S.Waits.empty() || !S.Holders.empty()))
      Blocked.push_back(
          {{S.Rank, S.Thread}, S.Sites.back(), S.Waits, S.Holders});
  Table Out{"cycle",
            "",
            {{"rank", "", Unit::Number},
             {"thread", "", Unit::Number},
             {"function", ""}},
            {},
            false};
  const std::vector<const BlockedThread *> Cycle = findCycle(T, Blocked);
  const auto Name = [&](const BlockedThread &Of) {
    return T.Processes.size() == 1
               ? fmt::format("thread {}", Of.Where.Thread)
               : fmt::format("rank {}{}", Of.Where.Rank,
                             Of.Where.Thread
                                 ? fmt::format(" thread {}", Of.Where.Thread)
                                 : "");
  };
  std::vector<std::string> Steps;
  constexpr size_t MostSteps = 8;
  for (size_t I = 0; I < Cycle.size(); ++I) {
    const std::string &Call = T.regionOf(Cycle[I]->Site).Name;
    Out.Rows.push_back({{uint64_t{Cycle[I]->Where.Rank},
                         uint64_t{Cycle[I]->Where.Thread}, Call}});
    if (I <= MostSteps)
      Steps.push_back(I == MostSteps
                          ? "and so on"
                          : fmt::format("{} waits in {} for {}",
                                        Name(*Cycle[I]), Call,
                                        Name(*Cycle[(I + 1) % Cycle.size()])));
  }
  // A job that runs well is in such a state for moments.
  if (!Cycle.empty())
    R.Notes.push_back(fmt::format(
        "There is a cycle of waits, which is a deadlock if it lasts: {}.",
        fmt::join(Steps, "; ")));
  R.Tables.push_back(std::move(Out));
}

} // namespace

Report stacksView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Trace &T = Found.T;
  const std::vector<ThreadStack> &Stacks = Found.get<LastStacks>().Threads;
  Run = Found.get<LastStacks>().Run;
  Table Threads{"rows",
                "",
                {{"rank", "", Unit::Number},
                 {"thread", "", Unit::Number},
                 {"frames", ""},
                 {"group", "", Unit::Number},
                 {"open_s", "", Unit::Seconds}},
                {},
                false};
  std::map<std::vector<Caller>, uint64_t> GroupIds;
  std::vector<std::vector<const ThreadStack *>> Groups;
  // The stacks of crashes come first.
  for (const ThreadStack &S : Stacks)
    if (S.Signal && GroupIds.try_emplace(framesOf(S), Groups.size()).second)
      Groups.emplace_back();
  for (const ThreadStack &S : Stacks) {
    const uint64_t Id =
        GroupIds.try_emplace(framesOf(S), Groups.size()).first->second;
    if (Id == Groups.size())
      Groups.emplace_back();
    Groups[Id].push_back(&S);
    if (Id < Request.Top)
      Threads.Rows.push_back({{uint64_t{S.Rank}, uint64_t{S.Thread},
                               namesOf(T, S), Id, seconds(S.Open)}});
  }

  Report R;
  R.Tables.push_back(std::move(Threads));
  for (size_t I = 0; I < std::min(Groups.size(), Request.Top); ++I)
    R.Tables.push_back(drawGroup(T, Groups[I]));
  keepTop(R, R.Tables.emplace_back(waitsTable(T, Stacks)), Request.Top);
  addCycle(R, T, Stacks);
  addCrashes(R, T, Stacks);
  if (Groups.size() > Request.Top)
    R.Notes.push_back(
        fmt::format("These are the first {} of {} different stacks; "
                    "--top N gives more, and --top 0 all.",
                    Request.Top, Groups.size()));
  if (Stacks.empty() && !T.Processes.empty())
    R.Notes.emplace_back("Every thread had left all its functions.");
  return R;
}

} // namespace instr
