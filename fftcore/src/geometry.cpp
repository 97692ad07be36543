#include "fftcore/geometry.hpp"

#include <stdexcept>
#include <utility>

namespace whorl::fft {

Range Partition::operator[](Index part) const {
  const Index grains = divide_up(whole.size(), grain);
  const auto start = [&](Index p) {
    const Index before = p * (grains / parts) + std::min(p, grains % parts);
    return std::min(whole.end, whole.begin + before * grain);
  };
  return {start(part), start(part + 1)};
}

Grid::Grid(std::span<const Index> points, Truncation truncation, Numbers numbers)
    : dimensions_(static_cast<int>(points.size())), numbers_(numbers) {
  if (dimensions_ < 1 || dimensions_ > 3 || std::ranges::min(points) < 1) {
    throw std::invalid_argument("a grid has one to three axes, each of at least one point");
  }
  for (int axis = 0; axis < dimensions_; ++axis) {
    points_[axis] = points[axis];
    highest_[axis] = truncation == Truncation::none ? points[axis] / 2 : (points[axis] - 1) / 3;
  }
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

Decomposition::Decomposition(const Grid& grid, int lanes, ProcessGrid ranks)
    : grid_(grid), lanes_(lanes), ranks_(ranks) {}

Partition Decomposition::plane_partition() const {
  return {{0, grid_.points(grid_.column_axis())},
          ranks_[0],
          grid_.dimensions() == 3 ? 1 : rows_in_a_tile()};
}

Partition Decomposition::column_partition() const {
  return {{0, grid_.dimensions() == 3 ? grid_.modes(1) : blocks()}, ranks_[0]};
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
  box[0] = {std::min(my_blocks.begin * lanes_, box[0].end),
            std::min(my_blocks.end * lanes_, box[0].end)};
  return box;
}

Box Decomposition::column_box(int rank, Index column) const {
  Box box = mode_box(rank);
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

double Decomposition::work(int rank) const {
  const Box box = point_box(rank);
  const Index x_lines =
      divide_up(box[1].size(), rows_in_a_tile()) * box[2].size() * (grid_.is_real() ? 1 : 2);
  const Index y_lines = grid_.dimensions() == 3 ? column_batch(rank) * box[2].size() : 0;
  return static_cast<double>(lanes_ * (x_lines * grid_.points(0) + y_lines * grid_.points(1) +
                                       columns(rank) * grid_.points(grid_.column_axis())));
}

}  // namespace whorl::fft
