#include "analysis/import/native/ProcessFiles.h"

#include "analysis/base/InputFile.h"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>

namespace fs = std::filesystem;

namespace instr {

namespace {

/// Reads the fields of one definition. Those past its end keep their defaults.
class FieldReader {
public:
  FieldReader(const uint8_t *Next, const uint8_t *End, ProcessFiles &Owner)
      : Next(Next), End(End), Owner(Owner) {}

  template <class Definition> Definition read() {
    Definition Def;
    Def.fields([&](auto &...Field) { (take(Field), ...); });
    return Def;
  }
  bool failed() const { return !Next; }

private:
  uint64_t number() {
    uint64_t Value = 0;
    if (Next && Next != End)
      Next = abi::getVarint(Next, End, Value);
    return Value;
  }
  /// A count of items that take at least a byte each.
  size_t count() {
    const uint64_t Count = number();
    if (Next && Count > static_cast<uint64_t>(End - Next))
      Next = nullptr;
    return Next ? Count : 0;
  }

  template <class T> void take(T &Field) { Field = static_cast<T>(number()); }
  void take(std::string_view &Field) {
    const size_t Size = count();
    if (!Size)
      return;
    Field = {reinterpret_cast<const char *>(Next), Size};
    Next += Size;
  }
  void take(std::span<const uint32_t> &Field) {
    std::vector<uint32_t> &List = Owner.Lists.emplace_back(count());
    for (uint32_t &Item : List)
      take(Item);
    Field = List;
  }

