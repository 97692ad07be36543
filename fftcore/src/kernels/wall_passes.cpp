#include "fftcore/src/kernels/wall_passes.hpp"

#include <numbers>

#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {

namespace {

template <Real T>
constexpr Pack<T> kZeroPack{};

/// The two modes k and N - k (or N - 1 - k) that alias to each other, and their twiddle factors.
template <Real T>
struct AliasedPair {
  const Pack<T>* from_low;
  const Pack<T>* from_high;
  Pack<T>* to_low;
  Pack<T>* to_high;
  std::complex<T> low;
  std::complex<T> high;
};

/// With s = -1 for a sine: to_low = low (a - i s b), and to_high = high (b - i s a).
template <int Sign, Real T>
[[gnu::always_inline]] inline void mix_aliases(const AliasedPair<T>& pair) {
  const T low_re = pair.low.real();
  const T low_im = pair.low.imag();
  const T high_re = pair.high.real();
  const T high_im = pair.high.imag();
  WHORL_INDEPENDENT_LANES
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    const T a_re = pair.from_low->re[lane];
    const T a_im = pair.from_low->im[lane];
    const T b_re = pair.from_high->re[lane];
    const T b_im = pair.from_high->im[lane];
    const T u_re = a_re + Sign * b_im;
    const T u_im = a_im - Sign * b_re;
    const T v_re = b_re + Sign * a_im;
    const T v_im = b_im - Sign * a_re;
    pair.to_low->re[lane] = low_re * u_re - low_im * u_im;
    pair.to_low->im[lane] = low_re * u_im + low_im * u_re;
    pair.to_high->re[lane] = high_re * v_re - high_im * v_im;
    pair.to_high->im[lane] = high_re * v_im + high_im * v_re;
  }
}

/// The inverse of mix_aliases(), which is also its adjoint.
template <int Sign, Real T>
[[gnu::always_inline]] inline void unmix_aliases(const AliasedPair<T>& pair) {
  const T low_re = pair.low.real();
  const T low_im = pair.low.imag();
  const T high_re = pair.high.real();
  const T high_im = pair.high.imag();
  WHORL_INDEPENDENT_LANES
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    const T u_re = low_re * pair.from_low->re[lane] + low_im * pair.from_low->im[lane];
    const T u_im = low_re * pair.from_low->im[lane] - low_im * pair.from_low->re[lane];
    const T v_re = high_re * pair.from_high->re[lane] + high_im * pair.from_high->im[lane];
    const T v_im = high_re * pair.from_high->im[lane] - high_im * pair.from_high->re[lane];
    pair.to_high->re[lane] = v_re - Sign * u_im;
    pair.to_high->im[lane] = v_im + Sign * u_re;
    pair.to_low->re[lane] = u_re - Sign * v_im;
    pair.to_low->im[lane] = u_im + Sign * v_re;
  }
}

template <Real T>
[[gnu::always_inline]] inline void multiply_pack(const Pack<T>& from, std::complex<T> factor,
                                                 Pack<T>& to) {
  WHORL_INDEPENDENT_LANES
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    const T re = from.re[lane];
    const T im = from.im[lane];
    to.re[lane] = factor.real() * re - factor.imag() * im;
    to.im[lane] = factor.real() * im + factor.imag() * re;
  }
}

template <Real T>
std::complex<T> rounded(std::complex<long double> value) {
  return {static_cast<T>(value.real()), static_cast<T>(value.imag())};
}

}  // namespace

