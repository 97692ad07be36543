// The GPU's column sweep. For each tile of lines it transforms the arriving fields to modes along
// the column axis, lets the caller queue its kernels, transforms the leaving fields towards points,
// and sends them to the ranks that own the planes.
#pragma once

#include "fftcore/src/gpu/sweeps/sweep_context.hpp"

namespace whorl::fft::gpu {

/// A tile is stored as [place on the column axis][field][line], so that one strided cuFFT call
/// transforms all its fields.
template <Real T>
class ColumnSweep {
 public:
  explicit ColumnSweep(SweepContext<T>& context);

  /// Checks that cuFFT preserves its input. Call it once the work area is allocated.
  void check_ffts() const;
  void run(FieldCounts field_counts, const LineFunction<T>& function,
           const StreamedArrays<T>& streamed_arrays);

 private:
  MatrixView<T> slot(Index tile) const { return context_.slots[tile % 2].interleaved(width_); }
  void compute(Index tile, FieldCounts field_counts, const LineFunction<T>& function,
               const StreamedArrays<T>& streamed_arrays);
  BlocksByPeer<T> peer_blocks(Index tile, int fields,
                              const StreamedArrays<T>& streamed_arrays) const;

  SweepContext<T>& context_;
  Index width_;
  ComplexBuffer<T> arriving_;
  ComplexBuffer<T> leaving_;  ///< on a periodic axis, the rows of the pruned modes stay zero
  const BatchedFft& to_modes_;
  const BatchedFft& to_points_;
};

}  // namespace whorl::fft::gpu
