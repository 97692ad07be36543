#include "fftcore/src/kernels/native_plan.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace whorl::fft {
namespace {

std::vector<int> middle_radices(Index product, const std::vector<int>& choice) {
  std::vector<int> radices;
  for (const int radix : choice) {
    for (; product % radix == 0; product /= radix) radices.push_back(radix);
  }
  return radices;
}

// Fewer passes are better, since each takes the whole line through the cache. Among equally many,
// radices of similar size spill the fewest registers. A lone butterfly needs no first pass, and so
// no twiddles.
std::pair<std::size_t, int> cost(const std::vector<int>& radices) {
  const bool is_lone = radices.size() == 2 && radices.front() == 1;
  return {is_lone ? 1 : radices.size(), std::accumulate(radices.begin(), radices.end(), 0)};
}

// Returns the cheapest factorisation, or nothing if no first radix divides the length.
std::vector<int> choose_radices(Index length, const std::vector<int>& firsts,
                                const RadixChoice& choice) {
  std::vector<int> best;
  for (const int last : choice.last) {
    for (const int first : firsts) {
      if (length % (Index{first} * last) != 0) continue;
      std::vector<int> radices = middle_radices(length / first / last, choice.middle);
      radices.insert(radices.begin(), first);
      radices.push_back(last);
      if (best.empty() || cost(radices) < cost(best)) best = radices;
    }
  }
  return best;
}

template <Real T>
std::vector<T> make_twiddles(int radix, Index span) {
  const long double angle = 2 * std::numbers::pi_v<long double> / (radix * span);
  std::vector<T> twiddles;
  for (Index j = 0; j < span; ++j) {
    for (int leg = 1; leg < radix; ++leg) {
      twiddles.push_back(static_cast<T>(std::cos(angle * (j * leg))));
      twiddles.push_back(static_cast<T>(std::sin(angle * (j * leg))));
    }
  }
  return twiddles;
}

// Replaces each start by `radix` starts that are `step` apart.
std::vector<Index> subdivide(const std::vector<Index>& starts, int radix, Index step) {
  std::vector<Index> finer;
  for (const Index start : starts) {
    for (int leg = 0; leg < radix; ++leg) finer.push_back(start + leg * step);
  }
  return finer;
}

}  // namespace

template <Real T>
NativePlan<T>::NativePlan(LineSpec spec, const RadixChoice& choice) {
  const std::vector<int> whole = choose_radices(spec.length, choice.first, choice);
  const std::vector<int> pruned = choose_radices(spec.length, choice.pruned_first, choice);
  prunes = 3 * spec.highest_mode < spec.length && !pruned.empty() &&
           cost(pruned).first <= cost(whole).first;

  std::vector<Index> first_points{0};
  Index span = spec.length;
  for (const int radix : prunes ? pruned : whole) {
    if (!passes.empty())
      first_points = subdivide(first_points, passes.back().radix, std::ssize(first_points));
    span /= radix;
    passes.push_back({radix,
                      span,
                      spec.lanes > 0 ? spec.lanes : kLanes<T>,
                      first_points,
                      {0},
                      make_twiddles<T>(radix, span)});
  }
  for (auto pass = passes.begin(); pass != passes.end(); ++pass) {
    for (auto later = pass + 1; later != passes.end(); ++later)
      pass->places = subdivide(pass->places, later->radix, std::ssize(later->first_points));
  }
}

template struct NativePlan<float>;
template struct NativePlan<double>;

}  // namespace whorl::fft
