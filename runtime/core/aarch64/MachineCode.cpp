// An entry has five instructions:
//
//   from a compiler   from the plugin   patched
//   nop               b body            nop if it is on, else b body
//   nop               .word distance    adrp x17, entry
//   nop               udf               add  x17, x17, :lo12:entry
//   nop               udf               ldr  x16, [x17]
//   nop               udf               br   x16
//
// The architecture lets nop and b replace each other under a running thread.
// Any call may change x16 and x17.
#include "runtime/core/MachineCode.h"

#include "runtime/core/ReturnStubs.h"

#include <algorithm>
#include <initializer_list>

namespace instr::rt::arch {

namespace {

constexpr uint32_t Nop = 0xd503201f, BtiC = 0xd503245f, BtiJc = 0xd50324df,
                   BranchToX16 = 0xd61f0200, CallX16 = 0xd63f0200;

constexpr uint32_t branch(intptr_t Distance) {
  return 0x14000000 | (static_cast<uint32_t>(Distance / 4) & 0x3ffffff);
}
/// ldr x16, [x17, #Offset]
constexpr uint32_t loadX16(size_t Offset) {
  return 0xf9400230 | static_cast<uint32_t>(Offset / 8) << 10;
}

const uint32_t *wordsAt(const uint8_t *Code) {
  return reinterpret_cast<const uint32_t *>(Code);
}

uint32_t *put(uint32_t *Out, std::initializer_list<uint32_t> Code) {
  return std::copy(Code.begin(), Code.end(), Out);
}

/// adrp and add, which put the address into x17.
uint32_t *putAddress(uint32_t *Out, const void *Target) {
  const auto Address = reinterpret_cast<uintptr_t>(Target);
  const auto Pages = static_cast<uint32_t>(
      (Address >> 12) - (reinterpret_cast<uintptr_t>(Out) >> 12));
  return put(Out, {0x90000011 | (Pages & 3) << 29 | (Pages >> 2 & 0x7ffff) << 5,
                   0x91000231 | static_cast<uint32_t>(Address & 0xfff) << 10});
}

uint32_t *codeOf(const PatchedEntry &Entry) {
  return reinterpret_cast<uint32_t *>(Entry.Body - EntrySize);
}

void publish(uint32_t *Begin, uint32_t *End) {
  __builtin___clear_cache(reinterpret_cast<char *>(Begin),
                          reinterpret_cast<char *>(End));
}

} // namespace

const uint8_t *entryOf(const uint8_t *Function) {
  const uint32_t First = *wordsAt(Function);
  return Function + (First == BtiC || First == BtiJc ? 4 : 0);
}

bool isNops(const uint8_t *Entry) {
  return std::count(wordsAt(Entry), wordsAt(Entry + EntrySize), Nop) == 5;
}

bool containsNops(std::span<const uint8_t> Code) {
  for (size_t At = 0; At + EntrySize <= Code.size(); At += sizeof(uint32_t))
    if (isNops(&Code[At]))
      return true;
  return false;
}

bool isUnmistakableNop(const uint8_t *) { return false; }

int32_t descriptorDistance(const uint8_t *Entry) {
  const uint32_t *Words = wordsAt(Entry);
  return Words[0] == branch(EntrySize) ? static_cast<int32_t>(Words[1]) : 0;
}

void writeEntryStub(PatchedEntry &) {}

void patchEntry(const PatchedEntry &Entry) {
  uint32_t *Code = codeOf(Entry);
  publish(Code, put(putAddress(Code + 1, &Entry), {loadX16(0), BranchToX16}));
  switchEntry(Entry);
}

void switchEntry(const PatchedEntry &Entry) {
  uint32_t *Code = codeOf(Entry);
  __atomic_store_n(Code, Entry.Function->On ? Nop : branch(EntrySize),
                   __ATOMIC_RELAXED);
  publish(Code, Code + 1);
}

// Here only the functions that the plugin has marked share a reading.
NextEvent findNextEvent(const uint8_t *, std::span<const uint8_t>) {
  return {};
}

void writeReturnStub(uint8_t *Code, const ReturnStub &Data) {
  uint32_t *Out = putAddress(reinterpret_cast<uint32_t *>(Code), &Data);
  Out = put(Out, {loadX16(offsetof(ReturnStub, Body)), CallX16});
  Out = putAddress(Out, &Data);
  *Out = branch(reinterpret_cast<intptr_t>(instrReturn) -
                reinterpret_cast<intptr_t>(Out));
}

} // namespace instr::rt::arch
