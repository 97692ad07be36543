#include "io/src/input/placement.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstdlib>

#include "options/src/ascii.hpp"

namespace whorl::io {
namespace {

/// Lengths that differ by less count as equal. It allows for numbers that have only six digits.
double length_tolerance(const AxisExtent& extent) {
  return 1e-5 * extent.period + extent.uncertainty;
}

/// The number with the fewest digits that lies within `uncertainty` of a value.
double shortest_figure(double value, double uncertainty) {
  if (std::abs(value) <= uncertainty) return 0;
  for (int digits = 1; digits < 15; ++digits) {
    const double figure = options::ascii::leading_number(fmt::format("{:.{}g}", value, digits));
    if (std::abs(figure - value) <= uncertainty + 1e-15 * std::abs(value)) return figure;
  }
  return value;
}

std::string grid_entry(const std::string& key, const std::array<double, 3>& values,
                       const fft::Grid& grid) {
  return fmt::format("'{}: [{:.15g}]'", key,
                     fmt::join(std::span(values).first(grid.dimensions()), ", "));
}

AxisPlacement place_between_walls(const AxisExtent& extent, int axis, const FieldRequest& request) {
  const double step = extent.period / static_cast<double>(extent.points);
  const double highest = extent.lowest + extent.period - step;
  const double lower_wall = request.origin[axis];
  const double upper_wall = lower_wall + request.length[axis];
  const auto ends_inside_by = [&](double gap) {
    return std::abs(extent.lowest - lower_wall - gap) <= length_tolerance(extent) &&
           std::abs(upper_wall - highest - gap) <= length_tolerance(extent);
  };
  if (ends_inside_by(step / 2)) return {.descending = extent.descending};
  if (ends_inside_by(0) && !request.is_medium)
    return {.descending = extent.descending, .includes_walls = true};
  if (request.allows_stretch) return {.descending = extent.descending, .is_stretched = true};

  const double rounding = extent.uncertainty + 1e-14 * (std::abs(extent.lowest) + extent.period);
  std::array<double, 3> origin = request.origin;
  std::array<double, 3> length = request.length;
  origin[axis] = shortest_figure(extent.lowest - step / 2, rounding);
  length[axis] = shortest_figure(extent.period, rounding);
  throw UnsuitableFile(fmt::format(
      "has points from {} = {:g} to {:g}, which are not the centres of equal cells between the "
      "walls "
      "at {:g} and {:g}{}; move the walls with {} and {}, or take the points as those centres with "
      "'{}: true'",
      "xyz"[axis], extent.lowest, highest, lower_wall, upper_wall,
      request.is_medium ? ", and a medium is never interpolated"
                        : ", and do not reach from wall to wall",
      grid_entry("grid.origin", origin, request.grid),
      grid_entry("grid.length", length, request.grid), request.key_for("allow_stretch")));
}

}  // namespace

AxisExtent extent_of(const Coordinates& coordinates, int axis, const FieldRequest& request) {
  // This is a fraction of the spacing. It allows for coordinates that were printed with few digits.
  constexpr double kMostJitter = 2e-3;
  const std::vector<double>& at = coordinates.values;
  const Index points = std::ssize(at);
  const double step = (at.back() - at.front()) / static_cast<double>(points - 1);
  const double rounding = coordinates.epsilon * std::max(std::abs(at.front()), std::abs(at.back()));
  double jitter = 0;
  for (Index i = 0; i < points; ++i) {
    const double even = at.front() + static_cast<double>(i) * step;
    if (step == 0 || !(std::abs(at[i] - even) <= kMostJitter * std::abs(step) + 2 * rounding)) {
      throw UnsuitableFile(fmt::format(
          "has uneven spacing along {}: {}[{}] is {:g}, and even steps from {:g} to {:g} would "
          "give {:g}; interpolate the field to evenly spaced points",
          "xyz"[axis], coordinates.name, i, at[i], at.front(), at.back(), even));
    }
    jitter = std::max(jitter, std::abs(at[i] - even));
  }
  const AxisExtent extent{points, std::min(at.front(), at.back()),
                          std::abs(step) * static_cast<double>(points), step < 0,
                          2 * std::max(rounding, jitter)};
  const double length = request.length[axis];
  if (!request.grid.has_walls(axis) &&
      std::abs(extent.period - length) > length_tolerance(extent) &&
      std::abs(std::abs(at.back() - at.front()) - length) <= length_tolerance(extent)) {
    throw UnsuitableFile(fmt::format(
        "repeats its end point along {}: {:g} and {:g} are one 'grid.length' apart, and so the "
        "same point of the periodic box; leave the last one out, or make that length {:.15g}",
        "xyz"[axis], at.front(), at.back(), shortest_figure(extent.period, extent.uncertainty)));
  }
  return extent;
}

std::array<AxisPlacement, 3> place_in_box(const std::array<std::optional<AxisExtent>, 3>& extents,
                                          const FieldRequest& request) {
  std::array<AxisPlacement, 3> placements{};
  std::array<double, 3> fitting_length = request.length;
  std::array<double, 3> fitting_origin = request.origin;
  std::optional<int> stretched;
  std::optional<int> between_points;
  for (int axis = 2; axis >= 0; --axis) {
    const std::optional<AxisExtent>& extent = extents.at(axis);
    if (!extent) continue;
    if (request.grid.has_walls(axis)) {
      placements[axis] = place_between_walls(*extent, axis, request);
      continue;
    }
    placements[axis].descending = extent->descending;
    const double length = request.length[axis];
    if (std::abs(extent->period - length) > length_tolerance(*extent)) {
      fitting_length[axis] = shortest_figure(extent->period, extent->uncertainty);
      placements[axis].is_stretched = true;
      stretched = axis;
      continue;
    }
    const auto points = static_cast<double>(extent->points);
    const double cells = std::fmod(extent->lowest - request.origin[axis], length) / length * points;
    const double whole = std::round(cells);
    placements[axis].cells = (static_cast<Index>(whole) + extent->points) % extent->points;
    // An initial field can be shifted by any amount, so only the rounding of its coordinates is
    // ignored. A medium cannot be shifted, so it gets a wider tolerance before it is refused.
    const double slack = request.is_medium ? std::min(1e-5 * points, 0.05) : 1e-12 * points;
    if (std::abs(cells - whole) <= slack + extent->uncertainty / length * points) continue;
    if (request.is_medium && request.allows_stretch) {
      placements[axis] = {.descending = extent->descending, .is_stretched = true};
      continue;
    }
    placements[axis].fraction = cells - whole;
    fitting_origin[axis] = shortest_figure(extent->lowest, extent->uncertainty / 2);
    between_points = axis;
  }
  if (stretched && !request.allows_stretch) {
    throw UnsuitableFile(fmt::format(
        "has a period of {:g} along {}, but the box is {:g} long; set {}, or stretch the field to "
        "the box with '{}: true'",
        fitting_length[*stretched], "xyz"[*stretched], request.length[*stretched],
        grid_entry("grid.length", fitting_length, request.grid), request.key_for("allow_stretch")));
  }
  if (between_points && request.is_medium) {
    throw UnsuitableFile(fmt::format(
        "begins at {} = {:g}, between the grid's points, and a medium is never interpolated; set "
        "{}, or move its lowest point to the box's corner with '{}: true'",
        "xyz"[*between_points], fitting_origin[*between_points],
        grid_entry("grid.origin", fitting_origin, request.grid), request.key_for("allow_stretch")));
  }
  return placements;
}

}  // namespace whorl::io
