#include "analysis/passes/prediction/Schedule.h"

#include "analysis/passes/WaitStates.h"

#include <cstring>

namespace instr {

namespace {

class ScheduleBuilder {
  using Role = LinkStep::Role;

public:
  ScheduleBuilder(const Trace &T, const DependencyGraph &Graph, Schedule &Into)
      : T(T), Graph(Graph), Into(Into),
        MpiProcesses(std::ranges::count_if(T.Processes, &Process::UsesMpi)) {
    // The trace has no record of a send's mode.
    for (const Region &R : T.Regions)
      Modes.push_back(R.Paradigm != abi::Paradigm::Mpi      ? Mode::Standard
                      : strcasestr(R.Name.c_str(), "ssend") ? Mode::Synchronous
                      : strcasestr(R.Name.c_str(), "bsend") ? Mode::Buffered
                                                            : Mode::Standard);
  }

  void build(const WaitStates &Waits) {
    Graph.Messages.forEachMessage(
        [&](auto Send, auto Receive) { addMessage(Send, Receive); });
    Graph.Messages.forEachCollective([&](auto Parts) { addCollective(Parts); });
    Graph.Messages.forEachStuckEdge(T, [&](const auto &E) { addEdge(E); });
    Waits.Waits.forEach([&](const Dependency &W) {
      if (W.Kind == WaitKind::LateProgress)
        addEdge(W);
    });
    for (const Process &P : T.Processes) {
      addThreads(P);
      addBarriers(P);
      addLaunches(P);
    }
    addProcesses();
    findLongestPhase();
    Into.Steps.absorb(AllAwaits);
    Into.Steps.finish();
    Into.InStep.finish();
  }

private:
  enum class Mode : uint8_t { Standard, Synchronous, Buffered };

  // These three make one link.

  void signal(Location Where, Time When) {
    if (!Graph.has(Where))
      return;
    LinkStep &New = Signals.emplace_back();
    New.Where = Where;
    New.When = When;
    Ready = std::max(Ready, When);
  }
  /// After all signals. A call that returned before them has not needed them.
  LinkStep *await(Location Where, Time Begin, Time End, uint32_t Path,
                  WaitKind Kind) {
    if (End < Ready || !Graph.has(Where))
      return nullptr;
    LinkStep &New = Awaits.emplace_back();
    New.When = std::max(Begin, Ready);
    New.Before = New.When - Begin;
    New.After = End - std::min(End, New.When);
    New.Where = Where;
    New.Path = Path;
    New.Is = Role::Await;
    New.Kind = Kind;
    return &New;
  }
  void endLink(Role Is = Role::Signal, uint8_t Hops = 0, uint64_t Bytes = 0,
               uint32_t Sender = None) {
    const uint64_t Id = Signals.empty() ? 0 : ++Links;
    const auto Fill = [&](LinkStep &Each) -> LinkStep & {
      Each.Link = Id;
      Each.Signals = Signals.size();
      Each.Awaits = Awaits.size();
      return Each;
    };
    for (LinkStep &Each : Signals) {
      Each.Is = Is;
      Each.Hops = Hops;
      Each.Bytes = Bytes;
      Each.Object = Sender;
      if (!Awaits.empty())
        Into.Steps.push(Fill(Each));
    }
    for (LinkStep &Each : Awaits)
      AllAwaits.push(Fill(Each));
    Signals.clear();
    Awaits.clear();
    Ready = 0;
  }

  void signal(uint32_t Rank, const OperationPart &Of) {
    signal({Rank, Of.Thread}, Of.Started);
  }
  void await(uint32_t Rank, const OperationPart &Of) {
    // A test has not waited, though it succeeds only once the other has come.
    await({Rank, Of.In.Thread},
          Of.MayWait ? Of.In.Enter : std::max(Of.In.Enter, Ready), Of.In.Exit,
          Of.In.Path, Of.IsNonblocking ? WaitKind::AtNonblocking : Of.Kind);
  }

