// libc's functions on files. C++ streams, Fortran's units, HDF5 and MPI-IO all
// come through these; stdio's reads and writes are in Streams.cpp.
#include "runtime/core/Real.h"
#include "runtime/files/FileCall.h"

#include <aio.h>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <dirent.h>
#include <fcntl.h>

namespace instr::rt {

namespace {

/// An older libc lacks some of them, and a program may only probe for one.
template <class Result, class... Parameters>
[[gnu::always_inline]] inline Result callReal(Real<Result(Parameters...)> &Call,
                                              auto... Arguments) {
  if (const auto Function = Call.get()) [[likely]]
    return Function(Arguments...);
  errno = ENOSYS;
  if constexpr (std::is_integral_v<Result>)
    return -1;
  else
    return Result();
}

int descriptorOf(int Descriptor) { return Descriptor; }
int descriptorOf(FILE *Stream) { return Stream ? Stream->_fileno : -1; }
int descriptorOf(DIR *Folder) { return Folder ? dirfd(Folder) : -1; }

auto onPath(const FileFunction &Function, PathInFolder At, const void *Caller,
            auto Call) {
  FileCall Recorded(Function, At, Caller);
  const auto Result = Call();
  Recorded.finish();
  return Result;
}

auto openPath(const FileFunction &Function, PathInFolder At, const void *Caller,
              auto Call) {
  FileCall Recorded(Function, At, Caller);
  const auto Result = Call();
  // A path such as /dev/stdout may lead to a file after all.
  setFileOf(descriptorOf(Result),
            Recorded.file() == &NoFile ? nullptr : Recorded.file());
  Recorded.finish();
  return Result;
}

/// The transfer itself is left to a thread of libc's, which we cannot see.
int submitTransfer(const FileFunction &Function, const aiocb *Request,
                   const void *Caller, auto Call) {
  FileCall Recorded(Function, Request->aio_fildes, SIZE_MAX, Caller);
  const size_t Bytes = Request->aio_nbytes;
  const int Result = Call();
  Recorded.finish(Result ? 0 : Bytes);
  return Result;
}

void forgetDescriptors(unsigned First, unsigned Last) {
  for (; First <= std::min(Last, MostKnownDescriptors - 1); ++First)
    setFileOf(static_cast<int>(First), nullptr);
}

bool takesMode(int Flags) {
  // O_TMPFILE, which old headers lack, less its O_DIRECTORY.
  constexpr int Unnamed = 020000000;
  return Flags & (O_CREAT | Unnamed);
}

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define UNPACK(...) __VA_ARGS__
/// `How` is a function above or in FileCall.h, and `Subject` what that takes
/// after the function.
#define FILE_CALL(Result, Symbol, Name, Operation, How, Subject, Parameters,   \
                  Arguments)                                                   \
  INSTR_INTERPOSE(Result, Symbol, UNPACK Parameters) {                         \
    static constexpr FileFunction Function{Name,                               \
                                           abi::FileOperation::Operation};     \
    return How(Function, UNPACK Subject, __builtin_return_address(0),          \
               [=] { return callReal(Real_##Symbol, UNPACK Arguments); });     \
  }
/// With a twin for 64-bit offsets.
#define TWINS(Result, Symbol, ...)                                             \
  FILE_CALL(Result, Symbol, #Symbol, __VA_ARGS__)                              \
  FILE_CALL(Result, Symbol##64, #Symbol, __VA_ARGS__)
#define AT(Folder) (PathInFolder{Folder, Path})
#define HERE AT(AT_FDCWD)

#define TRANSFERS(Name, Operation)                                             \
  FILE_CALL(ssize_t, Name, #Name, Operation, transfer, (Fd, Size),             \
            (int Fd, void *Data, size_t Size), (Fd, Data, Size))               \
  TWINS(ssize_t, p##Name, Operation, transfer, (Fd, Size),                     \
        (int Fd, void *Data, size_t Size, off_t At), (Fd, Data, Size, At))     \
  FILE_CALL(ssize_t, Name##v, #Name "v", Operation, transfer, (Fd, SIZE_MAX),  \
            (int Fd, void *Parts, int Count), (Fd, Parts, Count))              \
  TWINS(ssize_t, p##Name##v, Operation, transfer, (Fd, SIZE_MAX),              \
        (int Fd, void *Parts, int Count, off_t At), (Fd, Parts, Count, At))    \
  FLAGGED_TRANSFER(p##Name##v2, "p" #Name "v2", Operation)                     \
  FLAGGED_TRANSFER(p##Name##v64v2, "p" #Name "v2", Operation)                  \
  TWINS(int, aio_##Name, Operation, submitTransfer, (Request),                 \
        (aiocb * Request), (Request))
#define FLAGGED_TRANSFER(Symbol, Name, Operation)                              \
  FILE_CALL(ssize_t, Symbol, Name, Operation, transfer, (Fd, SIZE_MAX),        \
            (int Fd, void *Parts, int Count, off_t At, int Flags),             \
            (Fd, Parts, Count, At, Flags))

/// The mode is an argument only with some flags.
#define OPEN(Symbol, Name, Folder, Parameters, Arguments)                      \
  namespace {                                                                  \
  INSTR_REAL(Symbol, int(UNPACK Parameters, ...))                              \
  }                                                                            \
  INSTR_EXPORT int interpose_##Symbol(UNPACK Parameters, ...) asm(#Symbol);    \
  int interpose_##Symbol(UNPACK Parameters, ...) {                             \
    static constexpr FileFunction Function{Name, abi::FileOperation::Open};    \
    va_list Rest;                                                              \
    va_start(Rest, Flags);                                                     \
    const mode_t Mode = takesMode(Flags) ? va_arg(Rest, mode_t) : 0;           \
    va_end(Rest);                                                              \
    return openPath(Function, AT(Folder), __builtin_return_address(0), [=] {   \
      return Real_##Symbol.get()(UNPACK Arguments, Mode);                      \
    });                                                                        \
  }
/// It closes a descriptor that our other interposers would not see closed.
#define FORGETS(Symbol, Closed, Parameters, Arguments)                         \
  INSTR_INTERPOSE(int, Symbol, UNPACK Parameters) {                            \
    const int Descriptor = descriptorOf(Closed);                               \
    const int Result = Real_##Symbol.get() Arguments;                          \
    setFileOf(Descriptor, nullptr);                                            \
    return Result;                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

using Text = const char *;

// clang-format off
TRANSFERS(read, Read)
TRANSFERS(write, Write)
FILE_CALL(ssize_t, __read_chk, "read", Read, transfer, (Fd, Size), (int Fd, void *Data, size_t Size, size_t Room), (Fd, Data, Size, Room))
FILE_CALL(ssize_t, __pread_chk, "pread", Read, transfer, (Fd, Size), (int Fd, void *Data, size_t Size, off_t At, size_t Room), (Fd, Data, Size, At, Room))
FILE_CALL(ssize_t, __pread64_chk, "pread", Read, transfer, (Fd, Size), (int Fd, void *Data, size_t Size, off_t At, size_t Room), (Fd, Data, Size, At, Room))
TWINS(ssize_t, sendfile, Write, transfer, (To, SIZE_MAX), (int To, int From, off_t *At, size_t Size), (To, From, At, Size))
FILE_CALL(ssize_t, copy_file_range, "copy_file_range", Write, transfer, (To, SIZE_MAX), (int From, off_t *FromAt, int To, off_t *ToAt, size_t Size, unsigned Flags), (From, FromAt, To, ToAt, Size, Flags))

OPEN(open, "open", AT_FDCWD, (Text Path, int Flags), (Path, Flags))
OPEN(open64, "open", AT_FDCWD, (Text Path, int Flags), (Path, Flags))
OPEN(openat, "openat", Fd, (int Fd, Text Path, int Flags), (Fd, Path, Flags))
OPEN(openat64, "openat", Fd, (int Fd, Text Path, int Flags), (Fd, Path, Flags))
FILE_CALL(int, __open_2, "open", Open, openPath, HERE, (Text Path, int Flags), (Path, Flags))
FILE_CALL(int, __open64_2, "open", Open, openPath, HERE, (Text Path, int Flags), (Path, Flags))
FILE_CALL(int, __openat_2, "openat", Open, openPath, AT(Fd), (int Fd, Text Path, int Flags), (Fd, Path, Flags))
FILE_CALL(int, __openat64_2, "openat", Open, openPath, AT(Fd), (int Fd, Text Path, int Flags), (Fd, Path, Flags))
TWINS(int, creat, Open, openPath, HERE, (Text Path, mode_t Mode), (Path, Mode))
TWINS(FILE *, fopen, Open, openPath, HERE, (Text Path, Text Mode), (Path, Mode))
TWINS(FILE *, freopen, Open, openPath, HERE, (Text Path, Text Mode, FILE *Stream), (Path, Mode, Stream))
FILE_CALL(DIR *, opendir, "opendir", Open, openPath, HERE, (Text Path), (Path))

FILE_CALL(int, fsync, "fsync", Sync, onDescriptor, (Fd), (int Fd), (Fd))
FILE_CALL(int, fdatasync, "fdatasync", Sync, onDescriptor, (Fd), (int Fd), (Fd))
FILE_CALL(int, syncfs, "syncfs", Sync, onDescriptor, (Fd), (int Fd), (Fd))
FILE_CALL(int, sync_file_range, "sync_file_range", Sync, onDescriptor, (Fd), (int Fd, off_t At, off_t Size, unsigned Flags), (Fd, At, Size, Flags))

TWINS(off_t, lseek, Meta, onDescriptor, (Fd), (int Fd, off_t At, int From), (Fd, At, From))
TWINS(int, ftruncate, Meta, onDescriptor, (Fd), (int Fd, off_t Size), (Fd, Size))
TWINS(int, posix_fallocate, Meta, onDescriptor, (Fd), (int Fd, off_t At, off_t Size), (Fd, At, Size))
TWINS(int, fstat, Meta, onDescriptor, (Fd), (int Fd, void *Status), (Fd, Status))
TWINS(int, stat, Meta, onPath, HERE, (Text Path, void *Status), (Path, Status))
TWINS(int, lstat, Meta, onPath, HERE, (Text Path, void *Status), (Path, Status))
TWINS(int, fstatat, Meta, onPath, AT(Fd), (int Fd, Text Path, void *Status, int Flags), (Fd, Path, Status, Flags))
FILE_CALL(int, statx, "statx", Meta, onPath, AT(Fd), (int Fd, Text Path, int Flags, unsigned Mask, void *Status), (Fd, Path, Flags, Mask, Status))
// Before glibc 2.33, programs call these in the place of the stat functions.
FILE_CALL(int, __fxstat, "fstat", Meta, onDescriptor, (Fd), (int Version, int Fd, void *Status), (Version, Fd, Status))
FILE_CALL(int, __fxstat64, "fstat", Meta, onDescriptor, (Fd), (int Version, int Fd, void *Status), (Version, Fd, Status))
FILE_CALL(int, __xstat, "stat", Meta, onPath, HERE, (int Version, Text Path, void *Status), (Version, Path, Status))
FILE_CALL(int, __xstat64, "stat", Meta, onPath, HERE, (int Version, Text Path, void *Status), (Version, Path, Status))
FILE_CALL(int, __lxstat, "lstat", Meta, onPath, HERE, (int Version, Text Path, void *Status), (Version, Path, Status))
FILE_CALL(int, __lxstat64, "lstat", Meta, onPath, HERE, (int Version, Text Path, void *Status), (Version, Path, Status))
TWINS(int, truncate, Meta, onPath, HERE, (Text Path, off_t Size), (Path, Size))
FILE_CALL(int, access, "access", Meta, onPath, HERE, (Text Path, int Mode), (Path, Mode))
FILE_CALL(int, mkdir, "mkdir", Meta, onPath, HERE, (Text Path, mode_t Mode), (Path, Mode))
FILE_CALL(int, rmdir, "rmdir", Meta, onPath, HERE, (Text Path), (Path))
FILE_CALL(int, unlink, "unlink", Meta, onPath, HERE, (Text Path), (Path))
FILE_CALL(int, unlinkat, "unlinkat", Meta, onPath, AT(Fd), (int Fd, Text Path, int Flags), (Fd, Path, Flags))
FILE_CALL(int, remove, "remove", Meta, onPath, HERE, (Text Path), (Path))
FILE_CALL(int, rename, "rename", Meta, onPath, HERE, (Text Path, Text To), (Path, To))

FORGETS(dup2, To, (int From, int To), (From, To))
FORGETS(dup3, To, (int From, int To, int Flags), (From, To, Flags))
FORGETS(fclose, Stream, (FILE *Stream), (Stream))
FORGETS(pclose, Stream, (FILE *Stream), (Stream))
FORGETS(closedir, Folder, (DIR *Folder), (Folder))
// clang-format on

INSTR_INTERPOSE(int, close, int Descriptor) {
  return closeFile(Descriptor, __builtin_return_address(0),
                   [=] { return Real_close.get()(Descriptor); });
}
INSTR_INTERPOSE(int, close_range, unsigned First, unsigned Last, int Flags) {
  forgetDescriptors(First, Last);
  return callReal(Real_close_range, First, Last, Flags);
}
INSTR_INTERPOSE(void, closefrom, int First) {
  forgetDescriptors(std::max(First, 0), UINT_MAX);
  callReal(Real_closefrom, First);
}

} // namespace instr::rt
