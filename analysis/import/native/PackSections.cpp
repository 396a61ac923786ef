#include "analysis/import/native/PackSections.h"

#include "analysis/base/Error.h"
#include "analysis/import/native/PackColumns.h"

#include <algorithm>
#include <memory>
#include <zstd.h>

namespace instr {

namespace {

uint32_t largestSection(SectionKind Kind) {
  return Kind == SectionKind::Process   ? 384 << 20
         : Kind == SectionKind::Symbols ? 256 << 20
                                        : 8 << 20;
}

/// With its header. So a small file cannot make a reader take much memory.
size_t leastStored(SectionKind Kind, size_t Size) {
  return Size / (hasEvents(Kind) ? 64 : 16);
}

/// Whether a reader may make that many bytes of the section.
bool isWithinLimits(const SectionHeader &Header, uint64_t Size) {
  return Size <= largestSection(Header.Kind) &&
         sizeof Header + Header.StoredSize >= leastStored(Header.Kind, Size);
}

/// Appends a frame that zstd skips.
void padTo(std::string &Section, size_t Least) {
  if (Section.size() >= Least)
    return;
  const uint32_t Frame[] = {ZSTD_MAGIC_SKIPPABLE_START,
                            static_cast<uint32_t>(Least - Section.size())};
  Section.append(reinterpret_cast<const char *>(Frame), sizeof Frame)
      .append(Frame[1], 0);
}

} // namespace

bool hasEvents(SectionKind Kind) {
  return Kind == SectionKind::Chunks || Kind == SectionKind::Window ||
         Kind == SectionKind::OldChunks || Kind == SectionKind::OldWindow;
}

std::string makeSection(SectionKind Kind, uint32_t Process, uint32_t Thread,
                        std::span<const std::string> Parts, size_t EventBytes) {
  size_t Size = 0;
  for (const std::string &Part : Parts)
    Size += Part.size();
  if (Size > largestSection(Kind))
    throw Error("a part of the trace has {} MiB, and a pack takes at most {} "
                "MiB of that kind",
                Size >> 20, largestSection(Kind) >> 20);
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)>
      Context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_reset(Context.get(), ZSTD_reset_session_only);
  // Sources are compressed while the program runs, and again at its end.
  ZSTD_CCtx_setParameter(Context.get(), ZSTD_c_compressionLevel,
                         Kind == SectionKind::Sources ? 1 : 5);
  // Times are noise, in which a short match costs more than it saves.
  ZSTD_CCtx_setParameter(Context.get(), ZSTD_c_minMatch,
                         hasEvents(Kind) ? 7 : 0);
  ZSTD_CCtx_setParameter(Context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setPledgedSrcSize(Context.get(), Size);
  std::string Section(
      sizeof(SectionHeader) + ZSTD_compressBound(Size) + 16 * Parts.size(), 0);
  ZSTD_outBuffer Out{Section.data(), Section.size(), sizeof(SectionHeader)};
  for (const std::string &Part : Parts) {
    ZSTD_inBuffer In{Part.data(), Part.size(), 0};
    if (const size_t Left = ZSTD_compressStream2(
            Context.get(), &Out, &In,
            &Part == &Parts.back() ? ZSTD_e_end : ZSTD_e_flush))
      throw Error("zstd has failed: {}", ZSTD_getErrorName(Left));
  }
  Section.resize(Out.pos);
  padTo(Section, leastStored(Kind, std::max(Size, EventBytes)));
  const SectionHeader Header{
      Kind, Process, Thread,
      static_cast<uint32_t>(Section.size() - sizeof Header),
      static_cast<uint32_t>(Size)};
  memcpy(Section.data(), &Header, sizeof Header);
  return Section;
}

std::optional<std::string> readSection(const InputFile &In, uint64_t Offset) {
  SectionHeader Header{};
  if (!In.readWhole(Offset, Header) || !isWithinLimits(Header, Header.Size) ||
      Header.StoredSize > In.size() - Offset ||
      Header.StoredSize > largestSection(Header.Kind) + (4 << 20))
    return std::nullopt;
  std::string Stored(Header.StoredSize, 0);
  Stored.resize(In.read(Offset + sizeof Header, Stored.data(), Stored.size()));
  if (ZSTD_getFrameContentSize(Stored.data(), Stored.size()) != Header.Size)
    return std::nullopt;
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)>
      Context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string Bytes(Header.Size, 0);
  if (ZSTD_decompressDCtx(Context.get(), Bytes.data(), Bytes.size(),
                          Stored.data(), Stored.size()) != Bytes.size())
    return std::nullopt;
  return Bytes;
}

