#include "fftcore/src/geometry/partition.hpp"

#include <numeric>

namespace whorl::fft {
namespace {

/// Returns the first index of each part, if each takes as many as a limit on its weight allows.
std::vector<Index> fill_parts(std::span<const Index> weights, Index limit) {
  std::vector<Index> starts{0};
  Index load = 0;
  for (Index i = 0; i < std::ssize(weights); load += weights[i++]) {
    if (load + weights[i] <= limit) continue;
    starts.push_back(i);
    load = 0;
  }
  return starts;
}

}  // namespace

Partition Partition::by_weight(std::span<const Index> weights, Index parts) {
  Index too_light = std::ranges::max(weights) - 1;
  Index enough = std::reduce(weights.begin(), weights.end());
  while (too_light + 1 < enough) {
    const Index limit = std::midpoint(too_light, enough);
    (std::ssize(fill_parts(weights, limit)) <= parts ? enough : too_light) = limit;
  }
  std::vector<Index> firsts = fill_parts(weights, enough);
  firsts.resize(parts + 1, std::ssize(weights));
  return {{0, std::ssize(weights)}, parts, 1, std::make_shared<std::vector<Index>>(firsts)};
}

Range Partition::operator[](Index part) const {
  if (starts) return {(*starts)[part], (*starts)[part + 1]};
  if (parts == 1 && part == 0) return whole;
  const Index grains = divide_up(whole.size(), grain);
  const auto start = [&](Index p) {
    const Index before = p * (grains / parts) + std::min(p, grains % parts);
    return std::min(whole.end, whole.begin + before * grain);
  };
  return {start(part), start(part + 1)};
}

}  // namespace whorl::fft
