// Operations on whole packs.
#pragma once

#include <complex>
#include <span>

#include "fftcore/src/simd/simd.hpp"
#include "fftcore/src/storage/pack.hpp"

namespace whorl::fft {

/// For a loop that is passed to vectorized(). The two packs may be the same.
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

/// Zeroes all but the first `used` lanes of each pack.
template <Real T>
void clear_lanes_beyond(int used, std::span<Pack<T>> packs) {
  vectorized([=] {
    for (Pack<T>& pack : packs) {
      WHORL_INDEPENDENT_LANES
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        pack.re[lane] = lane < used ? pack.re[lane] : 0;
        pack.im[lane] = lane < used ? pack.im[lane] : 0;
      }
    }
  });
}

}  // namespace whorl::fft
