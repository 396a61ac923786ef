#include "analysis/views/scaling/GrowthModel.h"

#include "analysis/base/Format.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <vector>

namespace instr {

namespace {

struct GrowthTerm {
  double Power;
  bool HasLogarithm;
  const char *Text;

  double at(double Threads) const {
    return std::pow(Threads, Power) * (HasLogarithm ? std::log2(Threads) : 1);
  }
};

/// The commonest first. The roots are those of a domain's surface in two and
/// three dimensions.
constexpr GrowthTerm GrowthTerms[] = {{0, false, ""},
                                      {-1, false, " / p"},
                                      {0, true, " * log2(p)"},
                                      {1, false, " * p"},
                                      {0.5, false, " * p^(1/2)"},
                                      {-0.5, false, " / p^(1/2)"},
                                      {-2.0 / 3, false, " / p^(2/3)"},
                                      {1, true, " * p log2(p)"},
                                      {2, false, " * p^2"}};

/// Errors count as shares of the times, as noise does. A time near 0 must not
/// count without bound.
double scaleOf(const ScalingPoint &Point, double Longest) {
  return std::max({Point.Seconds, Longest / 20, 1e-9});
}

/// By least squares.
GrowthModel fitTerm(size_t Term, std::span<const ScalingPoint> Points,
                    double Longest) {
  double W = 0, X = 0, Y = 0, XX = 0, XY = 0;
  for (const ScalingPoint &Each : Points) {
    const double Weight = std::pow(scaleOf(Each, Longest), -2),
                 Value = GrowthTerms[Term].at(Each.Threads);
    W += Weight;
    X += Weight * Value;
    Y += Weight * Each.Seconds;
    XX += Weight * Value * Value;
    XY += Weight * Value * Each.Seconds;
  }
  if (!Term)
    return {Y / W, 0, 0};
  const double Factor = (W * XY - X * Y) / (W * XX - X * X),
               Constant = (Y - Factor * X) / W;
  // No time falls below 0. One may rise to a limit, as a - b / p does.
  const bool Falls = GrowthTerms[Term].Power < 0;
  if (Falls && Constant < 0)
    return {0, XY / XX, Term};
  if (!Falls && Factor < 0)
    return {Y / W, 0, 0};
  return {Constant, Factor, Term};
}

} // namespace

double GrowthModel::at(double Threads) const {
  return std::max(Constant + Factor * GrowthTerms[Term].at(Threads), 0.0);
}

std::string GrowthModel::text() const {
  if (!Term)
    return formatSeconds(Constant);
  const std::string Varying =
      formatSeconds(std::abs(Factor)) + GrowthTerms[Term].Text;
  const std::string Fixed = formatSeconds(std::abs(Constant));
  return Constant == 0 ? Varying
         : Constant < 0
             ? fmt::format("{} - {}", Varying, Fixed)
             : fmt::format("{} {} {}", Fixed, Factor < 0 ? '-' : '+', Varying);
}

GrowthModel fitGrowth(std::span<const ScalingPoint> Points) {
  const double Longest =
      std::ranges::max(Points, {}, &ScalingPoint::Seconds).Seconds;
  // With so few points some term always fits the noise. So a later one must be
  // clearly better, and none is tried for what is within noise already.
  constexpr double LeastGain = 1.5, WithinNoise = 0.03;
  size_t Best = 0;
  double Least = INFINITY;
  for (size_t Term = 0; Term < std::size(GrowthTerms) && Least > WithinNoise;
       ++Term) {
    double Miss = 0;
    for (size_t Out = 0; Out < Points.size(); ++Out) {
      std::vector<ScalingPoint> Others(Points.begin(), Points.end());
      Others.erase(Others.begin() + static_cast<ptrdiff_t>(Out));
      Miss += std::abs(fitTerm(Term, Others, Longest).at(Points[Out].Threads) -
                       Points[Out].Seconds) /
              scaleOf(Points[Out], Longest) /
              static_cast<double>(Points.size());
    }
    if (LeastGain * Miss < Least) {
      Least = Miss;
      Best = Term;
    }
  }
  return fitTerm(Best, Points, Longest);
}

} // namespace instr
