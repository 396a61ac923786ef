// Real work on two streams, for `check`.
#include <cstdio>

/// Takes 20 ms by the device's own clock.
__global__ void spin(float *Values) {
  unsigned long long Start = 0, Now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Start));
  while (Now < Start + 20000000)
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Now));
  Values[0] += 1;
}

int main() {
  constexpr size_t Size = 1 << 24;
  float *Host = nullptr, *Device = nullptr;
  cudaStream_t Streams[2];
  cudaEvent_t Copied;
  if (cudaMallocHost(&Host, Size) || cudaMalloc(&Device, Size)) {
    printf("%s\n", cudaGetErrorString(cudaGetLastError()));
    return 1;
  }
  Host[0] = 0;
  for (cudaStream_t &Each : Streams)
    cudaStreamCreate(&Each);
  cudaEventCreate(&Copied);
  cudaMemcpyAsync(Device, Host, Size, cudaMemcpyHostToDevice, Streams[0]);
  cudaEventRecord(Copied, Streams[0]);
  cudaStreamWaitEvent(Streams[1], Copied);
  for (int I = 0; I < 3; ++I)
    spin<<<1, 1, 0, Streams[1]>>>(Device);
  cudaStreamSynchronize(Streams[1]);
  cudaMemcpy(Host, Device, 4, cudaMemcpyDeviceToHost);
  cudaFree(Device);
  printf("%.0f %s\n", Host[0], cudaGetErrorName(cudaGetLastError()));
}
