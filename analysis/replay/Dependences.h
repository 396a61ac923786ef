// Turns the depend clauses of one task's children into edges between them.
#ifndef INSTR_ANALYSIS_REPLAY_DEPENDENCES_H
#define INSTR_ANALYSIS_REPLAY_DEPENDENCES_H

#include "analysis/replay/Visitor.h"

#include <functional>
#include <unordered_map>

namespace instr {

class DependenceTable {
public:
  using Edge = std::function<void(const Task &Earlier)>;

  /// Gives each task that a new clause must wait for. `Owner` is the new task,
  /// or null for a taskwait.
  void add(const std::shared_ptr<Task> &Owner, uint64_t Address,
           abi::DependMode Mode, const Edge &Found);

private:
  using Tasks = std::vector<std::shared_ptr<Task>>;
  /// Tasks in a row with one mode other than `Out` form a set, and wait only
  /// for the set before.
  struct Location {
    Tasks Before, Last;
    abi::DependMode Mode = abi::DependMode::Out;
  };
  std::unordered_map<uint64_t, Location> Locations;
  /// The last task that named all memory.
  std::shared_ptr<Task> Everything;
};

} // namespace instr

#endif
