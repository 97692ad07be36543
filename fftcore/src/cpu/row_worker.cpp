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
template <class FindElements>
void RowWorker<T>::fill_table(const Transpose<T>& transpose, Lines lines, PackPointers<T>& table,
                              const FindElements& find_elements) {
  const Index step = transpose.layout().in_place_fields();
  for (Index row = 0, batch = lines.batches.begin; batch < lines.batches.end; ++batch) {
    for (Index y = lines.rows.begin; y < lines.rows.end;) {
      const Index count = std::min(transpose.interleaved_lines_from(y), lines.rows.end - y);
      const PackPointers<T>& elements = find_elements(accessors_[row], y, batch);
      for (Index block = 0; block < blocks_; ++block) {
        Pack<T>* const first = elements[block];
        for (Index i = 0; i < count; ++i) table[block * kRows + row + i] = first + i * step;
      }
      row += count;
      y += count;
    }
  }
}

template <Real T>
void RowWorker<T>::find_sources(const Transpose<T>& transpose, Lines lines) {
  fill_table(
      transpose, lines, sources_, [&](LineAccessor<T> & line, Index y, Index batch) -> auto& {
        return line.read(transpose, Side::planes, y, batch);
      });
  for (Index block = 0; lines.size() < kRows && block < blocks_; ++block) {
    const std::span rows = std::span(sources_).subspan(block * kRows, kRows);
    std::ranges::fill(rows.subspan(lines.size()), rows[lines.size() - 1]);
  }
}

template <Real T>
void RowWorker<T>::find_targets(const Transpose<T>& transpose, Lines lines) {
  if (lines.size() < kRows) std::ranges::fill(targets_, discard_.data());
  fill_table(
      transpose, lines, targets_, [&](LineAccessor<T> & line, Index y, Index batch) -> auto& {
        return line.write(transpose, y, batch);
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
