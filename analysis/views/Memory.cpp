// The `memory` view: who allocated what, time in page faults, and each
// process's resident size.
#include "analysis/model/Names.h"
#include "analysis/store/MemoryProfile.h"
#include "analysis/views/Views.h"

#include <fmt/core.h>

namespace instr {

namespace {

struct MemoryUse {
  uint64_t Bytes = 0, Blocks = 0, AtPeak = 0;
  Time InFaults = 0, InAllocator = 0;
  /// By position: the bytes at the peak, and all that were allocated.
  std::map<std::pair<std::string, uint32_t>, std::pair<uint64_t, uint64_t>>
      Lines;
};

Table allocatorsTable(Results &Found, const MemoryProfile &Times) {
  const Trace &T = Found.T;
  const PerSite<bool> Wanted = Found.Asked.sitesOf(T);
  std::map<std::string, MemoryUse> Functions;
  for (const Process *P : Times.Run.Processes)
    for (const HeapSite &Each : P->Heap) {
      const Caller By = responsibleCaller(T, Each.Stack);
      if (By.Site == NoSite ? !Found.Asked.Module.empty() : !Wanted[By.Site])
        continue;
      MemoryUse &Sum = Functions[functionOf(T, By)];
      Sum.Bytes += Each.Bytes;
      Sum.Blocks += Each.Blocks;
      Sum.AtPeak += Each.BytesAtPeak;
      if (By.Site == NoSite)
        continue;
      auto &[AtPeak, Bytes] = Sum.Lines[positionOf(T, By)];
      AtPeak += Each.BytesAtPeak;
      Bytes += Each.Bytes;
    }
  for (const auto &[Key, Spent] : Times.InFaults)
    Functions[functionOf(T, Key.first)].InFaults += Spent;
  for (const auto &[Key, Spent] : Times.InAllocator)
    Functions[functionOf(T, Key.first)].InAllocator += Spent;

  Table Out{"rows",
            "The heap and page faults by function, summed over processes",
            {{"function", "function", Unit::Name},
             {"peak_bytes", "held at the peak", Unit::Bytes},
             {"allocated_bytes", "allocated", Unit::Bytes},
             {"allocations", "blocks", Unit::Count, 2},
             {"allocator_s", "in malloc", Unit::Seconds, 1},
             {"fault_s", "in faults", Unit::Seconds},
             {"", "mostly at", Unit::Text, 3},
             {"file", ""},
             {"line", "", Unit::Number}},
            {}};
  // A function is high up if it has much of any of the three.
  MemoryUse All;
  for (const auto &[Name, Of] : Functions) {
    All.AtPeak += Of.AtPeak;
    All.Bytes += Of.Bytes;
    All.InFaults += Of.InFaults + Of.InAllocator;
  }
  for (const auto &[Name, Of] :
       heaviestFirst(Functions, [&](const MemoryUse &Each) {
         return 2 * shareOf(Each.AtPeak, All.AtPeak) +
                shareOf(Each.Bytes, All.Bytes) +
                shareOf(Each.InFaults + Each.InAllocator, All.InFaults) / 2;
       })) {
    const auto [File, Line] =
        Of.Lines.empty() ? std::pair(std::string(), 0U)
                         : heaviestFirst(Of.Lines, std::identity())[0].first;
    Out.Rows.push_back({{Name, Of.AtPeak, Of.Bytes, Of.Blocks,
                         seconds(Of.InAllocator), seconds(Of.InFaults),
                         Line ? fmt::format("{}:{}", baseName(File), Line) : "",
                         File, lineCell(Line)}});
  }
  return Out;
}

Table peaksTable(const Coverage &Run) {
  Table Out{"processes",
            "Resident memory, as the kernel counts it",
            {{"rank", "rank", Unit::Number},
             {"host", "host", Unit::Text, 1},
             {"peak_rss_bytes", "peak", Unit::Bytes},
             {"last_rss_bytes", "at the end", Unit::Bytes},
             {"peak_heap_bytes", "heap at its peak", Unit::Bytes},
             {"", "over time", Unit::Text, 2}},
            {}};
  std::map<const Process *, uint64_t> Peaks;
  for (const Process *P : Run.Processes)
    if (!P->Resident.empty())
      Peaks[P] = std::ranges::max(P->Resident, {}, &abi::ResidentDef::PeakBytes)
                     .PeakBytes;
  for (const auto &[P, Peak] : heaviestFirst(Peaks, std::identity())) {
    uint64_t Heap = 0;
    for (const HeapSite &Each : P->Heap)
      Heap += Each.BytesAtPeak;
    // The largest size in each sixteenth of the run.
    constexpr const char *Levels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    constexpr size_t Parts = 16;
    std::string Curve;
    auto Next = P->Resident.begin();
    for (uint64_t Part = 1, Last = 0; Part <= Parts; ++Part) {
      uint64_t Most = Last;
      for (; Next != P->Resident.end() &&
             P->ToTime(Next->Ticks) <= Run.End * Part / Parts;
           ++Next)
        Most = std::max(Most, Last = Next->Bytes);
      Curve += Levels[std::min<uint64_t>(Most / (Peak / 8 + 1), 7)];
    }
    Out.Rows.push_back({{uint64_t{P->Rank}, P->Host, Peak,
                         P->Resident.back().Bytes, Heap, Curve}});
  }
  return Out;
}

Table residentTable(const Selection &Only, const Trace &T, const Table &Peaks) {
  Table Out{"resident",
            "Resident memory over time",
            {{"rank", "rank", Unit::Number},
             {"time_s", "time", Unit::Seconds},
             {"rss_bytes", "resident", Unit::Bytes}},
            {},
            false};
  for (const Row &Of : Peaks.Rows) {
    const Process &P = T.processOf(std::get<uint64_t>(Of.Cells[0]));
    for (const abi::ResidentDef &Each : P.Resident)
      if (const Time When = P.ToTime(Each.Ticks); Only.containsTime(When))
        Out.Rows.push_back({{uint64_t{P.Rank}, seconds(When), Each.Bytes}});
  }
  return Out;
}

} // namespace

Report memoryView(Results &Found, const ViewRequest &Request, Coverage &Run) {
  const Selection &Only = Found.Asked;
  const auto &Times = Found.get<MemoryProfile>();
  Run = Times.Run;
  Report R;
  R.Tables = {allocatorsTable(Found, Times), peaksTable(Run)};
  for (Table &Of : R.Tables)
    keepTop(R, Of, Request.Top);
  R.Tables.push_back(residentTable(Only, Found.T, R.Tables[1]));
  if (std::ranges::all_of(Run.Processes,
                          [](const Process *P) { return P->Heap.empty(); }))
    R.Notes.emplace_back("No allocation was sampled. One is taken in about "
                         "every 256 KiB, and none with --sample off.");
  else if (Only.From || Only.To != UINT64_MAX || !Only.Threads.Ranges.empty())
    R.Notes.emplace_back("Bytes and peaks are those of the whole process and "
                         "run; only the times are selected.");
  return R;
}

} // namespace instr
