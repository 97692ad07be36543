// The Cooley-Tukey factorisation of a length into passes, whatever the instruction set.
#pragma once

#include <vector>

#include "fftcore/src/kernels/line_transform.hpp"

namespace whorl::fft {

/// One level of butterflies. It splits each block of `radix * span` elements into `radix` blocks.
template <Real T>
struct Pass {
  int radix;
  Index span;  ///< butterflies in a block
  int lanes;   ///< how many are needed
  /// Every pass works in the packs that will hold the points. Leg i of butterfly j of block b is in
  /// that of point first_points[b] + places[j] + i * (number of blocks).
  std::vector<Index> first_points;
  std::vector<Index> places;
  std::vector<T> twiddles;  ///< cos and sin for legs 1 and up of each butterfly in a block
};

/// The radices that each kind of pass has loops for, the best first.
struct RadixChoice {
  std::vector<int> pruned_first;
  std::vector<int> first;
  std::vector<int> middle;
  std::vector<int> last;
};

/// Decimation in frequency runs the passes from first to last, and decimation in time from last to
/// first. The first pass touches the modes and the last one the points. There are always at least
/// two passes, so the shortest lengths begin with a radix of one.
template <Real T>
struct NativePlan {
  NativePlan(LineSpec spec, const RadixChoice& choice);

  bool prunes;  ///< whether the first pass leaves out the middle third of the modes
  std::vector<Pass<T>> passes;
};

}  // namespace whorl::fft
