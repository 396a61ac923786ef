// Reads one file in the format of abi/Stream.h, also while it is being written.
#ifndef INSTR_ANALYSIS_READER_STREAMREADER_H
#define INSTR_ANALYSIS_READER_STREAMREADER_H

#include "abi/Stream.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace instr {

/// A stream as it stood at one moment. What is written later is not read.
struct StreamSnapshot {
  std::filesystem::path Path;
  abi::StreamHeader Header{};
  uint64_t FileSize = 0;
  /// Why nothing can be read, as the end of a sentence about the file; or "".
  std::string Fault;

  /// Its chunks follow its window, or else lie in the file `Store`, at
  /// `Places`. In a pack the last place has the window.
  enum class Layout : uint8_t {
    Appended,
    InRing,
    Packed
  } Lies = Layout::Appended;
  std::filesystem::path Store;
  std::vector<uint64_t> Places;
  /// If its first chunks are gone: when those that are left begin.
  uint64_t KeptFromTicks = 0;
  /// The parts to read.
  bool WithChunks = true, WithWindow = true;
  /// The bytes of its window that the totals have already.
  uint64_t FoldedBytes = 0;
};

StreamSnapshot takeSnapshot(const std::filesystem::path &Path);
/// As the end of a sentence about the file; or "".
std::string checkHeader(const abi::StreamHeader &H);

struct Chunk {
  uint64_t BaseTicks = 0;
  uint32_t Preamble = 0;
  bool IsWindow = false;
  std::vector<uint8_t> Bytes;
};

/// Gives a stream's chunks in order. It holds no file open between them, so any
/// number of streams can be read at once.
class ChunkReader {
public:
  explicit ChunkReader(const StreamSnapshot &Stream)
      : Stream(Stream), Fault(Stream.Fault) {}

  /// False at the end, and after a fault. The whole records of a chunk that is
  /// cut short are still given.
  bool next();
  const Chunk &chunk() const { return Current; }
  const std::string &fault() const { return Fault; }

private:
  bool nextPacked();
  void readAppended(uint64_t Offset);
  void readWindow();
  void accept(const abi::StreamHeader &Of, uint64_t At);

  const StreamSnapshot &Stream;
  /// The chunks, or the places in a pack, that have been read.
  uint64_t Count = 0;
  bool Done = false;
  Chunk Current;
  /// Of a pack: what is left of its last place, last first.
  std::vector<Chunk> Ahead;
  std::string Fault;
};

} // namespace instr

#endif
