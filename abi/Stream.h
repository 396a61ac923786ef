// The container that holds a thread's events or a process's definitions.
//
//   StreamHeader | window (WindowSize bytes) | chunk | chunk | ...
//
// The writer maps the header and the window. It stores a record in the window
// and then raises `Window.Used`, so a record is either whole or absent however
// the process ends. A full window is appended, with the header, as a chunk
// and used again: the window holds the newest bytes although it comes first in
// the file. Chunks have one size, because the kernel takes aligned blocks
// fastest. docs/trace-format.md is the specification.
#ifndef INSTR_ABI_STREAM_H
#define INSTR_ABI_STREAM_H

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace instr::abi {

inline constexpr uint32_t FormatVersion = 3;
inline constexpr char AnchorFile[] = "anchor";
inline constexpr char AnchorMagic[] = "instr-trace";
inline constexpr char OutcomeFile[] = "outcome";
/// Has copies of the user's binaries, and a file with their symbols and
/// sources.
inline constexpr char CodeFolder[] = "code", CodeFile[] = "symbols";
inline constexpr char ProcessPrefix[] = "process-";
/// A process that cannot begin its folder leaves an empty file in its place,
/// whose name ends in this and the errno.
inline constexpr char FailureInfix[] = "-failed-";
inline constexpr char DefinitionsFile[] = "definitions";
inline constexpr char ThreadPrefix[] = "thread-";
inline constexpr uint64_t StreamMagic = 0x0a1a0072'74736e69; // "instr\0\x1a\n"

/// The event clock and CLOCK_MONOTONIC at one instant.
struct ClockPair {
  uint64_t Ticks;
  uint64_t Nanoseconds;
};

struct ChunkHeader {
  /// Where in the file this chunk lies, or for the window, where it will lie.
  uint64_t Offset;
  /// The time that the first record's delta counts from.
  uint64_t BaseTicks;
  ClockPair Clock;
  uint32_t Used;
  /// `Checksum` covers this many bytes; all of them except in an open window.
  uint32_t Summed;
  uint64_t Checksum;
};

enum class StopReason : uint32_t { None = 0, SystemError = 1 };

inline constexpr uint32_t NoSaver = UINT32_MAX;

struct StreamHeader {
  uint64_t Magic;
  uint32_t Version;
  uint32_t WindowSize;
  /// The end of the last whole chunk. While it differs from `Window.Offset`,
  /// the window has been appended already and is to be ignored.
  uint64_t End;
  /// Thread streams: when the thread ended, or 0.
  uint64_t ClosedTicks;
  /// Definition streams: what the process failed to record. These live in the
  /// mapped header so that a full disk cannot hide them.
  uint64_t DroppedEvents;
  uint64_t StoppedTicks;
  StopReason Stopped;
  uint32_t StoppedErrno;
  /// Thread streams: the index in the file's name.
  uint32_t Thread;
  /// The window begins with this many bytes of records that only restore the
  /// thread's state, for a reader that lacks the chunk before.
  uint32_t Preamble;
  /// Definition streams: forked descendants that could not make their folders.
  uint32_t LostChildren;
  /// Not 0 while the file's window may lag behind the writer's: the pid of the
  /// process that copies the one to the other, or `NoSaver`.
  uint32_t Saver;
  uint64_t Reserved;
  ChunkHeader Window;
};
static_assert(sizeof(ChunkHeader) == 48 && sizeof(StreamHeader) == 128);

/// Fletcher's sums over 64-bit words: about a cycle per word.
inline uint64_t checksum(const uint8_t *Data, size_t Size, uint64_t BaseTicks) {
  uint64_t Sum = BaseTicks + Size, SumOfSums = 0;
  size_t I = 0;
  for (; I + 8 <= Size; I += 8) {
    uint64_t Word;
    memcpy(&Word, Data + I, 8);
    Sum += Word;
    SumOfSums += Sum;
  }
  for (; I < Size; ++I) {
    Sum += Data[I];
    SumOfSums += Sum;
  }
  return Sum ^ (SumOfSums << 32 | SumOfSums >> 32);
}

inline constexpr size_t MaxVarintSize = 10;

inline uint8_t *putVarint(uint8_t *Out, uint64_t Value) {
  for (; __builtin_expect(Value >= 0x80, 0); Value >>= 7)
    *Out++ = static_cast<uint8_t>(Value | 0x80);
  *Out++ = static_cast<uint8_t>(Value);
  return Out;
}

/// Returns the next byte to read, or null if the number is not whole.
inline const uint8_t *getVarint(const uint8_t *In, const uint8_t *End,
                                uint64_t &Value) {
  if (In < End && *In < 0x80) [[likely]] {
    Value = *In;
    return In + 1;
  }
  Value = 0;
  for (unsigned Shift = 0; In < End && Shift < 64; Shift += 7) {
    const uint8_t Byte = *In++;
    Value |= uint64_t{Byte & 0x7fU} << Shift;
    if (Byte < 0x80)
      return In;
  }
  return nullptr;
}

} // namespace instr::abi

#endif
