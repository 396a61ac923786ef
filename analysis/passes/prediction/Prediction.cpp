// Takes the schedule's steps in order. A signal leaves its predicted time with
// its link. An await replaces the wait that was measured by one until the
// latest of those times, and keeps the rest of its call.
#include "analysis/passes/prediction/Prediction.h"

#include "analysis/passes/prediction/Durations.h"

namespace instr {

namespace {

class Predictor {
  using Role = LinkStep::Role;

public:
  Predictor(Results &Found, std::span<const Scenario> Scenarios)
      : Only(Found.Kept), Graph(Found.get<DependencyGraph>()),
        Plan(Found.get<Schedule>()), Scenarios(Scenarios),
        Changed(Found, Scenarios),
        SendsUntil(Scenarios.size() * Graph.Ranks.size()) {
    for (size_t I = 0; I < Scenarios.size(); ++I)
      if (const Scenario &Each = Scenarios[I];
          Each.Over || !Each.FreeLocks.empty() || !Each.FreeCalls.empty())
        ChangeLinks.push_back(I);
  }

  void addSavings(std::vector<double> &Into) {
    auto In = Plan.Steps.read();
    for (std::vector<LinkStep> AtOnce;
         In.take(AtOnce, std::mem_fn(&LinkStep::When));) {
      Changed.reach(AtOnce[0].When);
      takeAll(AtOnce);
    }
    Changed.reach(Graph.Run.End);
    Time Measured = 0;
    std::vector<double> Predicted(Scenarios.size());
    for (const auto &[Where, End] : Plan.Ends) {
      ReplayedLocation &L = Changed.at(Where);
      Changed.work(L, End);
      Changed.endPhase(L);
      Measured = std::max(Measured, End);
      raise(Predicted, End, L);
    }
    for (const double Each : Predicted)
      Into.push_back(static_cast<double>(Measured) - Each);
  }

private:
  struct OpenLink {
    uint32_t Signals = 0, Awaits = 0;
    /// By scenario.
    std::vector<double> Ready;
    /// Of a barrier of threads.
    std::vector<ReplayedLocation *> Members;
  };

  static void raise(std::vector<double> &Times, Time When,
                    const ReplayedLocation &L) {
    for (size_t I = 0; I < Times.size(); ++I)
      Times[I] = std::max(Times[I], static_cast<double>(When) + L.Shifts[I]);
  }

  /// Of steps with one time, signals come first; but not a signal whose own
  /// location waits until then, nor what awaits that one.
  void takeAll(std::vector<LinkStep> &Steps) {
    const auto HasWaited = [](const LinkStep &Each) {
      return Each.Before || Each.Is == Role::Start;
    };
    Waiting.clear();
    // The signals are at the front, in the order of their locations.
    const auto Signals = std::span(Steps).first(
        std::ranges::count_if(Steps, &LinkStep::isSignal));
    for (const LinkStep &Each : Steps)
      if (HasWaited(Each))
        if (const auto Own = std::ranges::lower_bound(Signals, Each.Where, {},
                                                      &LinkStep::Where);
            Own != Signals.end() && Own->Where == Each.Where)
          Waiting.push_back(Each.Where);
    for (bool IsCircular = false; !Steps.empty();) {
      size_t Left = 0;
      for (const LinkStep &Each : Steps) {
        const auto Own =
            std::lower_bound(Waiting.begin(), Waiting.end(), Each.Where);
        const bool Waits = Own != Waiting.end() && *Own == Each.Where;
        if (Each.isSignal() && (!Waits || IsCircular))
          signal(Each);
        else if (Each.isSignal() || !await(Each, IsCircular))
          Steps[Left++] = Each;
        else if (Waits && HasWaited(Each))
          Waiting.erase(Own);
      }
      IsCircular = Left == Steps.size();
      Steps.resize(Left);
    }
  }

  OpenLink &linkOf(const LinkStep &Step) {
    if (const auto Found = Open.find(Step.Link); Found != Open.end())
      return Found->second;
    OpenLink *New = nullptr;
    if (Spare.empty()) {
      New = &Open[Step.Link];
    } else {
      Spare.back().key() = Step.Link;
      New = &Open.insert(std::move(Spare.back())).position->second;
      Spare.pop_back();
    }
    New->Signals = Step.Signals;
    New->Awaits = Step.Awaits;
    New->Ready.assign(Scenarios.size(), 0);
    New->Members.clear();
    return *New;
  }

