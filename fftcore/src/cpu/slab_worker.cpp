#include "fftcore/src/cpu/slab_worker.hpp"

namespace whorl::fft {

template <Real T>
SlabWorker<T>::SlabWorker(const Plan& plan, const Transpose<T>& transpose, Index row_effort,
                          int thread)
    : transpose_(transpose),
      thread_(thread),
      row_effort_(row_effort),
      y_transformer_(plan, transpose),
      plane_(plan) {}

// Queues the next tile or, after the last, the first block of the next planes.
template <Real T>
void SlabWorker<T>::prefetch_after(const AxisTransforms<T>& along_y, Index tile,
                                   Range next_planes) {
  const FieldCounts& field_counts = along_y.field_counts;
  const PlaneLayout& layout = plane_.layout();
  queue_.clear();
  if (tile + 1 == layout.tiles) {
    for (Index z = next_planes.begin; z < next_planes.end && field_counts.to_points > 0; ++z)
      transpose_.for_each_source(Side::planes, z, 0, prefetch_into(queue_, field_counts.most()));
  } else if (layout.packs() >= kPacksInCache) {
    // A smaller plane stays in cache, so prefetching would cost more than it saves.
    queue_.push(plane_.start_of(tile + 1), field_counts.most() * layout.field_stride * kPackBytes);
  }
  queue_.spread_over((field_counts.to_points + field_counts.to_modes) * row_effort_);
}

template <Real T>
void SlabWorker<T>::run(const AxisTransforms<T>& along_y, const RowFunction<T>& function,
                        Range planes, Index stack, TileScheduler& scheduler) {
  const PlaneLayout& layout = plane_.layout();
  while (const std::optional<Index> number = scheduler.take(thread_)) {
    const Index first = planes.begin + *number * stack;
    const Index count = std::min(stack, planes.end - first);
    const auto for_each_column = [&](auto transform) {
      for (Index plane = 0; plane < count; ++plane) {
        for (Index block = 0; block < layout.blocks; ++block) {
          (y_transformer_.*transform)(along_y, first + plane, block, plane_.column(block, plane));
          scheduler.keep_messages_moving(thread_);
        }
      }
    };
    plane_.set_planes(count);
    if (along_y.field_counts.to_points > 0) for_each_column(&YTransformer<T>::to_points);
    for (Index tile = 0; tile < layout.tiles; ++tile) {
      prefetch_after(along_y, tile, intersect(planes, {first + stack, first + 2 * stack}));
      RowTile<T> rows = plane_.tile(tile, thread_, first, queue_);
      rows.plane_rows = stack > 1 ? layout.rows : 0;
      function(rows);
      scheduler.keep_messages_moving(thread_);
    }
    if (along_y.field_counts.to_modes > 0) for_each_column(&YTransformer<T>::to_modes);
  }
}

template class SlabWorker<float>;
template class SlabWorker<double>;

}  // namespace whorl::fft
