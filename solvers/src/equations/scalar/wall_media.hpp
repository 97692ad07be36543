// Diffusion through a medium between walls.
#pragma once

#include <vector>

#include "solvers/src/equations/common/model_definition.hpp"

namespace whorl::solvers {

/// Whether a wall imposes a gradient other than zero.
bool has_imposed_gradient(const Field& scalar);

/// The slope of the lift between two fixed values, which acts as a mean gradient does. It is zero
/// if the conditions are any others.
Vector<double> slope_between_values(const Field& scalar);

/// The counterpart of add_finite_volumes(), for any conditions.
PhysicalAverage add_finite_volumes_between_walls(const ScalarInMedium& scalar,
                                                 std::vector<MeanId> means, Model& model);

/// Completes spectral conduction, whose flux has only ScalarInMedium::mean_gradient, and whose
/// dissipation has only the modes. `gradient` is the input of its term. Without walls it adds
/// nothing.
void complete_conduction(const ScalarInMedium& scalar, const Observable& gradient,
                         MeanId dissipation, Model& model);

}  // namespace whorl::solvers
