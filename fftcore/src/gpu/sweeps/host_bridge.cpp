#include "fftcore/src/gpu/sweeps/host_bridge.hpp"

#include <numeric>

#include "fftcore/src/cpu/tile_scheduler.hpp"
#include "fftcore/src/storage/mode_array.hpp"

namespace whorl::fft::gpu {
namespace {

/// Calls `visit(real part, imaginary part, index in the dense lines)` for each retained mode.
template <Real T, class Visit>
void for_each_on_lines(const Grid& grid, std::span<const Line> lines, const ModeArray<T>& array,
                       int field, const Visit& visit) {
  const int axis = grid.column_axis();
  Index at = 0;
  for (const Line& line : lines) {
    const ModePlace place = array.find({line.x, line.y, 0}).value();
    const ColumnView<T> column = array.column(place.column);
    for (Index i = 0; i < grid.modes(axis); ++i, ++at) {
      const Index m = grid.mode_number(axis, i);
      if (std::abs(m) > line.reach) continue;
      Pack<T>& pack = column.field(field)[m < 0 ? m + column.stride : m];
      visit(pack.re[place.lane], pack.im[place.lane], at);
    }
  }
}

/// One tile of planes on the host, as dense [field][row][x] with the rows of all planes in turn.
template <Real T>
class HostPlanes {
 public:
  HostPlanes(DevicePipeline<T>& pipeline, FieldCounts field_counts)
      : pipeline_(pipeline),
        field_counts_(field_counts),
        box_(pipeline.plan().decomposition().point_box(pipeline.communicator().rank())),
        x_(box_[0].size()),
        scheduler_(pipeline.plan().execution().threads) {
    std::iota(x_.begin(), x_.end(), 0);
  }

  void show(const PlaneTile<T>& tile, Range wanted, const PointFunction<T>& function) {
    stride_ = tile.planes.size() * tile.order.rows * tile.order.nx;
    values_.resize((field_counts_.to_points + field_counts_.to_modes) * stride_);
    for (int f = 0; f < field_counts_.to_points; ++f) pipeline_.read_input(tile, f, field(f));

    Box whole = box_;
    const int axis = pipeline_.plan().grid().column_axis();
    whole[axis] = tile.planes;
    Box shown = whole;
    shown[axis] = intersect(tile.planes, wanted);
    const Index in_a_plane = divide_up(shown[1].size(), kRows);
    scheduler_.run(in_a_plane * shown[2].size(), [&](int thread) {
      std::vector<T> lanes(std::ssize(x_) * kRows *
                           (field_counts_.to_points + field_counts_.to_modes));
      while (const std::optional<Index> i = scheduler_.take(thread)) {
        const Index y = shown[1].begin + *i % in_a_plane * kRows;
        const Index z = shown[2].begin + *i / in_a_plane;
        const Index size = std::ssize(x_) * kRows;
        show_rows({thread, lanes.data(), lanes.data() + field_counts_.to_points * size, size, x_,
                   intersect(shown[1], {y, y + kRows}), z},
                  (z - whole[2].begin) * whole[1].size() + y - whole[1].begin, function);
      }
    });
    scheduler_.rethrow();

    for (int f = 0; f < field_counts_.to_modes; ++f)
      pipeline_.write_output(tile, f, field(field_counts_.to_points + f));
  }

 private:
  static constexpr Index kRows = PointTile<T>::kRows;

  T* field(int f) { return values_.data() + f * stride_; }

  void show_rows(const PointTile<T>& tile, Index first_row, const PointFunction<T>& function) {
    const auto dense_at = [&](Index i) {
      return (first_row + std::min(i % kRows, tile.y.size() - 1)) * std::ssize(x_) + i / kRows;
    };
    for (int f = 0; f < field_counts_.to_points; ++f) {
      for (Index i = 0; i < tile.size(); ++i)
        const_cast<T*>(tile.inputs)[f * tile.stride + i] = field(f)[dense_at(i)];
    }
    function(tile);
    for (int f = 0; f < field_counts_.to_modes; ++f) {
      tile.for_each_point([&](Index i, const auto& /*point*/) {
        field(field_counts_.to_points + f)[dense_at(i)] = tile.outputs[f * tile.stride + i];
      });
    }
  }

