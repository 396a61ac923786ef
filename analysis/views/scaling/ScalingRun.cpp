// Reduces one trace to what `instr scaling` compares.
#include "analysis/model/Names.h"
#include "analysis/passes/Diagnosis.h"
#include "analysis/views/scaling/Scaling.h"

namespace instr {

ScalingRun measureScalingRun(const Trace &T, const Selection &Only) {
  Results Found(T, Only);
  Found.want<Profile, Diagnosis>();
  Coverage Run;
  const Report Efficiency =
      buildReport(*findView("efficiency"), Found, {}, Run);
  const auto &P = Found.get<Profile>();
  const auto &D = Found.get<Diagnosis>();
  ScalingRun Own;
  // Anchors of OTF2 are all called alike.
  Own.Name = (!T.Run.Creator.empty() && T.Folder.has_parent_path()
                  ? T.Folder.parent_path()
                  : T.Folder)
                 .string();
  Own.Ranks = P.Ranks;
  Own.Seconds = seconds(Only.clip(P.Run.End) - Only.From);
  // The events that are kept may not have every thread, nor the run's waits.
  const bool HasAllEvents =
      Found.Kept.From == Only.From && Found.Kept.To == Only.To;
  for (const Process *Each : P.Run.Processes)
    if (!Each->IsHelper) {
      if (Own.Program.empty())
        Own.Program = baseName(Each->Program);
      Own.Threads += HasAllEvents ? 0 : Each->allThreads().size();
    }
  Own.Threads =
      std::max<uint64_t>(HasAllEvents ? D.Threads.size() : Own.Threads, 1);
  const auto PerThread = [&](Time Sum) {
    return seconds(Sum) / static_cast<double>(Own.Threads);
  };
  for (RegionRef Id{}; Id < T.Regions.size(); ++Id)
    if (const Time Spent = P.Regions[Id].Own.sum();
        Spent && !T.Regions[Id].joinsThread() &&
        (T.IdleSite == NoSite || Id != T.Sites[T.IdleSite].Region))
      Own.Functions[T.Regions[Id].Name] += PerThread(Spent);
  // So that the functions' times add up to the run's.
  double Rest = Own.Seconds;
  for (const auto &[Name, Spent] : Own.Functions)
    Rest -= Spent;
  if (constexpr double Rounding = 1e-7; Rest > Rounding)
    Own.Functions["(idle, or outside every function)"] = Rest;

  Own.Notes = Run.endingNotes(T);
  std::ranges::move(Run.gapNotes(T), std::back_inserter(Own.Notes));
  if (!Run.Faults.empty())
    Own.Notes.push_back("The trace is damaged: " + Run.Faults[0] + ".");
  if (!T.Run.Warning.empty())
    Own.Notes.push_back(T.Run.Warning);
  if (!HasAllEvents) {
    Own.Notes.emplace_back(
        "It was folded, so its waits and its POP factors are left out.");
    return Own;
  }
  const Table &Factors = Efficiency.Tables[0];
  for (const Row &Each : Factors.Rows)
    if (const auto *Value =
            std::get_if<double>(&Each.Cells[Factors.find("value")]))
      Own.Factors[std::get<std::string>(Each.Cells[Factors.find("metric")])] =
          *Value;
  for (const ThreadUse &Each : D.Threads)
    Own.Useful += seconds(Each.Useful);
  for (const WaitGroup &G : D.Groups) {
    Own.Waits[{nameOf(G.Kind), G.Function}] += PerThread(G.Total);
    if (G.Kind != WaitKind::IdleThreads && !G.Path.empty())
      Own.Waiting[T.regionOf(G.Path.back()).Name] += PerThread(G.Total);
  }
  return Own;
}

} // namespace instr
