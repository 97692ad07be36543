#include "column_worker.hpp"

namespace whorl::fft {
namespace {

Index field_stride(const Plan& plan) { return (plan.decomposition().column_length() + 1) | 1; }

Index column_points(const Plan& plan) { return plan.grid().points(plan.grid().column_axis()); }

Index own_packs(const Plan& plan) {
  return (plan.capacity().to_modes + plan.capacity().to_points) * field_stride(plan) +
         work_size(column_points(plan));
}

template <Real T>
PackPointers<T> mode_table(const Grid& grid, Pack<T>* stored) {
  const int axis = grid.column_axis();
  PackPointers<T> table(grid.points(axis), stored + grid.modes(axis));
  for (Index i = 0; i < grid.modes(axis); ++i) table[grid.place_in_line(axis, i)] = stored + i;
  return table;
}

}  // namespace

template <Real T>
Index ColumnWorker<T>::scratch_packs(const Plan& plan) {
  return own_packs(plan) + LineCells<T>::scratch_packs(plan, column_points(plan));
}

template <Real T>
ColumnWorker<T>::ColumnWorker(const Plan& plan, const Transpose<T>& transpose, int thread)
    : transpose_(transpose),
      thread_(thread),
      scratch_(own_packs(plan)),
      arriving_{scratch_.data(), field_stride(plan)},
      leaving_(arriving_.from_field(plan.capacity().to_modes)),
      work_(leaving_.field(plan.capacity().to_points)),
      arriving_modes_(mode_table(plan.grid(), arriving_.data)),
      leaving_modes_(mode_table(plan.grid(), leaving_.data)),
      cells_(plan, column_points(plan)) {}

template <Real T>
void ColumnWorker<T>::run(const ColumnJob<T>& job, Range chunk, Team& team) {
  const Range owned = transpose_.layout().owned(Side::columns);
  const auto column_at = [&](Index tile) {
    const Index batch = tile / chunk.size();
    const Index index = chunk.begin + tile % chunk.size();
    return Column{index, batch, batch * owned.size() + index - owned.begin};
  };
  for (std::optional<Index> next = team.take(thread_); next;) {
    const Index tile = *next;
    next = team.take(thread_);
    prefetch(job, column_at(tile), column_at(next.value_or(tile)));
    transform(job, column_at(tile));
  }
}

// In the order of need.
template <Real T>
void ColumnWorker<T>::prefetch(const ColumnJob<T>& job, const Column& column, const Column& next) {
  const auto& [traffic, to_points, to_modes] = job.passage;
  if (traffic.most() == 0) return;
  queue_.clear();
  if (job.prefetch) job.prefetch(column.number, next.number, queue_);
  if (traffic.to_modes > 0) {
    transpose_.for_each_source(Side::columns, next.index, next.batch,
                               prefetch_into(queue_, traffic.to_modes));
  } else {
    transpose_.for_each_target(next.index, next.batch, prefetch_into(queue_, traffic.to_points));
  }
  queue_.spread_over(traffic.to_modes * to_modes.prefetch_points() +
                     traffic.to_points * to_points.prefetch_points());
}

template <Real T>
void ColumnWorker<T>::transform(const ColumnJob<T>& job, const Column& column) {
  const auto& [traffic, to_points, to_modes] = job.passage;
  if (traffic.to_modes > 0) {
    const PackPointers<T>& cells =
        cells_.read(transpose_, Side::columns, column.index, column.batch);
    for (int f = 0; f < traffic.to_modes; ++f) {
      to_modes.to_modes({cells.data(), f}, {arriving_modes_.data(), f * arriving_.stride}, work_,
                        queue_);
    }
  }

  job.function({column.number, thread_, arriving_, leaving_});

  if (traffic.to_points > 0) {
    const PackPointers<T>& cells = cells_.write(transpose_, column.index, column.batch);
    for (int f = 0; f < traffic.to_points; ++f) {
      to_points.to_points({leaving_modes_.data(), f * leaving_.stride}, {cells.data(), f}, work_,
                          queue_);
    }
    cells_.deliver(transpose_, column.index, column.batch);
  }
}

template class ColumnWorker<float>;
template class ColumnWorker<double>;

}  // namespace whorl::fft
