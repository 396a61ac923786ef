// Knows the file that a path or a descriptor stands for.
#ifndef INSTR_RUNTIME_FILES_FILENAMES_H
#define INSTR_RUNTIME_FILES_FILENAMES_H

#include "runtime/core/System.h"

#include <climits>

namespace instr::rt {

/// There is one for each path, which is never freed.
struct FileName {
  std::string_view Path;
  /// The id is good only in that `Generation`.
  uint32_t Id = 0, DefinedIn = 0;
  /// MPI-IO has used it, and may go on with that inside any call of MPI's.
  bool IsOfMpiIo = false;

  /// Defines it if need be; 0 if recording has stopped.
  uint32_t id();
};
/// Stands for pipes, sockets, devices and the kernel's own files, whose calls
/// are not recorded.
extern FileName NoFile;

/// Space to put a path together in, for which the stack may be too small.
using PathBuffer = char[PATH_MAX];

/// `Folder` is a descriptor or AT_FDCWD. The path may be a bad pointer.
FileName &fileAtPath(int Folder, const char *Path, PathBuffer &Buffer);
/// Asks the kernel, and remembers the answer.
FileName &findFileOf(int Descriptor, PathBuffer &Buffer);

inline constexpr unsigned MostKnownDescriptors = 1 << 16;
extern std::atomic<FileName *> FileByDescriptor[MostKnownDescriptors];

/// Null if it is not known.
inline FileName *knownFileOf(int Descriptor) {
  return static_cast<unsigned>(Descriptor) < MostKnownDescriptors
             ? FileByDescriptor[Descriptor].load(std::memory_order_acquire)
             : nullptr;
}
/// Null forgets it.
inline void setFileOf(int Descriptor, FileName *File) {
  if (static_cast<unsigned>(Descriptor) < MostKnownDescriptors &&
      knownFileOf(Descriptor) != File)
    FileByDescriptor[Descriptor].store(File, std::memory_order_release);
}

} // namespace instr::rt

#endif
