// Where x has walls, two real fields a and b of y and z, at different x modes, pass through the y
// and z transforms as a + i b. These functions separate their modes, and combine them again.
#pragma once

#include "fftcore/src/geometry/geometry.hpp"
#include "fftcore/src/storage/pack.hpp"

namespace whorl::fft {

/// Two arrays of `count` packs. Combined, `first` holds the modes of a + i b at some wavevectors,
/// and `second` holds those at the opposite ones. Separated, they hold the modes of a and of b,
/// each times `gain` and times -i for each of `sines`.
template <Real T>
struct ColumnPair {
  Pack<T>* first;
  Pack<T>* second;
  Index count;
  int sines;
  T gain = 1;
  /// Whether the modes of a and b are real. Combined, they are then all in `first`.
  bool is_real = false;
};

template <Real T>
void separate_columns(const ColumnPair<T>& pair);

template <Real T>
void combine_columns(const ColumnPair<T>& pair);

/// Sets `to` to the mean of itself and `other`.
template <Real T>
void average_packs(Pack<T>& to, const Pack<T>& other) {
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    to.re[lane] = (to.re[lane] + other.re[lane]) / 2;
    to.im[lane] = (to.im[lane] + other.im[lane]) / 2;
  }
}

}  // namespace whorl::fft
