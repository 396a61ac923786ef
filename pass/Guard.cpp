// The guard form, for x86-64. Around the function's symbol go these bytes:
//
//   divert:  lea  body(%rip), %r10
//            jmp  *descriptor.Hook(%rip)
//   symbol:  cmpb $0, descriptor.On(%rip)
//            jne  divert
//   body:    ...as compiled...
//
// The trampoline finds the descriptor from the displacement in the cmpb, so
// that instruction's distance from `body` is part of the ABI.
#include "abi/Descriptors.h"
#include "pass/Descriptors.h"
#include "pass/Rewriting.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace instr::pass {

namespace {

constexpr int DivertSize = 13, TestSize = 7, BranchSize = 2;
constexpr uint8_t Trap = 0xcc;

class Code {
public:
  explicit Code(LLVMContext &Context) : Context(Context) {}
  void bytes(ArrayRef<uint8_t> Bytes) {
    if (!Bytes.empty())
      Parts.push_back(ConstantDataArray::get(Context, Bytes));
  }
  void word(Constant *Word) { Parts.push_back(Word); }
  Constant *finish() { return ConstantStruct::getAnon(Parts, /*Packed=*/true); }

private:
  LLVMContext &Context;
  SmallVector<Constant *, 6> Parts;
};

/// The guard's displacements hold for one address only, so the function must
/// not be cloned if LTO optimises it again. Only function specialisation would,
/// and it takes only functions that are noinline or cost several hundred.
void forbidCloning(Function &F) {
  constexpr unsigned SafeCost = 100;
  unsigned Cost = 0;
  for (const Instruction &I : instructions(F))
    if (!I.isDebugOrPseudoInst())
      Cost += isa<CallBase>(I) || isa<SwitchInst>(I) ? I.getNumOperands() : 1;
  if (F.arg_empty() ||
      (Cost < SafeCost && !F.hasFnAttribute(Attribute::NoInline)))
    return;
  // On the function itself, the attribute would also hinder its callers.
  IRBuilder<> B(&*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  B.CreateIntrinsic(B.getVoidTy(), Intrinsic::sideeffect, {})
      ->setCannotDuplicate();
}

} // namespace

std::optional<uint16_t> countStackWords(const Function &F) {
  const DataLayout &Layout = F.getParent()->getDataLayout();
  const auto IsInteger = [](const Type *T) {
    return T->isPointerTy() ||
           (T->isIntegerTy() && T->getIntegerBitWidth() <= 64);
  };
  const auto IsReal = [](const Type *T) {
    return T->isFloatTy() || T->isDoubleTy();
  };
  // Any other type may take several registers; then assume that none is left.
  const bool Simple = all_of(F.args(), [&](const Argument &A) {
    return IsInteger(A.getType()) || IsReal(A.getType());
  });
  // A result too large for registers takes a hidden pointer argument.
  const bool MayHideResult =
      F.getReturnType()->isAggregateType() || F.getReturnType()->isVectorTy();
  int Integers = Simple ? 6 - MayHideResult : 0;
  int Reals = Simple && !F.hasFnAttribute("use-soft-float") ? 8 : 0;

  uint64_t Bytes = 0;
  for (const Argument &A : F.args()) {
    Type *T = A.hasByValAttr() ? A.getParamByValType() : A.getType();
    if (!A.hasByValAttr() && (IsInteger(T) ? Integers-- : Reals--) > 0)
      continue;
    const Align Alignment = A.hasByValAttr() && A.getParamAlign()
                                ? A.getParamAlign().valueOrOne()
                                : Layout.getABITypeAlign(T);
    uint64_t Size = Layout.getTypeAllocSize(T).getFixedValue();
    // An aggregate in IR is passed member by member, each in its own word.
    if (!A.hasByValAttr() && T->isAggregateType())
      Size *= 8;
    Bytes = alignTo(Bytes, Alignment) + alignTo(Size, 8);
  }
  if (Bytes / 8 > UINT16_MAX)
    return std::nullopt;
  return Bytes / 8;
}

void addGuard(Function &F, GlobalVariable &Descriptor) {
  using Layout = abi::FunctionDescriptor;
  LLVMContext &Context = F.getContext();
  const bool MarksBranchTargets =
      F.getParent()->getModuleFlag("cf-protection-branch") != nullptr;
  const int MarkSize = MarksBranchTargets ? 4 : 0;
  const int GuardSize = MarkSize + TestSize + BranchSize;

  // The alignment applies to the prefix, so the padding keeps the symbol's.
  const uint64_t PrefixSize =
      std::max<uint64_t>(16, F.getAlign().valueOrOne().value());
  Code Prefix(Context);
  Prefix.bytes(SmallVector<uint8_t>(PrefixSize - DivertSize, Trap));
  Prefix.bytes({0x4c, 0x8d, 0x15, static_cast<uint8_t>(6 + GuardSize), 0, 0, 0,
                0xff, 0x25});
  Prefix.word(distance(&Descriptor, &F, offsetof(Layout, Hook)));
  F.setPrefixData(Prefix.finish());

  Code Guard(Context);
  if (MarksBranchTargets)
    Guard.bytes({0xf3, 0x0f, 0x1e, 0xfa}); // endbr64
  Guard.bytes({0x80, 0x3d});
  Guard.word(distance(&Descriptor, &F,
                      int64_t{offsetof(Layout, On)} - MarkSize - TestSize));
  Guard.bytes({0, 0x75, static_cast<uint8_t>(-(GuardSize + DivertSize))});
  F.setPrologueData(Guard.finish());

  forbidCloning(F);
}

} // namespace instr::pass
