#include "runtime/files/FileNames.h"

#include "runtime/core/AddressMap.h"
#include "runtime/core/ProcessFolder.h"
#include "runtime/sampling/FrameRule.h"

#include <fcntl.h>
#include <new>

namespace instr::rt {

constinit FileName NoFile;
std::atomic<FileName *> FileByDescriptor[MostKnownDescriptors];

namespace {

/// Past this many names, the files of a folder share the name `FOLDER/*`. Past
/// twice as many, all further ones share `*`.
constexpr uint32_t MostFileNames = 10000;
AddressMap<FileName> FilesByHash;
std::atomic<uint32_t> FileNameCount;

/// Null if the name is new, and there are `Most` already.
FileName *fileNamed(std::string_view Path, uint32_t Most) {
  const uint64_t Hash = abi::checksum(
      reinterpret_cast<const uint8_t *>(Path.data()), Path.size(), 0);
  for (uint64_t Key = Hash | 1;; Key += 2) {
    if (!FilesByHash.find(Key) && FileNameCount < Most) {
      const Critical Guard;
      if (void *Memory = FilesByHash.find(Key)
                             ? nullptr
                             : allocateForever(sizeof(FileName))) {
        FilesByHash.insert(Key, new (Memory) FileName{keepText(Path)});
        ++FileNameCount;
      }
    }
    if (FileName *Found = FilesByHash.find(Key); !Found || Found->Path == Path)
      return Found;
  }
}

FileName &fileInBuffer(PathBuffer &Buffer, size_t Size) {
  const std::string_view Path(Buffer, Size);
  const auto IsIn = [&](std::string_view Folder) {
    return Path.starts_with(Folder) &&
           (Size == Folder.size() || Path[Folder.size()] == '/');
  };
  if (!Path.starts_with('/') || IsIn("/proc") || IsIn("/sys") ||
      Path.starts_with("/memfd:") || (IsIn("/dev") && !IsIn("/dev/shm")))
    return NoFile;
  if (FileName *Own = fileNamed(Path, MostFileNames))
    return *Own;
  const size_t Star = std::min(Path.rfind('/') + 1, sizeof Buffer - 1);
  Buffer[Star] = '*';
  FileName *Shared = fileNamed({Buffer, Star + 1}, 2 * MostFileNames);
  Shared = Shared ? Shared : fileNamed("*", UINT32_MAX);
  return Shared ? *Shared : NoFile;
}

/// Returns the size of what it has put into the buffer; 0 on failure.
size_t readPathOf(int Descriptor, PathBuffer &Buffer) {
  if (Descriptor == AT_FDCWD)
    return std::max(sys(SYS_getcwd, Buffer, sizeof Buffer) - 1, 0L);
  char Link[32];
  TextBuilder(Link, sizeof Link)
      << "/proc/self/fd/" << uint64_t{static_cast<unsigned>(Descriptor)};
  return std::max(sys(SYS_readlinkat, AT_FDCWD, Link, Buffer, sizeof Buffer),
                  0L);
}

} // namespace

uint32_t FileName::id() {
  if (__atomic_load_n(&DefinedIn, __ATOMIC_ACQUIRE) == Generation)
    return Id;
  static uint32_t Count, CountedIn;
  const Critical Guard;
  if (DefinedIn != Generation && openProcess()) {
    Id = Count = CountedIn == Generation ? Count + 1 : 1;
    CountedIn = Generation;
    define(abi::PathDef{Id, Path});
    __atomic_store_n(&DefinedIn, Generation, __ATOMIC_RELEASE);
  }
  return isRecording() ? Id : 0;
}

FileName &fileAtPath(int Folder, const char *Path, PathBuffer &Buffer) {
  uintptr_t Ignored = 0;
  if (!StackReader(0).read(reinterpret_cast<uintptr_t>(Path) & -sizeof Ignored,
                           Ignored))
    return NoFile;
  size_t Size = *Path == '/' ? 0 : readPathOf(Folder, Buffer);
  if (*Path != '/' && !Size)
    return NoFile;
  Size -= Size == 1;
  // Part by part, less the parts that say nothing.
  for (std::string_view Rest = Path; !Rest.empty();) {
    const std::string_view Part(Rest.data(),
                                std::min(Rest.find('/'), Rest.size()));
    Rest.remove_prefix(std::min(Part.size() + 1, Rest.size()));
    if (Part.empty() || Part == "." || Size + Part.size() >= sizeof Buffer)
      continue;
    Buffer[Size++] = '/';
    Size = std::copy(Part.begin(), Part.end(), Buffer + Size) - Buffer;
  }
  if (!Size)
    Buffer[Size++] = '/';
  return fileInBuffer(Buffer, Size);
}

FileName &findFileOf(int Descriptor, PathBuffer &Buffer) {
  const size_t Size = Descriptor < 0 ? 0 : readPathOf(Descriptor, Buffer);
  // It may be closed now, and be opened by a call that we do not see.
  if (!Size)
    return NoFile;
  FileName &Found = fileInBuffer(Buffer, Size);
  setFileOf(Descriptor, &Found);
  return Found;
}

} // namespace instr::rt
