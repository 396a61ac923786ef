#include "analysis/export/Dump.h"

#include "analysis/model/Names.h"
#include "analysis/model/Replay.h"
#include "analysis/render/Format.h"

#include <bit>
#include <fmt/format.h>
#include <sstream>

namespace instr {

namespace {

using abi::EventKind;

std::string named(std::span<const char *const> Names, uint64_t Value) {
  return Value < Names.size() ? Names[Value] : std::to_string(Value);
}

class Dumper final : public Visitor {
public:
  static constexpr Interleaving Orders = Interleaving::Functions;

  Dumper(const Trace &T, const Process &P, const Selection &Only, FILE *Out)
      : T(T), P(P), Only(Only), WantedSites(Only.sitesOf(T)), Out(Out) {}

  void enter(const ThreadState &S, Frame &F, bool IsCall, Time Now) override {
    F.Node = S.Stack.back().Node + 1;
    if (!WantedSites[F.Site])
      return;
    const Region &R = T.regionOf(F.Site);
    const bool IsApiCall =
        R.Model != abi::Paradigm::User && !R.Name.starts_with("!$omp");
    line(S, Now,
         fmt::format("{} {}{}", IsCall ? "enter" : "resume", R.Name,
                     IsApiCall && R.Model != abi::Paradigm::Threads
                         ? " at " + T.Sites[F.Site].Position
                         : ""));
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) override {
    if (WantedSites[F.Site])
      line(S, Now, "exit " + T.regionOf(F.Site).Name);
  }
  void fork(const ThreadState &S, const Team &Of, Time Now) override {
    line(S, Now, fmt::format("fork team={} level={}", Of.Ordinal, Of.Level));
  }
  void teamBegin(const ThreadState &S, const Team &Of, Time Now) override {
    line(S, Now,
         fmt::format("team-begin team={} member={}", Of.Ordinal,
                     S.Numbers.back()));
  }
  void teamEnd(const ThreadState &S, const Team &Of, Time Now) override {
    line(S, Now, fmt::format("team-end team={}", Of.Ordinal));
  }
  void join(const ThreadState &S, const Team &Of, Time Now) override {
    line(S, Now,
         fmt::format("join team={} size={}", Of.Ordinal, Of.Members.size()));
  }

  void task(const ThreadState &S, const Task &Of, TaskStep Step,
            Time Now) override {
    constexpr const char *Steps[] = {"create",  "loop",    "start",
                                     "suspend", "resume",  "detach",
                                     "end",     "discard", "cut-short"};
    if (!WantedSites[Of.Site] || Step == TaskStep::Loop)
      return;
    std::string Text =
        fmt::format("task-{} id={}", Steps[static_cast<int>(Step)], Of.Ordinal);
    if (Step == TaskStep::Create) {
      constexpr const char *Traits[] = {" undeferred", " untied", " final",
                                        " detachable"};
      Text +=
          fmt::format(" of={} at {}{}", Of.Parent, T.Sites[Of.Site].Position,
                      Of.Pattern ? " taskloop" : "");
      for (unsigned Bit = 0; Bit < std::size(Traits); ++Bit)
        Text += Of.Traits >> Bit & 1 ? Traits[Bit] : "";
    }
    line(S, Now, Text);
  }

  void dependence(const ThreadState &S, const Task &Earlier, const Task &Later,
                  Time Now) override {
    if (WantedSites[Earlier.Site])
      line(S, Now,
           fmt::format("task-edge from={} to={}", Earlier.Ordinal,
                       Later.Ordinal));
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) override {
    if (S.Stack.back().Site != None && !WantedSites[S.Stack.back().Site])
      return;
    if (E.Kind == EventKind::Sample)
      return line(S, sampleTime(P, E, Now),
                  fmt::format("sample us={}{}",
                              E[abi::field::Sample::Microseconds],
                              innermost(S)));
    std::string Text = abi::eventInfo(E.Kind).Text;
    std::istringstream Names(abi::eventInfo(E.Kind).Fields);
    unsigned Index = 0;
    for (std::string Name; std::getline(Names >> std::ws, Name, ','); ++Index) {
      for (char &C : Name)
        C = static_cast<char>(tolower(C));
      if (const std::string Value = describe(Name, E, Index); !Value.empty())
        Text += fmt::format(
            " {}={}", Name.substr(Name.starts_with("maybe") ? 5 : 0), Value);
    }
    for (size_t I = 0; E.Kind == EventKind::Counts && I < P.Counters.size();
         ++I)
      Text += fmt::format(" {}=+{}", P.Counters[I], E[I]);
    line(S, Now, Text);
  }

