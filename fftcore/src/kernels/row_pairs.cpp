#include "fftcore/src/kernels/row_pairs.hpp"

#include "fftcore/src/simd/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fftcore/src/kernels/row_pairs.cpp"
#include <hwy/foreach_target.h>

#include "fftcore/src/kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace whorl::fft::HWY_NAMESPACE {
namespace {

template <Real T>
HWY_INLINE Strip<T> real(PackTable<T> table, Index first, int lane) {
  return {table, first, lane};
}
template <Real T>
HWY_INLINE Strip<T> imaginary(PackTable<T> table, Index first, int lane) {
  return real(table, first, lane + kLanes<T>);
}

/// Stores the transposes of a + b and a - b, both times `scale` if `Scaled`.
template <bool Scaled, Real T>
HWY_INLINE void store_transposed(Strip<T> a, Strip<T> b, Strip<T> sums, Strip<T> differences,
                                 T scale) {
  Square<T> sum;
  Square<T> difference;
  WHORL_UNROLL
  for (int i = 0; i < kWidth<T>; ++i) {
    const Vector<T> second = load(b[i]);
    if constexpr (Scaled) {
      const Vector<T> first = hn::Mul(load(a[i]), splat(scale));
      sum[i] = hn::MulAdd(second, splat(scale), first);
      difference[i] = hn::NegMulAdd(second, splat(scale), first);
    } else {
      const Vector<T> first = load(a[i]);
      sum[i] = hn::Add(first, second);
      difference[i] = hn::Sub(first, second);
    }
  }
  transpose<T>(sum);
  WHORL_UNROLL
  for (int i = 0; i < kWidth<T>; ++i) store(sum[i], sums[i]);
  transpose<T>(difference);
  WHORL_UNROLL
  for (int i = 0; i < kWidth<T>; ++i) store(difference[i], differences[i]);
}

/// Stores the transpose of `from`, times `scale`.
template <Real T>
HWY_INLINE void store_transposed(Strip<T> from, Strip<T> to, T scale) {
  Square<T> square;
  WHORL_UNROLL
  for (int i = 0; i < kWidth<T>; ++i) square[i] = hn::Mul(load(from[i]), splat(scale));
  transpose<T>(square);
  WHORL_UNROLL
  for (int i = 0; i < kWidth<T>; ++i) store(square[i], to[i]);
}

template <Real T, class... More>
HWY_INLINE void store_zeros(Strip<T> first, More... more) {
  WHORL_UNROLL
  for (int i = 0; i < kWidth<T>; ++i) {
    store(splat(T{0}), first[i]);
    (store(splat(T{0}), more[i]), ...);
  }
}

template <bool Split, Real T>
void transpose_complex_tile(const RowPairs<T> pairs, T scale) {
  for (Index block = 0; block < pairs.blocks; ++block) {
    for (int row = 0; row < kLanes<T>; row += kWidth<T>) {
      for (int mode = 0; mode < kLanes<T>; mode += kWidth<T>) {
        for (const int part : {0, kLanes<T>}) {
          const Strip<T> rows = real(pairs.rows, block * 2 * kLanes<T> + row, mode + part);
          const Strip<T> line = real(pairs.positive, block * kLanes<T> + mode, row + part);
          store_transposed(Split ? line : rows, Split ? rows : line, scale);
        }
      }
    }
  }
}

template <bool Split, Real T>
void transpose_real_tile(const RowPairs<T> pairs, T scale) {
  constexpr int kBoth = 2 * kLanes<T>;
  for (Index block = 0; block < pairs.blocks; ++block) {
    for (int row = 0; row < kBoth; row += kWidth<T>) {
      for (int mode = 0; mode < kBoth; mode += kWidth<T>) {
        const Strip<T> rows = real(pairs.rows, block * kBoth + row, mode);
        const Strip<T> line = real(pairs.positive, block * kBoth + mode, row);
        store_transposed(Split ? line : rows, Split ? rows : line, scale);
      }
    }
  }
}

// With rows a and b: mode +k of the line is a + i b, and mode -k is conj(a) + i conj(b).
template <bool Split, Real T>
void transpose_tile(const RowPairs<T> pairs, T scale) {
  if (pairs.has_walls) return transpose_real_tile<Split>(pairs, scale);
  if (pairs.negative.entries == nullptr) return transpose_complex_tile<Split>(pairs, scale);
  for (Index block = 0; block < pairs.blocks; ++block) {
    for (int row = 0; row < kLanes<T>; row += kWidth<T>) {
      for (int mode = 0; mode < kLanes<T>; mode += kWidth<T>) {
        const Index a = block * 2 * kLanes<T> + row;
        const Index b = a + kLanes<T>;
        const Index k = block * kLanes<T> + mode;
        const Strip<T> a_re = real(pairs.rows, a, mode);
        const Strip<T> a_im = imaginary(pairs.rows, a, mode);
        const Strip<T> b_re = real(pairs.rows, b, mode);
        const Strip<T> b_im = imaginary(pairs.rows, b, mode);
        if (kWidth<T> < kLanes<T> && k >= pairs.modes) {
          if constexpr (Split) store_zeros(a_re, a_im, b_re, b_im);
          continue;
        }
        const Strip<T> plus_re = real(pairs.positive, k, row);
        const Strip<T> plus_im = imaginary(pairs.positive, k, row);
        const Strip<T> minus_re = real(pairs.negative, k, row);
        const Strip<T> minus_im = imaginary(pairs.negative, k, row);
        if constexpr (Split) {
          store_transposed<true>(minus_re, plus_re, a_re, b_im, scale / 2);
          store_transposed<true>(plus_im, minus_im, b_re, a_im, scale / 2);
        } else {
          store_transposed<false>(a_re, b_im, minus_re, plus_re, scale);
          store_transposed<false>(b_re, a_im, plus_im, minus_im, scale);
        }
      }
    }
  }
}

}  // namespace

void merge_floats(const RowPairs<float>& pairs) { transpose_tile<false>(pairs, 1.0F); }
void merge_doubles(const RowPairs<double>& pairs) { transpose_tile<false>(pairs, 1.0); }
void split_floats(const RowPairs<float>& pairs, float scale) { transpose_tile<true>(pairs, scale); }
void split_doubles(const RowPairs<double>& pairs, double scale) {
  transpose_tile<true>(pairs, scale);
}

}  // namespace whorl::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::fft {

HWY_EXPORT(merge_floats);
HWY_EXPORT(merge_doubles);
HWY_EXPORT(split_floats);
HWY_EXPORT(split_doubles);

void merge_rows(const RowPairs<float>& pairs) { HWY_DYNAMIC_DISPATCH(merge_floats)(pairs); }
void merge_rows(const RowPairs<double>& pairs) { HWY_DYNAMIC_DISPATCH(merge_doubles)(pairs); }

void split_rows(const RowPairs<float>& pairs, float scale) {
  HWY_DYNAMIC_DISPATCH(split_floats)(pairs, scale);
}
void split_rows(const RowPairs<double>& pairs, double scale) {
  HWY_DYNAMIC_DISPATCH(split_doubles)(pairs, scale);
}

}  // namespace whorl::fft
#endif
