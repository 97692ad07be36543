#include "fftcore/src/kernels/column_pairs.hpp"

#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {

namespace {

/// The factor (-i)^sines gain. It multiplies by `scale`, and then by i if it `turns`.
template <Real T>
struct SinePhase {
  explicit SinePhase(const ColumnPair<T>& pair)
      : turns(pair.sines % 2 == 1),
        scale(pair.sines == 1 || pair.sines == 2 ? -pair.gain : pair.gain) {}

  bool turns;
  T scale;
};

/// Calls `body(first, second, lane)` for every lane of the pair.
template <Real T, class Body>
void for_each_paired_lane(const ColumnPair<T>& pair, const Body& body) {
  vectorized([first = pair.first, second = pair.second, count = pair.count, body] {
    for (Index i = 0; i < count; ++i) {
      WHORL_INDEPENDENT_LANES
      for (int lane = 0; lane < kLanes<T>; ++lane) body(first[i], second[i], lane);
    }
  });
}

template <bool Turns, Real T>
[[gnu::always_inline]] inline void store_turned(Pack<T>& pack, int lane, T re, T im) {
  pack.re[lane] = Turns ? -im : re;
  pack.im[lane] = Turns ? re : im;
}

template <bool Turns, Real T>
void separate_with(const ColumnPair<T>& pair, T scale) {
  if (pair.is_real) {
    return for_each_paired_lane(pair, [scale](Pack<T>& p, Pack<T>& n, int lane) {
      const T a = scale * p.re[lane];
      const T b = scale * p.im[lane];
      store_turned<Turns>(p, lane, a, T{0});
      store_turned<Turns>(n, lane, b, T{0});
    });
  }
  for_each_paired_lane(pair, [half = scale / 2](Pack<T>& p, Pack<T>& n, int lane) {
    const T a_re = half * (p.re[lane] + n.re[lane]);
    const T a_im = half * (p.im[lane] - n.im[lane]);
    const T b_re = half * (p.im[lane] + n.im[lane]);
    const T b_im = half * (n.re[lane] - p.re[lane]);
    store_turned<Turns>(p, lane, a_re, a_im);
    store_turned<Turns>(n, lane, b_re, b_im);
  });
}

template <bool Turns, Real T>
void combine_with(const ColumnPair<T>& pair, T scale) {
  if (pair.is_real) {
    return for_each_paired_lane(pair, [scale](Pack<T>& p, Pack<T>& n, int lane) {
      p.re[lane] = scale * (Turns ? p.im[lane] : p.re[lane]);
      p.im[lane] = scale * (Turns ? n.im[lane] : n.re[lane]);
    });
  }
  for_each_paired_lane(pair, [scale](Pack<T>& p, Pack<T>& n, int lane) {
    const T a_re = Turns ? p.im[lane] : p.re[lane];
    const T a_im = Turns ? -p.re[lane] : p.im[lane];
    const T b_re = Turns ? n.im[lane] : n.re[lane];
    const T b_im = Turns ? -n.re[lane] : n.im[lane];
    p.re[lane] = scale * (a_re - b_im);
    p.im[lane] = scale * (a_im + b_re);
    n.re[lane] = scale * (a_re + b_im);
    n.im[lane] = scale * (b_re - a_im);
  });
}

}  // namespace

template <Real T>
void separate_columns(const ColumnPair<T>& pair) {
  const SinePhase<T> phase(pair);
  phase.turns ? separate_with<true>(pair, phase.scale) : separate_with<false>(pair, phase.scale);
}

template <Real T>
void combine_columns(const ColumnPair<T>& pair) {
  const SinePhase<T> phase(pair);
  const T inverse = 1 / phase.scale;
  phase.turns ? combine_with<true>(pair, inverse) : combine_with<false>(pair, inverse);
}

template void separate_columns(const ColumnPair<float>&);
template void separate_columns(const ColumnPair<double>&);
template void combine_columns(const ColumnPair<float>&);
template void combine_columns(const ColumnPair<double>&);

}  // namespace whorl::fft
