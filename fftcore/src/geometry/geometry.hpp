// Which Fourier modes a grid retains, and which rank owns which points and modes. This is pure
// 64-bit arithmetic, which neither calls MPI nor allocates fields.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "fftcore/src/geometry/fold.hpp"
#include "fftcore/src/geometry/parity.hpp"
#include "fftcore/src/geometry/partition.hpp"
#include "whorl/fft_types.hpp"

namespace whorl::fft {

/// Whether the values at the grid points are real or complex.
enum class Numbers { real, complex };

/// Which mode numbers m are kept on axes whose period is N points.
enum class Cutoff {
  none,        ///< all
  nyquist,     ///< |m| < N / 2 on each axis
  two_thirds,  ///< |m / N| < 1 / 3 for the vector m / N
  // These keep |m / N| < 1 / (d + 1) on each axis, for products of degree d from 3 to 7.
  half,
  two_fifths,
  third,
  two_sevenths,
  quarter,
  sphere,       ///< the vector m / N is shorter than 1 / 3
  wide_sphere,  ///< |m / N| < sqrt(2) / 3, whose aliases a phase shift can cancel
};

/// The basis of x, y and z.
using Bases = std::array<Basis, 3>;

/// The words for the values of Basis in decks and files.
inline constexpr std::array<std::string_view, 3> kBasisNames{"fourier", "sine_cosine", "chebyshev"};
inline std::string name_of(Basis basis) {
  return std::string(kBasisNames.at(static_cast<int>(basis)));
}
inline std::optional<Basis> basis_named(std::string_view name) {
  const auto* const found = std::ranges::find(kBasisNames, name);
  if (found == kBasisNames.end()) return std::nullopt;
  return static_cast<Basis>(found - kBasisNames.begin());
}

/// A grid of one to three axes, and the modes that it retains.
///
/// Modes are stored in the order 0, ..., K, -K, ..., -1; a Nyquist mode appears once, as +N/2. A
/// real grid stores only 0, ..., K along x, since the rest are their conjugates. Under a spherical
/// cutoff, those ranges describe the box around the sphere. A mode has three kinds of index:
/// - its *mode number* is the signed m;
/// - its *stored index* counts the retained modes, in the order above;
/// - its *place* is m modulo N, which is its index in the unpruned line that an FFT works on.
///
/// An axis with walls stores the mode numbers 0, ..., K, and its period is twice its length L. Mode
/// m stands for sqrt(2) cos(k x) in a field that is even about the lower wall, and for
/// i sqrt(2) sin(k x) in one that is odd. Here x counts from that wall, and k is pi m / L, or
/// pi (m + 1/2) / L if Parity::is_shifted(). The constant and the sine with m = N have no sqrt(2).
/// A derivative therefore multiplies a mode by i k, and the squares of the modes add up to the mean
/// square, just as on a periodic axis.
///
/// If x has walls, the first periodic axis takes its place as the *half axis*, which stores only
/// 0, ..., K. Those modes are multiplied by sqrt(2), unless they are their own conjugates, so that
/// each counts once in a sum. If no axis is periodic, a field's modes are real if it has an even
/// number of Parity::sines(), and otherwise imaginary.
class Grid {
 public:
  /// Up to this many points, no count of bytes overflows.
  static constexpr double kMostPoints = 0x1p50;
  /// Up to this length, one row stays under the 2 GiB that one MPI call can move.
  static constexpr Index kLongestAxis = Index{1} << 26U;

  /// Throws std::invalid_argument unless there are one to three positive sizes, for walls with
  /// complex numbers or a spherical cutoff, and for a Chebyshev axis that may not be one.
  Grid(std::span<const Index> points, Cutoff cutoff, Numbers numbers = Numbers::real,
       const Bases& bases = {});
  Grid(std::span<const Index> points, Truncation truncation, Numbers numbers = Numbers::real,
       const Bases& bases = {})
      : Grid(points, truncation == Truncation::none ? Cutoff::none : Cutoff::two_thirds, numbers,
             bases) {}

