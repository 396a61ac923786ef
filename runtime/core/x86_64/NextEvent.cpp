// Follows the instructions that compilers put between two calls: moves and
// arithmetic on registers and the stack, and the test of a counted loop. Any
// other instruction ends the search.
#include "runtime/core/NextEvent.h"

#include "abi/Events.h"
#include "runtime/core/MachineCode.h"

#include <algorithm>
#include <initializer_list>

namespace instr::rt::arch {

namespace {

/// The processor's numbers of registers go up to 15. `Zero` always holds 0.
enum RegisterNumber : uint8_t { Rax = 0, Rsp = 4, Rbp = 5, Zero = 16, Other };

/// Where `instrReturn` in Trampoline.S has each register. It lacks %rsp.
constexpr uint8_t SavedAt[] = {14, 13, 12, 6, Other, 5, 11, 10, 9,
                               8,  7,  15, 4, 3,     2, 1,  0};

/// What a register holds: the first value of `Base`, plus `Offset`. Only the
/// low `Bits` are known, and there may be none.
struct KnownValue {
  uint8_t Base = Other, Bits = 0;
  int64_t Offset = 0;

  KnownValue plus(int64_t More, uint8_t Width) const {
    return {Base, std::min(Bits, Width), Offset + More};
  }
};

/// The operands that an instruction's ModRM byte names.
struct Operands {
  /// The second is `Other` if it is in memory.
  uint8_t First, Second;
  /// In memory: the register that `Displacement` is added to, if that is all.
  uint8_t Base = Other;
  int32_t Displacement = 0;
  bool IsStatic = false;

  /// Whether it is a register or on the stack, and so is at hand.
  bool isNear() const { return Second != Other || Base == Rsp; }
};

bool isAmong(unsigned Opcode, std::initializer_list<unsigned> Opcodes) {
  return std::ranges::find(Opcodes, Opcode) != Opcodes.end();
}

class Follower {
public:
  Follower(const uint8_t *From, std::span<const uint8_t> Code)
      : Next(From), Code(Code) {
    for (uint8_t Each = 0; Each <= Zero; ++Each)
      Values[Each] = {Each, 64, 0};
  }

  NextEvent follow() {
    // Touching new stack could take a page fault.
    constexpr int64_t MostNewStack = 256;
    for (unsigned Count = 0; Count <= MostSharedInstructions; ++Count)
      if (!isReadable(Next) || Values[Rsp].Base != Rsp ||
          Values[Rsp].Bits != 64 || Values[Rsp].Offset < -MostNewStack ||
          !step())
        break;
    return Found.Is == NextEvent::Kind::Unknown ? NextEvent{} : Found;
  }

private:
  bool isReadable(const uint8_t *At) const {
    constexpr ptrdiff_t LongestInstruction = 15;
    return At >= Code.data() &&
           Code.data() + Code.size() - At >= LongestInstruction;
  }
  template <class T> T take() {
    Next += sizeof(T);
    return abi::getRaw<T>(Next - sizeof(T));
  }

  /// Skips the prefixes, and returns the opcode; a two-byte one is 0x0f...
  unsigned takeOpcode();
  Operands takeOperands();
  /// These return false if the search has ended.
  bool step();
  bool stepWithOperands(unsigned Opcode);
  bool branch(bool IfUnequal, int32_t Distance);
  bool enter(int32_t Distance);

  void compare(KnownValue A, KnownValue B) { Compared = {A, B, Width}; }
  /// For an instruction that sets the flags by its result.
  void compute(uint8_t Register, KnownValue Result) {
    compare(Values[Register] = Result, Values[Zero]);
  }

