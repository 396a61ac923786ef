// What is known of CUDA's handles: streams, events, arrays and kernels.
#ifndef INSTR_RUNTIME_CUDA_HANDLES_H
#define INSTR_RUNTIME_CUDA_HANDLES_H

#include "runtime/dispatch/Site.h"

namespace instr::rt::cuda {

struct HandleInfo {
  /// A stream's or an event's number, from 1; CUDA reuses their handles. Or a
  /// kernel's region, once it is launched.
  uint32_t Id;
  /// For an event: 1 plus the stream that it was last recorded in. For an
  /// array: the bytes of an element.
  uint32_t Detail;
  /// A kernel's symbol.
  const char *Name;
};

struct ThreadState {
  /// The number of its own default stream, and the last kernel that it asked
  /// the runtime for.
  uint32_t OwnStream;
  const void *LastKernel;
};
inline ThreadState &thisThread() {
  return adapterState<ThreadState>(abi::Paradigm::Cuda);
}

/// Empty if the handle is not known.
HandleInfo infoOf(const void *Handle);
void setInfo(const void *Handle, const HandleInfo &Info);

/// For a handle that has just been made.
uint32_t numberStream(const void *Handle);
uint32_t numberEvent(const void *Handle);

/// These also number a handle whose making was not seen. The legacy default
/// stream is 0.
uint32_t streamNumber(const void *Handle, const Site &From);
uint32_t eventNumber(const void *Handle);

/// 0 if it has no known name.
uint32_t kernelRegion(const void *Handle);

} // namespace instr::rt::cuda

#endif
