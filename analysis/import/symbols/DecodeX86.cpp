// Reads x86-64 code with Zydis.
#include "analysis/import/symbols/Instructions.h"

#include <Zydis/Zydis.h>
#include <algorithm>
#include <array>
#include <string_view>

namespace instr {

namespace {

bool containsAny(std::string_view Name,
                 std::initializer_list<std::string_view> Parts) {
  return std::ranges::any_of(Parts, [&](std::string_view Part) {
    return Name.find(Part) != Name.npos;
  });
}

/// What a mnemonic says of an instruction that has a vector or x87 register.
/// Zydis's categories name the extension for most of these, not the operation.
struct Mnemonic {
  bool Computes = false, IsScalar = false;
  /// Only its last operand bears on the result's low element.
  bool IsUnary = false;
  /// With one register as both sources, its result does not depend on that.
  bool Cancels = false;

  Mnemonic() = default;
  explicit Mnemonic(std::string_view Name) {
    Name.remove_prefix(Name.starts_with('v'));
    Computes =
        !containsAny(Name,
                     {"mov",       "ldd",    "shuf",    "perm",   "unpck",
                      "pack",      "blend",  "ins",     "extr",   "align",
                      "broadcast", "gather", "scatter", "expand", "compress",
                      "and",       "or",     "ternlog", "test",   "zero",
                      "fld",       "fild",   "fst",     "fist",   "fxch",
                      "ffree",     "slldq",  "srldq"}) ||
        containsAny(Name, {"mins"});
    IsScalar =
        Name[0] != 'p' &&
        (Name.ends_with("ss") || Name.ends_with("sd") || Name.ends_with("sh") ||
         containsAny(Name, {"ss2", "sd2", "sh2"}));
    IsUnary = containsAny(Name, {"cvt", "sqrt", "rcp"});
    Cancels = containsAny(Name, {"xor"});
  }
};

const Mnemonic &describe(ZydisMnemonic Id) {
  static const auto All = [] {
    std::array<Mnemonic, ZYDIS_MNEMONIC_MAX_VALUE + 1> Table;
    for (size_t I = 0; I < Table.size(); ++I)
      Table[I] =
          Mnemonic(ZydisMnemonicGetString(static_cast<ZydisMnemonic>(I)));
    return Table;
  }();
  return All[Id];
}

RegisterSet bitOf(ZydisRegister Part) {
  const ZydisRegister Whole =
      ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, Part);
  const ZydisRegisterClass Class = ZydisRegisterGetClass(Whole);
  if (Class == ZYDIS_REGCLASS_GPR64 && Whole != ZYDIS_REGISTER_RSP)
    return RegisterSet{1} << ZydisRegisterGetId(Whole);
  return Class == ZYDIS_REGCLASS_ZMM ? RegisterSet{1}
                                           << GeneralRegisterCount
                                           << ZydisRegisterGetId(Whole)
                                     : 0;
}

using Operands = std::span<const ZydisDecodedOperand>;

Arithmetic arithmeticOf(const Mnemonic &Is, Operands Of) {
  Arithmetic Widest = Arithmetic::Nothing;
  for (const ZydisDecodedOperand &Each : Of) {
    if (!Is.Computes || Each.type != ZYDIS_OPERAND_TYPE_REGISTER)
      continue;
    switch (ZydisRegisterGetClass(Each.reg.value)) {
    case ZYDIS_REGCLASS_X87:
      return Arithmetic::Scalar;
    case ZYDIS_REGCLASS_XMM:
      Widest = std::max(Widest, Is.IsScalar ? Arithmetic::Scalar
                                            : Arithmetic::Vector128);
      break;
    case ZYDIS_REGCLASS_YMM:
      Widest = std::max(Widest, Arithmetic::Vector256);
      break;
    case ZYDIS_REGCLASS_ZMM:
      return Arithmetic::Vector512;
    default:
      break;
    }
  }
  return Widest;
}

void addRegisters(Instruction &To, const ZydisDecodedInstruction &From,
                  Operands Of) {
  const Mnemonic &Is = describe(From.mnemonic);
  unsigned Sources = 0;
  for (const ZydisDecodedOperand &Each : Of) {
    const bool IsRead = Each.actions & (ZYDIS_OPERAND_ACTION_MASK_READ |
                                        ZYDIS_OPERAND_ACTION_CONDWRITE),
               IsWritten = Each.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    if (Each.type == ZYDIS_OPERAND_TYPE_REGISTER) {
      const RegisterSet Bit = bitOf(Each.reg.value);
      Sources += IsRead && Bit;
      if (IsRead &&
          (!Is.IsUnary || &Each == &Of[From.operand_count_visible - 1]))
        To.Reads |= Bit;
      To.Writes |= IsWritten ? Bit : 0;
    } else if (Each.type == ZYDIS_OPERAND_TYPE_MEMORY) {
      const RegisterSet Bits = bitOf(Each.mem.base) | bitOf(Each.mem.index);
      // What calls, returns and pushes put on the stack is not the program's
      // data.
      const bool IsData = Each.mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
                          (Each.visibility != ZYDIS_OPERAND_VISIBILITY_HIDDEN ||
                           Each.mem.base != ZYDIS_REGISTER_RSP);
      (IsData ? To.AddressFrom : To.Reads) |= Bits;
      To.AccessesMemory |= IsData;
      To.Stores |= IsData && IsWritten;
    }
  }
  if (Is.Cancels && Sources == 2 && !(To.Reads & (To.Reads - 1)))
    To.Reads = 0;
}

void addFlow(Instruction &To, const ZydisDecodedInstruction &From,
             const ZydisDecodedOperand &First) {
  using Flow = Instruction::Flow;
  const ZydisInstructionCategory Is = From.meta.category;
  if (Is == ZYDIS_CATEGORY_CALL) {
    To.Goes = Flow::Call;
  } else if (Is == ZYDIS_CATEGORY_RET) {
    To.Goes = Flow::End;
  } else if (Is == ZYDIS_CATEGORY_COND_BR || Is == ZYDIS_CATEGORY_UNCOND_BR) {
    const bool IsDirect = First.type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    To.Goes = Is == ZYDIS_CATEGORY_COND_BR ? Flow::Branch
              : IsDirect                   ? Flow::Jump
                                           : Flow::End;
    if (IsDirect)
      ZydisCalcAbsoluteAddress(&From, &First, To.Address, &To.Target);
  }
}

} // namespace

