#include "fftcore/src/geometry/geometry.hpp"

#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace whorl::fft {

namespace {

/// The cutoff keeps |m / N| below one over this number, unless it is the wide sphere.
int divisor_of(Cutoff cutoff) {
  if (cutoff == Cutoff::none || cutoff == Cutoff::nyquist) return 2;
  if (cutoff == Cutoff::sphere || cutoff == Cutoff::wide_sphere) return 3;
  return 3 + static_cast<int>(cutoff) - static_cast<int>(Cutoff::two_thirds);
}

}  // namespace

Grid::Grid(std::span<const Index> points, Cutoff cutoff, Numbers numbers, const Bases& bases)
    : dimensions_(static_cast<int>(points.size())), cutoff_(cutoff), numbers_(numbers) {
  if (dimensions_ < 1 || dimensions_ > 3 || std::ranges::min(points) < 1) {
    throw std::invalid_argument("a grid has one to three axes, each of at least one point");
  }
  for (int axis = 0; axis < dimensions_; ++axis) {
    points_[axis] = points[axis];
    bases_[axis] = bases[axis];
    highest_[axis] = cutoff == Cutoff::none || is_spherical()
                         ? period(axis) / 2
                         : (period(axis) - 1) / divisor_of(cutoff);
    highest_[axis] = reach(axis, {});
    if (bases[axis] != Basis::chebyshev) continue;
    highest_[axis] = std::min(highest_[axis], points[axis] - 1);
    if (axis + 1 < dimensions_ || std::count(bases.begin(), bases.begin() + axis, Basis{}) < axis)
      throw std::invalid_argument("a Chebyshev axis must be the last, and the others periodic");
  }
  if (has_walls() && (!is_real() || is_spherical()))
    throw std::invalid_argument("sine and cosine axes need real values and no spherical cutoff");
}

Range Grid::used_modes(int axis, Parity parity) const {
  if (!has_walls(axis)) return {0, modes(axis)};
  if (parity.is_shifted(axis)) {
    // The cutoff applies to m + 1/2, which is a whole mode number in twice the period.
    const Index highest = ((2 * period(axis) - 1) / divisor_of(cutoff_) + 1) / 2;
    return {0, std::min(highest, modes(axis))};
  }
  if (parity.is_odd(axis, 0)) return {1, modes(axis)};
  return {0, std::min(points_[axis], modes(axis))};
}

bool Grid::uses(const std::array<Index, 3>& mode_number, Parity parity) const {
  for (int axis = 0; axis < dimensions_; ++axis) {
    if (has_walls(axis) && !used_modes(axis, parity).contains(mode_number[axis])) return false;
  }
  return true;
}

double Grid::cutoff_fraction() const {
  return (cutoff_ == Cutoff::wide_sphere ? std::numbers::sqrt2 : 1) / divisor_of(cutoff_);
}

bool Grid::keeps(std::array<Index, 3> mode_number) const {
  // Modes that lie exactly on the sphere do alias, and rounding must not let them in.
  constexpr double kJustInside = 1 - 1e-14;
  double squared = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(mode_number[axis]) > highest_[axis]) return false;
    const double ratio =
        static_cast<double>(mode_number[axis]) / static_cast<double>(points_[axis]);
    squared += ratio * ratio;
  }
  return !is_spherical() || squared < kJustInside * cutoff_fraction() * cutoff_fraction();
}

Index Grid::reach(int axis, std::array<Index, 3> mode_number) const {
  Index& m = mode_number[axis];
  m = 0;
  if (!is_spherical()) return keeps(mode_number) ? highest_[axis] : -1;
  double room = cutoff_fraction() * cutoff_fraction();
  for (int other = 0; other < 3; ++other)
    room -=
        std::pow(static_cast<double>(mode_number[other]) / static_cast<double>(points_[other]), 2);
  m = std::llround(std::sqrt(std::max(room, 0.0)) * static_cast<double>(points_[axis]));
  while (m >= 0 && !keeps(mode_number)) --m;
  return m;
}

Index Grid::modes_before(int axis, Index place) const {
  const Index pruned = points(axis) - modes(axis);
  return std::max(std::min(place, highest_[axis] + 1), place - pruned);
}

double Grid::total_points() const {
  double total = 1;
  for (const Index n : points_) total *= static_cast<double>(n);
  return total;
}

Decomposition::Decomposition(const Grid& grid, int lanes, ProcessGrid ranks, bool pairs_planes)
    : grid_(grid),
      lanes_(lanes),
      ranks_(ranks),
      pairs_planes_(pairs_planes),
      fold_(has_columns_along_x() ? Fold::of(grid.points(0), lanes) : std::nullopt),
      column_partition_(split_columns()) {}

bool Decomposition::distributes_line() const {
  // On a shorter line, the four transposes of a stage would take as long as its transforms.
  constexpr Index kFewestPoints = 1 << 15;
  return fold_ && ranks() > 1 && grid_.points(0) >= kFewestPoints;
}

Index Decomposition::stacked_planes() const {
  // Ranks get whole stacks, so a grid of few planes would leave some of them idle.
  constexpr Index kFewestPlanes = 64;
  const bool stacks = grid_.points(2) >= kFewestPlanes && grid_.is_real() &&
                      !grid_.has_chebyshev() && !pairs_planes_;
  return stacks ? std::max<Index>(1, rows_in_a_tile() / grid_.points(1)) : 1;
}

