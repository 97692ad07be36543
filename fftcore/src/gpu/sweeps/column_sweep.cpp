#include "fftcore/src/gpu/sweeps/column_sweep.hpp"

#include "fftcore/src/gpu/sweeps/device_modes.hpp"

namespace whorl::fft::gpu {
namespace {

// The lines are adjacent in memory, so cuFFT's strides also do the local transpose. The buffers
// have room for more fields than a call may carry. cuFFT may overwrite that room, whose contents
// are never needed again.
template <Real T>
const BatchedFft& add_column_fft(SweepContext<T>& context, Direction direction, int room) {
  const Index width = context.tiling.tile_lines();
  const Spacing in_buffer{context.plan.capacity().most() * width, 1};
  const Spacing in_tile{room * width, 1};
  return context.ffts.add(direction, room, [&](Index fields) {
    return FftBatch{context.sizes.length, context.sizes.lines > 0 ? fields * width : 0,
                    direction == Direction::to_modes ? in_buffer : in_tile,
                    direction == Direction::to_modes ? in_tile : in_buffer};
  });
}

template <Real T>
const DeviceModes<T>& on_device(const ModeStore<T>* store) {
  return dynamic_cast<const DeviceModes<T>&>(*store);
}

}  // namespace

template <Real T>
ColumnSweep<T>::ColumnSweep(SweepContext<T>& context)
    : context_(context),
      width_(context.tiling.tile_lines()),
      arriving_(context.streams.compute, context.plan.capacity().to_modes,
                context.sizes.padded_line_tile),
      leaving_(context.streams.compute, context.plan.capacity().to_points,
               context.sizes.padded_line_tile),
      to_modes_(add_column_fft(context, Direction::to_modes, context.plan.capacity().to_modes)),
      to_points_(add_column_fft(context, Direction::to_points, context.plan.capacity().to_points)) {
}

template <Real T>
void ColumnSweep<T>::check_ffts() const {
  const MatrixView<T> out = context_.sizes.uses_slots ? slot(0) : context_.by_line();
  to_points_.require_input_to_survive({leaving_.field(0), leaving_.bytes()}, leaving_.field(0),
                                      out.first);
}

template <Real T>
void ColumnSweep<T>::run(FieldCounts field_counts, const LineFunction<T>& function,
                         const StreamedArrays<T>& streamed_arrays) {
  const bool streamed = context_.plan.streams();
  context_.profile.begin_sweep(field_counts);
  if (streamed) context_.begin_uploads();
  const SweepTask<T> task{
      [&](Index tile) { compute(tile, field_counts, function, streamed_arrays); },
      streamed || field_counts.to_points > 0 ? context_.exchange() : nullptr,
      [&](Index tile) { return peer_blocks(tile, field_counts.to_points, streamed_arrays); }};
  run_pipelined<T>(context_.streams, {0, context_.tiling.line_tiles()}, {&task, 1});
}

template <Real T>
void ColumnSweep<T>::compute(Index tile, FieldCounts field_counts, const LineFunction<T>& function,
                             const StreamedArrays<T>& streamed_arrays) {
  const DeviceSizes& sizes = context_.sizes;
  const Range lines = context_.tiling.lines_in(context_.rank, tile);
  if (lines.empty()) return;
  const MatrixView<T> held = context_.by_line().from(0, lines.begin);
  if (context_.plan.streams()) {
    for (const ModeStore<T>* store : streamed_arrays.stores)
      context_.streams.upload.copy(on_device(store).in_storage(tile).rect(0),
                                   on_device(store).in_slot(tile).rect(0));
    context_.upload(held, slot(tile), field_counts.to_modes, sizes.length, lines.size());
  }
  const int axis = context_.plan.grid().column_axis();
  const Index fft_bytes = 2 * sizes.line_tile * sizes.element_bytes;
  context_.profile.time("column transforms", field_counts.to_modes * fft_bytes, [&] {
    context_.axis_ffts.run(to_modes_, axis, width_, field_counts.to_modes,
                           (context_.plan.streams() ? slot(tile) : held).first, arriving_.field(0));
  });

  Index touched = field_counts.to_modes + field_counts.to_points;
  for (const ModeStore<T>* store : streamed_arrays.stores) touched += store->fields();
  context_.profile.time("mode kernels", touched * sizes.mode_tile * sizes.element_bytes, [&] {
    // The previous tile may have left modes that are outside the sphere for this tile's lines.
    if (context_.plan.grid().is_spherical() && field_counts.to_points > 0)
      context_.streams.compute.clear(leaving_.field(0), leaving_.bytes());
    function({tile, context_.lines_on_device.template as<Line>() + lines.begin,
              arriving_.interleaved_view(width_), leaving_.interleaved_view(width_)});
  });

  context_.profile.time("column transforms", field_counts.to_points * fft_bytes, [&] {
    context_.axis_ffts.run(to_points_, axis, width_, field_counts.to_points, leaving_.field(0),
                           (sizes.uses_slots ? slot(tile) : held).first);
  });
}

template <Real T>
BlocksByPeer<T> ColumnSweep<T>::peer_blocks(Index tile, int fields,
                                            const StreamedArrays<T>& streamed_arrays) const {
  const Tiling& tiling = context_.tiling;
  const Index count = tiling.lines_in(context_.rank, tile).size();
  BlocksByPeer<T> peer_blocks(context_.process_column.size());
  for (std::size_t i = 0; i < peer_blocks.size(); ++i) {
    const int peer = context_.process_column_ranks[i];
    peer_blocks[i].sends.push_back({slot(tile), fields, tiling.planes(peer), {0, count}});
    peer_blocks[i].receives.push_back({context_.by_plane().from(0, context_.group_lines.firsts[i]),
                                       fields,
                                       {0, context_.sizes.planes},
                                       tiling.lines_in(peer, tile)});
  }
  if (context_.plan.streams() && streamed_arrays.change && count > 0) {
    for (const ModeStore<T>* store : streamed_arrays.stores) {
      peer_blocks[context_.process_column.rank()].sends.push_back(on_device(store).in_slot(tile));
      peer_blocks[context_.process_column.rank()].receives.push_back(
          on_device(store).in_storage(tile));
    }
  }
  return peer_blocks;
}

template class ColumnSweep<float>;
template class ColumnSweep<double>;

}  // namespace whorl::fft::gpu