  DevicePipeline<T>& pipeline_;
  FieldCounts field_counts_;
  Box box_;
  std::vector<Index> x_;
  TileScheduler scheduler_;
  std::vector<T> values_;
  Index stride_ = 0;
};

}  // namespace

template <Real T>
void sweep_columns_on_host(DevicePipeline<T>& pipeline, FieldCounts field_counts,
                           const ColumnFunction<T>& function) {
  const Plan& plan = pipeline.plan();
  std::optional<ModeArray<T>> array;
  std::vector<std::complex<T>> dense;
  pipeline.communicator().together([&] {
    array.emplace(plan.decomposition(), pipeline.communicator().rank(),
                  field_counts.to_modes + field_counts.to_points);
    dense.resize(plan.tiling().tile_lines() * plan.decomposition().column_length());
  });

  TileScheduler scheduler(plan.execution().threads);
  const auto take_arriving = [&](const LineTile<T>& tile) {
    for (int f = 0; f < field_counts.to_modes; ++f) {
      pipeline.read_arriving(tile, f, dense.data());
      for_each_on_lines(plan.grid(), pipeline.lines_of(tile), *array, f,
                        [&](T& re, T& im, Index at) {
                          re = dense[at].real();
                          im = dense[at].imag();
                        });
    }
  };
  const auto receive = [&] {
    pipeline.sweep_columns({.to_modes = field_counts.to_modes}, take_arriving);
  };
  // A rank that failed alone here would leave the others waiting for the next sweep's messages.
  field_counts.to_points > 0 ? pipeline.communicator().together(receive) : receive();
  scheduler.run(array->columns(), [&](int thread) {
    while (const std::optional<Index> number = scheduler.take(thread)) {
      const ColumnView<T> column = array->column(*number);
      if (column.stride > 0)
        function({*number, thread, column, column.from_field(field_counts.to_modes)});
    }
  });
  const FieldCounts leaving{.to_points = field_counts.to_points, .parities = field_counts.parities};
  pipeline.sweep_columns(leaving, [&](const LineTile<T>& tile) {
    for (int f = 0; f < field_counts.to_points; ++f) {
      std::ranges::fill(dense, T{0});
      for_each_on_lines(plan.grid(), pipeline.lines_of(tile), *array, field_counts.to_modes + f,
                        [&](T re, T im, Index at) {
                          dense[at] = {re, im};
                        });
      pipeline.write_leaving(tile, f, dense.data());
    }
  });
  scheduler.rethrow();
}

template <Real T>
void sweep_planes_on_host(DevicePipeline<T>& pipeline, FieldCounts field_counts,
                          const PointFunction<T>& function, std::optional<Range> wanted) {
  HostPlanes<T> planes(pipeline, field_counts);
  pipeline.sweep_planes(
      field_counts,
      [&](const PlaneTile<T>& tile) { planes.show(tile, wanted.value_or(tile.planes), function); },
      wanted);
}

template void sweep_columns_on_host(DevicePipeline<float>&, FieldCounts,
                                    const ColumnFunction<float>&);
template void sweep_columns_on_host(DevicePipeline<double>&, FieldCounts,
                                    const ColumnFunction<double>&);
template void sweep_planes_on_host(DevicePipeline<float>&, FieldCounts, const PointFunction<float>&,
                                   std::optional<Range>);
template void sweep_planes_on_host(DevicePipeline<double>&, FieldCounts,
                                   const PointFunction<double>&, std::optional<Range>);

}  // namespace whorl::fft::gpu
