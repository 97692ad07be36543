#include "fftcore/src/kernels/wall_passes.hpp"

#include <numbers>

#include "fftcore/src/kernels/pack_arithmetic.hpp"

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

/// With the sign s = -1 for a sine: to_low = low (a - i s b), and to_high = high (b - i s a).
/// Unless `HasHigh`, the field's higher mode b is pruned.
template <int Sign, bool HasHigh, Real T>
[[gnu::always_inline]] inline void mix_aliases(const AliasedPair<T>& pair) {
  const T low_re = pair.low.real();
  const T low_im = pair.low.imag();
  const T high_re = pair.high.real();
  const T high_im = pair.high.imag();
  WHORL_INDEPENDENT_LANES
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    T u_re = pair.from_low->re[lane];
    T u_im = pair.from_low->im[lane];
    T v_re = Sign * u_im;
    T v_im = -Sign * u_re;
    if constexpr (HasHigh) {
      u_re += Sign * pair.from_high->im[lane];
      u_im -= Sign * pair.from_high->re[lane];
      v_re += pair.from_high->re[lane];
      v_im += pair.from_high->im[lane];
    }
    pair.to_low->re[lane] = low_re * u_re - low_im * u_im;
    pair.to_low->im[lane] = low_re * u_im + low_im * u_re;
    pair.to_high->re[lane] = high_re * v_re - high_im * v_im;
    pair.to_high->im[lane] = high_re * v_im + high_im * v_re;
  }
}

/// The inverse of mix_aliases(), which is also its adjoint.
template <int Sign, bool HasHigh, Real T>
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
    if constexpr (HasHigh) {
      pair.to_high->re[lane] = v_re - Sign * u_im;
      pair.to_high->im[lane] = v_im + Sign * u_re;
    }
    pair.to_low->re[lane] = u_re - Sign * v_im;
    pair.to_low->im[lane] = u_im + Sign * v_re;
  }
}

/// The pairs of a line, which are k and `sum` - k for each k from `first` to `sum` / 2.
template <Real T>
struct AliasedPairs {
  Index first;
  Index sum;
  Index end;  ///< of the field's modes that are not pruned
  PackTable<T> modes;
  PackTable<T> line;
  const std::complex<T>* twiddles;

  /// The first pair whose higher mode is not pruned.
  Index first_whole() const { return std::max(first, std::min(sum / 2, sum - end) + 1); }

  template <int Sign>
  void mix() const {
    for (Index k = first, last = first_whole(); k < last; ++k) {
      mix_aliases<Sign, false, T>({k < end ? &modes[k] : &kZeroPack<T>, nullptr, &line[k],
                                   &line[sum - k], twiddles[k], twiddles[sum - k]});
    }
    for (Index k = first_whole(); 2 * k <= sum; ++k) {
      mix_aliases<Sign, true, T>(
          {&modes[k], &modes[sum - k], &line[k], &line[sum - k], twiddles[k], twiddles[sum - k]});
    }
  }

  template <int Sign>
  void unmix() const {
    for (Index k = first, last = std::min(first_whole(), end); k < last; ++k) {
      unmix_aliases<Sign, false, T>(
          {&line[k], &line[sum - k], &modes[k], nullptr, twiddles[k], twiddles[sum - k]});
    }
    for (Index k = first_whole(); 2 * k <= sum; ++k) {
      unmix_aliases<Sign, true, T>(
          {&line[k], &line[sum - k], &modes[k], &modes[sum - k], twiddles[k], twiddles[sum - k]});
    }
  }
};

template <Real T>
[[gnu::always_inline]] inline void negate_pack(Pack<T>& pack) {
  WHORL_INDEPENDENT_LANES
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    pack.re[lane] = -pack.re[lane];
    pack.im[lane] = -pack.im[lane];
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
  const Index first = is_shifted_ ? 0 : 1;
  const AliasedPairs<T> pairs{first, length_ - 1 + first, used_.end, modes, line, twiddles_.data()};
  const Index unpaired = is_odd_below_ ? length_ : 0;
  vectorized([=, is_sine = is_odd_below_] {
    if (first == 1)
      multiply_pack(unpaired < pairs.end ? modes[unpaired] : kZeroPack<T>, pairs.twiddles[0],
                    line[0]);
    is_sine ? pairs.template mix<-1>() : pairs.template mix<1>();
  });
}

template <Real T>
void WallPasses<T>::from_line(PackTable<T> line, PackTable<T> modes) const {
  const Index first = is_shifted_ ? 0 : 1;
  const AliasedPairs<T> pairs{first, length_ - 1 + first, used_.end, modes, line, twiddles_.data()};
  const Index unpaired = is_odd_below_ ? length_ : 0;
  vectorized([=, used = used_, stored = stored_, is_sine = is_odd_below_] {
    if (first == 1 && unpaired < used.end)
      multiply_pack(line[0], std::conj(pairs.twiddles[0]), modes[unpaired]);
    is_sine ? pairs.template unmix<-1>() : pairs.template unmix<1>();
    if (used.begin > 0) modes[0] = {};
    if (used.end < stored) modes[used.end] = {};
  });
}

template <Real T>
void WallPasses<T>::apply_point_factors(PackTable<T> line, bool inverse) const {
  if (is_shifted_) {
    vectorized([=, length = length_, factors = point_factors_.data()] {
      for (Index n = 0; n < length; ++n)
        multiply_pack(line[n], inverse ? std::conj(factors[n]) : factors[n], line[n]);
    });
  } else if (is_odd_above_) {
    vectorized([=, length = length_] {
      for (Index n = (length + 1) / 2; n < length; ++n) negate_pack(line[n]);
    });
  }
}

template <Real T>
void WallPasses<T>::apply_point_factors(Pack<T>* packs, std::span<const Index> elements,
                                        bool inverse) const {
  if (is_shifted_) {
    vectorized([=, factors = point_factors_.data()] {
      for (Index i = 0; i < std::ssize(elements); ++i) {
        const std::complex<T> factor = factors[elements[i]];
        multiply_pack(packs[i], inverse ? std::conj(factor) : factor, packs[i]);
      }
    });
  } else if (is_odd_above_) {
    vectorized([=, length = length_] {
      for (Index i = 0; i < std::ssize(elements); ++i) {
        if (2 * elements[i] >= length) negate_pack(packs[i]);
      }
    });
  }
}

template class WallPasses<float>;
template class WallPasses<double>;

}  // namespace whorl::fft