  int dimensions() const { return dimensions_; }
  bool is_real() const { return numbers_ == Numbers::real; }
  bool is_spherical() const { return cutoff_ == Cutoff::sphere || cutoff_ == Cutoff::wide_sphere; }
  const Bases& bases() const { return bases_; }
  bool has_walls(int axis) const { return bases_[axis] != Basis::fourier; }
  bool has_walls() const { return bases_ != Bases{}; }
  /// Only the last axis may be a Chebyshev axis, and the others are then periodic. It is
  /// transformed as a series of cosines, with the modes 0 to at most N - 1.
  bool has_chebyshev() const { return bases_[dimensions_ - 1] == Basis::chebyshev; }
  /// Such a line has no column axis, so its stores lay x out as a column; see exec::Sweeps.
  bool is_chebyshev_line() const { return dimensions_ == 1 && has_chebyshev(); }
  bool is_periodic_line() const { return dimensions_ == 1 && is_real() && !has_walls(); }
  /// The first axis without walls. It is not below dimensions() if has_real_modes().
  int half_axis() const { return !has_walls(0) ? 0 : !has_walls(1) ? 1 : !has_walls(2) ? 2 : 3; }
  /// Whether every axis has walls, so that one part of each complex mode is zero.
  bool has_real_modes() const { return half_axis() >= dimensions_; }
  /// Whether an axis stores no negative mode numbers.
  bool is_one_sided(int axis) const {
    return has_walls(axis) || (is_real() && axis == half_axis());
  }
  /// The bound on |m| / period().
  double cutoff_fraction() const;
  Index points(int axis) const { return points_[axis]; }
  /// The number of points after which a field and its mirror image repeat.
  Index period(int axis) const { return has_walls(axis) ? 2 * points_[axis] : points_[axis]; }
  /// K, the highest retained mode number.
  Index highest_mode(int axis) const { return highest_[axis]; }
  bool keeps(std::array<Index, 3> mode_number) const;
  /// The highest retained mode number on the line along `axis` through the given mode, or -1 if
  /// that line has no retained mode.
  Index reach(int axis, std::array<Index, 3> mode_number) const;
  /// How many modes are stored along an axis.
  Index modes(int axis) const {
    return is_one_sided(axis) ? highest_[axis] + 1
                              : std::min(points_[axis], 2 * highest_[axis] + 1);
  }
  /// The stored indices that a field of this parity uses. The transforms ignore the others, and
  /// set them to zero: a sine has no m = 0, and only a sine has m = N.
  Range used_modes(int axis, Parity parity) const;
  /// Whether a field of this parity uses a stored mode, along all the axes with walls.
  bool uses(const std::array<Index, 3>& mode_number, Parity parity) const;
  /// The signed mode number of stored index `i`.
  Index mode_number(int axis, Index i) const { return i <= highest_[axis] ? i : i - modes(axis); }
  /// The place of stored index `i` in the unpruned line of one period.
  Index place_in_line(int axis, Index i) const {
    return (mode_number(axis, i) + period(axis)) % period(axis);
  }
  /// How many retained modes come before `place` in the unpruned line.
  Index modes_before(int axis, Index place) const;
  /// Whether stored index `i` of the half axis is 0 or the Nyquist mode. Only those have no
  /// unstored conjugate.
  bool self_conjugate(Index i) const { return i == 0 || 2 * i == points_[half_axis() % 3]; }
  /// How often the modes at stored x index `i` count in a sum over the whole spectrum.
  int multiplicity(Index i) const {
    return is_real() && !has_walls(0) && !self_conjugate(i) ? 2 : 1;
  }
  /// The axis that the column sweep transforms: z in 3D, otherwise y (of length one in 1D).
  int column_axis() const { return dimensions_ == 3 ? 2 : 1; }
  Box all_points() const { return {{{0, points(0)}, {0, points(1)}, {0, points(2)}}}; }
  Box all_modes() const { return {{{0, modes(0)}, {0, modes(1)}, {0, modes(2)}}}; }
  /// The result is a double, so that it cannot overflow even for a grid beyond kMostPoints.
  double total_points() const;

 private:
  int dimensions_;
  Cutoff cutoff_;
  Numbers numbers_;
  Bases bases_{};
  std::array<Index, 3> points_{1, 1, 1};
  std::array<Index, 3> highest_{};
};

/// The numbers of process rows and process columns. Rank r is in process row r / columns and
/// process column r % columns. Slabs have one process column.
using ProcessGrid = std::array<int, 2>;

/// Says which points and modes each rank owns. A rank may own none.
///
///                split over process rows    split over process columns
///     3D points  z                          y
///     3D modes   y                          x
///     2D points  y
///     2D modes   x
///
/// A *block* is `lanes` neighbouring x modes, which is one pack. A *column* is a block, at one y
/// mode in 3D, for all modes of the column axis. A rank holds whole columns, and numbers them block
/// by block. Under a spherical cutoff a column holds only the modes -R to R, where R is its
/// *reach*, and may be empty.
///
/// Where x has walls, a row's modes are real. A block is then twice as wide: its first `lanes`
/// modes are the real parts of a pack, and the next its imaginary parts. The fields keep that form
/// through the transposes, and the column sweep separates the two halves into two columns.
///
/// A 1D grid has one mode along its column axis. So that a loop still covers several packs, a
/// column of a periodic line is a run of consecutive blocks; see has_columns_along_x(). The first
/// rank owns all points of such a line and, unless distributes_line(), all its modes.
class Decomposition {
 public:
  static constexpr Index kBlocksAlongX = 16;  ///< the most in a column along x

