#include "analysis/model/Callers.h"

#include <algorithm>

namespace instr {

void unrecordedCalls(const Trace &T, const ThreadState &S, size_t Depth,
                     const Selection &How, std::vector<uint32_t> &Into) {
  while (Depth > 1 && S.Stack[Depth - 1].Is != Frame::Kind::Plain)
    --Depth;
  const uint32_t Recorded =
      Depth > 1 ? T.Sites[S.Stack[Depth - 1].Site].Region : None;
  Into.clear();
  bool HasMet = false;
  for (auto Next = S.Callers.rbegin(); Next != S.Callers.rend() && !HasMet;
       ++Next) {
    // A function that was entered during a pause, or that the trace lacks, is
    // no boundary.
    HasMet = *Next == None && S.Stack.size() > 1;
    if (*Next == None)
      continue;
    const CodePoint &At = T.Points[*Next];
    if (At.IsOwn && Next == S.Callers.rbegin()) {
      Into = {T.OwnSite};
      return;
    }
    // GCC records functions that it then inlines.
    for (const CodePoint::Scope &Scope : At.Scopes) {
      const bool IsPhysical = &Scope == &At.Scopes.back();
      HasMet = T.Sites[Scope.Site].Region == Recorded ||
               (IsPhysical && At.IsOutlined);
      if (HasMet)
        break;
      if (!At.IsOwn && (IsPhysical || How.Inlined))
        Into.push_back(Scope.Site);
    }
  }
  const auto IsSystem = [&](uint32_t SiteId) {
    return T.Sites[SiteId].IsSystem;
  };
  const auto FirstOwn = std::ranges::find_if_not(Into, IsSystem);
  const bool HasOwn = FirstOwn != Into.end();
  if (How.ChargesUser && (HasOwn || S.Stack.size() > 1))
    Into.erase(Into.begin(), FirstOwn);
  // What starts the program or the thread is of no interest.
  while (!HasMet && HasOwn && IsSystem(Into.back()))
    Into.pop_back();
  std::ranges::reverse(Into);
}

const CodePoint::Scope *userScopeOf(const Trace &T, uint32_t Point) {
  if (Point == None || T.Points[Point].IsOwn)
    return nullptr;
  for (const CodePoint::Scope &Scope : T.Points[Point].Scopes)
    if (!T.Sites[Scope.Site].IsSystem)
      return &Scope;
  return nullptr;
}

std::vector<const CodePoint::Scope *> userCallers(const Trace &T,
                                                  const ThreadState &S) {
  std::vector<const CodePoint::Scope *> Found;
  for (auto Next = S.Callers.rbegin(); Next != S.Callers.rend(); ++Next)
    if (*Next != None && !T.Points[*Next].IsOwn)
      for (const CodePoint::Scope &Scope : T.Points[*Next].Scopes)
        // At -O0, clang wraps a construct's body in a second function.
        if (!T.Sites[Scope.Site].IsSystem &&
            !(T.Points[*Next].IsOutlined && !Found.empty() &&
              Found.back()->Site == Scope.Site))
          Found.push_back(&Scope);
  return Found;
}

} // namespace instr
