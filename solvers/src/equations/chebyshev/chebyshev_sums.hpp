// The volume means and the wall means of fields with a Chebyshev axis, as sums over their columns.
// They are exact for the series, and cost no transform.
#pragma once

#include <optional>
#include <vector>

#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// Those that a 2D flow lacks are zero.
struct VelocitySums {
  MeanId square;
  MeanId square_without_mean;
  MeanId gradient_squared;  ///< of all nine entries
  MeanId divergence_squared;
  std::array<MeanId, 3> mean;
  /// The mean derivatives across the walls of u_x and u_y, as [component][lower or upper].
  std::array<std::array<MeanId, 2>, 2> at_walls;
};

struct ScalarSums {
  MeanId mean;
  MeanId variance;
  MeanId gradient_squared;
  std::array<MeanId, 2> at_walls;  ///< the mean derivative across each wall
  std::array<MeanId, 3> flux;      ///< the covariance with the velocity
};

struct ChebyshevSums {
  std::optional<VelocitySums> velocity;
  std::vector<ScalarSums> scalars;
};

/// Adds one spectral average for all the model's fields, which are scalars after any velocity. The
/// means that are columns of the statistics as they stand have the names of those.
ChebyshevSums add_chebyshev_sums(Model& model);

}  // namespace whorl::solvers
