// A rank's block of the grid, with the ghost layers that ParaView needs.
#pragma once

#include <cstdint>
#include <vector>

#include "fftcore/src/mpi/box_transfer.hpp"
#include "io/src/common/fields.hpp"

namespace whorl::io {

/// A rank owns the cells whose lowest corner is one of its points. Its block holds those and one
/// layer of its neighbours' cells, so that contours meet and their normals agree. The whole grid
/// gets one extra point on each periodic axis, a copy of the first, which closes the box. Between
/// walls it ends at the last point, which therefore begins no cell.
class GhostedBlock {
 public:
  /// Collective.
  explicit GhostedBlock(const GridLayout& layout);

  /// The block's points, with the ghosts. It is empty on a rank that owns no points.
  const Box& points() const { return points_; }
  Box whole() const;
  /// A dense [z][y][x] array of the block's cells: 1 for a ghost, and 0 for one that the rank owns.
  std::vector<std::uint8_t> ghost_cells() const;

  /// ParaView treats an array as a vector only if it has three components.
  static int components(const PointField& field) { return field.components == 1 ? 1 : 3; }
  /// Collective. Fills a dense [z][y][x][component] array over points(). The third component of a
  /// 2D vector is left untouched.
  template <class T>
  void fill(const PointField& field, std::span<T> dense) const;

 private:
  Box with_ghosts(const Box& own) const;

  GridLayout layout_;
  Box points_;
  std::vector<fft::BoxTransfer> sends_;
  std::vector<fft::BoxTransfer> receives_;
};

}  // namespace whorl::io
