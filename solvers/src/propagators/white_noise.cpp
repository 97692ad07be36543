#include "solvers/src/propagators/white_noise.hpp"

#include <cmath>
#include <numbers>

#include "solvers/src/loops/kernel.hpp"

namespace whorl::solvers {
namespace {

/// Number `counter` of the SplitMix64 sequence that starts at `key` (Steele, Lea and Flood 2014).
/// Unlike CounterRng, it runs in a GPU's kernels.
WHORL_KERNEL std::uint64_t split_mix(std::uint64_t key, std::int64_t counter) {
  std::uint64_t bits = key + (static_cast<std::uint64_t>(counter) + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

template <Real T>
struct DrawMode {
  Vector<double> lowest_k;
  Vector<double> periodic;  ///< one along a periodic axis, and zero along one with walls
  Vector<double> from, to;  ///< bounds on the mode numbers that the field uses between walls
  Vector<double> doubled;   ///< one along a half axis whose modes are stored times sqrt(2)
  int sines;                ///< each of which gives the modes a factor i
  std::uint64_t key;
  ColumnView<T> view;

  template <class At>
  WHORL_KERNEL void operator()(Index /*thread*/, Wavevector<double> k, int /*multiplicity*/,
                               At at) const {
    // Of a mode and its conjugate, the one whose first periodic wavenumber that is not zero is
    // positive decides the value.
    const Vector<double> along{k.x * periodic.x, k.y * periodic.y, k.z * periodic.z};
    const double first = along.x != 0 ? along.x : along.y != 0 ? along.y : along.z;
    const double sign = first < 0 ? -1 : 1;
    std::uint64_t bits = key;
    for (int axis = 0; axis < 3; ++axis) {
      const double number = std::rint((periodic[axis] != 0 ? sign : 1) * k[axis] / lowest_k[axis]);
      if (periodic[axis] == 0 && (number < from[axis] || number >= to[axis])) return;
      bits = split_mix(bits, static_cast<std::int64_t>(number));
    }
    const auto uniform = [&](int which) {
      return (static_cast<double>(split_mix(bits, which) >> 12U) + 0.5) * 0x1p-52;
    };
    // Box and Muller's method. A mode that is its own conjugate has all its variance in one part.
    const bool is_double = first == 0 || dot(doubled, along) != 0;
    const double modulus = std::sqrt((is_double ? -2 : -1) * std::log(uniform(0)));
    const double phase = 2 * std::numbers::pi * uniform(1);
    Complex<T> mode{static_cast<T>(modulus * std::cos(phase)),
                    static_cast<T>(first == 0 ? 0 : sign * modulus * std::sin(phase))};
    for (int n = 0; n < sines; ++n) mode = times_i(mode);
    at.in(view).set(0, mode);
  }
};

}  // namespace

// The block's own wavenumbers are the unshifted ones, which give the mode numbers.
template <Real T>
void draw_white_noise(const exec::Wavenumbers<T>& wavenumbers, const ModeBlock<T>& block,
                      const fft::Grid& grid, fft::Parity parity, std::uint64_t key,
                      ColumnView<T> view) {
  const auto by_axis = [](const auto& value) {
    return Vector<double>{static_cast<double>(value(0)), static_cast<double>(value(1)),
                          static_cast<double>(value(2))};
  };
  const DrawMode<T> draw{
      wavenumbers.lowest_k(),
      by_axis([&](int axis) { return !grid.has_walls(axis); }),
      by_axis([&](int axis) { return grid.used_modes(axis, parity).begin; }),
      by_axis([&](int axis) { return grid.used_modes(axis, parity).end; }),
      by_axis([&](int axis) { return grid.has_walls(0) && axis == grid.half_axis(); }),
      parity.sines(),
      key,
      view};
  wavenumbers.scatter_modes(block, draw);
}

std::uint64_t derive_noise_key(std::uint64_t key, std::int64_t counter) {
  return split_mix(key, counter);
}

template void draw_white_noise(const exec::Wavenumbers<float>&, const ModeBlock<float>&,
                               const fft::Grid&, fft::Parity, std::uint64_t, ColumnView<float>);
template void draw_white_noise(const exec::Wavenumbers<double>&, const ModeBlock<double>&,
                               const fft::Grid&, fft::Parity, std::uint64_t, ColumnView<double>);

}  // namespace whorl::solvers
