#include "analysis/import/symbols/FunctionCode.h"

#include "analysis/import/symbols/ControlFlow.h"

#include <algorithm>
#include <array>
#include <set>

namespace instr {

namespace {

/// Follows values through the registers of a loop, for a few iterations.
class LoopDataFlow {
public:
  explicit LoopDataFlow(const std::vector<const Instruction *> &Body) {
    for (unsigned I = 0; I < RegisterCount; ++I)
      Sources[I] = RegisterSet{1} << I;
    RegisterSet Written = 0;
    // The first finds the counters, the second what is loaded by them, and the
    // third where that is used.
    for (int Iteration = 0; Iteration < 3; ++Iteration) {
      for (const Instruction *Each : Body) {
        follow(*Each);
        Written |= Each->Writes;
      }
      for (unsigned I = 0; I < RegisterCount; ++I)
        Carried |= Written & Sources[I] & RegisterSet{1} << I;
    }
  }

  bool reduces() const { return Carried & VectorRegisters; }

  /// The addresses of the instructions that move through memory.
  std::set<uint64_t> Walkers;
  /// An address comes from an array, as in a gather or a linked list.
  bool IsIndirect = false;
  /// It stores a value that was made from the same of the iteration before.
  bool HasRecurrence = false;

private:
  static constexpr RegisterSet FromArray = RegisterSet{1} << RegisterCount;

  RegisterSet sourcesOf(RegisterSet Registers) const {
    RegisterSet All = 0;
    for (; Registers; Registers &= Registers - 1)
      All |= Sources[__builtin_ctzll(Registers)];
    return All;
  }

  void follow(const Instruction &Next) {
    const RegisterSet Address = sourcesOf(Next.AddressFrom);
    RegisterSet Value = sourcesOf(Next.Reads) | Address;
    IsIndirect |= (Address & FromArray) != 0;
    if (Address & Carried & GeneralRegisters) {
      Walkers.insert(Next.Address);
      HasRecurrence |= Next.Stores && (Value & Carried & VectorRegisters);
      Value |= FromArray;
    }
    for (RegisterSet Left = Next.Writes; Left; Left &= Left - 1)
      Sources[__builtin_ctzll(Left)] = Value;
  }

  /// For each register, those whose first values its own is made from.
  std::array<RegisterSet, RegisterCount> Sources{};
  /// Counters, pointers and sums: each is made from its own last value.
  RegisterSet Carried = 0;
};

/// If the loop is an `InstructionFacts::ScalarLoop`, says so in its entries.
void markIfScalar(const std::vector<Instruction> &Code,
                  const std::vector<BasicBlock> &Blocks,
                  const std::vector<size_t> &Loop,
                  std::vector<FunctionCode::Sampled> &Facts) {
  const std::set<size_t> Members(Loop.begin(), Loop.end());
  std::vector<const Instruction *> Body;
  bool Calls = false, IsScalar = false;
  uint64_t Test = 0;
  for (const size_t Id : Loop) {
    const BasicBlock &Block = Blocks[Id];
    const std::span Own(&Code[Block.Begin], Block.End - Block.Begin);
    for (const size_t Next : Block.Successors)
      if (!Members.contains(Next))
        Test = Own.back().Address;
    // A call that is seldom made, as for sqrt's errno, would hide the usual
    // path's values. Samples tell whether it is seldom.
    if (std::ranges::count(Own, Instruction::Flow::Call, &Instruction::Goes)) {
      Calls = true;
      continue;
    }
    for (const Instruction &Each : Own) {
      if (Each.Does > Arithmetic::Scalar)
        return;
      // x87's long double has no vectors.
      IsScalar |=
          Each.Does == Arithmetic::Scalar && (Each.Writes & VectorRegisters);
      Body.push_back(&Each);
    }
  }
  if (!IsScalar)
    return;
  const LoopDataFlow Values(Body);
  if (Values.Walkers.empty() || Values.IsIndirect || Values.HasRecurrence)
    return;
  for (const size_t Id : Loop)
    for (size_t I = Blocks[Id].Begin; I < Blocks[Id].End; ++I) {
      Facts[I].WalksArray = Values.Walkers.contains(Code[I].Address);
      Facts[I].LoopTest = Test;
      Facts[I].LoopReduces = Values.reduces();
      Facts[I].LoopCalls = Calls;
    }
}

/// Unoptimised code addresses its variables by the frame pointer, and loads
/// them anew after a jump. Only `?:` and `&&` leave it a value in a register.
bool keepsVariablesInFrame(const std::vector<Instruction> &Code,
                           const std::vector<BasicBlock> &Blocks) {
  const auto Setter =
      std::ranges::find_if(Code, &Instruction::SetsFramePointer);
  if (Setter == Code.end())
    return false;
  const RegisterSet FramePointer = Setter->Writes;
  size_t InFrame = 0, Targets = 0, WithValues = 0;
  for (const BasicBlock &Block : Blocks) {
    RegisterSet Known = FramePointer, Inherited = 0;
    for (size_t I = Block.Begin; I < Block.End; ++I) {
      InFrame += (Code[I].AddressFrom & FramePointer) != 0;
      Inherited |= (Code[I].Reads | Code[I].AddressFrom) & ~Known;
      Known |= Code[I].Goes == Instruction::Flow::Call ? ~RegisterSet{0}
                                                       : Code[I].Writes;
    }
    Targets += Block.IsJumpedTo;
    WithValues += Block.IsJumpedTo && Inherited;
  }
  return 5 * InFrame >= Code.size() && 4 * WithValues <= Targets;
}

} // namespace

FunctionCode::FunctionCode(const std::vector<Instruction> &Code) {
  const std::vector<BasicBlock> Blocks = findBlocks(Code);
  LooksUnoptimised = keepsVariablesInFrame(Code, Blocks);
  std::vector<Sampled> Own;
  for (const Instruction &Each : Code) {
    Addresses.push_back(Each.Address);
    Own.push_back({Each.Address, Each.Does, Each.AccessesMemory});
  }
  for (const std::vector<size_t> &Loop : findInnermostLoops(Blocks))
    markIfScalar(Code, Blocks, Loop, Own);
  Samples = Own;
  for (const BasicBlock &Block : Blocks) {
    // A block is mostly entered by a jump, a branch or a call.
    Sampled &First = Samples[Block.Begin];
    First.Does = Arithmetic::Nothing;
    First.AccessesMemory = First.WalksArray = false;
    for (size_t I = Block.Begin + 1; I < Block.End; ++I)
      Samples[I] = Own[I - 1];
  }
}

FunctionCode::Sampled FunctionCode::sampledAt(uint64_t Address) const {
  constexpr uint64_t LongestInstruction = 15;
  const auto After = std::ranges::upper_bound(Addresses, Address);
  if (After == Addresses.begin() || Address - After[-1] >= LongestInstruction)
    return {};
  Sampled Found = Samples[After - Addresses.begin() - 1];
  if (Address != After[-1])
    Found.Does = Arithmetic::Unknown;
  return Found;
}

} // namespace instr
