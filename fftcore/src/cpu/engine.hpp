// The CPU back end of Pipeline. The engine owns the transposes, the 1D transforms and one set of
// workers for each thread.
//
// A sweep runs chunk by chunk. The main thread opens a chunk of the transpose, all threads compute
// its tiles, and the main thread sends it and goes on to the next. The column sweep uses a
// ColumnWorker. The plane sweep uses a SlabWorker on 3D slabs, a RowWorker below 3D, and on pencils
// a PencilWorker for y and a RowWorker for x, with a second transpose between them. A periodic line
// keeps its modes in a LineModes, and its folded sweeps use a LocalLine or a DistributedLine.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "fftcore/src/cpu/column_worker.hpp"
#include "fftcore/src/cpu/folded_line.hpp"
#include "fftcore/src/cpu/line_modes.hpp"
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
  Index stack = 1;  ///< how many planes share a tile of rows
};

/// The order of sweeps, the normalisation and the handling of errors are as described for Pipeline.
/// The constructor and the sweeps are collective.
template <Real T>
class Engine {
 public:
  Engine(const Communicator& communicator, const Plan& plan);

  const Plan& plan() const { return plan_; }
  const Communicator& communicator() const { return communicator_; }
  /// In 1D its tables are as long as the line, so a thread gets one only when it first asks, and
  /// only on the rank that owns the points.
  XTransformer<T>& x_transformer(int thread);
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
  void make_transforms(int axis);
  void allocate_line();
  AxisTransforms<T> axis_transforms(const Sweep& sweep, int axis) const;
  WireFormat wire_format(const Sweep& sweep, Side sender, TransposeKind kind) const;
  void require_fields(FieldCounts field_counts, Side side) const;
  void begin(const Sweep& sweep, Side side);
  void finish(const Sweep& sweep);
  void sweep_pencils(const Sweep& sweep, const RowFunction<T>& function, Range only_read);

  OwnedCommunicator communicator_;
  Plan plan_;
  FieldParities parities_;
  MpiProgress progress_;
  TileScheduler scheduler_;
  TransposeComm main_comm_;
  std::optional<TransposeComm> pencil_comm_;
  std::optional<TransposeComm> fold_column_comm_, fold_row_comm_;
  std::optional<Transpose<T>> transpose_;
  /// The pencils' transposes within planes, by slot.
  std::deque<Transpose<T>> pencil_transposes_;
  std::array<std::unique_ptr<SegmentedTransform<T>>, 3> transforms_;
  std::array<std::unique_ptr<LineTransform<T>>, 3> copiers_;
  std::array<std::unique_ptr<LineTransform<T>>, 3> partial_transforms_;  ///< see AxisTransforms
  std::optional<LineModes<T>> line_modes_;
  std::optional<LocalLine<T>> local_line_;
  std::optional<DistributedLine<T>> distributed_line_;

  // These have one entry for each thread, or none if the layout does not need them.
  std::vector<std::optional<XTransformer<T>>> x_transformers_;
  std::vector<ColumnWorker<T>> column_workers_;
  std::vector<SlabWorker<T>> slab_workers_;
  std::vector<RowWorker<T>> row_workers_;
  std::vector<PencilWorker<T>> pencil_workers_;
};

}  // namespace whorl::fft
