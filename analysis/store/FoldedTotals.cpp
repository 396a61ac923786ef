#include "analysis/store/FoldedTotals.h"

#include "analysis/store/ProcessProfile.h"

namespace instr {

namespace {

void addTraffic(const Trace &T, const Process &P,
                const StoredTotals::Entry &Total, Traffic &Into) {
  const Volume Sent{Total.First, Total.Second};
  if (Total.Kind == abi::TotalKind::SiteBytes)
    Into.BytesBySite[P.Sites[Total.Key]] += Sent.Bytes;
  if (Total.Kind == abi::TotalKind::FileBytes)
    Into.Files[P.Comms[Total.Parent].Comm][Total.Key] += Sent.Bytes;
  if (Total.Kind != abi::TotalKind::Sent)
    return;
  Into.Sizes[Total.Key % 256].add(Sent);
  if (const uint32_t To = T.rankOf(P, Total.Parent, Total.Key >> 8); To != None)
    Into.Messages[{P.Rank, To}].add(Sent);
}

} // namespace

std::vector<PointRef> callersOf(const Process &P, const StoredTotals &Totals,
                                uint32_t Entry) {
  std::vector<PointRef> Stack;
  for (; Totals.Entries[Entry].Kind == abi::TotalKind::Caller &&
         Stack.size() < abi::DeepestStack;
       Entry = Totals.Entries[Entry].Parent)
    Stack.push_back(P.Points[Totals.Entries[Entry].Key]);
  std::ranges::reverse(Stack);
  return Stack;
}

Caller responsibleCaller(const Trace &T, const Process &P,
                         const StoredTotals &Totals, uint32_t Entry) {
  for (; Entry; Entry = Totals.Entries[Entry].Parent) {
    const StoredTotals::Entry &Each = Totals.Entries[Entry];
    if (Each.Kind == abi::TotalKind::Caller) {
      if (const Caller By = responsibleCaller(T, {P.Points[Each.Key]});
          By.Site != NoSite)
        return By;
    } else if (const SiteRef Id = P.Sites[Each.Key];
               T.regionOf(Id).Role == abi::Role::Function &&
               !T.Sites[Id].ServesCaller) {
      return {Id};
    }
  }
  return {};
}

/// Each entry is given the state that its thread had, as far as that matters,
/// and then counts as its events would.
void ProcessProfiler::addTotals(const StoredTotals &Totals) {
  const std::vector<StoredTotals::Entry> &Entries = Totals.Entries;
  using Is = abi::TotalKind;
  struct OnPath {
    Frame Top, Function;
    /// The entry of its innermost task in its team; and of that task, the
    /// entry that it hangs from.
    uint32_t Task = 0, Origin = 0;
  };
  std::vector<OnPath> Frames(Entries.size());
  // Only here is the function of each construct known, by which Tasks.cpp
  // places tasks.
  const auto OriginOf = [&](uint32_t From, uint32_t Function) {
    for (uint32_t Up = Frames[From].Task; Up;
         Up = Frames[Frames[Up].Origin].Task)
      if (T.Sites[Frames[Up].Top.Site].Function == Function)
        return Frames[Up].Origin;
    return From;
  };
  std::map<uint64_t, uint32_t> Numbers;
  for (const Thread &Of : P.Threads)
    Numbers.try_emplace(Of.StoredAs, Of.Number);
  ThreadState S;
  const auto Restore = [&](uint32_t Entry) {
    S.Stack = {};
    for (const Frame &F : {Frames[Entry].Function, Frames[Entry].Top})
      if (F.Site != NoSite) {
        S.Stack.next() = F;
        S.Stack.push();
      }
    S.Callers = callersOf(P, Totals, Entry);
  };
  for (uint32_t I = 0; I < Entries.size(); ++I) {
    const StoredTotals::Entry &Each = Entries[I];
    S.IsWorker = Each.Kind == Is::Idle;
    if (Each.Kind == Is::Frame || Each.Kind == Is::EndBarrier) {
      const Site &At = T.Sites[P.Sites[Each.Key]];
      const bool IsTask = T.Regions[At.Region].Role == abi::Role::Task;
      const uint32_t From =
          IsTask ? OriginOf(Each.Parent, At.Function) : Each.Parent;
      auto &[F, Function, Task, Origin] = Frames[I] = Frames[From];
      Task = IsTask ? I : At.EndBarrier != NoSite ? 0 : Task;
      Origin = From;
      F.Site = Each.Kind == Is::EndBarrier && At.EndBarrier != NoSite
                   ? At.EndBarrier
                   : P.Sites[Each.Key];
      const Region &R = T.regionOf(F.Site);
      F.Is = R.Role == abi::Role::Function ? Frame::Kind::Plain
                                           : Frame::Kind::Call;
      if (abi::comesWithStack(R.Paradigm)) {
        Restore(Each.Parent);
        Tree.descendToCaller(T, S, Only.Inlined, F);
      }
      Tree.descend(F);
      Function = F.Is == Frame::Kind::Plain ? F : Function;
      Tree.Nodes[F.Node].Calls += Each.First;
      Tree.Nodes[F.Node].Self += P.ToTime.span(Each.Second);
    } else if (Each.Kind == Is::Caller || Each.Kind == Is::Idle) {
      Frames[I] = Frames[Each.Kind == Is::Caller ? Each.Parent : 0];
      Restore(I);
      Found.Samples += Each.First;
      if (Each.Second)
        addSample(S, 1000 * Each.Second);
    } else if (Each.Kind == Is::Faults) {
      Found.InFaults += 1000 * Each.Second;
    } else if (Each.Kind == Is::Root) {
      Found.FreeLocks += Each.First;
      Tree.Nodes[0].Self += P.ToTime.span(Each.Second);
    } else if (Each.Kind == Is::ThreadCpu && Numbers.contains(Each.Key)) {
      Found.CpuByThread[Numbers[Each.Key]] += 1000 * Each.Second;
      Found.CpuInInstr += 1000 * Each.First;
    } else {
      addTraffic(T, P, Each, Found.Sent);
    }
  }
}

void addTeamTotals(const Trace &T, const Process &P, const StoredTotals &Totals,
                   TeamProfile &Found) {
  const std::vector<StoredTotals::Entry> &Entries = Totals.Entries;
  const ImplicitBarriers Barriers(T, P);
  using Is = abi::TotalKind;
  const auto RegionOf = [&](uint64_t Id) {
    return Id ? T.Sites[P.Sites[Id]].Region : NoRegion;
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
      const SiteRef Last = T.Sites[P.Sites[Key]].EndBarrier;
      if (const RegionRef Ended =
              Barriers.endedBy(T.regionOf(Last == NoSite ? P.Sites[Key] : Last),
                               Last != NoSite, RegionOf(Parent));
          Ended != NoRegion)
        Found.Constructs[Ended].Wait += P.ToTime.span(First) + Spent;
    } else if (Kind == Is::InParallel) {
      Found.InParallel += Spent;
    } else if (Kind == Is::TeamSize && (First || Second)) {
      std::vector<RegionRef> Path;
      for (uint32_t Up = Parent; Up && Path.size() < TeamProfile::DeepestPath;
           Up = Entries[Up].Parent)
        Path.insert(Path.begin(), RegionOf(Entries[Up].Key));
      const auto Size = static_cast<uint32_t>(Key >> 32);
      // One that is open may not have all its members yet.
      Found.Tree[Path].add({First, static_cast<uint32_t>(Key),
                            First ? Size : UINT32_MAX, Size, Spent});
    }
  }
}

} // namespace instr
