// How Whorl's own kernels transform each length, and what that costs.
#pragma once

#include "whorl/fft_types.hpp"

namespace whorl::fft {

/// Whether this build has Backend::fftw.
bool has_fftw();

/// Whether no prime factor of the length is above `largest_prime`, which is at most 13.
bool is_smooth(Index length, Index largest_prime = 13);

enum class Algorithm {
  cooley_tukey,  ///< for a smooth length
  rader,         ///< for a prime that is one more than a smooth length
  bluestein,     ///< for any other
};
Algorithm algorithm_for(Index length);

/// The smooth length of the cyclic convolution in Bluestein's algorithm, if `modes` modes are kept.
Index bluestein_length(Index length, Index modes);

/// The most packs of work space that a thread needs for a transform of this length.
Index work_packs(Index length, Backend backend);

/// An estimate of the time that a transform takes for each point, in units of one pass of radix 2.
double cost_per_point(Index length, Index modes);

}  // namespace whorl::fft
