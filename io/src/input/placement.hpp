// Works out from a file's coordinates where its points lie in the box.
#pragma once

#include "io/src/input/field_request.hpp"

namespace whorl::io {

/// Evenly spaced points along one axis.
struct AxisExtent {
  Index points;
  double lowest;
  double period;
  bool descending = false;
  double uncertainty = 0;  ///< of `lowest` and `period`, from the rounding of the coordinates
};

/// On a periodic axis, the file's lowest point lies `cells + fraction` of its spacings above the
/// box's lower corner. Between walls both are zero, and the points are the centres of equal cells
/// unless they include the walls. On a Chebyshev axis those cells are equal in the angle, unless
/// there are `shares`.
struct AxisPlacement {
  bool descending = false;
  Index cells = 0;              ///< less than the number of points, and not negative
  double fraction = 0;          ///< from -1/2 to 1/2
  bool is_stretched = false;    ///< if so, the coordinates are ignored
  bool includes_walls = false;  ///< if so, the first and the last point lie on the walls
  /// The rising places of points that must be interpolated to a Chebyshev axis, from 0 at the lower
  /// wall to 1 at the upper.
  std::vector<double> shares{};
};

// These throw UnsuitableFile.

/// Needs two or more coordinates. They must be evenly spaced, and must not include both ends of a
/// period.
AxisExtent extent_of(const Coordinates& coordinates, int axis, const FieldRequest& request);

/// An axis without an extent begins at the box's corner. If the request allows stretching, so does
/// one whose period does not fit the box, and a medium's whose points lie between the grid's.
/// Between walls, stretching takes any points that do not fit as the centres of cells.
std::array<AxisPlacement, 3> place_in_box(const std::array<std::optional<AxisExtent>, 3>& extents,
                                          const FieldRequest& request);

/// Needs two or more coordinates. Chebyshev points, with or without the walls, must belong to the
/// box's walls. Any others must end within a cell of them. Otherwise the request must allow
/// stretching.
AxisPlacement place_on_chebyshev_axis(const Coordinates& coordinates, int axis,
                                      const FieldRequest& request);

/// Returns whether a file's two walls differ from the box's. If so, the request must allow
/// stretching.
bool fit_walls_to_box(const std::array<double, 2>& walls, double uncertainty, int axis,
                      const FieldRequest& request);

}  // namespace whorl::io
