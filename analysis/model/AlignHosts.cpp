// Gathers what messages and collectives say about the order of events on
// different hosts, and corrects the hosts' clocks by it.
#include "analysis/model/ClockFit.h"
#include "analysis/model/Replay.h"
#include "analysis/model/Survey.h"
#include "analysis/model/Traffic.h"
#include "analysis/model/Unify.h"

#include <cmath>
#include <fmt/core.h>

namespace instr {

namespace {

namespace field = abi::field;
using abi::EventKind;

/// Room for rounding, in nanoseconds; no message is faster.
constexpr double LeastLatency = 10;

struct Span {
  Time Begin, End;
};

/// No rank can leave these before every rank has entered.
bool waitsForAll(const abi::Event &E) {
  using Field = field::Collective;
  using enum abi::CollectiveOp;
  const auto Op = static_cast<abi::CollectiveOp>(E[Field::Operation]);
  return Op == Barrier ||
         (E[Field::Received] &&
          (Op == Allreduce || Op == Allgather || Op == Alltoall));
}

struct Collector final : Visitor {
  Collector(const Trace &T, const Process &P,
            const std::vector<uint32_t> &HostOf)
      : T(T), P(P), HostOf(HostOf) {}

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    const Time Entered = S.Stack.back().Entered;
    if (E.Kind == EventKind::Post)
      Posted[E[field::Post::Request]] = Posts++;
    else if (E.Kind == EventKind::Cancelled)
      Posted.erase(E[field::Cancelled::Request]);
    if (E.Kind == EventKind::Collective && !E[field::Collective::Request] &&
        waitsForAll(E)) {
      const uint32_t Comm = P.Comms[E[field::Collective::Comm]].Comm;
      if (T.Comms[Comm].Shape == abi::CommKind::World ||
          T.Comms[Comm].Shape == abi::CommKind::Intra)
        Meetings[Comm].push_back({Entered, Now});
    }
    if (E.Kind != EventKind::Send && E.Kind != EventKind::Receive)
      return;
    const auto Post = E.Kind == EventKind::Receive
                          ? Posted.extract(E[field::Receive::Request])
                          : decltype(Posted)::node_type();
    const Envelope Of = envelopeOf(T, P, E);
    if (Of.From == None || Of.To == None || HostOf[Of.From] == HostOf[Of.To])
      return;
    if (E.Kind == EventKind::Send)
      Sends[Of].push_back(Now);
    else
      Receives[Of].emplace_back(Post ? Post.mapped() : Posts++, Now);
  }

  const Trace &T;
  const Process &P;
  const std::vector<uint32_t> &HostOf;
  uint64_t Posts = 0;
  std::unordered_map<uint64_t, uint64_t> Posted;
  std::map<Envelope, std::vector<Time>> Sends;
  /// With their place in the order of posting, in which they match.
  std::map<Envelope, std::vector<std::pair<uint64_t, Time>>> Receives;
  std::map<uint32_t, std::vector<Span>> Meetings;
};

/// Pairs up the processes' findings as they come, and lets go of what is
/// paired.
class Matcher {
public:
  explicit Matcher(const std::vector<uint32_t> &HostOf) : HostOf(HostOf) {}

  void add(Collector &Found) {
    std::vector<Envelope> Touched;
    for (auto &[Of, Times] : Found.Receives) {
      std::ranges::sort(Times);
      Touched.push_back(Of);
    }
    for (const auto &[Of, Times] : Found.Sends)
      Touched.push_back(Of);
    Sends.merge(Found.Sends);
    Receives.merge(Found.Receives);
    for (const Envelope &Of : Touched) {
      if (!Sends.contains(Of) || !Receives.contains(Of))
        continue;
      const auto Out = Sends.extract(Of);
      const auto In = Receives.extract(Of);
      for (size_t I = 0; I < std::min(Out.mapped().size(), In.mapped().size());
           ++I)
        order(HostOf[Of.From], Out.mapped()[I], HostOf[Of.To],
              In.mapped()[I].second);
    }
    // Each rank is compared with the first to come, which is enough to place
    // it.
    const uint32_t Host = HostOf[Found.P.Rank];
    for (auto &[Comm, Spans] : Found.Meetings) {
      const auto &[FirstHost, First] =
          Meetings.try_emplace(Comm, Host, Spans).first->second;
      for (size_t I = 0;
           Host != FirstHost && I < std::min(Spans.size(), First.size()); ++I) {
        order(FirstHost, First[I].Begin, Host, Spans[I].End);
        order(Host, Spans[I].Begin, FirstHost, First[I].End);
      }
    }
  }

