// Exact volume means of a field between walls. A sine has a mean, so the mode k = 0 is not enough.
#pragma once

#include <cmath>
#include <numbers>

#include "solvers/src/boundaries/wall_conditions.hpp"

namespace whorl::solvers {

/// The means along one axis of a basis function times 1, times x and times x^2, without the factor
/// i of a sine.
struct AxisIntegrals {
  WHORL_KERNEL Vector<double> operator()(double k) const {
    const double quarters = std::rint(k * length / (std::numbers::pi / 2));
    const bool is_constant = quarters == 0;
    // The cosine and the sine of k times the length.
    const double turn = quarters - 4 * std::floor(quarters / 4);
    const double c = (turn == 0 ? 1 : 0) - (turn == 2 ? 1 : 0);
    const double s = (turn == 1 ? 1 : 0) - (turn == 3 ? 1 : 0);
    const double r = 1 / (is_constant ? 1 : quarters * (std::numbers::pi / 2));
    const double gain = has_walls * r * (quarters == nyquist ? 1 : std::numbers::sqrt2);
    const double of_one = is_sine != 0 ? 1 - c : s;
    const double of_x = is_sine != 0 ? s * r - c : s + (c - 1) * r;
    const double of_square = is_sine != 0 ? 2 * r * (s + (c - 1) * r) - c : s + 2 * r * (c - s * r);
    return {is_constant ? 1 - is_sine : gain * of_one,
            length * (is_constant ? (1 - is_sine) / 2 : gain * of_x),
            length * length * (is_constant ? (1 - is_sine) / 3 : gain * of_square)};
  }

  double length;
  double nyquist;  ///< the number of quarter waves in the sine that alternates at the points
  // These two are zero or one. As bools they would keep the loops from being vectorised.
  double has_walls;
  double is_sine;
};

/// A kernel for sum_loop(). It sums the mean of the modes of one component, and the mean of their
/// product with a polynomial. That must not vary along a periodic axis.
struct WallIntegrals {
  static WallIntegrals of(const fft::Grid& grid, const std::array<double, 3>& length, Parity parity,
                          const Lift& polynomial = {}) {
    const auto along = [&](int axis) {
      return AxisIntegrals{length[axis], 2 * static_cast<double>(grid.points(axis)),
                           grid.has_walls(axis) ? 1.0 : 0.0, parity.is_odd(axis, 0) ? 1.0 : 0.0};
    };
    constexpr std::array<Complex<double>, 4> kPowersOfI{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
    return {along(0), along(1), along(2), kPowersOfI.at(parity.sines()), polynomial};
  }

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> modes, Values<double> sums) const {
    const Vector<double> a = x(k.x);
    const Vector<double> b = y(k.y);
    const Vector<double> c = z(k.z);
    const Lift& p = polynomial;
    const double mode = phase.re * modes[0].re - phase.im * modes[0].im;
    sums[0] += mode * a.x * b.x * c.x;
    sums[1] += mode * ((p.constant * a.x + p.slope.x * a.y + p.curvature.x * a.z) * b.x * c.x +
                       (p.slope.y * b.y + p.curvature.y * b.z) * a.x * c.x +
                       (p.slope.z * c.y + p.curvature.z * c.z) * a.x * b.x);
  }

  AxisIntegrals x, y, z;
  Complex<double> phase;  ///< the product of the sines' factors i
  Lift polynomial;
};

}  // namespace whorl::solvers
