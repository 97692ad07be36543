#include "fftcore/src/api/cpu_dense_sweeps.hpp"

#include <numeric>

#include "fftcore/src/api/dense_lines.hpp"
#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft::detail {
namespace {

/// Returns a column function that sends on the fields that arrive.
template <Real T>
ColumnFunction<T> pass_on(const Engine<T>& engine, int fields) {
  return [&engine, fields](const ColumnTile<T>& tile) {
    const Decomposition& parts = engine.plan().decomposition();
    const Box box = parts.column_box(engine.communicator().rank(), tile.column);
    const Index length =
        parts.has_columns_along_x() ? parts.column_length(box) : parts.column_length();
    for (int f = 0; f < fields; ++f)
      std::copy_n(tile.arriving.field(f), length, tile.leaving.field(f));
  };
}

template <bool Loading, Real T>
[[gnu::always_inline]] inline void copy_pack(Pack<T>& __restrict pack, T* __restrict dense,
                                             Index count) {
  for (Index lane = 0; lane < count; ++lane) {
    if constexpr (Loading) {
      pack.re[lane] = dense[2 * lane];
      pack.im[lane] = dense[2 * lane + 1];
    } else {
      dense[2 * lane] = pack.re[lane];
      dense[2 * lane + 1] = pack.im[lane];
    }
  }
}

/// Copies between the packs of one row of a tile and a dense row of complex x modes.
template <bool Loading, Real T>
void copy_row(PackTable<T> packs, T* dense, Index modes) {
  vectorized([=] {
    const Index whole = modes / kLanes<T>;
    for (Index block = 0; block < whole; ++block) {
      copy_pack<Loading>(packs[block * PointTile<T>::kRows], dense + block * 2 * kLanes<T>,
                         kLanes<T>);
    }
    if (modes % kLanes<T> == 0) return;
    Pack<T>& last = packs[whole * PointTile<T>::kRows];
    if constexpr (Loading) last = {};
    copy_pack<Loading>(last, dense + whole * 2 * kLanes<T>, modes % kLanes<T>);
  });
}

/// Does the same between walls, where a pack holds twice as many modes as real numbers. Those of a
/// sine lack their factor i.
template <Real T>
void copy_wall_row(PackTable<T> packs, T* dense, Index modes, bool is_sine, bool loading) {
  constexpr Index kWidth = 2 * kLanes<T>;
  for (Index first = 0; first < modes; first += kWidth) {
    Pack<T>& pack = packs[first / kWidth * PointTile<T>::kRows];
    if (loading) pack = {};
    for (Index i = 0; i < std::min(kWidth, modes - first); ++i) {
      // With bounds checks, GCC 12 indexes a copy of an array that a condition has chosen.
      T& value = i < kLanes<T> ? pack.re[i] : pack.im[i - kLanes<T>];
      T* const mode = dense + 2 * (first + i);
      if (loading) {
        value = is_sine ? -mode[1] : mode[0];
      } else {
        mode[0] = is_sine ? 0 : value;
        mode[1] = is_sine ? -value : 0;
      }
    }
  }
}

}  // namespace

template <class T>
CpuDenseSweeps<T>::CpuDenseSweeps(const Communicator& communicator, const Plan& plan, Order order,
                                  Index batch, const FieldParities& parities)
    : DenseSweeps<T>(communicator, plan, order, parities),
      engine_(communicator, plan),
      batch_(batch) {
  const Decomposition& decomposition = plan.decomposition();
  engine_.communicator().together([&] {
    const bool has_rows = grid().dimensions() > 1 || communicator.is_root();
    const auto x_order = has_rows ? engine_.x_transformer(0).x_order() : std::span<const Index>();
    const Index parts = grid().is_real() ? 1 : 2;
    point_places_.resize(parts * x_order.size());
    for (Index slot = 0; slot < std::ssize(x_order); ++slot) {
      for (Index part = 0; part < parts; ++part)
        point_places_[parts * x_order[slot] + part] = slot * PointTile<T>::kRows + part * kLanes<T>;
    }
    for (Index part = 0; part < 2 * grid().modes(grid().column_axis()); ++part)
      column_places_.push_back(part * kLanes<T>);
    for (int thread = 0; grid().dimensions() == 1 && thread < plan.execution().threads; ++thread) {
      line_modes_.emplace_back(decomposition.blocks() * PointTile<T>::kRows);
    }
  });
  if (grid().dimensions() > 1 || !grid().has_walls()) return;
  // transform_lines() uses the parities of the last sweeps, so a line of zeros is sent each way.
  std::vector<T> zeros(std::max(2 * this->held_modes().size(), distribution().points().size()));
  copy_columns(zeros.data(), 1, true);
  CpuDenseSweeps::load_points(zeros.data(), 1);
}

