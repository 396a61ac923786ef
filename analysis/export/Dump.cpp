#include "analysis/export/Dump.h"

#include "analysis/model/Names.h"
#include "analysis/model/Replay.h"
#include "analysis/render/Format.h"

#include <fmt/core.h>
#include <sstream>

namespace instr {

namespace {

using abi::EventKind;

std::string named(std::span<const char *const> Names, uint64_t Value) {
  return Value < Names.size() ? Names[Value] : std::to_string(Value);
}

class Dumper : public Visitor {
public:
  static constexpr bool InterleavesAll = true;

  Dumper(const Trace &T, const Process &P, const Selection &Only, FILE *Out)
      : T(T), P(P), Only(Only), WantedSites(Only.sitesOf(T)), Out(Out) {}

  void enter(const ThreadState &S, Frame &F, bool IsCall, Time Now) {
    F.Node = S.Stack.back().Node + 1;
    if (!WantedSites[F.Site])
      return;
    const Region &R = T.regionOf(F.Site);
    const bool IsApiCall =
        R.Model == abi::Paradigm::Mpi || R.Model == abi::Paradigm::Cuda;
    line(S, Now,
         fmt::format("{} {}{}", IsCall ? "enter" : "resume", R.Name,
                     IsApiCall ? " at " + T.Sites[F.Site].Position : ""));
  }
  void leave(const ThreadState &S, const Frame &F, Time Now) {
    if (WantedSites[F.Site])
      line(S, Now, "exit " + T.regionOf(F.Site).Name);
  }
  void fork(const ThreadState &S, const Team &Of, Time Now) {
    line(S, Now, fmt::format("fork team={} level={}", Of.Ordinal, Of.Level));
  }
  void teamBegin(const ThreadState &S, const Team &Of, uint32_t Number,
                 Time Now) {
    line(S, Now,
         fmt::format("team-begin team={} member={}", Of.Ordinal, Number));
  }
  void teamEnd(const ThreadState &S, const Team &Of, Time Now) {
    line(S, Now, fmt::format("team-end team={}", Of.Ordinal));
  }
  void join(const ThreadState &S, const Team &Of, Time Now) {
    line(S, Now,
         fmt::format("join team={} size={}", Of.Ordinal, Of.Members.size()));
  }

  void event(const ThreadState &S, const abi::Event &E, Time Now) {
    if (S.Stack.back().Site != None && !WantedSites[S.Stack.back().Site])
      return;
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
    line(S, Now, Text);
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
    constexpr const char *Directions[] = {"host-to-host", "host-to-device",
                                          "device-to-host", "device-to-device",
                                          "default"};
    const uint64_t Value = E[Index];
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
         (Name == "bytes" && E.Kind == EventKind::Done)))
      return "";
    if (Name.ends_with("peer")) {
      const uint32_t Rank = T.rankOf(P, E[Index - 1], Value - IsMaybe);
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
      return named(Directions, Value);
    return Name == "address" || Name == "stream" ? fmt::format("{:#x}", Value)
                                                 : std::to_string(Value);
  }

  void line(const ThreadState &S, Time Now, const std::string &Text) {
    if (!Only.containsTime(Now) || !Only.Threads.contains(S.Info->Number))
      return;
    constexpr uint32_t DeepestIndent = 40;
    fmt::print(Out, "{}.{:09} {}.{} {:{}}{}\n", Now / 1000000000,
               Now % 1000000000, P.Rank, S.Info->Number, "",
               2 * std::min(S.Stack.back().Node, DeepestIndent),
               printable(Text));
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
        return replay(T, P, Lines);
      },
      /*InParallel=*/false);
  for (const std::string &Note : Run.notes(T))
    fmt::print(Out, "# {}\n", printable(Note));
  return Run;
}

} // namespace instr
