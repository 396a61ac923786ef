#include "runtime/core/ReturnStubs.h"

#include "runtime/core/Critical.h"
#include "runtime/core/MachineCode.h"

#include <cerrno>
#include <sys/auxv.h>

namespace instr::rt {

std::atomic<const ReturnStub *> InstrStubBuckets[1 << STUB_BUCKET_BITS];

namespace {

/// Bytes of the code area: in use, and written. Code depends only on where it
/// lies, so whole pages are written ahead and never again.
size_t UsedBytes, WrittenBytes;

ReturnStub &dataAt(size_t Offset) {
  return *reinterpret_cast<ReturnStub *>(InstrReturnStubs + RETURN_STUB_AREA +
                                         Offset);
}

bool isCalledByOwnFunction(uintptr_t ReturnAddress, const PatchedEntry &Part) {
  for (const auto *Entry =
           static_cast<const PatchedEntry *>(Part.Function->Hook);
       Entry; Entry = Entry->NextOfFunction)
    if (!Entry->IsPart && ReturnAddress - 1 - Entry->Body < Entry->BodySize)
      return true;
  return false;
}

/// Only the callee's own module is sure to be loaded, and to say when it goes.
NextEvent nextEventAfterReturn(uintptr_t ReturnAddress,
                               const PatchedEntry &Callee) {
  const Module *M = moduleOfEntry(reinterpret_cast<uintptr_t>(&Callee));
  return M ? nextEventAt(*M, ReturnAddress) : NextEvent{};
}

} // namespace

void forgetReturnsTo(const Module &M) {
  INSTR_CHECK(holdsCritical());
  for (size_t At = 0; At < UsedBytes; At += RETURN_STUB_SIZE)
    if (M.contains(reinterpret_cast<const void *>(dataAt(At).ReturnAddress)))
      afterReturn(dataAt(At)) = {};
}

int prepareReturnStubs() {
  INSTR_CHECK(holdsCritical());
  if (UsedBytes < WrittenBytes)
    return 0;
  if (WrittenBytes == RETURN_STUB_AREA)
    return ENOMEM;
  const size_t Page = getauxval(AT_PAGESZ);
  // Another thread may have forked between the sealing and the count.
  sys(SYS_mprotect, InstrReturnStubs + WrittenBytes, Page,
      PROT_READ | PROT_WRITE);
  for (size_t At = WrittenBytes; At < WrittenBytes + Page;
       At += RETURN_STUB_SIZE)
    arch::writeReturnStub(InstrReturnStubs + At, dataAt(At));
  const int Error = sealCode(InstrReturnStubs + WrittenBytes, Page);
  WrittenBytes += Error ? 0 : Page;
  return Error;
}

const ReturnStub *makeReturnStub(uintptr_t ReturnAddress,
                                 const PatchedEntry &Entry) {
  if (const ReturnStub *Known = findReturnStub(ReturnAddress, Entry))
    return Known;
  const Critical Guard;
  if (prepareReturnStubs() != 0)
    return nullptr;
  ReturnStub &New = dataAt(UsedBytes);
  UsedBytes += RETURN_STUB_SIZE;
  std::atomic<const ReturnStub *> &Bucket = bucketOf(ReturnAddress, Entry.Body);
  New = {ReturnAddress, Entry.Body, Bucket, Entry.IsPart,
         Entry.IsPart && isCalledByOwnFunction(ReturnAddress, Entry)};
  afterReturn(New) = nextEventAfterReturn(ReturnAddress, Entry);
  Bucket = &New;
  return &New;
}

} // namespace instr::rt
