#include "fftcore/src/cpu/slab_worker.hpp"

namespace whorl::fft {

template <Real T>
SlabWorker<T>::SlabWorker(const Plan& plan, const Transpose<T>& transpose, Index row_effort,
                          int thread)
    : thread_(thread), row_effort_(row_effort), y_transformer_(plan, transpose), plane_(plan) {}

template <Real T>
void SlabWorker<T>::prefetch_tile(const AxisTransforms<T>& along_y, Index tile) {
  // A smaller plane stays in cache, so prefetching would cost more than it saves.
  constexpr Index kLargePlane = (Index{2} << 20U) / kPackBytes;
  const FieldCounts& field_counts = along_y.field_counts;
  const PlaneLayout& layout = plane_.layout();
  queue_.clear();
  if (tile == layout.tiles || layout.packs() < kLargePlane) return;
  queue_.push(plane_.start_of(tile), field_counts.most() * layout.field_stride * kPackBytes);
  queue_.spread_over((field_counts.to_points + field_counts.to_modes) * row_effort_);
}

template <Real T>
void SlabWorker<T>::run(const AxisTransforms<T>& along_y, const RowFunction<T>& function,
                        Range planes, TileScheduler& scheduler) {
  const PlaneLayout& layout = plane_.layout();
  while (const std::optional<Index> plane = scheduler.take(thread_)) {
    const Index z = planes.begin + *plane;
    for (Index block = 0; along_y.field_counts.to_points > 0 && block < layout.blocks; ++block) {
      y_transformer_.to_points(along_y, z, block, plane_.column(block));
      scheduler.keep_messages_moving(thread_);
    }
    for (Index tile = 0; tile < layout.tiles; ++tile) {
      prefetch_tile(along_y, tile + 1);
      function(plane_.tile(tile, thread_, z, queue_));
      scheduler.keep_messages_moving(thread_);
    }
    for (Index block = 0; along_y.field_counts.to_modes > 0 && block < layout.blocks; ++block) {
      y_transformer_.to_modes(along_y, z, block, plane_.column(block));
      scheduler.keep_messages_moving(thread_);
    }
  }
}

template class SlabWorker<float>;
template class SlabWorker<double>;

}  // namespace whorl::fft
