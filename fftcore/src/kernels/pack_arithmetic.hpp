// Arithmetic on whole packs, for loops that are passed to vectorized().
#pragma once

#include <complex>

#include "fftcore/src/simd/simd.hpp"
#include "fftcore/src/storage/pack.hpp"

namespace whorl::fft {

/// The two packs may be the same.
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

}  // namespace whorl::fft