  void addEdge(const Dependency &E) {
    if (E.Cause == E.Where || !E.MayWait)
      return;
    signal(E.Cause, E.Ready);
    Ready = E.Ready;
    const bool Starts = E.Kind == WaitKind::ThreadStart;
    if (LinkStep *New =
            await(E.Where, Starts ? E.Ready : E.Begin, E.End, E.Path, E.Kind)) {
      New->Is = Starts ? Role::Start : Role::Await;
      New->Object = E.Object;
    }
    endLink(Starts ? Role::Fork : Role::Signal);
  }

  /// Whether the send cannot end before its receive is posted.
  bool isRendezvous(const OperationPart &Send,
                    const OperationPart &Receive) const {
    // Libraries' eager limits lie between these.
    constexpr uint64_t AlwaysEager = 4000, NeverEager = 64 << 10;
    const Mode Is =
        Send.Site == NoSite ? Mode::Standard : Modes[T.Sites[Send.Site].Region];
    if (Send.In.Thread == None || Receive.OnlyObserves ||
        Send.In.Exit < Receive.Started || Is == Mode::Buffered)
      return false;
    const bool HasWaited = Send.MayWait && Send.In.Enter < Receive.Started &&
                           (!Send.SharesCall || Send.Bytes > AlwaysEager);
    return HasWaited || Is == Mode::Synchronous || Send.Bytes > NeverEager;
  }

  void addMessage(MessageTable::Side Sends, MessageTable::Side Receives) {
    if (Sends.empty() || Receives.empty())
      return;
    const OperationPart &Send = Sends.back(), &Receive = Receives.back();
    const Envelope &Of = Send.Of;
    const bool IsRendezvous = isRendezvous(Send, Receive);
    InChannel = std::exchange(Channel, Send.envelopeKey()) == Send.envelopeKey()
                    ? InChannel + 1
                    : 1;
    for (const uint32_t Rank : {Of.From, Of.To})
      if (Rank < Busiest.size())
        Busiest[Rank] = std::max(Busiest[Rank], InChannel);
    signal(Of.From, Send);
    for (const OperationPart &Each : Receives)
      if (!IsRendezvous || Each.OnlyObserves)
        await(Of.To, Each);
    endLink(Role::Signal, 1, IsRendezvous ? 0 : Send.Bytes, Of.From);
    if (!IsRendezvous)
      return;
    signal(Of.From, Send);
    signal(Of.To, Receive);
    await(Of.To, Receive);
    for (const OperationPart &Each : Sends)
      await(Of.From, Each);
    endLink(Role::Signal, 1, Send.Bytes, Of.From);
  }

  static bool isRoot(const OperationPart &Of) { return Of.Of.From == Of.Of.To; }

  void addCollective(std::span<CollectivePart> Parts) {
    const WaitKind Kind = Parts[0].Kind;
    uint64_t Bytes = 0, Members = 0;
    for (const OperationPart &Each : Parts) {
      Bytes = std::max(Bytes, Each.Bytes);
      Members += !Each.OnlyObserves;
    }
    uint8_t Hops = 0;
    while (uint64_t{1} << Hops < Members)
      ++Hops;
    if (Kind == WaitKind::EarlyScan)
      return addScan(Parts, Hops, Bytes);
    for (const OperationPart &Each : Parts)
      if (!Each.OnlyObserves &&
          (Kind != WaitKind::LateBroadcast || isRoot(Each)))
        signal(Each.Of.From, Each);
    for (const OperationPart &Each : Parts)
      if (Kind != WaitKind::EarlyReduce || isRoot(Each))
        await(Each.Of.From, Each);
    const bool HoldsAll = !Parts[0].IsNonblocking &&
                          Signals.size() == MpiProcesses &&
                          Awaits.size() == MpiProcesses;
    if (HoldsAll)
      Into.InStep.push({Ready});
    const bool Communicates =
        Parts[0].Site != NoSite && Kind != WaitKind::AtFile;
    endLink(HoldsAll ? Role::RanksMeet : Role::Signal, Communicates ? Hops : 0,
            Communicates ? Bytes : 0);
    if (Kind == WaitKind::LateBroadcast || Kind == WaitKind::EarlyReduce)
      addTreeWaits(Parts);
  }

