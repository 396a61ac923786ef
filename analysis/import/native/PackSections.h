// The sections of a pack, which is a whole trace in one file.
// docs/trace-format.md is the specification.
#ifndef INSTR_ANALYSIS_IMPORT_NATIVE_PACKSECTIONS_H
#define INSTR_ANALYSIS_IMPORT_NATIVE_PACKSECTIONS_H

#include "analysis/base/InputFile.h"
#include "analysis/import/native/StreamReader.h"

#include <span>

namespace instr {

inline constexpr std::string_view PackMagic{"instr-pack\x1a\n", 12};

enum class SectionKind : uint32_t {
  Anchor = 1,
  Outcomes = 2,
  Process = 3,
  Symbols = 4,
  /// These two are of formats 1 and 2, and no longer written.
  OldChunks = 5,
  OldWindow = 6,
  End = 7,
  Sources = 8,
  Chunks = 9,
  Window = 10
};

bool hasEvents(SectionKind Kind);

/// One zstd frame follows it, and perhaps one of padding.
struct SectionHeader {
  SectionKind Kind;
  /// Counts the `Process` sections from 0.
  uint32_t Process, Thread;
  uint32_t StoredSize, Size;
};

/// The header and the frame. Each part gets codes of its own. `EventBytes` is
/// the size of the chunks that a reader will make of them.
std::string makeSection(SectionKind Kind, uint32_t Process, uint32_t Thread,
                        std::span<const std::string> Parts,
                        size_t EventBytes = 0);
/// Nothing if it is cut short, damaged, too large or compressed too well.
std::optional<std::string> readSection(const InputFile &In, uint64_t Offset);

/// A section's fields are numbers, as varints, and texts behind their lengths.
void putNumber(std::string &Out, uint64_t Value);
void putText(std::string &Out, std::string_view Text);
class SectionReader {
public:
  explicit SectionReader(std::string_view Bytes) : Rest(Bytes) {}
  /// Past the end, these give 0 and "".
  uint64_t number() {
    const auto *First = reinterpret_cast<const uint8_t *>(Rest.data());
    uint64_t Value = 0;
    const uint8_t *Next = abi::getVarint(First, First + Rest.size(), Value);
    take(Next ? Next - First : UINT64_MAX);
    return Next ? Value : 0;
  }
  uint8_t byte() {
    const std::string_view Taken = take(1);
    return Taken.empty() ? 0 : Taken[0];
  }
  std::string_view text() { return take(number()); }
  std::string_view take(uint64_t Size) {
    if (Size > Rest.size()) [[unlikely]] {
      HasFailed = true;
      return Rest = Rest.substr(Rest.size());
    }
    const std::string_view Taken(Rest.data(), Size);
    Rest.remove_prefix(Size);
    return Taken;
  }
  std::string_view rest() { return take(Rest.size()); }
  bool failed() const { return HasFailed; }
  bool empty() const { return Rest.empty(); }
  bool tookAll() const { return empty() && !failed(); }

private:
  std::string_view Rest;
  bool HasFailed = false;
};

struct PackedChunks {
  std::vector<Chunk> Chunks;
  /// It is the stream's window, if that has any events.
  bool IsLast = false;
  /// What was found wrong with the stream after these.
  std::string Fault;
};
std::string packChunks(uint32_t Process, uint32_t Thread,
                       const PackedChunks &Some);
std::unique_ptr<ChunkReader> readPackedStream(const StreamSnapshot &Stream);

} // namespace instr

#endif
