#include "analysis/import/symbols/ControlFlow.h"

#include <algorithm>
#include <map>
#include <set>

namespace instr {

namespace {

/// When a depth-first search enters and leaves each block, counted from 1.
struct SearchOrder {
  std::vector<size_t> Entered, Left;

  explicit SearchOrder(const std::vector<BasicBlock> &Blocks)
      : Entered(Blocks.size()), Left(Blocks.size()) {
    size_t Clock = 0;
    // A jump table's targets seem unreachable, so any block may be a root.
    for (size_t Root = 0; Root < Blocks.size(); ++Root)
      for (std::vector<size_t> Path(!Entered[Root], Root); !Path.empty();) {
        const size_t At = Path.back();
        if (!Entered[At])
          Entered[At] = ++Clock;
        const std::vector<size_t> &Next = Blocks[At].Successors;
        if (const auto New = std::ranges::find_if(
                Next, [&](size_t Each) { return !Entered[Each]; });
            New != Next.end()) {
          Path.push_back(*New);
        } else {
          Left[At] = ++Clock;
          Path.pop_back();
        }
      }
  }

  bool isBelow(size_t Block, size_t Ancestor) const {
    return Entered[Ancestor] <= Entered[Block] && Left[Block] <= Left[Ancestor];
  }
};

} // namespace

std::vector<BasicBlock> findBlocks(const std::vector<Instruction> &Code) {
  using Flow = Instruction::Flow;
  std::set<uint64_t> Targets;
  for (const Instruction &Each : Code)
    Targets.insert(Each.Target);
  std::vector<BasicBlock> Blocks;
  std::map<uint64_t, size_t> ByAddress;
  for (size_t I = 0; I < Code.size(); ++I) {
    const bool IsTarget = Targets.contains(Code[I].Address);
    if (!I || IsTarget ||
        (Code[I - 1].Goes != Flow::Next && Code[I - 1].Goes != Flow::Call)) {
      ByAddress[Code[I].Address] = Blocks.size();
      Blocks.push_back({I, I, {}, {}, IsTarget});
    }
    ++Blocks.back().End;
  }
  for (size_t From = 0; From < Blocks.size(); ++From) {
    const auto Connect = [&](size_t To) {
      Blocks[From].Successors.push_back(To);
      Blocks[To].Predecessors.push_back(From);
    };
    const Instruction &Last = Code[Blocks[From].End - 1];
    if (Last.Goes != Flow::Jump && Last.Goes != Flow::End &&
        From + 1 < Blocks.size())
      Connect(From + 1);
    if (const auto To = ByAddress.find(Last.Target); To != ByAddress.end())
      Connect(To->second);
  }
  return Blocks;
}

std::vector<std::vector<size_t>>
findInnermostLoops(const std::vector<BasicBlock> &Blocks) {
  const SearchOrder Order(Blocks);
  // An edge back to an ancestor makes that the header of a loop.
  const auto IsHeader = [&](size_t Block) {
    return std::ranges::any_of(Blocks[Block].Predecessors, [&](size_t From) {
      return Order.isBelow(From, Block);
    });
  };
  std::vector<std::vector<size_t>> Loops;
  for (size_t Header = 0; Header < Blocks.size(); ++Header) {
    // The loop is all below its header that leads back there.
    std::vector<size_t> Body{Header};
    std::set<size_t> Seen{Header};
    bool IsInnermost = IsHeader(Header);
    for (size_t Next = 0; IsInnermost && Next < Body.size(); ++Next) {
      IsInnermost = !Next || !IsHeader(Body[Next]);
      for (const size_t From : Blocks[Body[Next]].Predecessors)
        if (Order.isBelow(From, Header) && Seen.insert(From).second)
          Body.push_back(From);
    }
    if (!IsInnermost)
      continue;
    std::ranges::sort(Body, {}, [&](size_t Each) { return ~Order.Left[Each]; });
    Loops.push_back(std::move(Body));
  }
  return Loops;
}

} // namespace instr
