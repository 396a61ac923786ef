// Each kind of CUDA's records, from a stand-in for the device.
#include <cuda.h>
#include <cuda_runtime_api.h>

void launchUnseen(const char *Name, _Bool Finishes);

int main(void) {
  void *Device, *Pinned;
  cudaStream_t Stream;
  cudaEvent_t Event;
  CUfunction Kernel;
  cudaMalloc(&Device, 1024);
  cudaMallocHost(&Pinned, 100);
  cudaStreamCreate(&Stream);
  cudaEventCreate(&Event);
  cudaMemcpyAsync(Device, Pinned, 100, cudaMemcpyDefault, Stream);
  cudaEventRecord(Event, Stream);
  cudaStreamWaitEvent(0, Event, 0);
  cuModuleGetFunction(&Kernel, 0, "_Z5scalePf");
  cuLaunchKernel(Kernel, 1, 2, 3, 4, 5, 6, 7, 0, 0, 0);
  cudaGraphLaunch(0, Stream);
  cudaStreamSynchronize(Stream);
  launchUnseen("other", 1);
  return cudaFree(Device);
}
