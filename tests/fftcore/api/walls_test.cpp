// Sine and cosine axes of the pipeline, against direct sums.
#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "fftcore/src/api/pipeline.hpp"
#include "support/device.hpp"

namespace whorl::fft {
namespace {

using Amplitude = std::complex<double>;

/// What a stored mode stands for along one axis, written out from the description of Grid.
Amplitude basis_function(const Grid& grid, int axis, Parity parity, Index stored, Index point) {
  const auto n = static_cast<double>(grid.points(axis));
  const Index m = grid.mode_number(axis, stored);
  if (!grid.has_walls(axis)) {
    const bool is_scaled = axis > 0 && axis == grid.half_axis() && !grid.self_conjugate(m);
    return std::polar(
        is_scaled ? std::numbers::sqrt2 : 1,
        2 * std::numbers::pi * static_cast<double>(m * point % grid.points(axis)) / n);
  }
  if (!grid.used_modes(axis, parity).contains(m)) return 0;
  const double waves = static_cast<double>(m) + (parity.is_shifted(axis) ? 0.5 : 0);
  const double angle = std::numbers::pi * waves * (static_cast<double>(point) + 0.5) / n;
  const double gain = waves == 0 || waves == n ? 1 : std::numbers::sqrt2;
  return parity.is_odd(axis, 0) ? Amplitude(0, gain * std::sin(angle)) : gain * std::cos(angle);
}

/// Sums a dense [z][y][x] array directly, one axis at a time, from points to modes or back.
std::vector<Amplitude> direct_sum(const Grid& grid, Parity parity, std::vector<Amplitude> values,
                                  bool to_modes) {
  Box from = to_modes ? grid.all_points() : grid.all_modes();
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    Box to = from;
    to[axis] = (to_modes ? grid.all_modes() : grid.all_points())[axis];
    std::vector<Amplitude> sums(volume(to));
    test::for_each_in(to, [&](Index at, test::Triple i) {
      const Index own = i[axis];
      for (i[axis] = 0; i[axis] < from[axis].end; ++i[axis]) {
        const Amplitude factor =
            to_modes ? std::conj(basis_function(grid, axis, parity, own, i[axis])) /
                           static_cast<double>(grid.points(axis))
                     : basis_function(grid, axis, parity, i[axis], own) *
                           static_cast<double>(axis == 0 ? grid.multiplicity(i[0]) : 1);
        sums[at] += factor * values[(i[2] * from[1].end + i[1]) * from[0].end + i[0]];
      }
    });
    values = sums;
    from = to;
  }
  return values;
}

/// Takes random values to modes and back, and returns the largest error of either way.
template <Real T>
double wall_transform_error(const Grid& grid, const std::vector<Parity>& parities,
                            const Execution& asked) {
  const auto fields = static_cast<int>(parities.size());
  const Execution execution = test::as_tested(asked);
  const Plan plan(grid, kLanes<T>, {fields, fields}, execution,
                  Cluster::running(test::world(), execution));
  Pipeline<T> pipeline(test::world(), plan);
  const auto offset = [](const Box& all, const test::Triple& i) {
    return (i[2] * all[1].end + i[1]) * all[0].end + i[0];
  };
  std::mt19937 random(grid.points(0));
  std::vector<Amplitude> given(volume(grid.all_points()));
  for (Amplitude& value : given) value = std::uniform_real_distribution(-1.0, 1.0)(random);

  pipeline.sweep_planes({.to_modes = fields, .parities = parities}, [&](const PointTile<T>& tile) {
    for (int f = 0; f < fields; ++f) {
      std::fill_n(tile.outputs + f * tile.stride, tile.size(), T{0});
      tile.for_each_point([&](Index i, const test::Triple& point) {
        tile.outputs[f * tile.stride + i] =
            static_cast<T>(given[offset(grid.all_points(), point)].real());
      });
    }
  });
  const ModeArray<T> array(plan.decomposition(), test::world().rank(), fields);
  pipeline.sweep_columns({fields, fields, false, parities}, [&](const ColumnTile<T>& tile) {
    const ColumnView<T> column = array.column(tile.column);
    for (int f = 0; f < fields; ++f) {
      std::copy_n(tile.arriving.field(f), column.stride, column.field(f));
      std::copy_n(tile.arriving.field(f), column.stride, tile.leaving.field(f));
    }
  });

  std::vector<test::Worst> by_thread(execution.threads);
  std::vector<std::vector<Amplitude>> truncated;
  const Box mine = plan.decomposition().mode_box(test::world().rank());
  for (int f = 0; f < fields; ++f) {
    const std::vector<Amplitude> modes = direct_sum(grid, parities[f], given, true);
    std::vector<Amplitude> found(volume(mine));
    array.read(f, mine, found);
    test::for_each_in(mine, [&](Index at, const test::Triple& i) {
      by_thread[0].add(std::abs(found[at] - modes[offset(grid.all_modes(), i)]));
    });
    // A grid that keeps all its modes must give back what it was given.
    const bool is_complete = grid.highest_mode(0) == grid.period(0) / 2 && grid.points(0) % 2 == 0;
    truncated.push_back(is_complete ? given : direct_sum(grid, parities[f], modes, false));
  }
  pipeline.visit_points(
      fields, {0, grid.points(grid.column_axis())}, [&](const PointTile<T>& tile) {
        tile.for_each_point([&](Index i, const test::Triple& point) {
          for (int f = 0; f < fields; ++f) {
            by_thread[tile.thread].add(tile.inputs[f * tile.stride + i] -
                                       truncated[f][offset(grid.all_points(), point)].real());
          }
        });
      });
  return std::ranges::max(by_thread, {}, &test::Worst::value).value;
}

/// Four fields, which between them have each parity along each axis with walls.
std::vector<Parity> varied_parities(const Grid& grid) {
  std::vector<Parity> parities(4);
  for (int f = 0; f < 4; ++f) {
    for (int axis = 0; axis < 3; ++axis) {
      const int kind = grid.has_walls(axis) ? (axis == 2 ? f : 3 * f + axis) % 4 : 0;
      if (kind % 2 == 1) parities[f] = parities[f] * Parity::odd_at(axis, 0);
      if (kind / 2 == 1) parities[f] = parities[f] * Parity::odd_at(axis, 1);
    }
  }
  return parities;
}

template <Real T>
void expect_direct_sums(const std::vector<Index>& points, Cutoff cutoff,
                        const Execution& execution) {
  for (unsigned walls = 1; walls < 1U << points.size(); ++walls) {
    Bases bases{};
    for (int axis = 0; axis < 3; ++axis)
      bases[axis] = (walls >> axis & 1U) != 0 ? Basis::sine_cosine : Basis::fourier;
    const Grid grid(points, cutoff, Numbers::real, bases);
    EXPECT_LT(wall_transform_error<T>(grid, varied_parities(grid), execution),
              200 * std::numeric_limits<T>::epsilon())
        << testing::PrintToString(points) << " with walls " << walls;
  }
}

TEST(WallTransforms, EqualDirectSums) {
  if (test::world().size() > 3) GTEST_SKIP() << "up to three ranks suffice";
  using Sizes = std::vector<Index>;
  for (const Sizes& points :
       {Sizes{1}, {2}, {48}, {35}, {20, 18}, {7, 33}, {36, 1}, {18, 6, 4}, {5, 7, 3}}) {
    for (const Cutoff cutoff : {Cutoff::none, Cutoff::two_thirds}) {
      expect_direct_sums<double>(points, cutoff, {});
      if (test::world().size() == 1) expect_direct_sums<float>(points, cutoff, {});
    }
  }
  expect_direct_sums<double>({24, 16}, Cutoff::quarter, {});
}

TEST(WallTransforms, EqualDirectSumsInEveryLayout) {
  if (test::world().size() % 3 != 1 || test::world().size() > 4)
    GTEST_SKIP() << "one and four ranks suffice";
  expect_direct_sums<double>({40, 18, 3}, Cutoff::two_thirds, {.layout = Layout::pencil});
  expect_direct_sums<float>(
      {36, 4, 5}, Cutoff::none,
      {.threads = 2, .layout = Layout::pencil, .chunks = 2, .exchange = Exchange::point_to_point});
  expect_direct_sums<double>(
      {8, 12, 6}, Cutoff::nyquist,
      {.backend = Backend::fftw, .threads = 2, .chunks = 3, .exchange = Exchange::alltoall});
}

TEST(WallTransforms, NeedTheParities) {
  const Grid grid(std::vector<Index>{8, 8}, Cutoff::none, Numbers::real, {Basis::sine_cosine});
  const Execution execution = test::as_tested({});
  Pipeline<double> pipeline(
      test::world(),
      {grid, kLanes<double>, {1, 1}, execution, Cluster::running(test::world(), execution)});
  EXPECT_THROW(pipeline.sweep_columns({.to_points = 1}, [](const ColumnTile<double>& /*tile*/) {}),
               std::logic_error);
}

}  // namespace
}  // namespace whorl::fft
