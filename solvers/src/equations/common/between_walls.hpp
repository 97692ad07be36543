// What several equations need when a field is a series of sines, or has boundary values.
#pragma once

#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// `means` has an entry for each component of the field. Spectral averages must have added the
/// mode k = 0 to those, and the squares of the other modes to `variance`. This makes them the
/// volume means and the variance of the whole field. It adds nothing where they are so already.
void correct_for_walls(const Field& field, const std::vector<MeanId>& means,
                       std::optional<MeanId> variance, Model& model);

/// A constant matrix, as [component of the target][component of the source].
using CouplingMatrix = std::array<std::array<double, 3>, 3>;

/// Whether the matrix joins only components of the same parity, so that it can act on the modes.
bool keeps_parity(const Field& source, const Field& target, const CouplingMatrix& matrix);

/// Adds the matrix times the modes of the source to the target's tendency, by way of the grid
/// points. That suits any parities, and costs a transform for each row that is not zero. With
/// `spares_mean`, the target's mode k = 0 is left out.
void couple_at_points(const Field& source, const Field& target, const CouplingMatrix& matrix,
                      bool spares_mean, Model& model);

}  // namespace whorl::solvers
