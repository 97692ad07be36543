#include "fftcore/src/cpu/folded_line.hpp"

namespace whorl::fft {

template <Real T>
LocalLine<T>::LocalLine(const Plan& plan, const LineModes<T>& modes, const FieldParities& parities)
    : modes_(modes),
      plane_(plan, plan.decomposition().fold()),
      transformer_(plan, {0, plane_.layout().blocks}, parities),
      queues_(plan.execution().threads) {
  for (Index block = 0; block < plan.decomposition().blocks(); block += plane_.layout().blocks)
    first_column_.push_back(modes.read_by(Side::columns).data + block);
}

template <Real T>
FieldTable<T> LocalLine<T>::modes_of(Index column, Side reader) const {
  const ColumnView<T> fields = modes_.read_by(reader);
  return {{first_column_.data(), fields.data - first_column_.front() + column}, fields.stride};
}

template <Real T>
void LocalLine<T>::run(FieldCounts field_counts, const PointFunction<T>& function,
                       TileScheduler& scheduler) {
  const Range columns{0, plane_.layout().blocks};
  scheduler.for_each(columns, [&](Index column, int thread) {
    transformer_.to_rows(column, field_counts.to_points, modes_of(column, Side::planes),
                         plane_.column(column), thread);
  });
  scheduler.for_each({0, plane_.layout().tiles}, [&](Index tile, int thread) {
    transformer_.run(plane_.tile(tile, thread, 0, queues_[thread]), field_counts, function);
  });
  scheduler.for_each(columns, [&](Index column, int thread) {
    transformer_.to_modes(column, field_counts.to_modes, plane_.column(column),
                          modes_of(column, Side::columns), thread);
  });
}

template <Real T>
DistributedLine<T>::DistributedLine(const Plan& plan, LineModes<T>& modes,
                                    const FieldParities& parities, TransposeComm& to_columns,
                                    TransposeComm& to_rows, MpiProgress& progress)
    : modes_(modes),
      to_columns_(to_columns, 0, plan, progress),
      to_rows_(to_rows, 0, plan, progress),
      transformer_(plan, to_rows_.layout().owned(Side::columns), parities) {
  to_columns.claim_pages();
  to_rows.claim_pages();
  for (int thread = 0; thread < plan.execution().threads; ++thread) {
    workers_.push_back({{plan, to_columns_.layout().indices(Side::columns)},
                        {plan, to_rows_.layout().indices(Side::planes)},
                        {plan, to_rows_.layout().indices(Side::columns), thread}});
  }
}

template <Real T>
void DistributedLine<T>::run(FieldCounts field_counts, const PointFunction<T>& function,
                             TileScheduler& scheduler) {
  const auto fields_of = [](const PackPointers<T>& elements) {
    return FieldTable<T>{{elements.data()}, 1};
  };
  if (field_counts.to_points > 0) {
    modes_.send(to_columns_, field_counts.to_points, scheduler);
    to_rows_.sweep(Side::columns, field_counts.to_points, [&](Range columns) {
      scheduler.for_each(columns, [&](Index column, int thread) {
        Worker& worker = workers_[thread];
        transformer_.to_rows(column, field_counts.to_points,
                             fields_of(worker.modes.read(to_columns_, Side::planes, column, 0)),
                             fields_of(worker.column.write(to_rows_, column, 0)), thread);
      });
    });
  }

  const RowFunction<T> along_x = [&](const RowTile<T>& tile) {
    transformer_.run(tile, field_counts, function);
  };
  to_rows_.sweep(Side::planes, field_counts.to_modes, [&](Range rows) {
    const RowTiles<T> tiles{rows};
    scheduler.run(tiles.count(), [&](int thread) {
      workers_[thread].rows.run(to_rows_, field_counts, along_x, tiles, scheduler);
    });
  });

  if (field_counts.to_modes == 0) return;
  to_columns_.sweep(Side::planes, field_counts.to_modes, [&](Range columns) {
    scheduler.for_each(columns, [&](Index column, int thread) {
      Worker& worker = workers_[thread];
      transformer_.to_modes(column, field_counts.to_modes,
                            fields_of(worker.column.read(to_rows_, Side::columns, column, 0)),
                            fields_of(worker.modes.write(to_columns_, column, 0)), thread);
    });
  });
  modes_.receive(to_columns_, field_counts.to_modes, scheduler);
}

template class LocalLine<float>;
template class LocalLine<double>;
template class DistributedLine<float>;
template class DistributedLine<double>;

}  // namespace whorl::fft