  const uint8_t *Next;
  const std::span<const uint8_t> Code;
  /// The last is for results that go to memory, and is never read.
  KnownValue Values[Other + 1];
  /// What the zero flag tells the equality of.
  struct {
    KnownValue A, B;
    uint8_t Bits = 64;
  } Compared;
  /// Of the instruction at hand.
  uint8_t Rex = 0, Width = 0;
  NextEvent Found{};
};

unsigned Follower::takeOpcode() {
  Rex = 0;
  Width = 32;
  if (*Next == 0xc5) { // the short prefix of AVX
    Next += 2;
    return 0x0f00 | *Next++;
  }
  if (Next[0] == 0x66 && Next[1] == 0x90) // the two-byte nop
    ++Next;
  const bool HasPrefix = isAmong(*Next, {0x66, 0xf2, 0xf3});
  Next += HasPrefix;
  if ((*Next & 0xf0) == 0x40)
    Rex = *Next++;
  Width = Rex & 8 ? 64 : 32;
  if (*Next == 0x0f)
    return ++Next, 0x0f00 | *Next++;
  // A prefix would change the instruction, or the size of its operands.
  return HasPrefix ? 0 : *Next++;
}

Operands Follower::takeOperands() {
  const uint8_t ModRm = *Next++, Mode = ModRm >> 6, High = (Rex & 1) << 3;
  Operands Of{static_cast<uint8_t>((ModRm >> 3 & 7) | (Rex & 4) << 1), Other};
  uint8_t Low = ModRm & 7;
  if (Mode == 3) {
    Of.Second = Low | High;
    return Of;
  }
  Of.IsStatic = Mode == 0 && Low == Rbp;
  bool HasIndex = false;
  if (Low == Rsp) {
    HasIndex = (*Next >> 3 & 7) != Rsp || Rex & 2;
    Low = *Next++ & 7;
  }
  const bool HasBase = Mode != 0 || Low != Rbp;
  Of.Displacement = Mode == 1               ? take<int8_t>()
                    : Mode == 2 || !HasBase ? take<int32_t>()
                                            : 0;
  Of.Base = HasBase && !HasIndex ? Low | High : Other;
  return Of;
}

bool Follower::step() {
  const unsigned Opcode = takeOpcode();
  const uint8_t InOpcode = (Opcode & 7) | (Rex & 1) << 3;
  switch (Opcode & ~7U) {
  case 0x50: // push
    Values[Rsp].Offset -= 8;
    return true;
  case 0x58: // pop
    Values[Rsp].Offset += 8;
    Values[InOpcode] = {};
    return true;
  case 0xb8: // mov $constant
    Next += Width / 8;
    Values[InOpcode] = {};
    return true;
  default:
    break;
  }
  switch (Opcode) {
  case 0x90: // nop
    return !Rex;
  case 0x0f77: // vzeroupper
    return true;
  case 0x74: // je, jne
  case 0x75:
    return branch(Opcode & 1, take<int8_t>());
  case 0x0f84:
  case 0x0f85:
    return branch(Opcode & 1, take<int32_t>());
  case 0xeb: { // a short jmp
    const int Distance = +take<int8_t>();
    Next += Distance;
    return true;
  }
  case 0xe8: // call; and jmp, as a tail call
  case 0xe9:
    return enter(take<int32_t>());
  case 0xc3: // ret
    Found.Is = NextEvent::Kind::Exit;
    Found.Where = Values[Rsp].Offset;
    return false;
  default:
    return stepWithOperands(Opcode);
  }
}

bool Follower::stepWithOperands(unsigned Opcode) {
  const Operands Of = takeOperands();
  Values[Other] = {};
  const KnownValue First = Values[Of.First], Second = Values[Of.Second];
  // The long nop, and endbr64.
  if (Opcode == 0x0f1f || (Opcode == 0x0f1e && Next[-1] == 0xfa))
    return true;
  if (Opcode == 0x8d) { // lea
    Values[Of.First] = Values[Of.Base].plus(Of.Displacement, Width);
    return true;
  }
  // Into a vector register: moves, conversion, xor, add, multiply, subtract.
  // Constants come to them from static memory.
  if (isAmong(Opcode,
              {0x0f10, 0x0f28, 0x0f2a, 0x0f57, 0x0fef, 0x0f58, 0x0f59, 0x0f5c}))
    return Of.isNear() || Of.IsStatic;
  if (!Of.isNear())
    return false;
  // Where there is only one operand, this tells the operation.
  const unsigned Operation = Of.First & 7;
  switch (Opcode) {
  case 0x0f11: // out of a vector register
  case 0x0f29:
    return true;
  case 0x89: // mov
    Values[Of.Second] = First.plus(0, Width);
    return true;
  case 0x8b:
    Values[Of.First] = Second.plus(0, Width);
    return true;
  case 0x63: // movslq
    Values[Of.First] = Second.plus(0, 32);
    return true;
  case 0xc7: // mov $constant
    Next += 4;
    Values[Of.Second] = {};
    return Operation == 0;
  case 0x39: // cmp
  case 0x3b:
    compare(First, Second);
    return true;
  case 0x85: // test
    compare(Of.First == Of.Second ? First : KnownValue{}, Values[Zero]);
    return true;
  case 0x81: // arithmetic with a constant
  case 0x83: {
    enum : uint8_t { Add = 0, Subtract = 5, Compare = 7 };
    const int64_t Constant = Opcode == 0x81 ? take<int32_t>() : take<int8_t>();
    if (Operation == Compare)
      compare(Second, Values[Zero].plus(Constant, 64));
    else
      compute(Of.Second, Operation == Add        ? Second.plus(Constant, Width)
                         : Operation == Subtract ? Second.plus(-Constant, Width)
                                                 : KnownValue{});
    return true;
  }
  case 0xff: // inc, dec
    compute(Of.Second, Second.plus(Operation ? -1 : 1, Width));
    return Operation <= 1;
  case 0xc1: // a shift by a constant
    ++Next;
    compute(Of.Second, {});
    return true;
  default:
    // add, or, and, sub and xor, in either direction; and imul.
    const bool ToSecond = isAmong(Opcode, {0x01, 0x09, 0x21, 0x29, 0x31});
    compute(ToSecond ? Of.Second : Of.First, {});
    return ToSecond || isAmong(Opcode, {0x03, 0x0b, 0x23, 0x2b, 0x33, 0x0faf});
  }
}

/// Takes the way on which the values differ, since a loop goes on there.
bool Follower::branch(bool IfUnequal, int32_t Distance) {
  const auto &[A, B, Bits] = Compared;
  const int64_t Addend = A.Offset - B.Offset;
  if (Found.If.Bits || A.Bits < Bits || B.Bits < Bits || A.Base == Rsp ||
      B.Base == Rsp || Addend != static_cast<int32_t>(Addend))
    return false;
  Found.If = {static_cast<int32_t>(Addend), SavedAt[A.Base], SavedAt[B.Base],
              Bits};
  Next += IfUnequal ? Distance : 0;
  return true;
}

/// If the target is no patched function, the event just never comes.
bool Follower::enter(int32_t Distance) {
  if (isReadable(Next + Distance)) {
    Found.Is = NextEvent::Kind::Entry;
    Found.Where =
        reinterpret_cast<intptr_t>(entryOf(Next + Distance) + EntrySize);
  }
  return false;
}

} // namespace

NextEvent findNextEvent(const uint8_t *From, std::span<const uint8_t> Code) {
  return Follower(From, Code).follow();
}

} // namespace instr::rt::arch
