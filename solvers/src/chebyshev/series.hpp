// Calculus on Chebyshev series; see lane_group.hpp for their form. Each takes O(modes) operations,
// except for the conversion to Legendre series.
#pragma once

#include <complex>
#include <vector>

#include "solvers/src/chebyshev/lane_group.hpp"

namespace whorl::solvers {

/// out = factor d(in)/ds. The two may be the same.
template <Real T>
void differentiate(const fft::Pack<T>* in, fft::Pack<T>* out, fft::Index modes, double factor);

/// Sets `out` to factor times an integral of `in` over s, without its highest coefficient.
void integrate(const Row* in, Row* out, fft::Index modes, double factor);

/// Multiplies a series by these powers of the distances in s from the lower and the upper wall. It
/// first drops as many of the highest coefficients as that takes.
void make_vanish(Row* series, fft::Index modes, std::array<int, 2> powers);

/// The value at a wall of basis function m, or of one of its derivatives with respect to s.
long double basis_at_wall(fft::Index m, int side, int derivative);

/// The mean across the axis of the series in lane 0.
template <Real T>
std::complex<double> mean_of_profile(const fft::Pack<T>* series, fft::Index modes);

/// The derivative with respect to s, at a wall, of the real part of the series in lane 0.
double slope_of_profile(const Row* series, fft::Index modes, int side);

/// Converts to series of the Legendre polynomials whose mean square is one. The mean of a product
/// is then the sum of the products of the coefficients. This takes modes^2 / 4 operations, which up
/// to a few hundred modes is less than a transform to the grid points takes.
class LegendreConversion {
 public:
  explicit LegendreConversion(fft::Index modes);

  void convert(const Row* chebyshev, Row* legendre) const;
  /// out = factor d(in)/ds, for Legendre series.
  void differentiate(const Row* in, Row* out, double factor) const;

 private:
  fft::Index modes_;
  /// For each Legendre degree j, the shares of the Chebyshev degrees j, j + 2 and so on.
  std::vector<std::vector<double>> shares_;
  std::vector<double> norms_;  ///< sqrt(2 j + 1)
};

/// The mean of Re(conj(a) b) in each lane, for two Legendre series.
LaneValues mean_products(const Row* a, const Row* b, fft::Index modes);

}  // namespace whorl::solvers
