// The `messages` view: point-to-point traffic by sender and receiver.
#include "analysis/views/Views.h"

#include <algorithm>

namespace instr {

Report messagesView(const Trace &T, const ViewRequest &Request, Survey &Run) {
  const Profile P = buildProfile(T, Request.Only);
  Run = P.Run;
  std::vector<std::pair<std::pair<uint32_t, uint32_t>, Profile::Traffic>> Pairs(
      P.Messages.begin(), P.Messages.end());
  std::ranges::sort(Pairs, {}, [](const auto &Pair) {
    return std::pair(~Pair.second.Bytes, Pair.first);
  });
  Table Out{"rows",
            "Point-to-point messages, by bytes sent",
            {{"from", "from", Unit::Number},
             {"to", "to", Unit::Number},
             {"count", "messages", Unit::Count},
             {"bytes", "bytes", Unit::Bytes},
             {"", "", Unit::Bar, 1},
             {"", "mean size", Unit::Bytes, 2}},
            {}};
  for (const auto &[Ranks, Traffic] : Pairs)
    Out.Rows.push_back(
        {{uint64_t{Ranks.first}, uint64_t{Ranks.second}, Traffic.Count,
          Traffic.Bytes, shareOf(Traffic.Bytes, Pairs[0].second.Bytes),
          Traffic.Bytes / Traffic.Count}});
  Report R;
  if (Pairs.empty())
    R.Notes.emplace_back("No point-to-point messages were recorded.");
  keepTop(R, R.Tables.emplace_back(std::move(Out)), Request.Top);
  return R;
}

} // namespace instr
