// A loop over a point block that tells its body where each point lies.
#pragma once

#include "fftcore/src/execution/point_block.hpp"

namespace whorl::fft::exec {

namespace detail {

/// Inverts gpu::PointOrder::at().
template <class Body>
struct IndexedPointKernel {
  gpu::PointOrder order;
  Index first_row;
  Index first_plane;
  Index last_plane;
  Index column_axis;
  Body body;

  WHORL_KERNEL void operator()(Index i) const {
    const Index x = i / 2 % order.nx;
    const Index line = i / 2 / order.nx;
    const Index unclamped = first_plane + 2 * (line / order.rows) + i % 2;
    const Index plane = unclamped < last_plane ? unclamped : last_plane;
    body(i, column_axis == 2 ? Vector<Index>{x, first_row + line % order.rows, plane}
                             : Vector<Index>{x, plane, 0});
  }
};

}  // namespace detail

/// Calls `body(i, indices)` for each point of a block, the repeats included, with its indices in
/// the whole grid. `box` is this rank's points.
template <Real T, class Body>
void for_each_point_with_indices(const PointBlock<T>& block, const Grid& grid, const Box& box,
                                 const Body& body) {
  if (block.gpu_tile != nullptr) {
    const Range planes = block.gpu_tile->planes;
    const detail::IndexedPointKernel<Body> kernel{block.gpu_tile->order, box[1].begin,
                                                  planes.begin,          planes.end - 1,
                                                  grid.column_axis(),    body};
    return gpu::launch(*block.space.stream(), block.count, kernel);
  }
  for (Index i = 0; i < block.count; ++i) {
    const auto [x, y, z] = block.cpu_tile->position(i);
    body(i, Vector<Index>{x, y, z});
  }
}

}  // namespace whorl::fft::exec
