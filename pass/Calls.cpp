// Rewrites a call of an API function into a call through its site descriptor.
#include "abi/Descriptors.h"
#include "pass/Rewriting.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace instr::pass {

namespace {

/// A function that jumps to `Callee`. Taking the callee's own address would
/// make the loader bind it at once, where a call is bound only when it is made.
Function *thunkFor(Function &Callee) {
  Module &M = *Callee.getParent();
  const std::string Name = ("__instr_call." + Callee.getName()).str();
  if (Function *Known = M.getFunction(Name))
    return Known;
  IRBuilder<> B(M.getContext());
  // A variadic thunk passes on whatever it gets, and returns whatever comes
  // back.
  auto *Type = FunctionType::get(B.getVoidTy(), true);
  Function *Thunk = Function::createWithDefaultAttr(
      Type, GlobalValue::InternalLinkage, 0, Name, &M);
  Thunk->addFnAttr("thunk");
  Thunk->addFnAttr(Attribute::NoInline);
  // Not padded to 16 bytes.
  Thunk->addFnAttr(Attribute::OptimizeForSize);
  Thunk->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Thunk));
  B.CreateCall(Type, &Callee)->setTailCallKind(CallInst::TCK_MustTail);
  B.CreateRetVoid();
  return Thunk;
}

/// The site learns its callee from the code, before the first call. In the
/// site's initial value, the callee would outlive a caller that the linker
/// discards.
Value *chooseTarget(CallBase &Call, GlobalVariable &Site) {
  Function *Thunk = thunkFor(*cast<Function>(Call.getCalledOperand()));
  IRBuilder<> B(&Call);
  Value *Slot = B.CreateConstInBoundsGEP1_32(
      B.getInt8Ty(), &Site, offsetof(abi::SiteDescriptor, Callee));
  LoadInst *Known = B.CreateLoad(B.getPtrTy(), Slot);
  Known->setAtomic(AtomicOrdering::Monotonic);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(B.CreateIsNull(Known),
                                             Call.getIterator(), false));
  B.CreateStore(Thunk, Slot)->setAtomic(AtomicOrdering::Monotonic);
  B.SetInsertPoint(&Call);
  Value *Target = B.CreateLoad(B.getPtrTy(), &Site);
  return B.CreateSelect(B.CreateIsNull(Target), Thunk, Target);
}

/// Either attribute puts an argument into a register that no other uses. On
/// AArch64, the one for `nest` differs between LLVM versions.
Attribute::AttrKind siteRegister(const Module &M) {
  return Triple(M.getTargetTriple()).isAArch64() ? Attribute::SwiftSelf
                                                 : Attribute::Nest;
}

} // namespace

void redirectCall(CallBase &Call, GlobalVariable &Site) {
  LLVMContext &Context = Call.getContext();
  hoistAllocas(*Call.getFunction());
  Value *Target = chooseTarget(Call, Site);
  IRBuilder<> B(&Call);

  // The site travels in a register of its own, which the real callee
  // ignores: one call instruction serves while dormant and while recording.
  SmallVector<Type *> Types{B.getPtrTy()};
  append_range(Types, Call.getFunctionType()->params());
  auto *Type = FunctionType::get(Call.getType(), Types,
                                 Call.getFunctionType()->isVarArg());
  SmallVector<Value *> Args{&Site};
  append_range(Args, Call.args());
  const AttributeList Old = Call.getAttributes();
  SmallVector<AttributeSet> ArgAttrs{
      AttributeSet().addAttribute(Context, siteRegister(*Call.getModule()))};
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    ArgAttrs.push_back(Old.getParamAttrs(I));
  SmallVector<OperandBundleDef> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);

  CallBase *New = nullptr;
  if (auto *Invoke = dyn_cast<InvokeInst>(&Call)) {
    New = B.CreateInvoke(Type, Target, Invoke->getNormalDest(),
                         Invoke->getUnwindDest(), Args, Bundles);
  } else {
    CallInst *Plain = B.CreateCall(Type, Target, Args, Bundles);
    Plain->setTailCallKind(cast<CallInst>(Call).getTailCallKind());
    New = Plain;
  }
  New->setAttributes(AttributeList::get(
      Context, Old.getFnAttrs().removeAttribute(Context, Attribute::Memory),
      Old.getRetAttrs(), ArgAttrs));
  if (Call.doesNotThrow())
    New->setDoesNotThrow();
  if (Call.isConvergent())
    New->setConvergent();
  New->takeName(&Call);
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
}

} // namespace instr::pass