std::vector<Instruction> decodeX86(std::span<const uint8_t> Code,
                                   uint64_t Start) {
  ZydisDecoder Decoder;
  ZydisDecoderInit(&Decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  std::vector<Instruction> Out;
  ZydisDecodedInstruction Next;
  ZydisDecodedOperand Room[ZYDIS_MAX_OPERAND_COUNT];
  for (size_t At = 0; At < Code.size() &&
                      ZYAN_SUCCESS(ZydisDecoderDecodeFull(
                          &Decoder, &Code[At], Code.size() - At, &Next, Room));
       At += Next.length) {
    Instruction &New = Out.emplace_back();
    New.Address = Start + At;
    if (Next.mnemonic == ZYDIS_MNEMONIC_NOP)
      continue;
    const Operands Of(Room, Next.operand_count);
    New.Does = arithmeticOf(describe(Next.mnemonic), Of);
    addRegisters(New, Next, Of);
    addFlow(New, Next, Room[0]);
    const auto Is = [&](size_t I, ZydisRegister Register) {
      return Room[I].type == ZYDIS_OPERAND_TYPE_REGISTER &&
             Room[I].reg.value == Register;
    };
    New.SetsFramePointer = Next.mnemonic == ZYDIS_MNEMONIC_MOV &&
                           Is(0, ZYDIS_REGISTER_RBP) &&
                           Is(1, ZYDIS_REGISTER_RSP);
  }
  return Out;
}

} // namespace instr
