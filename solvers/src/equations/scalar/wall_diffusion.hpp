// What walls add to the diffusion of a scalar, and to its statistics.
#pragma once

#include "solvers/src/equations/common/model_definition.hpp"

namespace whorl::solvers {

/// For the scalar that was added last, whose diffusivity is uniform: adds the diffusion of its
/// boundary values, their part of its dissipation, and the columns of its gradient at the walls.
void diffuse_boundary_values(const options::Settings& settings, const Field& scalar,
                             double diffusivity, const ScalarMeans& ids, Model& model);

/// Has the statistics give the mean and the variance over the grid points. They are more accurate
/// than those of the modes where the modes do not meet their conditions smoothly. The grid must
/// keep all its modes.
void average_over_points(const Field& scalar, const ScalarMeans& ids, Model& model);

}  // namespace whorl::solvers
