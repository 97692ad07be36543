// The Cooley-Tukey factorisation of a length into passes, whatever the instruction set.
#pragma once

#include <vector>

#include "fftcore/pack.hpp"

namespace whorl::fft {

/// One level of butterflies. It splits each block of `radix * span` elements into `radix` blocks.
template <Real T>
struct Pass {
  int radix;
  Index span;                 ///< butterflies in a block
  Index leg;                  ///< distance in the work line between the legs of a butterfly
  std::vector<Index> blocks;  ///< where each block starts in the work line
  std::vector<T> twiddles;    ///< cos and sin for legs 1 and up of each butterfly in a block
};

/// Decimation in frequency runs the passes from first to last, and decimation in time from last to
/// first. The first pass touches the modes and the last one the points; they are never the same
/// pass, for which the shortest lengths end in a radix of one.
template <Real T>
struct NativePlan {
  explicit NativePlan(Index length);

  std::vector<Pass<T>> passes;
  /// Block b of the last pass holds the points first_point[b] + leg * (number of blocks).
  std::vector<Index> first_point;
};

}  // namespace whorl::fft
