// One thread's share of the column sweep. For each column it transforms the arriving fields to
// modes, calls the caller's function, and transforms the leaving fields towards points.
#pragma once

#include "fftcore/src/cpu/column_fields.hpp"
#include "fftcore/src/cpu/line_accessor.hpp"
#include "fftcore/src/cpu/packed_column.hpp"
#include "fftcore/src/cpu/sweep_arguments.hpp"
#include "fftcore/src/cpu/tile_scheduler.hpp"

namespace whorl::fft {

template <Real T>
struct ColumnSweepArguments {
  AxisTransforms<T> transforms;
  const ColumnFunction<T>& function;
  const ColumnPrefetch& prefetch;
};

template <Real T>
class ColumnWorker {
 public:
  ColumnWorker(const Plan& plan, const Transpose<T>& transpose, int rank, int thread);

  /// The number of tiles in a chunk. Each is one column or, if x has walls, the two of a block.
  Index tiles(Range chunk) const { return transpose_.layout().batch() * chunk.size() / lines_; }
  /// Takes tiles from the scheduler until the chunk is done.
  void run(const ColumnSweepArguments<T>& arguments, Range chunk, TileScheduler& scheduler);

 private:
  struct Tile {
    Index index;  ///< that of its first line on the column side of the transpose
    Index batch;
    std::array<Index, 2> columns;  ///< their numbers among this rank's columns
    int count;                     ///< of those columns
  };

  std::optional<Tile> take(Range chunk, TileScheduler& scheduler) const;
  Index block_of(const Tile& tile) const {
    return decomposition_.grid().dimensions() == 3 ? tile.batch : tile.index;
  }
  void clear_empty_lanes(int fields) const;
  void clip_to_sphere(const Box& box, int fields) const;
  void prefetch(const ColumnSweepArguments<T>& arguments, const Tile& tile, const Tile& next);
  void receive(const AxisTransforms<T>& transforms, const Tile& tile);
  void send(const AxisTransforms<T>& transforms, const Tile& tile);

  const Transpose<T>& transpose_;
  const Decomposition& decomposition_;
  int rank_;
  int thread_;
  Index columns_;  ///< of this rank
  bool has_pairs_;
  int lines_;                 ///< of the transpose, in a tile
  bool was_partial_ = false;  ///< whether the last tile had the partial block
  Buffer<T> scratch_;
  ColumnFields<T> arriving_;
  ColumnFields<T> leaving_;
  AxisTransformer<T> transformer_;
  std::optional<PackedColumn<T>> packed_;  ///< for the partial block, if the columns are long
  LineAccessor<T> accessor_;
  PrefetchQueue queue_;
};

}  // namespace whorl::fft
