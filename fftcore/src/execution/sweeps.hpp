// The two sweeps of a Pipeline, in a form that is the same on the CPU and on a GPU. They hand out
// mode blocks and point blocks in the memory of the execution space.
#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "fftcore/src/execution/point_block.hpp"
#include "fftcore/src/execution/wavenumbers.hpp"

namespace whorl::fft::exec {

/// The stores that a column sweep's function uses. The CPU prefetches them. A grid that is streamed
/// through a GPU has them copied to the device a tile at a time, and back if they change.
template <Real T>
struct SweepArrays {
  std::vector<const ModeStore<T>*> stores{};
  bool changes = false;  ///< whether the function writes to any of them
};

/// A mode block, with the pipeline's fields in it; see ColumnTile.
template <Real T>
struct PipelineBlock {
  const ModeBlock<T>& block;
  ColumnView<T> arriving;
  ColumnView<T> leaving;
};

/// What Pipeline says about the order of the sweeps, normalisation and errors holds here too. The
/// constructor, allocate(), run_on_host() and the three sweeps are collective.
template <Real T>
class Sweeps {
 public:
  /// Each block has `scratch_fields` fields of scratch. The pipeline, which was made from this
  /// plan, and the wavenumbers must outlive this.
  Sweeps(Pipeline<T>& pipeline, const Plan& plan, const Communicator& communicator,
         const Wavenumbers<T>& wavenumbers, int scratch_fields);

  ExecutionSpace space() const {
    return device_ ? ExecutionSpace(device_->stream()) : ExecutionSpace(threads_);
  }
  ModeLayout layout() const { return {device_ ? device_->plan().tiling().tile_lines() : 0}; }
  const Grid& grid() const { return pipeline_.decomposition().grid(); }
  /// This rank's points.
  const Box& point_box() const { return point_box_; }

  /// A store of zeros in the memory of the execution space.
  std::unique_ptr<ModeStore<T>> allocate(int fields);
  /// The same for fields of known parities, which may take less memory. As with a streamed store,
  /// its columns exist only within a column sweep that lists it, or within run_on_host().
  std::unique_ptr<ModeStore<T>> allocate(std::span<const Parity> parities);

  /// Runs `work` with the host as the execution space, for code that cannot be a kernel. Meanwhile
  /// `store` is replaced by a mirror in host memory, which is then copied back.
  void run_on_host(std::unique_ptr<ModeStore<T>>& store, const std::function<void()>& work);

  /// Changes whenever a sweep replaces or uses up the fields that wait in the pipeline. They are
  /// still there as long as this has the value that it had just after they were sent.
  Index generation() const { return generation_; }

  /// Calls `function(ColumnGroup)` as Pipeline::sweep_columns() would. A Chebyshev line belongs to
  /// one rank, and is handed out as a single column with its modes in lane 0.
  template <class Function>
  void sweep_columns(FieldCounts field_counts, const Function& function,
                     const SweepArrays<T>& arrays) {
    if (field_counts.most() > 0) ++generation_;
    if (!device_) {
      return sweep_host_columns(
          field_counts, [&](const ColumnTile<T>& tile) { function(ColumnGroup<T>{tile}); }, arrays);
    }
    const auto on_tile = [&](const gpu::LineTile<T>& tile) {
      function(ColumnGroup<T>{{tile.number, 0, tile.arriving, tile.leaving}, tile.lines});
    };
    device_->sweep_columns(field_counts, on_tile, {arrays.stores, arrays.changes});
  }

  /// Calls `visit(PipelineBlock)` for each mode block of a group, one after another.
  template <class Visit>
  void for_each_block(const ColumnGroup<T>& group, const Visit& visit) const {
    if (device_) return for_each_device_block(group, std::cref(visit));
    wavenumbers_.split_column(group.column, group.thread, threads_, [&](const ModeBlock<T>& block) {
      visit(PipelineBlock<T>{block, group.arriving.from_mode(block.first),
                             group.leaving.from_mode(block.first)});
    });
  }

