#include "fftcore/src/cpu/row_worker.hpp"

namespace whorl::fft {

template <Real T>
RowWorker<T>::RowWorker(const Plan& plan, Index blocks, int thread)
    : thread_(thread),
      blocks_(blocks),
      discard_(plan.capacity().most()),
      sources_(blocks_ * kRows),
      targets_(blocks_ * kRows) {
  for (Index row = 0; row < kRows; ++row) accessors_.emplace_back(plan, blocks_);
}

template <Real T>
void RowWorker<T>::find_sources(const Transpose<T>& transpose, Lines lines) {
  lines.for_each([&](Index row, Index y, Index batch) {
    const PackPointers<T>& elements = accessors_[row].read(transpose, Side::planes, y, batch);
    for (Index repeat = row; repeat < (row + 1 == lines.size() ? kRows : row + 1); ++repeat) {
      for (Index block = 0; block < blocks_; ++block)
        sources_[block * kRows + repeat] = elements[block];
    }
  });
}

template <Real T>
void RowWorker<T>::find_targets(const Transpose<T>& transpose, Lines lines) {
  if (lines.size() < kRows) std::ranges::fill(targets_, discard_.data());
  lines.for_each([&](Index row, Index y, Index batch) {
    const PackPointers<T>& elements = accessors_[row].write(transpose, y, batch);
    for (Index block = 0; block < blocks_; ++block) targets_[block * kRows + row] = elements[block];
  });
}

template <Real T>
void RowWorker<T>::run(const Transpose<T>& transpose, FieldCounts field_counts,
                       const RowFunction<T>& function, const RowTiles<T>& tiles,
                       TileScheduler& scheduler) {
  while (const std::optional<Index> tile = scheduler.take(thread_)) {
    const Index batch = *tile / tiles.in_a_plane() * tiles.stack;
    const Index first = tiles.rows.begin + *tile % tiles.in_a_plane() * kRows;
    const Lines lines{intersect(tiles.rows, {first, first + kRows}),
                      {batch, std::min(batch + tiles.stack, tiles.planes.size())}};
    if (field_counts.to_points > 0) find_sources(transpose, lines);
    if (field_counts.to_modes > 0) find_targets(transpose, lines);
    function({.thread = thread_,
              .sources = {sources_.data()},
              .targets = {targets_.data()},
              .field_stride = 1,
              .y = {first, first + lines.size()},
              .z = tiles.planes.begin + batch,
              .queue = queue_,
              .plane_rows = tiles.stack > 1 ? tiles.rows.size() : 0});
    if (field_counts.to_modes == 0) continue;
    lines.for_each(
        [&](Index row, Index y, Index plane) { accessors_[row].deliver(transpose, y, plane); });
  }
}

template class RowWorker<float>;
template class RowWorker<double>;

}  // namespace whorl::fft
