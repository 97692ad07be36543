// The points and weights of cubic Lagrange interpolation on a uniform grid.
#pragma once

#include <array>
#include <cmath>

#include "fftcore/src/geometry/parity.hpp"
#include "fftcore/src/gpu/runtime/device.hpp"

namespace whorl::fft::exec {

/// A position in units of the grid. Near a wall, `cell` is the nearest one whose stencil lies
/// between the walls, or 1 if none does, and `fraction` runs from -3/2 to 5/2.
struct CellPosition {
  std::array<int, 3> cell;         ///< the grid point at or before the position, within the box
  std::array<double, 3> fraction;  ///< the distance from that point, in cells
};

/// Along an axis of `points` points, the stencil has four taps, at cell - 1 to cell + 2. If the
/// axis has a single point, only the first tap has any weight.
struct CubicStencil {
  WHORL_KERNEL static int count(int points) { return points > 1 ? 4 : 1; }
  WHORL_KERNEL static int wrap(int index, int points) {
    return index < 0 ? index + points : index >= points ? index - points : index;
  }
  WHORL_KERNEL static int point(int cell, int tap, int points) {
    return points > 1 ? wrap(cell + tap - 1, points) : 0;
  }
  WHORL_KERNEL static double weight(double t, int tap, int points) {
    constexpr double kSixth = 1.0 / 6;
    if (points == 1) return tap == 0 ? 1 : 0;
    switch (tap) {
      case 0: return -kSixth * t * (t - 1) * (t - 2);
      case 1: return 0.5 * (t + 1) * (t - 1) * (t - 2);
      case 2: return -0.5 * (t + 1) * t * (t - 2);
      default: return kSixth * (t + 1) * t * (t - 1);
    }
  }
};

/// The weights of the taps on a grid without walls.
struct PeriodicWeights {
  WHORL_KERNEL double operator()(const CellPosition& at, int axis, int tap, int /*field*/) const {
    return CubicStencil::weight(at.fraction[axis], tap, points[axis]);
  }

  std::array<int, 3> points;
};

/// The weights of the taps on any grid. A field of known parity is interpolated together with its
/// mirror image, whose weights go to the points that it mirrors. That is as accurate as in the
/// interior, and gives an odd field exactly zero on the wall. Any other field has a one-sided
/// stencil, which is also of fourth order, but whose error on the wall is 12 times as large.
struct WallWeights {
  static constexpr int kMostParities = 3;
  /// The magnitudes of the weights of a position add up to less than 2 to this power.
  static constexpr int kGainBits = 8;

  /// Whether the weights along an axis may differ from the periodic ones.
  WHORL_KERNEL bool is_near_wall(const CellPosition& at, int axis) const {
    return has_walls[axis] && (at.fraction[axis] < 0 || at.fraction[axis] > 1 || points[axis] < 4);
  }

  WHORL_KERNEL double operator()(const CellPosition& at, int axis, int tap, int field) const {
    const int n = points[axis];
    // With too few points for a one-sided stencil, a field of unknown parity is taken to be even.
    if (!is_near_wall(at, axis) || (field >= known && n >= 4))
      return CubicStencil::weight(at.fraction[axis], tap, n);
    const Parity parity = field < known ? parities[field] : Parity{};
    const double moved = std::floor(at.fraction[axis]);
    double sum = 0;
    for (int centred = 0; centred < 4; ++centred) {
      const int point = at.cell[axis] + static_cast<int>(moved) + centred - 1;
      const int mirrored = point < 0 ? -1 - point : point >= n ? 2 * n - 1 - point : point;
      if (mirrored != at.cell[axis] + tap - 1) continue;
      const double sign = mirrored != point && parity.is_odd(axis, point < 0 ? 0 : 1) ? -1 : 1;
      sum += sign * CubicStencil::weight(at.fraction[axis] - moved, centred, n);
    }
    return sum;
  }

  std::array<int, 3> points{};
  std::array<bool, 3> has_walls{};  ///< false for an axis of a single point
  int known = 0;                    ///< how many of the fields, from the first on, have a parity
  std::array<Parity, kMostParities> parities{};
};

}  // namespace whorl::fft::exec