Partition Decomposition::plane_partition() const {
  return {{0, grid_.points(grid_.column_axis())},
          ranks_[0],
          grid_.dimensions() < 3 ? rows_in_a_tile() : (pairs_planes_ ? 2 : stacked_planes())};
}

Partition Decomposition::fold_row_partition() const {
  const Index rows = fold_.value().rows;
  return {{0, rows}, ranks_[0], distributes_line() ? rows_in_a_tile() : rows};
}

Partition Decomposition::split_columns() const {
  if (distributes_line())
    return {{0, blocks()}, ranks_[0], std::lcm(kBlocksAlongX, fold_.value().blocks)};
  if (grid_.is_chebyshev_line() || grid_.is_periodic_line())
    return {{0, blocks()}, ranks_[0], blocks()};
  if (grid_.dimensions() < 3) return {{0, blocks()}, ranks_[0]};
  if (pairs_y_modes()) return {{0, 2 * grid_.modes(1)}, ranks_[0], 2};
  if (!grid_.is_spherical() || pairs_planes_ || ranks_[0] == 1)
    return {{0, grid_.modes(1)}, ranks_[0]};
  // At every y mode, the first process column has the most active blocks.
  std::vector<Index> weights(grid_.modes(1));
  for (Index y = 0; y < std::ssize(weights); ++y) weights[y] = active_blocks(0, y);
  return Partition::by_weight(weights, ranks_[0]);
}

Index Decomposition::columns(int rank) const {
  if (has_columns_along_x()) return divide_up(column_partition_[rank].size(), kBlocksAlongX);
  const Box box = mode_box(rank);
  return divide_up(box[0].size(), lanes_) * (grid_.dimensions() == 3 ? box[1].size() : 1);
}

Box Decomposition::point_box(int rank) const {
  Box box = grid_.all_points();
  box[1] = row_partition()[rank % ranks_[1]];
  box[grid_.column_axis()] = plane_partition()[rank / ranks_[1]];
  return box;
}

Box Decomposition::mode_box(int rank) const {
  Box box = grid_.all_modes();
  Range my_blocks = column_partition()[rank / ranks_[1]];
  if (grid_.dimensions() == 3)
    box[1] = std::exchange(my_blocks, block_partition()[rank % ranks_[1]]);
  if (pairs_y_modes()) box[1] = {box[1].begin / 2, box[1].end / 2};
  box[0] = {std::min(my_blocks.begin * block_width(), box[0].end),
            std::min(my_blocks.end * block_width(), box[0].end)};
  return box;
}

Box Decomposition::column_box(int rank, Index column) const {
  Box box = mode_box(rank);
  if (has_columns_along_x()) {
    const Index first = box[0].begin + column * kBlocksAlongX * lanes_;
    box[0] = intersect(box[0], {first, first + kBlocksAlongX * lanes_});
    return box;
  }
  Index block = column;
  if (grid_.dimensions() == 3) {
    block = column / box[1].size();
    const Index y = box[1].begin + column % box[1].size();
    box[1] = {y, y + 1};
  }
  const Index x = box[0].begin + block * lanes_;
  box[0] = intersect(box[0], {x, x + lanes_});
  return box;
}

Index Decomposition::column_reach(const Box& box) const {
  return grid_.reach(grid_.column_axis(), {box[0].begin, grid_.mode_number(1, box[1].begin), 0});
}

Index Decomposition::packs(int rank) const {
  if (has_columns_along_x()) return column_partition()[rank].size();
  if (!grid_.is_spherical()) return columns(rank) * column_length();
  Index total = 0;
  for (Index column = 0; column < columns(rank); ++column)
    total += column_length(column_box(rank, column));
  return total;
}

Index Decomposition::active_blocks(int rank, Index y) const {
  const Index kept = divide_up(grid_.reach(0, {0, grid_.mode_number(1, y), 0}) + 1, lanes_);
  return intersect(block_partition()[rank % ranks_[1]], {0, kept}).size();
}

double Decomposition::work(int rank) const {
  if (distributes_line()) {
    const Index tiles = divide_up(fold_row_partition()[rank].size(), rows_in_a_tile());
    return static_cast<double>(lanes_ *
                               (tiles * fold_.value().row_length +
                                fold_column_partition()[rank].size() * fold_.value().rows));
  }
  Index full_columns = column_batch(rank) * column_partition()[rank / ranks_[1]].size();
  if (grid_.is_spherical() && grid_.dimensions() == 3) {
    const Range ys = mode_box(rank)[1];
    for (Index y = ys.begin; y < ys.end; ++y)
      full_columns -= column_batch(rank) - active_blocks(rank, y);
  }
  const Box box = point_box(rank);
  const Index x_lines =
      divide_up(box[1].size(), rows_in_a_tile()) * box[2].size() * (grid_.is_real() ? 1 : 2);
  const Index y_lines = grid_.dimensions() == 3 ? column_batch(rank) * box[2].size() : 0;
  return static_cast<double>(lanes_ * (x_lines * grid_.points(0) + y_lines * grid_.points(1) +
                                       full_columns * grid_.points(grid_.column_axis())));
}

double Decomposition::most_work() const {
  double most = work(0);
  for (int row = 1; column_partition_.starts && row < ranks_[0]; ++row)
    most = std::max(most, work(row * ranks_[1]));
  return most;
}

}  // namespace whorl::fft
