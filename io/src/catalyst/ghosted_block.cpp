#include "io/src/catalyst/ghosted_block.hpp"

#include <algorithm>

#include "io/src/common/batches.hpp"

namespace whorl::io {
namespace {

constexpr int kPeriodicImages = 8;

/// Returns a periodic image of the box. Bit n of `image` shifts it by one period along axis n.
Box periodic_image(Box box, const fft::Grid& grid, int image, int direction) {
  for (int axis = 0; axis < 3; ++axis) {
    const Index shift = direction * ((image >> axis) & 1) * grid.points(axis);
    box[axis] = {box[axis].begin + shift, box[axis].end + shift};
  }
  return box;
}

Index offset_in(const Box& box, Index x, Index y, Index z) {
  return ((z - box[2].begin) * box[1].size() + y - box[1].begin) * box[0].size() + x - box[0].begin;
}

}  // namespace

GhostedBlock::GhostedBlock(const GridLayout& layout)
    : layout_(layout), points_(with_ghosts(layout.points)) {
  const fft::Communicator& world = layout.communicator;
  const std::vector<Box> owned = fft::gather_boxes(world, layout.points);
  for (int rank = 0; rank < world.size(); ++rank) {
    for (int image = rank == world.rank() ? 1 : 0; image < kPeriodicImages; ++image) {
      const Box in = fft::intersect(points_, periodic_image(owned[rank], layout.grid, image, 1));
      const Box out = fft::intersect(
          periodic_image(with_ghosts(owned[rank]), layout.grid, image, -1), layout.points);
      if (fft::volume(in) > 0) receives_.push_back({rank, image, in});
      if (fft::volume(out) > 0) sends_.push_back({rank, image, out});
    }
  }
}

Box GhostedBlock::whole() const {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const Index points = layout_.grid.points(axis);
    box[axis] = {0, points > 1 && !layout_.grid.has_walls(axis) ? points + 1 : points};
  }
  return box;
}

Box GhostedBlock::with_ghosts(const Box& own) const {
  if (fft::volume(own) == 0) return {};
  Box box;
  for (int axis = 0; axis < 3; ++axis) box[axis] = {own[axis].begin - 1, own[axis].end + 2};
  return fft::intersect(box, whole());
}

std::vector<std::uint8_t> GhostedBlock::ghost_cells() const {
  if (fft::volume(points_) == 0) return {};
  Box cells = points_;
  for (fft::Range& range : cells) range.end = std::max(range.begin + 1, range.end - 1);
  std::vector<std::uint8_t> ghosts(fft::volume(cells), 1);
  const Box own = fft::intersect(layout_.points, cells);
  for (Index z = own[2].begin; z < own[2].end; ++z) {
    for (Index y = own[1].begin; y < own[1].end; ++y)
      std::fill_n(&ghosts[offset_in(cells, own[0].begin, y, z)], own[0].size(), 0);
  }
  return ghosts;
}

template <class T>
void GhostedBlock::fill(const PointField& field, std::span<T> dense) const {
  const int width = components(field);
  field.prepare();
  std::vector<double> values;
  for (const Box& batch :
       batches(layout_, layout_.points, field.components * Index{sizeof(double)})) {
    values.resize(fft::volume(batch) * field.components);
    field.read(batch, values);
    const Index length = batch[0].size();
    const double* from = values.data();
    for (Index z = batch[2].begin; z < batch[2].end; ++z) {
      for (Index y = batch[1].begin; y < batch[1].end; ++y, from += length * field.components) {
        T* to = &dense[offset_in(points_, batch[0].begin, y, z) * width];
        if (width == field.components) {
          std::copy_n(from, length * width, to);
          continue;
        }
        for (Index x = 0; x < length; ++x)
          std::copy_n(from + x * field.components, field.components, to + x * width);
      }
    }
  }
  fft::transfer_boxes(layout_.communicator, points_, dense.data(), width * sizeof(T), sends_,
                      receives_);
}

template void GhostedBlock::fill(const PointField&, std::span<float>) const;
template void GhostedBlock::fill(const PointField&, std::span<double>) const;

}  // namespace whorl::io
