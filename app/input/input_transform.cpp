#include "app/input/input_transform.hpp"

#include <algorithm>
#include <cmath>

#include "app/common/machine.hpp"

namespace whorl::app {
namespace {

using fft::Index;

fft::Plan make_plan(const fft::Grid& grid, bool holds_points, const fft::Communicator& world,
                    const std::string& purpose) {
  // One thread, since the reader calls HDF5.
  fft::Plan plan(grid, fft::kLanes<double>, {1, 1}, {.threads = 1}, fft::Cluster::of(world));
  const Index packs = plan.decomposition().packs(world.rank());
  const Index points = holds_points ? fft::volume(plan.decomposition().point_box(world.rank())) : 0;
  try {
    require_memory(world,
                   plan.loads({})[world.rank()].memory +
                       static_cast<double>(packs) * fft::kPackBytes +
                       static_cast<double>(points) * sizeof(double),
                   purpose);
  } catch (const fft::CollectiveError& error) {
    throw InputTransform::TooLarge(error.what());
  }
  return plan;
}

}  // namespace

fft::Grid smallest_grid(const std::array<Index, 3>& points, const fft::Grid& target,
                        fft::Parity parity) {
  fft::Bases bases = target.bases();
  std::ranges::replace(bases, fft::Basis::chebyshev, fft::Basis::sine_cosine);
  const auto grid_with = [&](fft::Truncation truncation) {
    return fft::Grid(std::span(points).first(target.dimensions()), truncation, fft::Numbers::real,
                     bases);
  };
  const fft::Grid pruned = grid_with(fft::Truncation::two_thirds);
  for (int axis = 0; axis < 3; ++axis) {
    if (pruned.highest_mode(axis) < target.highest_mode(axis) ||
        pruned.used_modes(axis, parity).end < target.used_modes(axis, parity).end)
      return grid_with(fft::Truncation::none);
  }
  return pruned;
}

InputTransform::InputTransform(const fft::Grid& grid, fft::Parity parity, bool holds_points,
                               const fft::Communicator& world, const std::string& purpose)
    : parity_(parity),
      world_(world),
      plan_(make_plan(grid, holds_points, world, purpose)),
      pipeline_(world, plan_),
      // NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): fftcore sets them
      modes_(plan_.decomposition(), world.rank(), 1) {}

// If the file stores rows along x, each tile reads just its own rows. Otherwise those would be
// scattered over the file, so each rank first reads its whole share of the points.
bool InputTransform::sweep_planes(const CellValues& cells) {
  const io::ComponentReader& reader = cells.reader();
  const bool by_rows = reader.has_rows_along_x();
  io::Box held = cells.points_for(plan_.decomposition().point_box(world_.rank()));
  std::vector<double> values;
  if (!by_rows) {
    world_.together([&] { values.resize(fft::volume(held)); });
    reader.read_together(held, values, world_);
  }
  bool is_finite = true;
  world_.together([&] {
    pipeline_.sweep_planes(plane_counts(0), [&](const fft::PointTile<double>& tile) {
      if (by_rows) {
        held = cells.points_for({plan_.grid().all_points()[0], tile.y, {tile.z, tile.z + 1}});
        values.resize(fft::volume(held));
        reader.read(held, values);
      }
      std::fill_n(tile.outputs, tile.size(), 0.0);
      tile.for_each_point([&](Index i, const std::array<Index, 3>& point) {
        tile.outputs[i] = cells.at(point, held, values);
        is_finite = is_finite && std::isfinite(tile.outputs[i]);
      });
    });
  });
  return !world_.any(!is_finite);
}

void InputTransform::sweep_planes(const io::ModeSource& source, fft::Parity its_parity,
                                  const solvers::Lift& polynomial,
                                  const std::array<double, 3>& length) {
  const auto write = [&](int /*component*/, const io::Box& box, auto dense) {
    modes_.write(0, box, dense);
  };
  io::resample(
      source,
      {world_, plan_.grid(), length, {}, plan_.decomposition().mode_box(world_.rank()), false},
      {"", 1, nullptr, write, {.parities = {its_parity}}}, 0);
  pipeline_.sweep_columns({1, 0, true, {&its_parity, 1}}, [&](const fft::ColumnTile<double>& tile) {
    std::copy_n(modes_.column(tile.column).field(0), modes_.column_packs(tile.column),
                tile.leaving.field(0));
  });
  const solvers::Domain domain{plan_.grid(), length};
  pipeline_.sweep_planes(plane_counts(1), [&](const fft::PointTile<double>& tile) {
    std::copy_n(tile.inputs, tile.size(), tile.outputs);
    tile.for_each_point([&](Index i, const std::array<Index, 3>& point) {
      tile.outputs[i] += polynomial(std::array{
          domain.offset(0, point[0]), domain.offset(1, point[1]), domain.offset(2, point[2])});
    });
  });
}

io::ModeSource InputTransform::finish() {
  pipeline_.sweep_columns({.to_modes = 1, .exact = true}, [&](const fft::ColumnTile<double>& tile) {
    std::copy_n(tile.arriving.field(0), modes_.column_packs(tile.column),
                modes_.column(tile.column).field(0));
  });
  const fft::Grid& grid = plan_.grid();
  return {{grid.points(0), grid.points(1), grid.points(2)},
          grid.all_modes(),
          [this](const io::Box& box, auto dense) { modes_.fetch(world_, 0, box, dense); }};
}

}  // namespace whorl::app