  void signal(const LinkStep &Step) {
    ReplayedLocation &L = Changed.at(Step.Where);
    OpenLink &Link = linkOf(Step);
    Changed.work(L, Step.When);
    if (Step.Is == Role::RanksMeet)
      Changed.endPhase(L);
    if (Step.Is == Role::Fork)
      std::ranges::fill(L.SinceBarrier, 0);
    if (Step.Is == Role::ThreadsMeet)
      Link.Members.push_back(&L);
    else
      raise(Link.Ready, Step.When, L);
    if (--Link.Signals)
      return;
    if (Step.Is == Role::ThreadsMeet) {
      Changed.balanceThreads(Link.Members);
      for (const ReplayedLocation *Each : Link.Members)
        raise(Link.Ready, Each->Now, *Each);
    }
    if (Step.Is == Role::RanksMeet)
      Changed.beginPhase(Step.When);
    if (Step.Hops && Only.containsTime(Step.When))
      for (const size_t I : ChangeLinks)
        if (const std::optional<Network> &Over = Scenarios[I].Over)
          transfer(Step, I, *Over, Link.Ready[I]);
  }

  /// A rank's messages take turns for its bandwidth.
  void transfer(const LinkStep &Step, size_t Scenario, const Network &Over,
                double &Ready) {
    if (Over.Bandwidth && Step.Bytes) {
      double Unshared = 0;
      double &Until =
          Step.Object == None
              ? Unshared
              : SendsUntil[Step.Object * Scenarios.size() + Scenario];
      Ready = Until =
          std::max(Ready, Until) + 1e9 * static_cast<double>(Step.Bytes) /
                                       static_cast<double>(Over.Bandwidth);
    }
    Ready += static_cast<double>(Step.Hops * Over.Latency);
  }

  /// Does nothing, and returns false, if a signal is yet to come.
  bool await(const LinkStep &Step, bool Anyway) {
    OpenLink *Link = Step.Link ? &linkOf(Step) : nullptr;
    if (Link && Link->Signals && !Anyway)
      return false;
    ReplayedLocation &L = Changed.at(Step.Where);
    const bool Starts = Step.Is == Role::Start;
    if (Starts) {
      std::ranges::fill(L.SinceBarrier, 0);
      L.Forked = Step.When;
      L.Joins = Step.Where.Thread ? Step.When + Step.After : UINT64_MAX;
    } else {
      Changed.work(L, Step.When - Step.Before);
    }
    const auto When = static_cast<double>(Step.When),
               Waited = When - static_cast<double>(L.Now);
    Durations::wait(L, Step.When);
    Freed.clear();
    for (const size_t I : ChangeLinks)
      if (const std::optional<Time> Saved = savedAt(Step, Scenarios[I]))
        Freed.emplace_back(I,
                           L.Shifts[I] - Waited - static_cast<double>(*Saved));
    for (size_t I = 0; Link && !Link->Signals && I < Scenarios.size(); ++I)
      L.Shifts[I] = Starts
                        ? Link->Ready[I] - When
                        : std::max(L.Shifts[I] - Waited, Link->Ready[I] - When);
    for (const auto &[Scenario, Shift] : Freed)
      L.Shifts[Scenario] = Shift;
    if (Link && !--Link->Awaits)
      Spare.push_back(Open.extract(Step.Link));
    return true;
  }

  /// If the scenario does not wait there: how much of the rest of the call it
  /// saves too. For a lock, that is the time to wake up.
  std::optional<Time> savedAt(const LinkStep &Step, const Scenario &In) const {
    if (!Only.containsTime(Step.When))
      return std::nullopt;
    if (Step.Object != None &&
        In.FreeLocks.contains({Step.Where.Rank, Step.Object}))
      return Step.After;
    if ((In.Over && Step.Kind == WaitKind::LateProgress) ||
        (!In.FreeCalls.empty() &&
         In.FreeCalls.contains(
             {Step.Kind, Graph.Ranks[Step.Where.Rank].Paths[Step.Path].Site})))
      return 0;
    return std::nullopt;
  }

  const Selection &Only;
  const DependencyGraph &Graph;
  const Schedule &Plan;
  const std::span<const Scenario> Scenarios;
  /// The scenarios that change more than durations.
  std::vector<size_t> ChangeLinks;
  Durations Changed;
  /// By rank and scenario: when its last message has left.
  std::vector<double> SendsUntil;
  std::unordered_map<uint64_t, OpenLink> Open;

  // These only spare the allocator.
  std::vector<decltype(Open)::node_type> Spare;
  std::vector<Location> Waiting;
  std::vector<std::pair<size_t, double>> Freed;
};

} // namespace

void wantPrediction(Results &Found) { Found.want<Schedule, WorkLog>(); }

std::vector<double> predictSavings(Results &Found,
                                   std::span<const Scenario> Scenarios) {
  std::vector<double> Savings;
  while (!Scenarios.empty()) {
    size_t Count = 0;
    for (size_t Changes = 0; Count < Scenarios.size(); ++Count) {
      Changes += Scenarios[Count].Changes.size() + !!Scenarios[Count].Over;
      if (Changes > MostChanges)
        break;
    }
    assert(Count && "a scenario must not have more than `MostChanges`");
    Predictor(Found, Scenarios.first(Count)).addSavings(Savings);
    Scenarios = Scenarios.subspan(Count);
  }
  return Savings;
}

} // namespace instr
