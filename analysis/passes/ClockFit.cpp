#include "analysis/passes/ClockFit.h"

#include <algorithm>
#include <cmath>

namespace instr {

void ClockFit::addOrder(uint32_t From, double Earlier, uint32_t To,
                        double Later) {
  std::vector<Order> &Orders = ByHosts[{From, To}];
  constexpr size_t Batch = 4096;
  if (Orders.size() >= Batch && Orders.size() == Orders.capacity())
    keepTightest(Orders);
  Orders.push_back({Earlier, Later});
}

/// A line that respects the lower convex hull of the points respects them all.
void ClockFit::keepTightest(std::vector<Order> &Orders) {
  std::ranges::sort(
      Orders, {}, [](const Order &O) { return std::pair(O.Earlier, O.Later); });
  const auto Delay = [](const Order &O) { return O.Later - O.Earlier; };
  size_t Kept = 0;
  for (const Order Next : Orders) {
    for (; Kept >= 2; --Kept) {
      const Order &A = Orders[Kept - 2], &B = Orders[Kept - 1];
      if ((B.Earlier - A.Earlier) * (Delay(Next) - Delay(A)) >
          (Delay(B) - Delay(A)) * (Next.Earlier - A.Earlier))
        break;
    }
    Orders[Kept++] = Next;
  }
  Orders.resize(Kept);
}

/// The line midway between what the placed hosts demand from below and from
/// above.
Correction ClockFit::fitHost(uint32_t Host,
                             const std::vector<Correction> &Hosts,
                             const std::vector<bool> &IsPlaced) const {
  struct Bound {
    double When, Value;
  };
  std::vector<Bound> AtLeast, AtMost;
  double First = HUGE_VAL, Last = -HUGE_VAL;
  const auto Add = [&](std::vector<Bound> &To, double Own, double Others) {
    To.push_back({Own, Others - Own});
    First = std::min(First, Own);
    Last = std::max(Last, Own);
  };
  for (uint32_t Other = 0; Other < Hosts.size(); ++Other) {
    if (const auto In = ByHosts.find({Other, Host});
        IsPlaced[Other] && In != ByHosts.end())
      for (const Order &O : In->second)
        Add(AtLeast, O.Later, Hosts[Other](O.Earlier));
    if (const auto Out = ByHosts.find({Host, Other});
        IsPlaced[Other] && Out != ByHosts.end())
      for (const Order &O : Out->second)
        Add(AtMost, O.Earlier, Hosts[Other](O.Later));
  }
  const auto OffsetsFor = [&](double Drift) {
    std::pair<double, double> Range(-INFINITY, INFINITY);
    for (const Bound &B : AtLeast)
      Range.first = std::max(Range.first, B.Value - Drift * B.When);
    for (const Bound &B : AtMost)
      Range.second = std::min(Range.second, B.Value - Drift * B.When);
    return Range;
  };
  if (AtLeast.empty() || AtMost.empty()) {
    const auto [Low, High] = OffsetsFor(0);
    return {std::clamp(0.0, Low, High), 0, -1};
  }
  // The room between the bounds is concave in the drift. A drift must earn its
  // keep, or a few messages close together would suggest any.
  const auto Merit = [&](double Drift) {
    const auto [Low, High] = OffsetsFor(Drift);
    return std::min(High - Low, 0.0) * 1000 + High - Low -
           0.05 * std::abs(Drift) * (Last - First);
  };
  double Left = -LargestDrift, Right = LargestDrift;
  for (int Step = 0; Step < 60; ++Step)
    if (const double Third = (Right - Left) / 3;
        Merit(Left + Third) < Merit(Right - Third))
      Left += Third;
    else
      Right -= Third;
  const auto [Low, High] = OffsetsFor(Left);
  return {(Low + High) / 2, Left, std::abs(High - Low) / 2};
}

ClockFit::Result ClockFit::solve(uint32_t HostCount) {
  for (auto &[Pair, Orders] : ByHosts)
    keepTightest(Orders);
  Result R{std::vector<Correction>(HostCount), 0};
  // Hosts are placed outwards from the first, those with messages both ways
  // first.
  std::vector<bool> IsPlaced(HostCount);
  IsPlaced[0] = true;
  R.Hosts[0].Uncertainty = 0;
  for (const bool NeedsBothWays : {true, false})
    for (bool Progress = true; Progress;) {
      Progress = false;
      for (uint32_t Host = 1; Host < HostCount; ++Host) {
        if (IsPlaced[Host])
          continue;
        R.Hosts[Host] = fitHost(Host, R.Hosts, IsPlaced);
        IsPlaced[Host] = !NeedsBothWays || R.Hosts[Host].Uncertainty >= 0;
        Progress |= IsPlaced[Host];
      }
    }
  // Then each makes room for those placed after it.
  for (int Round = 0; Round < 50; ++Round) {
    R.Violation = 0;
    for (const auto &[Pair, Orders] : ByHosts)
      for (const Order &O : Orders)
        R.Violation = std::max(R.Violation, R.Hosts[Pair.first](O.Earlier) -
                                                R.Hosts[Pair.second](O.Later));
    if (R.Violation < 1 && Round)
      break;
    for (uint32_t Host = 1; Host < HostCount; ++Host)
      R.Hosts[Host] = fitHost(Host, R.Hosts, IsPlaced);
  }
  return R;
}

} // namespace instr
