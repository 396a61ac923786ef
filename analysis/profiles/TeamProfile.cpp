#include "analysis/profiles/TeamProfile.h"

#include "analysis/model/Folding.h"
#include "analysis/profiles/Profile.h"
#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"

namespace instr {

namespace {

using abi::Role;

/// What the members of a team have put into one stretch or one construct.
struct Shares {
  Time Sum = 0, Most = 0, Longest = 0;
  uint32_t Count = 0;
  void add(Time Work, Time Length) {
    Sum += Work;
    Most = std::max(Most, Work);
    Longest = std::max(Longest, Length);
    ++Count;
  }
  void addTo(ConstructTotals &To, size_t Members) const {
    To.Work += Sum;
    To.MostWork += Most;
    To.Excess += Most - Sum / std::max<size_t>({Members, Count, 1});
  }
};

struct TeamState {
  bool IsWanted = false, IsActive = false;
  std::vector<uint32_t> Path;
  /// By their number: stretches between barriers that not every member has left
  /// yet.
  std::map<uint64_t, Shares> Stretches;
  /// By region, and how often the member had met that before.
  std::map<std::pair<uint32_t, uint64_t>, Shares> Constructs;
};

struct Member {
  /// Its time in waits of any kind so far; and that and the time when its
  /// stretch and its construct began.
  Time Waited = 0;
  struct Mark {
    Time When, Waited;
  } Stretch{}, Construct{};
  uint64_t Stretches = 0;
  std::map<uint32_t, uint64_t> Met;
  /// The worksharing construct that the next barrier ends.
  uint32_t LastShared = None;
};

class TeamProfiler final : public Visitor {
public:
  static constexpr Interleaving Orders = Interleaving::Calls;

  TeamProfiler(const Trace &T, const Process &P, const Selection &Only)
      : T(T), Only(Only), WantedSites(Only.sitesOf(T)), UsesGomp(P.UsesGomp),
        Members(P.Threads.size()) {
    for (uint32_t Id = 0; Id < T.Regions.size(); ++Id)
      if (const Region &R = T.Regions[Id]; isShared(R.Purpose) && R.Line)
        SharedAt[{R.File, R.Line}] = Id;
  }

  void fork(const ThreadState &S, const Team &Of, Time When) override {
    auto &Own = Of.data<TeamState>();
    Own.IsWanted = When <= Only.To && Only.Threads.contains(S.Info->Number) &&
                   WantedSites[Of.Site];
    if (!S.Teams.empty())
      Own.Path = S.Teams.back()->data<TeamState>().Path;
    if (Own.Path.size() < DeepestPath)
      Own.Path.push_back(T.Sites[Of.Site].Region);
  }

  void teamBegin(const ThreadState &S, const Team &Of, Time When) override {
    const Time Now = clip(When);
    Members[S.Info->Number].emplace_back().Stretch = {Now, 0};
    if (auto &Own = Of.data<TeamState>(); Of.Members.size() == 2) {
      Own.IsActive = true;
      if (!Active++)
        ActiveSince = std::max(ActiveSince, Of.Forked);
    }
  }

  void teamEnd(const ThreadState &S, const Team &Of, Time When) override {
    const Time Now = clip(When);
    // A team that was cut short has reached no barrier.
    if (Now > memberOf(S).Stretch.When)
      endStretch(S, Of, Now);
    Members[S.Info->Number].pop_back();
  }

  void join(const ThreadState &, const Team &Of, Time When) override {
    const Time Now = clip(When);
    auto &Own = Of.data<TeamState>();
    if (Own.IsActive && !--Active) {
      Found.InParallel += Now - clip(ActiveSince);
      ActiveSince = Now;
    }
    if (!Own.IsWanted || When < Only.From)
      return;
    flush(Of, /*IsOver=*/true);
    ConstructTotals &Totals = Found.Constructs[T.Sites[Of.Site].Region];
    ++Totals.Instances;
    Totals.Slowest += Now - clip(Of.Forked);
    const auto Size = static_cast<uint32_t>(Of.Members.size());
    Found.Tree[Own.Path].add({1, Of.Level, Size, Size, Now - clip(Of.Forked)});
  }

  void enter(const ThreadState &S, Frame &F, bool, Time When) override {
    const Time Now = clip(When);
    if (S.Teams.empty())
      return;
    if (S.Stack.back().Is != Frame::Kind::Plain && F.Is != Frame::Kind::Fork &&
        F.Is != Frame::Kind::WorkerPart)
      charge(S, S.Stack.back(), Now);
    if (F.Is == Frame::Kind::Call && isShared(T.regionOf(F.Site).Purpose))
      memberOf(S).Construct = {Now, memberOf(S).Waited};
  }

