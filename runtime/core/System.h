// System calls, made directly. libc's wrappers set errno, are cancellation
// points, and may be replaced by instrumented ones.
#ifndef INSTR_RUNTIME_CORE_SYSTEM_H
#define INSTR_RUNTIME_CORE_SYSTEM_H

#include "runtime/core/Arch.h"

#include <atomic>
#include <cstddef>
#include <string_view>
#include <sys/syscall.h>

/// For what adapters, which are libraries of their own, use of the core.
#define INSTR_EXPORT __attribute__((visibility("default")))

namespace instr::rt {

/// Returns the negated errno on failure.
template <class... Args> long sys(long Number, Args... Arguments) {
  return arch::syscall(Number, (long)Arguments...);
}

/// Orders the stores around it as a signal handler or a reader of the file
/// sees them.
inline void keepOrder() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  arch::orderStores();
}

/// Zeroed pages, or null.
INSTR_EXPORT void *mapMemory(size_t Size);
INSTR_EXPORT void unmapMemory(void *Memory, size_t Size);
/// Moves the pages if it must; null, with the old ones intact, on failure.
void *growMemory(void *Memory, size_t OldSize, size_t NewSize);

/// A file that is open for one operation. The runtime holds no descriptor in
/// between, since programs close them, count them and run out of them.
class File {
public:
  File(const char *Path, int Flags);
  File(const File &) = delete;
  File &operator=(const File &) = delete;
  ~File();

  long descriptor() const { return Descriptor; }
  /// Each of these returns 0 or an errno, that of opening included.
  int error() const {
    return Descriptor < 0 ? static_cast<int>(-Descriptor) : 0;
  }
  int writeAt(uint64_t Offset, const void *Data, size_t Size) const;
  /// Gives that many bytes disk blocks.
  int reserve(size_t Size, uint64_t Offset = 0) const;
  /// Reads up to `Size` bytes.
  std::string_view read(char *Buffer, size_t Size, uint64_t Offset = 0) const;

private:
  long Descriptor;
};

class SpinLock {
public:
  void lock() {
    while (Held.exchange(true, std::memory_order_acquire))
      sys(SYS_sched_yield);
  }
  void unlock() { Held.store(false, std::memory_order_release); }

private:
  std::atomic<bool> Held{false};
};

/// Builds a zero-terminated text in the caller's buffer, cutting it if need be.
class INSTR_EXPORT TextBuilder {
public:
  TextBuilder(char *Buffer, size_t Size) : Buffer(Buffer), Room(Size - 1) {
    *Buffer = 0;
  }
  TextBuilder &operator<<(std::string_view Text);
  TextBuilder &operator<<(uint64_t Number);
  std::string_view text() const { return {Buffer, Length}; }

private:
  char *Buffer;
  size_t Room, Length = 0;
};

} // namespace instr::rt

#endif
