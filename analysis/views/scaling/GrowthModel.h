// A time as a function of the number of threads p: a + b * p^i * log2(p)^j.
// This is the normal form of Calotoiu et al. (SC 2013), with a single term.
#ifndef INSTR_ANALYSIS_VIEWS_SCALING_GROWTHMODEL_H
#define INSTR_ANALYSIS_VIEWS_SCALING_GROWTHMODEL_H

#include <span>
#include <string>

namespace instr {

struct ScalingPoint {
  double Threads, Seconds;
};

struct GrowthModel {
  double Constant = 0, Factor = 0;
  /// Its position among the terms that are tried; 0 for none.
  size_t Term = 0;

  /// Never negative.
  double at(double Threads) const;
  /// Such as "1.20 ms + 4.00 s / p".
  std::string text() const;
};

/// Of all terms, takes the one that best predicts each point from the others.
/// It needs three points of different sizes.
GrowthModel fitGrowth(std::span<const ScalingPoint> Points);

} // namespace instr

#endif
