#include "fftcore/src/kernels/native_lengths.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace whorl::fft {
namespace {

constexpr std::array<Index, 6> kRadixPrimes{2, 3, 5, 7, 11, 13};

bool is_prime(Index number) {
  for (Index factor = 2; factor * factor <= number; ++factor) {
    if (number % factor == 0) return false;
  }
  return true;
}

/// An odd radix takes more arithmetic for each bit of the length than a power of two.
double smooth_cost(Index length) {
  constexpr std::array<double, kRadixPrimes.size()> kCostOfABit{1, 1.15, 1.15, 1.2, 1.4, 1.5};
  double cost = 0;
  for (std::size_t i = 0; i < kRadixPrimes.size(); ++i) {
    for (; length % kRadixPrimes[i] == 0; length /= kRadixPrimes[i])
      cost += kCostOfABit[i] * std::log2(kRadixPrimes[i]);
  }
  return cost;
}

}  // namespace

bool is_smooth(Index length, Index largest_prime) {
  for (const Index prime : kRadixPrimes) {
    while (prime <= largest_prime && length > 1 && length % prime == 0) length /= prime;
  }
  return length == 1;
}

Algorithm algorithm_for(Index length) {
  if (is_smooth(length)) return Algorithm::cooley_tukey;
  return is_smooth(length - 1) && is_prime(length) ? Algorithm::rader : Algorithm::bluestein;
}

// Over one and a half times the length, the first pass can be pruned. A power of two times 4, 5, 6
// or 7 takes the fewest passes, which matters more than being shortest.
Index bluestein_length(Index length, Index modes) {
  const Index least = std::max(length + modes - 1, 3 * length / 2 + 1);
  const auto step = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(least + 7) / 8));
  return (least + step - 1) / step * step;
}

Index work_packs(Index length, Backend backend) {
  if (backend == Backend::fftw) return length;
  switch (algorithm_for(length)) {
    case Algorithm::rader: return length + 1;
    case Algorithm::bluestein: return bluestein_length(length, length) + 1;
    default: return 0;
  }
}

double cost_per_point(Index length, Index modes) {
  constexpr double kProducts = 3;
  const Algorithm algorithm = algorithm_for(length);
  if (algorithm == Algorithm::cooley_tukey) return smooth_cost(length);
  const Index cycle = algorithm == Algorithm::rader ? length - 1 : bluestein_length(length, modes);
  return (2 * smooth_cost(cycle) + kProducts) * static_cast<double>(cycle) /
         static_cast<double>(length);
}

}  // namespace whorl::fft
