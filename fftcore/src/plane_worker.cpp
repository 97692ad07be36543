#include "plane_worker.hpp"

#include <numeric>

#include "row_stage.hpp"

namespace whorl::fft {
namespace {

int most_fields(Traffic traffic) { return std::max(traffic.to_points, traffic.to_modes); }

/// A plane after its y transform: [tile of rows][field][block][row] packs, with the rows in the
/// order that the transform produces them. A tile is contiguous for the row stage.
struct PlaneShape {
  PlaneShape(const Slabs& slabs, Traffic capacity)
      : rows(2 * Index{slabs.lanes()}),
        field_stride(slabs.blocks() * rows),
        tile_stride((most_fields(capacity) * field_stride) | 1),
        tiles(divide_up(slabs.grid().points(1), rows)) {}

  Index rows;
  Index field_stride;
  Index tile_stride;
  Index tiles;
};

template <Real T>
class WholePlanes final : public PlaneWorker<T> {
 public:
  WholePlanes(const Slabs& slabs, const LineTransform<T>& along_x, const LineTransform<T>& along_y,
              const Transpose<T>& transpose, Traffic capacity, int thread)
      : grid_(slabs.grid()),
        along_y_(along_y),
        transpose_(transpose),
        thread_(thread),
        blocks_(slabs.blocks()),
        shape_(slabs, capacity),
        row_stage_(slabs, along_x, capacity, thread),
        scratch_(scratch_packs(slabs, capacity)),
        zeros_(scratch_.data()),
        discard_(zeros_ + most_fields(capacity)),
        work_(discard_ + most_fields(capacity)),
        plane_(work_ + work_size(grid_.points(1))),
        y_order_(along_y.point_order()),
        points_(y_order_.size()),
        cells_(grid_.modes(1)),
        modes_(y_order_.size()) {
    for (Index slot = 0; slot < std::ssize(y_order_); ++slot) {
      points_[y_order_[slot]] = plane_ + slot / kRows * shape_.tile_stride + slot % kRows;
    }
    const Index last_row = (grid_.points(1) - 1) % kRows;
    for (Index i = 0; i < shape_.field_stride; ++i) {
      tile_rows_.push_back(plane_ + i);
      last_tile_rows_.push_back(plane_ + i - i % kRows + std::min(i % kRows, last_row));
    }
  }

  static Index scratch_packs(const Slabs& slabs, Traffic capacity) {
    const PlaneShape shape(slabs, capacity);
    return 2 * Index{most_fields(capacity)} + work_size(slabs.grid().points(1)) +
           shape.tiles * shape.tile_stride;
  }

  void run(const PlaneJob<T>& job, Range planes, int threads) override {
    const Range share = Partition{planes, threads}[thread_];
    for (Index z = share.begin; z < share.end; ++z) {
      if (job.traffic.to_points > 0) columns_to_rows(job.traffic.to_points, z);
      transform_rows(job, z);
      if (job.traffic.to_modes > 0) rows_to_columns(job.traffic.to_modes, z);
    }
  }

 private:
  static constexpr Index kRows = PointTile<T>::kRows;

  /// Spreads `cells_` over a whole line of modes.
  PackTable<T> spread_cells(Pack<T>* pruned) {
    const auto negative = cells_.begin() + grid_.highest_mode(1) + 1;
    const auto gap = std::copy(cells_.begin(), negative, modes_.begin());
    std::fill(gap, std::copy_backward(negative, cells_.end(), modes_.end()), pruned);
    return {modes_.data()};
  }

  void prefetch_cells(int fields) {
    queue_.clear();
    queue_.push<T>(cells_, fields);
    queue_.spread_over(fields * along_y_.prefetch_points());
  }

  PackTable<T> plane_line(int field, Index block) const {
    return {points_.data(), field * shape_.field_stride + block * kRows};
  }

  void columns_to_rows(int fields, Index z) {
    for (Index block = 0; block < blocks_; ++block) {
      if (block + 1 < blocks_) {
        transpose_.find_sources(Side::planes, z, block + 1, cells_.data());
        prefetch_cells(fields);
      }
      transpose_.find_sources(Side::planes, z, block, cells_.data());
      const PackTable<T> modes = spread_cells(zeros_);
      for (int f = 0; f < fields; ++f) {
        along_y_.to_points({modes.entries, f}, plane_line(f, block), work_, queue_);
      }
    }
  }

  void transform_rows(const PlaneJob<T>& job, Index z) {
    for (Index tile = 0; tile < shape_.tiles; ++tile) {
      const Index offset = tile * shape_.tile_stride;
      const bool last = tile + 1 == shape_.tiles;
      const Index rows = std::min(kRows, grid_.points(1) - tile * kRows);
      row_stage_.run({.sources = {(last ? last_tile_rows_ : tile_rows_).data(), offset},
                      .targets = {tile_rows_.data(), offset},
                      .field_stride = shape_.field_stride,
                      .y = std::span(y_order_).subspan(tile * kRows, rows),
                      .z = z},
                     job.traffic, job.function, queue_);
    }
  }

