// The file that a command's -o names.
#ifndef INSTR_DRIVER_OUTPUT_OUTPUTFILE_H
#define INSTR_DRIVER_OUTPUT_OUTPUTFILE_H

#include "driver/output/Draft.h"

#include <cstdio>
#include <memory>
#include <optional>

namespace instr {

/// A plain file gets its new content all at once, in `finish`; a symbolic link
/// to it stays a link. "-", a pipe, a device, and a name for an open descriptor
/// such as /dev/stdout are written to directly. All failures throw an `Error`.
class OutputFile {
public:
  /// What may be there already.
  enum class Replaces : uint8_t { Nothing, AnyButPack, AnyFile };

  OutputFile(std::string Given, Replaces Allowed);

  FILE *stream() const { return Stream.get(); }
  /// The file that the stream writes; empty unless that is a draft.
  std::filesystem::path draft() const {
    return Unfinished ? Unfinished->path() / Target.filename() : "";
  }
  bool isTerminal() const;
  void write(std::string_view Bytes) const;
  void finish();

private:
  void openDraft(Replaces Allowed);

  std::string Name;
  /// `Name`, with its links followed.
  std::filesystem::path Target;
  std::optional<Draft> Unfinished;
  std::unique_ptr<FILE, int (*)(FILE *)> Stream{nullptr, fclose};
};

} // namespace instr

#endif
