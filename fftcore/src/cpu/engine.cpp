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
  communicator_.together([&] { allocate(); });
}

template <Real T>
void Engine<T>::allocate() {
  main_comm_.claim_pages();
  if (pencil_comm_) pencil_comm_->claim_pages();
  for (int axis = 0; axis < 3; ++axis) {
    // Between walls, every mode of the FFT has a retained mode of the field among its aliases.
    const Grid& grid = plan_.grid();
    const Index highest = grid.has_walls(axis) ? grid.points(axis) : grid.highest_mode(axis);
    transforms_[axis] =
        make_line_transform<T>({grid.points(axis), highest}, plan_.execution().backend);
    // The empty lanes of a message keep stale values, which a lossy transport would scale by.
    if (const auto lanes = static_cast<int>(grid.modes(0) % kLanes<T>);
        axis > 0 && lanes > 0 && lanes <= kLanes<T> / 2 && !grid.has_walls() &&
        plan_.execution().transport == Transport::native) {
      partial_transforms_[axis] =
          make_line_transform<T>({grid.points(axis), highest, lanes}, plan_.execution().backend);
    }
    copiers_[axis] = make_line_copier<T>(plan_.grid().points(axis));
  }
  transpose_.emplace(main_comm_, 0, plan_, progress_);
  for (int slot = 0; pencil_comm_ && slot < pencil_slots(plan_); ++slot) {
    pencil_transposes_.emplace_back(*pencil_comm_, slot, plan_, progress_);
  }
  for (int thread = 0; thread < plan_.execution().threads; ++thread) {
    x_transformers_.emplace_back(plan_, *transforms_[0], parities_);
    if (plan_.decomposition().has_columns_along_x()) {
      line_workers_.emplace_back(plan_, *transpose_, thread);
    } else {
      column_workers_.emplace_back(plan_, *transpose_, communicator_.rank(), thread);
    }
    if (has_whole_planes(plan_)) {
      slab_workers_.emplace_back(plan_, *transpose_, transforms_[0]->effort(), thread);
    } else {
      row_workers_.emplace_back(plan_, thread);
    }
    if (plan_.pencils()) pencil_workers_.emplace_back(plan_, *transpose_, thread);
  }
  fold_ = Fold::of(plan_.decomposition());
  if (fold_ && !transpose_->layout().owned(Side::planes).empty())
    folded_line_.emplace(plan_, *fold_, parities_);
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
void Engine<T>::begin(const Sweep& sweep, Side side) {
  const int fields_read =
      side == Side::columns ? sweep.field_counts.to_modes : sweep.field_counts.to_points;
  const WireFormat leaving = wire_format(sweep, side, TransposeKind::between_sweeps);
  if (fields_read > transpose_->waiting(side).fields) {
    throw std::logic_error("a sweep asked for more fields than the one before it produced");
  }
  if (leaving.fields > transpose_->layout().capacity(side)) {
    throw std::logic_error("a sweep produced more fields than the pipeline has room for");
  }
  parities_.begin_sweep(plan_.grid(), sweep.field_counts, side == Side::columns);
  transpose_->begin(side, leaving);
}

template <Real T>
void Engine<T>::finish(const Sweep& sweep) {
  if (sweep.field_counts.most() > 0) {
    transpose_->end();
    transpose_->finish();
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
template <class Compute>
void Engine<T>::for_each_chunk(Range only_read, const Compute& compute) {
  if (transpose_->leaving().fields == 0) return compute(only_read);
  for (int chunk = 0; chunk < transpose_->layout().chunks(); ++chunk) {
    compute(transpose_->open(chunk));
    transpose_->send(chunk);
  }
}

template <Real T>
void Engine<T>::sweep_columns(const Sweep& sweep, const ColumnFunction<T>& function,
                              const ColumnPrefetch& prefetch) {
  const TransposeLayout& layout = transpose_->layout();
  begin(sweep, Side::columns);
  for_each_chunk(layout.owned(Side::columns), [&](Range chunk) {
    if (!line_workers_.empty()) {
      return scheduler_.run(line_workers_[0].tiles(chunk), [&](int thread) {
        line_workers_[thread].run(sweep.field_counts, function, chunk, scheduler_);
      });
    }
    const ColumnSweepArguments<T> arguments{axis_transforms(sweep, plan_.grid().column_axis()),
                                            function, prefetch};
    scheduler_.run(column_workers_[0].tiles(chunk),
                   [&](int thread) { column_workers_[thread].run(arguments, chunk, scheduler_); });
  });
  finish(sweep);
}

template <Real T>
void Engine<T>::sweep_planes(const Sweep& sweep, const RowFunction<T>& function,
                             std::optional<Range> wanted) {
  const Range owned = transpose_->layout().owned(Side::planes);
  const Range only_read = intersect(owned, wanted.value_or(owned));
  begin(sweep, Side::planes);
  if (plan_.pencils()) {
    sweep_pencils(sweep, function, wanted ? pencil_comm_->group().hull(only_read) : owned);
  } else if (has_whole_planes(plan_)) {
    const AxisTransforms<T> along_y = axis_transforms(sweep, 1);
    for_each_chunk(only_read, [&](Range planes) {
      scheduler_.run(planes.size(), [&](int thread) {
        slab_workers_[thread].run(along_y, function, planes, scheduler_);
      });
    });
  } else {
    constexpr Range kOnePlane{0, 1};
    for_each_chunk(only_read, [&](Range rows) {
      scheduler_.run(RowWorker<T>::tiles(rows, kOnePlane), [&](int thread) {
        row_workers_[thread].run(*transpose_, sweep.field_counts, function, rows, kOnePlane,
                                 scheduler_);
      });
    });
  }
  finish(sweep);
}

template <Real T>
void Engine<T>::sweep_points(FieldCounts field_counts, const PointFunction<T>& function,
                             Extent extent, std::optional<Range> wanted) {
  const Sweep sweep{field_counts};
  if (extent != Extent::folded || !fold_) {
    const auto along_x = [&](const RowTile<T>& tile) {
      x_transformers_[tile.thread].run(tile, field_counts, function, extent);
    };
    return sweep_planes(sweep, std::cref(along_x), wanted);
  }
  begin(sweep, Side::planes);
  for_each_chunk(transpose_->layout().owned(Side::planes), [&](Range rows) {
    if (!rows.empty()) folded_line_.value().run(*transpose_, field_counts, function, scheduler_);
  });
  finish(sweep);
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
                 : Partition{only_read, chunks}[chunk];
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
        scheduler_.run(RowWorker<T>::tiles(rows, planes), [&](int thread) {
          row_workers_[thread].run(to_rows, sweep.field_counts, function, rows, planes, scheduler_);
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