void putNumber(std::string &Out, uint64_t Value) {
  uint8_t Bytes[abi::MaxVarintSize];
  Out.append(Bytes, abi::putVarint(Bytes, Value));
}

void putText(std::string &Out, std::string_view Text) {
  putNumber(Out, Text.size());
  Out += Text;
}

std::string packChunks(uint32_t Process, uint32_t Thread,
                       const PackedChunks &Some) {
  std::vector<std::string> Parts = splitIntoColumns(Some.Chunks);
  std::string List;
  putText(List, Some.Fault);
  putNumber(List, Some.Chunks.size());
  size_t EventBytes = 0;
  for (const Chunk &Each : Some.Chunks) {
    for (const uint64_t Field :
         {Each.BaseTicks, uint64_t{Each.Preamble}, Each.Bytes.size()})
      putNumber(List, Field);
    EventBytes += Each.Bytes.size();
  }
  Parts.insert(Parts.begin(), List);
  return makeSection(Some.IsLast ? SectionKind::Window : SectionKind::Chunks,
                     Process, Thread, Parts, EventBytes);
}

namespace {

PackedChunks readPackedChunks(const std::filesystem::path &Pack,
                              uint64_t Offset) {
  const InputFile File(Pack);
  SectionHeader Header{};
  File.readWhole(Offset, Header);
  const std::string Bytes = readSection(File, Offset).value_or("");
  SectionReader In(Bytes);
  const bool IsOld = Header.Kind == SectionKind::OldChunks ||
                     Header.Kind == SectionKind::OldWindow;
  PackedChunks Found{{},
                     Header.Kind ==
                         (IsOld ? SectionKind::OldWindow : SectionKind::Window),
                     std::string(In.text())};
  constexpr uint64_t MostChunks = 64;
  Found.Chunks.resize(std::min(In.number(), MostChunks));
  uint64_t EventBytes = 0;
  bool Fits = true;
  for (Chunk &Each : Found.Chunks) {
    Each = {In.number(), static_cast<uint32_t>(In.number()), Found.IsLast, {}};
    const uint64_t Size = std::min<uint64_t>(In.number(), UINT32_MAX);
    EventBytes += Size;
    Fits &= isWithinLimits(Header, EventBytes);
    Each.Bytes.resize(Fits ? Size : 0);
  }
  if (!Fits || !(IsOld ? joinOldColumns : joinColumns)(In, Found.Chunks) ||
      In.failed())
    return {{},
            true,
            File.fault().empty()
                ? fmt::format("is damaged or cut short at byte {} of the pack",
                              Offset)
                : File.fault()};
  return Found;
}

class PackReader final : public ChunkReader {
public:
  explicit PackReader(const StreamSnapshot &Stream) : ChunkReader(Stream) {}
  bool next() override;

private:
  /// The places that have been read; and what is left of the last, last first.
  uint64_t Count = 0;
  std::vector<Chunk> Ahead;
  bool Done = false;
};

bool PackReader::next() {
  if (!Stream.WithChunks && !Count && !Stream.Places.empty())
    Count = Stream.Places.size() - 1;
  while (Ahead.empty() && !Done && Fault.empty()) {
    PackedChunks Next;
    if (Count == Stream.Places.size())
      Next.Fault = "is truncated: the pack ends before it does";
    else
      Next = readPackedChunks(Stream.Store, Stream.Places[Count++]);
    Done = Next.IsLast;
    Fault = Next.Fault;
    if (Next.IsLast ? Stream.WithWindow : Stream.WithChunks)
      Ahead.assign(std::make_move_iterator(Next.Chunks.rbegin()),
                   std::make_move_iterator(Next.Chunks.rend()));
  }
  if (Ahead.empty()) {
    Current = {};
    return false;
  }
  Current = std::move(Ahead.back());
  Ahead.pop_back();
  return true;
}

} // namespace

std::unique_ptr<ChunkReader> readPackedStream(const StreamSnapshot &Stream) {
  return std::make_unique<PackReader>(Stream);
}

} // namespace instr
