#include "analysis/import/otf2/ImportOtf2.h"

#include "abi/Stream.h"
#include "analysis/base/Error.h"
#include "analysis/base/InputFile.h"
#include "analysis/import/otf2/Translator.h"
#include "analysis/model/Coverage.h"

#include <atomic>
#include <future>
#include <sys/resource.h>
#include <thread>

namespace instr {

namespace {

namespace fs = std::filesystem;

/// By process: its locations, with the main thread first.
using LocationLists = std::vector<std::vector<uint64_t>>;

/// MPI's ranks come first, and then the other location groups that have
/// threads.
LocationLists addProcesses(const otf2::Definitions &Defs, Trace &T) {
  LocationLists Lists;
  std::map<uint32_t, size_t> ByGroup;
  const auto Add = [&](uint64_t Location, bool UsesMpi) {
    const auto Def = Defs.Locations.find(Location);
    if (Def == Defs.Locations.end() ||
        !Defs.LocationGroups.contains(Def->second.Group) ||
        !ByGroup.emplace(Def->second.Group, Lists.size()).second)
      throw Error("'{}' is damaged: location {} is not defined as the first of "
                  "a process",
                  Defs.Anchor.string(), Location);
    Process &P = T.Processes.emplace_back();
    P.Rank = T.Ranks++;
    P.UsesMpi = UsesMpi;
    P.IsHelper = T.MpiRanks && !UsesMpi;
    P.Host = Defs.LocationGroups.at(Def->second.Group).Host;
    P.Program = Defs.LocationGroups.at(Def->second.Group).Name;
    P.Functions = abi::FunctionMode::All;
    P.How = Ending::Exited;
    Lists.push_back({Location});
  };
  if (Defs.Participants.contains(OTF2_PARADIGM_MPI))
    for (const uint64_t Location : Defs.Participants.at(OTF2_PARADIGM_MPI))
      Add(Location, true);
  T.MpiRanks = T.Ranks;
  for (const auto &[Id, Def] : Defs.Locations)
    if (Def.Type != OTF2_LOCATION_TYPE_CPU_THREAD)
      continue;
    else if (!ByGroup.contains(Def.Group))
      Add(Id, false);
    else if (Lists[ByGroup[Def.Group]][0] != Id)
      Lists[ByGroup[Def.Group]].push_back(Id);

  size_t LeftOut = 0;
  for (const auto &[Id, Def] : Defs.Locations) {
    // Before OTF2 3, a stream is in its process's own group.
    const auto Group = Defs.LocationGroups.find(Def.Group);
    const auto Owner = ByGroup.find(ByGroup.contains(Def.Group) ||
                                            Group == Defs.LocationGroups.end()
                                        ? Def.Group
                                        : Group->second.Creator);
    if (Def.Type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM &&
        Owner != ByGroup.end())
      Lists[Owner->second].push_back(Id);
    else
      LeftOut += Def.Type != OTF2_LOCATION_TYPE_CPU_THREAD;
  }
  if (LeftOut)
    T.BinaryNotes.push_back(
        fmt::format("{} of the archive, neither threads nor GPU streams, are "
                    "not read.",
                    counted(LeftOut, "location")));
  return Lists;
}

std::vector<otf2::Translation> translateAll(const otf2::Definitions &Defs,
                                            const LocationLists &Lists,
                                            Trace &T) {
  otf2::Catalogue Known;
  otf2::catalogueRegions(Defs, T, Known);
  otf2::catalogueComms(Defs, T, Known);
  // libotf2 keeps a file open for each thread.
  if (rlimit Limit{}; getrlimit(RLIMIT_NOFILE, &Limit) == 0) {
    Limit.rlim_cur = Limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &Limit);
  }
  std::vector<otf2::Translation> Found(Lists.size());
  std::atomic<size_t> Next = 0;
  // Each thread of a process that is being read takes a chunk, of up to 16 MiB.
  constexpr size_t MostWorkers = 8;
  std::vector<std::future<void>> Workers(
      std::clamp<size_t>(std::thread::hardware_concurrency(), 1, MostWorkers));
  for (std::future<void> &Each : Workers)
    Each = std::async(std::launch::async, [&] {
      for (size_t I = Next++; I < Lists.size(); I = Next++)
        Found[I] =
            otf2::Translator(Defs, Known, T, Lists[I], T.Processes[I]).run();
    });
  for (std::future<void> &Each : Workers)
    Each.get();
  return Found;
}

Clock clockOf(const otf2::Definitions &Defs, uint64_t FirstTicks) {
  // Time 0 is the archive's own, unless that is no part of the run.
  const bool Fits = Defs.FirstTicks <= FirstTicks &&
                    FirstTicks - Defs.FirstTicks <= Defs.LengthTicks;
  return {Fits ? Defs.FirstTicks : FirstTicks,
          (uint64_t{1000000000} << 32) / Defs.TicksPerSecond, 0};
}

void placeInTime(const otf2::Definitions &Defs,
                 const std::vector<otf2::Translation> &Found, Trace &T) {
  uint64_t FirstTicks = UINT64_MAX;
  for (const otf2::Translation &Each : Found)
    FirstTicks = std::min(FirstTicks, Each.FirstTicks);
  // EZTrace starts a clock in each process, and instr has aligned its own.
  const bool IsOwn = T.Run.Creator.starts_with("instr ");
  std::map<std::string, uint32_t> Clocks;
  for (Process &P : T.Processes) {
    const otf2::Translation &Own = Found[P.Rank];
    P.ToTime = clockOf(Defs, FirstTicks);
    const uint64_t Start =
        Own.FirstTicks == UINT64_MAX ? P.ToTime.FirstTicks : Own.FirstTicks;
    for (Thread &Each : P.Threads)
      Each.StartTicks = Each.Bytes ? Each.StartTicks : Start;
    P.Start = P.ToTime(Start);
    P.KnownEnd = P.RunEnd = P.ToTime(std::max(Own.LastTicks, Start));
    P.ClockId = IsOwn ? 0
                : T.Run.Creator == "EZTrace"
                    ? P.Rank
                    : Clocks.try_emplace(P.Host, Clocks.size()).first->second;
    // The archive does not say; threads are taken to have had a core each.
    P.Cpus = P.Threads.size();
    if (!Own.Command.empty())
      P.Program = Own.Command[0];
    if (T.Run.Command.empty())
      T.Run.Command = Own.Command;
    T.Faults.insert(T.Faults.end(), Own.Faults.begin(), Own.Faults.end());
  }
}

void describeGaps(const otf2::Definitions &Defs,
                  const std::vector<otf2::Translation> &Found, Trace &T) {
  const auto Sum = [&](uint64_t otf2::Translation::*Count) {
    uint64_t All = 0;
    for (const otf2::Translation &Each : Found)
      All += Each.*Count;
    return All;
  };
  using otf2::Translation;
  std::vector<std::string> &Notes = T.BinaryNotes;
  Notes.insert(
      Notes.begin(),
      fmt::format(
          "This is an OTF2 archive from {}. Reports of it have no samples, "
          "call sites, memory use or placement. They show only the functions "
          "that were recorded, and include what recording them cost.",
          T.Run.Creator));
  if (!Defs.Description.empty())
    Notes.push_back("The archive says: " + Defs.Description);
  if (const uint64_t Count = Sum(&Translation::ReceivesWithoutEnd))
    T.Run.Warning = fmt::format(
        "The archive has no completion for {}. Their messages may seem "
        "unmatched, and the waits for them look like transfer time.",
        counted(Count, "nonblocking receive"));
  if (Sum(&Translation::UnknownTeams))
    T.Run.Warning += std::string(T.Run.Warning.empty() ? "" : " ") +
                     "The archive does not say which threads are in its OpenMP "
                     "teams, so their waits for each other are not found.";
  if (const uint64_t Count = Sum(&Translation::MisplacedLeaves))
    Notes.push_back(fmt::format(
        "{} named another region than the one entered last. Those inside that "
        "region were closed with it; if it was not open, nothing was.",
        counted(Count, "leave record")));
  if (const uint64_t Count = Sum(&Translation::Samples))
    Notes.push_back(fmt::format("Samples are not read; it has {}.", Count));
  if (const uint64_t Count = Sum(&Translation::Flushes))
    Notes.push_back(fmt::format(
        "The recording stopped the program to write its buffers {}, which may "
        "have made other ranks wait.",
        counted(Count, "time")));
  if (const uint64_t Count = Sum(&Translation::Pauses))
    Notes.push_back(
        fmt::format("The recording was switched off {}, so messages "
                    "may be missing or wrongly paired.",
                    counted(Count, "time")));
}

void describeArchive(const otf2::Definitions &Defs, Trace &T) {
  T.Folder = Defs.Anchor;
  T.Run.Creator =
      !Defs.Creator.empty() ? Defs.Creator
      : std::ranges::any_of(Defs.Regions,
                            [](const auto &Each) {
                              return Each.second.Name == "EZTrace finalize";
                            })
          ? "EZTrace"
          : "an unnamed tool";
  struct stat Status{};
  stat(Defs.Anchor.c_str(), &Status);
  T.Origin = T.Run.Started =
      Defs.Date ? Defs.Date
                : Status.st_mtim.tv_sec * 1000000000 + Status.st_mtim.tv_nsec;
  for (const auto &[Id, Def] : Defs.Locations)
    if (const InputFile In(Defs.fileOf(Id, ".evt")); In.fault().empty())
      T.Bytes += In.size();
}

/// None for one of instr's own traces.
std::vector<fs::path> anchorsIn(const fs::path &Folder) {
  std::error_code Ignored;
  std::vector<fs::path> Anchors;
  if (!fs::exists(Folder / abi::AnchorFile, Ignored))
    for (const fs::path &Each : fs::directory_iterator(Folder, Ignored))
      if (Each.extension() == ".otf2" && fs::is_regular_file(Each, Ignored))
        Anchors.push_back(Each);
  return Anchors;
}

} // namespace

