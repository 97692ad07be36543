// The transforms of a 1D grid that is folded into a plane, so that they fill the lanes.
//
// This is the four-step FFT (Bailey 1990). Each column of the Fold is transformed with neighbouring
// columns in the lanes, and multiplied by twiddle factors. The rows are then transformed as those
// of any plane.
#pragma once

#include <memory>
#include <vector>

#include "fftcore/src/cpu/axis_transformer.hpp"
#include "fftcore/src/cpu/x_transformer.hpp"

namespace whorl::fft {

/// All threads of a rank share one. A column is one of packs here, and its table of `modes` needs
/// entries only for the blocks that the line has. Nothing is collective.
template <Real T>
class FoldTransformer {
 public:
  /// `columns` are those that this rank transforms. `parities` must outlive this.
  FoldTransformer(const Plan& plan, Range columns, const FieldParities& parities);

  /// Takes a column from the modes, which it leaves as they are, to its place in each row.
  void to_rows(Index column, int fields, FieldTable<T> modes, FieldTable<T> rows, int thread);
  /// Transforms a tile of rows to the points and back, as XTransformer::run() does.
  void run(const RowTile<T>& tile, FieldCounts field_counts, const PointFunction<T>& function) {
    workers_[tile.thread].along_x.run(tile, field_counts, function, Extent::segments);
  }
  /// The reverse of to_rows(), which overwrites the rows.
  void to_modes(Index column, int fields, FieldTable<T> rows, FieldTable<T> modes, int thread);

 private:
  struct Worker {
    XTransformer<T> along_x;
    Buffer<T> spare;  ///< a pack of zeros, one for discarded modes, and two for halved modes
    PackPointers<T> column;
    PrefetchQueue queue;
  };

  void point_at(PackTable<T> modes, Index column, Pack<T>* pruned, Worker& worker) const;
  void halve_self_conjugate_modes(Index column, Worker& worker) const;
  void apply_twiddles(Index column, PackTable<T> rows, T real_factor, T imaginary_factor) const;

  Grid grid_;
  Fold fold_;
  Index blocks_;  ///< of the line
  Index first_column_;
  std::unique_ptr<SegmentedTransform<T>> along_rows_, along_columns_;
  Buffer<T> twiddles_;  ///< [column][row]
  std::vector<Worker> workers_;
};

}  // namespace whorl::fft
