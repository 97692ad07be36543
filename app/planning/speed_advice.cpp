#include "app/planning/speed_advice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

namespace whorl::app {
namespace {

/// The fraction of the modes along an axis that the cutoff keeps.
double kept_fraction(const fft::Grid& grid) { return std::min(1.0, 2 * grid.cutoff_fraction()); }

/// The cost of the transforms along an axis, for each element of a line.
double cost_along(const fft::Grid& grid, int axis, Index points) {
  const double kept = grid.has_walls(axis) ? 1 : kept_fraction(grid);
  return fft::cost_per_point(points, static_cast<Index>(kept * static_cast<double>(points)));
}

/// The time of a run on other points, in arbitrary units. The constants come from a profile of a
/// 3D flow, and the number of steps is taken to grow with the points along an axis.
double cost_of_run(const fft::Grid& grid, const std::vector<Index>& points) {
  constexpr double kWorkAtAPoint = 2;
  constexpr double kWorkOnAMode = 10;
  const double kept = kept_fraction(grid);
  double total_points = 1;
  double refinement = 1;
  double for_a_point = kWorkAtAPoint;
  double share_of_lines = 1;
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const auto count = static_cast<double>(points[axis]);
    total_points *= count;
    refinement = std::max(refinement, count / static_cast<double>(grid.points(axis)));
    for_a_point += share_of_lines * cost_along(grid, axis, points[axis]);
    share_of_lines *= kept;
  }
  return total_points * refinement * (for_a_point + share_of_lines * kWorkOnAMode);
}

/// No axis loses points, so the resolution is never worse.
std::optional<SpeedAdvice> faster_points(const fft::Grid& grid, std::vector<Index> points) {
  constexpr double kWorthSaying = 1.3;
  const double cost = cost_of_run(grid, points);
  for (Index& count : points) {
    if (fft::is_smooth(count)) continue;
    // A line fills the lanes only if it is a whole number of packs long.
    const Index step = grid.is_periodic_line() && count > 100 ? fft::kLanes<float> : 1;
    for (count = fft::divide_up(count, step) * step; !fft::is_smooth(count, 7);) count += step;
  }
  const double speed_up = cost / cost_of_run(grid, points);
  if (speed_up < kWorthSaying) return std::nullopt;
  return SpeedAdvice{fmt::format("grid.points=[{}]", fmt::join(points, ", ")), speed_up,
                     "which have no large prime factor"};
}

}  // namespace

std::vector<SpeedAdvice> speed_advice(const Job& job, const fft::Plan& plan) {
  // Smaller grids are bound by other costs than those that a change of precision saves.
  constexpr double kLargeGrid = 1 << 21;
  constexpr double kTightAccuracy = 1e-5;
  if (plan.on_gpu()) return {};
  std::vector<SpeedAdvice> advice;
  if (const auto size = faster_points(plan.grid(), job.settings.list<Index>("grid.points")))
    advice.push_back(*size);
  if (job.model.equations.shifts == solvers::Shifts::exact)
    advice.push_back({"grid.dealias=random_shift", 2, "which leaves a little aliasing"});
  if (!plan.single_precision() && plan.grid().total_points() >= kLargeGrid &&
      !job.model.time_scheme.is_implicit() &&
      job.model.time_scheme.accuracy.value_or(1) > kTightAccuracy)
    advice.push_back({"compute.precision=single", 2, "which keeps seven digits"});
  return advice;
}

}  // namespace whorl::app
