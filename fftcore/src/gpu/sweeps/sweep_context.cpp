#include "fftcore/src/gpu/sweeps/sweep_context.hpp"

namespace whorl::fft::gpu {
namespace {

template <class V>
Memory copy_to_device(const std::vector<V>& values, const Stream& stream) {
  const Index bytes = std::ssize(values) * Index{sizeof(V)};
  Memory memory(bytes);
  stream.copy_now(values.data(), memory.as<void>(), bytes);
  return memory;
}

std::vector<int> ranks_in_process_column(const Plan& plan, int rank) {
  const int process_columns = plan.execution().process_grid[1];
  std::vector<int> ranks;
  for (int peer = rank % process_columns; peer < plan.cluster().ranks(); peer += process_columns)
    ranks.push_back(peer);
  return ranks;
}

std::vector<Line> list_lines(const Grid& grid, const LineIndex& index, Index padded_count) {
  std::vector<Line> lines(padded_count);
  for (Index x = index.x.begin; x < index.x.end; ++x) {
    for (Index y = index.y.begin; y < index.y.end; ++y) {
      if (index.at(x, y) < 0) continue;
      const std::array<Index, 3> m{grid.mode_number(0, x), grid.mode_number(1, y), 0};
      lines[index.at(x, y)] = {static_cast<int>(m[0]), static_cast<int>(m[1]),
                               static_cast<int>(grid.reach(grid.column_axis(), m)),
                               grid.multiplicity(x)};
    }
  }
  return lines;
}

}  // namespace

LineTable::LineTable(const Tiling& tiling, const std::vector<int>& ranks, const Stream& stream)
    : firsts{0} {
  const Box first = tiling.decomposition().mode_box(ranks.front());
  const Box last = tiling.decomposition().mode_box(ranks.back());
  x = {first[0].begin, last[0].end};
  y = {tiling.rows_of(first).begin, tiling.rows_of(last).end};
  numbers.assign(x.size() * y.size(), -1);
  int next = 0;
  for (const int rank : ranks) {
    const Box box = tiling.decomposition().mode_box(rank);
    for (Index i = box[0].begin; i < box[0].end; ++i) {
      for (auto [j, end] = tiling.rows_of(box); j < end; ++j) {
        if (i < tiling.lines_at(j)) numbers[(i - x.begin) * y.size() + j - y.begin] = next++;
      }
    }
    firsts.push_back(next);
  }
  copy = copy_to_device(numbers, stream);
}

template <Real T>
SweepContext<T>::SweepContext(const Plan& its_plan, int its_rank,
                              const Communicator& its_process_column,
                              const Communicator& its_process_row)
    : plan(its_plan),
      tiling(plan.tiling()),
      rank(its_rank),
      process_column(its_process_column),
      process_row(its_process_row),
      process_column_ranks(ranks_in_process_column(plan, rank)),
      sizes(plan, rank),
      profile(streams.compute, rank),
      ffts(streams.compute, sizes.element_bytes),
      own_lines(tiling, {rank}, streams.compute),
      group_lines(tiling, process_column_ranks, streams.compute),
      lines(list_lines(plan.grid(), own_lines.on_host(), sizes.line_pitch)),
      lines_on_device(copy_to_device(lines, streams.compute)),
      staging(streams.compute, 1, sizes.staging) {
  const Stream& stream = streams.compute;
  const int fields = plan.capacity().most();
  const MemoryKind kind = plan.streams() ? MemoryKind::pinned : MemoryKind::device;
  line_buffer = {stream, fields, sizes.length * sizes.line_pitch, kind};
  if (sizes.shares_lines) plane_buffer = {stream, fields, sizes.planes * sizes.group_lines, kind};
  if (!sizes.uses_slots) return;
  for (ComplexBuffer<T>& buffer : slots) buffer = {stream, fields, sizes.slot};
  transpose.emplace(streams, process_column, plan, sizes.transpose_bytes, kind);
}

template <Real T>
MatrixView<T> SweepContext<T>::by_line() const {
  if (plan.streams()) return line_buffer.matrix(sizes.line_pitch);
  MatrixView<T> matrix = line_buffer.interleaved(tiling.tile_lines());
  matrix.group = tiling.tile_lines();
  matrix.group_step = sizes.length * matrix.pitch;
  return matrix;
}

template <Real T>
void SweepContext<T>::upload(const MatrixView<T>& from, const MatrixView<T>& to, int fields,
                             Index rows, Index columns) {
  const MatrixBlock<T> source(from, fields, {0, rows}, {0, columns});
  const MatrixBlock<T> target(to, fields, {0, rows}, {0, columns});
  for (int f = 0; f < fields; ++f) streams.upload.copy(source.rect(f), target.rect(f));
  streams.upload.record(uploaded);
  streams.compute.wait(uploaded);
}

template <Real T>
void SweepContext<T>::begin_uploads() {
  streams.attempt([&] {
    streams.compute.record(before_uploads);
    streams.upload.wait(before_uploads);
  });
}

template struct SweepContext<float>;
template struct SweepContext<double>;

}  // namespace whorl::fft::gpu
