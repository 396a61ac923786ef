#include "runtime/core/Entries.h"

#include "runtime/core/Losses.h"
#include "runtime/core/MachineCode.h"
#include "runtime/core/Process.h"
#include "runtime/core/Regions.h"
#include "runtime/core/ReturnStubs.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>
#include <sys/auxv.h>
#include <sys/mman.h>

namespace instr::rt {

namespace {

/// Lets a stretch of code be written while it lives. The code stays executable,
/// since other threads may be running it.
class WritableCode {
public:
  WritableCode(uintptr_t From, uintptr_t To)
      : Begin(From & -getauxval(AT_PAGESZ)), Size(To - Begin),
        Error(protect(PROT_WRITE)) {}
  WritableCode(const WritableCode &) = delete;
  WritableCode &operator=(const WritableCode &) = delete;
  ~WritableCode() {
    if (!Error)
      protect(0);
  }
  int error() const { return Error; }

private:
  int protect(int More) const {
    return static_cast<int>(
        -sys(SYS_mprotect, Begin, Size, PROT_READ | PROT_EXEC | More));
  }
  const uintptr_t Begin, Size;
  const int Error;
};

/// Calls `Write` for each entry while its code is writable. Returns 0 or an
/// errno.
int rewrite(const Module &M, std::span<const PatchedEntry> Entries,
            auto &&Write) {
  for (const ElfW(Phdr) & Segment : M.Segments) {
    if (Entries.empty() || !isPlainCode(Segment))
      continue;
    const uintptr_t Begin = M.Bias + Segment.p_vaddr;
    const WritableCode Code(Begin, Begin + Segment.p_memsz);
    if (Code.error())
      return Code.error();
    for (const PatchedEntry &Entry : Entries)
      if (Entry.Body - Begin < Segment.p_memsz)
        Write(Entry);
  }
  return 0;
}

/// Memory that a jump from anywhere in the module can reach, or null.
void *mapNear(const Module &M, size_t Size) {
  constexpr uintptr_t Reach = INT32_MAX, Step = 64 << 10;
  const auto MapAt = [&](uintptr_t Hint) -> void * {
    // The kernel takes the hint if that place is free, and else chooses.
    const long Got = sys(SYS_mmap, Hint & -Step, Size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (Got < 0)
      return nullptr;
    const auto At = static_cast<uintptr_t>(Got);
    if (std::max(At + Size, M.End) - std::min(At, M.Begin) < Reach)
      return reinterpret_cast<void *>(At);
    unmapMemory(reinterpret_cast<void *>(At), Size);
    return nullptr;
  };
  for (uintptr_t Gap = Size; Gap < Reach && Gap + Step < M.Begin;
       Gap += std::max(Step, Gap / 4))
    if (void *Below = MapAt(M.Begin - Gap))
      return Below;
  // From the far end, since an executable's heap grows into this space.
  for (uintptr_t Gap = Reach - Size - Step; M.Begin + Gap > M.End;
       Gap -= Gap / 16)
    if (void *Above = MapAt(M.Begin + Gap))
      return Above;
  return nullptr;
}

NextEvent nextEventAfter(const Module &M, const PatchedEntry &Entry) {
  if (Entry.Function->Flags & abi::IsBrief)
    return {.Where = 0, .Is = NextEvent::Kind::Exit};
  // The trampoline makes no tests at an entry.
  const NextEvent Next = nextEventAt(M, Entry.Body);
  return Next.If.Bits ? NextEvent{} : Next;
}

void reportRefusal(int Errno) {
  if (static std::atomic<bool> Said; Said.exchange(true))
    return;
  char Buffer[200];
  TextBuilder Text(Buffer, sizeof Buffer);
  Text << "Functions are known only from samples, because the system does not "
          "let instr patch the program's code: "
       << describeErrno(Errno);
  reportOmission(Text.text());
}

} // namespace

std::span<PatchedEntry> patchEntries(const Module &M,
                                     std::span<const PatchedEntry> Entries) {
  if (Entries.empty())
    return {};
  const Critical Guard;
  auto *Near = static_cast<PatchedEntry *>(mapNear(M, Entries.size_bytes()));
  if (!Near) {
    reportRefusal(ENOMEM);
    return {};
  }
  std::uninitialized_copy(Entries.begin(), Entries.end(), Near);
  std::span Table(Near, Entries.size());
  for (PatchedEntry &Entry : Table) {
    abi::FunctionDescriptor &Function = *Entry.Function;
    Entry.NextOfFunction = static_cast<const PatchedEntry *>(Function.Hook);
    Function.Hook = &Entry;
    Function.On = !FunctionsArePaused;
    Entry.AfterEntry = nextEventAfter(M, Entry);
    arch::writeEntryStub(Entry);
  }
  int Error = sealCode(Near, Table.size_bytes());
  if (!Error)
    Error = prepareReturnStubs();
  if (!Error)
    Error = rewrite(M, Table, arch::patchEntry);
  if (!Error)
    return Table;
  // An earlier segment may have been patched, so the table stays mapped.
  for (const PatchedEntry &Entry : Table) {
    Entry.Function->On = 0;
    Entry.Function->Hook = nullptr;
  }
  reportRefusal(Error);
  return {};
}

void releaseEntries(std::span<PatchedEntry> &Entries) {
  unmapMemory(Entries.data(), Entries.size_bytes());
  Entries = {};
}

// Where these two fail, the trampoline still looks at `On` itself.
void applySwitch(const abi::FunctionDescriptor &Function) {
  INSTR_CHECK(holdsCritical());
  if (Function.Flags & abi::CallsHooks)
    return;
  for (const auto *Entry = static_cast<const PatchedEntry *>(Function.Hook);
       Entry; Entry = Entry->NextOfFunction)
    if (const WritableCode Code(Entry->Body - arch::EntrySize, Entry->Body);
        !Code.error())
      arch::switchEntry(*Entry);
}

void applySwitches(const Module &M) {
  INSTR_CHECK(holdsCritical());
  for (const std::span<PatchedEntry> Entries : M.patchedEntries())
    rewrite(M, Entries, arch::switchEntry);
}

NextEvent nextEventAt(const Module &M, uintptr_t Address) {
  for (const ElfW(Phdr) & Segment : M.Segments)
    if (const uintptr_t Begin = M.Bias + Segment.p_vaddr;
        isPlainCode(Segment) && Address - Begin < Segment.p_memsz)
      return arch::findNextEvent(
          reinterpret_cast<const uint8_t *>(Address),
          {reinterpret_cast<const uint8_t *>(Begin), Segment.p_memsz});
  return {};
}

const Module *moduleOfEntry(uintptr_t Address) {
  INSTR_CHECK(holdsCritical());
  for (const Module *M = firstModule(); M; M = M->Next)
    for (const std::span<PatchedEntry> Entries : M->patchedEntries())
      if (Address - reinterpret_cast<uintptr_t>(Entries.data()) <
          Entries.size_bytes())
        return M;
  return nullptr;
}

} // namespace instr::rt
