// Small transforms in registers. Highway includes this file once for each instruction set.
#if defined(WHORL_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WHORL_BUTTERFLIES_INL
#undef WHORL_BUTTERFLIES_INL
#else
#define WHORL_BUTTERFLIES_INL
#endif

#include <array>
#include <numbers>

#include "fftcore/src/kernels/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace whorl::fft::HWY_NAMESPACE {

/// A complex number in each lane of a pair of registers: all of a pack, or a part of it.
template <Real T>
struct Complex {
  // An implicit constructor would not be compiled for the target, and NEON requires that.
  HWY_INLINE Complex() {}  // NOLINT(modernize-use-equals-default)
  HWY_INLINE Complex(Vector<T> real, Vector<T> imaginary) : re(real), im(imaginary) {}

  Vector<T> re;
  Vector<T> im;
};

template <Real T>
HWY_INLINE Complex<T> zero() {
  return {hn::Zero(Tag<T>()), hn::Zero(Tag<T>())};
}

template <Real T>
HWY_INLINE Complex<T> scaled(double s, Complex<T> a) {
  const Vector<T> factor = splat(static_cast<T>(s));
  return {hn::Mul(factor, a.re), hn::Mul(factor, a.im)};
}

template <Real T>
HWY_INLINE Complex<T> add(Complex<T> a, Complex<T> b) {
  return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)};
}

template <Real T>
HWY_INLINE Complex<T> subtract(Complex<T> a, Complex<T> b) {
  return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)};
}

/// a + Sign i b
template <int Sign, Real T>
HWY_INLINE Complex<T> add_times_i(Complex<T> a, Complex<T> b) {
  if constexpr (Sign > 0) return {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)};
  return {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)};
}

/// a + s b
template <Real T>
HWY_INLINE Complex<T> add_scaled(Complex<T> a, double s, Complex<T> b) {
  const Vector<T> factor = splat(static_cast<T>(s));
  return {hn::MulAdd(factor, b.re, a.re), hn::MulAdd(factor, b.im, a.im)};
}

/// a + Sign i s b
template <int Sign, Real T>
HWY_INLINE Complex<T> add_times_i_scaled(Complex<T> a, double s, Complex<T> b) {
  const Vector<T> factor = splat(static_cast<T>(Sign * s));
  return {hn::NegMulAdd(factor, b.im, a.re), hn::MulAdd(factor, b.re, a.im)};
}

/// a (cosine + Sign i sine)
template <int Sign, Real T>
HWY_INLINE Complex<T> rotate(Complex<T> a, T cosine, T sine) {
  const Vector<T> c = splat(cosine);
  const Vector<T> s = splat(sine);
  const Complex<T> along{hn::Mul(a.re, c), hn::Mul(a.im, c)};
  if constexpr (Sign > 0) return {hn::NegMulAdd(a.im, s, along.re), hn::MulAdd(a.re, s, along.im)};
  return {hn::MulAdd(a.im, s, along.re), hn::NegMulAdd(a.re, s, along.im)};
}

// Each butterfly replaces v[k] with the sum over j of v[j] exp(Sign 2 pi i j k / radix).

template <int Sign, Real T>
HWY_INLINE void butterfly(Complex<T> (&/*v*/)[1]) {}

template <int Sign, Real T>
HWY_INLINE void butterfly(Complex<T> (&v)[2]) {
  const Complex<T> first = v[0];
  v[0] = add(first, v[1]);
  v[1] = subtract(first, v[1]);
}

template <int Sign, Real T>
HWY_INLINE void butterfly(Complex<T> (&v)[3]) {
  constexpr double kSine = std::numbers::sqrt3 / 2;
  const Complex<T> sum = add(v[1], v[2]);
  const Complex<T> difference = subtract(v[1], v[2]);
  const Complex<T> middle = add_scaled(v[0], -0.5, sum);
  v[0] = add(v[0], sum);
  v[1] = add_times_i_scaled<Sign>(middle, kSine, difference);
  v[2] = add_times_i_scaled<-Sign>(middle, kSine, difference);
}

template <int Sign, Real T>
HWY_INLINE void butterfly(Complex<T> (&v)[4]) {
  const Complex<T> even_sum = add(v[0], v[2]);
  const Complex<T> even_difference = subtract(v[0], v[2]);
  const Complex<T> odd_sum = add(v[1], v[3]);
  const Complex<T> odd_difference = subtract(v[1], v[3]);
  v[0] = add(even_sum, odd_sum);
  v[1] = add_times_i<Sign>(even_difference, odd_difference);
  v[2] = subtract(even_sum, odd_sum);
  v[3] = add_times_i<-Sign>(even_difference, odd_difference);
}

template <int Sign, Real T>
HWY_INLINE void butterfly(Complex<T> (&v)[5]) {
  constexpr double kCos72 = (std::numbers::phi - 1) / 2;
  constexpr double kCos144 = -std::numbers::phi / 2;
  constexpr double kSin72 = 0.95105651629515357212;
  constexpr double kSin144OverSin72 = std::numbers::phi - 1;
  const Complex<T> outer_sum = add(v[1], v[4]);
  const Complex<T> inner_sum = add(v[2], v[3]);
  const Complex<T> outer_difference = subtract(v[1], v[4]);
  const Complex<T> inner_difference = subtract(v[2], v[3]);
  const Complex<T> even1 = add_scaled(add_scaled(v[0], kCos72, outer_sum), kCos144, inner_sum);
  const Complex<T> even2 = add_scaled(add_scaled(v[0], kCos144, outer_sum), kCos72, inner_sum);
  const Complex<T> odd1 = add_scaled(outer_difference, kSin144OverSin72, inner_difference);
  const Complex<T> odd3 = add_scaled(inner_difference, -kSin144OverSin72, outer_difference);
  v[0] = add(v[0], add(outer_sum, inner_sum));
  v[1] = add_times_i_scaled<Sign>(even1, kSin72, odd1);
  v[2] = add_times_i_scaled<-Sign>(even2, kSin72, odd3);
  v[3] = add_times_i_scaled<Sign>(even2, kSin72, odd3);
  v[4] = add_times_i_scaled<-Sign>(even1, kSin72, odd1);
}

