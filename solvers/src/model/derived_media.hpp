// Media that are computed from other media. None of this is collective: a rank evaluates the
// neighbours that it needs itself, so the values do not depend on the decomposition.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "solvers/src/model/medium.hpp"

namespace whorl::solvers {

/// Returns a medium with the same values as `given`, from which others can be derived. The values
/// of `given` are checked even if the model stores only the derived media.
Medium derived_from(const std::shared_ptr<Medium>& given);

/// Returns the values in a box as a dense [z][y][x] array. The box may reach beyond the grid,
/// which repeats along a periodic axis and is mirrored at a wall.
std::vector<double> periodic_values(const Medium& medium, const fft::Grid& grid,
                                    const fft::Box& box);

/// Returns `function(a, b)` at each point. Results with the same `name` and operands are stored
/// once.
Medium combined(const std::string& name, const Medium& a, const Medium& b,
                double (*function)(double, double));
/// Returns 1 / medium, which is infinite where the medium is zero.
Medium inverse_of(const Medium& medium);

/// The values half a cell further along an axis: interpolated to eighth order where the medium is
/// smooth, and the mean of the two neighbours near a jump. Values may be infinite.
Medium at_half_points(const Medium& medium, const fft::Grid& grid, int axis);

/// The diffusivity of the face between each cell and the next along an axis, for finite volumes:
/// the harmonic mean of the two, raised where the face meets a corner of the medium.
Medium at_faces(const Medium& medium, const fft::Grid& grid, int axis);

/// Returns a mask of jumps. It is one where the medium changes abruptly from this point to the next
/// along an axis, as part of a change by a factor of at least `contrast` within a few cells.
/// Elsewhere it is zero.
Medium jumps_in(const Medium& medium, const fft::Grid& grid, int axis, double contrast);

/// The larger of the values at this point and the next along an axis.
Medium larger_with_next(const Medium& medium, const fft::Grid& grid, int axis);

/// Returns a weight that is one within `core` cells of the `jumps` along an axis, and falls
/// smoothly to zero over three more. It is evaluated at the grid points, or with `half_points` half
/// a cell further.
Medium near_jumps(const Medium& jumps, const fft::Grid& grid, int axis, int core, bool half_points);

}  // namespace whorl::solvers