  /// `pairs_planes` gives each rank whole pairs of planes, as a GPU transforms two at once.
  Decomposition(const Grid& grid, int lanes, ProcessGrid ranks, bool pairs_planes = false);

  const Grid& grid() const { return grid_; }
  int lanes() const { return lanes_; }
  ProcessGrid process_grid() const { return ranks_; }
  int ranks() const { return ranks_[0] * ranks_[1]; }
  /// The number of x modes in a block.
  Index block_width() const { return grid_.has_walls(0) ? 2 * Index{lanes_} : lanes_; }
  Index blocks() const { return divide_up(grid_.modes(0), block_width()); }
  /// Whether y is the half axis of a 3D grid. Separating a block then takes the modes at ky and
  /// -ky, so column_partition() has two indices for each y mode, in that order.
  bool pairs_y_modes() const { return grid_.dimensions() == 3 && grid_.half_axis() == 1; }
  Index rows_in_a_tile() const { return 2 * Index{lanes_}; }
  /// Whether each column is a run of kBlocksAlongX consecutive blocks, or the rest of the line.
  bool has_columns_along_x() const { return grid_.is_periodic_line() && !pairs_planes_; }

  // The next three say how a sweep with Extent::folded arranges the points.

  /// Only a line that has_columns_along_x() can have one.
  const std::optional<Fold>& fold() const { return fold_; }
  /// Whether the line is long enough for the ranks to share the columns and the rows of its fold.
  bool distributes_line() const;
  /// How many planes share one tile. It exceeds one only on a long 3D grid with few rows.
  Index stacked_planes() const;

  Box point_box(int rank) const;
  Box mode_box(int rank) const;

  // Rows are distributed in whole tiles. The same two rows then share a complex transform on any
  // number of ranks, and so the rounding does not depend on that number.

  /// Splits the points of the column axis over the process rows.
  Partition plane_partition() const;
  /// Splits the y modes (in 3D) or the blocks (otherwise) over the process rows. Under a spherical
  /// cutoff the CPU's ranks get about equally many columns that meet the sphere.
  const Partition& column_partition() const { return column_partition_; }
  /// In 3D, these split the y points and the blocks over the process columns.
  Partition row_partition() const { return {{0, grid_.points(1)}, ranks_[1], rows_in_a_tile()}; }
  Partition block_partition() const { return {{0, blocks()}, ranks_[1]}; }

  /// If distributes_line(), this splits the fold's columns of packs.
  Partition fold_column_partition() const { return {{0, fold_.value().blocks}, ranks_[0]}; }
  /// Splits the rows of a fold. The first rank has them all unless distributes_line().
  Partition fold_row_partition() const;

  /// How many blocks a rank has for each of its indices in column_partition(). Below 3D it is one.
  Index column_batch(int rank) const {
    return grid_.dimensions() == 3 ? block_partition()[rank % ranks_[1]].size() : 1;
  }
  Index columns(int rank) const;
  /// The most packs that one field has in a column.
  Index column_length() const {
    return has_columns_along_x() ? kBlocksAlongX : grid_.modes(grid_.column_axis());
  }
  /// The modes of one of a rank's columns. The last block may hold fewer than `lanes` x modes.
  Box column_box(int rank, Index column) const;
  /// The reach of the column with this box, or -1 if the column is empty.
  Index column_reach(const Box& box) const;
  /// The number of packs that one field has in the column with this box.
  Index column_length(const Box& box) const {
    if (has_columns_along_x()) return divide_up(box[0].size(), lanes_);
    return std::clamp<Index>(2 * column_reach(box) + 1, 0, column_length());
  }
  /// The number of packs that one field has in all of a rank's columns.
  Index packs(int rank) const;
  /// In 3D, how many of a rank's blocks have a non-empty column at stored y index `y`. They are
  /// always its first blocks.
  Index active_blocks(int rank, Index y) const;

  /// A measure of a rank's load: the total length of its 1D transforms of one field.
  double work(int rank) const;
  /// The highest work() of any rank.
  double most_work() const;

 private:
  Partition split_columns() const;

  Grid grid_;
  int lanes_;
  ProcessGrid ranks_;
  bool pairs_planes_;
  std::optional<Fold> fold_;
  Partition column_partition_;
};

}  // namespace whorl::fft
