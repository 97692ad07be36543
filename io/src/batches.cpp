#include "batches.hpp"

namespace whorl::io {

std::vector<Box> batches(const Box& box, int dimensions, Index bytes_per_element) {
  constexpr Index kUsualBytes = Index{8} << 20U;
  constexpr Index kMostBytes = Index{1} << 30U;
  constexpr Index kRowsInATile = 32;
  if (fft::volume(box) == 0) return {};

  const Index row = box[0].size() * bytes_per_element;
  const Index plane = row * box[1].size();
  Index rows = std::max<Index>(1, (dimensions == 3 ? kMostBytes : kUsualBytes) / row);
  if (rows > kRowsInATile) rows -= rows % kRowsInATile;
  const Index planes = std::max<Index>(1, kUsualBytes / plane);

  std::vector<Box> pieces;
  for (Index z = box[2].begin; z < box[2].end; z += planes) {
    for (Index y = box[1].begin; y < box[1].end; y += rows) {
      pieces.push_back(
          {box[0], intersect(box[1], {y, y + rows}), intersect(box[2], {z, z + planes})});
    }
  }
  return pieces;
}

std::vector<Box> collective_batches(const Layout& layout, const Box& box, Index bytes_per_element) {
  std::vector<Box> pieces = batches(box, layout.grid.dimensions(), bytes_per_element);
  pieces.resize(
      static_cast<std::size_t>(layout.communicator.max(static_cast<double>(pieces.size()))));
  return pieces;
}

}  // namespace whorl::io
