// What stepping, the initial conditions and the diagnostics share: the model, the state, and the
// sweeps over its modes and points.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "fftcore/src/execution/sweeps.hpp"
#include "solvers/src/model/model.hpp"
#include "solvers/src/runtime/media.hpp"

namespace whorl::solvers {

template <Real T>
using ModeStorePtr = std::unique_ptr<fft::ModeStore<T>>;
template <Real T>
using ColumnGroup = exec::ColumnGroup<T>;
template <Real T>
using SweepArrays = exec::SweepArrays<T>;

/// The fields of a store in a block.
template <Real T>
ColumnView<T> block_view(const fft::ModeStore<T>& store, const ModeBlock<T>& block) {
  return block.view(store);
}

/// A mode block, with the fields that a column sweep has in it.
template <Real T>
struct BlockFields {
  const ModeBlock<T>& block;
  int thread;
  ColumnView<T> arriving;  ///< the modes of the last plane sweep's outputs
  ColumnView<T> leaving;   ///< to be set to the modes of the next plane sweep's inputs
  ColumnView<T> state;
};

/// The CallerMemory::scratch_fields that a plan must allow for a workspace.
int scratch_fields(const Model& model);

/// Every function that is not const is collective.
template <Real T>
class Workspace {
 public:
  Workspace(Model its_model, const fft::Plan& plan, const fft::Communicator& ranks);

  ExecutionSpace execution_space() const { return sweeps.space(); }
  /// Returns a store of zeros.
  ModeStorePtr<T> allocate(int components) { return sweeps.allocate(components); }
  /// The same with the components of the state, and their parities; see exec::Sweeps::allocate().
  ModeStorePtr<T> allocate_like_state() { return sweeps.allocate(model.equations.parities); }

  /// Runs `work` with the host as the execution space, and with the state in host memory.
  void on_host(const std::function<void()>& work) { sweeps.run_on_host(state, work); }

  /// Changes whenever a sweep replaces or uses up the fields that wait in the pipeline.
  Index pipeline_generation() const { return sweeps.generation(); }

  /// Scratch for the block that a thread has, with at least twice the components of the state.
  ColumnView<T> scratch(int thread) const { return sweeps.scratch(thread); }
  /// The same scratch, with zeros in as many components as the state has.
  ColumnView<T> zeros(int thread) const {
    return sweeps.cleared_scratch(thread, model.equations.components);
  }

  /// Calls `visit(BlockFields)` for each mode block of a column group.
  template <class Visit>
  void for_each_block(const ColumnGroup<T>& group, const Visit& visit) const {
    sweeps.for_each_block(group, [&](const exec::PipelineBlock<T>& part) {
      visit(BlockFields<T>{part.block, group.thread, part.arriving, part.leaving,
                           part.block.view(*state)});
    });
  }

  /// A column sweep. `arrays` lists the stores that the function uses apart from the state, and
  /// says whether it writes to any of them or to the state.
  void sweep_columns(fft::FieldCounts field_counts,
                     const std::function<void(const ColumnGroup<T>&)>& function,
                     SweepArrays<T> arrays = {});
  /// A column sweep that calls `visit(BlockFields)` for every mode block.
  template <class Visit>
  void sweep(fft::FieldCounts field_counts, const Visit& visit, const SweepArrays<T>& arrays = {}) {
    sweep_columns(
        field_counts, [&](const ColumnGroup<T>& group) { for_each_block(group, visit); }, arrays);
  }

  /// A plane sweep.
  void sweep_planes(fft::FieldCounts field_counts,
                    const std::function<void(const PointFields<T>&)>& function,
                    fft::Extent extent = fft::Extent::segments);
  /// Calls `visit(PointFields)` with the first `fields` fields in the pipeline, at least for this
  /// rank's points within `planes`. The fields stay in the pipeline.
  template <class Visit>
  void visit_points(int fields, fft::Range planes, const Visit& visit) {
    sweeps.visit_points(fields, planes,
                        [&](const PointBlock<T>& block) { visit(fields_in(block)); });
  }

  const Model model;
  const fft::Communicator communicator;
  const int threads;
  fft::Pipeline<T> pipeline;
  const exec::Wavenumbers<T> wavenumbers;
  const Media<T> media;
  exec::Sweeps<T> sweeps;
  ModeStorePtr<T> state;
  PointContext context;  ///< what the kernels of the next plane sweep will see

 private:
  PointFields<T> fields_in(const PointBlock<T>& block) const {
    return {block, media.in(block), context};
  }
};

}  // namespace whorl::solvers
