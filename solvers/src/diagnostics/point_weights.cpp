#include "solvers/src/diagnostics/point_weights.hpp"

#include <cmath>
#include <numbers>

namespace whorl::solvers {

PointWeights::PointWeights(const Domain& domain) : axis(domain.dimensions() - 1) {
  if (!domain.grid.has_chebyshev()) return;
  // That leaves room in 63 bits for the pooled components of a field.
  constexpr int kBitsOfTotal = 57;
  count_per_point = std::ldexp(1.0, kBitsOfTotal - std::ilogb(domain.grid.total_points()));

  const Index points = domain.grid.points(axis);
  std::vector<double> cosines(2 * points);
  for (Index n = 0; n < 2 * points; ++n)
    cosines[n] = std::cos(std::numbers::pi * static_cast<double>(n) / static_cast<double>(points));
  for (Index point = 0; point < points; ++point) {
    double sum = 0;
    for (Index j = (points - 1) / 2; j > 0; --j)
      sum += cosines[j * (2 * point + 1) % (2 * points)] / static_cast<double>(4 * j * j - 1);
    by_point.push_back(1 - 2 * sum);
  }
}

}  // namespace whorl::solvers