template <class T>
typename CpuDenseSweeps<T>::Rows CpuDenseSweeps<T>::rows_of(T* data, Portion portion, int scalars) {
  for (Index& stride : portion.stride) stride *= scalars;
  return {data, portion, portion.size() * scalars};
}

template <class T>
void CpuDenseSweeps<T>::copy_points(const RowTile<T>& tile, const Rows& rows, int fields,
                                    bool loading) {
  XTransformer<T>& transformer = engine_.x_transformer(tile.thread);
  const Index row_length = rows.portion.stride[1];
  // Rows are loaded before the transforms and stored after them. So prefetch the next tile's rows
  // when loading, and this tile's when storing.
  tile.queue.clear();
  for (int f = 0; f < fields; ++f) {
    const T* const first = rows.at(f, loading ? tile.y.end : tile.y.begin, tile.z);
    const Index left = rows.data + (f + 1) * rows.field_stride - first;
    tile.queue.push(first, std::min(tile.y.size() * row_length, left) * Index{sizeof(T)});
  }
  tile.queue.spread_over(fields * (grid().is_real() ? 1 : 2) * transformer.along_x().effort());

  transformer.run(
      tile, loading ? FieldCounts{.to_modes = fields} : FieldCounts{.to_points = fields},
      [&](const PointTile<T>& points) {
        for (int f = 0; f < fields; ++f) {
          T* const lanes =
              (loading ? points.outputs : const_cast<T*>(points.inputs)) + f * points.stride;
          for (Index row = 0; row < (grid().is_real() ? PointTile<T>::kRows : kLanes<T>);
               row += kLanes<T>) {
            if (!loading && row >= points.y.size()) break;
            const Index y = std::min(points.y.begin + row, points.y.end - 1);
            const DenseLines<T> dense{rows.at(f, y, points.z), row_length,
                                      std::min<Index>(kLanes<T>, points.y.end - y), lanes + row,
                                      point_places_};
            loading ? lines_to_lanes(dense) : lanes_to_lines(dense);
          }
        }
      });
}

template <class T>
void CpuDenseSweeps<T>::copy_row_modes(const RowTile<T>& tile, const Rows& rows, int fields,
                                       bool loading) const {
  const auto retained = [&](int axis, Index place) {
    return grid().modes_before(axis, place + 1) > grid().modes_before(axis, place);
  };
  const Index blocks = engine_.plan().decomposition().blocks();
  // The lines of a 1D batch are not modes, and none of them is pruned.
  const bool batch = grid().dimensions() == 1;
  for (Index y = tile.y.begin; y < tile.y.end; ++y) {
    const bool pruned = !batch && !(retained(1, y) && retained(2, tile.z));
    for (int f = 0; f < fields; ++f) {
      const PackTable<T> table = loading ? tile.targets : tile.sources;
      const PackTable<T> packs{table.entries + (y - tile.y.begin),
                               table.offset + f * tile.field_stride};
      if (pruned) {
        // These are never used, but stale values could overflow a lossy transport.
        for (Index block = 0; loading && block < blocks; ++block)
          packs[block * PointTile<T>::kRows] = {};
        continue;
      }
      T* const dense =
          rows.at(f, batch ? y : grid().modes_before(1, y), grid().modes_before(2, tile.z));
      if (grid().has_walls(0)) {
        const bool is_sine = this->sent_to_points(1).parities[0].is_odd(0, 0);
        copy_wall_row(packs, dense, grid().modes(0), is_sine, loading);
        continue;
      }
      loading ? copy_row<true>(packs, dense, grid().modes(0))
              : copy_row<false>(packs, dense, grid().modes(0));
    }
  }
}