  /// A library passes a rooted collective along a tree, so a member may wait
  /// for any other. It is taken to have done so if it left soon after that one
  /// came.
  void addTreeWaits(std::span<CollectivePart> Parts) {
    constexpr Time WaitOverRest = 4;
    std::ranges::sort(Parts, {}, &OperationPart::Started);
    for (const OperationPart &Own : Parts) {
      const auto Later = std::ranges::upper_bound(Parts, Own.In.Exit, {},
                                                  &OperationPart::Started);
      if (Later == Parts.begin() || !Own.MayWait)
        continue;
      const OperationPart &Last = Later[-1];
      const bool IsLinked =
          Own.Kind == WaitKind::EarlyReduce ? isRoot(Own) : isRoot(Last);
      if (IsLinked ||
          Last.Started <=
              Own.In.Enter + WaitOverRest * (Own.In.Exit - Last.Started))
        continue;
      signal(Last.Of.From, Last);
      await(Own.Of.From, Own);
      endLink();
    }
  }

  /// A member needs all those before it. So that the steps do not grow by the
  /// square, it awaits only the nearest few, and the one that came last.
  void addScan(std::span<CollectivePart> Parts, uint8_t Hops, uint64_t Bytes) {
    constexpr size_t Nearest = 8;
    sortAsInCommunicator(T, Parts);
    for (size_t Own = 0, Last = 0; Own < Parts.size(); ++Own) {
      Last = Parts[Own].Started > Parts[Last].Started ? Own : Last;
      for (size_t I = Own - std::min(Own, Nearest); I <= Own; ++I)
        signal(Parts[I].Of.From, Parts[I]);
      signal(Parts[Last].Of.From, Parts[Last]);
      await(Parts[Own].Of.From, Parts[Own]);
      endLink(Role::Signal, Hops, Bytes);
    }
  }

  /// A wait at a barrier or for tasks names only the thread that came last.
  /// The graph has those in full as well.
  void addThreads(const Process &P) {
    Graph.Ranks[P.Rank].Edges.forEach([&](const Dependency &E) {
      if (E.Kind != WaitKind::OmpBarrier && E.Kind != WaitKind::OmpTaskwait &&
          (E.Kind != WaitKind::ForThread ||
           P.Objects[E.Object].Type != abi::SyncType::Barrier))
        addEdge(E);
    });
  }

  void addBarriers(const Process &P) {
    const uint64_t First = Links + 1;
    Graph.Ranks[P.Rank].Barriers.forEach([&](const BarrierPart &Each) {
      LinkStep New;
      New.When = std::max(Each.Begin, Each.Ready);
      New.Before = New.When - Each.Begin;
      New.Link = First + Each.Barrier;
      New.Where = {P.Rank, Each.Thread};
      New.Signals = New.Awaits = Each.Members;
      New.Path = Each.Path;
      New.Is = Each.Departs ? Role::Await : Role::ThreadsMeet;
      New.Kind = WaitKind::OmpBarrier;
      (Each.Departs ? AllAwaits : Into.Steps).push(New);
      Links = std::max(Links, New.Link);
    });
  }

  /// Work on a device needs its launch, and its stream's work before it.
  void addLaunches(const Process &P) {
    const auto &Launches = Graph.Ranks[P.Rank].Launches;
    Location Where{P.Rank, static_cast<uint32_t>(P.Threads.size())};
    for (const DeviceStream &Stream : P.Devices.Streams) {
      Time Idle = 0;
      P.forEachRun(Stream, [&](const DeviceWork &Work, Time Start, Time End) {
        if (const auto By = Launches.find(Work.Call); By != Launches.end())
          signal({P.Rank, By->second.Thread}, std::min(By->second.When, Start));
        else
          signal({P.Rank, 0}, Start);
        await(Where, std::exchange(Idle, End), Start, 0, WaitKind::TaskStart);
        endLink();
      });
      ++Where.Thread;
    }
  }

