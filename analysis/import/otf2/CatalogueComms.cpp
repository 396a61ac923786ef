// MPI's communicators, and the windows, files and groups over them.
#include "analysis/import/otf2/Catalogue.h"

#include <numeric>

namespace instr::otf2 {

void catalogueComms(const Definitions &Defs, Trace &T, Catalogue &Into) {
  using abi::CommKind;
  if (!T.MpiRanks)
    return;
  const auto RanksOf = [&](const std::shared_ptr<const GroupDef> &Group) {
    std::vector<uint32_t> Ranks;
    if (Group && Group->Type != OTF2_GROUP_TYPE_COMM_SELF)
      for (const uint64_t Member : Group->Members)
        Ranks.push_back(Member < T.MpiRanks ? Member : None);
    return Ranks;
  };
  const auto Add = [&](Communicator New) {
    T.Comms.push_back(std::move(New));
    return T.Comms.size() - 1;
  };
  // The world comes first, also if the archive does not name it.
  std::vector<uint32_t> All(T.MpiRanks);
  std::iota(All.begin(), All.end(), 0);
  Add({CommKind::World, None, All, {}, ""});
  for (const auto &[Id, Def] : Defs.Comms) {
    const std::vector<uint32_t> Members = RanksOf(Def.Group);
    const CommKind Shape = Def.OtherGroup                 ? CommKind::Inter
                           : Members.empty()              ? CommKind::Self
                           : Def.Name == "MPI_COMM_WORLD" ? CommKind::World
                                                          : CommKind::Intra;
    Into.Comms[Id] =
        Shape == CommKind::World && Members == All
            ? 0
            : Add({Shape, None, Members, RanksOf(Def.OtherGroup), Def.Name});
  }
  const auto AddOver = [&](CommKind Shape, const auto &Handles, auto &Ids) {
    for (const auto &[Id, Def] : Handles)
      if (const auto Parent = Into.Comms.find(Def.Comm);
          Parent != Into.Comms.end())
        Ids[Id] = Add({Shape,
                       Parent->second,
                       T.Comms[Parent->second].Members,
                       {},
                       Def.Name});
  };
  AddOver(CommKind::Window, Defs.Windows, Into.Windows);
  AddOver(CommKind::File, Defs.Handles, Into.Files);
  for (const auto &[Id, Group] : Defs.Groups)
    if (!Defs.Windows.empty() && Group->Paradigm == OTF2_PARADIGM_MPI &&
        Group->Type == OTF2_GROUP_TYPE_COMM_GROUP)
      Into.Groups[Id] = Add({CommKind::Group, None, RanksOf(Group), {}, ""});
}

} // namespace instr::otf2