fs::path findOtf2Anchor(const fs::path &Path) {
  std::error_code Ignored;
  if (!fs::is_directory(Path, Ignored))
    return Path.extension() == ".otf2" && fs::exists(Path, Ignored) ? Path : "";
  const std::vector<fs::path> Anchors = anchorsIn(Path);
  return Anchors.size() == 1 ? Anchors[0] : "";
}

void refuseOtf2Part(const fs::path &Path) {
  std::error_code Ignored;
  if (const std::vector<fs::path> Anchors = anchorsIn(Path); !Anchors.empty())
    throw Error("'{}' has several OTF2 archives; name one, such as '{}'",
                Path.string(), std::ranges::min(Anchors).string());
  const fs::path Part = Path.has_filename() ? Path : Path.parent_path(),
                 Anchor = fs::path(Part).replace_extension(".otf2");
  if ((Part.extension() == ".def" || fs::exists(Part / "0.evt", Ignored)) &&
      fs::is_regular_file(Anchor, Ignored))
    throw Error("'{}' is a part of an OTF2 archive; give its anchor, '{}'",
                Path.string(), Anchor.string());
  for (const fs::path &Each : fs::directory_iterator(Path, Ignored))
    if (fs::exists(Each / "0.def", Ignored) ||
        fs::exists(Each / "0.evt", Ignored))
      throw Error("'{}' has files of an OTF2 archive, but not its anchor; a "
                  "run writes that only if it ends normally",
                  Path.string());
}

Trace importOtf2(const fs::path &Anchor, bool WithEvents) {
  const otf2::Definitions Defs = otf2::readDefinitions(Anchor);
  Trace T;
  describeArchive(Defs, T);
  const LocationLists Lists = addProcesses(Defs, T);
  if (!WithEvents) {
    for (Process &P : T.Processes)
      P.RunEnd = clockOf(Defs, Defs.FirstTicks).span(Defs.LengthTicks);
    return T;
  }
  const std::vector<otf2::Translation> Found = translateAll(Defs, Lists, T);
  placeInTime(Defs, Found, T);
  describeGaps(Defs, Found, T);
  // An export keeps an empty location for each rank that it leaves out.
  std::erase_if(T.Processes, [&](const Process &P) {
    return Found[P.Rank].FirstTicks == UINT64_MAX &&
           std::ranges::all_of(P.Threads, [](const Thread &Each) {
             const auto Events = Each.Events->open();
             return !Events->nextBlock() && Events->fault().empty();
           });
  });
  return T;
}

} // namespace instr