  void leave(const ThreadState &S, const Frame &F, Time When) override {
    const Time Now = clip(When);
    if (F.Is == Frame::Kind::Plain || S.Teams.empty())
      return;
    charge(S, F, Now);
    const Region &R = T.regionOf(F.Site);
    const Team &In = *S.Teams.back();
    auto &Own = In.data<TeamState>();
    if (R.Model != abi::Paradigm::OpenMP || !Own.IsWanted)
      return;
    const bool IsSelected = When >= Only.From && F.Entered <= Only.To;
    const uint32_t Id = T.Sites[F.Site].Region;
    Member &M = memberOf(S);
    if (isShared(R.Purpose)) {
      const Time Length = Now - M.Construct.When;
      // Any one member runs a single, so each is an instance of its own.
      const uint64_t Nth = R.Purpose == Role::Single ? Singles++ : M.Met[Id]++;
      if (IsSelected)
        Own.Constructs[{Id, Nth}].add(Length - (M.Waited - M.Construct.Waited),
                                      Length);
      M.LastShared = R.Purpose == Role::Single ? None : Id;
    } else if (isBarrier(R.Purpose)) {
      endStretch(S, In, Now);
      flush(In, /*IsOver=*/false);
    } else if (IsSelected && isExclusive(R.Purpose)) {
      ConstructTotals &Totals = Found.Constructs[Id];
      ++Totals.Instances;
      Totals.Slowest += Now - clip(F.Entered);
      Totals.Work += Now - clip(F.Entered);
    }
  }

  void event(const ThreadState &S, const abi::Event &E, Time When) override {
    if (E.Kind != abi::EventKind::Chunk || !Only.containsTime(When) ||
        S.Teams.empty() || !S.Teams.back()->data<TeamState>().IsWanted)
      return;
    const Frame &Loop =
        S.Stack.end()[S.Stack.back().Is == Frame::Kind::Plain ? -2 : -1];
    Found.Constructs[T.Sites[Loop.Site].Region].Chunks +=
        1 + E[abi::field::Chunk::More];
  }

  void addTotals(const Process &P,
                 const std::vector<StoredTotals::Entry> &Entries) {
    using Is = abi::TotalKind;
    const auto RegionOf = [&](uint64_t Id) {
      return Id ? T.Sites[P.Sites[Id]].Region : None;
    };
    for (const auto &[Parent, Kind, Key, First, Second] : Entries) {
      const Time Spent = P.ToTime.span(Second);
      ConstructTotals *Of = Kind >= Is::Instances && Kind <= Is::TeamWait
                                ? &Found.Constructs[RegionOf(Key)]
                                : nullptr;
      if (Kind == Is::Instances) {
        Of->Instances += First;
        Of->Slowest += Spent;
      } else if (Kind == Is::Work) {
        Of->Chunks += First;
        Of->Work += Spent;
      } else if (Kind == Is::Balance) {
        Of->MostWork += P.ToTime.span(First);
        Of->Excess += Spent;
      } else if (Kind == Is::TeamWait) {
        Of->Wait += Spent;
      } else if (Kind == Is::BarrierWait) {
        const uint32_t Last = T.Sites[P.Sites[Key]].EndBarrier;
        chargeEnded(T.regionOf(Last == None ? P.Sites[Key] : Last),
                    Last != None, RegionOf(Parent),
                    P.ToTime.span(First) + Spent);
      } else if (Kind == Is::InParallel) {
        Found.InParallel += Spent;
      } else if (Kind == Is::TeamSize && (First || Second)) {
        std::vector<uint32_t> Path;
        for (uint32_t Up = Parent; Up && Path.size() < DeepestPath;
             Up = Entries[Up].Parent)
          Path.insert(Path.begin(), RegionOf(Entries[Up].Key));
        const auto Size = static_cast<uint32_t>(Key >> 32);
        // One that is open may not have all its members yet.
        Found.Tree[Path].add({First, static_cast<uint32_t>(Key),
                              First ? Size : UINT32_MAX, Size, Spent});
      }
    }
  }

  TeamProfile Found;

private:
  static constexpr size_t DeepestPath = 64;

  Time clip(Time When) const { return std::clamp(When, Only.From, Only.To); }
  Member &memberOf(const ThreadState &S) {
    return Members[S.Info->Number].back();
  }

  /// `F` has been the innermost frame since the thread's stack last changed.
  void charge(const ThreadState &S, const Frame &F, Time Now) {
    const Region &R = T.regionOf(F.Site);
    const Category Is = categoryOf(R);
    if (Is != Category::OpenMP && Is != Category::Locks)
      return;
    Member &M = memberOf(S);
    M.Waited += Now - clip(S.Last);
    const Team &In = *S.Teams.back();
    if (!In.data<TeamState>().IsWanted || !waitsForTeam(R.Purpose))
      return;
    Found.Constructs[T.Sites[In.Site].Region].Wait += Now - clip(S.Last);
    chargeEnded(R, F.Is == Frame::Kind::EndBarrier, M.LastShared,
                Now - clip(S.Last));
  }

