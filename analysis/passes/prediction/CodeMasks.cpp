#include "analysis/passes/prediction/CodeMasks.h"

#include "analysis/base/Format.h"
#include "analysis/store/Profile.h"

namespace instr {

CodeMasks::CodeMasks(const Trace &T, std::vector<Code> All)
    : T(T), Pieces(std::move(All)), Named(T.Regions.size()) {
  std::map<std::string, CodeMask> ByFunction;
  CodeMask Bit = 1;
  for (const Code &Each : Pieces) {
    ByPart[static_cast<size_t>(Each.Only)] |= Bit;
    Unnamed |= Each.Regions.empty() ? Bit : 0;
    for (const RegionRef Id : Each.Regions) {
      Named[Id] |= Bit;
      if (T.Regions[Id].Role == abi::Role::Function)
        ByFunction[plainName(T.Regions[Id].Name)] |= Bit;
    }
    Bit <<= 1;
  }
  // A function that is not recorded is not above its constructs in the tree.
  for (RegionRef Id{}; Id < T.Regions.size(); ++Id)
    if (const Region &R = T.Regions[Id];
        !R.Function.empty() && categoryOf(R) == Category::Compute)
      Named[Id] |= ByFunction[plainName(R.Function)];
}

std::vector<CodeMask> CodeMasks::of(uint32_t Rank,
                                    const RankGraph &Graph) const {
  using Part = Code::Part;
  CodeMask OfRank = 0;
  for (size_t I = 0; I < Pieces.size(); ++I)
    if (const Code &Each = Pieces[I];
        Each.Ranks.contains(Rank) &&
        (Each.OnRanksWith == NoRegion ||
         std::ranges::any_of(Graph.Paths, [&](const PathNode &N) {
           return N.Site != NoSite &&
                  T.Sites[N.Site].Region == Each.OnRanksWith;
         })))
      OfRank |= CodeMask{1} << I;
  struct State {
    /// The pieces that name a region on the path; and one in the MPI call that
    /// it is in, if any.
    CodeMask Above = 0, InCall = 0;
    bool InMpi = false, Communicates = false, InParallel = false;
  };
  std::vector<State> States;
  std::vector<CodeMask> Masks;
  for (const PathNode &N : Graph.Paths) {
    State Own = N.Site == NoSite ? State{Unnamed} : States[N.Parent];
    Category Is = Category::Compute;
    CodeMask Work = Own.Above;
    if (N.Site != NoSite) {
      const Region &R = T.regionOf(N.Site);
      const CodeMask Here = Named[T.Sites[N.Site].Region];
      Is = Own.InMpi ? Category::Mpi : categoryOf(R);
      Own.Above |= Here;
      Own.InParallel |= R.Role == abi::Role::Parallel;
      Own.Communicates |= Is == Category::Mpi && !Own.InMpi && communicates(R);
      Own.InMpi = Is == Category::Mpi;
      Own.InCall |= Own.InMpi ? Here : 0;
      Work = Is == Category::Compute || Is == Category::Io ||
                     (R.Role == abi::Role::Sleep && !Own.InMpi)
                 ? Own.Above
                 : Own.InCall | Here;
    }
    const CodeMask OfWork = partOf(Part::Work) | partOf(Part::WorkWithOpenMP) |
                            (Own.InParallel ? 0 : partOf(Part::SerialWork));
    const CodeMask Others =
        partOf(Part::All) |
        (Is == Category::OpenMP ? partOf(Part::WorkWithOpenMP) : 0) |
        (Own.Communicates ? partOf(Part::Communication) : 0);
    Masks.push_back(((Work & OfWork) | (Own.Above & Others)) & OfRank);
    States.push_back(Own);
  }
  Masks.push_back(Unnamed & partOf(Part::All) & OfRank);
  return Masks;
}

} // namespace instr
