// Which modes a grid retains and which rank owns what. Pure 64-bit arithmetic: no MPI, no memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace whorl::fft {

using Index = std::int64_t;

constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

/// The indices begin, ..., end - 1.
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return end - begin; }
  bool empty() const { return end == begin; }
  bool contains(Index i) const { return begin <= i && i < end; }
  bool operator==(const Range&) const = default;
};

inline Range intersect(Range a, Range b) {
  const Index begin = std::max(a.begin, b.begin);
  return {begin, std::max(begin, std::min(a.end, b.end))};
}

/// Ranges along x, y and z. An absent axis has the range {0, 1}.
using Box = std::array<Range, 3>;

inline Index volume(const Box& box) { return box[0].size() * box[1].size() * box[2].size(); }

/// Deals a range into consecutive parts, as evenly as whole grains allow. Earlier parts are never
/// smaller than later ones, and the last ones may be empty.
struct Partition {
  Range whole;
  Index parts = 1;
  Index grain = 1;

  Range operator[](Index part) const;
};

enum class Truncation {
  none,        ///< every mode, the Nyquist mode included
  two_thirds,  ///< |m| <= (N - 1) / 3, which keeps quadratic products free of aliasing
};

/// A real periodic grid of one to three axes, and the Fourier modes that are kept of it.
///
/// Along x only the mode numbers 0, ..., K are stored, since the rest are their conjugates. Along y
/// and z the order is 0, ..., K, -K, ..., -1; a Nyquist mode appears once, as +N/2.
class Grid {
 public:
  /// Throws std::invalid_argument unless there are one to three positive sizes.
  Grid(std::span<const Index> points, Truncation truncation);

  int dimensions() const { return dimensions_; }
  Index points(int axis) const { return points_[axis]; }
  /// K, the highest retained mode number.
  Index highest_mode(int axis) const { return highest_[axis]; }
  /// How many modes are stored along an axis.
  Index modes(int axis) const {
    return axis == 0 ? highest_[0] + 1 : std::min(points_[axis], 2 * highest_[axis] + 1);
  }
  /// The signed mode number of a stored mode.
  Index mode_number(int axis, Index i) const { return i <= highest_[axis] ? i : i - modes(axis); }
  /// Whether x mode i stands for itself alone, with no unstored conjugate.
  bool self_conjugate(Index i) const { return i == 0 || 2 * i == points_[0]; }
  /// The axis that the column sweep transforms: z in 3D, otherwise y (of length one in 1D).
  int column_axis() const { return dimensions_ == 3 ? 2 : 1; }
  Box all_points() const { return {{{0, points(0)}, {0, points(1)}, {0, points(2)}}}; }
  Box all_modes() const { return {{{0, modes(0)}, {0, modes(1)}, {0, modes(2)}}}; }
  /// A double, because sizing must survive grids whose count overflows.
  double total_points() const;

 private:
  int dimensions_;
  std::array<Index, 3> points_{1, 1, 1};
  std::array<Index, 3> highest_{};
};

/// The slab decomposition. Points are split along the column axis. Modes are split along y in 3D
/// and along x otherwise, so that every rank holds whole columns. Any rank may be empty.
///
/// A *column* is `lanes` neighbouring x modes (a *block*), at one y mode in 3D, for all modes of
/// the column axis. A rank numbers its columns block by block.
class Slabs {
 public:
  Slabs(const Grid& grid, int ranks, int lanes);

  const Grid& grid() const { return grid_; }
  int ranks() const { return ranks_; }
  int lanes() const { return lanes_; }
  Index blocks() const { return divide_up(grid_.modes(0), lanes_); }

  Box point_box(int rank) const;
  Box mode_box(int rank) const;

  /// How the column axis's points are dealt. Below 3D, rows go in whole tiles, so that the rows
  /// which share a complex transform, and with them the rounding, do not depend on the rank count.
  Partition plane_partition() const;
  /// How the y modes (3D) or the blocks (otherwise) are dealt.
  Partition column_partition() const;
  /// The columns for each index of column_partition().
  Index column_batch() const { return grid_.dimensions() == 3 ? blocks() : 1; }

  Index columns(int rank) const { return column_batch() * column_partition()[rank].size(); }
  Index column_length() const { return grid_.modes(grid_.column_axis()); }
  /// The modes of one of a rank's columns. The last block may hold fewer than `lanes` x modes.
  Box column_box(int rank, Index column) const;

 private:
  Grid grid_;
  int ranks_;
  int lanes_;
};

}  // namespace whorl::fft
