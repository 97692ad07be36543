// The smooth mask of a solid, from a condition or from a segmented image. None of this is
// collective, and the values do not depend on the decomposition.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "solvers/src/model/medium.hpp"

namespace whorl::solvers {

/// Says whether the point with these coordinates, which lies in the box, is solid.
using SolidTest = std::function<bool(const std::array<double, 3>&)>;

/// Returns the solid's indicator function, convolved with a kernel that is nearly a Gaussian. The
/// mask is one within the solid and zero in the fluid, and its mean is the solid's volume fraction.
///
/// `at_points` exceeds a half at the solid grid points. With `is_solid`, the surface is then
/// located between those points. Without it, each value is the solid's share of the cell around its
/// point. `widths` gives the kernel's standard deviation along each axis, in cells. Each is at
/// least a half, or else zero for an axis along which nothing varies.
Medium solid_mask(const std::shared_ptr<Medium>& at_points, const SolidTest& is_solid,
                  const std::array<double, 3>& widths, const Domain& domain);

/// A function of a grid point's coordinates, and of those of the nearest solid grid point.
using WithNearest =
    std::function<double(const std::array<double, 3>& point, const std::array<double, 3>& nearest)>;

/// Returns `value` at each point within the solid or its mask's edge, and zero further away. The
/// other arguments are those of solid_mask().
Medium with_nearest_solid(const std::shared_ptr<Medium>& at_points,
                          const std::array<double, 3>& widths, const Domain& domain,
                          const WithNearest& value);

}  // namespace whorl::solvers
