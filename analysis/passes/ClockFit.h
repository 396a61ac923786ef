// Finds each host's clock error from things known to have happened in order.
#ifndef INSTR_ANALYSIS_PASSES_CLOCKFIT_H
#define INSTR_ANALYSIS_PASSES_CLOCKFIT_H

#include <cstdint>
#include <map>
#include <vector>

namespace instr {

/// What to add to a host's time, in nanoseconds.
struct Correction {
  double Offset = 0, Drift = 0;
  double operator()(double When) const { return When + Offset + Drift * When; }
  /// How far off it may still be; negative if nothing bounds that on both
  /// sides.
  double Uncertainty = -1;
};

class ClockFit {
public:
  /// Something at `Earlier` on host `From` came before `Later` on host `To`.
  void addOrder(uint32_t From, double Earlier, uint32_t To, double Later);

  struct Result {
    /// Host 0 is the reference.
    std::vector<Correction> Hosts;
    /// By how much the worst order is still wrong, or 0.
    double Violation = 0;
  };
  Result solve(uint32_t HostCount);

  /// By how much two clocks' rates may differ.
  double LargestDrift = 1e-3;

private:
  struct Order {
    double Earlier, Later;
  };
  static void keepTightest(std::vector<Order> &Orders);
  Correction fitHost(uint32_t Host, const std::vector<Correction> &Hosts,
                     const std::vector<bool> &IsPlaced) const;

  std::map<std::pair<uint32_t, uint32_t>, std::vector<Order>> ByHosts;
};

} // namespace instr

#endif
