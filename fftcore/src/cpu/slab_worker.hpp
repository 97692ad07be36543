// One thread's share of the plane sweep on 3D slabs.
#pragma once

#include "fftcore/src/cpu/plane_buffer.hpp"
#include "fftcore/src/cpu/tile_scheduler.hpp"
#include "fftcore/src/cpu/y_transformer.hpp"

namespace whorl::fft {

/// Transforms a whole plane along y, passes its rows to the row function, and transforms it back
/// while it is still in cache.
template <Real T>
class SlabWorker {
 public:
  /// `row_effort` is LineTransform::effort() of the transform along x.
  SlabWorker(const Plan& plan, const Transpose<T>& transpose, Index row_effort, int thread);

  /// Takes stacks of planes from the scheduler until none is left. `stack` is one, or
  /// Decomposition::stacked_planes().
  void run(const AxisTransforms<T>& along_y, const RowFunction<T>& function, Range planes,
           Index stack, TileScheduler& scheduler);

 private:
  void prefetch_after(const AxisTransforms<T>& along_y, Index tile, Range next_planes);

  const Transpose<T>& transpose_;
  int thread_;
  Index row_effort_;
  YTransformer<T> y_transformer_;
  PlaneBuffer<T> plane_;
  PrefetchQueue queue_;
};

}  // namespace whorl::fft
