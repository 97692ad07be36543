#include "native_plan.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace whorl::fft {
namespace {

// As few passes as radix 8 allows, with the powers of two spread evenly over them.
std::vector<int> choose_radices(Index length) {
  std::vector<int> radices;
  for (const int prime : {5, 3}) {
    for (; length % prime == 0; length /= prime) radices.push_back(prime);
  }
  const Index bits = std::countr_zero(static_cast<std::uint64_t>(length));
  const Index passes = divide_up(bits, 3);
  for (Index pass = passes - 1; pass >= 0; --pass) {
    radices.push_back(1 << Partition{{0, bits}, passes}[pass].size());
  }
  while (radices.size() < 2) radices.push_back(1);
  return radices;
}

template <Real T>
std::vector<T> make_twiddles(int radix, Index span) {
  const long double turn = 2 * std::numbers::pi_v<long double> / (radix * span);
  std::vector<T> twiddles;
  for (Index j = 0; j < span; ++j) {
    for (int leg = 1; leg < radix; ++leg) {
      twiddles.push_back(static_cast<T>(std::cos(turn * (j * leg))));
      twiddles.push_back(static_cast<T>(std::sin(turn * (j * leg))));
    }
  }
  return twiddles;
}

// Each start becomes `radix` of them, `step` apart.
std::vector<Index> subdivide(const std::vector<Index>& starts, int radix, Index step) {
  std::vector<Index> finer;
  for (const Index start : starts) {
    for (int leg = 0; leg < radix; ++leg) finer.push_back(start + leg * step);
  }
  return finer;
}

}  // namespace

template <Real T>
NativePlan<T>::NativePlan(Index length) : first_point{0} {
  std::vector<Index> blocks{0};
  Index span = length;
  for (const int radix : choose_radices(length)) {
    if (!passes.empty()) {
      const Pass<T>& previous = passes.back();
      first_point = subdivide(first_point, previous.radix, std::ssize(blocks));
      blocks = subdivide(blocks, previous.radix, previous.leg);
    }
    span /= radix;
    // An odd distance keeps the first pass's far-apart legs out of each other's cache sets.
    const Index leg = passes.empty() ? span | 1 : span;
    passes.push_back({radix, span, leg, blocks, make_twiddles<T>(radix, span)});
  }
}

template struct NativePlan<float>;
template struct NativePlan<double>;

}  // namespace whorl::fft
