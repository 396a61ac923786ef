// malloc and its kin. Each passes its call on to the next library that has it,
// be that libc, jemalloc or tcmalloc. Unless the call is sampled, that is a
// test and a jump.
#include "runtime/memory/Allocators.h"
#include "runtime/core/Real.h"
#include "runtime/memory/Heap.h"

#include <utility>

namespace instr::rt {

namespace {

void findAllocator();

/// The first call of any function finds them all. An older dlsym calls calloc
/// meanwhile, and does without.
template <auto Member, class Result, class... Parameters>
Result findAndCall(Parameters... Arguments);

struct Allocator {
  void *(*Malloc)(size_t);
  void (*Free)(void *);
  void *(*Calloc)(size_t, size_t);
  void *(*Realloc)(void *, size_t);
  void *(*Memalign)(size_t, size_t);
  void *(*AlignedAlloc)(size_t, size_t);
  int (*PosixMemalign)(void **, size_t, size_t);
  void *(*Valloc)(size_t);
};
constinit Allocator NextAllocator{findAndCall<&Allocator::Malloc>,
                                  findAndCall<&Allocator::Free>,
                                  findAndCall<&Allocator::Calloc>,
                                  findAndCall<&Allocator::Realloc>,
                                  findAndCall<&Allocator::Memalign>,
                                  findAndCall<&Allocator::AlignedAlloc>,
                                  findAndCall<&Allocator::PosixMemalign>,
                                  findAndCall<&Allocator::Valloc>};
constinit thread_local bool IsFindingAllocator;

template <auto Member, class Result, class... Parameters>
Result findAndCall(Parameters... Arguments) {
  if (IsFindingAllocator)
    return Result();
  findAllocator();
  return (NextAllocator.*Member)(Arguments...);
}

/// At load too, since dlsym would later clear the program's `dlerror`.
[[gnu::constructor(101)]] void findAllocator() {
  IsFindingAllocator = true;
  const auto Find = []<class Function>(Function *&Slot, const char *Symbol) {
    Slot = reinterpret_cast<Function *>(dlsym(RTLD_NEXT, Symbol));
  };
  Find(NextAllocator.Free, "free");
  Find(NextAllocator.Malloc, "malloc");
  Find(NextAllocator.Calloc, "calloc");
  Find(NextAllocator.Realloc, "realloc");
  Find(NextAllocator.Memalign, "memalign");
  Find(NextAllocator.AlignedAlloc, "aligned_alloc");
  Find(NextAllocator.PosixMemalign, "posix_memalign");
  Find(NextAllocator.Valloc, "valloc");
  IsFindingAllocator = false;
}

template <class... Arguments>
[[gnu::noinline]] void *allocateSampled(Arguments... Given,
                                        void *(*Allocate)(Arguments...),
                                        size_t Size) {
  void *Block = Allocate(Given...);
  sampleBlock(Block, Size);
  return Block;
}

template <class... Arguments>
[[gnu::always_inline]] inline void *
allocate(size_t Size, void *(*const &Allocate)(Arguments...),
         Arguments... Given) {
  return isDueForSample(Size)
             ? allocateSampled<Arguments...>(Given..., Allocate, Size)
             : Allocate(Given...);
}

[[gnu::noinline]] void freeSampled(void *Block) {
  forgetBlock(Block);
  NextAllocator.Free(Block);
}

/// The forms of `new` and `delete`. Each takes a size or a block, and then up
/// to two of a size, an alignment and the address of `std::nothrow`.
constexpr const char *OperatorSymbols[] = {"_Znwm",
                                           "_Znam",
                                           "_ZnwmRKSt9nothrow_t",
                                           "_ZnamRKSt9nothrow_t",
                                           "_ZnwmSt11align_val_t",
                                           "_ZnamSt11align_val_t",
                                           "_ZnwmSt11align_val_tRKSt9nothrow_t",
                                           "_ZnamSt11align_val_tRKSt9nothrow_t",
                                           "_ZdlPv",
                                           "_ZdaPv",
                                           "_ZdlPvm",
                                           "_ZdaPvm",
                                           "_ZdlPvSt11align_val_t",
                                           "_ZdaPvSt11align_val_t",
                                           "_ZdlPvmSt11align_val_t",
                                           "_ZdaPvmSt11align_val_t"};
constexpr size_t OperatorCount = std::size(OperatorSymbols), FirstDelete = 8;
using Operator = void *(uintptr_t, uintptr_t, uintptr_t);
/// The allocator's own, in that order.
Operator *Operators[OperatorCount];

/// The arguments are in registers, so it does no harm to pass on too many.
template <size_t Index>
void *callOperator(uintptr_t First, uintptr_t Second, uintptr_t Third) {
  if (auto *Old = reinterpret_cast<void *>(First);
      Index >= FirstDelete && mayBeSampled(Old))
    forgetBlock(Old);
  // The count is taken afterwards, since the call may throw; and not at all if
  // the call has come by one of the functions below.
  const std::pair Before(BytesToSample, SamplesTaken);
  void *Block = Operators[Index](First, Second, Third);
  if (Index < FirstDelete && Before == std::pair(BytesToSample, SamplesTaken) &&
      isDueForSample(First))
    sampleBlock(Block, First);
  return Block;
}

template <size_t... Indices>
void redirectOperators(const Module &M, std::index_sequence<Indices...>) {
  Operator *const Ours[] = {callOperator<Indices>...};
  for (size_t I = 0; I < OperatorCount; ++I)
    if (Operators[I])
      M.redirect(OperatorSymbols[I], reinterpret_cast<void *>(Ours[I]));
}

} // namespace

void redirectOperatorNew(const Module &M) {
  if (static bool HasLooked; !std::exchange(HasLooked, true)) {
    const Module *Library = findModule(findNext("malloc"));
    // A sanitizer's reports must begin at the program's own call.
    if (Library && Library->Name.find("malloc") != std::string_view::npos)
      for (size_t I = 0; I < OperatorCount; ++I)
        if (void *Used = dlsym(RTLD_DEFAULT, OperatorSymbols[I]);
            Library->contains(Used))
          Operators[I] = reinterpret_cast<Operator *>(Used);
  }
  redirectOperators(M, std::make_index_sequence<OperatorCount>());
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define ALLOCATOR(Result, Name, ...)                                           \
  INSTR_EXPORT Result interpose_##Name(__VA_ARGS__) asm(#Name);                \
  Result interpose_##Name(__VA_ARGS__)

ALLOCATOR(void *, malloc, size_t Size) {
  return allocate(Size, NextAllocator.Malloc, Size);
}
ALLOCATOR(void, free, void *Block) {
  return mayBeSampled(Block) ? freeSampled(Block) : NextAllocator.Free(Block);
}
ALLOCATOR(void *, calloc, size_t Count, size_t Size) {
  return allocate(Count * Size, NextAllocator.Calloc, Count, Size);
}
ALLOCATOR(void *, realloc, void *Block, size_t Size) {
  if (mayBeSampled(Block))
    forgetBlock(Block);
  return allocate(Size, NextAllocator.Realloc, Block, Size);
}
ALLOCATOR(void *, memalign, size_t Alignment, size_t Size) {
  return allocate(Size, NextAllocator.Memalign, Alignment, Size);
}
ALLOCATOR(void *, aligned_alloc, size_t Alignment, size_t Size) {
  return allocate(Size, NextAllocator.AlignedAlloc, Alignment, Size);
}
ALLOCATOR(void *, valloc, size_t Size) {
  return allocate(Size, NextAllocator.Valloc, Size);
}
ALLOCATOR(int, posix_memalign, void **Block, size_t Alignment, size_t Size) {
  const int Error = NextAllocator.PosixMemalign(Block, Alignment, Size);
  if (!Error && isDueForSample(Size))
    sampleBlock(*Block, Size);
  return Error;
}

} // namespace instr::rt
