#include "app/input/cell_values.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace whorl::app {

CellValues::CellValues(const io::ComponentReader& reader, const solvers::Field& field,
                       const io::FieldRequest& request)
    : reader_(reader),
      parity_(field.parity()),
      lift_(field.lift),
      has_walls_(request.grid.has_walls()),
      last_axis_(request.grid.dimensions() - 1) {
  for (int axis = 0; axis < 3; ++axis) {
    const fft::Index points = reader.points()[axis].size();
    is_uniform_[axis] = request.grid.has_walls(axis) && points == 1;
    counts_[axis] = is_uniform_[axis] ? request.grid.points(axis) : points - extra_points(axis);
    spacing_[axis] = request.length[axis] / static_cast<double>(counts_[axis]);
  }
  if (!reader.placements().at(last_axis_).shares.empty()) prepare_interpolation(request);
}

// In the middle, Chebyshev points are pi / 2 times as far apart as even ones. There are enough of
// them here that the file's shortest waves are not aliased.
void CellValues::prepare_interpolation(const io::FieldRequest& request) {
  const std::vector<double>& shares = reader_.placements().at(last_axis_).shares;
  const fft::Index points = std::ssize(shares);
  const fft::Index taps = std::min<fft::Index>(4, points);
  const fft::Index count = std::max(request.grid.points(last_axis_), 2 * points);
  counts_[last_axis_] = count;
  for (fft::Index cell = 0; cell < count; ++cell) {
    const double angle =
        std::numbers::pi * (static_cast<double>(cell) + 0.5) / static_cast<double>(count);
    const double share = (1 - std::cos(angle)) / 2;
    const fft::Index above = std::ranges::upper_bound(shares, share) - shares.begin();
    Stencil stencil{std::clamp<fft::Index>(above - 2, 0, points - taps),
                    std::vector<double>(taps, 1)};
    const std::span<const double> nodes = std::span(shares).subspan(stencil.first, taps);
    for (fft::Index tap = 0; tap < taps; ++tap) {
      for (fft::Index other = 0; other < taps; ++other) {
        if (other != tap)
          stencil.weights[tap] *= (share - nodes[other]) / (nodes[tap] - nodes[other]);
      }
    }
    stencils_.push_back(std::move(stencil));
  }
}

io::Box CellValues::points_for(io::Box cells) const {
  if (fft::volume(cells) == 0) return cells;
  for (int axis = 0; axis < 3; ++axis) {
    cells[axis].end += extra_points(axis);
    if (is_uniform_[axis]) cells[axis] = {0, 1};
  }
  if (!stencils_.empty()) {
    fft::Range& across = cells[last_axis_];
    const Stencil& last = stencils_[across.end - 1];
    across = {stencils_[across.begin].first, last.first + std::ssize(last.weights)};
  }
  return cells;
}

double CellValues::at(const std::array<fft::Index, 3>& cell, const io::Box& held,
                      std::span<const double> values) const {
  const auto stored = [&](const std::array<fft::Index, 3>& point) {
    const fft::Index row = (point[2] - held[2].begin) * held[1].size() + point[1] - held[1].begin;
    return values[row * held[0].size() + point[0] - held[0].begin];
  };
  if (!has_walls_) return stored(cell);
  if (!stencils_.empty()) {
    const Stencil& stencil = stencils_[cell[last_axis_]];
    std::array<fft::Index, 3> point = cell;
    point[last_axis_] = stencil.first;
    double value = 0;
    for (const double weight : stencil.weights) {
      value += weight * stored(point);
      ++point[last_axis_];
    }
    return value;
  }
  const auto corner = [&](std::array<fft::Index, 3> point) {
    std::array<double, 3> offsets{};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const bool is_averaged = extra_points(axis) > 0;
      offsets[axis] = (static_cast<double>(point[axis]) + (is_averaged ? 0 : 0.5)) * spacing_[axis];
      if (is_uniform_[axis]) point[axis] = 0;
      if (!is_averaged) continue;
      // A wall that fixes the value overrides the file.
      const bool is_fixed = (point[axis] == 0 && parity_.is_odd(axis, 0)) ||
                            (point[axis] == counts_[axis] && parity_.is_odd(axis, 1));
      weight *= is_fixed ? 0 : 0.5;
    }
    return weight * (stored(point) - lift_(offsets));
  };
  double sum = 0;
  for (fft::Index z = cell[2]; z <= cell[2] + extra_points(2); ++z) {
    for (fft::Index y = cell[1]; y <= cell[1] + extra_points(1); ++y) {
      for (fft::Index x = cell[0]; x <= cell[0] + extra_points(0); ++x) sum += corner({x, y, z});
    }
  }
  return sum;
}

io::ModeSource CellValues::without_averaging(io::ModeSource modes) const {
  if (extra_points(0) + extra_points(1) + extra_points(2) == 0) return modes;
  std::array<std::vector<double>, 3> gains;
  for (int axis = 0; axis < 3; ++axis) {
    gains[axis].resize(modes.modes[axis].size(), 1);
    for (fft::Index m = 0; extra_points(axis) > 0 && m < std::ssize(gains[axis]); ++m) {
      const double share = (static_cast<double>(m) + (parity_.is_shifted(axis) ? 0.5 : 0)) /
                           static_cast<double>(counts_[axis]);
      gains[axis][m] = m < counts_[axis] ? 1 / std::cos(std::numbers::pi / 2 * share) : 0;
    }
  }
  modes.fetch = [fetch = modes.fetch, gains](const io::Box& box, auto dense) {
    fetch(box, dense);
    auto mode = dense.begin();
    for (fft::Index z = box[2].begin; z < box[2].end; ++z) {
      for (fft::Index y = box[1].begin; y < box[1].end; ++y) {
        for (fft::Index x = box[0].begin; x < box[0].end; ++x)
          *mode++ *= gains[0][x] * gains[1][y] * gains[2][z];
      }
    }
  };
  return modes;
}

}  // namespace whorl::app
