#include "fftcore/src/cpu/column_worker.hpp"

#include "fftcore/src/kernels/pack_arithmetic.hpp"
#include "fftcore/src/plan/scratch_sizes.hpp"

namespace whorl::fft {
namespace {

/// Zeroes the lanes, from the x mode `first` on, that a field does not use. Each has picked up the
/// rounding errors of the lane that it was paired with. Those would return to that lane, and a
/// checkpoint does not hold them, so a restart would not be exact.
template <Real T>
void clear_unused_lanes(const Grid& grid, Index first, std::span<const Parity> parities,
                        ColumnView<T> column) {
  const Index length = grid.modes(grid.column_axis());
  for (int f = 0; f < std::ssize(parities); ++f) {
    const Range used = grid.used_modes(0, parities[f]);
    if (used.begin <= first && first + kLanes<T> <= used.end) continue;
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      if (used.contains(first + lane)) continue;
      for (Pack<T>& pack : std::span(column.field(f), length)) pack.re[lane] = pack.im[lane] = 0;
    }
  }
}

}  // namespace

template <Real T>
ColumnWorker<T>::ColumnWorker(const Plan& plan, const Transpose<T>& transpose, int rank, int thread)
    : transpose_(transpose),
      decomposition_(plan.decomposition()),
      rank_(rank),
      thread_(thread),
      columns_(decomposition_.columns(rank)),
      has_pairs_(plan.grid().has_walls(0)),
      lines_(decomposition_.pairs_y_modes() ? 2 : 1),
      scratch_(column_scratch_packs(plan)),
      arriving_(plan, scratch_.data(), plan.capacity().to_modes),
      leaving_(plan, arriving_.column(has_pairs_ ? 2 : 1).data, plan.capacity().to_points),
      transformer_(plan.grid(), plan.grid().column_axis()),
      accessor_(plan, plan.grid().points(plan.grid().column_axis())) {
  if (packed_column_packs(plan) > 0) packed_.emplace(plan);
}

// A column has the reach of its first lane, so its other lanes extend a little beyond the sphere.
// This zeroes those modes.
template <Real T>
void ColumnWorker<T>::clip_to_sphere(const Box& box, int fields) const {
  const ColumnView<T> modes = arriving_.column(0);
  const Index longest = decomposition_.column_reach(box);
  for (Index lane = 1; lane < box[0].size(); ++lane) {
    const Index x = box[0].begin + lane;
    const Index reach = decomposition_.column_reach({Range{x, x + 1}, box[1], box[2]});
    for (int f = 0; f < fields; ++f) {
      for (Index i = reach + 1; i <= 2 * longest - std::max<Index>(reach, 0); ++i)
        modes.field(f)[i].re[lane] = modes.field(f)[i].im[lane] = 0;
    }
  }
}

template <Real T>
void ColumnWorker<T>::clear_empty_lanes(int fields) const {
  const auto used = static_cast<int>(decomposition_.grid().modes(0) % kLanes<T>);
  for (int f = 0; f < fields; ++f)
    clear_lanes_beyond(used,
                       std::span(arriving_.column(0).field(f), decomposition_.column_length()));
}

template <Real T>
auto ColumnWorker<T>::take(Range chunk, TileScheduler& scheduler) const -> std::optional<Tile> {
  const Range owned = transpose_.layout().owned(Side::columns);
  while (const std::optional<Index> tile = scheduler.take(thread_)) {
    const Index batch = *tile * lines_ / chunk.size();
    const Index index = chunk.begin + *tile * lines_ % chunk.size();
    if (batch >= transpose_.layout().active_entries(index)) continue;
    const Index place = index - owned.begin;
    if (!has_pairs_) return Tile{index, batch, {batch * owned.size() + place}, 1};
    const bool is_3d = decomposition_.grid().dimensions() == 3;
    const Index step = is_3d ? owned.size() / lines_ : 1;
    const Index first = is_3d ? 2 * batch * step + place / lines_ : 2 * place;
    return Tile{index, batch, {first, first + step}, first + step < columns_ ? 2 : 1};
  }
  return std::nullopt;
}

template <Real T>
void ColumnWorker<T>::run(const ColumnSweepArguments<T>& arguments, Range chunk,
                          TileScheduler& scheduler) {
  const FieldCounts& field_counts = arguments.transforms.field_counts;
  was_partial_ = false;
  for (std::optional<Tile> next = take(chunk, scheduler); next;) {
    const Tile tile = *next;
    next = take(chunk, scheduler);
    if (field_counts.most() > 0) prefetch(arguments, tile, next.value_or(tile));
    const AxisTransforms<T> transforms = arguments.transforms.of_block(block_of(tile));
    if (field_counts.to_modes > 0) receive(transforms, tile);
    for (int i = 0; i < tile.count; ++i)
      arguments.function({tile.columns[i], thread_, arriving_.column(i), leaving_.column(i)});
    if (field_counts.to_points > 0) send(transforms, tile);
  }
}

