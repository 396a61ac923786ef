#include "pass/Selection.h"

#include "abi/Api.h"
#include "abi/Descriptors.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace instr::pass {

namespace {

constexpr char EntryCallAttribute[] = "instrument-function-entry-inlined";

/// Whether -finstrument-functions or its after-inlining variant applies.
bool callsCompilerHooks(const Function &F) {
  if (F.getFnAttribute(EntryCallAttribute).getValueAsString() ==
      "__cyg_profile_func_enter")
    return true;
  return any_of(F.getEntryBlock(), [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallInst>(&I);
    return Call &&
           Call->getCalledOperand()->getName() == "__cyg_profile_func_enter";
  });
}

/// These look at their caller's return address, which must not be the
/// trampoline's when they are reached by a tail call.
bool inspectsCaller(StringRef Callee) {
  return Callee == "dlopen" || Callee == "dlmopen" || Callee == "dlsym" ||
         Callee == "dlvsym";
}

bool needsOwnReturnAddress(const Function &F) {
  for (const Instruction &I : instructions(F)) {
    const auto *Call = dyn_cast<CallInst>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (!Callee)
      continue;
    const Intrinsic::ID Id = Callee->getIntrinsicID();
    if (Id == Intrinsic::returnaddress || Id == Intrinsic::frameaddress ||
        Id == Intrinsic::addressofreturnaddress ||
        Id == Intrinsic::eh_dwarf_cfa ||
        (Call->isTailCall() && inspectsCaller(Callee->getName())))
      return true;
  }
  return false;
}

/// Consumes the IR arguments that stand for one argument of class `Class`.
bool consume(abi::ArgClass Class, ArrayRef<Type *> &Types) {
  if (Types.empty())
    return false;
  const Type *First = Types.front();
  Types = Types.drop_front();
  switch (Class) {
  case abi::ArgClass::Void:
    return First->isVoidTy();
  case abi::ArgClass::Bool:
    return First->isIntegerTy(1) || First->isIntegerTy(8);
  case abi::ArgClass::Short:
    return First->isIntegerTy(16);
  case abi::ArgClass::InMemory:
    return First->isVoidTy() && consume(abi::ArgClass::Pointer, Types);
  case abi::ArgClass::Int:
    return First->isIntegerTy(32);
  case abi::ArgClass::Long:
    return First->isIntegerTy(64);
  case abi::ArgClass::Double:
    return First->isDoubleTy();
  case abi::ArgClass::Pointer:
    return First->isPointerTy();
  case abi::ArgClass::Handle:
    return First->isPointerTy() || First->isIntegerTy(32);
  case abi::ArgClass::Word:
    return First->isPointerTy() || First->isIntegerTy(64);
  case abi::ArgClass::Dim3:
    // x86-64 splits the struct into an i64 and an i32 while registers last.
    return First->isIntegerTy(64) ? consume(abi::ArgClass::Int, Types)
                                  : First->isPointerTy() || First->isArrayTy();
  case abi::ArgClass::Rest:
    break;
  }
  return false;
}

bool matches(const FunctionType &Signature, StringRef Classes) {
  const bool Variadic = Classes.consume_back(".");
  ArrayRef<Type *> Types = Signature.subtypes();
  for (const char Class : Classes)
    if (!consume(static_cast<abi::ArgClass>(Class), Types))
      return false;
  return Types.empty() && (Signature.isVarArg() || !Variadic);
}

} // namespace

const char *reasonToSkip(const Module &M) {
  if (M.getFunction(abi::RegisterSymbol))
    return "it is instrumented already";
  const Triple Target(M.getTargetTriple());
  if (!Target.isOSLinux() || !Target.isArch64Bit() || Target.isX32() ||
      !(Target.isX86() || Target.isAArch64()))
    return "its target is not x86-64 or AArch64 Linux";
  if (M.getModuleFlag("openmp-device"))
    return "it is device code";
  return nullptr;
}

void removeMarkers(Module &M) {
  for (Function &F : M)
    if (F.hasFnAttribute(abi::MarkerAttribute)) {
      F.removeFnAttr(abi::MarkerAttribute);
      if (F.getFnAttribute(EntryCallAttribute)
              .getValueAsString()
              .ends_with("_bare"))
        F.removeFnAttr(EntryCallAttribute);
    }
}