  const uint8_t *Next, *End;
  ProcessFiles &Owner;
};

/// Returns false if the definition makes no sense. Ids rise by one.
bool addDefinition(ProcessFiles &P, uint64_t Kind, FieldReader In) {
  using abi::DefinitionKind;
  const auto Append = [&]<class Def>(std::vector<Def> &List, auto IsSound) {
    const auto New = In.read<Def>();
    if (In.failed() || !IsSound(New))
      return false;
    List.push_back(New);
    return true;
  };
  const auto Set = [&]<class Def>(std::optional<Def> &Slot) {
    if (const auto New = In.read<Def>(); !In.failed())
      Slot = New;
    return !In.failed();
  };
  const auto AreLocations = [&](std::span<const uint32_t> Stack) {
    return std::ranges::all_of(
        Stack, [&](uint32_t Id) { return Id <= P.Locations.size(); });
  };
  if (!Kind || Kind > UINT8_MAX ||
      (DefinitionKind(Kind) == DefinitionKind::Process) ==
          P.Process.has_value())
    return false;
  switch (DefinitionKind(Kind)) {
  case DefinitionKind::Process:
    return Set(P.Process);
  case DefinitionKind::Exit: {
    const auto Def = In.read<abi::ExitDef>();
    if (In.failed())
      return false;
    P.Exit = Def.How == abi::ExitKind::Exit ? std::optional(Def) : std::nullopt;
    P.Exec = Def.How == abi::ExitKind::Exec ? std::optional(Def) : std::nullopt;
    return true;
  }
  case DefinitionKind::Rank: {
    constexpr uint32_t MostRanks = 1 << 24;
    const auto Def = In.read<abi::RankDef>();
    if (In.failed() || Def.Rank >= Def.Size || Def.Size > MostRanks)
      return false;
    P.Rank = Def;
    return true;
  }
  case DefinitionKind::Module:
    // A forked child defines them in any order.
    return Append(P.Modules, [](const auto &M) { return M.Id > 0; });
  case DefinitionKind::Region:
    return Append(P.Regions, [&](const auto &R) {
      return R.Id == P.regionCount() + 1 &&
             static_cast<unsigned>(R.Paradigm) < abi::ParadigmCount &&
             static_cast<unsigned>(R.Role) < abi::RoleCount &&
             R.Kokkos <= abi::KokkosKind::Allocation && AreLocations(R.Callers);
    });
  case DefinitionKind::Thread:
    return Append(P.Threads,
                  [&](const auto &T) { return T.Index == P.Threads.size(); });
  case DefinitionKind::SwitchedOff:
    return Append(P.SwitchedOff, [&](const auto &S) {
      return S.Region && S.Region <= P.regionCount();
    });
  case DefinitionKind::Comm:
    return Append(P.Comms, [&](const auto &C) {
      return P.Rank && C.Id == P.Comms.size() + 1 && C.Parent < C.Id &&
             C.Shape <= abi::CommKind::Group &&
             C.Origin <= abi::CommOrigin::Joined &&
             (C.Parent || (C.Shape != abi::CommKind::Window &&
                           C.Shape != abi::CommKind::File));
    });
  case DefinitionKind::CommName:
    return Append(P.CommNames, [&](const auto &N) {
      return N.Comm && N.Comm <= P.Comms.size();
    });
  case DefinitionKind::DeviceWork:
    return Append(P.DeviceWork, [&](const auto &W) {
      return W.Region <= P.regionCount() &&
             W.Direction <= abi::CopyDirection::Set;
    });
  case DefinitionKind::DeviceCall:
    return Append(P.DeviceCalls,
                  [&](const auto &C) { return C.Region <= P.regionCount(); });
  case DefinitionKind::DeviceStatus:
    return Append(P.DeviceStatus, [](const auto &) { return true; });
  case DefinitionKind::Location:
    return Append(P.Locations, [&](const auto &L) {
      return L.Id == P.Locations.size() + 1;
    });
  case DefinitionKind::SyncObject:
    return Append(P.SyncObjects, [&](const auto &O) {
      return O.Id == P.SyncObjects.size() + 1 &&
             O.Type <= abi::SyncType::OmpCritical &&
             O.Creator <= P.Locations.size();
    });
  case DefinitionKind::ThreadName:
    return Append(P.ThreadNames,
                  [&](const auto &N) { return N.Index < P.Threads.size(); });
  case DefinitionKind::Placement:
    return Append(P.Placements, [&](const auto &At) {
      return At.Index < P.Threads.size() &&
             At.Cpus.size() <= abi::MostCpus / 32;
    });
  case DefinitionKind::Path:
    return Append(P.Paths,
                  [&](const auto &F) { return F.Id == P.Paths.size() + 1; });
  case DefinitionKind::HeapSite: {
    auto Def = In.read<abi::HeapSiteDef>();
    if (In.failed() || Def.Id - 1 > P.HeapSites.size() ||
        !AreLocations(Def.Stack))
      return false;
    if (Def.Id > P.HeapSites.size())
      P.HeapSites.push_back(Def);
    Def.Stack = P.HeapSites[Def.Id - 1].Stack;
    P.HeapSites[Def.Id - 1] = Def;
    return true;
  }
  case DefinitionKind::Resident:
    return Append(P.Resident, [](const auto &) { return true; });
  case DefinitionKind::Folding:
    return Set(P.Folding);
  case DefinitionKind::Counters: {
    // The names become headings and keys, which are shown as they are.
    const auto Def = In.read<abi::CountersDef>();
    if (In.failed() || std::ranges::any_of(Def.Names, [](unsigned char C) {
          return C < ' ' || C > '~' || C == '"' || C == ';';
        }))
      return false;
    P.Counters = Def;
    return true;
  }
  case DefinitionKind::Omission:
    return Append(P.Omissions, [](const auto &O) {
      return static_cast<unsigned>(O.Lacks) < abi::ParadigmCount;
    });
  case DefinitionKind::RuleUse:
    return Append(P.RuleUses, [](const auto &) { return true; });
  }
  ++P.UnknownDefinitions;
  return true;
}

void parseDefinitions(ProcessFiles &P) {
  // The last definition may be incomplete: no event can refer to it yet.
  const uint8_t *End = P.Bytes.data() + P.Bytes.size();
  for (const uint8_t *Next = P.Bytes.data(); Next != End;) {
    uint64_t Kind = 0, Size = 0;
    Next = abi::getVarint(Next, End, Kind);
    Next = Next ? abi::getVarint(Next, End, Size) : nullptr;
    if (!Next || Size > static_cast<uint64_t>(End - Next))
      return;
    if (!addDefinition(P, Kind, FieldReader(Next, Next + Size, P))) {
      P.Fault = fmt::format(
          "is damaged: a definition of kind {} makes no sense", Kind);
      return;
    }
    Next += Size;
  }
}

/// Finds each thread's chunks in the ring: those that lead up to its window
/// without a gap.
void findInRing(const fs::path &Ring, uint64_t RingSlots, ProcessFiles &P) {
  const InputFile In(Ring);
  P.RingSize = In.size();
  std::map<std::pair<uint32_t, uint64_t>, std::pair<uint64_t, uint64_t>> Slots;
  abi::StreamHeader Copy{};
  uint64_t At = 0, Count = 0;
  for (; In.readWhole(At, Copy) && checkHeader(Copy).empty();
       At += sizeof Copy + Copy.WindowSize, ++Count)
    Slots[{Copy.Thread, Copy.Window.Offset}] = {At, Copy.Window.BaseTicks};
  // A process may be killed while it adds a slot.
  if (P.Exit && At != P.RingSize)
    P.RingFault = fmt::format("is truncated or damaged at byte {}",
                              std::min(At, P.RingSize));
  // A ring drops nothing before it is full. Every ring has two slots, which is
  // all that version 1 tells.
  const bool CanDrop = Count >= std::max<uint64_t>(RingSlots, 2);
  for (auto &[Index, S] : P.Streams) {
    const uint64_t Size = sizeof Copy + S.Header.WindowSize;
    if (!S.Fault.empty())
      continue;
    S.Lies = StreamSnapshot::Layout::InRing;
    S.Store = Ring;
    S.KeptFromTicks = S.Header.Window.BaseTicks;
    uint64_t First = S.Header.End;
    for (decltype(Slots)::iterator Found;
         First > Size &&
         (Found = Slots.find({Index, First - Size})) != Slots.end();
         First -= Size) {
      S.Places.push_back(Found->second.first);
      S.KeptFromTicks = Found->second.second;
    }
    std::ranges::reverse(S.Places);
    if (First == Size)
      S.KeptFromTicks = 0;
    else if (!In.fault().empty())
      P.RingFault = In.fault();
    else if (!CanDrop && P.RingFault.empty())
      P.RingFault = fmt::format("is truncated at byte {}", P.RingSize);
  }
}

} // namespace

void parseProcessFiles(ProcessFiles &P) {
  parseDefinitions(P);
  parseTotals(P);
}

void readDefinitions(const fs::path &Folder, ProcessFiles &P) {
  P.Definitions = takeSnapshot(Folder / abi::DefinitionsFile);
  const auto Chunks = readChunks(P.Definitions);
  while (Chunks->next())
    P.Bytes.insert(P.Bytes.end(), Chunks->chunk().Bytes.begin(),
                   Chunks->chunk().Bytes.end());
  P.Fault = Chunks->fault();
  parseProcessFiles(P);
}

ProcessFiles readProcessFiles(const fs::path &Folder) {
  ProcessFiles P;
  // Events first: in a running process, all that they refer to is defined by
  // the time that the definitions are read.
  std::error_code Ignored; // The definitions then say what is wrong.
  for (const fs::directory_entry &Entry :
       fs::directory_iterator(Folder, Ignored)) {
    const std::string Name = Entry.path().filename();
    if (!Name.starts_with(abi::ThreadPrefix))
      continue;
    uint32_t Index = 0;
    const char *End = Name.data() + Name.size();
    const auto Parsed =
        std::from_chars(Name.data() + strlen(abi::ThreadPrefix), End, Index);
    if (Parsed.ec == std::errc() && Parsed.ptr == End)
      P.Streams[Index] = takeSnapshot(Entry.path());
  }
  loadTotals(Folder / abi::TotalsFile, P);
  readDefinitions(Folder, P);
  if (P.Folding && !P.Folding->CutTicks)
    findInRing(Folder / abi::RingFile, P.Folding->RingSlots, P);

  for (const abi::ThreadDef &Thread : P.Threads) {
    if (P.Streams.contains(Thread.Index))
      continue;
    StreamSnapshot S = takeSnapshot(
        Folder / fmt::format("{}{}", abi::ThreadPrefix, Thread.Index));
    // If it exists, it began after the others' snapshots, and counts as empty.
    S.Header.End = S.Header.Window.Offset =
        sizeof S.Header + S.Header.WindowSize;
    S.Header.Window.Used = S.Header.Window.Summed = 0;
    P.Streams[Thread.Index] = std::move(S);
  }
  return P;
}

} // namespace instr
