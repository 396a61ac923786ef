#include "analysis/import/native/PackColumns.h"

#include "analysis/import/native/PackTimes.h"

#include <array>

namespace instr {

namespace {

/// The first byte of a shape is that of its record, without the time in it; or
/// this, for the rest of the chunk as it is.
constexpr uint8_t ExitShape = 1, EnterShape = 2, RawShape = 3;

/// What the records so far say of the next. A record's place in the program is
/// its kind and the region that was entered last.
class RecordHistory {
public:
  void enter(uint16_t Entered) { Region = Entered; }
  void add(abi::EventKind Kind) {
    Places = Places << 24 | Region << 8 | static_cast<uint8_t>(Kind);
  }
  /// A time is spent between two places.
  unsigned timeContext() const { return hash(Places & 0xffffffffffff); }
  /// Those of the record that was at this place before. In a loop, a field
  /// stays the same or, like a request's id, grows by the same amounts.
  uint64_t *lastFields() { return &Fields[hash(Places & 0xffffff)]; }

private:
  static unsigned hash(uint64_t Key) {
    return Key * 0x9e3779b97f4a7c15 >> (64 - ContextBits);
  }

  uint64_t Region = 0;
  /// 24 bits for each record, the last one lowest.
  uint64_t Places = 0;
  std::vector<uint64_t> Fields =
      std::vector<uint64_t>((1 << ContextBits) + abi::MaxFields);
};

/// Their fields are new each time, and would break up the repeats of others.
bool isMeasurement(abi::EventKind Kind) {
  return Kind == abi::EventKind::Polls || Kind == abi::EventKind::Counts ||
         Kind == abi::EventKind::Stack || Kind == abi::EventKind::Sample;
}

/// Returns null unless `putEvent` gives these very bytes back.
const uint8_t *getUsualEvent(const uint8_t *Next, const uint8_t *End,
                             uint64_t &Ticks, abi::Event &E) {
  Ticks = E.Fields[0] = 0;
  const uint8_t *After = abi::getEvent(Next, End, Ticks, E);
  // The short forms have one encoding each.
  if (!After || *Next & 3)
    return After;
  if (E.Kind == abi::EventKind::SetClock)
    abi::getVarint(Next + 2, End, Ticks);
  uint8_t Again[abi::MaxRecordSize];
  uint8_t *Last = abi::putEvent(Again, E.Kind, Ticks, E.Fields, E.Count);
  return std::equal(Again, Last, Next, After) ? After : nullptr;
}

} // namespace

std::vector<std::string> splitIntoColumns(const std::vector<Chunk> &Chunks) {
  // What each record is, how its fields have changed, and measured fields.
  std::string Shapes, Changes, Measured;
  const auto PutShape = [&](unsigned Byte) {
    Shapes.push_back(static_cast<char>(Byte));
  };
  std::vector<TimeInContext> AllTimes;
  if (!Chunks.empty())
    AllTimes.reserve(Chunks.size() * Chunks[0].Bytes.size() / 2);
  RecordHistory History;
  for (const Chunk &Each : Chunks)
    for (const uint8_t *Next = Each.Bytes.data(),
                       *End = Next + Each.Bytes.size();
         Next != End;) {
      uint64_t Ticks = 0;
      abi::Event E;
      const uint8_t *After = getUsualEvent(Next, End, Ticks, E);
      if (!After) {
        PutShape(RawShape);
        Shapes.append(Next, End);
        break;
      }
      Next = After;
      if (E.Kind == abi::EventKind::Exit) {
        PutShape(ExitShape);
        History.add(E.Kind);
      } else if (E.Kind == abi::EventKind::Enter &&
                 E.Fields[0] <= abi::MaxShortRegion) {
        PutShape(EnterShape);
        PutShape(E.Fields[0]);
        PutShape(E.Fields[0] >> 8);
        History.enter(E.Fields[0]);
        History.add(E.Kind);
      } else {
        PutShape(E.Count << 3);
        PutShape(static_cast<uint8_t>(E.Kind));
        History.add(E.Kind);
        uint64_t *Last = History.lastFields();
        for (unsigned I = 0; I < E.Count; ++I) {
          if (isMeasurement(E.Kind))
            putNumber(Measured, E.Fields[I]);
          else
            putNumber(Changes,
                      abi::zigzag(static_cast<int64_t>(E.Fields[I] - Last[I])));
          Last[I] = E.Fields[I];
        }
      }
      AllTimes.push_back({Ticks, History.timeContext()});
    }
  std::vector<std::string> Parts;
  for (const std::string *Column : {&Shapes, &Changes, &Measured})
    putText(Parts.emplace_back(), *Column);
  putTimes(AllTimes, Parts);
  return Parts;
}

bool joinColumns(SectionReader &In, std::vector<Chunk> &Chunks) {
  SectionReader Shapes(In.text()), Changes(In.text()), Measured(In.text());
  TimeReader Times(In);
  RecordHistory History;
  for (Chunk &Each : Chunks) {
    // With room for one more record, each needs only one check.
    const size_t Size = Each.Bytes.size();
    Each.Bytes.resize(Size + abi::MaxRecordSize);
    uint8_t *Next = Each.Bytes.data(), *const End = Next + Size;
    while (Next < End && !Shapes.failed()) {
      const uint8_t Shape = Shapes.byte();
      if (Shape == ExitShape) {
        History.add(abi::EventKind::Exit);
        Next = abi::putEvent(Next, abi::EventKind::Exit,
                             Times.next(History.timeContext()), nullptr, 0);
      } else if (Shape == EnterShape) {
        uint64_t Region = Shapes.byte();
        Region |= Shapes.byte() << 8;
        History.enter(Region);
        History.add(abi::EventKind::Enter);
        Next = abi::putEvent(Next, abi::EventKind::Enter,
                             Times.next(History.timeContext()), &Region, 1);
      } else if (Shape == RawShape) {
        const std::string_view Raw = Shapes.take(End - Next);
        Next = std::copy(Raw.begin(), Raw.end(), Next);
      } else {
        const auto Kind = static_cast<abi::EventKind>(Shapes.byte());
        const unsigned Count = Shape >> 3;
        History.add(Kind);
        uint64_t *Fields = History.lastFields();
        for (unsigned I = 0; I < Count; ++I)
          Fields[I] = isMeasurement(Kind)
                          ? Measured.number()
                          : Fields[I] + abi::unzigzag(Changes.number());
        Next = abi::putEvent(Next, Kind, Times.next(History.timeContext()),
                             Fields, Count);
      }
    }
    if (Next != End)
      return false;
    Each.Bytes.resize(Size);
  }
  return Shapes.tookAll() && Changes.tookAll() && Measured.tookAll() &&
         Times.tookAll();
}

bool joinOldColumns(SectionReader &In, std::vector<Chunk> &Chunks) {
  /// Records without their times; the two bytes of the times of entries and
  /// exits; and all other times.
  enum OldColumn : uint8_t { Shapes, LowBytes, HighBytes, OtherTimes };
  std::array<uint64_t, 4> Sizes{};
  std::array<std::string_view, 4> Columns;
  std::ranges::generate(Sizes, [&] { return In.number(); });
  std::ranges::transform(Sizes, Columns.begin(),
                         [&](uint64_t Size) { return In.take(Size); });
  bool Fits = true;
  const auto Get = [&](OldColumn From) -> uint8_t {
    if (Columns[From].empty())
      return Fits = false;
    const char Byte = Columns[From].front();
    Columns[From].remove_prefix(1);
    return Byte;
  };
  for (Chunk &Each : Chunks) {
    uint8_t *Next = Each.Bytes.data(), *const End = Next + Each.Bytes.size();
    const auto Put = [&](unsigned Byte) {
      if (Next == End)
        Fits = false;
      else
        *Next++ = Byte;
      return Fits && Byte & 0x80;
    };
    while (Fits && Next != End) {
      const uint8_t Shape = Get(Shapes);
      if (Shape == ExitShape || Shape == EnterShape) {
        const unsigned Word =
            (Get(LowBytes) | Get(HighBytes) << 8) << Shape | Shape;
        Put(Word);
        Put(Word >> 8);
        for (int I = 0; Shape == EnterShape && I < 2; ++I)
          Put(Get(Shapes));
      } else if (Shape == RawShape) {
        while (Fits && Next != End)
          Put(Get(Shapes));
      } else if (Put(Shape); Shape == abi::AdvanceTag) {
        for (int I = 1; I < 8; ++I)
          Put(Get(OtherTimes));
      } else {
        Put(Get(Shapes));
        for (int Varint = 0; Varint <= Shape >> 3; ++Varint)
          while (Put(Get(Varint ? Shapes : OtherTimes)))
            ;
      }
    }
  }
  return Fits;
}

} // namespace instr
