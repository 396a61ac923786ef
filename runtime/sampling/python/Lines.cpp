#include "runtime/sampling/python/Lines.h"

#include "abi/Python.h"
#include "runtime/core/AddressMap.h"
#include "runtime/core/Hash.h"

#include <algorithm>
#include <cstring>
#include <new>

namespace instr::rt::python {

namespace {

using ByteSpan = std::span<const uint8_t>;

/// By a hash of what the code object says, and not by its address: that is used
/// again once the code is freed.
AddressMap<ScriptLine> KnownLines;

/// The characters of a `str`, each of `Width` bytes.
struct Text {
  ByteSpan Characters;
  unsigned Width = 1;
};

Text textAt(const Layout &Offsets, Memory &From, uintptr_t Object) {
  constexpr size_t Longest = 4096;
  constexpr unsigned Kind = 7, IsCompact = 8, IsAscii = 16;
  const uintptr_t Fields = Object + Offsets.header();
  const auto Length = From.get<size_t>(Fields);
  const unsigned State = From.get<uint32_t>(Fields + 16) >> Offsets.KindBit,
                 Width = State & Kind;
  if (!(State & IsCompact) || (Width != 1 && Width != 2 && Width != 4))
    return {};
  // Up to 3.11 a string also has a pointer to wide characters, and their count.
  const bool IsOld = Offsets.Minor < 12;
  const unsigned Start = State & IsAscii ? (IsOld ? 32 : 24) : IsOld ? 56 : 40;
  return {From.bytes(Fields + Start, std::min(Length, Longest) * Width), Width};
}

/// Needs a `Critical`.
std::string_view keepAsUtf8(Text From) {
  char *const First =
      static_cast<char *>(allocateForever(2 * From.Characters.size()));
  char *Next = First;
  for (size_t At = 0; First && At < From.Characters.size(); At += From.Width) {
    uint32_t Point = 0;
    memcpy(&Point, &From.Characters[At], From.Width);
    // Python keeps the bytes of a path that are no UTF-8 as these surrogates.
    const bool IsByte = Point < 0x80 || (Point >= 0xdc80 && Point <= 0xdcff);
    unsigned More = IsByte ? 0 : Point < 0x800 ? 1 : Point < 0x10000 ? 2 : 3;
    *Next++ =
        static_cast<char>((More ? 0xff80 >> More : 0) | Point >> 6 * More);
    while (More--)
      *Next++ = static_cast<char>(0x80 | (Point >> 6 * More & 0x3f));
  }
  return {First, static_cast<size_t>(Next - First)};
}

/// Up to 3.10, the table has pairs: bytes of code, and a change of line. Before
/// 3.10 the change applies after those bytes, and in 3.10 to them.
int linesInPairs(ByteSpan Table, intptr_t Instruction, bool ChangesFirst) {
  int Change = 0;
  intptr_t Offset = 0;
  for (; Table.size() >= 2; Table = Table.subspan(2)) {
    const intptr_t Start = Offset;
    Offset += Table[0];
    if ((ChangesFirst ? Start : Offset) > 2 * Instruction)
      break;
    const auto Step = static_cast<int8_t>(Table[1]);
    const bool HasNoLine = ChangesFirst && Step == INT8_MIN;
    Change += HasNoLine ? 0 : Step;
  }
  return Change;
}

/// Since 3.11, an entry begins with a byte that has its top bit set, its form
/// in the next four and the number of its instructions, less 1, in the rest.
int linesInEntries(ByteSpan Table, intptr_t Instruction) {
  constexpr unsigned SameLine = 10, NoColumns = 13, Long = 14;
  unsigned Change = 0;
  for (size_t At = 0; At < Table.size() && Instruction >= 0; ++At) {
    if (Table[At] < 0x80)
      continue;
    Instruction -= (Table[At] & 7) + 1;
    const unsigned Form = Table[At] >> 3 & 15;
    if (Form >= SameLine && Form < NoColumns)
      Change += Form - SameLine;
    if (Form != NoColumns && Form != Long)
      continue;
    // Six bits a byte, with the sign in the lowest.
    uint32_t Number = 0;
    for (unsigned Shift = 0; Shift < 32 && ++At < Table.size(); Shift += 6) {
      Number |= (Table[At] & 0x3fU) << Shift;
      if (!(Table[At] & 0x40))
        break;
    }
    Change += Number & 1 ? -(Number >> 1) : Number >> 1;
  }
  return static_cast<int>(Change);
}

} // namespace

ScriptLine *lineAt(const Layout &Offsets, Memory &From, uintptr_t Code,
                   intptr_t Instruction) {
  const Text Name = textAt(Offsets, From, From.get(Code + Offsets.Name)),
             File = textAt(Offsets, From, From.get(Code + Offsets.File));
  if (Name.Characters.empty())
    return nullptr;
  constexpr size_t LargestTable = 64 << 20, HashedOfTable = 128;
  const auto FirstLine = From.get<uint32_t>(Code + Offsets.FirstLine);
  const uintptr_t Table = From.get(Code + Offsets.LineTable);
  const size_t TableSize =
      std::min(From.get<size_t>(Table + Offsets.header()), LargestTable);
  const auto TableUpTo = [&](size_t Size) {
    return From.bytes(Table + Offsets.bytesStart(), std::min(Size, TableSize));
  };
  uint64_t Key = mixHash(mixHash(TableSize, FirstLine), Instruction);
  for (const ByteSpan Part :
       {Name.Characters, File.Characters, TableUpTo(HashedOfTable)})
    Key = hashBytes(Key, Part);
  Key |= 1;
  if (ScriptLine *Known = KnownLines.find(Key))
    return Known;

  const ByteSpan Whole = TableUpTo(TableSize);
  const uint32_t Line =
      FirstLine + (Offsets.Minor < 11
                       ? linesInPairs(Whole, Instruction, Offsets.Minor == 10)
                       : linesInEntries(Whole, Instruction));
  const Critical Guard;
  if (void *Room = KnownLines.find(Key) ? nullptr
                                        : allocateForever(sizeof(ScriptLine))) {
    const std::string_view Path = keepAsUtf8(File);
    // A module's first instruction is on line 0.
    KnownLines.insert(Key, new (Room) ScriptLine{
                               keepAsUtf8(Name), Path, Line ? Line : FirstLine,
                               FirstLine, abi::isPythonRuntime(Path)});
  }
  return KnownLines.find(Key);
}

} // namespace instr::rt::python
