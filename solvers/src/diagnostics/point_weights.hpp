// The share of the volume that each grid point stands for.
#pragma once

#include <vector>

#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

/// The points of a Chebyshev axis have the weights of Fejer's first rule, which are positive, and
/// exact for a polynomial of a lower degree than the number of points. On any other grid all points
/// are alike.
struct PointWeights {
  explicit PointWeights(const Domain& domain);

  bool are_uniform() const { return by_point.empty(); }

  int axis;                      ///< the last
  std::vector<double> by_point;  ///< along that axis; their mean is one
  /// A histogram counts a point its weight times this often, so that its sums are of integers.
  double count_per_point = 1;
};

}  // namespace whorl::solvers
