#include "analysis/reader/StreamReader.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace instr {

namespace {

constexpr uint32_t LargestWindow = 16 << 20;

class InputFile {
public:
  // Without O_NONBLOCK a FIFO in the place of a stream would hang the reader.
  explicit InputFile(const std::filesystem::path &Path)
      : Descriptor(open(Path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}
  InputFile(const InputFile &) = delete;
  InputFile &operator=(const InputFile &) = delete;
  ~InputFile() {
    if (Descriptor >= 0)
      close(Descriptor);
  }
  const int Descriptor;
};

size_t readAt(int File, uint64_t Offset, void *Data, size_t Size) {
  size_t Done = 0;
  while (Done < Size) {
    const ssize_t Got = pread(File, static_cast<char *>(Data) + Done,
                              Size - Done, static_cast<off_t>(Offset + Done));
    if (Got <= 0)
      break;
    Done += Got;
  }
  return Done;
}

std::string cannotOpen() {
  return errno == ENOENT ? "is missing"
                         : fmt::format("cannot be read: {}", strerror(errno));
}

std::string checkHeader(const abi::StreamHeader &H) {
  if (H.Magic != abi::StreamMagic)
    return "is not a file of instr's";
  if (H.Version > abi::FormatVersion)
    return fmt::format("has format version {}, which is newer than this instr "
                       "reads (version {})",
                       H.Version, abi::FormatVersion);
  if (H.WindowSize > LargestWindow || H.Window.Used > H.WindowSize ||
      H.End < sizeof H + H.WindowSize || H.Window.Offset > H.End ||
      (H.End != H.Window.Offset &&
       H.End - H.Window.Offset != sizeof H + H.WindowSize))
    return "has a damaged header";
  return "";
}

} // namespace

StreamSnapshot takeSnapshot(const std::filesystem::path &Path) {
  StreamSnapshot S;
  S.Path = Path;
  const InputFile In(Path);
  if (In.Descriptor < 0) {
    S.Fault = cannotOpen();
    return S;
  }
  // Two readings that agree on these did not overlap a flush.
  size_t Got = 0;
  for (abi::StreamHeader Again{}; true;) {
    Got = readAt(In.Descriptor, 0, &S.Header, sizeof S.Header);
    if (readAt(In.Descriptor, 0, &Again, sizeof Again) < sizeof Again ||
        (Again.End == S.Header.End &&
         Again.Window.Offset == S.Header.Window.Offset))
      break;
  }
  struct stat Status{};
  fstat(In.Descriptor, &Status);
  S.FileSize = Status.st_size;
  S.Fault = Got < sizeof S.Header
                ? fmt::format("is truncated: it has only {} bytes", Got)
                : checkHeader(S.Header);
  return S;
}

ChunkReader::ChunkReader(const StreamSnapshot &Stream)
    : Stream(Stream), Offset(sizeof Stream.Header + Stream.Header.WindowSize),
      Done(!Stream.Fault.empty()), Fault(Stream.Fault) {}

bool ChunkReader::next() {
  Bytes.clear();
  if (!Done && Fault.empty()) {
    const InputFile In(Stream.Path);
    if (In.Descriptor < 0)
      Fault = cannotOpen();
    else if (Offset < Stream.Header.End)
      readAppended(In.Descriptor);
    else
      readWindow(In.Descriptor);
    if (!Bytes.empty() || (!Done && Fault.empty()))
      return true;
  }
  Bytes.shrink_to_fit();
  return false;
}

void ChunkReader::readAppended(int File) {
  abi::StreamHeader Copy{};
  const abi::ChunkHeader &Chunk = Copy.Window;
  const uint64_t Next = Offset + sizeof Copy + Stream.Header.WindowSize;
  const bool Whole = readAt(File, Offset, &Copy, sizeof Copy) == sizeof Copy;
  if (Whole && (Chunk.Offset != Offset || Chunk.Summed != Chunk.Used ||
                Chunk.Used > Stream.Header.WindowSize)) {
    Fault = fmt::format("is damaged at byte {}", Offset);
    return;
  }
  Bytes.resize(Whole ? Chunk.Used : 0);
  Bytes.resize(readAt(File, Offset + sizeof Copy, Bytes.data(), Bytes.size()));
  if (Next > Stream.FileSize || Bytes.size() < Chunk.Used)
    Fault = fmt::format("is truncated: it has {} of {} bytes", Stream.FileSize,
                        Stream.Header.End);
  accept(Chunk);
  Offset = Next;
}

void ChunkReader::readWindow(int File) {
  Done = true;
  const abi::StreamHeader &Then = Stream.Header;
  if (Then.Window.Offset != Then.End)
    return;
  Bytes.resize(Then.Window.Used);
  size_t Got = readAt(File, sizeof Then, Bytes.data(), Bytes.size());
  // If the writer has flushed since the snapshot, the bytes are in a chunk now.
  if (abi::StreamHeader Now{};
      readAt(File, 0, &Now, sizeof Now) == sizeof Now && Now.End != Then.End)
    Got = readAt(File, Then.End + sizeof Then, Bytes.data(), Bytes.size());
  if (Got < Bytes.size())
    Fault = fmt::format("is truncated: it has {} of {} bytes", Stream.FileSize,
                        sizeof Then + Then.Window.Used);
  Bytes.resize(Got);
  accept(Then.Window);
}

void ChunkReader::accept(const abi::ChunkHeader &Chunk) {
  BaseTicks = Chunk.BaseTicks;
  if (!Fault.empty() || !Chunk.Summed)
    return;
  if (Chunk.Summed > Bytes.size() ||
      abi::checksum(Bytes.data(), Chunk.Summed, BaseTicks) != Chunk.Checksum) {
    Fault = fmt::format("is damaged: the checksum of the events at byte {} is "
                        "wrong",
                        Done ? sizeof Stream.Header : Offset);
    Bytes.clear();
  }
}

} // namespace instr
