#include "solvers/src/boundaries/wall_conditions.hpp"

#include <algorithm>

namespace whorl::solvers {
namespace {

bool gives_value(const WallCondition& wall) { return wall.kind == WallCondition::Kind::value; }

/// The coefficients of 1, x and x^2 in the polynomial that meets the conditions of one axis.
std::array<double, 3> profile_between(const WallPair& walls, double length) {
  const double lower = walls[0].number;
  const double upper = walls[1].number;
  if (gives_value(walls[0]))
    return {lower, gives_value(walls[1]) ? (upper - lower) / length : upper, 0};
  if (gives_value(walls[1])) return {upper - lower * length, lower, 0};
  return {0, lower, (upper - lower) / (2 * length)};
}

/// Of the axes that have a value, the first whose profile is not uniform, or else the first.
std::optional<int> leading_axis(const WallConditions& conditions) {
  std::optional<int> first;
  for (int axis = 0; axis < 3; ++axis) {
    if (!gives_value(conditions[axis][0]) && !gives_value(conditions[axis][1])) continue;
    if (profile_between(conditions[axis], 1)[1] != 0) return axis;
    first = first.value_or(axis);
  }
  return first;
}

}  // namespace

double Lift::mean(const std::array<double, 3>& length) const {
  double sum = constant;
  for (int axis = 0; axis < 3; ++axis)
    sum += length[axis] * (slope[axis] / 2 + length[axis] * curvature[axis] / 3);
  return sum;
}

double Lift::variance(const std::array<double, 3>& length) const {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double bend = curvature[axis] * length[axis] * length[axis];
    const double rise = slope[axis] * length[axis] + bend;
    sum += rise * rise / 12 + bend * bend / 180;
  }
  return sum;
}

Parity parity_of(const WallConditions& conditions, int component) {
  Parity parity;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      const WallCondition& wall = conditions[axis][side];
      if (gives_value(wall) || (wall.kind == WallCondition::Kind::free_slip && component == axis))
        parity = parity * Parity::odd_at(axis, side);
    }
  }
  return parity;
}

Lift lift_of(const WallConditions& conditions, const std::array<double, 3>& length) {
  const std::optional<int> leading = leading_axis(conditions);
  std::array<std::array<double, 3>, 3> by_axis{};
  for (int axis = 0; axis < 3; ++axis) {
    if (leading.value_or(axis) == axis)
      by_axis[axis] = profile_between(conditions[axis], length[axis]);
  }
  const auto& [x, y, z] = by_axis;
  return {x[0] + y[0] + z[0], {x[1], y[1], z[1]}, {x[2], y[2], z[2]}};
}

Lift profile_along(const WallConditions& conditions, int axis,
                   const std::array<double, 3>& length) {
  WallConditions alone{};
  alone[axis] = conditions[axis];
  return lift_of(alone, length);
}

bool lift_meets(const WallConditions& conditions, int axis) {
  if (leading_axis(conditions).value_or(axis) == axis) return true;
  const Lift lift = lift_of(conditions, {1, 1, 1});
  return std::ranges::all_of(conditions[axis], [&](const WallCondition& wall) {
    return gives_value(wall) ? lift.is_uniform() && wall.number == lift.constant : wall.number == 0;
  });
}

std::optional<int> axis_unmet_by_lift(const WallConditions& conditions) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!lift_meets(conditions, axis)) return axis;
  }
  return std::nullopt;
}

}  // namespace whorl::solvers
