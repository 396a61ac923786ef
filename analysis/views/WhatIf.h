// The report of `instr whatif`.
#ifndef INSTR_ANALYSIS_VIEWS_WHATIF_H
#define INSTR_ANALYSIS_VIEWS_WHATIF_H

#include "analysis/passes/prediction/Scenario.h"
#include "analysis/views/Views.h"

namespace instr {

/// A scenario with names, as the user has typed them.
struct AskedScenario {
  struct Named {
    std::string Name;
    /// Empty for the selected ones.
    NumberSet Ranks{};
    double Factor = 1;
  };
  std::vector<Named> Speedups, Balances;
  std::optional<Network> Over;
  std::vector<std::string> Locks;

  bool empty() const {
    return Speedups.empty() && Balances.empty() && !Over && Locks.empty();
  }
};

/// Of `ViewRequest::WhatIf`; or without one, of the most promising changes.
extern const View WhatIfView;
/// Before the pass: says that those will be asked for.
void wantSuggestions(Results &Found);

} // namespace instr

#endif
