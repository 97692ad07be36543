// All that this library knows of a simulation: a distributed grid, and named fields that can be
// accessed one box at a time.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <functional>
#include <numbers>
#include <span>
#include <string>
#include <vector>

#include "fftcore/src/geometry/geometry.hpp"
#include "fftcore/src/mpi/communicator.hpp"
#include "options/src/instant.hpp"

namespace whorl::io {

using fft::Box;
using fft::Index;

/// Where a point of a Chebyshev axis lies, from 0 at the lower wall to 1 at the upper.
inline double chebyshev_fraction(Index point, Index points) {
  const double angle =
      std::numbers::pi * (static_cast<double>(point) + 0.5) / static_cast<double>(points);
  return std::pow(std::sin(angle / 2), 2);
}

/// The grid, its physical size, and the part of it that this rank holds.
struct GridLayout {
  fft::Communicator communicator;
  fft::Grid grid;
  std::array<double, 3> length;
  Box points;  ///< the grid points that this rank holds
  Box modes;   ///< the Fourier modes that this rank holds
  bool single_precision;
  std::array<double, 3> origin{};  ///< the box's lower corner

  /// On a Chebyshev axis, this is the mean spacing.
  double spacing(int axis) const { return length[axis] / static_cast<double>(grid.points(axis)); }
  double coordinate(int axis, Index point) const {
    if (grid.bases()[axis] == fft::Basis::chebyshev)
      return origin[axis] + length[axis] * chebyshev_fraction(point, grid.points(axis));
    const double cells = static_cast<double>(point) + (grid.has_walls(axis) ? 0.5 : 0);
    return origin[axis] + cells * length[axis] / static_cast<double>(grid.points(axis));
  }
};

/// A field at the grid points.
struct PointField {
  std::string name;
  int components;
  /// Collective. Call it before read(). After it, any other field must be prepared again.
  std::function<void()> prepare;
  /// Collective. Fills a dense [z][y][x][component] array for a part of this rank's points.
  std::function<void(const Box&, std::span<double>)> read;
};

/// What a field's modes stand for between walls. The default suits a periodic grid.
struct WallForm {
  std::vector<fft::Parity> parities{};  ///< one for each component, or none if all are even
  /// The polynomial that is added to the modes, as the coefficients of 1, x, y, z, x^2, y^2 and
  /// z^2. The coordinates count from the box's lower corner.
  std::array<double, 7> lift{};

  fft::Parity parity(int component) const {
    return parities.empty() ? fft::Parity{} : parities.at(component);
  }
};

/// A field's modes, normalised as fft::Grid describes. Both functions copy one component, as a
/// dense [z][y][x] array over a part of this rank's modes.
struct ModeField {
  std::string name;
  int components;
  std::function<void(int, const Box&, std::span<std::complex<double>>)> read;
  std::function<void(int, const Box&, std::span<const std::complex<double>>)> write;
  WallForm walls{};
};

using options::Instant;

}  // namespace whorl::io
