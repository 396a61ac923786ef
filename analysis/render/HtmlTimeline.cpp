// Encodes the timeline's entries as base64 of varints, which
// html/timeline/decode.js reads.
#include "analysis/base/Format.h"
#include "analysis/render/HtmlData.h"

#include <cmath>
#include <fmt/core.h>

namespace instr {

namespace {

class NumberStream {
public:
  void put(uint64_t Number) {
    for (; Number >= 0x80; Number >>= 7)
      Bytes.push_back(Number | 0x80);
    Bytes.push_back(Number);
  }
  /// As 255ths, and never 0 for something.
  void putShare(Time Part, Time Whole) {
    Bytes.push_back(std::max<long>(
        Part > 0, std::lround(std::min(shareOf(Part, Whole), 1.0) * 255)));
  }

  std::string base64() const {
    constexpr char Digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string Text;
    uint32_t Held = 0, Bits = 0;
    for (const uint8_t Byte : Bytes) {
      Held = Held << 8 | Byte;
      for (Bits += 8; Bits >= 6; Bits -= 6)
        Text += Digits[Held >> (Bits - 6) & 63];
    }
    return Bits ? Text + Digits[Held << (6 - Bits) & 63] : Text;
  }

private:
  std::vector<uint8_t> Bytes;
};

/// Each entry begins with the gap before it and its length.
template <class Entry>
std::string encodeLevels(const Levels<Entry> &Of, auto PutRest) {
  NumberStream Out;
  for (const std::vector<Entry> &List : Of.Lists) {
    Out.put(List.size());
    Time Last = 0;
    for (const Entry &Each : List) {
      const Time From = std::max(Each.From, Last), To = std::max(Each.To, From);
      Out.put(From - Last);
      Out.put(To - From);
      PutRest(Out, Each);
      Last = To;
    }
  }
  return Out.base64();
}

/// A bit for each state, and their shares if there are several.
void putStates(NumberStream &Out, const Phase &Of) {
  const unsigned Present = Of.statesPresent();
  Out.put(Present);
  for (size_t I = 0; Present & (Present - 1) && I < StateCount; ++I)
    if (Of.Spent[I])
      Out.putShare(Of.Spent[I], Of.To - Of.From);
}

void putSlice(NumberStream &Out, const Slice &Of, uint64_t SiteNumber) {
  Out.put(4 * SiteNumber + (Of.HasOtherSites ? 2 : 0) + (Of.Count > 1));
  if (Of.Count > 1) {
    Out.put(Of.Count);
    Out.putShare(Of.Busy, Of.To - Of.From);
  }
}

std::string encodeArrows(const Timeline &Of, auto NumberOf) {
  NumberStream Out;
  Time Last = 0;
  for (const Arrow &Each : Of.Arrows) {
    for (const uint64_t Number :
         {Each.From - Last,
          abi::zigzag(static_cast<int64_t>(Each.To - Each.From)),
          uint64_t{Each.FromRow}, uint64_t{Each.ToRow},
          Each.IsLaunch ? 0 : uint64_t{Each.Tag} + 1, Each.Bytes,
          NumberOf(Each.FromSite), NumberOf(Each.ToSite), Each.SenderWaited,
          Each.ReceiverWaited})
      Out.put(Number);
    Last = Each.From;
  }
  return Out.base64();
}

std::vector<std::string> describeLosses(const Timeline &Of) {
  Time Grain = 0;
  bool LacksDepth = false;
  for (const TimelineRow &Row : Of.Rows) {
    Grain = std::max(
        {Grain, Row.Calls.grain(), Row.States.grain(), Row.Critical.grain()});
    LacksDepth |= Row.LacksDepth;
  }
  std::vector<std::string> Notes;
  if (Grain)
    Notes.push_back(
        fmt::format("Calls and states shorter than {} may be merged.",
                    formatSeconds(seconds(Grain))));
  if (Of.ArrowStride > 1)
    Notes.push_back(
        fmt::format("One arrow in {} is drawn.", formatCount(Of.ArrowStride)));
  if (LacksDepth)
    Notes.emplace_back("The deepest calls are left out.");
  Notes.insert(Notes.end(), Of.Notes.begin(), Of.Notes.end());
  return Notes;
}

} // namespace

nlohmann::json encodeTimeline(const Trace &T, const Timeline &Of,
                              TextPool &Pool) {
  using nlohmann::json;
  json Sites = json::array(), Rows = json::array();
  std::unordered_map<uint32_t, size_t> Numbers;
  // A transfer has a site of its own on the device, but the role of a call.
  std::set<uint32_t> OnDevices;
  for (const Process &P : T.Processes)
    for (const DeviceStream &Stream : P.Devices.Streams)
      for (const DeviceWork &Work : Stream.Work)
        OnDevices.insert(Work.Site);
  const auto NumberOf = [&](SiteRef Id) -> uint64_t {
    const auto [Found, IsNew] = Numbers.try_emplace(Id, Sites.size());
    if (const Site &At = T.Sites[Id]; IsNew)
      Sites.push_back(
          {Pool.idOf(T.regionOf(Id).Name, /*IsName=*/true), Pool.idOf(At.File),
           At.Line,
           OnDevices.contains(Id) ? State::Device : stateOf(T.regionOf(Id))});
    return Found->second;
  };
  const auto PutCall = [&](NumberStream &Out, const Slice &Call) {
    putSlice(Out, Call, NumberOf(Call.Site));
  };
  for (const TimelineRow &Row : Of.Rows)
    Rows.push_back(
        {Row.Rank, Row.Thread, Pool.idOf(Row.Label), Pool.idOf(Row.Name),
         encodeLevels(Row.States, putStates), encodeLevels(Row.Calls, PutCall),
         encodeLevels(Row.Critical, [](NumberStream &Out, const Slice &Each) {
           putSlice(Out, Each, 0);
         })});
  const std::string Arrows = encodeArrows(Of, NumberOf);
  return {{"from", Of.From},
          {"to", Of.To},
          {"sites", std::move(Sites)},
          {"rows", std::move(Rows)},
          {"arrows", Arrows},
          {"lacksArrows", Of.LacksArrows},
          {"losses", describeLosses(Of)}};
}

} // namespace instr