  /// After the host's events.
  void addDevices() const {
    const auto Show = [&](const std::string &Where, const DeviceWork &Work,
                          const std::string &More) {
      if (const Time Start = P.ToTime(Work.StartTicks);
          Only.containsTime(Start) && Only.Threads.Ranges.empty() &&
          Only.Module.empty())
        fmt::print(Out, "{}.{:09} {}.{} {} ns={}{}\n", Start / 1000000000,
                   Start % 1000000000, P.Rank, Where,
                   printable(T.regionOf(Work.Site).Name),
                   P.ToTime(Work.EndTicks) - Start, More);
    };
    for (const DeviceWork &Call : P.Devices.UnseenCalls)
      Show("cupti", Call, fmt::format(" code={}", Call.Result));
    for (const DeviceStream &Stream : P.Devices.Streams)
      for (const DeviceWork &Work : Stream.Work)
        Show(fmt::format("gpu{}:{}", Stream.Device, Stream.Id), Work,
             (Work.Bytes ? fmt::format(" bytes={}", Work.Bytes) : "") +
                 (Work.Call ? fmt::format(" call={}", Work.Call)
                  : Work.UnseenCall != None
                      ? " by=" + printable(T.regionOf(Work.UnseenCall).Name)
                      : ""));
  }

private:
  /// A field's name says what it holds; "" leaves it out.
  std::string describe(std::string_view Name, const abi::Event &E,
                       unsigned Index) const {
    constexpr const char *Operations[] = {"barrier",
                                          "bcast",
                                          "reduce",
                                          "allreduce",
                                          "gather",
                                          "gatherv",
                                          "scatter",
                                          "scatterv",
                                          "allgather",
                                          "allgatherv",
                                          "alltoall",
                                          "alltoallv",
                                          "alltoallw",
                                          "reduce-scatter",
                                          "reduce-scatter-block",
                                          "scan",
                                          "exscan",
                                          "neighbor-allgather",
                                          "neighbor-allgatherv",
                                          "neighbor-alltoall",
                                          "neighbor-alltoallv",
                                          "neighbor-alltoallw"};
    constexpr const char *Awaited[] = {"receive", "send", "collective"};
    constexpr const char *Forms[] = {"put", "get", "accumulate",
                                     "get-accumulate", "compare-and-swap"};
    constexpr const char *Steps[] = {
        "fence", "start", "complete",         "post",
        "wait",  "lock",  "lock-exclusively", "unlock",
        "flush", "sync"};
    constexpr const char *Spaces[] = {"device", "array", "pinned", "managed"};
    constexpr const char *Modes[] = {"in", "out", "mutexinoutset", "inoutset",
                                     "all-memory"};
    constexpr const char *Constructs[] = {"parallel", "for", "sections",
                                          "taskgroup"};
    const uint64_t Value = E[Index];
    if (E.Kind == EventKind::Chunk) {
      if (Index >= E.Count || Name == "unsigned")
        return "";
      if (Name == "more" || Name == "stride")
        return std::to_string(Value);
      const int64_t Bound = abi::unzigzag(Value);
      return E[abi::field::Chunk::Unsigned]
                 ? std::to_string(static_cast<uint64_t>(Bound))
                 : std::to_string(Bound);
    }
    // The runtime's id is not the one that the dump shows.
    if (Name == "task" || Name == "takenat")
      return "";
    if (Name == "mode")
      return named(Modes, Value);
    if (Name == "construct")
      return named(Constructs, Value);
    if (Name == "comm" && !Value)
      return "unknown";
    if (Name == "comm") {
      const uint32_t Id = P.Comms[Value].Comm;
      return T.Comms[Id].Shape == abi::CommKind::World ? "world"
             : T.Comms[Id].Shape == abi::CommKind::Self
                 ? "self"
                 : quoteForShell({T.commName(Id)});
    }
    const bool IsMaybe = Name.starts_with("maybe") || Name == "root";
    if (!Value &&
        (IsMaybe || Name == "request" || Name == "group" || Name == "permits" ||
         Name == "event" || (Name == "bytes" && E.Kind == EventKind::Done)))
      return "";
    if (Name.ends_with("peer")) {
      const uint32_t Rank =
          E[Index - 1] ? T.rankOf(P, E[Index - 1], Value - IsMaybe) : None;
      return Rank == None ? "unknown" : std::to_string(Rank);
    }
    if (IsMaybe)
      return std::to_string(Value - 1);
    if (Name == "group")
      return NumberSet::of(T.peersOf(P, Value)).text();
    if (Name == "awaited")
      return named(Awaited, Value);
    if (Name == "form")
      return named(Forms, Value);
    if (Name == "step")
      return named(Steps, Value);
    if (Name == "operation")
      return named(Operations, Value);
    if (Name == "direction")
      return nameOf(static_cast<abi::CopyDirection>(Value));
    if (Name == "space")
      return named(Spaces, Value);
    if (Name == "object")
      return Value ? fmt::format("{} address={:#x}", Value,
                                 P.Objects[Value].Address)
                   : "";
    if (Name == "holdertid") {
      const auto Holder = std::ranges::find(P.Threads, Value, &Thread::Tid);
      return Holder == P.Threads.end()
                 ? ""
                 : fmt::format("{} holder={}", Value, Holder->Number);
    }
    if (Name == "bits")
      return fmt::format("{}", std::bit_cast<double>(Value));
    if (Name == "region" || Name == "kernel")
      return Value ? quoteForShell({T.regionOf(P.Sites[Value]).Name}) : "";
    return Name == "address" ? fmt::format("{:#x}", Value)
                             : std::to_string(Value);
  }

