// Rewrites a call of an API function into a call through its site descriptor.
#include "pass/Rewriting.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace instr::pass {

void redirectCall(CallBase &Call, GlobalVariable &Site) {
  LLVMContext &Context = Call.getContext();
  IRBuilder<> B(&Call);

  // A `nest` argument travels in a register of its own, which the real callee
  // ignores: one call instruction serves while dormant and while recording.
  SmallVector<Type *> Types{B.getPtrTy()};
  append_range(Types, Call.getFunctionType()->params());
  auto *Type = FunctionType::get(Call.getType(), Types,
                                 Call.getFunctionType()->isVarArg());
  SmallVector<Value *> Args{&Site};
  append_range(Args, Call.args());
  const AttributeList Old = Call.getAttributes();
  SmallVector<AttributeSet> ArgAttrs{
      AttributeSet().addAttribute(Context, Attribute::Nest)};
  for (unsigned I = 0; I < Call.arg_size(); ++I)
    ArgAttrs.push_back(Old.getParamAttrs(I));
  SmallVector<OperandBundleDef> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);

  Value *Target = B.CreateLoad(B.getPtrTy(), &Site);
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