  void rows_to_columns(int fields, Index z) {
    for (Index block = 0; block < blocks_; ++block) {
      if (block + 1 < blocks_) {
        transpose_.find_targets(z, block + 1, cells_.data());
        prefetch_cells(fields);
      }
      transpose_.find_targets(z, block, cells_.data());
      const PackTable<T> modes = spread_cells(discard_);
      for (int f = 0; f < fields; ++f) {
        along_y_.to_modes(plane_line(f, block), {modes.entries, f}, work_, queue_);
      }
    }
  }

  Grid grid_;
  const LineTransform<T>& along_y_;
  const Transpose<T>& transpose_;
  int thread_;
  Index blocks_;
  PlaneShape shape_;
  RowStage<T> row_stage_;
  Buffer<T> scratch_;
  Pack<T>* zeros_;
  Pack<T>* discard_;
  Pack<T>* work_;
  Pack<T>* plane_;
  std::vector<Index> y_order_;
  PackPointers<T> points_, cells_, modes_;
  PackPointers<T> tile_rows_, last_tile_rows_;
  PrefetchQueue queue_;
};

template <Real T>
class SingleRows final : public PlaneWorker<T> {
 public:
  SingleRows(const Slabs& slabs, const LineTransform<T>& along_x, const Transpose<T>& transpose,
             Traffic capacity, int thread)
      : transpose_(transpose),
        thread_(thread),
        row_stage_(slabs, along_x, capacity, thread),
        discard_(most_fields(capacity)),
        cells_(slabs.blocks()),
        sources_(slabs.blocks() * kRows),
        targets_(slabs.blocks() * kRows) {}

  void run(const PlaneJob<T>& job, Range planes, int threads) override {
    const Range share = Partition{planes, threads, kRows}[thread_];
    for (Index first = share.begin; first < share.end; first += kRows) {
      const Range rows = intersect(share, {first, first + kRows});
      std::array<Index, kRows> y{};
      std::iota(y.begin(), y.end(), first);
      if (job.traffic.to_points > 0) find_sources(rows);
      if (job.traffic.to_modes > 0) find_targets(rows);
      row_stage_.run({{sources_.data()}, {targets_.data()}, 1, std::span(y).first(rows.size()), 0},
                     job.traffic, job.function, queue_);
    }
  }

 private:
  static constexpr Index kRows = PointTile<T>::kRows;

  void enter_cells(PackPointers<T>& table, Index row) const {
    for (Index block = 0; block < std::ssize(cells_); ++block) {
      table[block * kRows + row] = cells_[block];
    }
  }

  void find_sources(Range rows) {
    for (Index row = 0; row < kRows; ++row) {
      if (row < rows.size())
        transpose_.find_sources(Side::planes, rows.begin + row, 0, cells_.data());
      enter_cells(sources_, row);
    }
  }

  void find_targets(Range rows) {
    for (Index row = 0; row < kRows; ++row) {
      if (row < rows.size()) transpose_.find_targets(rows.begin + row, 0, cells_.data());
      if (row == rows.size()) std::ranges::fill(cells_, discard_.data());
      enter_cells(targets_, row);
    }
  }

  const Transpose<T>& transpose_;
  int thread_;
  RowStage<T> row_stage_;
  Buffer<T> discard_;
  PackPointers<T> cells_, sources_, targets_;
  PrefetchQueue queue_;
};

}  // namespace

template <Real T>
std::unique_ptr<PlaneWorker<T>> make_plane_worker(const Slabs& slabs,
                                                  const LineTransform<T>& along_x,
                                                  const LineTransform<T>& along_y,
                                                  const Transpose<T>& transpose, Traffic capacity,
                                                  int thread) {
  if (slabs.grid().dimensions() < 3) {
    return std::make_unique<SingleRows<T>>(slabs, along_x, transpose, capacity, thread);
  }
  return std::make_unique<WholePlanes<T>>(slabs, along_x, along_y, transpose, capacity, thread);
}

template <Real T>
Index plane_worker_packs(const Slabs& slabs, Traffic capacity) {
  return RowStage<T>::scratch_packs(slabs.grid(), capacity) +
         (slabs.grid().dimensions() == 3 ? WholePlanes<T>::scratch_packs(slabs, capacity) : 0);
}

template std::unique_ptr<PlaneWorker<float>> make_plane_worker(const Slabs&,
                                                               const LineTransform<float>&,
                                                               const LineTransform<float>&,
                                                               const Transpose<float>&, Traffic,
                                                               int);
template std::unique_ptr<PlaneWorker<double>> make_plane_worker(const Slabs&,
                                                                const LineTransform<double>&,
                                                                const LineTransform<double>&,
                                                                const Transpose<double>&, Traffic,
                                                                int);
template Index plane_worker_packs<float>(const Slabs&, Traffic);
template Index plane_worker_packs<double>(const Slabs&, Traffic);

}  // namespace whorl::fft
