#include "fftcore/src/cpu/engine.hpp"

#include <bit>
#include <stdexcept>

#include "fftcore/src/plan/scratch_sizes.hpp"

namespace whorl::fft {

template <Real T>
Engine<T>::Engine(const Communicator& communicator, const Plan& plan)
    : communicator_(communicator.split(0)),
      plan_(plan),
      scheduler_(plan.execution().threads, &progress_),
      main_comm_(communicator_, plan, TransposeKind::between_sweeps, 1) {
  if (plan.pencils())
    pencil_comm_.emplace(communicator_, plan, TransposeKind::within_planes, pencil_slots(plan));
  if (plan.decomposition().distributes_line()) {
    fold_column_comm_.emplace(communicator_, plan, TransposeKind::to_fold_columns, 1);
    fold_row_comm_.emplace(communicator_, plan, TransposeKind::to_fold_rows, 1);
  }
  communicator_.together([&] { allocate(); });
}

template <Real T>
void Engine<T>::make_transforms(int axis) {
  // Between walls, every mode of the FFT has a retained mode of the field among its aliases.
  const Grid& grid = plan_.grid();
  const Index highest = grid.has_walls(axis) ? grid.points(axis) : grid.highest_mode(axis);
  transforms_[axis] =
      make_line_transform<T>({grid.points(axis), highest}, plan_.execution().backend);
  if (const int lanes = partial_lanes(plan_); axis > 0 && lanes > 0) {
    partial_transforms_[axis] =
        make_line_transform<T>({grid.points(axis), highest, lanes}, plan_.execution().backend);
  }
  copiers_[axis] = make_line_copier<T>(grid.points(axis));
}

template <Real T>
void Engine<T>::allocate() {
  main_comm_.claim_pages();
  if (pencil_comm_) pencil_comm_->claim_pages();
  // A 1D grid has one row, which is left to the first thread of the first rank.
  const Decomposition& decomposition = plan_.decomposition();
  const int threads = plan_.execution().threads;
  const int with_rows = plan_.grid().dimensions() > 1 ? threads : communicator_.is_root() ? 1 : 0;
  for (int axis = with_rows > 0 ? 0 : 1; axis < 3; ++axis) make_transforms(axis);
  Transpose<T>& transpose = transpose_.emplace(main_comm_, 0, plan_, progress_);
  for (int slot = 0; pencil_comm_ && slot < pencil_slots(plan_); ++slot) {
    pencil_transposes_.emplace_back(*pencil_comm_, slot, plan_, progress_);
  }
  x_transformers_.resize(threads);
  for (int thread = 0; thread < with_rows; ++thread) {
    x_transformer(thread);
    if (has_whole_planes(plan_)) {
      slab_workers_.emplace_back(plan_, transpose, transforms_[0]->effort(), thread);
    } else {
      row_workers_.emplace_back(plan_, decomposition.blocks(), thread);
    }
    if (plan_.pencils()) pencil_workers_.emplace_back(plan_, transpose, thread);
  }
  if (decomposition.has_columns_along_x()) return allocate_line();
  for (int thread = 0; thread < threads; ++thread)
    column_workers_.emplace_back(plan_, transpose, communicator_.rank(), thread);
}

template <Real T>
void Engine<T>::allocate_line() {
  LineModes<T>& modes = line_modes_.emplace(plan_, communicator_.rank());
  if (fold_column_comm_ && fold_row_comm_) {
    distributed_line_.emplace(plan_, modes, parities_, *fold_column_comm_, *fold_row_comm_,
                              progress_);
  } else if (plan_.decomposition().fold() && communicator_.is_root()) {
    local_line_.emplace(plan_, modes, parities_);
  }
}

template <Real T>
XTransformer<T>& Engine<T>::x_transformer(int thread) {
  std::optional<XTransformer<T>>& own = x_transformers_[thread];
  return own ? *own : own.emplace(plan_, *transforms_[0], parities_);
}

template <Real T>
AxisTransforms<T> Engine<T>::axis_transforms(const Sweep& sweep, int axis) const {
  AxisTransforms<T> transforms{
      sweep.field_counts, sweep.only_move_to_points ? *copiers_[axis] : *transforms_[axis],
      sweep.only_move_to_modes ? *copiers_[axis] : *transforms_[axis], parities_};
  if (partial_transforms_[axis] && !sweep.only_move_to_points && !sweep.only_move_to_modes) {
    const Decomposition& parts = plan_.decomposition();
    const Range mine = parts.block_partition()[communicator_.rank() % parts.process_grid()[1]];
    transforms.partial = partial_transforms_[axis].get();
    transforms.partial_block = parts.blocks() - 1 - mine.begin;
  }
  return transforms;
}

template <Real T>
WireFormat Engine<T>::wire_format(const Sweep& sweep, Side sender, TransposeKind kind) const {
  const Transport transport =
      sweep.field_counts.exact ? Transport::native : plan_.execution().transport;
  if (sender == Side::columns) return {sweep.field_counts.to_points, transport};
  // XTransformer has already divided by all the points of the grid. The gain roughly undoes that
  // for the axes that are not yet transformed.
  const Grid& grid = plan_.grid();
  const Index unsummed =
      grid.points(grid.column_axis()) * (kind == TransposeKind::within_planes ? grid.points(1) : 1);
  const auto gain = static_cast<double>(std::bit_floor(static_cast<std::uint64_t>(unsummed)));
  return {sweep.field_counts.to_modes, transport, sweep.only_move_to_modes ? 1 : gain};
}

template <Real T>
void Engine<T>::require_fields(FieldCounts field_counts, Side side) const {
  const auto [read, sent] = side == Side::columns
                                ? std::pair(field_counts.to_modes, field_counts.to_points)
                                : std::pair(field_counts.to_points, field_counts.to_modes);
  if (read > (line_modes_ ? line_modes_->waiting(side) : transpose_->waiting(side).fields))
    throw std::logic_error("a sweep asked for more fields than the one before it produced");
  if (sent > transpose_->layout().capacity(side))
    throw std::logic_error("a sweep produced more fields than the pipeline has room for");
}

template <Real T>
void Engine<T>::begin(const Sweep& sweep, Side side) {
  parities_.begin_sweep(plan_.grid(), sweep.field_counts, side == Side::columns);
  transpose_->begin(side, wire_format(sweep, side, TransposeKind::between_sweeps));
}

template <Real T>
void Engine<T>::finish(const Sweep& sweep) {
  if (sweep.field_counts.most() > 0) {
    transpose_->end();
    transpose_->finish();
  }
  if (line_modes_) {
    line_modes_->receive(*transpose_, sweep.field_counts.to_modes, scheduler_);
    line_modes_->mark_sent(Side::planes, sweep.field_counts.to_modes);
  }
  const Transport transport =
      wire_format(sweep, Side::columns, TransposeKind::between_sweeps).transport;
  bool overflowed = false;
  if (sweep.field_counts.most() > 0 &&
      (transport == Transport::half || transport == Transport::float32)) {
    overflowed = transpose_->overflowed().exchange(false);
    for (const Transpose<T>& transpose : pencil_transposes_)
      overflowed |= transpose.overflowed().exchange(false);
    overflowed = communicator_.any(overflowed);
  }
  scheduler_.rethrow();
  if (overflowed) {
    throw TransportOverflow(
        transport == Transport::half
            ? "a value overflowed the half transport, which holds finite magnitudes up to 65504"
            : "a value overflowed the float32 transport, which holds finite magnitudes up to "
              "3.4e38");
  }
}

template <Real T>
void Engine<T>::sweep_columns(const Sweep& sweep, const ColumnFunction<T>& function,
                              const ColumnPrefetch& prefetch) {
  require_fields(sweep.field_counts, Side::columns);
  if (line_modes_) {
    line_modes_->sweep(function, scheduler_);
    line_modes_->mark_sent(Side::columns, sweep.field_counts.to_points);
    return scheduler_.rethrow();
  }
  const ColumnSweepArguments<T> arguments{axis_transforms(sweep, plan_.grid().column_axis()),
                                          function, prefetch};
  begin(sweep, Side::columns);
  transpose_->for_each_chunk(transpose_->layout().owned(Side::columns), [&](Range chunk) {
    scheduler_.run(column_workers_[0].tiles(chunk),
                   [&](int thread) { column_workers_[thread].run(arguments, chunk, scheduler_); });
  });
  finish(sweep);
}

template <Real T>
void Engine<T>::sweep_planes(const Sweep& sweep, const RowFunction<T>& function,
                             std::optional<Range> wanted) {
  require_fields(sweep.field_counts, Side::planes);
  if (line_modes_) line_modes_->send(*transpose_, sweep.field_counts.to_points, scheduler_);
  const Range owned = transpose_->layout().owned(Side::planes);
  const Range only_read = intersect(owned, wanted.value_or(owned));
  begin(sweep, Side::planes);
  if (plan_.pencils()) {
    sweep_pencils(sweep, function, wanted ? pencil_comm_->group().hull(only_read) : owned);
  } else if (has_whole_planes(plan_)) {
    const AxisTransforms<T> along_y = axis_transforms(sweep, 1);
    transpose_->for_each_chunk(only_read, [&](Range planes) {
      scheduler_.run(divide_up(planes.size(), sweep.stack), [&](int thread) {
        slab_workers_[thread].run(along_y, function, planes, sweep.stack, scheduler_);
      });
    });
  } else {
    transpose_->for_each_chunk(only_read, [&](Range rows) {
      const RowTiles<T> tiles{rows};
      scheduler_.run(tiles.count(), [&](int thread) {
        row_workers_[thread].run(*transpose_, sweep.field_counts, function, tiles, scheduler_);
      });
    });
  }
  finish(sweep);
}

template <Real T>
void Engine<T>::sweep_points(FieldCounts field_counts, const PointFunction<T>& function,
                             Extent extent, std::optional<Range> wanted) {
  const Decomposition& decomposition = plan_.decomposition();
  if (extent != Extent::folded || !decomposition.fold()) {
    const auto along_x = [&](const RowTile<T>& tile) {
      x_transformer(tile.thread).run(tile, field_counts, function, extent);
    };
    const Index stack = extent == Extent::folded ? decomposition.stacked_planes() : 1;
    return sweep_planes({.field_counts = field_counts, .stack = stack}, std::cref(along_x), wanted);
  }
  require_fields(field_counts, Side::planes);
  if (local_line_) local_line_->run(field_counts, function, scheduler_);
  if (distributed_line_) distributed_line_->run(field_counts, function, scheduler_);
  line_modes_.value().mark_sent(Side::planes, field_counts.to_modes);
  scheduler_.rethrow();
}

// Each chunk of planes is transformed along y, transposed, transformed along x and back, transposed
// back, and transformed along y again. Three chunks are in progress at once, so that the messages
// of one are in flight while the others are computed.
template <Real T>
void Engine<T>::sweep_pencils(const Sweep& sweep, const RowFunction<T>& function, Range only_read) {
  const AxisTransforms<T> along_y = axis_transforms(sweep, 1);
  const TransposeLayout& layout = transpose_->layout();
  const bool sends = sweep.field_counts.to_modes > 0;
  // No chunk is larger than the first, so a read-only sweep never needs more chunks than a full
  // one.
  const Index chunks =
      sends ? layout.chunks()
            : divide_up(only_read.size(), std::max<Index>(1, pencil_comm_->layout().batch()));
  const auto planes_of = [&](Index chunk) {
    if (chunk < 0 || chunk >= chunks) return Range{};
    return sends ? layout.chunk(Side::planes, layout.rank(), static_cast<int>(chunk))
                 : Partition{only_read, chunks, sweep.stack}[chunk];
  };
  const auto slot_of = [&](Index chunk) -> Transpose<T>& {
    return pencil_transposes_[chunk % pencil_transposes_.size()];
  };
  const auto send_whole = [&](Transpose<T>& to_rows, Side sender, const auto& compute) {
    to_rows.begin(sender, wire_format(sweep, sender, TransposeKind::within_planes));
    compute(to_rows.open(0));
    to_rows.send(0);
    to_rows.end();
  };

  for (Index lead = 0; lead < chunks + 2; ++lead) {
    if (const Range planes = planes_of(lead); !planes.empty()) {
      Transpose<T>& to_rows = slot_of(lead);
      to_rows.set_batch(planes.size());
      send_whole(to_rows, Side::columns, [&](Range blocks) {
        if (sweep.field_counts.to_points == 0) return;
        scheduler_.run(blocks.size() * planes.size(), [&](int thread) {
          pencil_workers_[thread].to_points(along_y, to_rows, planes, scheduler_);
        });
      });
    }
    if (const Range planes = planes_of(lead - 1); !planes.empty()) {
      Transpose<T>& to_rows = slot_of(lead - 1);
      to_rows.finish();
      send_whole(to_rows, Side::planes, [&](Range rows) {
        const RowTiles<T> tiles{rows, planes, sweep.stack};
        scheduler_.run(tiles.count(), [&](int thread) {
          row_workers_[thread].run(to_rows, sweep.field_counts, function, tiles, scheduler_);
        });
      });
    }
    if (const Index chunk = lead - 2; chunk >= 0) {
      Transpose<T>& to_rows = slot_of(chunk);
      if (!planes_of(chunk).empty()) to_rows.finish();
      if (!sends) continue;
      const Range planes = transpose_->open(static_cast<int>(chunk));
      scheduler_.run(layout.batch() * planes.size(), [&](int thread) {
        pencil_workers_[thread].to_modes(along_y, to_rows, planes, scheduler_);
      });
      transpose_->send(static_cast<int>(chunk));
    }
  }
}

template class Engine<float>;
template class Engine<double>;

}  // namespace whorl::fft
