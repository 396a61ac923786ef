#include "analysis/replay/Dependences.h"

#include <utility>

namespace instr {

void DependenceTable::add(const std::shared_ptr<Task> &Owner, uint64_t Address,
                          abi::DependMode Mode, const Edge &Found) {
  const auto WaitFor = [&](const Tasks &Earlier) {
    for (const std::shared_ptr<Task> &Each : Earlier)
      if (Each && Each != Owner)
        Found(*Each);
  };
  if (Mode == abi::DependMode::AllMemory) {
    if (Locations.empty())
      WaitFor({Everything});
    for (const auto &[Key, At] : Locations)
      WaitFor(At.Last);
    if (Owner) {
      Locations = {};
      Everything = Owner;
    }
    return;
  }
  Location &At =
      Locations.try_emplace(Address, Location{{}, {Everything}}).first->second;
  const bool JoinsSet = Mode != abi::DependMode::Out && Mode == At.Mode;
  WaitFor(JoinsSet ? At.Before : At.Last);
  if (!Owner)
    return;
  if (!JoinsSet) {
    At.Before = std::exchange(At.Last, {});
    At.Mode = Mode;
  }
  At.Last.push_back(Owner);
}

} // namespace instr
