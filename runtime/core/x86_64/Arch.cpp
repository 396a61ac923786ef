#include "runtime/core/x86_64/Arch.h"

#include "abi/Descriptors.h"
#include "runtime/core/Thread.h"
#include "runtime/core/x86_64/Layout.h"

#include <cpuid.h>
#include <cstddef>

/// Bytes that xsave needs; 0 where only fxsave exists.
extern "C" uint64_t InstrSaveAreaSize;
uint64_t InstrSaveAreaSize;

namespace instr::rt::arch {

static_assert(offsetof(Thread, State) == THREAD_STATE);
static_assert(offsetof(Thread, Header) == THREAD_HEADER);
static_assert(offsetof(Thread, Last) == THREAD_LAST);
static_assert(offsetof(Thread, Top) == THREAD_TOP);
static_assert(offsetof(Thread, TopLimit) == THREAD_TOP_LIMIT);
static_assert(offsetof(Thread, FastLimit) == THREAD_FAST_LIMIT);
static_assert(offsetof(Thread, DeferredCount) == THREAD_DEFERRED);
static_assert(offsetof(abi::StreamHeader, Window.Used) == HEADER_USED);
static_assert(sizeof(abi::StreamHeader) == HEADER_SIZE);
static_assert(offsetof(Frame, Sp) == FRAME_SP);
static_assert(offsetof(Frame, Region) == FRAME_REGION);
static_assert(sizeof(Frame) == FRAME_SIZE);
static_assert(offsetof(abi::FunctionDescriptor, Region) == DESCRIPTOR_REGION);
static_assert(offsetof(abi::FunctionDescriptor, On) == DESCRIPTOR_ON);
static_assert(offsetof(abi::FunctionDescriptor, Flags) == DESCRIPTOR_FLAGS);
static_assert(abi::IsBrief == FLAG_IS_BRIEF);
static_assert(offsetof(abi::FunctionDescriptor, StackWords) ==
              DESCRIPTOR_STACK_WORDS);

void initialize() {
  unsigned A = 0, B = 0, C = 0, D = 0;
  __cpuid(1, A, B, C, D);
  if (!(C & bit_OSXSAVE))
    return;
  // The components up to AVX-512 end here. Asking cpuid for each would cost a
  // trap apiece in a virtual machine.
  constexpr uint64_t ThroughAvx512 = 2688;
  InstrSaveAreaSize = ThroughAvx512;
}

} // namespace instr::rt::arch
