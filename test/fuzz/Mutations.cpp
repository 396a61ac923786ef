#include "test/fuzz/Mutations.h"

#include "abi/Events.h"
#include "test/fuzz/Images.h"
#include "test/fuzz/Pieces.h"

namespace instr::fuzz {

namespace {

/// Mostly one that could be an id; else one next to a power of two.
uint64_t someNumber(std::mt19937 &Random) {
  if (Random() % 8)
    return Random() % (Random() % 2 ? 4 : 24);
  const uint64_t Power = Random() % 8 ? uint64_t{1} << Random() % 64 : 0;
  return Power + Random() % 3 - 1;
}

std::string varint(uint64_t Value) {
  uint8_t Bytes[abi::MaxVarintSize];
  return {Bytes, abi::putVarint(Bytes, Value)};
}

/// Where each record begins, and where the last one ends. `Skip` is as
/// `abi::getVarint`.
std::vector<size_t> boundaries(const std::string &Block, const auto &Skip) {
  const auto *First = reinterpret_cast<const uint8_t *>(Block.data());
  std::vector<size_t> Found;
  for (const uint8_t *Next = First + sizeof(abi::StreamHeader); Next;
       Next = Skip(Next, First + Block.size()))
    Found.push_back(Next - First);
  return Found;
}

void mutateEvents(std::string &Block, std::mt19937 &Random) {
  uint64_t Delta = 0;
  abi::Event E{};
  const auto Decode = [&](const uint8_t *Next, const uint8_t *End) {
    return abi::getEvent(Next, End, Delta = 0, E);
  };
  const std::vector<size_t> Starts = boundaries(Block, Decode);
  const size_t Nth = Random() % Starts.size(), At = Starts[Nth],
               Size = Starts[std::min(Nth + 1, Starts.size() - 1)] - At;
  const std::string Old = Block.substr(At, Size);
  const auto *First = reinterpret_cast<const uint8_t *>(Old.data());
  const unsigned How = Old.empty() ? 0 : Random() % 5;
  if (How == 0) {
    do
      E.Kind = static_cast<abi::EventKind>(Random());
    while (!abi::eventInfo(E.Kind).Text);
    E.Count = 1 + Random() % 6;
    for (uint64_t &Field : E.Fields)
      Field = someNumber(Random);
    Delta = Random() % 1000;
  } else if (How <= 2) {
    Block.erase(At, Size);
    Decode(First, First + Size);
    const size_t Field = Random() % (E.Count + 1);
    (Field == E.Count ? Delta : E.Fields[Field]) = someNumber(Random);
  } else {
    Block.insert(Starts[Random() % Starts.size()], How == 3 ? Old : "");
    Block.erase(At, How == 3 ? 0 : Size);
    return;
  }
  uint8_t Record[abi::MaxRecordSize];
  Block.insert(At, std::string(Record, abi::putEvent(Record, E.Kind, Delta,
                                                     E.Fields, E.Count)));
}

void mutateDefinitions(std::string &Block, std::mt19937 &Random) {
  uint64_t Kind = 0, Size = 0;
  const auto Skip = [&](const uint8_t *Next, const uint8_t *End) {
    Next = abi::getVarint(Next, End, Kind);
    Next = Next ? abi::getVarint(Next, End, Size) : nullptr;
    return Next && Size <= static_cast<size_t>(End - Next) ? Next + Size
                                                           : nullptr;
  };
  const std::vector<size_t> Starts = boundaries(Block, Skip);
  if (Starts.size() < 2)
    return;
  const size_t Nth = Random() % (Starts.size() - 1);
  const auto *First = reinterpret_cast<const uint8_t *>(Block.data());
  Skip(First + Starts[Nth], First + Block.size());
  std::string Fields = Block.substr(Starts[Nth + 1] - Size, Size);
  // Most numbers come before the texts.
  const size_t At = std::min<size_t>(Random() % (Random() % 2 ? 8 : 256), Size);
  Fields.replace(At, 1, varint(someNumber(Random)));
  Block.replace(Starts[Nth], Starts[Nth + 1] - Starts[Nth],
                varint(Kind) + varint(Fields.size()) + Fields);
}

} // namespace

void mutateRecords(std::string &Image, std::mt19937 &Random) {
  std::vector<Piece> Pieces = splitPieces(Image);
  if (Pieces.empty())
    return;
  Piece &Chosen = Pieces[Random() % Pieces.size()];
  if (Chosen.Bytes.size() < sizeof(abi::StreamHeader) ||
      Chosen.Tag == AnchorTag || Chosen.Tag == TotalsTag)
    return mutatePieces(Image, Random);
  (Chosen.Tag == DefinitionsTag ? mutateDefinitions
                                : mutateEvents)(Chosen.Bytes, Random);
  Image = joinPieces(Pieces);
}

void mutatePieces(std::string &Image, std::mt19937 &Random) {
  std::vector<Piece> Pieces = splitPieces(Image);
  if (Pieces.empty())
    return;
  const auto Any = [&] {
    return Pieces.begin() + static_cast<ptrdiff_t>(Random() % Pieces.size());
  };
  const auto Chosen = Any();
  if (const unsigned How = Random() % 16; How == 0)
    Pieces.erase(Chosen);
  else if (How == 1)
    Pieces.insert(Any(), Piece(*Chosen));
  else if (How == 2)
    std::iter_swap(Chosen, Any());
  else if (!Chosen->Bytes.empty())
    Chosen->Bytes[Random() % Chosen->Bytes.size()] =
        static_cast<char>(someNumber(Random));
  Image = joinPieces(Pieces);
}

} // namespace instr::fuzz