  ClockFit Fit;

private:
  void order(uint32_t From, Time Earlier, uint32_t To, Time Later) {
    Fit.addOrder(From, static_cast<double>(Earlier) + LeastLatency, To,
                 static_cast<double>(Later));
  }

  const std::vector<uint32_t> &HostOf;
  decltype(Collector::Sends) Sends;
  decltype(Collector::Receives) Receives;
  std::map<uint32_t, std::pair<uint32_t, std::vector<Span>>> Meetings;
};

void describe(Trace &T, const ClockFit::Result &Fitted) {
  double Uncertainty = 0;
  size_t Unbounded = 0;
  for (const Correction &C : Fitted.Hosts) {
    Uncertainty = std::max(Uncertainty, C.Uncertainty);
    Unbounded += C.Uncertainty < 0;
  }
  if (Unbounded + 1 < Fitted.Hosts.size())
    T.ClockNotes.push_back(fmt::format("The hosts' clocks were aligned by "
                                       "their messages, to within {:.1f} us.",
                                       Uncertainty / 1e3));
  if (Unbounded)
    T.ClockNotes.push_back(
        fmt::format("Too few messages reach {} to align its times better than "
                    "its time of day does.",
                    counted(Unbounded, "host")));
  if (Fitted.Violation > LeastLatency)
    T.ClockNotes.push_back(
        fmt::format("The clocks did not drift evenly, so a message may seem to "
                    "arrive up to {:.1f} us before it is sent.",
                    Fitted.Violation / 1e3));
}

} // namespace

void alignHosts(Trace &T) {
  std::map<uint32_t, uint32_t> Hosts;
  std::vector<uint32_t> HostOf(T.Ranks, None);
  for (const Process &P : T.Processes)
    HostOf[P.Rank] = Hosts.try_emplace(P.ClockId, Hosts.size()).first->second;
  if (Hosts.size() < 2)
    return;
  Matcher Orders(HostOf);
  // In the order of ranks, so that the result is always the same.
  survey(
      T, {},
      [&](const Process &P) {
        Collector Found(T, P, HostOf);
        ReplayResult Result = replay(T, P, Found);
        Orders.add(Found);
        return Result;
      },
      /*InParallel=*/false);
  const ClockFit::Result Fitted = Orders.Fit.solve(Hosts.size());
  describe(T, Fitted);

  double Earliest = INFINITY;
  for (const Process &P : T.Processes)
    Earliest = std::min(Earliest, Fitted.Hosts[HostOf[P.Rank]](
                                      static_cast<double>(P.ToTime.First)));
  T.Origin += std::llround(Earliest);
  for (Process &P : T.Processes) {
    const Correction &Fix = Fitted.Hosts[HostOf[P.Rank]];
    const auto Corrected = [&](Time When) -> Time {
      return std::llround(Fix(static_cast<double>(When)) - Earliest);
    };
    P.ToTime.First = Corrected(P.ToTime.First);
    P.ToTime.Scale =
        std::llround(static_cast<double>(P.ToTime.Scale) * (1 + Fix.Drift));
    P.Start = Corrected(P.Start);
    P.KnownEnd = P.KnownEnd ? Corrected(P.KnownEnd) : 0;
  }
}

} // namespace instr
