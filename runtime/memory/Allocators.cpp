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
};
constinit Allocator NextAllocator{findAndCall<&Allocator::Malloc>,
                                  findAndCall<&Allocator::Free>,
                                  findAndCall<&Allocator::Calloc>,
                                  findAndCall<&Allocator::Realloc>,
                                  findAndCall<&Allocator::Memalign>,
                                  findAndCall<&Allocator::AlignedAlloc>,
                                  findAndCall<&Allocator::PosixMemalign>};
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

/// The allocator's own operators, in the order of `redirectOperatorNew`.
void *Operators[6];

template <size_t Index> void *callNew(size_t Size) {
  // The count is taken afterwards, since the call may throw.
  void *Block = reinterpret_cast<void *(*)(size_t)>(Operators[Index])(Size);
  if (isDueForSample(Size))
    sampleBlock(Block, Size);
  return Block;
}
template <size_t Index, class... Size>
void callDelete(void *Block, Size... Given) {
  if (mayBeSampled(Block))
    forgetBlock(Block);
  reinterpret_cast<void (*)(void *, Size...)>(Operators[Index])(Block,
                                                                Given...);
}

} // namespace

void redirectOperatorNew(const Module &M) {
  static constexpr const char *Symbols[] = {"_Znwm",  "_Znam",   "_ZdlPv",
                                            "_ZdaPv", "_ZdlPvm", "_ZdaPvm"};
  void *const Ours[] = {reinterpret_cast<void *>(callNew<0>),
                        reinterpret_cast<void *>(callNew<1>),
                        reinterpret_cast<void *>(callDelete<2>),
                        reinterpret_cast<void *>(callDelete<3>),
                        reinterpret_cast<void *>(callDelete<4, size_t>),
                        reinterpret_cast<void *>(callDelete<5, size_t>)};
  if (static bool HasLooked; !std::exchange(HasLooked, true)) {
    const Module *Library = findModule(findNext("malloc"));
    // A sanitizer's reports must begin at the program's own call.
    if (Library && Library->Name.find("malloc") != std::string_view::npos)
      for (size_t I = 0; I < std::size(Symbols); ++I)
        if (void *Used = dlsym(RTLD_DEFAULT, Symbols[I]);
            Library->contains(Used))
          Operators[I] = Used;
  }
  for (size_t I = 0; I < std::size(Symbols); ++I)
    if (Operators[I])
      M.redirect(Symbols[I], Ours[I]);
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
ALLOCATOR(int, posix_memalign, void **Block, size_t Alignment, size_t Size) {
  const int Error = NextAllocator.PosixMemalign(Block, Alignment, Size);
  if (!Error && isDueForSample(Size))
    sampleBlock(*Block, Size);
  return Error;
}

} // namespace instr::rt
