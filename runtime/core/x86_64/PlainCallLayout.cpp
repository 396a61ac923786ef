// Fails to compile where PlainCallLayout.h is out of date.
#include "runtime/core/x86_64/PlainCallLayout.h"

#include "abi/Events.h"
#include "runtime/core/Trampoline.h"

namespace instr::rt {

static_assert(THREAD_STATE == offsetof(Thread, State) && Ready == 0);
static_assert(THREAD_HEADER == offsetof(Thread, Header));
static_assert(THREAD_LAST == offsetof(Thread, Last));
static_assert(THREAD_TOP == offsetof(Thread, Top));
static_assert(THREAD_TOP_LIMIT == offsetof(Thread, TopLimit));
static_assert(THREAD_EXPECTED == offsetof(Thread, Expected));
static_assert(THREAD_DEFERRED_COUNT == offsetof(Thread, DeferredCount));
static_assert(THREAD_STACK_LOWEST == offsetof(Thread, RunningStack.Lowest));
static_assert(THREAD_STACK_SIZE == offsetof(Thread, RunningStack.Size));

static_assert(FRAME_SP == offsetof(Frame, Sp));
static_assert(FRAME_REGION == offsetof(Frame, Region));
static_assert(FRAME_KIND == offsetof(Frame, Kind) &&
              FrameKind::Patched == FrameKind{});
static_assert(FRAME_SIZE == sizeof(Frame));
static_assert(LONGEST_CHAIN == LongestChain);

static_assert(HEADER_USED == offsetof(abi::StreamHeader, Window.Used));
static_assert(HEADER_SIZE == sizeof(abi::StreamHeader));
static_assert(offsetof(WipedPage, FastLimit) == 0);

static_assert(ENTRY_FUNCTION == offsetof(PatchedEntry, Function));
static_assert(ENTRY_BODY == offsetof(PatchedEntry, Body));
static_assert(ENTRY_IS_PART == offsetof(PatchedEntry, IsPart));
static_assert(ENTRY_AFTER == offsetof(PatchedEntry, AfterEntry));

static_assert(FUNCTION_REGION == offsetof(abi::FunctionDescriptor, Region));
static_assert(FUNCTION_ON == offsetof(abi::FunctionDescriptor, On));

static_assert(STUB_RETURN_ADDRESS == offsetof(ReturnStub, ReturnAddress));
static_assert(STUB_BODY == offsetof(ReturnStub, Body));
static_assert(STUB_NEXT == offsetof(ReturnStub, NextInBucket));
static_assert(STUB_IS_PART == offsetof(ReturnStub, IsPart));

static_assert(NEXT_WHERE == offsetof(NextEvent, Where));
static_assert(NEXT_IS == offsetof(NextEvent, Is));
static_assert(NextEvent::Kind{NEXT_IS_EXIT} == NextEvent::Kind::Exit);
static_assert(NEXT_ADDEND == offsetof(NextEvent, If.Addend));
static_assert(NEXT_LEFT == offsetof(NextEvent, If.Left));
static_assert(NEXT_RIGHT == offsetof(NextEvent, If.Right));
static_assert(NEXT_BITS == offsetof(NextEvent, If.Bits));

static_assert(MAX_SHORT_REGION == abi::MaxShortRegion);
static_assert(MAX_ENTER_DELTA == abi::MaxEnterDelta);
static_assert(MAX_EXIT_DELTA == abi::MaxExitDelta);
static_assert(ADVANCE_TAG == abi::AdvanceTag);

} // namespace instr::rt
