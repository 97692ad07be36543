// Averages a field over the planes that are normal to one axis.
#pragma once

#include <span>
#include <vector>

#include "io/src/common/fields.hpp"

namespace whorl::app {

/// Collective. Returns the means as [point along the axis][component], on all ranks. They are the
/// same to the bit for any decomposition. The field is read in batches, and is never held whole. A
/// plane with a value that is not finite has a mean that is not finite. Across a Chebyshev axis,
/// the points have the weights of Fejer's first quadrature rule.
std::vector<double> plane_means(const io::GridLayout& layout, const io::PointField& field,
                                int axis);

/// Collective. Returns the covariances of a vector's components in each plane, as [pair][point
/// along the axis], where the pairs are xx, xy, xz, yy, yz and zz, without those that it lacks.
/// Call it directly after plane_means(), with its result, since it does not prepare the field
/// again.
std::vector<std::vector<double>> plane_covariances(const io::GridLayout& layout,
                                                   const io::PointField& field, int axis,
                                                   std::span<const double> means);

}  // namespace whorl::app
