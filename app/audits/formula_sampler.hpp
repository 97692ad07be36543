// Estimates the periodicity and smoothness of a function of position from a few thousand samples,
// however large the grid is.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "solvers/src/model/domain.hpp"

namespace whorl::app {

using Position = std::array<double, 3>;  ///< relative to the box's lower corner
using SpatialFunction = std::function<double(const Position&)>;

/// How a function differs between the two faces of the box that are normal to an axis.
struct FaceMismatch {
  double lower = 0;         ///< the value on the lower face, where the faces differ most
  double upper = 0;         ///< the value on the upper face, at the same place
  double jump = 0;          ///< |upper - lower| / range; zero if the function is periodic
  double slope_jump = 0;    ///< the jump in slope, over the steepest slope along the axis
  bool everywhere = false;  ///< whether it jumps all over the face
};

/// Where a function differs most from the value that a wall imposes.
struct WallMismatch {
  double value = 0;  ///< the function's value there
  double jump = 0;   ///< the difference from the wall's value, in the function's own units
};

/// The error of interpolation between the grid points along one axis. Between walls it uses the
/// sines or cosines that suit the function best, so that no condition there is presumed. A
/// Chebyshev axis uses its polynomials. Each error is a mean square, divided by the function's
/// variance.
struct InterpolationError {
  double aliased = 0;    ///< using all modes up to the Nyquist mode
  double truncated = 0;  ///< using only the modes that dealiasing retains
  /// Like `truncated`, but divided by the variance along this axis alone. It reveals the loss of a
  /// small perturbation on a large profile.
  double truncated_along_axis = 0;
  bool has_jump = false;  ///< whether the function has a jump inside the box
};

/// No function is collective.
class FormulaSampler {
 public:
  FormulaSampler(SpatialFunction function, const solvers::Domain& domain);

  /// Whether the function is finite, and varies by more than rounding errors. If not, the other
  /// results are meaningless.
  bool varies() const;
  /// An axis with walls has no mismatch.
  FaceMismatch compare_faces(int axis) const;
  /// `side` is 0 for the lower wall and 1 for the upper. This and the next two functions are
  /// meaningful for a uniform function too.
  WallMismatch compare_with_wall(int axis, int side, double value) const;
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  /// The largest magnitude on the two faces that are normal to an axis, over that in the box.
  double share_on_faces(int axis) const;
  /// Whether it is close to its highest value in over a quarter of the box, and negative where it
  /// is lowest.
  bool is_sponge() const;
  /// Samples a few grid lines. The result is zero for an axis of more than 65536 points.
  InterpolationError interpolate_along(int axis) const;

 private:
  /// Returns the values along a grid line, at points shifted from the grid's by `cells` spacings.
  std::vector<double> sample_line(Position through, int axis, double cells) const;
  /// Returns the polynomial that has the function's value at each wall about which the parity is
  /// odd, and its slope at any other wall.
  solvers::Lift fit_at_walls(const Position& through, int axis, fft::Parity parity) const;
  bool jumps_between(Position through, int axis, double from, double to) const;

  SpatialFunction function_;
  solvers::Domain domain_;
  std::vector<Position> points_;
  bool is_finite_ = true;
  double lowest_ = HUGE_VAL;
  double highest_ = -HUGE_VAL;
  std::vector<Position> lines_;  ///< one grid point on each line that is sampled
};

/// Returns <(div v)^2> / <|grad v|^2>, which is the share of the squared gradient that a projection
/// to zero divergence removes. Derivatives are central differences across `cells` grid spacings.
double divergent_share(std::span<const SpatialFunction> components, const solvers::Domain& domain,
                       double cells);

}  // namespace whorl::app
