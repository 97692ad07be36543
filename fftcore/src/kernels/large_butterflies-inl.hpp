// Butterflies of up to 32 points, computed as two rounds of small ones without going through the
// line in between. Highway includes this file once for each instruction set.
#if defined(WHORL_LARGE_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WHORL_LARGE_BUTTERFLIES_INL
#undef WHORL_LARGE_BUTTERFLIES_INL
#else
#define WHORL_LARGE_BUTTERFLIES_INL
#endif

#include <array>
#include <numeric>

#include "fftcore/src/kernels/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace whorl::fft::HWY_NAMESPACE {

/// cos(2 pi k / 32)
constexpr double cosine_of_32nds(int k) {
  constexpr std::array kQuadrant{1.0,
                                 0.98078528040323044913,
                                 0.92387953251128675613,
                                 0.83146961230254523708,
                                 0.70710678118654752440,
                                 0.55557023301960222474,
                                 0.38268343236508977173,
                                 0.19509032201612826785,
                                 0.0};
  const int folded = k % 32 > 16 ? 32 - k % 32 : k % 32;
  return folded > 8 ? -kQuadrant[16 - folded] : kQuadrant[folded];
}

/// a exp(Sign 2 pi i k / 32), for a k that the compiler knows. The larger of the cosine and the
/// sine is factored out, and then fuses with the sums that follow.
template <int Sign, Real T>
HWY_INLINE Complex<T> rotate_by_32nds(Complex<T> a, int k) {
  const double cosine = cosine_of_32nds(k);
  const double sine = cosine_of_32nds(k + 24);
  if (k == 0) return a;
  if (k == 8) return add_times_i<Sign>(zero<T>(), a);
  if (cosine * cosine >= sine * sine)
    return scaled(cosine, add_times_i_scaled<Sign>(a, sine / cosine, a));
  const Vector<T> cotangent = splat(static_cast<T>(Sign * cosine / sine));
  return scaled<T>(Sign * sine,
                   {hn::MulSub(cotangent, a.re, a.im), hn::MulAdd(cotangent, a.im, a.re)});
}

/// Splits a radix into `kSecond` butterflies of `kFirst` points, followed by `kFirst` butterflies
/// of `kSecond` points. Coprime factors need no twiddles between the rounds (Good 1958).
template <int Radix>
struct Rounds {
  static constexpr int kFirst = Radix % 3 == 0 ? 3 : Radix % 5 == 0 ? 5 : Radix % 7 == 0 ? 7 : 4;
  static constexpr int kSecond = Radix / kFirst;
  static constexpr bool kCoprime = std::gcd(kFirst, kSecond) == 1;

  static constexpr int input(int butterfly, int leg) {
    return (kSecond * leg + (kCoprime ? kFirst : 1) * butterfly) % Radix;
  }
  /// The output index of each leg of each butterfly of the second round.
  static constexpr auto kOutputs = [] {
    std::array<std::array<int, kSecond>, kFirst> outputs{};
    for (int k = 0; k < Radix; ++k) outputs[k % kFirst][kCoprime ? k % kSecond : k / kFirst] = k;
    return outputs;
  }();
};

/// A butterfly from `in.read(leg)` to `out.write(leg, value)`. Each leg is read as late and written
/// as early as it can be, to spare registers, but all are read before any is written.
template <int Sign, int Radix, Real T, class In, class Out>
HWY_INLINE void transform_legs(const In& in, const Out& out) {
  if constexpr (Radix <= 8 || Radix % 2 == 1) {
    Complex<T> v[Radix];
    WHORL_UNROLL
    for (int leg = 0; leg < Radix; ++leg) v[leg] = in.read(leg);
    butterfly<Sign>(v);
    WHORL_UNROLL
    for (int leg = 0; leg < Radix; ++leg) out.write(leg, v[leg]);
  } else {
    using R = Rounds<Radix>;
    Complex<T> halfway[R::kFirst][R::kSecond];
    WHORL_UNROLL
    for (int j = 0; j < R::kSecond; ++j) {
      Complex<T> v[R::kFirst];
      WHORL_UNROLL
      for (int leg = 0; leg < R::kFirst; ++leg) v[leg] = in.read(R::input(j, leg));
      butterfly<Sign>(v);
      WHORL_UNROLL
      for (int k = 0; k < R::kFirst; ++k)
        halfway[k][j] = rotate_by_32nds<Sign>(v[k], R::kCoprime ? 0 : j * k * 32 / Radix);
    }
    WHORL_UNROLL
    for (int k = 0; k < R::kFirst; ++k) {
      butterfly<Sign>(halfway[k]);
      WHORL_UNROLL
      for (int leg = 0; leg < R::kSecond; ++leg) out.write(R::kOutputs[k][leg], halfway[k][leg]);
    }
  }
}

}  // namespace whorl::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
