// What sampling costs a busy thread. It reads the clock in a loop, 25 frames
// deep, and prints the share of its time that went to short interruptions.
#include <stdio.h>
#include <x86intrin.h>

__attribute__((noinline)) static double spin(int Depth) {
  if (Depth) {
    volatile double Share = spin(Depth - 1);
    return Share;
  }
  // Longer gaps are other threads' turns.
  const unsigned long long Shortest = 1000, Longest = 300000, Start = __rdtsc(),
                           Length = 2000000000;
  unsigned long long Lost = 0;
  for (unsigned long long Last = Start, Now = Start; Now - Start < Length;
       Last = Now) {
    Now = __rdtsc();
    Lost += Now - Last > Shortest && Now - Last < Longest ? Now - Last : 0;
  }
  return (double)Lost / (double)Length;
}

int main(void) {
  printf("%f\n", spin(25));
  return 0;
}
