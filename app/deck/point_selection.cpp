#include "app/deck/point_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/deck/compute.hpp"

namespace whorl::app {
namespace {

using fft::Index;
using options::Settings;

bool is_chebyshev_axis(const solvers::Domain& domain, int axis) {
  return domain.grid.bases()[axis] == fft::Basis::chebyshev;
}

/// The number of points of an axis whose offsets are less than `offset`.
Index points_below(const solvers::Domain& domain, int axis, double offset) {
  Index count = 0;
  while (count < domain.grid.points(axis) && domain.offset(axis, count) < offset) ++count;
  return count;
}

/// For an axis with walls. Of two points that are equally near, it returns the upper.
Index nearest_point(const solvers::Domain& domain, int axis, double offset) {
  const Index above = std::min(points_below(domain, axis, offset), domain.grid.points(axis) - 1);
  if (above == 0) return 0;
  const double middle = domain.offset(axis, above - 1) / 2 + domain.offset(axis, above) / 2;
  return offset < middle - domain.rounding_error(axis) ? above - 1 : above;
}

/// The points between two offsets. One between a wall and the nearest point stands for that point.
fft::Range chebyshev_points_between(const Settings& settings, const std::string& key,
                                    const solvers::Domain& domain, int axis,
                                    std::array<double, 2> offsets) {
  const fft::Range range{
      std::min(points_below(domain, axis, offsets[0]), domain.grid.points(axis) - 1),
      std::max<Index>(points_below(domain, axis, offsets[1]), 1)};
  if (range.end > range.begin) return range;
  const auto place = [&](Index point) {
    return domain.describe_coordinate(axis, domain.coordinate(axis, point));
  };
  settings.fail(key, fmt::format("'{}' holds no grid point; the nearest are at {} and {}, and two "
                                 "equal ends select the nearest plane",
                                 key, place(range.begin - 1), place(range.begin)));
}

fft::Range read_side(const Settings& settings, const solvers::Domain& domain, int axis) {
  constexpr double kSlack = 2e-7;  // relative, so that 3.141593 is pi
  const std::string key = fmt::format("output.snapshots.box.{}", "xyz"[axis]);
  const Index points = domain.grid.points(axis);
  if (!settings.has(key)) return {0, points};
  if (axis >= domain.dimensions())
    settings.fail(key, fmt::format("the grid has no {} axis; remove '{}'", "xyz"[axis], key));
  const std::vector<double> ends = settings.list<double>(key);
  const double side = domain.length[axis];
  const auto offset = [&](double x) { return x - domain.origin[axis]; };
  const auto slack = [&](double x) {
    return kSlack * std::max(offset(x), std::min(std::abs(x), side)) + domain.rounding_error(axis);
  };
  const double low = offset(ends[0]);
  const double high = offset(ends[1]);
  if (low > high || low < -slack(ends[0]) || high > side + slack(ends[1])) {
    settings.fail(key, fmt::format("'{}' must go from low to high within the box, {}", key,
                                   domain.describe_side(axis)));
  }
  if (is_chebyshev_axis(domain, axis)) {
    if (low < high) {
      return chebyshev_points_between(settings, key, domain, axis,
                                      {low - slack(ends[0]), high + slack(ends[1])});
    }
    const Index plane = nearest_point(domain, axis, low);
    return {plane, plane + 1};
  }
  const double cell = domain.spacing(axis);
  // An end that lies between a wall and the nearest point stands for that point.
  const auto from_first_point = [&](double end) {
    return domain.grid.has_walls(axis) ? std::clamp(end - cell / 2, 0.0, side - cell) : end;
  };
  const fft::Range range{
      std::max<Index>(
          0, static_cast<Index>(std::ceil((from_first_point(low) - slack(ends[0])) / cell))),
      std::min(points, static_cast<Index>((from_first_point(high) + slack(ends[1])) / cell) + 1)};
  if (range.end <= range.begin) {
    const std::string first = domain.describe_coordinate(axis, domain.coordinate(axis, 0));
    settings.fail(key,
                  fmt::format("'{}' holds no grid point; the points are {:g} apart{}", key, cell,
                              domain.grid.has_walls(axis) ? ", from " + first + " on" : ""));
  }
  return range;
}

}  // namespace

io::SnapshotOptions read_snapshot_options(const Settings& settings, const solvers::Domain& domain) {
  const std::string block = "output.snapshots.";
  io::SnapshotOptions options{io::Storage::float64, {}, {1, 1, 1}};
  const std::string precision = settings.text(block + "precision");
  if (precision == "fixed16") options.storage = io::Storage::fixed16;
  if (precision == "single" || (precision == "auto" && wants_single_precision(settings)))
    options.storage = io::Storage::float32;

  for (int axis = 0; axis < 3; ++axis) options.box[axis] = read_side(settings, domain, axis);
  std::vector<Index> stride = settings.list<Index>(block + "stride");
  if (!settings.find(block + "stride")->is_list) stride.resize(domain.dimensions(), stride.front());
  if (std::ssize(stride) != domain.dimensions()) {
    settings.fail(block + "stride",
                  fmt::format("'{}stride' has {} entries, but 'grid.points' has {}", block,
                              stride.size(), domain.dimensions()));
  }
  std::ranges::copy(stride, options.stride.begin());

  const options::Value& deflate = settings.find(block + "deflate")->values.front();
  const Index* level = std::get_if<Index>(&deflate);
  const bool on = to_string(*settings.find(block + "deflate")) == "true";
  options.deflate = level != nullptr ? static_cast<int>(*level) : static_cast<int>(on);
  return options;
}

void read_plane(Settings& settings, const std::string& block, const solvers::Domain& domain,
                io::ImageOptions& image) {
  if (domain.dimensions() == 3 && !settings.enabled(block)) {
    settings.set({block, {true}});
    settings.set({block + ".z", {domain.origin[2]}});
  }
  if (!settings.enabled(block)) return;
  const std::vector<std::string> axes = settings.names_in(block);
  if (axes.size() != 1)
    settings.fail(block, fmt::format("'{}' needs exactly one of x, y and z", block));
  const std::string key = block + "." + axes.front();
  image.normal = axes.front().front() - 'x';
  const double position = settings.number(key);
  if (domain.dimensions() < 3 && (image.normal != 2 || position != 0)) {
    settings.fail(key, fmt::format("only a 3D grid can be sliced; remove '{}'", block));
  }
  const double side = domain.length[image.normal];
  const std::optional<double> offset = domain.offset_of(image.normal, position);
  if (!offset) {
    settings.fail(key, fmt::format("'{}' must lie in the box, from {}, not at {}", key,
                                   domain.describe_side(image.normal),
                                   domain.describe_coordinate(image.normal, position)));
  }
  if (is_chebyshev_axis(domain, image.normal)) {
    image.plane = nearest_point(domain, image.normal, offset.value_or(0));
    return;
  }
  const Index points = domain.grid.points(image.normal);
  const double cells = offset.value_or(0) / side * static_cast<double>(points);
  image.plane = domain.grid.has_walls(image.normal)
                    ? std::min(static_cast<Index>(cells), points - 1)
                    : std::llround(cells) % points;
}

}  // namespace whorl::app