template <Real T>
WallPasses<T>::WallPasses(const Grid& grid, int axis, Parity parity)
    : length_(grid.points(axis)),
      stored_(grid.modes(axis)),
      used_(grid.used_modes(axis, parity)),
      is_odd_below_(parity.is_odd(axis, 0)),
      is_odd_above_(parity.is_odd(axis, 1)),
      is_shifted_(parity.is_shifted(axis)) {
  using Exact = std::complex<long double>;
  const long double angle = std::numbers::pi_v<long double> / length_;
  const Exact phase = is_odd_below_ && grid.has_walls(0) ? Exact(0, -1) : Exact(1);
  for (Index k = 0; k < length_; ++k) {
    const Exact twiddle = std::polar(std::sqrt(0.5L), angle * (2 * k + (is_shifted_ ? 1 : 0)) / 4);
    twiddles_.push_back(rounded<T>(phase * twiddle));
    const long double sign = is_odd_above_ && 2 * k >= length_ ? -1 : 1;
    if (is_shifted_) point_factors_.push_back(rounded<T>(sign * std::polar(1.0L, angle * k)));
  }
  // The mean of the FFT has one source: the constant, or the sine that alternates at the points.
  if (!is_shifted_) twiddles_[0] = rounded<T>(is_odd_below_ ? phase * Exact(0, 1) : Exact(1));
}

template <Real T>
std::vector<WallPasses<T>> WallPasses<T>::all(const Grid& grid, int axis) {
  if (!grid.has_walls(axis)) return {};
  return {{grid, axis, {}},
          {grid, axis, Parity::odd_at(axis, 0)},
          {grid, axis, Parity::odd_at(axis, 1)},
          {grid, axis, Parity::odd_along(axis)}};
}

template <Real T>
void WallPasses<T>::to_line(PackTable<T> modes, PackTable<T> line) const {
  const Index end = used_.end;
  const Index sum = is_shifted_ ? length_ - 1 : length_;
  const Index first = is_shifted_ ? 0 : 1;
  const Index unpaired = is_odd_below_ ? length_ : 0;
  vectorized([=, is_sine = is_odd_below_, twiddles = twiddles_.data()] {
    const auto source = [&](Index k) { return k < end ? &modes[k] : &kZeroPack<T>; };
    if (first == 1) multiply_pack(*source(unpaired), twiddles[0], line[0]);
    for (Index k = first; 2 * k <= sum; ++k) {
      const AliasedPair<T> pair{source(k),      source(sum - k), &line[k],
                                &line[sum - k], twiddles[k],     twiddles[sum - k]};
      is_sine ? mix_aliases<-1>(pair) : mix_aliases<1>(pair);
    }
  });
}

template <Real T>
void WallPasses<T>::from_line(PackTable<T> line, PackTable<T> modes) const {
  const Range used = used_;
  const Index sum = is_shifted_ ? length_ - 1 : length_;
  const Index first = is_shifted_ ? 0 : 1;
  const Index unpaired = is_odd_below_ ? length_ : 0;
  vectorized([=, stored = stored_, is_sine = is_odd_below_, twiddles = twiddles_.data()] {
    Pack<T> discarded;
    if (first == 1 && unpaired < used.end)
      multiply_pack(line[0], std::conj(twiddles[0]), modes[unpaired]);
    for (Index k = first; 2 * k <= sum && k < used.end; ++k) {
      Pack<T>* const high = sum - k < used.end ? &modes[sum - k] : &discarded;
      const AliasedPair<T> pair{&line[k], &line[sum - k], &modes[k],
                                high,     twiddles[k],    twiddles[sum - k]};
      is_sine ? unmix_aliases<-1>(pair) : unmix_aliases<1>(pair);
    }
    if (used.begin > 0) modes[0] = {};
    if (used.end < stored) modes[used.end] = {};
  });
}

template <Real T>
void WallPasses<T>::apply_point_factors(PackTable<T> table, std::span<const Index> elements,
                                        bool inverse) const {
  if (is_shifted_) {
    return vectorized([=, factors = point_factors_.data()] {
      for (Index i = 0; i < std::ssize(elements); ++i) {
        const std::complex<T> factor = factors[elements[i]];
        multiply_pack(table[i], inverse ? std::conj(factor) : factor, table[i]);
      }
    });
  }
  vectorized([=, length = length_] {
    for (Index i = 0; i < std::ssize(elements); ++i) {
      if (2 * elements[i] < length) continue;
      Pack<T>& pack = table[i];
      WHORL_INDEPENDENT_LANES
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        pack.re[lane] = -pack.re[lane];
        pack.im[lane] = -pack.im[lane];
      }
    }
  });
}

template class WallPasses<float>;
template class WallPasses<double>;

}  // namespace whorl::fft