  /// A rank's busiest channel has a message or a few in each time step.
  void findLongestPhase() {
    constexpr uint64_t MessagesInPhase = 100;
    if (const uint64_t Phases =
            Busiest.empty() ? 0 : std::ranges::min(Busiest) / MessagesInPhase;
        Phases > 1)
      Into.LongestPhase = Graph.Run.End / Phases + 1;
  }

  /// A script that starts the ranks, say. Its wait for them is not recorded.
  bool onlyWaits(const Process &P) const {
    constexpr Time LifeOverRunning = 10;
    const Time End = Graph.Ranks[P.Rank].End;
    if (P.IsHelper || P.UsesMpi || P.Threads.empty() || !P.Threads[0].Placed)
      return P.IsHelper;
    Time Running = 0;
    for (const Thread &Each : P.Threads)
      Running += Each.Placed ? Each.Placed->Running : 0;
    return Running < (End - P.Start) / LifeOverRunning &&
           std::ranges::any_of(
               T.Processes,
               [&](const Process &Other) {
                 return !Other.IsHelper && Other.Start > P.Start &&
                        Graph.Ranks[Other.Rank].End < End;
               });
  }

  /// A process without MPI is taken to be a child of the oldest that is at
  /// work. Else it follows the last that has ended.
  void addProcesses() {
    std::map<Time, Location> ByEnd;
    for (const Process &P : T.Processes) {
      const RankGraph &Own = Graph.Ranks[P.Rank];
      if (Own.Activity.empty() || onlyWaits(P))
        continue;
      // The main thread may have left the others to it.
      Location Last{P.Rank, Own.LastThread};
      for (uint32_t Thread = 0; Thread < P.Threads.size(); ++Thread)
        if (Own.Activity[Thread].Ended > Own.Activity[Last.Thread].Ended)
          Last.Thread = Thread;
      Into.Ends.emplace_back(Last, Own.End);
      ByEnd[Own.End] = Last;
    }
    // Without MPI, the processes are in the order of their starts.
    auto Oldest = Into.Ends.begin();
    for (const auto &[Where, End] : Into.Ends) {
      const Process &P = T.processOf(Where.Rank);
      const auto Follow = [&](Location Other, Time When) {
        addEdge({P.Start,
                 P.Start,
                 When,
                 UINT64_MAX,
                 {P.Rank, 0},
                 Other,
                 0,
                 WaitKind::ThreadStart});
      };
      while (Oldest->first != Where && Oldest->second < P.Start)
        ++Oldest;
      if (!P.UsesMpi && Oldest->first != Where)
        Follow({Oldest->first.Rank, 0}, P.Start);
      else if (const auto Later = ByEnd.lower_bound(P.Start);
               Later != ByEnd.begin())
        Follow(std::prev(Later)->second, std::prev(Later)->first);
    }
  }

  const Trace &T;
  const DependencyGraph &Graph;
  Schedule &Into;
  const size_t MpiProcesses;
  PerRegion<Mode> Modes;
  /// By rank: the most messages with one envelope. They come by envelope.
  std::vector<uint64_t> Busiest = std::vector<uint64_t>(T.MpiRanks);
  __uint128_t Channel = 0;
  uint64_t InChannel = 0;
  /// Kept apart from the signals, since each mostly come in order.
  Sorter<LinkStep> AllAwaits;
  uint64_t Links = 0;
  /// Of the link that is being made; `Ready` is its last signal's time.
  std::vector<LinkStep> Signals, Awaits;
  Time Ready = 0;
};

} // namespace

Results::Finisher Schedule::plan(Results &Found, Schedule &Into) {
  Found.want<WaitStates>();
  return [&] {
    ScheduleBuilder(Found.T, Found.get<DependencyGraph>(), Into)
        .build(Found.get<WaitStates>());
  };
}

} // namespace instr
