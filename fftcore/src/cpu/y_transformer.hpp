// The y transforms of a 3D grid, between the elements of the transpose and points along y.
#pragma once

#include "fftcore/src/cpu/axis_transformer.hpp"
#include "fftcore/src/cpu/line_accessor.hpp"

namespace whorl::fft {

/// Each thread has its own, with its scratch. One call transforms all fields of one block of x
/// modes in one plane.
template <Real T>
class YTransformer {
 public:
  YTransformer(const Plan& plan, const Transpose<T>& transpose);

  void to_points(const AxisTransforms<T>& transforms, Index z, Index block, FieldTable<T> points);
  void to_modes(const AxisTransforms<T>& transforms, Index z, Index block, FieldTable<T> points);

 private:
  /// Returns the table of an unpruned line: retained modes point at `elements`, the rest at
  /// `pruned`.
  FieldTable<T> spread(const PackPointers<T>& elements, Index block, Pack<T>* pruned);

  const Transpose<T>& transpose_;
  const Decomposition& decomposition_;
  Buffer<T> scratch_;
  Pack<T>* zeros_;
  Pack<T>* discard_;
  AxisTransformer<T> transformer_;
  LineAccessor<T> accessor_;
  PackPointers<T> modes_;
  PrefetchQueue queue_;
};

}  // namespace whorl::fft
