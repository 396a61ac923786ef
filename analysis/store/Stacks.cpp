#include "analysis/store/Stacks.h"

#include <unordered_map>

namespace instr {

namespace {

class StackTaker final : public Collector {
public:
  explicit StackTaker(const Scope &Of)
      : Collector(Of), Awaited(P.Threads.size()) {}

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    // A handler that reports a crash raises its signal a second time.
    if (E.Kind == abi::EventKind::Crash && Now <= Only.To && !crashOf(S))
      Crashes[S.Info->Number] = {
          static_cast<uint32_t>(E.as<abi::event::Crash>().Signal),
          userCallers(T, S), S.Stack.size() - 1, S.Stack.back().Entered};
    else if (E.Kind == abi::EventKind::Blocked)
      Awaited[S.Info->Number] = {
          S.Stack.back().Entered,
          P.Objects[E.as<abi::event::Blocked>().Object].Address,
          E.as<abi::event::Blocked>().HolderTid};
    else if (E.Kind == abi::EventKind::Acquire)
      Holders[E.as<abi::event::Acquire>().Address] = S.Info->Number;
    else if (E.Kind == abi::EventKind::Release)
      Holders.erase(E.as<abi::event::Release>().Address);
    else if (E.Kind == abi::EventKind::Wake)
      // It has changed hands since those that still wait have asked who has it.
      for (Object &Each : Awaited)
        Each.HolderTid = Each.Address == E.as<abi::event::Wake>().Address
                             ? 0
                             : Each.HolderTid;
  }

  void endProcess(const std::vector<const ThreadState *> &Threads,
                  Time End) override {
    for (const ThreadState *S : Threads) {
      if (!S || !Only.Threads.contains(S->Info->Number) ||
          (P.How == Ending::Exited && S->Stack.size() == 1))
        continue;
      ThreadStack &New = Found.emplace_back(ThreadStack{
          P.Rank, S->Info->Number, {}, 0, S->Requests->waitsOf(*S)});
      addPath(Threads, *S, S->Stack.size(), New.Sites);
      std::erase_if(New.Sites,
                    [&](SiteRef SiteId) { return !WantedSites[SiteId]; });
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
      if (const Crash *Own = crashOf(*S); Own && P.How == Ending::CutShort) {
        New.Signal = Own->Signal;
        New.CrashPath = Own->Path;
      }
      New.Open = End - std::max(S->Stack.back().Entered, P.Start);
    }
  }

  std::vector<ThreadStack> Found;

private:
  struct Crash {
    uint32_t Signal;
    std::vector<Caller> Path;
    /// Of the innermost recorded frame.
    size_t Depth;
    Time Entered;
  };
  /// Null also if a handler has recovered, and the frame has been left since.
  const Crash *crashOf(const ThreadState &S) const {
    const auto Own = Crashes.find(S.Info->Number);
    return Own != Crashes.end() && Own->second.Depth < S.Stack.size() &&
                   S.Stack[Own->second.Depth].Entered == Own->second.Entered
               ? &Own->second
               : nullptr;
  }

  bool isAtBarrier(const ThreadState &S) const {
    if (S.Teams.empty() || S.Stack.size() == 1)
      return false;
    const Region &In = T.regionOf(S.Stack.back().Site);
    return In.Paradigm == abi::Paradigm::OpenMP && abi::isBarrier(In.Role);
  }

  /// A worker's path continues the one that opened its region.
  static void addPath(const std::vector<const ThreadState *> &Threads,
                      const ThreadState &Of, size_t Depth,
                      std::vector<SiteRef> &Path) {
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

  /// By thread.
  std::map<uint32_t, Crash> Crashes;

  struct Object {
    Time Since = UINT64_MAX;
    uint64_t Address = 0, HolderTid = 0;
  };
  /// By thread: the last that it waited for. And by address, the threads that
  /// hold OpenMP's locks.
  std::vector<Object> Awaited;
  std::unordered_map<uint64_t, uint32_t> Holders;
};

} // namespace

Results::Finisher LastStacks::plan(Results &Found, LastStacks &Into) {
  Found.gather<StackTaker>(
      Into.Run, Covers::LastEvents,
      [&Into](const Process &, std::vector<ThreadStack> &Own) {
        std::ranges::move(Own, std::back_inserter(Into.Threads));
      });
  return nullptr;
}

} // namespace instr
