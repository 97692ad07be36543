// One thread's share of a plane sweep whose rows are read straight from a transpose. That is the
// case on pencils, and on 1D and 2D grids.
#pragma once

#include <vector>

#include "fftcore/src/cpu/line_accessor.hpp"
#include "fftcore/src/cpu/sweep_arguments.hpp"
#include "fftcore/src/cpu/tile_scheduler.hpp"

namespace whorl::fft {

/// Some rows in each of some planes, cut into tiles.
template <Real T>
struct RowTiles {
  Index in_a_plane() const { return divide_up(rows.size(), PointTile<T>::kRows); }
  Index count() const { return in_a_plane() * divide_up(planes.size(), stack); }

  Range rows;
  Range planes{0, 1};  ///< the transpose's batch
  Index stack = 1;     ///< how many planes share a tile
};

template <Real T>
class RowWorker {
 public:
  /// A row has so many blocks.
  RowWorker(const Plan& plan, Index blocks, int thread);

  /// Takes tiles from the scheduler until none is left.
  void run(const Transpose<T>& transpose, FieldCounts field_counts, const RowFunction<T>& function,
           const RowTiles<T>& tiles, TileScheduler& scheduler);

 private:
  static constexpr Index kRows = PointTile<T>::kRows;

  /// The lines of the transpose that make up a tile.
  struct Lines {
    Index size() const { return rows.size() * batches.size(); }
    /// Calls `visit(row of the tile, index, batch)` for each.
    template <class Visit>
    void for_each(const Visit& visit) const {
      for (Index row = 0, batch = batches.begin; batch < batches.end; ++batch) {
        for (Index y = rows.begin; y < rows.end; ++y) visit(row++, y, batch);
      }
    }

    Range rows;
    Range batches;
  };

  /// Sets the entries of a [block][row] table. `find_elements(accessor, index, batch)` returns the
  /// elements of a line, and is called only for the first of several interleaved ones.
  template <class FindElements>
  void fill_table(const Transpose<T>& transpose, Lines lines, PackPointers<T>& table,
                  const FindElements& find_elements);
  void find_sources(const Transpose<T>& transpose, Lines lines);
  void find_targets(const Transpose<T>& transpose, Lines lines);

  int thread_;
  Index blocks_;
  std::vector<LineAccessor<T>> accessors_;  ///< one for each row of a tile
  Buffer<T> discard_;
  PackPointers<T> sources_, targets_;
  PrefetchQueue queue_;
};

}  // namespace whorl::fft
