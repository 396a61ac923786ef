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
};

StreamSnapshot takeSnapshot(const std::filesystem::path &Path);

/// Gives a stream's chunks in order. It holds no file open between them, so any
/// number of streams can be read at once.
class ChunkReader {
public:
  explicit ChunkReader(const StreamSnapshot &Stream);

  /// False at the end, and after a fault. The whole records of a chunk that is
  /// cut short are still given.
  bool next();
  const std::vector<uint8_t> &bytes() const { return Bytes; }
  uint64_t baseTicks() const { return BaseTicks; }
  const std::string &fault() const { return Fault; }

private:
  void readAppended(int File);
  void readWindow(int File);
  void accept(const abi::ChunkHeader &Chunk);

  const StreamSnapshot &Stream;
  uint64_t Offset, BaseTicks = 0;
  bool Done;
  std::vector<uint8_t> Bytes;
  std::string Fault;
};

} // namespace instr

#endif
