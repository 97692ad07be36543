// The fused pseudo-spectral operation, which is how the solvers use this library:
//
//     modes -> inverse FFT -> pointwise function -> forward FFT -> modes
//
// No whole array of points is ever formed. The work is two *sweeps* over tiles, with a transpose
// after each:
// - The *plane sweep* transforms one z plane along y and x to points, calls a function that forms
//   the products, and transforms them back along x and y.
// - The *column sweep* transforms one z column of the products to modes, calls a function that
//   updates the solution, and transforms the next inputs along z.
//
// In 2D the column axis is y and a plane is one row. In 1D the column sweep transforms nothing.
// Only retained modes are stored, transformed and sent.
#pragma once

#include <memory>
#include <span>

#include "fftcore/src/geometry/geometry.hpp"
#include "fftcore/src/gpu/sweeps/device_pipeline.hpp"
#include "fftcore/src/mpi/communicator.hpp"
#include "fftcore/src/plan/plan.hpp"
#include "fftcore/src/storage/host_tiles.hpp"
#include "fftcore/src/storage/mode_array.hpp"
#include "fftcore/src/storage/pack.hpp"

namespace whorl::fft {

template <Real T>
class Engine;

/// Call sweep_columns() and sweep_planes() in turn. Between them the pipeline holds the fields,
/// half transformed. The functions are called from several threads at once, for different tiles.
///
/// Normalisation: a field is the plain sum of its modes times exp(i k.x), and the transform to
/// modes divides by the number of points. With the native transport, results do not depend on the
/// plan. Grid describes the modes of axes with walls, where each sweep must give the
/// FieldCounts::parities of the fields that its function sets.
///
/// The constructor and the sweeps are collective. If a function throws, the sweep still completes
/// its messages and then rethrows on that rank. A value too large for the transport throws
/// TransportOverflow on all ranks.
template <Real T>
class Pipeline {
 public:
  /// The plan must be for `kLanes<T>` and for this communicator, which must outlive this. Throws
  /// CollectiveError when any rank runs out of memory.
  Pipeline(const Communicator& communicator, const Plan& plan);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  const Decomposition& decomposition() const;
  const Communicator& communicator() const { return communicator_; }
  /// The GPU's own pipeline, or null if the plan is for the CPU. Its sweeps keep each tile on the
  /// device, whereas the sweeps below copy it to the host. The two kinds can follow each other.
  gpu::DevicePipeline<T>* device() const { return device_.get(); }

  /// For each column, finishes transforming `field_counts.to_modes` fields to modes, calls
  /// `function`, and starts transforming `field_counts.to_points` fields to points. This consumes
  /// the fields that the pipeline holds. With no fields in either direction it is a plain threaded
  /// loop, and preserves them. `prefetch` lists the stores that the function uses; their column is
  /// prefetched during the transforms before the call.
  void sweep_columns(FieldCounts field_counts, const ColumnFunction<T>& function,
                     std::span<const ModeStore<T>* const> prefetch = {});

  /// Finishes transforming `field_counts.to_points` fields to points, calls `function`, and starts
  /// transforming its `field_counts.to_modes` outputs to modes. The inputs are overwritten. With
  /// Extent::folded, a rank may be given points of a line that it does not own.
  void sweep_planes(FieldCounts field_counts, const PointFunction<T>& function,
                    Extent extent = Extent::whole_rows);

  /// Calls `function` for at least this rank's points within `planes`, a range of the column axis
  /// that may differ between ranks. It uses no lossy transport, and preserves the fields that the
  /// pipeline holds.
  void visit_points(int fields, Range planes, const PointFunction<T>& function);

 private:
  Communicator communicator_;
  std::unique_ptr<Engine<T>> engine_;
  std::unique_ptr<gpu::DevicePipeline<T>> device_;
};

}  // namespace whorl::fft
