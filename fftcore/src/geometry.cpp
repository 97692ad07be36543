#include "fftcore/geometry.hpp"

#include <stdexcept>

namespace whorl::fft {

Range Partition::operator[](Index part) const {
  const Index grains = divide_up(whole.size(), grain);
  const auto start = [&](Index p) {
    const Index before = p * (grains / parts) + std::min(p, grains % parts);
    return std::min(whole.end, whole.begin + before * grain);
  };
  return {start(part), start(part + 1)};
}

Grid::Grid(std::span<const Index> points, Truncation truncation)
    : dimensions_(static_cast<int>(points.size())) {
  if (dimensions_ < 1 || dimensions_ > 3 || std::ranges::min(points) < 1) {
    throw std::invalid_argument("a grid has one to three axes, each of at least one point");
  }
  for (int axis = 0; axis < dimensions_; ++axis) {
    points_[axis] = points[axis];
    highest_[axis] = truncation == Truncation::none ? points[axis] / 2 : (points[axis] - 1) / 3;
  }
}

double Grid::total_points() const {
  double total = 1;
  for (const Index n : points_) total *= static_cast<double>(n);
  return total;
}

Slabs::Slabs(const Grid& grid, int ranks, int lanes) : grid_(grid), ranks_(ranks), lanes_(lanes) {}

Partition Slabs::plane_partition() const {
  return {{0, grid_.points(grid_.column_axis())}, ranks_, grid_.dimensions() == 3 ? 1 : 2 * lanes_};
}

Partition Slabs::column_partition() const {
  return {{0, grid_.dimensions() == 3 ? grid_.modes(1) : blocks()}, ranks_};
}

Box Slabs::point_box(int rank) const {
  Box box = grid_.all_points();
  box[grid_.column_axis()] = plane_partition()[rank];
  return box;
}

Box Slabs::mode_box(int rank) const {
  Box box = grid_.all_modes();
  const Range owned = column_partition()[rank];
  if (grid_.dimensions() == 3) {
    box[1] = owned;
  } else {
    box[0] = {std::min(owned.begin * lanes_, box[0].end), std::min(owned.end * lanes_, box[0].end)};
  }
  return box;
}

Box Slabs::column_box(int rank, Index column) const {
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

}  // namespace whorl::fft