  std::string innermost(const ThreadState &S) const {
    if (S.Callers.empty() || S.Callers.back() == None)
      return "";
    const CodePoint::Scope &At = T.Points[S.Callers.back()].Scopes[0];
    return fmt::format(
        " in {}{}", T.regionOf(At.Site).Name,
        At.Line ? fmt::format(" at {}:{}", baseName(At.File), At.Line) : "");
  }

  /// Where in the tree of teams and tasks the thread is.
  static std::string context(const ThreadState &S) {
    const Team *In = S.Teams.empty() ? nullptr : S.Teams.back().get();
    std::string Text = fmt::format("  [thread={} level={}",
                                   In && !In->IsLeague ? S.Numbers.back() : 0,
                                   In ? In->Level : 0);
    if (In && !In->Ancestors.empty())
      Text += fmt::format(" ancestors={}", fmt::join(In->Ancestors, ","));
    Text += fmt::format(" task={}", S.task().Ordinal);
    return Text + (S.task().Parent == UINT64_MAX
                       ? "]"
                       : fmt::format(" parent={}]", S.task().Parent));
  }

  void line(const ThreadState &S, Time Now, const std::string &Text) {
    if (!Only.containsTime(Now) || !Only.Threads.contains(S.Info->Number))
      return;
    constexpr uint32_t DeepestIndent = 40;
    fmt::print(Out, "{}.{:09} {}.{} {:{}}{}{}\n", Now / 1000000000,
               Now % 1000000000, P.Rank, S.Info->Number, "",
               2 * std::min(S.Stack.back().Node, DeepestIndent),
               printable(Text), P.UsesOpenMP ? context(S) : "");
  }

  const Trace &T;
  const Process &P;
  const Selection &Only;
  const std::vector<bool> WantedSites;
  FILE *Out;
};

} // namespace

Survey dumpTrace(const Trace &T, const Selection &Only, FILE *Out) {
  Only.checkAgainst(T);
  Survey Run = survey(
      T, Only.Ranks,
      [&](const Process &P) {
        fmt::print(Out, "# rank {}: {}, pid {} on {}\n", P.Rank,
                   printable(P.Program), P.Pid, printable(P.Host));
        Dumper Lines(T, P, Only, Out);
        ReplayResult Result = replay(T, P, Lines);
        Lines.addDevices();
        return Result;
      },
      /*InParallel=*/false);
  for (const std::string &Note : Run.notes(T))
    fmt::print(Out, "# {}\n", printable(Note));
  return Run;
}

} // namespace instr
