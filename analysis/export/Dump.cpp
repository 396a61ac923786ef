#include "analysis/export/Dump.h"

#include "analysis/base/Format.h"
#include "analysis/export/Fields.h"
#include "analysis/model/Names.h"
#include "analysis/replay/Gather.h"
#include "analysis/replay/Replay.h"

#include <fmt/format.h>

namespace instr {

namespace {

using abi::EventKind;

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
    const bool IsApiCall = R.Paradigm != abi::Paradigm::User && !R.IsConstruct;
    line(S, Now,
         fmt::format("{} {}{}", IsCall ? "enter" : "resume", R.Name,
                     IsApiCall && !abi::comesWithStack(R.Paradigm)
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
    if (S.Stack.back().Site != NoSite && !WantedSites[S.Stack.back().Site])
      return;
    if (E.Kind == EventKind::Sample)
      return line(S, sampleTime(P, E, Now),
                  fmt::format("sample us={}{}",
                              E.as<abi::event::Sample>().Microseconds,
                              innermost(S)));
    std::string Text = abi::eventInfo(E.Kind).Text;
    for (const auto &[Name, Value] : describeFields(T, P, E))
      Text += fmt::format(" {}={}", Name, Value);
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
                  : Work.UnseenCall != NoSite
                      ? " by=" + printable(T.regionOf(Work.UnseenCall).Name)
                      : ""));
  }

private:
  std::string innermost(const ThreadState &S) const {
    if (S.Callers.empty() || S.Callers.back() == NoPoint)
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
  const PerSite<bool> WantedSites;
  FILE *Out;
};

} // namespace

Coverage dumpTrace(const Trace &T, const Selection &Only, FILE *Out) {
  Only.checkAgainst(T);
  Coverage Run = forEachProcess(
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
