#include "driver/output/OutputFile.h"

#include "analysis/base/Error.h"
#include "analysis/import/native/TraceFiles.h"

#include <array>
#include <fcntl.h>
#include <unistd.h>

namespace fs = std::filesystem;

namespace instr {

namespace {

/// /dev/stdout and /dev/fd/N lead to such a path.
bool namesDescriptor(const fs::path &Path) {
  std::error_code Ignored;
  return fs::equivalent(Path.parent_path(), "/proc/self/fd", Ignored) &&
         fs::is_symlink(Path, Ignored);
}

/// Unlike fs::canonical, this follows a link to a file that does not exist yet,
/// and stops at a descriptor.
fs::path followLinks(const std::string &Name) {
  constexpr int MostLinks = 40;
  fs::path Path = fs::absolute(Name);
  std::error_code Ignored;
  for (int Links = 0; fs::is_symlink(Path, Ignored) && !namesDescriptor(Path);
       ++Links) {
    if (Links == MostLinks) {
      errno = ELOOP;
      failToWrite(Name);
    }
    Path = Path.parent_path() / fs::read_symlink(Path);
  }
  return Path;
}

/// Opening the descriptor's file again would lose its position, and so write
/// over what is there.
FILE *shareDescriptor(int Descriptor) {
  const int Copy = fcntl(Descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return Copy < 0 ? nullptr : fdopen(Copy, "w");
}

} // namespace

OutputFile::OutputFile(std::string Given, Replaces Allowed)
    : Name(std::move(Given)), Target(Name == "-" ? "" : followLinks(Name)) {
  std::error_code Ignored;
  if (Name == "-")
    Stream.reset(shareDescriptor(STDOUT_FILENO));
  else if (namesDescriptor(Target))
    Stream.reset(shareDescriptor(std::stoi(Target.filename())));
  else if (fs::is_directory(Target, Ignored) || !Target.has_filename())
    throw Error("'{}' is a folder, and no plain file; give -o a file", Name);
  else if (fs::is_other(fs::status(Name, Ignored)))
    Stream.reset(fopen(Name.c_str(), "we"));
  else
    openDraft(Allowed);
  if (!Stream)
    failToWrite(Name);
}

void OutputFile::openDraft(Replaces Allowed) {
  refuseInsideTrace(Target.parent_path(), Name);
  std::error_code Ignored;
  const bool Exists = fs::exists(Target, Ignored);
  if (Exists) {
    if (Allowed == Replaces::Nothing)
      throw Error("'{}' already exists; --force replaces it", Name);
    if (Allowed == Replaces::AnyButPack && isPack(Target))
      throw Error("'{}' is a packed trace; give -o another file", Name);
    // rename() would not ask whether the file is write-protected.
    if (access(Target.c_str(), W_OK) != 0)
      failToWrite(Name);
  }
  Unfinished.emplace(Target.parent_path(), Name, Exists);
  Stream.reset(fopen(draft().c_str(), "we"));
}

bool OutputFile::isTerminal() const { return isatty(fileno(stream())); }

void OutputFile::write(std::string_view Bytes) const {
  if (fwrite(Bytes.data(), 1, Bytes.size(), stream()) != Bytes.size())
    failToWrite(Name);
}

void OutputFile::finish() {
  if (fflush(stream()) != 0 || ferror(stream()) ||
      (Unfinished && fsync(fileno(stream())) != 0) ||
      fclose(Stream.release()) != 0)
    failToWrite(Name);
  if (Unfinished)
    Unfinished->publish(std::array{Target.filename().c_str()});
}

} // namespace instr
