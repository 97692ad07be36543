// Random numbers that are a pure function of the seed, a stream's name, the mode and the step.
#pragma once

#include <complex>
#include <cstdint>
#include <string_view>

#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

/// The components of one mode of a field. Those that the field lacks are zero.
using ModeValue = std::array<std::complex<double>, 3>;

inline double mean_square(const ModeValue& value) {
  return std::norm(value[0]) + std::norm(value[1]) + std::norm(value[2]);
}

/// Converts to the complex type of the kernels, in the precision T.
template <class T>
Complex<T> narrow(std::complex<double> value) {
  return {static_cast<T>(value.real()), static_cast<T>(value.imag())};
}

/// A counter-based generator. Each number is the XXH3 hash of the mode, the step and an index,
/// keyed by the seed and the stream's name. It therefore does not depend on the decomposition.
class CounterRng {
 public:
  CounterRng(std::uint64_t seed, std::string_view stream);

  /// Returns two independent numbers that are uniform between 0 and 1.
  std::array<double, 2> uniform(const ModeNumber& mode, Index step, int which) const;

  /// Returns one stored mode of a real Gaussian field. For a vector field it is normal to the
  /// wavevector. The modes at k and -k are conjugates. The expected mean_square() is one, apart
  /// from what the walls take; see share_between_walls().
  ModeValue gaussian(const Domain& domain, const Field& field, ModeNumber mode, Index step) const;

 private:
  ModeValue periodic_gaussian(const Domain& domain, int components, ModeNumber mode,
                              Index step) const;

  std::uint64_t key_;
};

}  // namespace whorl::solvers
