#include "analysis/model/Coverage.h"

#include "abi/Settings.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <set>

namespace instr {

namespace {

std::string describeEnding(const Process &P) {
  if (P.Stopped != abi::StopReason::None)
    return fmt::format("Recording was cut short on {{}} ({}). The program went "
                       "on, but nothing after that is in the trace.",
                       strerror(P.StoppedErrno));
  if (P.How == Ending::Running)
    return "The program is still running on {}, so the trace is cut short at "
           "this moment.";
  if (P.How == Ending::Exited || P.How == Ending::Replaced)
    return "";
  if (P.Signal)
    return fmt::format("The run was cut short on {{}} by signal {} ({}). "
                       "`instr report stacks` shows where each thread was.",
                       P.Signal, strsignal(P.Signal));
  return "The run was cut short on {} (by a signal, an abort or _exit). "
         "Calls that were open count up to its last event; `instr report "
         "stacks` shows them.";
}

std::string describeFolding(const Coverage &S) {
  std::vector<uint32_t> Ranks;
  Time From = 0, To = UINT64_MAX;
  for (const Process *P : S.Processes)
    if (!P->Kept.isWhole()) {
      Ranks.push_back(P->Rank);
      From = std::max(From, P->keptTime().first);
      To = std::min(To, P->keptTime().second);
    }
  if (Ranks.empty())
    return "";
  const std::string Whole =
      "hotspots, calltree, mpi, messages, openmp, io, memory and the "
      "summary's tables cover the whole run, unless more than ranks are "
      "selected";
  if (std::ranges::all_of(S.Processes, [](const Process *P) {
        return !P->Kept.isWhole() && P->KnownEnd == P->Start;
      }))
    return fmt::format("This is a pure profile (--max-size 0): {}. All else "
                       "needs events, and is empty.",
                       Whole);
  return fmt::format(
      "Events are kept only {} {:.6f} s, since --max-size was reached on {}: "
      "{}. All else covers only that part, and unmatched messages are not "
      "looked for.",
      To == UINT64_MAX ? "from" : "up to",
      static_cast<double>(To == UINT64_MAX ? From : To) / 1e9,
      describeRanks(Ranks), Whole);
}

std::string describeSwitchedOff(const Trace &T, const Coverage &S,
                                std::vector<SiteRef> Process::*List) {
  std::set<RegionRef> Regions;
  for (const Process *P : S.Processes)
    for (const SiteRef SiteId : P->*List)
      Regions.insert(T.Sites[SiteId].Region);
  return Regions.empty() ? ""
                         : counted(Regions.size(), "function") +
                               (Regions.size() == 1 ? " was" : " were");
}

/// The markers in the trace's folder that start with `Prefix`, without it.
std::set<std::string> markersOf(const Trace &T, std::string_view Prefix) {
  std::set<std::string> Found;
  std::error_code NoFolder;
  for (const auto &Entry :
       std::filesystem::directory_iterator(T.Folder, NoFolder))
    if (const std::string Name = Entry.path().filename();
        Name.starts_with(Prefix))
      Found.insert(Name.substr(Prefix.size()));
  return Found;
}

template <class Names> std::string listFirstFew(const Names &All) {
  const size_t Shown = std::min<size_t>(All.size(), 5);
  return fmt::format(
      "{}{}", fmt::join(All.begin(), std::next(All.begin(), Shown), ", "),
      All.size() > Shown ? " and others" : "");
}

/// Sentences on the processes that the trace should have, and has not.
std::vector<std::string> describeAbsentRanks(const Trace &T) {
  std::vector<std::string> Notes;
  if (const auto Recorded =
          std::ranges::count_if(T.Processes, &Process::UsesMpi);
      Recorded < T.MpiRanks)
    Notes.push_back(fmt::format("Only {} of {} ranks are in the trace.",
                                Recorded, T.MpiRanks));
  else if (const size_t Started = markersOf(T, abi::RankPrefix).size();
           !T.Processes.empty() && T.Processes.size() < Started)
    Notes.push_back(fmt::format(
        "The launcher started {} ranks, but the trace has only {}. The others "
        "recorded nothing, or their files are missing.",
        Started, counted(T.Processes.size(), "process")));
  const std::set<std::string> Stages = markersOf(T, abi::StagedPrefix);
  constexpr std::string_view Staged = "stage=";
  for (const std::string &Option : T.Run.Options)
    if (Option.starts_with(Staged) && !Stages.empty())
      Notes.push_back(fmt::format(
          "The files of processes that still run, or that could not be moved, "
          "are in '{}' on their hosts: {}.",
          Option.substr(Staged.size()), listFirstFew(Stages)));
  if (const auto Programs = markersOf(T, abi::UnrecordedPrefix);
      !Programs.empty())
    Notes.push_back(fmt::format(
        "Programs that were started without LD_PRELOAD or the _INSTR_ "
        "variables are not recorded: {}.",
        listFirstFew(Programs)));
  return Notes;
}

/// Sentences on the events that those processes have lost.
std::vector<std::string>
describeLostEvents(const std::vector<const Process *> &Processes) {
  uint64_t Dropped = 0, DroppedOnDevices = 0, Unsaved = 0;
  for (const Process *P : Processes) {
    Dropped += P->DroppedEvents;
    DroppedOnDevices += P->Devices.Dropped;
    for (const Thread &Each : P->Threads)
      Unsaved += P->How != Ending::Running && Each.IsUnsaved;
  }
  std::vector<std::string> Notes;
  if (Unsaved)
    Notes.push_back(fmt::format(
        "The last events of {} may be missing: their files could not be "
        "mapped, and instr-saver did not outlive the program.",
        counted(Unsaved, "thread")));
  if (DroppedOnDevices)
    Notes.push_back(fmt::format("CUPTI lost {} of device activity, or had not "
                                "finished them at the end.",
                                counted(DroppedOnDevices, "record")));
  if (Dropped)
    Notes.push_back(fmt::format(
        "{} could not be recorded: in signal handlers, "
        "at the very end of threads, or while a file could not be opened.",
        counted(Dropped, "event")));
  return Notes;
}

std::vector<std::string> describeUnknown(uint64_t Records) {
  if (!Records)
    return {};
  return {
      fmt::format("This instr has skipped {} of a kind that it does not know; "
                  "the release that recorded the trace can read it all.",
                  counted(Records, "record"))};
}

std::string describeUnusedRules(const Trace &T) {
  std::vector<std::string> Unused;
  for (uint32_t I = 0; I < T.Run.Rules.size(); ++I)
    if (!T.UsedRules.contains(I))
      Unused.push_back("`" + T.Run.Rules[I] + "`");
  return Unused.empty()
             ? ""
             : fmt::format("{} of the filter matched no function that was "
                           "called: {}.",
                           counted(Unused.size(), "rule"),
                           listFirstFew(Unused));
}

} // namespace

std::string counted(uint64_t Count, std::string_view Noun) {
  return fmt::format("{} {}{}", Count, Noun,
                     Count == 1            ? ""
                     : Noun.ends_with('s') ? "es"
                                           : "s");
}

std::string describeRanks(const std::vector<uint32_t> &Ranks) {
  constexpr size_t MostRanges = 12, ShownOfMore = 6;
  NumberSet Shown = NumberSet::of(Ranks);
  if (Shown.Ranges.size() <= MostRanges)
    return (Ranks.size() == 1 ? "rank " : "ranks ") + Shown.text();
  Shown.Ranges.resize(ShownOfMore);
  return fmt::format("ranks {} and {} more", Shown.text(),
                     std::ranges::count_if(Ranks, [&](uint32_t Rank) {
                       return !Shown.contains(Rank);
                     }));
}

void Coverage::select(const Trace &T, const NumberSet &Only) {
  Ranks = Only;
  Faults = T.Faults;
  findProcesses(T);
}

void Coverage::findProcesses(const Trace &T) {
  Processes.clear();
  for (const Process &P : T.Processes)
    if (Ranks.contains(P.Rank))
      Processes.push_back(&P);
}

void Coverage::add(const ReplayResult &OfProcess) {
  End = std::max(End, OfProcess.End);
  Events += OfProcess.Events;
  UnknownEvents += OfProcess.UnknownEvents;
  Faults.insert(Faults.end(), OfProcess.Faults.begin(), OfProcess.Faults.end());
}

std::vector<std::string> Coverage::endingNotes(const Trace &T) const {
  std::map<std::string, std::vector<uint32_t>> RanksByText;
  for (const Process *P : Processes)
    if (const std::string Text = describeEnding(*P); !Text.empty())
      RanksByText[Text].push_back(P->Rank);
  std::vector<std::string> Notes;
  Notes.reserve(RanksByText.size());
  for (const auto &[Text, Ranks] : RanksByText)
    Notes.push_back(fmt::format(fmt::runtime(Text), describeRanks(Ranks)));
  for (const auto &[Errno, Count] : T.Unrecorded)
    Notes.push_back(
        fmt::format("Recording could not begin in {} ({}). The program went "
                    "on, but nothing of that is in the trace.",
                    counted(Count, "process"), strerror(Errno)));
  return Notes;
}

std::string Coverage::unrecordedApis(const Trace &T) const {
  std::set<std::string_view> Names;
  for (const Process *P : Processes)
    for (const abi::Paradigm Api : P->UnrecordedApis)
      // A lone process waits for no other. Its MPI is often a stand-in.
      if (Api != abi::Paradigm::Mpi || T.Processes.size() > 1)
        Names.insert(abi::ParadigmNames[static_cast<unsigned>(Api)]);
  return fmt::format("{}", fmt::join(Names, " and "));
}

std::vector<std::string> Coverage::gapNotes(const Trace &T) const {
  std::vector<std::string> Notes = describeAbsentRanks(T);
  std::ranges::move(describeLostEvents(Processes), std::back_inserter(Notes));
  if (const std::string Apis = unrecordedApis(T); !Apis.empty())
    Notes.push_back(Apis + " calls were not recorded.");
  std::ranges::move(describeUnknown(UnknownEvents + T.UnknownDefinitions),
                    std::back_inserter(Notes));
  return Notes;
}

std::vector<std::string> Coverage::notes(const Trace &T) const {
  std::vector<std::string> Notes;
  constexpr size_t MostFaults = 5;
  for (size_t I = 0; I < std::min(Faults.size(), MostFaults); ++I)
    Notes.push_back(fmt::format(
        "The trace is damaged, and only what is intact is counted: {}.",
        Faults[I]));
  if (Faults.size() > MostFaults)
    Notes.push_back(fmt::format("`instr check` lists {} more faults.",
                                Faults.size() - MostFaults));
  if (T.Processes.empty() && T.Unrecorded.empty() && Faults.empty() &&
      describeAbsentRanks(T).empty())
    Notes.emplace_back(
        "Nothing was recorded. Build the program with instr-cc or its kin to "
        "see its functions; MPI, OpenMP and CUDA calls need only a dynamically "
        "linked program.");
  std::ranges::move(endingNotes(T), std::back_inserter(Notes));
  if (const std::string Text = describeFolding(*this); !Text.empty())
    Notes.push_back(Text);

  std::ranges::move(describeAbsentRanks(T), std::back_inserter(Notes));
  std::ranges::move(describeUnknown(UnknownEvents + T.UnknownDefinitions),
                    std::back_inserter(Notes));
  if (const std::string Text = describeUnusedRules(T); !Text.empty())
    Notes.push_back(Text);

  std::set<std::string> Omissions;
  for (const Process *P : Processes) {
    for (const std::string &Text : P->Omissions)
      Omissions.insert(Text + ".");
    if (!P->Devices.Absent.empty())
      Omissions.insert("There is no device activity: " + P->Devices.Absent +
                       ".");
    if (P->Functions == abi::FunctionMode::None)
      Omissions.insert("Functions were not recorded (--functions none).");
  }
  Notes.insert(Notes.end(), Omissions.begin(), Omissions.end());
  std::ranges::move(describeLostEvents(Processes), std::back_inserter(Notes));
  if (const std::string Text =
          describeSwitchedOff(T, *this, &Process::Throttled);
      !Text.empty())
    Notes.push_back(Text +
                    " switched off for being frequent and short, or deeply "
                    "recursive. Their counts and exact times are lower bounds" +
                    (T.Points.empty()
                         ? ", and the rest of their time is in their callers'"
                         : "; samples account for the rest") +
                    ". `instr run --functions all` records every call.");
  if (const std::string Text =
          describeSwitchedOff(T, *this, &Process::Excluded);
      !Text.empty())
    Notes.push_back(Text + " called but excluded by the filter; their time is "
                           "in their callers'.");
  if (std::ranges::any_of(Processes, [](const Process *P) {
        return !P->WithoutChunks.empty();
      }))
    Notes.emplace_back(
        "Some loops hand out very small chunks, and only their first were "
        "recorded. `instr run --functions all` records every one.");
  Notes.insert(Notes.end(), OwnNotes.begin(), OwnNotes.end());
  Notes.insert(Notes.end(), T.BinaryNotes.begin(), T.BinaryNotes.end());
  Notes.insert(Notes.end(), T.ClockNotes.begin(), T.ClockNotes.end());
  return Notes;
}

} // namespace instr
