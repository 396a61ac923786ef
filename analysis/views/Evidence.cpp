// What the page shows of each finding on waits: those waits, and one of them to
// go to on the timeline.
#include "analysis/passes/TypicalWaits.h"
#include "analysis/views/Page.h"
#include "analysis/views/WaitStates.h"

namespace instr {

namespace {

std::vector<Fact> describeExample(const Dependency &W) {
  const auto Number = [](const char *Key, uint64_t Value) {
    return Fact{{Key, "", Unit::Number}, Value == None ? Cell() : Cell(Value)};
  };
  return {Number("rank", W.Where.Rank),
          Number("thread", W.Where.Thread),
          Number("caused_by_rank", W.Cause.Rank),
          Number("caused_by_thread", W.Cause.Thread),
          {{"from_ns", "", Unit::Number}, W.Begin},
          {{"to_ns", "", Unit::Number}, W.Ready}};
}

/// The page opens at three times the wait's length; this lets it zoom out once.
CloseUpRequest closeUpOf(const Dependency &W) {
  const Time Margin = 3 * (W.Ready - W.Begin);
  return {{W.Where, W.Cause},
          W.Begin - std::min(Margin, W.Begin),
          W.Ready + Margin};
}

} // namespace

void addEvidence(Page &To, Results &Found, const Table &Findings,
                 size_t MostRows) {
  std::vector<Page::Part> Parts;
  std::vector<uint32_t> LongestGroups;
  for (size_t I = 0; I < Findings.Rows.size(); ++I) {
    const auto Groups = NumberSet::parse(std::get<std::string>(
        Findings.Rows[I].Cells[Findings.find("wait_rows")]));
    if (!Groups || Groups->Ranges.empty())
      continue;
    Report R;
    R.View = "evidence";
    Table &Waits = R.Tables.emplace_back(
        waitStatesTable(Found.T, Found.get<Diagnosis>(), *Groups));
    Waits.Title = "The waits of this finding";
    if (Waits.Rows.size() > MostRows) {
      Waits.Title = fmt::format("The top {} of this finding's {} rows",
                                MostRows, formatCount(Waits.Rows.size()));
      Waits.Rows.resize(MostRows);
    }
    LongestGroups.push_back(Groups->Ranges[0].first);
    Parts.push_back({std::to_string(I + 1), std::move(R)});
  }
  const auto Typical = findTypicalWaits(Found, LongestGroups);
  for (size_t I = 0; I < Parts.size(); ++I) {
    if (const auto Wait = Typical.find(LongestGroups[I]);
        Wait != Typical.end()) {
      Parts[I].Shown.Facts = describeExample(Wait->second);
      To.CloseUps.push_back(closeUpOf(Wait->second));
    }
    To.Parts.push_back(std::move(Parts[I]));
  }
}

} // namespace instr
