// The CPU back end of Pipeline. The engine owns the transposes, the 1D transforms and one set of
// workers for each thread.
//
// A sweep runs chunk by chunk. The main thread opens a chunk of the transpose, all threads compute
// its tiles, and the main thread sends it and goes on to the next. The column sweep uses a
// ColumnWorker. The plane sweep uses a SlabWorker on 3D slabs, a RowWorker below 3D, and on pencils
// a PencilWorker for y and a RowWorker for x, with a second transpose between them. A periodic line
// has a LineWorker for its columns, and a FoldedLine for the plane sweeps that allow one.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "fftcore/src/cpu/column_worker.hpp"
#include "fftcore/src/cpu/folded_line.hpp"
#include "fftcore/src/cpu/line_worker.hpp"
#include "fftcore/src/cpu/pencil_worker.hpp"
#include "fftcore/src/cpu/row_worker.hpp"
#include "fftcore/src/cpu/slab_worker.hpp"
#include "fftcore/src/cpu/x_transformer.hpp"

namespace whorl::fft {

/// What one sweep carries. In either direction the fields may be moved between ranks without being
/// transformed. Modes then take the role of points, at their places in the unpruned line.
struct Sweep {
  FieldCounts field_counts;
  bool only_move_to_points = false;
  bool only_move_to_modes = false;
};

/// The order of sweeps, the normalisation and the handling of errors are as described for Pipeline.
/// The constructor and the sweeps are collective.
template <Real T>
class Engine {
 public:
  Engine(const Communicator& communicator, const Plan& plan);

  const Plan& plan() const { return plan_; }
  const Communicator& communicator() const { return communicator_; }
  XTransformer<T>& x_transformer(int thread) { return x_transformers_[thread]; }
  TileScheduler& scheduler() { return scheduler_; }

  void sweep_columns(const Sweep& sweep, const ColumnFunction<T>& function,
                     const ColumnPrefetch& prefetch = {});
  /// Transforms along y, and leaves the x axis to `function`. A sweep that sends nothing can be
  /// limited to the `wanted` planes. On pencils it also covers those that the rest of its process
  /// row wants.
  void sweep_planes(const Sweep& sweep, const RowFunction<T>& function,
                    std::optional<Range> wanted = {});
  /// A plane sweep that transforms along x too, and calls `function` at the points.
  void sweep_points(FieldCounts field_counts, const PointFunction<T>& function, Extent extent,
                    std::optional<Range> wanted = {});

 private:
  void allocate();
  AxisTransforms<T> axis_transforms(const Sweep& sweep, int axis) const;
  WireFormat wire_format(const Sweep& sweep, Side sender, TransposeKind kind) const;
  void begin(const Sweep& sweep, Side side);
  void finish(const Sweep& sweep);
  template <class Compute>
  void for_each_chunk(Range only_read, const Compute& compute);
  void sweep_pencils(const Sweep& sweep, const RowFunction<T>& function, Range only_read);

  OwnedCommunicator communicator_;
  Plan plan_;
  FieldParities parities_;
  MpiProgress progress_;
  TileScheduler scheduler_;
  TransposeComm main_comm_;
  std::optional<TransposeComm> pencil_comm_;
  std::optional<Transpose<T>> transpose_;
  /// The pencils' transposes within planes, by slot.
  std::deque<Transpose<T>> pencil_transposes_;
  std::array<std::unique_ptr<SegmentedTransform<T>>, 3> transforms_;
  std::array<std::unique_ptr<LineTransform<T>>, 3> copiers_;
  std::array<std::unique_ptr<LineTransform<T>>, 3> partial_transforms_;  ///< see AxisTransforms
  std::optional<Fold> fold_;
  std::optional<FoldedLine<T>> folded_line_;  ///< only on the rank that owns the line

  // These have one entry for each thread, or none if the layout does not need them.
  std::vector<XTransformer<T>> x_transformers_;
  std::vector<ColumnWorker<T>> column_workers_;
  std::vector<LineWorker<T>> line_workers_;
  std::vector<SlabWorker<T>> slab_workers_;
  std::vector<RowWorker<T>> row_workers_;
  std::vector<PencilWorker<T>> pencil_workers_;
};

}  // namespace whorl::fft
