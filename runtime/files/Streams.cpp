// glibc's streams make their system calls without the loader, so no interposer
// sees them. But they make them through two tables of functions, whose entries
// are replaced here. A call that stays within a stream's buffer costs nothing.
#include "runtime/core/Modules.h"
#include "runtime/core/Real.h"
#include "runtime/files/FileCall.h"

#include <cstdio>

namespace instr::rt {

namespace {

using abi::FileOperation;

/// The number of entries of a `struct _IO_jump_t`.
constexpr size_t StreamTableSize = 21;

ssize_t (*LibcRead)(FILE *, void *, ssize_t);
ssize_t (*LibcWrite)(FILE *, const void *, ssize_t);
off64_t (*LibcSeek)(FILE *, off64_t, int);
int (*LibcStat)(FILE *, void *);
int (*LibcClose)(FILE *);

ssize_t readStream(FILE *Stream, void *Data, ssize_t Size) {
  static constexpr FileFunction Read{"read", FileOperation::Read};
  return transfer(Read, Stream->_fileno, Size, __builtin_return_address(0),
                  [=] { return LibcRead(Stream, Data, Size); });
}

ssize_t writeStream(FILE *Stream, const void *Data, ssize_t Size) {
  static constexpr FileFunction Write{"write", FileOperation::Write};
  return transfer(Write, Stream->_fileno, Size, __builtin_return_address(0),
                  [=] { return LibcWrite(Stream, Data, Size); });
}

off64_t seekStream(FILE *Stream, off64_t Offset, int From) {
  static constexpr FileFunction Seek{"lseek", FileOperation::Meta};
  return onDescriptor(Seek, Stream->_fileno, __builtin_return_address(0),
                      [=] { return LibcSeek(Stream, Offset, From); });
}

int statStream(FILE *Stream, void *Status) {
  static constexpr FileFunction Stat{"fstat", FileOperation::Meta};
  return onDescriptor(Stat, Stream->_fileno, __builtin_return_address(0),
                      [=] { return LibcStat(Stream, Status); });
}

int closeStream(FILE *Stream) {
  return closeFile(Stream->_fileno, __builtin_return_address(0),
                   [=] { return LibcClose(Stream); });
}

template <class Function>
void replaceInTables(const char *Symbol, Function *&Libcs, Function *Ours) {
  void *Found = findNext(Symbol);
  Libcs = reinterpret_cast<Function *>(Found);
  for (const char *Name : {"_IO_file_jumps", "_IO_wfile_jumps"}) {
    auto **Table = static_cast<void **>(findNext(Name));
    if (const Module *Libc =
            Table && Found ? findModule(static_cast<void *>(Table)) : nullptr)
      for (void *&Entry : std::span(Table, StreamTableSize))
        if (Entry == Found)
          Libc->overwrite(&Entry, reinterpret_cast<void *>(Ours));
  }
}

} // namespace

void watchStreams() {
  const Internal Guard;
  replaceInTables("_IO_file_read", LibcRead, readStream);
  replaceInTables("_IO_file_write", LibcWrite, writeStream);
  replaceInTables("_IO_file_seek", LibcSeek, seekStream);
  replaceInTables("_IO_file_stat", LibcStat, statStream);
  replaceInTables("_IO_file_close", LibcClose, closeStream);
}

} // namespace instr::rt