template <int Sign, Real T>
HWY_INLINE void butterfly(Complex<T> (&v)[8]) {
  constexpr double kRootHalf = std::numbers::sqrt2 / 2;
  Complex<T> even[4] = {v[0], v[2], v[4], v[6]};
  Complex<T> odd[4] = {v[1], v[3], v[5], v[7]};
  butterfly<Sign>(even);
  butterfly<Sign>(odd);
  const Complex<T> eighth = add_times_i<Sign>(odd[1], odd[1]);
  const Complex<T> minus_three_eighths = add_times_i<-Sign>(odd[3], odd[3]);
  v[0] = add(even[0], odd[0]);
  v[4] = subtract(even[0], odd[0]);
  v[1] = add_scaled(even[1], kRootHalf, eighth);
  v[5] = add_scaled(even[1], -kRootHalf, eighth);
  v[2] = add_times_i<Sign>(even[2], odd[2]);
  v[6] = add_times_i<-Sign>(even[2], odd[2]);
  v[3] = add_scaled(even[3], -kRootHalf, minus_three_eighths);
  v[7] = add_scaled(even[3], kRootHalf, minus_three_eighths);
}

/// The cosine and the sine of 2 pi k / Radix for each k, from their power series.
template <int Radix>
inline constexpr auto kRootsOfUnity = [] {
  std::array<std::array<double, 2>, Radix> roots{};
  for (int k = 0; k < Radix; ++k) {
    const long double angle =
        2 * std::numbers::pi_v<long double> * (2 * k > Radix ? k - Radix : k) / Radix;
    std::array<long double, 2> sums{};
    long double term = 1;
    for (int power = 0; power < 40; term *= angle / ++power)
      sums[power % 2] += power % 4 < 2 ? term : -term;
    roots[k] = {static_cast<double>(sums[0]), static_cast<double>(sums[1])};
  }
  return roots;
}();

/// The real or the imaginary parts of all outputs of an odd butterfly. They take the sums of the
/// same part and the differences of the other, which are few enough to stay in registers.
template <int Sign, Real T, int Pairs>
HWY_INLINE void sum_over_pairs(Vector<T> first, const Vector<T> (&sums)[Pairs],
                               const Vector<T> (&differences)[Pairs],
                               Vector<T> (&outputs)[2 * Pairs + 1]) {
  constexpr int kRadix = 2 * Pairs + 1;
  outputs[0] = first;
  WHORL_UNROLL
  for (int j = 0; j < Pairs; ++j) outputs[0] = hn::Add(outputs[0], sums[j]);
  WHORL_UNROLL
  for (int k = 1; k <= Pairs; ++k) {
    Vector<T> even = first;
    Vector<T> odd = hn::Mul(splat(static_cast<T>(kRootsOfUnity<kRadix>[k][1])), differences[0]);
    WHORL_UNROLL
    for (int j = 1; j <= Pairs; ++j) {
      const std::array<double, 2> root = kRootsOfUnity<kRadix>[j * k % kRadix];
      even = hn::MulAdd(splat(static_cast<T>(root[0])), sums[j - 1], even);
      if (j == 1 || j * k % kRadix == 0) continue;
      odd = root[1] > 0 ? hn::MulAdd(splat(static_cast<T>(root[1])), differences[j - 1], odd)
                        : hn::NegMulAdd(splat(static_cast<T>(-root[1])), differences[j - 1], odd);
    }
    outputs[Sign > 0 ? k : kRadix - k] = hn::Add(even, odd);
    outputs[Sign > 0 ? kRadix - k : k] = hn::Sub(even, odd);
  }
}

/// Any larger odd radix is a direct sum, in which legs j and Radix - j share their products.
template <int Sign, Real T, int Radix>
HWY_INLINE void butterfly(Complex<T> (&v)[Radix]) requires(Radix > 5 && Radix % 2 == 1) {
  constexpr int kPairs = Radix / 2;
  Vector<T> sums[kPairs];
  Vector<T> differences[kPairs];
  Vector<T> re[Radix];
  Vector<T> im[Radix];
  WHORL_UNROLL
  for (int j = 1; j <= kPairs; ++j) {
    sums[j - 1] = hn::Add(v[j].re, v[Radix - j].re);
    differences[j - 1] = hn::Sub(v[j].im, v[Radix - j].im);
  }
  sum_over_pairs<-Sign, T>(v[0].re, sums, differences, re);
  WHORL_UNROLL
  for (int j = 1; j <= kPairs; ++j) {
    sums[j - 1] = hn::Add(v[j].im, v[Radix - j].im);
    differences[j - 1] = hn::Sub(v[j].re, v[Radix - j].re);
  }
  sum_over_pairs<Sign, T>(v[0].im, sums, differences, im);
  WHORL_UNROLL
  for (int k = 0; k < Radix; ++k) v[k] = {re[k], im[k]};
}

}  // namespace whorl::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
