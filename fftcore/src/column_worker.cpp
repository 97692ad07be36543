#include "column_worker.hpp"

namespace whorl::fft {
namespace {

Index field_stride(const Slabs& slabs) { return (slabs.column_length() + 1) | 1; }

Index column_points(const Slabs& slabs) { return slabs.grid().points(slabs.grid().column_axis()); }

}  // namespace

template <Real T>
Index ColumnWorker<T>::scratch_packs(const Slabs& slabs, Traffic capacity) {
  return (capacity.to_modes + capacity.to_points) * field_stride(slabs) +
         work_size(column_points(slabs));
}

template <Real T>
ColumnWorker<T>::ColumnWorker(const Slabs& slabs, const LineTransform<T>& along_column,
                              const Transpose<T>& transpose, Traffic capacity, int thread)
    : along_column_(along_column),
      transpose_(transpose),
      thread_(thread),
      scratch_(scratch_packs(slabs, capacity)),
      arriving_{scratch_.data(), field_stride(slabs)},
      leaving_(arriving_.from_field(capacity.to_modes)),
      work_(leaving_.field(capacity.to_points)),
      cells_(column_points(slabs)) {
  const auto table_for = [&](ColumnView<T> view) {
    return mode_table(slabs.grid(), slabs.grid().column_axis(), view.data + slabs.column_length(),
                      [&](Index i) { return view.data + i; });
  };
  arriving_modes_ = table_for(arriving_);
  leaving_modes_ = table_for(leaving_);
}

template <Real T>
void ColumnWorker<T>::run(const ColumnJob<T>& job, Range chunk, int threads) {
  const TransposeLayout& layout = transpose_.layout();
  const Range owned = layout.owned(Side::columns);
  const auto column_at = [&](Index tile) {
    const Index batch = tile / chunk.size();
    const Index index = chunk.begin + tile % chunk.size();
    return Column{index, batch, batch * owned.size() + index - owned.begin};
  };
  const Range tiles = Partition{{0, layout.batch() * chunk.size()}, threads}[thread_];
  for (Index tile = tiles.begin; tile < tiles.end; ++tile) {
    prefetch(job, column_at(tile), column_at(std::min(tile + 1, tiles.end - 1)));
    transform(job, column_at(tile));
  }
}

// The arrays are needed after the transforms to modes, and the next cells after those to points.
template <Real T>
void ColumnWorker<T>::prefetch(const ColumnJob<T>& job, const Column& column, const Column& next) {
  if (job.traffic.to_modes == 0) return;
  queue_.clear();
  for (const ModeArray<T>* array : job.prefetch) {
    queue_.push(array->column(column.number).data, array->column_packs());
  }
  transpose_.find_sources(Side::columns, next.index, next.batch, cells_.data());
  queue_.push<T>(cells_, job.traffic.to_modes);
  queue_.spread_over((job.traffic.to_modes + job.traffic.to_points) *
                     along_column_.prefetch_points());
}

template <Real T>
void ColumnWorker<T>::transform(const ColumnJob<T>& job, const Column& column) {
  if (job.traffic.to_modes > 0) {
    transpose_.find_sources(Side::columns, column.index, column.batch, cells_.data());
  }
  for (int f = 0; f < job.traffic.to_modes; ++f) {
    along_column_.to_modes({cells_.data(), f}, {arriving_modes_.data(), f * arriving_.stride},
                           work_, queue_);
  }

  job.function({column.number, thread_, arriving_, leaving_});

  if (job.traffic.to_points > 0) transpose_.find_targets(column.index, column.batch, cells_.data());
  for (int f = 0; f < job.traffic.to_points; ++f) {
    along_column_.to_points({leaving_modes_.data(), f * leaving_.stride}, {cells_.data(), f}, work_,
                            queue_);
  }
}

template class ColumnWorker<float>;
template class ColumnWorker<double>;

}  // namespace whorl::fft
