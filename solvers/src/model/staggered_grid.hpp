// Shifts and derivatives between the grid points and the points half a cell further along an axis,
// as factors of the Fourier modes.
#pragma once

#include <cmath>
#include <numbers>

#include "fftcore/src/simd/simd.hpp"
#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

/// Along each axis, a wavenumber that only the Nyquist mode exceeds.
inline Vector<double> below_nyquist(const Domain& domain) {
  const auto along = [&](int axis) {
    return domain.wavenumber(axis, 1) * (static_cast<double>(domain.grid.period(axis)) / 2 - 0.25);
  };
  return {along(0), along(1), along(2)};
}

/// Half the grid spacing along each axis.
inline Vector<double> half_cell_of(const Domain& domain) {
  const auto along = [&](int axis) {
    return domain.length[axis] / static_cast<double>(2 * domain.grid.points(axis));
  };
  return {along(0), along(1), along(2)};
}

template <class T>
WHORL_KERNEL Complex<T> conjugated(Complex<T> a) {
  return {a.re, -a.im};
}

/// exp(i angle) for |angle| <= pi / 2, by Taylor series, which vectorise.
template <class T>
WHORL_KERNEL Complex<T> unit_phase(T angle) {
  constexpr int kTerms = sizeof(T) == sizeof(float) ? 6 : 10;
  const T square = angle * angle;
  T cosine = 1;
  T sinc = 1;
  WHORL_UNROLLED
  for (int n = kTerms; n > 0; --n) {
    cosine = 1 - square * static_cast<T>(1.0 / (2 * n * (2 * n - 1))) * cosine;
    sinc = 1 - square * static_cast<T>(1.0 / (2 * n * (2 * n + 1))) * sinc;
  }
  return {cosine, angle * sinc};
}

/// The factors of a derivative from the grid points to the half points, and of the derivative from
/// the half points back to the grid points.
template <class T>
struct StaggeredDerivative {
  Complex<T> forward;
  Complex<T> backward;
};

/// One axis of a staggered grid.
struct StaggeredAxis {
  static StaggeredAxis of(const Domain& domain, int axis) {
    const double half_cell = domain.spacing(axis) / 2;
    return {half_cell, domain.varies_along(axis) ? 1 / half_cell : 0, below_nyquist(domain)[axis]};
  }

  /// Takes a field from the grid points to the half points. A true shift would erase the Nyquist
  /// mode, so that one is left as it is, and the conjugate factor is the exact inverse.
  template <class T>
  WHORL_KERNEL Complex<T> shift(T k) const {
    const Complex<T> phase = unit_phase(angle(k));
    return {is_nyquist(k) ? 1 : phase.re, is_nyquist(k) ? 0 : phase.im};
  }

  /// The spectral derivative, or the eighth-order finite difference if the axis `has_jumps`.
  template <class T>
  WHORL_KERNEL StaggeredDerivative<T> derivative(T k) const {
    return with_size(k, wide(k));
  }

  /// The two-point finite difference minus derivative().
  template <class T>
  WHORL_KERNEL StaggeredDerivative<T> two_point_correction(T k) const {
    return with_size(k, two_point(k) - wide(k));
  }

  double half_cell;
  double inverse_half_cell;  ///< zero if nothing can vary along the axis
  double highest_below_nyquist;
  // These two are zero or one. As bools they would keep the loops from being vectorised.
  double has_jumps = 0;
  /// If it is one, every weight of a stencil is replaced by its absolute value. The weights
  /// alternate in sign, so this exchanges the mean and the Nyquist mode.
  double absolute = 0;

  template <class T>
  WHORL_KERNEL bool is_nyquist(T k) const {
    return k > static_cast<T>(highest_below_nyquist);
  }
  template <class T>
  WHORL_KERNEL T angle(T k) const {
    return k * static_cast<T>(half_cell);
  }
  template <class T>
  WHORL_KERNEL Complex<T> half_phase(T k) const {
    const Complex<T> phase = unit_phase(angle(k));
    return {is_nyquist(k) ? 0 : phase.re, is_nyquist(k) ? 1 : phase.im};
  }
  /// The modified wavenumber of the two-point difference, times half a cell.
  template <class T>
  WHORL_KERNEL T two_point(T k) const {
    const Complex<T> phase = half_phase(k);
    return either(absolute, phase.re, phase.im);
  }
  /// The modified wavenumber of derivative(), times half a cell.
  template <class T>
  WHORL_KERNEL T wide(T k) const {
    const T s = two_point(k);
    const T s2 = s * s;
    const T arcsine = s * (1 + s2 * (T{1} / 6 + s2 * (T{3} / 40 + s2 * (T{5} / 112))));
    const T mirrored = static_cast<T>(std::numbers::pi / 2) - std::abs(angle(k));
    return either(has_jumps, arcsine, either(absolute, is_nyquist(k) ? 0 : mirrored, angle(k)));
  }
  /// The derivative whose modified wavenumber, times half a cell, is `size`.
  template <class T>
  WHORL_KERNEL StaggeredDerivative<T> with_size(T k, T size) const {
    const Complex<T> z = size * static_cast<T>(inverse_half_cell) * half_phase(k);
    return {{either(absolute, z.re, -z.im), either(absolute, z.im, z.re)},
            {either(absolute, z.re, z.im), either(absolute, -z.im, z.re)}};
  }
  template <class T>
  WHORL_KERNEL static T either(double flag, T if_one, T if_zero) {
    return static_cast<T>(flag) * if_one + static_cast<T>(1 - flag) * if_zero;
  }
};

}  // namespace whorl::solvers
