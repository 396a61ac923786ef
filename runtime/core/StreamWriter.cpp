#include "runtime/core/StreamWriter.h"

#include "abi/Totals.h"
#include "runtime/core/Clock.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <fcntl.h>
#include <mutex>
#include <sys/mman.h>

namespace instr::rt {

namespace {

void sumWindow(abi::StreamHeader &Header) {
  abi::ChunkHeader &Window = Header.Window;
  const uint32_t Used = __atomic_load_n(&Window.Used, __ATOMIC_ACQUIRE);
  Window.Checksum = abi::checksum(windowOf(&Header), Used, Window.BaseTicks);
  keepOrder();
  Window.Summed = Used;
}

/// Starts writing a long stream's recent chunks to disk, and drops from the
/// page cache those that have got there, so that the same few pages serve
/// again. Else a trace would fill the job's memory; and in a virtual machine,
/// touching a fresh page costs as much as recording the calls that fill it.
void recyclePages(const File &Out, uint64_t End) {
  constexpr uint64_t Step = 4 << 20, Reach = 8 * Step;
  if (End % Step)
    return;
  const uint64_t From = End > Reach ? End - Reach : MappingSize;
  sys(SYS_fadvise64, Out.descriptor(), From, End - From, POSIX_FADV_DONTNEED);
}

} // namespace

int StreamWriter::create(std::string_view Folder, std::string_view Name,
                         uint64_t BaseTicks) {
  Path = static_cast<char *>(mapMemory(PATH_MAX));
  if (!Path)
    return ENOMEM;
  TextBuilder(Path, PATH_MAX) << Folder << "/" << Name;
  const File Out(Path, O_RDWR | O_CREAT | O_EXCL);
  // A store into a hole of a full disk would raise SIGBUS.
  if (const int Error = Out.reserve(MappingSize)) {
    sys(SYS_unlinkat, AT_FDCWD, Path, 0);
    return Error;
  }
  const long Mapped = sys(SYS_mmap, 0, MappingSize, PROT_READ | PROT_WRITE,
                          MAP_SHARED, Out.descriptor(), 0);
  Shared = Mapped >= 0;
  Sealed = HasChunks = false;
  Header = static_cast<abi::StreamHeader *>(
      Shared ? reinterpret_cast<void *>(Mapped) : mapMemory(MappingSize));
  if (!Header)
    return ENOMEM;
  Header->Version = abi::FormatVersion;
  Header->WindowSize = WindowSize;
  Header->End = Header->Window.Offset = MappingSize;
  Header->Window.BaseTicks = BaseTicks;
  Header->Window.Clock = readClockPair();
  keepOrder();
  Header->Magic = abi::StreamMagic;
  return publishHeader(Out);
}

int StreamWriter::publishHeader(const File &Out) const {
  return Shared ? 0
                : Out.writeAt(0, Header, sizeof *Header + Header->Window.Used);
}

int StreamWriter::publish() const {
  return Shared || Sealed ? 0 : publishHeader(File(Path, O_WRONLY));
}

void StreamWriter::emptyWindow(uint64_t NextBaseTicks) {
  abi::ChunkHeader &Window = Header->Window;
  Window.Summed = 0;
  keepOrder();
  Window.Used = 0;
  keepOrder();
  Window.BaseTicks = NextBaseTicks;
  Window.Clock = readClockPair();
}

int StreamWriter::moveWindow(const File &Out, uint64_t At,
                             uint64_t NextBaseTicks) {
  if (Sealed)
    return ESHUTDOWN;
  sumWindow(*Header);
  if (const int Error = Out.writeAt(At, Header, MappingSize))
    return Error;
  // From the first of these stores to the last, readers ignore the window.
  Header->End += MappingSize;
  keepOrder();
  emptyWindow(NextBaseTicks);
  keepOrder();
  Header->Window.Offset = Header->End;
  return publish();
}

int StreamWriter::flush(uint64_t NextBaseTicks) {
  const std::lock_guard Guard(Busy);
  const File Out(Path, O_WRONLY);
  HasChunks = true;
  const int Error = moveWindow(Out, Header->End, NextBaseTicks);
  recyclePages(Out, Header->End);
  return Error;
}

int StreamWriter::flushToRing(uint64_t Slot, uint64_t NextBaseTicks) {
  const std::lock_guard Guard(Busy);
  static char Ring[PATH_MAX];
  const std::string_view Own = Path;
  TextBuilder(Ring, sizeof Ring)
      << std::string_view(Own.data(), Own.rfind('/') + 1) << abi::RingFile;
  const File Out(Ring, O_WRONLY | O_CREAT);
  const int Error = moveWindow(Out, Slot * MappingSize, NextBaseTicks);
  recyclePages(Out, (Slot + 1) * MappingSize);
  return Error;
}

void StreamWriter::discard(uint64_t NextBaseTicks) {
  const std::lock_guard Guard(Busy);
  emptyWindow(NextBaseTicks);
}

abi::StreamHeader StreamWriter::copyWindow(uint64_t Offset, size_t From,
                                           uint8_t *Into) {
  const std::lock_guard Guard(Busy);
  abi::StreamHeader Copy = *Header;
  const uint32_t Used = Copy.Window.Used =
      __atomic_load_n(&Header->Window.Used, __ATOMIC_ACQUIRE);
  if (Offset == Copy.End && From < Used)
    std::copy(windowOf(Header) + From, windowOf(Header) + Used, Into + From);
  return Copy;
}

int StreamWriter::append(const void *Data, size_t Size) {
  for (const auto *Next = static_cast<const uint8_t *>(Data); Size;) {
    if (Header->Window.Used == WindowSize)
      if (const int Error = flush(0))
        return Error;
    const size_t Part = std::min(Size, WindowSize - Header->Window.Used);
    std::copy_n(Next, Part, windowOf(Header) + Header->Window.Used);
    keepOrder();
    Header->Window.Used += Part;
    Next += Part;
    Size -= Part;
  }
  // Events that reach the disk must find their definitions there.
  return publish();
}

bool StreamWriter::remapPrivately() {
  return sys(SYS_mmap, Header, MappingSize, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) >= 0;
}

void StreamWriter::seal(bool DropsWindow) {
  const std::lock_guard Guard(Busy);
  if (!Header || Sealed)
    return;
  Sealed = true;
  sumWindow(*Header);
  const File Out(Path, O_RDWR);
  publishHeader(Out);
  if (HasChunks || !remapPrivately())
    return;
  // A stream that never filled its window gives the rest of it back.
  abi::StreamHeader Final{};
  if (Out.read(reinterpret_cast<char *>(&Final), sizeof Final).size() !=
      sizeof Final)
    return;
  if (DropsWindow) {
    Final.Window.Used = Final.Window.Summed = 0;
    Out.writeAt(0, &Final, sizeof Final);
  }
  sys(SYS_ftruncate, Out.descriptor(), sizeof Final + Final.Window.Used);
}

void StreamWriter::detach() {
  if (Header)
    remapPrivately();
  Header = nullptr;
  Busy.unlock();
}

void StreamWriter::release() {
  unmapMemory(Header, MappingSize);
  unmapMemory(Path, PATH_MAX);
  Header = nullptr;
  Path = nullptr;
}

} // namespace instr::rt
