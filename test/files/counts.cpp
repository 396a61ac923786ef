// POSIX, stdio and C++ streams: the calls and bytes are strace's, each for the user's function.
// REQUIRES: strace
// RUN: instr-c++ -O2 -g -pthread %s -o program && %same_as_strace trace -- ./program
// DEFINE: %{check} = "row(function='small', operation='write')['calls'] == 20000" \
// DEFINE:   "row(function='inThread', operation='write')['bytes'] == 3000" \
// DEFINE:   "row(function='atOffsets', operation='read')['bytes'] == 100" \
// DEFINE:   "row(function='atOffsets', operation='sync')['calls'] == 1" \
// DEFINE:   "row(function='withStdio', operation='read')['bytes'] == 48890" \
// DEFINE:   "row(function='withStreams', operation='write')['calls'] == 500" \
// DEFINE:   "row(function='missing', operation='open')['file'].endswith('/no such, \x22file\x22')" \
// DEFINE:   "row('sizes', operation='write', min_bytes=8)['calls'] == 20000" \
// DEFINE:   "not any('pipe' in r['file'] or '/dev/' in r['file'] for r in rows)"
// RUN: %expect io trace -- %{check}
// RUN: %expect hotspots trace -- "row(name='write')['calls'] > 23500"
// RUN: %expect summary trace -- "row(category='io')['time_s'] > 0" "run['events'] < 8000"
//
// The same holds of a prebuilt program, and of the runtime's totals.
// RUN: g++ -O1 -g -fno-inline -pthread %s -o prebuilt && %same_as_strace folded --max-size 0 -- ./prebuilt
// RUN: %expect io folded -- %{check}
// RUN: instr run -o both --keep last ./program && %same_totals both
//
// RUN: instr export --format otf2 -o out trace && %otf2 out/traces.otf2
// RUN: otf2-print out/traces.otf2 | awk '/IO_OPERATION_COMPLETE.*data-small/ { gsub(",", ""); sum += $(NF - 3) } END { exit sum != 160000 }'
// RUN: %perfetto trace -- True
// RUN: instr pack trace && %expect io trace.instr -- %{check}
#include "Keep.h"

#include <cerrno>
#include <cstdio>
#include <fcntl.h>
#include <fstream>
#include <sys/uio.h>
#include <thread>
#include <unistd.h>

KEEP int small() {
  const int File = open("data-small", O_WRONLY | O_CREAT, 0600);
  for (long I = 0; I < 20000; ++I)
    if (write(File, &I, sizeof I) != sizeof I)
      return 1;
  return close(File);
}

KEEP void inThread() {
  const int File = creat("data-thread", 0600);
  for (int I = 0; I < 3000 && write(File, "x", 1) == 1; ++I)
    ;
  close(File);
}

KEEP int atOffsets() {
  char Bytes[100] = {};
  const int File = open("./data-offsets", O_RDWR | O_CREAT, 0600);
  if (File < 0)
    return 1;
  const int Copy = dup(File);
  const iovec Parts[] = {{Bytes, 30}, {Bytes, 70}};
  return writev(Copy, Parts, 2) != 100 || pwrite(File, Bytes, 50, 0) != 50 ||
         pread(File, Bytes, 100, 0) != 100 || fsync(File) || close(File) ||
         close(Copy);
}

KEEP int withStdio() {
  FILE *Stream = fopen("data-stdio", "w+");
  if (!Stream)
    return 1;
  for (int I = 0; I < 10000; ++I)
    fprintf(Stream, "%d\n", I);
  fseek(Stream, 0, SEEK_SET);
  for (char Line[16]; fgets(Line, sizeof Line, Stream);)
    ;
  return fclose(Stream);
}

KEEP void withStreams() {
  std::ofstream Out("data-streams");
  for (int I = 0; I < 500; ++I)
    Out << I << '\n' << std::flush;
}

/// Failures keep their errno, also for a path that is no address.
KEEP int missing() {
  const char *volatile Bad = reinterpret_cast<const char *>(8);
  return open("no such, \"file\"", O_RDONLY) != -1 || errno != ENOENT ||
         access(Bad, R_OK) != -1 || errno != EFAULT;
}

/// The descriptor of a closed file becomes that of a pipe.
KEEP int noFiles() {
  int Ends[2];
  close(open("data-small", O_RDONLY));
  return pipe(Ends) || write(Ends[1], "x", 1) != 1 ||
         read(Ends[0], Ends + 1, 1) != 1 ||
         write(open("/dev/null", O_WRONLY), "x", 1) != 1;
}

int main() {
  std::thread(inThread).join();
  withStreams();
  // Only the exit writes this.
  static FILE *const Left = fopen("data-left-open", "w");
  return !Left || fputs("text", Left) < 0 || small() || atOffsets() ||
         withStdio() || missing() || noFiles();
}