const char *reasonToSkip(const Function &F) {
  if (F.hasFnAttribute(Attribute::Naked))
    return "it is naked";
  if (F.hasFnAttribute("no_caller_saved_registers") ||
      F.getCallingConv() == CallingConv::X86_INTR)
    return "it must preserve every register";
  if (F.isPresplitCoroutine())
    return "it is a coroutine that has not been split";
  const StringRef Name = F.getName();
  if (Name.contains(".omp_") || Name.contains(".omp."))
    return "it is part of an OpenMP construct, which is recorded instead";
  if (Name.starts_with("__cyg_profile_func_") ||
      Name.starts_with("__cuda_module_") ||
      Name.starts_with("__cuda_register") || Name == "__clang_call_terminate")
    return "it belongs to the compiler";
  if (Name.starts_with("nvtx") ||
      (Name.starts_with("_ZL") &&
       Name.drop_front(3).ltrim("0123456789").starts_with("nvtx")) ||
      Name.starts_with("_ZN5nvtx3") || Name.starts_with("_ZNK5nvtx3") ||
      Name.starts_with("_QMinstrP"))
    return "it makes an annotation, which is recorded instead";
  if (F.hasFnAttribute(abi::MarkerAttribute) &&
      !F.hasFnAttribute(EntryCallAttribute))
    return "it is marked no_instrument_function, or generated by the compiler";
  if (callsCompilerHooks(F))
    return "-finstrument-functions covers it already";
  return nullptr;
}

const char *reasonToCallHooks(const Function &F) {
  const Module &M = *F.getParent();
  if (!Triple(M.getTargetTriple()).isX86())
    return "the target has no trampoline";
  if (M.getCodeModel() == CodeModel::Large)
    return "the code model is large";
  if (F.isVarArg())
    return "it is variadic";
  if (F.getCallingConv() != CallingConv::C &&
      F.getCallingConv() != CallingConv::Fast)
    return "it has its own calling convention";
  for (const Argument &A : F.args())
    if (A.hasNestAttr() || A.hasSwiftErrorAttr() || A.hasInAllocaAttr() ||
        A.hasPreallocatedAttr() || A.getParamAlign().valueOrOne() > 64)
      return "it has an argument that cannot be passed on";
  if (F.hasPrefixData() || F.hasPrologueData() ||
      F.hasMetadata(LLVMContext::MD_func_sanitize) ||
      F.hasMetadata(LLVMContext::MD_kcfi_type) || M.getModuleFlag("kcfi") ||
      F.hasFnAttribute("patchable-function-prefix") ||
      F.hasFnAttribute("patchable-function-entry") ||
      F.hasFnAttribute("split-stack"))
    return "something else uses the bytes at its entry";
  if (F.hasFnAttribute(Attribute::ReturnsTwice) || needsOwnReturnAddress(F))
    return "it depends on its return address";
  return nullptr;
}

bool isBrief(const Function &F) {
  constexpr unsigned MostInstructions = 20, WidestBits = 128;
  unsigned Count = 0;
  SmallPtrSet<const BasicBlock *, 8> Passed;
  for (const BasicBlock &Block : F) {
    Passed.insert(&Block);
    for (const Instruction &I : Block) {
      const auto *Call = dyn_cast<CallInst>(&I);
      const auto *Asm =
          Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr;
      if (I.isDebugOrPseudoInst() || I.isLifetimeStartOrEnd() ||
          (Asm && Asm->getAsmString().empty()))
        continue;
      // These may become calls or long sequences, or wait for another core.
      const Type *Value =
          isa<StoreInst>(I) ? I.getOperand(0)->getType() : I.getType();
      if (++Count > MostInstructions || isa<CallBase>(I) || I.isAtomic() ||
          I.isIntDivRem() || I.getOpcode() == Instruction::FDiv ||
          I.getOpcode() == Instruction::FRem || Value->isAggregateType() ||
          Value->isFP128Ty() ||
          Value->getPrimitiveSizeInBits().getKnownMinValue() > WidestBits)
        return false;
    }
    if (any_of(successors(&Block),
               [&](const BasicBlock *Next) { return Passed.contains(Next); }))
      return false;
  }
  return true;
}

const char *reasonToSkip(const CallBase &Call, StringRef Classes) {
  if (!cast<Function>(Call.getCalledOperand())->isDeclaration())
    return "this file defines it";
  if (!matches(*Call.getFunctionType(), Classes) ||
      Call.getCallingConv() != CallingConv::C)
    return "its signature is not the API's";
  if (Call.isMustTailCall() || isa<CallBrInst>(Call))
    return "the call cannot take another argument";
  if (cast<Function>(Call.getCalledOperand())->hasExternalWeakLinkage() &&
      Triple(Call.getModule()->getTargetTriple()).isAArch64())
    return "AArch64 cannot jump to a weak function";
  return nullptr;
}

} // namespace instr::pass
