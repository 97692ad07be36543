// The part of ComponentReader that works out a dataset's axes and position. component_values.cpp
// reads the values.
#include "io/src/input/component_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/src/input/axis_orders.hpp"
#include "io/src/input/dataset_axes.hpp"
#include "io/src/input/dataset_coordinates.hpp"

namespace whorl::io {
namespace {

int components_in(const Dataset& dataset, const std::string& axes) {
  const std::size_t d = axes.find('c');
  return d == std::string::npos ? 1 : static_cast<int>(dataset.dimensions[d].size);
}

}  // namespace

ComponentReader::ComponentReader(const DataFile& file, Dataset dataset, int component,
                                 int components, FieldRequest request)
    : dataset_(std::move(dataset)), request_(std::move(request)), component_(component) {
  if (!dataset_.is_real)
    throw UnsuitableFile(fmt::format("does not hold {} as real numbers", dataset_.name));
  NearbyCoordinates nearby = attach_coordinates(file, dataset_, request_);
  coordinate_error_ = nearby.error;
  axes_ = find_axes(dataset_, components, request_, nearby.lists);
  for (std::size_t d = 0; d < axes_.size(); ++d) {
    const Index size = dataset_.dimensions[d].size;
    if (axes_[d] >= 'x') points_.at(axes_[d] - 'x').end = size;
    if (axes_[d] != 't') continue;
    const Index index = request_.index.value_or(-1);
    if (index < -size || index >= size) {
      throw UnsuitableFile(fmt::format("holds {} at {} times, so 'index' must be from {} to {}",
                                       dataset_.name, size, -size, size - 1));
    }
    time_ = (index + size) % size;
  }
  if (request_.is_medium) require_the_grid(components);
  find_coordinates(file, std::move(nearby.lists));
}

void ComponentReader::find_coordinates(const DataFile& file,
                                       std::array<std::optional<Coordinates>, 3> nearby) {
  for (int axis = 0; axis < request_.grid.dimensions(); ++axis) {
    const std::size_t d = axes_.find("xyz"[axis]);
    if (d == std::string::npos) continue;
    const Dimension& dimension = dataset_.dimensions[d];
    std::optional<Coordinates> found = dimension.coordinates;
    if (!found && !dimension.name.empty())
      found = file.coordinates_near(dataset_.name, {dimension.name});
    if (!found) found = std::move(nearby.at(axis));
    if (!found) continue;
    if (std::ssize(found->values) == dimension.size) {
      coordinates_.at(axis) = std::move(found);
    } else if (request_.axes.empty() && dimension.axis == 0) {
      // This is an error only if the axes were guessed. Otherwise the coordinates must belong to
      // another dataset.
      throw UnsuitableFile(fmt::format(
          "has {} values of {}, but holds {} as [{}], which fits its coordinates in no order; to "
          "ignore those that do not fit, list its axes, slowest first: {}",
          found->values.size(), found->name, dataset_.name, fmt::join(dataset_.shape(), ", "),
          advise_axes(possible_orders(dataset_, components_in(dataset_, axes_), request_.grid),
                      request_)));
    }
  }
}

void ComponentReader::require_the_grid(int components) const {
  if (points_ == request_.grid.all_points()) return;
  std::vector<Index> needed = dataset_.shape();
  for (std::size_t d = 0; d < axes_.size(); ++d) {
    if (axes_[d] >= 'x') needed[d] = request_.grid.points(axes_[d] - 'x');
  }
  const std::vector<std::string> orders = possible_orders(dataset_, components, request_.grid);
  const bool another_fits =
      !orders.empty() && has_grid_shape(dataset_, orders.front(), request_.grid);
  const std::array sizes{points_[0].size(), points_[1].size(), points_[2].size()};
  throw UnsuitableFile(fmt::format(
      "holds {} as [{}], but this grid needs [{}], read as {}; set 'grid.points: [{}]'{}",
      dataset_.name, fmt::join(dataset_.shape(), ", "), fmt::join(needed, ", "), axes_,
      fmt::join(std::span(sizes).first(request_.grid.dimensions()), ", "),
      another_fits ? ", or " + advise_axes(orders, request_) : ""));
}

void ComponentReader::place() {
  if (dataset_.needs_a_plugin) throw missing_filter(request_.file, dataset_.name);
  if (!coordinate_error_.empty() && !request_.allows_stretch) {
    throw UnsuitableFile(fmt::format("{}, or take its points as one period with '{}: true'",
                                     coordinate_error_, request_.key_for("allow_stretch")));
  }
  if (!coordinate_error_.empty()) coordinates_ = {};
  std::array<std::optional<AxisExtent>, 3> extents;
  const int even_axes = request_.grid.dimensions() - (request_.grid.has_chebyshev() ? 1 : 0);
  for (int axis = 0; axis < even_axes; ++axis) {
    if (points_[axis].size() == 1) continue;
    if (const std::optional<Coordinates>& given = coordinates_.at(axis)) {
      extents.at(axis) = extent_of(*given, axis, request_);
    } else if (request_.grid.has_walls(axis)) {
      require_no_point_on_walls(axis);
    } else if (!request_.is_medium && !request_.allows_stretch && dataset_.is_floating_point) {
      require_no_repeated_plane(axis);
    }
  }
  placements_ = place_in_box(extents, request_);
  if (request_.grid.has_chebyshev())
    placements_.at(even_axes) = place_across_chebyshev_axis(even_axes);
}

// Without coordinates, only an array of the grid's own size is likely to be on Chebyshev points.
AxisPlacement ComponentReader::place_across_chebyshev_axis(int axis) const {
  const Index n = points_[axis].size();
  if (n == 1) return {};
  if (const std::optional<Coordinates>& given = coordinates_.at(axis))
    return place_on_chebyshev_axis(*given, axis, request_);
  if (request_.allows_stretch || n == request_.grid.points(axis)) return {};
  throw UnsuitableFile(fmt::format(
      "has {0} points along the chebyshev axis {1}, where the grid has {2}, and no coordinates to "
      "say where they lie; store {3} in an HDF5 file beside a dataset {1}, or take them as the "
      "points of such a grid with '{4}: true'",
      n, "xyz"[axis], request_.grid.points(axis), request_.name,
      request_.key_for("allow_stretch")));
}

std::string ComponentReader::describe() const {
  std::string text =
      fmt::format("{} [{}] as {}", dataset_.name, fmt::join(dataset_.shape(), ", "), axes_);
  if (axes_.find('t') != std::string::npos) text += fmt::format(" at index {}", time_);
  for (std::size_t d = 0; d < axes_.size(); ++d) {
    const Dimension& dimension = dataset_.dimensions[d];
    if (dimension.axis != 0 && dimension.axis != axes_[d] && dimension.size > 1)
      text += fmt::format(", with its {} taken for {}", dimension.name, axes_[d]);
  }
  std::vector<std::string> used;
  std::vector<char> stretched;
  std::vector<char> lacking;
  std::vector<char> with_walls;
  for (int axis = 0; axis < request_.grid.dimensions(); ++axis) {
    if (points_[axis].size() == 1) continue;
    if (placements_.at(axis).includes_walls) with_walls.push_back("xyz"[axis]);
    if (const std::optional<Coordinates>& given = coordinates_.at(axis); !given) {
      lacking.push_back("xyz"[axis]);
    } else if (placements_.at(axis).is_stretched) {
      stretched.push_back("xyz"[axis]);
    } else {
      used.push_back(given->name.empty() ? std::string("of ") + "xyz"[axis] : given->name);
    }
  }
  std::string across;
  if (const int last = request_.grid.dimensions() - 1;
      request_.grid.has_chebyshev() && points_[last].size() > 1) {
    across =
        fmt::format(", {} Chebyshev points along {}",
                    placements_.at(last).shares.empty() ? "on" : "interpolated to", "xyz"[last]);
  }
  if (used.empty() && stretched.empty()) return text + ", with no coordinates" + across;
  if (!used.empty()) text += fmt::format(", placed by the coordinates {}", fmt::join(used, ", "));
  if (!with_walls.empty())
    text += fmt::format(", with points on the walls along {}", fmt::join(with_walls, ", "));
  if (!stretched.empty())
    text += fmt::format(", stretched to the box along {}", fmt::join(stretched, ", "));
  if (!lacking.empty())
    text += fmt::format(", with no coordinates along {}", fmt::join(lacking, ", "));
  return text + across;
}

// Refuses data that includes both ends of the period. Without coordinates, only the values can
// reveal that. Equal end planes alone are no proof: they also occur in a field that is uniform near
// the faces, and in a symmetric one that is given at cell centres.
void ComponentReader::require_no_repeated_plane(int axis) const {
  constexpr Index kFewestPoints = 8;
  constexpr int kLines = 16;
  const Index n = points_[axis].size();
  if (n < kFewestPoints) return;
  double size = 0;
  double gap = 0;
  double first_step = 0;
  double last_step = 0;
  double asymmetry = 0;
  for (int line = 1; line <= kLines; ++line) {
    Box box;
    for (int other = 0; other < 3; ++other) {
      // Multiples of irrational numbers avoid the nodes of any wave.
      const double share = std::fmod(line * std::sqrt(std::array{2.0, 3.0, 5.0}.at(other)), 1);
      const auto at = static_cast<Index>(share * static_cast<double>(points_[other].size()));
      box[other] = {at, at + 1};
    }
    std::array<double, 4> f{};
    box[axis] = {0, 2};
    read(box, std::span(f).first(2));
    box[axis] = {n - 2, n};
    read(box, std::span(f).last(2));
    size += std::abs(f[0]);
    gap += std::abs(f[3] - f[0]);
    first_step += std::abs(f[1] - f[0]);
    last_step += std::abs(f[3] - f[2]);
    asymmetry += std::abs(f[2] - f[1]);
  }
  const double step = std::min(first_step, last_step);
  if (step > 1e-5 * size && gap < 1e-4 * step &&
      (asymmetry > 0.1 * step || n == request_.grid.points(axis) + 1)) {
    throw UnsuitableFile(fmt::format(
        "repeats its end point along {}: the last values of {} equal the first; leave them out, "
        "or take all {} points as one period with '{}: true'",
        "xyz"[axis], dataset_.name, n, request_.key_for("allow_stretch")));
  }
}

// Without coordinates, the points are taken as the centres of cells. That is unlikely to be meant
// if there is just one more of them than the grid has cells.
void ComponentReader::require_no_point_on_walls(int axis) const {
  const Index n = points_[axis].size();
  if (request_.allows_stretch || n != request_.grid.points(axis) + 1) return;
  throw UnsuitableFile(fmt::format(
      "has {0} points along {1}, one more than the grid, and no coordinates to say whether they "
      "include the walls; store {2} in an HDF5 file beside a dataset {1}, or take the points as "
      "the centres of {0} cells with '{3}: true'",
      n, "xyz"[axis], request_.name, request_.key_for("allow_stretch")));
}

Index ComponentReader::stored_index(int axis, Index point) const {
  const Index n = points_[axis].size();
  const Index rising = (point - placements_.at(axis).cells + n) % n;
  return placements_.at(axis).descending ? n - 1 - rising : rising;
}

std::vector<fft::Range> ComponentReader::ranges_of(const Box& part) const {
  std::vector<fft::Range> ranges;
  for (const char letter : axes_) {
    Index first = letter == 't' ? time_ : letter == 'c' ? component_ : 0;
    Index count = 1;
    if (const int axis = letter - 'x'; axis >= 0) {
      first =
          std::min(stored_index(axis, part[axis].begin), stored_index(axis, part[axis].end - 1));
      count = part[axis].size();
    }
    ranges.push_back({first, first + count});
  }
  return ranges;
}

std::vector<int> ComponentReader::storage_order() const {
  std::vector<int> order;
  for (const char letter : axes_) {
    if (letter >= 'x' && points_.at(letter - 'x').size() > 1) order.push_back(letter - 'x');
  }
  if (dataset_.is_column_major) std::ranges::reverse(order);
  return order;
}

int ComponentReader::slowest_axis() const {
  const std::vector<int> order = storage_order();
  return order.empty() ? 0 : order.front();
}

bool ComponentReader::has_rows_along_x() const {
  return std::ranges::is_sorted(storage_order(), std::greater{});
}

}  // namespace whorl::io