  /// For the construct that the barrier `R` ends, if any.
  void chargeEnded(const Region &R, bool IsLast, uint32_t LastShared,
                   Time Length) {
    // A construct's barrier has its line, except with GCC, whose call says that
    // it ends a loop.
    const auto Namesake = SharedAt.find({R.File, R.Line});
    const bool EndsLoop =
        UsesGomp && R.Purpose == Role::ImplicitBarrier && !IsLast;
    if (const uint32_t Ended =
            EndsLoop ? LastShared
            : R.Purpose == Role::Barrier || Namesake == SharedAt.end()
                ? None
                : Namesake->second;
        Ended != None)
      Found.Constructs[Ended].Wait += Length;
  }

  void endStretch(const ThreadState &S, const Team &In, Time Now) {
    Member &M = memberOf(S);
    if (auto &Own = In.data<TeamState>(); Own.IsWanted)
      Own.Stretches[M.Stretches++].add(
          Now - M.Stretch.When - (M.Waited - M.Stretch.Waited), 0);
    M.Stretch = {Now, M.Waited};
    M.LastShared = None;
  }

  /// Once a member has left a barrier, the team's size is known.
  void flush(const Team &Of, bool IsOver) {
    auto &Own = Of.data<TeamState>();
    const size_t Size = Of.Members.size();
    std::erase_if(Own.Stretches, [&](const auto &Entry) {
      if (!IsOver && Entry.second.Count < Size)
        return false;
      Entry.second.addTo(Found.Constructs[T.Sites[Of.Site].Region], Size);
      return true;
    });
    std::erase_if(Own.Constructs, [&](const auto &Entry) {
      const bool IsSingle =
          T.Regions[Entry.first.first].Purpose == Role::Single;
      if (!IsOver && !IsSingle && Entry.second.Count < Size)
        return false;
      ConstructTotals &Totals = Found.Constructs[Entry.first.first];
      ++Totals.Instances;
      Totals.Slowest += Entry.second.Longest;
      Entry.second.addTo(Totals, IsSingle ? 1 : Size);
      return true;
    });
  }

  const Trace &T;
  const Selection &Only;
  const std::vector<bool> WantedSites;
  const bool UsesGomp;
  std::map<std::pair<std::string_view, uint32_t>, uint32_t> SharedAt;
  /// By thread, for each team that it is in.
  std::vector<std::vector<Member>> Members;
  uint64_t Singles = 0;
  /// Open teams of several threads, and since when there have been any.
  uint32_t Active = 0;
  Time ActiveSince = 0;
};

void mergeTeams(TeamProfile &Into, const TeamProfile &From) {
  for (const auto &[Id, More] : From.Constructs) {
    if (!More.Instances)
      continue;
    ConstructTotals &To = Into.Constructs[Id];
    for (uint64_t ConstructTotals::*Field :
         {&ConstructTotals::Instances, &ConstructTotals::Chunks,
          &ConstructTotals::Slowest, &ConstructTotals::Work,
          &ConstructTotals::Wait, &ConstructTotals::MostWork,
          &ConstructTotals::Excess})
      To.*Field += More.*Field;
  }
  for (const auto &[Path, More] : From.Tree)
    Into.Tree[Path].add(More);
  Into.InParallel += From.InParallel;
  Into.Wall += From.Wall;
}

} // namespace

TeamProfile buildTeamProfile(const Trace &T, const Selection &Asked) {
  const bool IsWhole = usesTotals(T, Asked);
  const Selection Only = IsWhole ? Asked : withEvents(T, Asked);
  TeamProfile All;
  All.Run = gather<TeamProfile>(
      T, Only.Ranks,
      [&](const Process &P, TeamProfile &Own) {
        const std::optional<Process> Tail =
            IsWhole && P.Folded ? std::optional(tailOf(P)) : std::nullopt;
        const Selection Events = Tail ? pastTotals(P, Only) : Only;
        TeamProfiler Profiler(T, Tail ? *Tail : P, Events);
        if (Tail)
          Profiler.addTotals(P, P.Folded->Totals.Entries);
        ReplayResult Result = Tail && P.Folded->Totals.IsFinal
                                  ? ReplayResult{Tail->KnownEnd, 0, {}}
                                  : replay(T, Tail ? *Tail : P, Profiler);
        Own = std::move(Profiler.Found);
        if (P.UsesOpenMP)
          Own.Wall = std::clamp(Result.End, Only.From, Only.To) -
                     std::clamp(P.Start, Only.From, Only.To);
        return Result;
      },
      [&](const Process &, TeamProfile &Own) { mergeTeams(All, Own); });
  return All;
}

} // namespace instr
