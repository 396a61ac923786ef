// The bytes of events, which are the trace format.
#include "abi/Events.h"

#include <gtest/gtest.h>

using namespace instr::abi;

namespace {

using Bytes = std::vector<uint8_t>;

Bytes encode(EventKind Kind, uint64_t Delta,
             const std::vector<uint64_t> &Fields) {
  uint8_t Record[MaxRecordSize];
  return {Record, putEvent(Record, Kind, Delta, Fields.data(), Fields.size())};
}

TEST(Encoding, HasTheSpecifiedBytes) {
  EXPECT_EQ(encode(EventKind::Exit, 3, {}), (Bytes{7, 0}));
  EXPECT_EQ(encode(EventKind::Enter, 3, {0x102}), (Bytes{14, 0, 2, 1}));
  EXPECT_EQ(encode(EventKind::Exit, 0x8000, {}),
            (Bytes{4, 0, 0x80, 0, 0, 0, 0, 0, 1, 0}));
  EXPECT_EQ(encode(EventKind::Post, 1, {300}), (Bytes{8, 50, 1, 0xac, 2}));
}

TEST(Encoding, RoundTripsAtEveryBoundaryAndRefusesEveryPrefix) {
  const std::pair<EventKind, std::vector<uint64_t>> Events[] = {
      {EventKind::Exit, {}},
      {EventKind::Enter, {MaxShortRegion}},
      {EventKind::Enter, {MaxShortRegion + 1}},
      {EventKind::Send, std::vector<uint64_t>(MaxFields, UINT64_MAX)}};
  for (const auto &[Kind, Fields] : Events)
    for (const uint64_t Delta :
         {uint64_t{0}, MaxEnterDelta, MaxEnterDelta + 1, MaxExitDelta,
          MaxExitDelta + 1, uint64_t{1} << 55}) {
      const Bytes Record = encode(Kind, Delta, Fields);
      const uint8_t *End = Record.data() + Record.size();
      Event E;
      uint64_t Ticks = 5;
      ASSERT_EQ(getEvent(Record.data(), End, Ticks, E), End);
      EXPECT_EQ(Ticks, 5 + Delta);
      EXPECT_EQ(E.Kind, Kind);
      EXPECT_EQ(std::vector<uint64_t>(E.Fields, E.Fields + E.Count), Fields);
      EXPECT_EQ(E[E.Count], 0U);
      for (const uint8_t *Cut = Record.data(); Cut != End; ++Cut)
        EXPECT_EQ(getEvent(Record.data(), Cut, Ticks, E), nullptr);
    }
}

} // namespace
