#include "analysis/import/native/StoredTotals.h"

#include "analysis/base/InputFile.h"
#include "analysis/import/native/ProcessFiles.h"

#include <algorithm>
#include <fmt/core.h>

namespace instr {

namespace {

bool makesSense(const ProcessFiles &P, const StoredTotals::Entry &New) {
  using abi::TotalKind;
  const std::vector<StoredTotals::Entry> &Before = P.Totals.Entries;
  const auto IsRegion = [&](uint64_t Id) { return Id - 1 < P.regionCount(); };
  const auto HasParent = [&](auto... Kinds) {
    return New.Parent < Before.size() &&
           ((Before[New.Parent].Kind == Kinds) || ...);
  };
  const bool IsOnPath = HasParent(TotalKind::Root, TotalKind::Frame,
                                  TotalKind::EndBarrier, TotalKind::Caller);
  if (Before.empty() != (New.Kind == TotalKind::Root))
    return false;
  switch (New.Kind) {
  case TotalKind::Frame:
  case TotalKind::EndBarrier:
    return IsOnPath && IsRegion(New.Key);
  case TotalKind::Caller:
    return IsOnPath && New.Key <= P.Locations.size();
  case TotalKind::Sent:
  case TotalKind::FileBytes:
  case TotalKind::Channel:
  case TotalKind::Collectives:
    return New.Parent - 1 < P.Comms.size() &&
           (New.Kind != TotalKind::Sent || New.Key % 256 <= 64) &&
           (New.Kind != TotalKind::FileBytes || New.Key < 2);
  case TotalKind::SiteBytes:
  case TotalKind::Instances:
  case TotalKind::Work:
  case TotalKind::Balance:
  case TotalKind::TeamWait:
  case TotalKind::BarrierWait:
    return IsRegion(New.Key) && New.Parent <= P.regionCount();
  case TotalKind::Team:
    return HasParent(TotalKind::Root, TotalKind::Team) && IsRegion(New.Key);
  case TotalKind::TeamSize:
    return HasParent(TotalKind::Team);
  case TotalKind::FileCalls:
  case TotalKind::FileTime:
    return IsOnPath && (New.Key >> 16) - 1 < P.Paths.size() &&
           (New.Key >> 8 & 255) < std::size(abi::FileOperationNames) &&
           New.Key % 256 <= 64;
  case TotalKind::Faults:
    return IsOnPath;
  default:
    return New.Kind <= TotalKind::Position;
  }
}

} // namespace

void loadTotals(const std::filesystem::path &File, ProcessFiles &Into) {
  const InputFile In(File);
  if (Into.TotalsFault = In.fault(); !Into.TotalsFault.empty())
    return;
  constexpr uint64_t MostEntries = 1 << 22;
  // A busy process sweeps about as often as this takes. Where no reading falls
  // between two sweeps, some entries are a sweep or two ahead.
  constexpr int Tries = 100;
  for (int Try = 0; Try < Tries; ++Try) {
    abi::TotalsHeader Header{}, Again{};
    const size_t Got = In.read(0, &Header, sizeof Header);
    const uint64_t Count =
        std::min({Header.Commits[Header.Sweep % 2].Count, MostEntries,
                  In.size() / sizeof(abi::Total)});
    std::string &Bytes =
        Into.TotalsBytes.assign(reinterpret_cast<const char *>(&Header), Got);
    Bytes.resize(Got + Count * sizeof(abi::Total));
    Bytes.resize(Got + In.read(Got, &Bytes[Got], Bytes.size() - Got));
    if (!In.readWhole(0, Again) || Again.Sweep == Header.Sweep)
      return;
  }
}

void parseTotals(ProcessFiles &Of) {
  std::string &Fault = Of.TotalsFault;
  const std::string &Bytes = Of.TotalsBytes;
  abi::TotalsHeader Header{};
  if (!Of.Folding)
    return Fault.clear();
  if (Fault.empty() && Bytes.size() < sizeof Header)
    Fault = fmt::format("is truncated: it has only {} bytes", Bytes.size());
  if (!Fault.empty())
    return;
  memcpy(&Header, Bytes.data(), sizeof Header);
  const abi::TotalsHeader::Commit &Last = Header.Commits[Header.Sweep % 2];
  std::vector<abi::Total> Entries(std::min<uint64_t>(
      Last.Count, (Bytes.size() - sizeof Header) / sizeof(abi::Total)));
  std::copy_n(Bytes.data() + sizeof Header, Entries.size() * sizeof(abi::Total),
              reinterpret_cast<char *>(Entries.data()));
  if (Header.Magic != abi::TotalsMagic || Header.Version > abi::FormatVersion)
    Fault = "has a damaged header";
  else if (Entries.size() == Last.Count && Last.Checksum &&
           Last.Checksum != abi::checksumOf(Entries.data(), Last.Count))
    Fault = "is damaged: its checksum is wrong";
  if (!Fault.empty())
    return;
  // The process has ended in its first sweep, and so has dropped nothing.
  if (!Header.Sweep)
    return Of.Folding.reset();
  Of.Totals = {{}, Last.UntilTicks, Last.Events, Last.Checksum != 0};
  for (const abi::Total &Each : Entries) {
    const uint64_t *Values =
        Each.Sweep > Header.Sweep ? Each.Before : Each.Values;
    const StoredTotals::Entry New{Each.Parent, Each.Kind, Each.Key, Values[0],
                                  Values[1]};
    if (!makesSense(Of, New)) {
      Fault = fmt::format("is damaged: entry {} makes no sense",
                          Of.Totals.Entries.size());
      return;
    }
    Of.Totals.Entries.push_back(New);
  }
  if (Entries.size() < Last.Count)
    Fault = fmt::format("is truncated: it has {} of {} entries", Entries.size(),
                        Last.Count);
}

} // namespace instr
