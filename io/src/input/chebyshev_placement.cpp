// The part of placement.hpp for the Chebyshev axis of a run.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/src/input/placement.hpp"

namespace whorl::io {
namespace {

/// The places, from 0 at one wall to 1 at the other, of the zeros of a Chebyshev polynomial, or
/// with `includes_walls` of its extrema.
std::vector<double> chebyshev_shares(Index count, bool includes_walls) {
  std::vector<double> shares(count);
  const auto n = static_cast<double>(count);
  for (Index i = 0; i < count; ++i) {
    const auto at = static_cast<double>(i);
    const double angle = std::numbers::pi * (includes_walls ? at / (n - 1) : (at + 0.5) / n);
    shares[i] = std::pow(std::sin(angle / 2), 2);
  }
  return shares;
}

/// Returns the two walls between which rising points have these shares, if there are any.
std::optional<std::array<double, 2>> walls_that_fit(const std::vector<double>& points,
                                                    const std::vector<double>& shares,
                                                    double rounding) {
  const double length = (points.back() - points.front()) / (shares.back() - shares.front());
  const double lower = points.front() - length * shares.front();
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!(std::abs(points[i] - lower - length * shares[i]) <= 1e-5 * length + 2 * rounding))
      return std::nullopt;
  }
  return std::array{lower, lower + length};
}

std::vector<double> rising_values(const Coordinates& coordinates, int axis) {
  std::vector<double> points = coordinates.values;
  if (points.back() < points.front()) std::ranges::reverse(points);
  const auto is_out_of_order = [](double a, double b) { return !(a < b && std::isfinite(b - a)); };
  if (std::ranges::adjacent_find(points, is_out_of_order) != points.end()) {
    throw UnsuitableFile(fmt::format("has coordinates {} along {} that neither rise nor fall",
                                     coordinates.name, "xyz"[axis]));
  }
  return points;
}

}  // namespace

bool fit_walls_to_box(const std::array<double, 2>& walls, double uncertainty, int axis,
                      const FieldRequest& request) {
  const double lower = request.origin[axis];
  const double upper = lower + request.length[axis];
  const double tolerance = 1e-5 * request.length[axis] + uncertainty;
  if (std::abs(walls[0] - lower) <= tolerance && std::abs(walls[1] - upper) <= tolerance)
    return false;
  if (request.allows_stretch) return true;
  const auto tidy = [&](double wall) { return std::abs(wall) <= tolerance ? 0 : wall; };
  throw UnsuitableFile(fmt::format(
      "has its walls at {} = {:g} and {:g}, but the box has them at {:g} and {:g}; change "
      "'grid.origin' and 'grid.length', or stretch the field to the box with '{}: true'",
      "xyz"[axis], tidy(walls[0]), tidy(walls[1]), lower, upper, request.key_for("allow_stretch")));
}

AxisPlacement place_on_chebyshev_axis(const Coordinates& coordinates, int axis,
                                      const FieldRequest& request) {
  std::vector<double> points = rising_values(coordinates, axis);
  const Index count = std::ssize(points);
  const double rounding =
      coordinates.epsilon * std::max(std::abs(points.front()), std::abs(points.back()));
  AxisPlacement placement{.descending = coordinates.values.back() < coordinates.values.front()};
  // Fewer points than this have the same pattern as evenly spaced ones, or nearly so.
  constexpr Index kFewestToRecognise = 5;
  for (const bool includes_walls : {true, false}) {
    if (count < kFewestToRecognise) break;
    const auto walls = walls_that_fit(points, chebyshev_shares(count, includes_walls), rounding);
    if (!walls) continue;
    placement.includes_walls = includes_walls;
    placement.is_stretched = fit_walls_to_box(*walls, 2 * rounding, axis, request);
    return placement;
  }

  // Any other points must end within a cell of each wall, and else count as the centres of cells.
  const std::array cells{points[1] - points[0], points.back() - points[count - 2]};
  std::array walls{request.origin[axis], request.origin[axis] + request.length[axis]};
  if (std::abs(points.front() - walls[0]) > 1.001 * cells[0] ||
      std::abs(points.back() - walls[1]) > 1.001 * cells[1]) {
    if (!request.allows_stretch) {
      throw UnsuitableFile(fmt::format(
          "has points from {} = {:g} to {:g}, which do not end within a cell of the walls at {:g} "
          "and {:g}; change 'grid.origin' and 'grid.length', or stretch the field to the box with "
          "'{}: true'",
          "xyz"[axis], points.front(), points.back(), walls[0], walls[1],
          request.key_for("allow_stretch")));
    }
    walls = {points.front() - cells[0] / 2, points.back() + cells[1] / 2};
    placement.is_stretched = true;
  }
  for (double& point : points) point = (point - walls[0]) / (walls[1] - walls[0]);
  placement.shares = std::move(points);
  return placement;
}

}  // namespace whorl::io
