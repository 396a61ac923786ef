// The `stacks` view: where each thread is at the end of the trace, or at --to.
#include "abi/Roles.h"
#include "analysis/model/Folding.h"
#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"
#include "analysis/views/Views.h"
#include "analysis/waits/Deadlock.h"
#include "analysis/waits/Waits.h"

#include <fmt/format.h>

namespace instr {

namespace {

struct ThreadStack {
  uint32_t Rank, Thread;
  std::vector<uint32_t> Sites;
  /// How long the innermost frame has been open.
  Time Open;
  std::vector<Wait> Waits;
  std::vector<uint32_t> Holders{};
};

class StackTaker final : public Visitor {
public:
  StackTaker(const Trace &T, const Process &P, const Selection &Only)
      : T(T), P(P), Only(Only), Waits(T, P), Awaited(P.Threads.size()) {}

  void event(const ThreadState &S, const abi::Event &E, Time) override {
    Waits.add(S, E);
    if (E.Kind == abi::EventKind::Blocked)
      Awaited[S.Info->Number] = {
          S.Stack.back().Entered,
          P.Objects[E[abi::field::Blocked::Object]].Address,
          E[abi::field::Blocked::HolderTid]};
    else if (E.Kind == abi::EventKind::Acquire)
      Holders[E[0]] = S.Info->Number;
    else if (E.Kind == abi::EventKind::Release)
      Holders.erase(E[0]);
    else if (E.Kind == abi::EventKind::Wake)
      // It has changed hands since those that still wait have asked who has it.
      for (Object &Each : Awaited)
        Each.HolderTid = Each.Address == E[0] ? 0 : Each.HolderTid;
  }

  void endProcess(const std::vector<const ThreadState *> &Threads,
                  Time End) override {
    for (const ThreadState *S : Threads) {
      if (!S || !Only.Threads.contains(S->Info->Number) ||
          (P.How == Ending::Exited && S->Stack.size() == 1))
        continue;
      ThreadStack &New = Found.emplace_back(
          ThreadStack{P.Rank, S->Info->Number, {}, 0, Waits.of(*S)});
      addPath(Threads, *S, S->Stack.size(), New.Sites);
      if (const Object &For = Awaited[S->Info->Number];
          S->Stack.size() > 1 && For.Since == S->Stack.back().Entered) {
        const auto Holder =
            std::ranges::find(P.Threads, For.HolderTid, &Thread::Tid);
        if (Holder != P.Threads.end())
          New.Holders = {Holder->Number};
        else if (Holders.contains(For.Address))
          New.Holders = {Holders[For.Address]};
      } else if (isAtBarrier(*S)) {
        for (const Team::Member &Each : S->Teams.back()->Members)
          if (Threads[Each.Thread] && !isAtBarrier(*Threads[Each.Thread]))
            New.Holders.push_back(Each.Thread);
      }
      New.Open = End - std::max(S->Stack.back().Entered, P.Start);
    }
  }

  std::vector<ThreadStack> Found;

private:
  bool isAtBarrier(const ThreadState &S) const {
    if (S.Teams.empty() || S.Stack.size() == 1)
      return false;
    const Region &In = T.regionOf(S.Stack.back().Site);
    return In.Model == abi::Paradigm::OpenMP && abi::isBarrier(In.Purpose);
  }

  /// A worker's path continues the one that opened its region.
  static void addPath(const std::vector<const ThreadState *> &Threads,
                      const ThreadState &Of, size_t Depth,
                      std::vector<uint32_t> &Path) {
    const ThreadState *S = &Of;
    for (size_t Hops = 0; S && Hops <= Threads.size(); ++Hops) {
      for (size_t I = std::min(Depth, S->Stack.size()); I-- > 1;)
        if (S->Stack[I].Is != Frame::Kind::PrimaryPart)
          Path.push_back(S->Stack[I].Site);
      if (!S->IsWorker || S->Teams.empty() || S->Teams[0]->Primary == None)
        break;
      Depth = S->Teams[0]->OpenerDepth;
      S = Threads[S->Teams[0]->Primary];
    }
    std::ranges::reverse(Path);
  }

