#include "fftcore/src/api/gpu_dense_sweeps.hpp"

#include "fftcore/src/gpu/sweeps/host_bridge.hpp"

namespace whorl::fft::detail {

template <class T>
GpuDenseSweeps<T>::GpuDenseSweeps(const Communicator& communicator, const Plan& plan, Order order,
                                  Index batch, const FieldParities& parities)
    : DenseSweeps<T>(communicator, plan, order, parities),
      pipeline_(communicator, plan),
      batch_(batch) {}

template <class T>
Index GpuDenseSweeps<T>::point_scalars() const {
  return this->distribution().points().size() * (this->grid().is_real() ? 1 : 2);
}

template <class T>
T* GpuDenseSweeps<T>::in_array(T* points, int field, const gpu::PlaneTile<T>& tile) const {
  const Range planes = this->distribution().points().box[this->grid().column_axis()];
  return points + field * point_scalars() +
         (tile.planes.begin - planes.begin) * (point_scalars() / planes.size());
}

template <class T>
auto GpuDenseSweeps<T>::in_array(T* modes, int field, const gpu::LineTile<T>& tile) -> Mode* {
  const Plan& plan = pipeline_.plan();
  return reinterpret_cast<Mode*>(modes) + field * this->held_modes().size() +
         tile.number * plan.tiling().tile_lines() * plan.decomposition().column_length();
}

template <class T>
void GpuDenseSweeps<T>::load_points(T* points, int fields) {
  communicator().together([&] {
    pipeline_.sweep_planes(this->sent_to_modes(fields), [&](const gpu::PlaneTile<T>& tile) {
      for (int f = 0; f < fields; ++f) pipeline_.write_output(tile, f, in_array(points, f, tile));
    });
  });
}

template <class T>
void GpuDenseSweeps<T>::store_points(T* points, int fields) {
  communicator().together([&] {
    pipeline_.sweep_planes({.to_points = fields}, [&](const gpu::PlaneTile<T>& tile) {
      for (int f = 0; f < fields; ++f) pipeline_.read_input(tile, f, in_array(points, f, tile));
    });
  });
}

template <class T>
void GpuDenseSweeps<T>::store_held_modes(T* modes, int fields) {
  communicator().together([&] {
    pipeline_.sweep_columns({.to_modes = fields}, [&](const gpu::LineTile<T>& tile) {
      for (int f = 0; f < fields; ++f) pipeline_.read_arriving(tile, f, in_array(modes, f, tile));
    });
  });
}

template <class T>
void GpuDenseSweeps<T>::load_held_modes(T* modes, int fields) {
  communicator().together([&] {
    pipeline_.sweep_columns(this->sent_to_points(fields), [&](const gpu::LineTile<T>& tile) {
      for (int f = 0; f < fields; ++f) pipeline_.write_leaving(tile, f, in_array(modes, f, tile));
    });
  });
}

template <class T>
void GpuDenseSweeps<T>::sweep_planes(FieldCounts field_counts, const PointFunction<T>& function) {
  gpu::sweep_planes_on_host(pipeline_, field_counts, function);
}

template <class T>
void GpuDenseSweeps<T>::transform_lines(T* points, T* modes, bool forward) {
  for (Index line = 0; line < batch_; ++line) {
    T* const its_points = points + line * point_scalars();
    T* const its_modes = modes + line * 2 * this->distribution().modes().size();
    forward ? load_points(its_points, 1) : this->load_modes(its_modes, 1);
    forward ? this->store_modes(its_modes, 1) : store_points(its_points, 1);
  }
}

template class GpuDenseSweeps<float>;
template class GpuDenseSweeps<double>;

}  // namespace whorl::fft::detail
