// One thread's share of a column sweep whose columns lie along x. Nothing is transformed there, so
// the modes are only copied between the transpose and the tile.
#pragma once

#include "fftcore/src/cpu/line_accessor.hpp"
#include "fftcore/src/cpu/sweep_arguments.hpp"
#include "fftcore/src/cpu/tile_scheduler.hpp"

namespace whorl::fft {

/// It takes the place of ColumnWorker if Decomposition::has_columns_along_x().
template <Real T>
class LineWorker {
 public:
  LineWorker(const Plan& plan, const Transpose<T>& transpose, int thread);

  /// The number of columns in a range of blocks.
  Index tiles(Range blocks) const;
  /// Takes those columns from the scheduler until none is left.
  void run(FieldCounts field_counts, const ColumnFunction<T>& function, Range blocks,
           TileScheduler& scheduler);

 private:
  void receive(Range blocks, int fields);
  void send(Range blocks, int fields);

  const Transpose<T>& transpose_;
  const Decomposition& decomposition_;
  int thread_;
  Buffer<T> scratch_;
  ColumnView<T> arriving_;
  ColumnView<T> leaving_;
  LineAccessor<T> accessor_;
};

}  // namespace whorl::fft
