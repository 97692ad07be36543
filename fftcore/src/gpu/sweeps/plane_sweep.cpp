#include "fftcore/src/gpu/sweeps/plane_sweep.hpp"

namespace whorl::fft::gpu {

template <Real T>
PlaneSweep<T>::PencilTranspose::PencilTranspose(SweepContext<T>& context, int fields, Index bytes)
    : exchange(context.streams, context.process_row, context.plan, bytes, MemoryKind::device) {
  for (ComplexBuffer<T>& buffer : all_rows)
    buffer = {context.streams.compute, fields, context.sizes.place_tile};
  for (ComplexBuffer<T>& buffer : all_places)
    buffer = {context.streams.compute, fields, context.sizes.padded_point_tile};
}

template <Real T>
PlaneSweep<T>::PlaneSweep(SweepContext<T>& context)
    : context_(context),
      sizes_(context.sizes),
      ffts_(context),
      inputs_(context.streams.compute, context.plan.capacity().most(), sizes_.padded_point_tile),
      outputs_(context.streams.compute, context.plan.capacity().to_modes, sizes_.point_tile),
      padded_(context.streams.compute, sizes_.shares_planes ? 0 : context.plan.capacity().to_points,
              sizes_.padded_point_tile) {
  if (!sizes_.shares_planes) return;
  to_points_.emplace(context, context.plan.capacity().to_points, sizes_.to_rows_bytes);
  to_modes_.emplace(context, context.plan.capacity().to_modes, sizes_.from_rows_bytes);
}

template <Real T>
void PlaneSweep<T>::check_ffts() const {
  if (to_points_) return ffts_.check(to_points_->all_rows[0], to_points_->all_places[0], inputs_);
  ffts_.check(padded_, padded_, inputs_);
}

template <Real T>
void PlaneSweep<T>::run(FieldCounts field_counts, const PlaneFunction<T>& function,
                        std::optional<Range> wanted) {
  context_.profile.begin_sweep(field_counts);
  context_.streams.attempt([&] { pad_for(field_counts.to_points); });
  std::vector<SweepTask<T>> tasks = sizes_.shares_planes ? pencil_tasks(field_counts, function)
                                                         : slab_tasks(field_counts, function);
  for (SweepTask<T>& task : tasks) {
    task.compute = [this, compute = task.compute](Index tile) {
      if (!planes_in(tile).empty()) compute(tile);
    };
  }
  if (context_.plan.streams() || field_counts.to_modes > 0)
    tasks.back().exchange = context_.exchange();
  tasks.back().peer_blocks = [&](Index tile) { return to_columns(tile, field_counts.to_modes); };
  run_pipelined<T>(context_.streams, tiles_with(wanted), tasks);
}

// On pencils, this includes the tiles that the rest of the process row wants.
template <Real T>
Range PlaneSweep<T>::tiles_with(std::optional<Range> wanted) const {
  const Tiling& tiling = context_.tiling;
  if (!wanted) return {0, tiling.plane_tiles()};
  const Range mine = tiling.planes(context_.rank);
  const Range planes = context_.process_row.hull(intersect(mine, *wanted));
  if (planes.empty()) return {};
  return {(planes.begin - mine.begin) / tiling.tile_planes(),
          divide_up(planes.end - mine.begin, tiling.tile_planes())};
}

template <Real T>
MatrixView<T> PlaneSweep<T>::held(Index tile) const {
  return context_.by_plane().from(tile * context_.tiling.tile_planes(), 0);
}

template <Real T>
MatrixView<T> PlaneSweep<T>::source(Index tile, int fields) {
  if (!context_.plan.streams()) return held(tile);
  context_.upload(held(tile), target(tile), fields, planes_in(tile).size(), sizes_.group_lines);
  return target(tile);
}

template <Real T>
MatrixView<T> PlaneSweep<T>::target(Index tile) const {
  return sizes_.uses_slots ? context_.slot(tile, sizes_.group_lines) : held(tile);
}

template <Real T>
PlaneModes<T> PlaneSweep<T>::modes(const MatrixView<T>& matrix, Index tile) const {
  return {matrix, planes_in(tile).size(), context_.group_lines.on_device()};
}

template <Real T>
void PlaneSweep<T>::pad_for(int fields) {
  if (fields == 0 || fields == padded_fields_) return;
  padded_fields_ = 0;
  if (to_points_) {
    for (const ComplexBuffer<T>& buffer : to_points_->all_places)
      ffts_.clear_pruned(fields, buffer.field(0));
  } else {
    ffts_.clear_pruned(fields, padded_.field(0));
  }
  padded_fields_ = fields;
}

template <Real T>
void PlaneSweep<T>::apply(Index tile, FieldCounts field_counts,
                          const PlaneFunction<T>& function) const {
  if (sizes_.rows == 0) return;
  const Index elements = (field_counts.to_points + field_counts.to_modes) * sizes_.point_tile;
  context_.profile.time("point kernels", elements * sizes_.element_bytes, [&] {
    function({reinterpret_cast<const T*>(inputs_.field(0)),
              reinterpret_cast<T*>(outputs_.field(0)),
              {sizes_.nx, sizes_.rows, sizes_.layers},
              planes_in(tile)});
  });
}

template <Real T>
std::vector<SweepTask<T>> PlaneSweep<T>::slab_tasks(FieldCounts field_counts,
                                                    const PlaneFunction<T>& function) {
  const auto there_and_back = [this, field_counts, &function](Index tile) {
    ffts_.to_rows(field_counts.to_points, modes(source(tile, field_counts.to_points), tile),
                  padded_.field(0));
    ffts_.to_points(field_counts.to_points, padded_.field(0), inputs_.field(0));
    apply(tile, field_counts, function);
    ffts_.from_points(field_counts.to_modes, outputs_.field(0), inputs_.field(0));
    ffts_.from_rows(field_counts.to_modes, inputs_.field(0), modes(target(tile), tile));
  };
  return {{there_and_back, nullptr, {}}};
}

template <Real T>
std::vector<SweepTask<T>> PlaneSweep<T>::pencil_tasks(FieldCounts field_counts,
                                                      const PlaneFunction<T>& function) {
  PencilTranspose& there = to_points_.value();
  PencilTranspose& back = to_modes_.value();
  const auto first = [this, field_counts, &there](Index tile) {
    ffts_.to_rows(field_counts.to_points, modes(source(tile, field_counts.to_points), tile),
                  there.all_rows[tile % 2].field(0));
  };
  const auto middle = [this, field_counts, &function, &there, &back](Index tile) {
    ffts_.to_points(field_counts.to_points, there.all_places[tile % 2].field(0), inputs_.field(0));
    apply(tile, field_counts, function);
    ffts_.from_points(field_counts.to_modes, outputs_.field(0), back.all_places[tile % 2].field(0));
  };
  const auto last = [this, field_counts, &back](Index tile) {
    ffts_.from_rows(field_counts.to_modes, back.all_rows[tile % 2].field(0),
                    modes(target(tile), tile));
  };
  const auto across = [this](const PencilTranspose& transpose, int fields, Direction direction) {
    return [this, &transpose, fields, direction](Index tile) {
      return across_rows(transpose, tile, fields, direction);
    };
  };
  return {{first, &there.exchange, across(there, field_counts.to_points, Direction::to_points)},
          {middle, &back.exchange, across(back, field_counts.to_modes, Direction::to_modes)},
          {last, nullptr, {}}};
}

template <Real T>
BlocksByPeer<T> PlaneSweep<T>::to_columns(Index tile, int fields) const {
  const std::vector<Index>& firsts = context_.group_lines.firsts;
  BlocksByPeer<T> peer_blocks(context_.process_column.size());
  for (std::size_t i = 0; i < peer_blocks.size(); ++i) {
    const Range planes = context_.tiling.planes_in(context_.process_column_ranks[i], tile);
    peer_blocks[i].sends.push_back(
        {target(tile), fields, {0, planes_in(tile).size()}, {firsts[i], firsts[i + 1]}});
    peer_blocks[i].receives.push_back({context_.by_line(), fields, planes, {0, sizes_.lines}});
  }
  return peer_blocks;
}

// Here a matrix row is one layer of one field at one x place, and the matrix columns are the y
// points.
template <Real T>
BlocksByPeer<T> PlaneSweep<T>::across_rows(const PencilTranspose& transpose, Index tile, int fields,
                                           Direction direction) const {
  const Decomposition& decomposition = context_.plan.decomposition();
  const auto rows_at = [each = fields * sizes_.layers](Range places) {
    return Range{places.begin * each, places.end * each};
  };
  const MatrixView<T> all_rows = transpose.all_rows[tile % 2].matrix(sizes_.ny);
  const MatrixView<T> all_places = transpose.all_places[tile % 2].matrix(sizes_.rows);
  const Index positives = x_places(decomposition, context_.rank)[0].size();
  BlocksByPeer<T> peer_blocks(context_.process_row.size());
  for (int i = 0; i < context_.process_row.size() && !planes_in(tile).empty(); ++i) {
    const int peer = context_.rank - context_.process_row.rank() + i;
    PeerBlocks<T>& for_peer = peer_blocks[i];
    for (const Range places : {Range{0, positives}, {positives, sizes_.places}})
      for_peer.sends.push_back({all_rows, 1, rows_at(places), decomposition.point_box(peer)[1]});
    for (const Range places : x_places(decomposition, peer))
      for_peer.receives.push_back({all_places, 1, rows_at(places), {0, sizes_.rows}});
    if (direction == Direction::to_modes) for_peer.sends.swap(for_peer.receives);
  }
  return peer_blocks;
}

template class PlaneSweep<float>;
template class PlaneSweep<double>;

}  // namespace whorl::fft::gpu
