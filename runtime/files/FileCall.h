// Records one of the program's calls on a file.
//
// A call gets a frame of its own, unless calls come so fast that they would
// flood the trace. Those are held back, and summed by call stack, file and
// size. Each sum becomes one frame, as long as its calls were together, when
// the thread has another record to write or the sums are 10 ms old.
#ifndef INSTR_RUNTIME_FILES_FILECALL_H
#define INSTR_RUNTIME_FILES_FILECALL_H

#include "abi/EventFields.h"
#include "runtime/files/FileNames.h"

#include <sys/types.h>

namespace instr::rt {

/// A function of libc's, under the name that reports give it.
struct FileFunction {
  const char *Name;
  abi::FileOperation Operation;
};

/// A path, in the folder of a descriptor or in AT_FDCWD.
struct PathInFolder {
  int Folder;
  const char *Path;
};

struct ThreadFiles;
struct CallSource;

/// It is made just before the real call, and told its result.
class FileCall {
public:
  /// `Asked` is the size that the call asks for, if it is known.
  FileCall(const FileFunction &Function, int Descriptor, size_t Asked,
           const void *Caller);
  FileCall(const FileFunction &Function, PathInFolder At, const void *Caller);
  FileCall(const FileCall &) = delete;
  FileCall &operator=(const FileCall &) = delete;

  /// Null unless the call is of interest, and then perhaps `NoFile`.
  FileName *file() const { return File; }
  void finish(uint64_t Bytes = 0) {
    if (Start)
      record(Bytes);
  }

private:
  void begin(ThreadFiles &Own, bool IsSmall, bool IsStandardStream,
             const void *Caller);
  bool holdBack(ThreadFiles &Own, bool IsSmall, const void *Caller);
  void record(uint64_t Bytes);
  bool addToSums(ThreadFiles &Own, uint64_t Bytes);
  uintptr_t sp() const { return reinterpret_cast<uintptr_t>(this); }

  const FileFunction &Function;
  FileName *File = nullptr;
  /// Null unless it began held back.
  CallSource *Source = nullptr;
  /// When it began; or `Untimed`; or 0 if it is not recorded.
  uint64_t Start = 0;
  /// Among the thread's calls.
  uint64_t Number = 0;
};

/// A call that moves data, and returns the bytes.
[[gnu::always_inline]] inline ssize_t transfer(const FileFunction &Function,
                                               int Descriptor, size_t Asked,
                                               const void *Caller, auto Call) {
  if (knownFileOf(Descriptor) == &NoFile)
    return Call();
  FileCall Recorded(Function, Descriptor, Asked, Caller);
  const ssize_t Result = Call();
  Recorded.finish(Result < 0 ? 0 : Result);
  return Result;
}

/// Any other call on a descriptor.
[[gnu::always_inline]] inline auto onDescriptor(const FileFunction &Function,
                                                int Descriptor,
                                                const void *Caller, auto Call) {
  if (knownFileOf(Descriptor) == &NoFile)
    return Call();
  FileCall Recorded(Function, Descriptor, 0, Caller);
  const auto Result = Call();
  Recorded.finish();
  return Result;
}

/// Writes the sums if they stand for many calls, which a crash would else lose.
void afterClose();

/// The closing of a descriptor that was never used is not recorded.
inline int closeFile(int Descriptor, const void *Caller, auto Call) {
  static constexpr FileFunction Close{"close", abi::FileOperation::Meta};
  const FileName *Known = knownFileOf(Descriptor);
  if (!Known || Known == &NoFile) {
    setFileOf(Descriptor, nullptr);
    return Call();
  }
  FileCall Recorded(Close, Descriptor, 0, Caller);
  setFileOf(Descriptor, nullptr);
  const int Result = Call();
  Recorded.finish();
  afterClose();
  return Result;
}

/// In Streams.cpp. Makes stdio's own system calls come here.
void watchStreams();

} // namespace instr::rt

#endif
