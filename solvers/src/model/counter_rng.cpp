#include "solvers/src/model/counter_rng.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cmath>
#include <numbers>

namespace whorl::solvers {

CounterRng::CounterRng(std::uint64_t seed, std::string_view stream)
    : key_(XXH3_64bits_withSeed(stream.data(), stream.size(), seed)) {}

std::array<double, 2> CounterRng::uniform(const ModeNumber& mode, Index step, int which) const {
  const std::array<Index, 5> counter{mode[0], mode[1], mode[2], step, which};
  const XXH128_hash_t hash = XXH3_128bits_withSeed(counter.data(), sizeof(counter), key_);
  const auto fraction = [](std::uint64_t bits) {
    return (static_cast<double>(bits >> 12U) + 0.5) * 0x1p-52;
  };
  return {fraction(hash.low64), fraction(hash.high64)};
}

// The sum of a random field and its mirror images has the field's parity.
ModeValue CounterRng::gaussian(const Domain& domain, const Field& field, ModeNumber mode,
                               Index step) const {
  if (!domain.grid.has_walls()) return periodic_gaussian(domain, field.components, mode, step);
  ModeNumber unshifted = mode;
  unsigned mirrors = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (field.parity().is_shifted(axis)) unshifted[axis] = 2 * mode[axis] + 1;
    if (domain.grid.has_walls(axis) && unshifted[axis] != 0) mirrors |= 1U << axis;
  }
  const double weight = std::pow(2, -0.5 * std::popcount(mirrors));
  ModeValue sum{};
  for (unsigned image = 0; image <= mirrors; ++image) {
    if ((image & ~mirrors) != 0) continue;
    ModeNumber number = unshifted;
    std::array<double, 3> factors{weight, weight, weight};
    for (int axis = 0; axis < 3; ++axis) {
      if ((image >> axis & 1U) == 0) continue;
      number[axis] = -number[axis];
      for (int c = 0; c < 3; ++c) factors[c] *= field.parity(c).is_odd(axis, 0) ? -1 : 1;
    }
    const ModeValue value = periodic_gaussian(domain, field.components, number, step);
    for (int c = 0; c < field.components; ++c) {
      if (domain.grid.uses(mode, field.parity(c))) sum[c] += factors[c] * value[c];
    }
  }
  return sum;
}

ModeValue CounterRng::periodic_gaussian(const Domain& domain, int components, ModeNumber mode,
                                        Index step) const {
  const bool mirrored = mode < ModeNumber{};
  if (mirrored) mode = {-mode[0], -mode[1], -mode[2]};
  ModeValue value{};
  for (int c = 0; c < components; ++c) {
    const auto [for_modulus, for_phase] = uniform(mode, step, c);  // Box-Muller
    value[c] = std::polar(std::sqrt(-std::log(for_modulus)), 2 * std::numbers::pi * for_phase);
    if (mirrored) value[c] = std::conj(value[c]);
  }
  if (components == 1) return value;
  const Wavevector<double> k = domain.wavevector(mode);
  const std::complex<double> along =
      (k.x * value[0] + k.y * value[1] + k.z * value[2]) / k.squared();
  for (int c = 0; c < components; ++c)
    value[c] = (value[c] - k[c] * along) / std::sqrt(components - 1);
  return value;
}

}  // namespace whorl::solvers
