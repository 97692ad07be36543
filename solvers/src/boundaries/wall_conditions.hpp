// The conditions on a field at the walls, and the two things that they determine: the parity of its
// modes, and the polynomial that carries its boundary values.
#pragma once

#include <array>
#include <optional>

#include "fftcore/src/geometry/geometry.hpp"
#include "solvers/src/loops/kernel.hpp"

namespace whorl::solvers {

using fft::Parity;

/// The condition at one wall, as the deck gives it.
struct WallCondition {
  enum class Kind {
    gradient,   ///< the derivative along the axis is `number`; zero means no flux
    value,      ///< the field is `number`
    free_slip,  ///< a vector's normal component is zero, and the others have no gradient
    no_slip,    ///< a vector is `velocity`; only a Chebyshev axis has this
  };

  Kind kind = Kind::gradient;
  double number = 0;
  std::array<double, 3> velocity{};

  bool operator==(const WallCondition&) const = default;
};

using WallPair = std::array<WallCondition, 2>;  ///< the lower and the upper

/// The conditions as [axis][lower or upper]. Those of a periodic axis are the default ones.
using WallConditions = std::array<std::array<WallCondition, 2>, 3>;

/// A field is the sum of its modes and of this polynomial in the offsets from the box's lower
/// corner. The polynomial meets the conditions at the walls, and the modes meet them with all the
/// numbers set to zero. It is zero unless some of those numbers are not.
struct Lift {
  double constant = 0;
  Vector<double> slope{};
  Vector<double> curvature{};  ///< the coefficients of the squares

  WHORL_KERNEL double operator()(Vector<double> at) const {
    return constant + at.x * (slope.x + at.x * curvature.x) +
           at.y * (slope.y + at.y * curvature.y) + at.z * (slope.z + at.z * curvature.z);
  }
  double operator()(const std::array<double, 3>& at) const {
    return (*this)(Vector<double>{at[0], at[1], at[2]});
  }
  bool is_uniform() const { return one_norm(slope) + one_norm(curvature) == 0; }
  bool is_zero() const { return constant == 0 && is_uniform(); }
  /// The mean and the variance over a box with these sides.
  double mean(const std::array<double, 3>& length) const;
  double variance(const std::array<double, 3>& length) const;
};

inline Lift operator-(const Lift& a, const Lift& b) {
  return {a.constant - b.constant, a.slope + -1.0 * b.slope, a.curvature + -1.0 * b.curvature};
}

/// `component` counts from zero, and matters only for free slip.
Parity parity_of(const WallConditions& conditions, int component);

/// Returns a lift for a scalar. If no polynomial meets all the conditions, it meets those of one
/// axis that has a value.
Lift lift_of(const WallConditions& conditions, const std::array<double, 3>& length);

/// Returns the polynomial in one coordinate that meets the conditions of that axis.
Lift profile_along(const WallConditions& conditions, int axis, const std::array<double, 3>& length);

/// Whether lift_of() meets the conditions of this axis.
bool lift_meets(const WallConditions& conditions, int axis);

/// Returns an axis whose conditions lift_of() does not meet. They then contradict those of another
/// axis along an edge of the box, as two different values do.
std::optional<int> axis_unmet_by_lift(const WallConditions& conditions);

}  // namespace whorl::solvers