template <class T>
void CpuDenseSweeps<T>::copy_columns(T* modes, int fields, bool loading) {
  const Rows rows = rows_of(modes, this->held_modes(), 2);
  const auto lines_of = [&](Index column, int f, Pack<T>* packs) {
    const Box box =
        engine_.plan().decomposition().column_box(engine_.communicator().rank(), column);
    T* const first = rows.at(f, box[1].begin, 0) +
                     (box[0].begin - rows.portion.box[0].begin) * rows.portion.stride[0];
    return DenseLines<T>{first, rows.portion.stride[0], box[0].size(), reinterpret_cast<T*>(packs),
                         column_places_};
  };
  engine_.sweep_columns(
      {loading ? this->sent_to_points(fields) : FieldCounts{.to_modes = fields}},
      [&](const ColumnTile<T>& tile) {
        for (int f = 0; f < fields; ++f) {
          DenseLines<T> dense =
              lines_of(tile.column, f, (loading ? tile.leaving : tile.arriving).field(f));
          // Only a column along x has more lines than lanes.
          for (Index left = dense.lines; left > 0; left -= kLanes<T>) {
            dense.lines = std::min<Index>(left, kLanes<T>);
            loading ? lines_to_lanes(dense) : lanes_to_lines(dense);
            dense.first_line += dense.lines * dense.line_stride;
            dense.lanes += 2 * kLanes<T>;
          }
        }
      },
      [&](Index column, Index next_column, PrefetchQueue& queue) {
        constexpr Index kBytes = sizeof(T);
        for (int f = 0; f < fields; ++f) {
          const DenseLines<T> dense = lines_of(loading ? next_column : column, f, nullptr);
          queue.push(dense.first_line, std::ssize(column_places_) * kBytes, dense.lines,
                     dense.line_stride * kBytes);
        }
      });
}

template <class T>
void CpuDenseSweeps<T>::load_points(T* points, int fields) {
  const Rows rows = point_rows(points);
  engine_.sweep_planes({this->sent_to_modes(fields)},
                       [&](const RowTile<T>& tile) { copy_points(tile, rows, fields, true); });
}

template <class T>
void CpuDenseSweeps<T>::store_points(T* points, int fields) {
  const Rows rows = point_rows(points);
  engine_.sweep_planes({{.to_points = fields}},
                       [&](const RowTile<T>& tile) { copy_points(tile, rows, fields, false); });
}

template <class T>
void CpuDenseSweeps<T>::store_held_modes(T* modes, int fields) {
  if (!this->restores_in_sweeps()) return copy_columns(modes, fields, false);
  engine_.sweep_columns({.field_counts = {fields, fields}, .only_move_to_points = true},
                        pass_on(engine_, fields));
  const Rows rows = mode_rows(modes);
  engine_.sweep_planes({.field_counts = {.to_points = fields}, .only_move_to_points = true},
                       [&](const RowTile<T>& tile) { copy_row_modes(tile, rows, fields, false); });
}

template <class T>
void CpuDenseSweeps<T>::load_held_modes(T* modes, int fields) {
  if (!this->restores_in_sweeps()) return copy_columns(modes, fields, true);
  const Rows rows = mode_rows(modes);
  engine_.sweep_planes({.field_counts = {.to_modes = fields}, .only_move_to_modes = true},
                       [&](const RowTile<T>& tile) { copy_row_modes(tile, rows, fields, true); });
  engine_.sweep_columns({.field_counts = {fields, fields}, .only_move_to_modes = true},
                        pass_on(engine_, fields));
}

template <class T>
void CpuDenseSweeps<T>::sweep_planes(FieldCounts field_counts, const PointFunction<T>& function) {
  engine_.sweep_points(field_counts, function, Extent::whole_rows);
}

template <class T>
void CpuDenseSweeps<T>::transform_lines(T* points, T* modes, bool forward) {
  constexpr Index kRows = PointTile<T>::kRows;
  if (distribution().points().size() == 0) return;
  Rows dense_points = point_rows(points);
  dense_points.field_stride *= batch_;
  const Rows dense_modes = mode_rows(modes);
  TileScheduler& scheduler = engine_.scheduler();
  scheduler.run(divide_up(batch_, kRows), [&](int thread) {
    Pack<T>* const packs = line_modes_[thread].data();
    PackPointers<T> targets(engine_.plan().decomposition().blocks() * kRows);
    std::iota(targets.begin(), targets.end(), packs);
    PackPointers<T> sources = targets;
    PrefetchQueue queue;
    while (const std::optional<Index> number = scheduler.take(thread)) {
      const Range lines = intersect(Range{0, batch_}, {*number * kRows, (*number + 1) * kRows});
      for (Index i = 0; i < std::ssize(sources); ++i)
        sources[i] = packs + i - i % kRows + std::min(i % kRows, lines.size() - 1);
      const RowTile<T> tile{thread, {sources.data()}, {targets.data()}, 0, lines, 0, queue};
      if (!forward) copy_row_modes(tile, dense_modes, 1, true);
      copy_points(tile, dense_points, 1, forward);
      if (forward) copy_row_modes(tile, dense_modes, 1, false);
    }
  });
  scheduler.rethrow();
}

template class CpuDenseSweeps<float>;
template class CpuDenseSweeps<double>;

}  // namespace whorl::fft::detail
