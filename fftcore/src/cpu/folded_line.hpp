// The plane sweep of a 1D grid, which is folded into a plane so that its transforms fill the lanes.
//
// This is the four-step FFT (Bailey 1990). With R rows of M points, mode k + M q of the line is
// element q of column k. Each column is transformed over its R elements, with neighbouring k in the
// lanes, and multiplied by twiddle factors. The rows are then transformed as those of any plane.
#pragma once

#include <memory>
#include <vector>

#include "fftcore/src/cpu/line_accessor.hpp"
#include "fftcore/src/cpu/plane_buffer.hpp"
#include "fftcore/src/cpu/tile_scheduler.hpp"
#include "fftcore/src/cpu/x_transformer.hpp"

namespace whorl::fft {

/// The rank that owns the line has one, which all its threads share.
template <Real T>
class FoldedLine {
 public:
  /// `parities` must outlive this.
  FoldedLine(const Plan& plan, Fold fold, const FieldParities& parities);

  /// Takes the line from the open chunk of the transpose to the points, and the outputs back.
  void run(const Transpose<T>& transpose, FieldCounts field_counts,
           const PointFunction<T>& function, TileScheduler& scheduler);

 private:
  struct Worker {
    XTransformer<T> along_x;
    Buffer<T> spare;  ///< for each field, a pack of zeros and one for discarded modes
    PackPointers<T> column;
    PrefetchQueue queue;
  };

  void halve_self_conjugate_modes(int fields);
  PackTable<T> column_of(const PackPointers<T>& blocks, Index column, Pack<T>* pruned,
                         Worker& worker) const;
  void apply_twiddles(Index column, int field, T real_factor, T imaginary_factor) const;

  Grid grid_;
  int fields_;
  PlaneBuffer<T> plane_;
  std::unique_ptr<SegmentedTransform<T>> along_rows_, along_columns_;
  LineAccessor<T> accessor_;
  PackPointers<T> sources_;
  Buffer<T> halved_;    ///< copies of the first and the last block
  Buffer<T> twiddles_;  ///< [column of packs][row]
  std::vector<Worker> workers_;
};

}  // namespace whorl::fft
