// Ranges and boxes of indices, and their division into parts.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "whorl/fft_types.hpp"

namespace whorl::fft {

constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

inline Range intersect(Range a, Range b) {
  const Index begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

inline Box intersect(const Box& a, const Box& b) {
  return {intersect(a[0], b[0]), intersect(a[1], b[1]), intersect(a[2], b[2])};
}

inline Index volume(const Box& box) { return box[0].size() * box[1].size() * box[2].size(); }

/// The distances between neighbours in a dense array of a box, with x varying fastest.
inline std::array<Index, 3> dense_strides(const Box& box) {
  return {1, box[0].size(), box[0].size() * box[1].size()};
}

/// Divides a range into consecutive parts, as evenly as whole multiples of `grain` allow. Earlier
/// parts are never smaller than later ones, and the last ones may be empty.
struct Partition {
  /// Divides the indices of positive weights so that the heaviest part is as light as it can be.
  /// Any part may then be the longest, but still only the last ones may be empty.
  static Partition by_weight(std::span<const Index> weights, Index parts);

  Range operator[](Index part) const;

  Range whole;
  Index parts = 1;
  Index grain = 1;
  std::shared_ptr<const std::vector<Index>> starts{};  ///< set only by by_weight()
};

}  // namespace whorl::fft