  /// The scratch fields of the block that a thread has. They hold whatever was last written.
  ColumnView<T> scratch(int thread) const {
    return device_ ? device_scratch_ : ColumnView<T>{scratch_[thread].data(), block_packs_};
  }
  /// The same, with the first `fields` fields set to zero.
  ColumnView<T> cleared_scratch(int thread, int fields) const {
    const ColumnView<T> view = scratch(thread);
    const Index bytes = fields * view.stride * kPackBytes;
    if (device_) {
      device_->stream().clear(view.data, bytes);
    } else {
      // The C library uses wide stores, which a loop compiled for any processor would lack.
      std::memset(view.data, 0, bytes);
    }
    return view;
  }

  /// Calls `function(PointBlock)` as Pipeline::sweep_planes() would.
  template <class Function>
  void sweep_planes(FieldCounts field_counts, const Function& function,
                    Extent extent = Extent::segments) {
    ++generation_;
    const auto on_tile = [&](const auto& tile) { function(block_of(tile)); };
    device_ ? device_->sweep_planes(field_counts, on_tile)
            : pipeline_.sweep_planes(field_counts, on_tile, extent);
  }

  /// Calls `function(PointBlock)` as Pipeline::visit_points() would, which leaves the fields in the
  /// pipeline as they are. The blocks consist of whole rows along x.
  template <class Function>
  void visit_points(int fields, Range planes, const Function& function) {
    const auto on_tile = [&](const auto& tile) { function(block_of(tile)); };
    device_ ? device_->sweep_planes({fields}, on_tile, planes)
            : pipeline_.visit_points(fields, planes, on_tile);
  }

  /// For a block of visit_points(). Copies `fields` fields at those of its points that lie in `box`
  /// to a dense [z][y][x][field] array of that box on the host.
  void copy_to_host(const PointBlock<T>& block, Values<const T> values, int fields, const Box& box,
                    std::span<double> dense) const;

 private:
  PointBlock<T> block_of(const PointTile<T>& tile) const {
    return {
        tile.size(), {tile.inputs, tile.stride}, {tile.outputs, tile.stride}, tile.thread, threads_,
        &tile};
  }
  PointBlock<T> block_of(const gpu::PlaneTile<T>& tile) const {
    const Index count = tile.order.values();
    return {count, {tile.inputs, count}, {tile.outputs, count}, 0, space(), nullptr, &tile};
  }
  void sweep_host_columns(FieldCounts field_counts, const ColumnFunction<T>& function,
                          const SweepArrays<T>& arrays);
  void sweep_line(FieldCounts field_counts, const ColumnFunction<T>& function);
  void for_each_device_block(const ColumnGroup<T>& group,
                             const std::function<void(const PipelineBlock<T>&)>& visit) const;
  void copy_device_tile(gpu::PlaneTile<T> tile, Values<const T> values, int fields, const Box& box,
                        std::span<double> dense) const;

  Pipeline<T>& pipeline_;
  Communicator communicator_;
  const Wavenumbers<T>& wavenumbers_;
  int threads_;
  Box point_box_;
  gpu::DevicePipeline<T>* device_;  ///< null while the host is the execution space
  Index generation_ = 0;

  Index block_packs_;               ///< the most that a block on the CPU has
  std::vector<Buffer<T>> scratch_;  ///< by thread
  gpu::Memory device_memory_;
  ColumnView<T> device_scratch_;
  T* device_table_ = nullptr;
};

/// The CallerMemory::scratch_fields that a plan must allow for Sweeps with this many scratch
/// fields.
int planned_scratch_fields(const Grid& grid, int scratch_fields);

/// What the user of a plan keeps on each rank, in fields.
struct StoredFields {
  int modes;     ///< in the stores of Sweeps::allocate()
  int mirrored;  ///< the most that exist in host memory at once during Sweeps::run_on_host()
  int points;    ///< in PointArrays
  int with_parities = 0;  ///< how many of `modes` were allocated with their parities
};

/// The host memory for those fields on one rank that Plan::loads() does not count.
double host_bytes(const Plan& plan, int rank, StoredFields fields);

}  // namespace whorl::fft::exec
