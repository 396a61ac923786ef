// Host calls against the real cudart, static and shared, by both routes. Without a
// driver every call fails, and is recorded with its error.
// REQUIRES: cuda
// DEFINE: %{verify} = %record ./program > out && diff out expected && %paths trace && instr dump trace | FileCheck %s
// RUN: nvcc -ccbin clang++ %s -o plain && ./plain > expected
// RUN: instr-nvcc %s -o program && %{verify}
// RUN: instr-nvcc -cudart shared --default-stream per-thread -Xlinker -rpath,%cudalib %s -o program && %{verify}
// RUN: instr wrap nvcc -cudart shared -Xlinker -rpath,%cudalib %s -o program && %{verify}
// RUN: nvcc -g -cudart shared -Xlinker -rpath,%cudalib %s -o program && %{verify}
#include <cstdio>

__global__ void scale(float *Values) { Values[threadIdx.x] *= 2; }

int main() {
  float Host[64] = {}, *Device = nullptr;
  // CHECK:      enter cudaMalloc at
  // CHECK-NEXT: allocate address={{0x[0-9a-f]+}} bytes=256
  printf("%d\n", cudaMalloc(&Device, sizeof Host));
  // CHECK:      enter cudaMemcpy at calls.cu:[[@LINE+2]]
  // CHECK-NEXT: copy bytes=256 direction=host-to-device async=0
  printf("%d\n", cudaMemcpy(Device, Host, sizeof Host, cudaMemcpyHostToDevice));
  // CHECK:      enter cudaLaunchKernel at
  // CHECK-NEXT: launch gridx=1 gridy=2 gridz=3 blockx=4 blocky=5 blockz=6 shared=128
  void *Arguments[] = {&Device};
  printf("%d\n",
         cudaLaunchKernel(reinterpret_cast<void *>(scale), dim3(1, 2, 3),
                          dim3(4, 5, 6), Arguments, 128, nullptr));
  scale<<<1, 64>>>(Device);
  // CHECK:      enter cudaMemcpyAsync at
  // CHECK-NEXT: copy bytes=16 direction=device-to-host async=1
  printf("%d\n", cudaMemcpyAsync(Host, Device, 16, cudaMemcpyDeviceToHost));
  // CHECK:      enter cudaDeviceSynchronize at calls.cu:[[@LINE+1]]
  printf("%d\n", cudaDeviceSynchronize());
  // CHECK:      enter cudaFree at
  // CHECK-NEXT: free address=
  printf("%d\n", cudaFree(Device));
  printf("last %d\n", cudaGetLastError());
}
