#include "fftcore/src/api/pipeline.hpp"

#include "fftcore/src/cpu/engine.hpp"
#include "fftcore/src/gpu/sweeps/host_bridge.hpp"

namespace whorl::fft {

template <Real T>
Pipeline<T>::Pipeline(const Communicator& communicator, const Plan& plan)
    : communicator_(communicator) {
  if (plan.on_gpu()) {
    device_ = std::make_unique<gpu::DevicePipeline<T>>(communicator, plan);
  } else {
    engine_ = std::make_unique<Engine<T>>(communicator, plan);
  }
}

template <Real T>
Pipeline<T>::~Pipeline() = default;

template <Real T>
const Decomposition& Pipeline<T>::decomposition() const {
  return (device_ ? device_->plan() : engine_->plan()).decomposition();
}

template <Real T>
void Pipeline<T>::sweep_columns(FieldCounts field_counts, const ColumnFunction<T>& function,
                                std::span<const ModeStore<T>* const> prefetch) {
  if (device_) return gpu::sweep_columns_on_host(*device_, field_counts, function);
  engine_->sweep_columns(
      {field_counts}, function, [&](Index column, Index /*next_column*/, PrefetchQueue& queue) {
        for (const ModeStore<T>* array : prefetch)
          queue.push(array->storage(column).data(), std::ssize(array->storage(column)));
      });
}

template <Real T>
void Pipeline<T>::sweep_planes(FieldCounts field_counts, const PointFunction<T>& function,
                               Extent extent) {
  if (device_) return gpu::sweep_planes_on_host(*device_, field_counts, function);
  engine_->sweep_points(field_counts, function, extent);
}

template <Real T>
void Pipeline<T>::visit_points(int fields, Range planes, const PointFunction<T>& function) {
  const FieldCounts field_counts{.to_points = fields, .exact = true};
  if (device_) return gpu::sweep_planes_on_host(*device_, field_counts, function, planes);
  engine_->sweep_points(field_counts, function, Extent::whole_rows, planes);
}

template class Pipeline<float>;
template class Pipeline<double>;

}  // namespace whorl::fft
