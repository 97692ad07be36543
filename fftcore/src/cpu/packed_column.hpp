// The transforms along a long column whose modes fill at most half the lanes, as on a thin grid.
#pragma once

#include "fftcore/src/cpu/axis_transformer.hpp"
#include "fftcore/src/storage/buffer.hpp"

namespace whorl::fft {

/// Copies several fields side by side into the lanes of one line, and transforms them at once. The
/// line is contiguous, so that it stays in the level 2 cache from pass to pass. Each lane gets the
/// same results as from an AxisTransformer. Each thread has its own.
template <Real T>
class PackedColumn {
 public:
  /// The plan must have packed_column_packs().
  explicit PackedColumn(const Plan& plan);

  /// `points` is a line of a transpose. `modes` is a table into `column`, whose fields have
  /// `length` packs. Both directions are unnormalised, and set the empty lanes to zero.
  void to_modes(int fields, PackTable<T> points, FieldTable<T> modes, ColumnView<T> column,
                Index length);
  /// This overwrites the modes.
  void to_points(int fields, FieldTable<T> modes, ColumnView<T> column, Index length,
                 PackTable<T> points);

 private:
  int used_;  ///< the lanes that one field takes
  std::unique_ptr<SegmentedTransform<T>> transform_;
  Buffer<T> scratch_;
  PackPointers<T> line_;
  PrefetchQueue no_prefetching_;
};

}  // namespace whorl::fft
