// Plants a wait for the device, of the given milliseconds.
#include <cstdint>
#include <cstdlib>

extern "C" __global__ void late(uint64_t Nanoseconds) {
  uint64_t Start, Now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Start));
  do
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Now));
  while (Now - Start < Nanoseconds);
}

extern "C" __attribute__((noinline)) bool waitForDevice() {
  return cudaDeviceSynchronize() == cudaSuccess;
}

int main(int Count, char **Arguments) {
  if (Count != 3)
    return 2;
  late<<<1, 1>>>(1000000 * strtoull(Arguments[2], nullptr, 10));
  return !waitForDevice();
}
