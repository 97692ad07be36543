#include "fftcore/src/cpu/slab_worker.hpp"

namespace whorl::fft {

template <Real T>
SlabWorker<T>::SlabWorker(const Plan& plan, const Transpose<T>& transpose, Index row_effort,
                          int thread)
    : thread_(thread),
      row_effort_(row_effort),
      layout_(plan),
      y_transformer_(plan, transpose),
      plane_(layout_.packs()) {
  for (Index y = 0; y < layout_.rows; ++y)
    points_.push_back(plane_.data() + y / kRows * layout_.tile_stride + y % kRows);
  const Index last_row = (layout_.rows - 1) % kRows;
  for (Index i = 0; i < layout_.field_stride; ++i) {
    tile_rows_.push_back(plane_.data() + i);
    last_tile_rows_.push_back(plane_.data() + i - i % kRows + std::min(i % kRows, last_row));
  }
}

template <Real T>
void SlabWorker<T>::prefetch_tile(const AxisTransforms<T>& along_y, Index tile) {
  // A smaller plane stays in cache, so prefetching would cost more than it saves.
  constexpr Index kLargePlane = (Index{2} << 20U) / kPackBytes;
  const FieldCounts& field_counts = along_y.field_counts;
  queue_.clear();
  if (tile == layout_.tiles || layout_.packs() < kLargePlane) return;
  queue_.push(plane_.data() + tile * layout_.tile_stride,
              field_counts.most() * layout_.field_stride * kPackBytes);
  queue_.spread_over((field_counts.to_points + field_counts.to_modes) * row_effort_);
}

template <Real T>
void SlabWorker<T>::run(const AxisTransforms<T>& along_y, const RowFunction<T>& function,
                        Range planes, TileScheduler& scheduler) {
  const auto line = [&](Index block) {
    return FieldTable<T>{{points_.data(), block * kRows}, layout_.field_stride};
  };
  while (const std::optional<Index> plane = scheduler.take(thread_)) {
    const Index z = planes.begin + *plane;
    for (Index block = 0; along_y.field_counts.to_points > 0 && block < layout_.blocks; ++block) {
      y_transformer_.to_points(along_y, z, block, line(block));
      scheduler.keep_messages_moving(thread_);
    }
    for (Index tile = 0; tile < layout_.tiles; ++tile) {
      const Index offset = tile * layout_.tile_stride;
      prefetch_tile(along_y, tile + 1);
      function(
          {.thread = thread_,
           .sources = {(tile + 1 == layout_.tiles ? last_tile_rows_ : tile_rows_).data(), offset},
           .targets = {tile_rows_.data(), offset},
           .field_stride = layout_.field_stride,
           .y = {tile * kRows, std::min(layout_.rows, (tile + 1) * kRows)},
           .z = z,
           .queue = queue_});
      scheduler.keep_messages_moving(thread_);
    }
    for (Index block = 0; along_y.field_counts.to_modes > 0 && block < layout_.blocks; ++block) {
      y_transformer_.to_modes(along_y, z, block, line(block));
      scheduler.keep_messages_moving(thread_);
    }
  }
}

template class SlabWorker<float>;
template class SlabWorker<double>;

}  // namespace whorl::fft
