#include "fftcore/src/execution/point_array.hpp"

#include <vector>

namespace whorl::fft::exec {

template <Real T>
PointArray<T>::PointArray(Pipeline<T>& pipeline, const Box& box, int fields)
    : pipeline_(&pipeline), box_(box), fields_(fields) {
  if (!pipeline.device()) {
    const Index tiles = divide_up(box[1].size(), PointTile<T>::kRows) * box[2].size();
    on_host_ = Buffer<T>(fields_ * tiles * box[0].size());
    const Decomposition& decomposition = pipeline.decomposition();
    stack_ = decomposition.stacked_planes();
    if (stack_ > 1) folded_ = Buffer<T>(fields_ * divide_up(tiles, stack_) * box[0].size());
    if (const std::optional<Fold>& fold = decomposition.fold()) {
      const Range rows = decomposition.fold_row_partition()[pipeline.communicator().rank()];
      first_folded_row_ = rows.begin;
      folded_ = Buffer<T>(fields_ * divide_up(rows.size(), PointTile<T>::kRows) * fold->row_length);
    }
    return;
  }
  const Plan& plan = pipeline.device()->plan();
  const Range planes = box[plan.grid().column_axis()];
  first_plane_ = planes.begin;
  tile_planes_ = plan.tiling().tile_planes();
  const Index points = divide_up(planes.size(), tile_planes_) * tile_planes_ *
                       plan.tiling().rows_of(box).size() * box[0].size();
  // Each value is read once in a sweep, so a streamed grid's kernels fetch them over the bus.
  on_device_ = gpu::Memory(fields_ * points * Index{sizeof(T)},
                           plan.streams() ? gpu::MemoryKind::pinned : gpu::MemoryKind::device);
}

template <Real T>
T* PointArray<T>::start_of(const PointTile<T>& tile) const {
  constexpr Index kRows = PointTile<T>::kRows;
  const Index plane = tile.z - box_[2].begin;
  const Index number =
      tile.is_folded()
          ? plane / stack_ + (tile.y.begin - first_folded_row_) / kRows
          : plane * divide_up(box_[1].size(), kRows) + (tile.y.begin - box_[1].begin) / kRows;
  return reinterpret_cast<T*>((tile.is_folded() ? folded_ : on_host_).data()) +
         number * fields_ * cpu_stride(tile);
}

template <Real T>
T* PointArray<T>::start_of(const gpu::PlaneTile<T>& tile) const {
  return on_device_.as<T>() +
         (tile.planes.begin - first_plane_) / tile_planes_ * fields_ * tile.order.values();
}

template <Real T>
void PointArray<T>::assign(int field, std::span<const double> dense) {
  const Index nx = box_[0].size();
  if (gpu::DevicePipeline<T>* const device = pipeline_->device()) {
    return device->sweep_planes({}, [&](gpu::PlaneTile<T> tile) {
      const auto first = dense.begin() + (tile.planes.begin - first_plane_) * tile.order.rows * nx;
      const std::vector<T> points(first, first + tile.planes.size() * tile.order.rows * nx);
      tile.outputs = start_of(tile);
      device->write_output(tile, field, points.data());
    });
  }
  const auto fill = [&](const PointTile<T>& tile) {
    T* const values = start_of(tile) + field * cpu_stride(tile) + tile.first;
    for (Index i = 0; i < tile.size(); ++i) {
      const auto [x, y, z] = tile.position(i);
      const Index row =
          tile.fold > 0 ? 0 : (z - box_[2].begin) * box_[1].size() + y - box_[1].begin;
      values[i] = static_cast<T>(dense[row * nx + x]);
    }
  };
  pipeline_->sweep_planes({}, fill);
  const Decomposition& decomposition = pipeline_->decomposition();
  std::vector<double> whole_line;
  if (decomposition.distributes_line()) {
    // Only the first rank has any values, so the sum gives them to all.
    whole_line.assign(dense.begin(), dense.end());
    whole_line.resize(nx);
    pipeline_->communicator().sum(whole_line);
    dense = whole_line;
  }
  if (decomposition.fold() || stack_ > 1) pipeline_->sweep_planes({}, fill, Extent::folded);
}

template class PointArray<float>;
template class PointArray<double>;

}  // namespace whorl::fft::exec