  const Trace &T;
  const Process &P;
  const Selection &Only;
  WaitTracker Waits;
  struct Object {
    Time Since = UINT64_MAX;
    uint64_t Address = 0, HolderTid = 0;
  };
  /// By thread: the last that it waited for. And by address, the threads that
  /// hold OpenMP's locks.
  std::vector<Object> Awaited;
  std::unordered_map<uint64_t, uint32_t> Holders;
};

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
  for (const uint32_t SiteId : S.Sites)
    Names.push_back(T.regionOf(SiteId).Name);
  return Names;
}

/// For text: a frame a line, with recursion and great depth folded.
Table drawGroup(const Trace &T, const std::vector<const ThreadStack *> &Group) {
  Table Out{"",
            describeThreads(Group),
            {{"", "outermost first", Unit::Name},
             {"", "source", Unit::Text},
             {"", "open for", Unit::Seconds}},
            {}};
  const std::vector<uint32_t> &Sites = Group[0]->Sites;
  for (size_t I = 0, Next = 0; I < Sites.size(); I = Next) {
    while (Next < Sites.size() && Sites[Next] == Sites[I])
      ++Next;
    const std::string &Name = T.regionOf(Sites[I]).Name;
    Out.Rows.push_back(
        {{Next - I > 1 ? fmt::format("{} [{} times]", Name, Next - I) : Name,
          T.Sites[Sites[I]].Position, Cell()}});
  }
  if (Out.Rows.empty())
    Out.Rows.push_back({{"(in no recorded function)", "", Cell()}});
  else
    Out.Rows.back().Cells.back() = seconds(
        (*std::ranges::max_element(Group, {}, &ThreadStack::Open))->Open);
  constexpr ptrdiff_t KeptAtEachEnd = 20;
  if (const ptrdiff_t Cut = std::ssize(Out.Rows) - 2 * KeptAtEachEnd; Cut > 1) {
    const auto First = Out.Rows.begin() + KeptAtEachEnd;
    *First = {{fmt::format("[{} more]", Cut), "", Cell()}};
    Out.Rows.erase(First + 1, First + Cut);
  }
  return Out;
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

std::vector<ThreadStack> takeStacks(const Trace &T, const Selection &Only,
                                    Survey &Run) {
  std::vector<ThreadStack> Stacks;
  Run = gather<decltype(Stacks)>(
      T, Only.Ranks,
      [&](const Process &Whole, auto &Found) {
        // To stop at --to, the process is taken to have been cut short there.
        Process P =
            Whole.Folded && Only.To == UINT64_MAX ? tailOf(Whole) : Whole;
        if (Only.To < (P.KnownEnd ? P.KnownEnd : UINT64_MAX)) {
          P.LastTicks = std::min(P.LastTicks, P.ToTime.ticksAt(Only.To));
          P.KnownEnd = P.KnownEnd ? Only.To : 0;
          P.How = Ending::CutShort;
          std::erase_if(P.Threads, [&](const Thread &Of) {
            return Of.Number && Of.StartTicks > P.LastTicks;
          });
        }
        StackTaker Taker(T, P, Only);
        ReplayResult Result = replay(T, P, Taker);
        Found = std::move(Taker.Found);
        return Result;
      },
      [&](const Process &, auto &Found) {
        std::ranges::move(Found, std::back_inserter(Stacks));
      });
  const std::vector<bool> Wanted = Only.sitesOf(T);
  if (!Only.Module.empty())
    for (ThreadStack &S : Stacks)
      std::erase_if(S.Sites, [&](uint32_t SiteId) { return !Wanted[SiteId]; });
  std::ranges::sort(Stacks, {}, [](const ThreadStack &S) {
    return std::pair(S.Rank, S.Thread);
  });
  return Stacks;
}

} // namespace

Report stacksView(const Trace &T, const ViewRequest &Request, Survey &Run) {
  const std::vector<ThreadStack> Stacks = takeStacks(T, Request.Only, Run);
  Table Threads{"rows",
                "",
                {{"rank", "", Unit::Number},
                 {"thread", "", Unit::Number},
                 {"frames", ""},
                 {"group", "", Unit::Number},
                 {"open_s", "", Unit::Seconds}},
                {},
                false};
  std::map<std::vector<uint32_t>, uint64_t> GroupIds;
  std::vector<std::vector<const ThreadStack *>> Groups;
  for (const ThreadStack &S : Stacks) {
    const uint64_t Id =
        GroupIds.try_emplace(S.Sites, Groups.size()).first->second;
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
