#include "fftcore/src/gpu/sweeps/device_pipeline.hpp"

#include "fftcore/src/gpu/sweeps/column_sweep.hpp"
#include "fftcore/src/gpu/sweeps/device_modes.hpp"
#include "fftcore/src/gpu/sweeps/plane_sweep.hpp"
#include "fftcore/src/gpu/sweeps/reordering.hpp"

namespace whorl::fft::gpu {

template <Real T>
struct DevicePipeline<T>::Parts {
  Parts(const Communicator& communicator, const Plan& its_plan)
      : plan(its_plan),
        all(communicator.split(0)),
        process_column(all.split(all.rank() % plan.execution().process_grid[1])),
        process_row(all.split(all.rank() / plan.execution().process_grid[1])) {
    all.together([&] {
      context = std::make_unique<SweepContext<T>>(plan, all.rank(), process_column, process_row);
      columns = std::make_unique<ColumnSweep<T>>(*context);
      planes = std::make_unique<PlaneSweep<T>>(*context);
      context->ffts.allocate_work_area();
      columns->check_ffts();
      planes->check_ffts();
      context->streams.compute.synchronise();
    });
  }

  /// Checks a sweep against the fields that the pipeline holds, and records what it will leave.
  void account_for(FieldCounts field_counts, int FieldCounts::*read, int FieldCounts::*produced) {
    if (field_counts.*read > held.*read)
      throw std::logic_error("a sweep asked for more fields than the one before it produced");
    if (field_counts.*produced > plan.capacity().*produced)
      throw std::logic_error("a sweep produced more fields than the pipeline has room for");
    if (field_counts.*produced == 0) return;
    context->parities.begin_sweep(plan.grid(), field_counts, produced == &FieldCounts::to_points);
    held = {};
    held.*produced = field_counts.*produced;
  }

  void copy_lines(CopyDirection direction, const LineTile<T>& tile, ColumnView<T> field,
                  std::complex<T>* host) {
    const Stream& stream = context->streams.compute;
    const Index lines = context->tiling.lines_in(context->rank, tile.number).size();
    const Index bytes = lines * plan.decomposition().column_length() * context->sizes.element_bytes;
    DeviceComplex<T>* const dense = context->staging.field(0);
    if (direction == CopyDirection::to_tile) stream.copy_now(host, dense, bytes);
    reorder_lines(stream, direction, plan.grid(), lines, (field.stride + field.row_gap) * kLanes<T>,
                  reinterpret_cast<DeviceComplex<T>*>(field.data), dense);
    if (direction == CopyDirection::to_dense) stream.copy_now(dense, host, bytes);
  }

  void copy_points(CopyDirection direction, const PlaneTile<T>& tile, T* field, T* host) {
    const Stream& stream = context->streams.compute;
    const Index bytes = tile.planes.size() * tile.order.rows * tile.order.nx *
                        context->sizes.element_bytes / (plan.grid().is_real() ? 2 : 1);
    T* const dense = reinterpret_cast<T*>(context->staging.field(0));
    if (direction == CopyDirection::to_tile) stream.copy_now(host, dense, bytes);
    reorder_points(stream, direction, plan.grid(), tile.planes.size(), tile.order, field, dense);
    if (direction == CopyDirection::to_dense) stream.copy_now(dense, host, bytes);
  }

  const Plan plan;
  const OwnedCommunicator all, process_column, process_row;
  std::unique_ptr<SweepContext<T>> context;
  std::unique_ptr<ColumnSweep<T>> columns;
  std::unique_ptr<PlaneSweep<T>> planes;
  FieldCounts held;
};

template <Real T>
DevicePipeline<T>::DevicePipeline(const Communicator& communicator, const Plan& plan)
    : parts_(std::make_unique<Parts>(communicator, plan)) {}

template <Real T>
DevicePipeline<T>::~DevicePipeline() = default;

template <Real T>
const Plan& DevicePipeline<T>::plan() const {
  return parts_->plan;
}

template <Real T>
const Communicator& DevicePipeline<T>::communicator() const {
  return parts_->all;
}

template <Real T>
const Stream& DevicePipeline<T>::stream() const {
  return parts_->context->streams.compute;
}

template <Real T>
std::unique_ptr<ModeStore<T>> DevicePipeline<T>::allocate(int fields) {
  return std::make_unique<DeviceModes<T>>(*parts_->context, fields);
}

template <Real T>
void DevicePipeline<T>::sweep_columns(FieldCounts field_counts, const LineFunction<T>& function,
                                      const StreamedArrays<T>& streamed_arrays) {
  parts_->account_for(field_counts, &FieldCounts::to_modes, &FieldCounts::to_points);
  parts_->columns->run(field_counts, function, streamed_arrays);
}

template <Real T>
void DevicePipeline<T>::sweep_planes(FieldCounts field_counts, const PlaneFunction<T>& function,
                                     std::optional<Range> wanted) {
  parts_->account_for(field_counts, &FieldCounts::to_points, &FieldCounts::to_modes);
  parts_->planes->run(field_counts, function, wanted);
}

template <Real T>
void DevicePipeline<T>::read_arriving(const LineTile<T>& tile, int field, std::complex<T>* modes) {
  parts_->copy_lines(CopyDirection::to_dense, tile, tile.arriving.from_field(field), modes);
}

template <Real T>
void DevicePipeline<T>::write_leaving(const LineTile<T>& tile, int field,
                                      const std::complex<T>* modes) {
  parts_->copy_lines(CopyDirection::to_tile, tile, tile.leaving.from_field(field),
                     const_cast<std::complex<T>*>(modes));
}

template <Real T>
void DevicePipeline<T>::read_input(const PlaneTile<T>& tile, int field, T* points) {
  parts_->copy_points(CopyDirection::to_dense, tile,
                      const_cast<T*>(tile.inputs) + field * tile.order.values(), points);
}

template <Real T>
void DevicePipeline<T>::write_output(const PlaneTile<T>& tile, int field, const T* points) {
  parts_->copy_points(CopyDirection::to_tile, tile, tile.outputs + field * tile.order.values(),
                      const_cast<T*>(points));
}

template <Real T>
std::span<const Line> DevicePipeline<T>::lines_of(const LineTile<T>& tile) const {
  const SweepContext<T>& context = *parts_->context;
  const Range lines = context.tiling.lines_in(context.rank, tile.number);
  return std::span(context.lines).subspan(lines.begin, lines.size());
}

template class DevicePipeline<float>;
template class DevicePipeline<double>;

}  // namespace whorl::fft::gpu
