#include "analysis/base/Spool.h"

#include "analysis/base/Error.h"

#include <atomic>
#include <cstring>
#include <fcntl.h>
#include <mutex>
#include <unistd.h>

namespace instr {

namespace {

/// It has no name, so it goes with the process however that ends.
class SpillFile {
public:
  uint64_t take() {
    const std::lock_guard Guard(Lock);
    if (Descriptor < 0) {
      // /tmp is often in memory.
      const char *Chosen = getenv("TMPDIR");
      Folder = Chosen && *Chosen               ? Chosen
               : access("/var/tmp", W_OK) == 0 ? "/var/tmp"
                                               : "/tmp";
      std::string Path = Folder + "/instr-XXXXXX";
      Descriptor = mkostemp(Path.data(), O_CLOEXEC);
      if (Descriptor < 0)
        fail(errno);
      unlink(Path.c_str());
    }
    if (Free.empty())
      return std::exchange(End, End + Block::Capacity);
    const uint64_t Offset = Free.back();
    Free.pop_back();
    return Offset;
  }
  void giveBack(uint64_t Offset) {
    const std::lock_guard Guard(Lock);
    Free.push_back(Offset);
  }
  /// `Call` is pread or pwrite.
  void move(auto Call, auto *Bytes, size_t Size, uint64_t Offset) const {
    for (size_t Done = 0; Done < Size;) {
      const ssize_t More = Call(Descriptor, Bytes + Done, Size - Done,
                                static_cast<off_t>(Offset + Done));
      if (More <= 0)
        fail(More ? errno : EIO);
      Done += More;
    }
  }

private:
  [[noreturn]] void fail(int Errno) const {
    throw Error("this trace needs temporary space in '{}': {}. Set TMPDIR to a "
                "folder with more room",
                Folder, strerror(Errno));
  }

  std::mutex Lock;
  std::string Folder;
  int Descriptor = -1;
  uint64_t End = 0;
  std::vector<uint64_t> Free;
};

SpillFile Spill;
std::atomic<size_t> Resident;

} // namespace

size_t Block::Budget = 32 << 20;

Block::Block(const void *Data, size_t Size) : Size(Size) {
  if (Resident + Size <= Budget) {
    Resident += Size;
    Memory = std::make_unique_for_overwrite<char[]>(Size);
    memcpy(Memory.get(), Data, Size);
    return;
  }
  Offset = Spill.take();
  Spill.move(pwrite, static_cast<const char *>(Data), Size, Offset);
}

Block::~Block() {
  if (Memory)
    Resident -= Size;
  else if (Size)
    Spill.giveBack(Offset);
}

void Block::read(void *Into, size_t From, size_t Count) const {
  if (Memory)
    memcpy(Into, &Memory[From], Count);
  else
    Spill.move(pread, static_cast<char *>(Into), Count, Offset + From);
}

} // namespace instr
