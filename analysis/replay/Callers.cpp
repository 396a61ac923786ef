#include "analysis/replay/Callers.h"

#include "analysis/model/Names.h"

#include <algorithm>
#include <fmt/core.h>

namespace instr {

namespace {

/// Whether the frame is a kernel, a copy or a fence of Kokkos's.
bool isKokkosWork(const Trace &T, const Frame &F) {
  return F.Is == Frame::Kind::Range &&
         T.regionOf(F.Site).Kokkos != abi::KokkosKind::None &&
         T.regionOf(F.Site).Kokkos != abi::KokkosKind::Region;
}

} // namespace

void unrecordedCalls(const Trace &T, const ThreadState &S, size_t Depth,
                     bool Inlined, Skipped Skips, std::vector<SiteRef> &Into) {
  // A kernel's label stands for Kokkos's functions, and its callers are not in
  // it. `InKernel` counts the functions that are.
  const bool HasLabel = isKokkosWork(T, S.Stack[Depth - 1]);
  std::optional<size_t> InKernel;
  while (Depth > 1 && S.Stack[Depth - 1].Is != Frame::Kind::Plain)
    --Depth;
  const RegionRef Recorded =
      Depth > 1 ? T.Sites[S.Stack[Depth - 1].Site].Region : NoRegion;
  Into.clear();
  bool HasMet = false;
  for (auto Next = S.Callers.rbegin(); Next != S.Callers.rend() && !HasMet;
       ++Next) {
    // A function that was entered during a pause, or that the trace lacks, is
    // no boundary.
    HasMet = *Next == NoPoint && S.Stack.size() > 1;
    if (*Next == NoPoint)
      continue;
    const CodePoint &At = T.Points[*Next];
    if (At.IsOwn && Next == S.Callers.rbegin()) {
      Into = {T.OwnSite};
      return;
    }
    // A recorded function may also be inlined, as by LTO.
    for (const CodePoint::Scope &Scope : At.Scopes) {
      const bool IsPhysical = &Scope == &At.Scopes.back();
      const bool IsKokkos =
          HasLabel && (T.Sites[Scope.Site].IsInTemplateLibrary ||
                       (IsPhysical && At.IsKernel));
      if (IsKokkos)
        InKernel = Into.size();
      // clang inlines a construct's body, under its function's name, into a
      // stub.
      HasMet = T.Sites[Scope.Site].Region == Recorded ||
               (At.IsOutlined && Scope.Site == At.Scopes.back().Site);
      if (HasMet)
        break;
      // The user's code that a library's template has inlined, such as the body
      // of a TBB loop, would otherwise count as the library's.
      const bool IsCallback = T.Sites[At.Scopes.back().Site].ServesCaller &&
                              !T.Sites[Scope.Site].ServesCaller;
      if (!At.IsOwn && !IsKokkos && (IsPhysical || Inlined || IsCallback))
        Into.push_back(Scope.Site);
    }
  }
  if (InKernel)
    Into.resize(*InKernel);
  const auto IsSkipped = [&](SiteRef SiteId) {
    const Site &At = T.Sites[SiteId];
    return Skips == Skipped::System ? At.IsSystem : At.ServesCaller;
  };
  const auto FirstOwn = std::ranges::find_if_not(Into, IsSkipped);
  const bool HasOwn = FirstOwn != Into.end();
  if (Skips != Skipped::Nothing && (HasOwn || S.Stack.size() > 1))
    Into.erase(Into.begin(), FirstOwn);
  // What starts the program or the thread is of no interest.
  while (!HasMet && HasOwn && IsSkipped(Into.back()))
    Into.pop_back();
  std::ranges::reverse(Into);
}

std::pair<std::string, uint32_t> positionOf(const Trace &T, const Caller &Of) {
  // A call that the compiler has merged with another has no line.
  if (Of.Point == NoPoint || !T.Points[Of.Point].Scopes[Of.Scope].Line)
    return {T.Sites[Of.Site].File, T.Sites[Of.Site].Line};
  const CodePoint::Scope &In = T.Points[Of.Point].Scopes[Of.Scope];
  return {In.File, In.Line};
}

std::vector<std::string> describeFrames(const Trace &T,
                                        const std::vector<Caller> &Path) {
  std::vector<std::string> Frames;
  for (const Caller &Each : Path) {
    const Region &R = T.regionOf(Each.Site);
    const auto [File, Line] = positionOf(T, Each);
    Frames.push_back(Line && !R.IsConstruct ? fmt::format("{} at {}:{}", R.Name,
                                                          baseName(File), Line)
                                            : R.Name);
  }
  return Frames;
}

Caller userCallerAt(const Trace &T, PointRef Point) {
  if (Point == NoPoint || T.Points[Point].IsOwn)
    return {};
  const std::vector<CodePoint::Scope> &Scopes = T.Points[Point].Scopes;
  for (uint32_t I = 0; I < Scopes.size(); ++I)
    if (!T.Sites[Scopes[I].Site].IsSystem)
      return {Scopes[I].Site, Point, I};
  return {};
}

Caller responsibleCaller(const Trace &T, const std::vector<PointRef> &Stack) {
  for (auto Next = Stack.rbegin(); Next != Stack.rend(); ++Next) {
    if (*Next == NoPoint || T.Points[*Next].IsOwn)
      continue;
    const std::vector<CodePoint::Scope> &Scopes = T.Points[*Next].Scopes;
    for (uint32_t I = 0; I < Scopes.size(); ++I)
      if (const Site &At = T.Sites[Scopes[I].Site];
          !At.ServesCaller && !At.IsInFormatLibrary && !At.IsAllocator)
        return {Scopes[I].Site, *Next, I};
  }
  return {};
}

Caller responsibleCaller(const Trace &T, const ThreadState &S) {
  const Caller ByStack = responsibleCaller(T, S.Callers);
  const bool IsOnFile =
      S.Stack.back().Site != NoSite &&
      T.regionOf(S.Stack.back().Site).Paradigm == abi::Paradigm::Files;
  const Frame &In = S.Stack.end()[IsOnFile ? -2 : -1];
  if (In.Site == NoSite || In.Is != Frame::Kind::Plain ||
      T.Sites[In.Site].ServesCaller)
    return ByStack;
  for (auto Next = S.Callers.rbegin(); Next != S.Callers.rend(); ++Next)
    if (*Next == NoPoint)
      return {In.Site};
    else if (*Next == ByStack.Point)
      break;
  return ByStack;
}

RegionRef enclosingRegion(const Trace &T, const Caller &Of) {
  return T
      .Sites[Of.Point == NoPoint ? Of.Site
                                 : T.Points[Of.Point].Scopes.back().Site]
      .Region;
}

std::string functionOf(const Trace &T, const Caller &Of) {
  return Of.Site == NoSite ? "[runtime libraries]" : T.regionOf(Of.Site).Name;
}

std::vector<Caller> userCallers(const Trace &T, const ThreadState &S) {
  std::vector<Caller> Found;
  for (auto Next = S.Callers.rbegin(); Next != S.Callers.rend(); ++Next) {
    if (*Next == NoPoint || T.Points[*Next].IsOwn)
      continue;
    const CodePoint &At = T.Points[*Next];
    for (uint32_t I = 0; I < At.Scopes.size(); ++I)
      // At -O0, clang wraps a construct's body in a second function.
      if (const SiteRef SiteId = At.Scopes[I].Site;
          !T.Sites[SiteId].IsSystem &&
          !(At.IsOutlined && !Found.empty() && Found.back().Site == SiteId))
        Found.push_back({SiteId, *Next, I});
  }
  return Found;
}

} // namespace instr
