// Finds the grid cell that a position lies in, and the rank that holds a grid point.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "fftcore/src/execution/cubic_stencil.hpp"
#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

using Position = std::array<double, 3>;  ///< measured from the box's lower corner

class Locator {
 public:
  Locator(const Domain& domain, const fft::Decomposition& decomposition)
      : has_chebyshev_(domain.grid.has_chebyshev()) {
    for (int axis = 0; axis < 3; ++axis) {
      points_[axis] = static_cast<double>(domain.grid.points(axis));
      between_walls_[axis] = domain.grid.has_walls(axis) ? domain.length[axis] : 0;
      cells_per_length_[axis] = points_[axis] / domain.length[axis];
      owners_[axis].resize(axis == 0 ? 0 : domain.grid.points(axis));
    }
    const auto [process_rows, process_columns] = decomposition.process_grid();
    for (int process_row = 0; process_row < process_rows; ++process_row) {
      for (auto [i, end] = decomposition.plane_partition()[process_row]; i < end; ++i)
        owners_[domain.grid.column_axis()][i] = process_row * process_columns;
    }
    for (int process_column = 1; process_column < process_columns; ++process_column) {
      for (auto [y, end] = decomposition.row_partition()[process_column]; y < end; ++y)
        owners_[1][y] = process_column;
    }
  }

  /// Wraps the position into the box along a periodic axis, and takes one beyond a wall to lie on
  /// it. A coordinate that is not finite counts as zero. See exec::BlockInterpolator for the
  /// fraction along a Chebyshev axis.
  exec::CellPosition locate(const Position& position) const {
    exec::CellPosition found{};
    for (int axis = 0; axis < 3; ++axis) {
      if (between_walls_[axis] > 0) {
        locate_between_walls(position[axis], axis, found);
        continue;
      }
      double cells = position[axis] * cells_per_length_[axis];
      if (cells < 0 || cells >= points_[axis])
        cells -= points_[axis] * std::floor(cells / points_[axis]);
      if (!(cells >= 0 && cells < points_[axis])) continue;
      found.cell[axis] = static_cast<int>(cells);
      found.fraction[axis] = cells - found.cell[axis];
    }
    return found;
  }

  /// The rank that holds the row of points with these indices.
  int owner(Index y, Index z) const { return owners_[1][y] + owners_[2][z]; }

 private:
  // The division makes the place of the upper wall exact.
  void locate_between_walls(double offset, int axis, exec::CellPosition& found) const {
    const double n = points_[axis];
    if (n == 1) return;
    const double share =
        std::clamp(std::isfinite(offset) ? offset / between_walls_[axis] : 0, 0.0, 1.0);
    const double cells =
        (has_chebyshev_ ? std::acos(1 - 2 * share) / std::numbers::pi : share) * n - 0.5;
    found.cell[axis] = static_cast<int>(std::max(1.0, std::min(cells, n - 3)));
    found.fraction[axis] = has_chebyshev_ ? share : cells - found.cell[axis];
  }

  bool has_chebyshev_;        ///< if so, no other axis has walls
  Position between_walls_{};  ///< the length of an axis with walls, and otherwise zero
  Position points_{};
  Position cells_per_length_{};
  std::array<std::vector<int>, 3>
      owners_;  ///< [axis][point]; the y and z entries add up to the rank
};

}  // namespace whorl::solvers