// Queues the memory in the order in which it will be needed.
template <Real T>
void ColumnWorker<T>::prefetch(const ColumnSweepArguments<T>& arguments, const Tile& tile,
                               const Tile& next) {
  const FieldCounts& field_counts = arguments.transforms.field_counts;
  queue_.clear();
  // A longer column would be out of the cache again before it is used, and the columns of a small
  // grid never leave it.
  const Index packs = field_counts.most() * arguments.transforms.to_points.length();
  if (packs > kPacksInCache || packs * columns_ <= kPacksInCache) return;
  for (int i = 0; arguments.prefetch && i < tile.count; ++i)
    arguments.prefetch(tile.columns[i], next.columns[std::min(i, next.count - 1)], queue_);
  for (Index index = next.index; index < next.index + lines_; ++index) {
    if (field_counts.to_modes > 0) {
      transpose_.for_each_source(Side::columns, index, next.batch,
                                 prefetch_into(queue_, field_counts.to_modes));
    } else {
      transpose_.for_each_target(index, next.batch, prefetch_into(queue_, field_counts.to_points));
    }
  }
  queue_.spread_over(lines_ * (field_counts.to_modes * arguments.transforms.to_modes.effort() +
                               field_counts.to_points * arguments.transforms.to_points.effort()));
}

template <Real T>
void ColumnWorker<T>::receive(const AxisTransforms<T>& transforms, const Tile& tile) {
  const int fields = transforms.field_counts.to_modes;
  const bool spherical = decomposition_.grid().is_spherical();
  const Box box = spherical ? decomposition_.column_box(rank_, tile.columns[0]) : Box{};
  if (spherical) arriving_.set_reach(decomposition_.column_reach(box));
  const bool is_partial = block_of(tile) == transforms.partial_block;
  for (int line = 0; line < lines_; ++line) {
    const PackTable<T> points{
        accessor_.read(transpose_, Side::columns, tile.index + line, tile.batch).data()};
    if (is_partial && packed_) {
      packed_->to_modes(fields, points, arriving_.line(0), arriving_.column(0),
                        decomposition_.column_length());
    } else {
      transformer_.to_modes(transforms, {points, 1}, arriving_.line(line), queue_);
    }
  }
  // The lanes that a partial transform skips stay clear until another block uses them.
  if (!std::exchange(was_partial_, is_partial) && is_partial && !packed_) clear_empty_lanes(fields);
  if (spherical) clip_to_sphere(box, fields);
  if (!has_pairs_) return;
  const auto parities = std::span(transforms.parities.to_modes).first(fields);
  arriving_.separate(parities, tile.index / lines_);
  for (int i = 0; i < tile.count; ++i) {
    const Index first = decomposition_.column_box(rank_, tile.columns[i])[0].begin;
    clear_unused_lanes(decomposition_.grid(), first, parities, arriving_.column(i));
  }
}

template <Real T>
void ColumnWorker<T>::send(const AxisTransforms<T>& transforms, const Tile& tile) {
  const int fields = transforms.field_counts.to_points;
  if (decomposition_.grid().is_spherical()) {
    leaving_.set_reach(
        decomposition_.column_reach(decomposition_.column_box(rank_, tile.columns[0])));
  }
  if (has_pairs_) {
    const ColumnView<T> second = leaving_.column(1);
    if (tile.count == 1) std::fill(second.field(0), second.field(fields), Pack<T>{});
    leaving_.combine(std::span(transforms.parities.to_points).first(fields), tile.index / lines_);
  }
  for (int line = 0; line < lines_; ++line) {
    const PackTable<T> points{accessor_.write(transpose_, tile.index + line, tile.batch).data()};
    if (block_of(tile) == transforms.partial_block && packed_) {
      packed_->to_points(fields, leaving_.line(0), leaving_.column(0),
                         decomposition_.column_length(), points);
    } else {
      transformer_.to_points(transforms, leaving_.line(line), {points, 1}, queue_);
    }
    accessor_.deliver(transpose_, tile.index + line, tile.batch);
  }
}

template class ColumnWorker<float>;
template class ColumnWorker<double>;

}  // namespace whorl::fft
