// Each way of misusing files is the first finding, at its line; large writes are none.
// RUN: instr-cc -O1 -g %s -o program
// RUN: for way in w r o s l; do instr run -o $way ./program $way || exit 1; done
// RUN: %expect summary w -- "findings[0]['kind'] == 'small_io'" "'misuse() at findings.c:34 makes' in findings[0]['text']" "'writes of 8 B' in findings[0]['text']"
// RUN: %expect summary r -- "findings[0]['kind'] == 'small_io'" "'reads of 8 B' in findings[0]['text']"
// RUN: %expect summary o -- "findings[0]['kind'] == 'file_metadata'" "findings[0]['line'] == 38"
// RUN: %expect summary s -- "findings[0]['kind'] == 'file_sync'" "findings[0]['line'] == 40"
// RUN: %expect summary l -- "not findings" "row(category='io')['share'] > 0.5"
//
// Sums of calls keep their counts in OTF2.
// RUN: instr export -o otf2 w && instr report io w --format csv | grep ,write, | cut -d, -f3-5 > ours
// RUN: instr report io otf2/traces.otf2 --format csv | grep ,write, | cut -d, -f3-5 | diff - ours
//
// A killed run has all but its last moments.
// RUN: exits 137 instr run -o killed ./program w kill
// RUN: %expect io killed -- "row(function='misuse', operation='write')['calls'] > 1000"
#include "Burn.h"
#include "Keep.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/uio.h>
#include <unistd.h>
static char Bytes[1 << 20];

KEEP long misuse(char Way, int File) {
  long Sum = pwrite(File, Bytes, 8, 0);
  for (const long End = burnClock(CLOCK_MONOTONIC) + 200000;
       burnClock(CLOCK_MONOTONIC) < End;)
    for (int I = 0; I < 10; ++I)
      if (Way == 'l')
        Sum += pwritev(File, &(struct iovec){Bytes, sizeof Bytes}, 1, 0);
      else if (Way == 'w')
        Sum += pwrite(File, Bytes, 8, 0);
      else if (Way == 'r')
        Sum += pread(File, Bytes, 8, 0);
      else if (Way == 'o')
        Sum += close(open("data", O_RDONLY));
      else
        Sum += fsync(File);
  return Sum;
}

int main(int Count, char **Arguments) {
  const long Sum = misuse(*Arguments[1], open("data", O_RDWR | O_CREAT, 0600));
  if (Count > 2)
    raise(SIGKILL);
  return Sum < 0;
}
