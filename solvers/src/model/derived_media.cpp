#include "solvers/src/model/derived_media.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace whorl::solvers {
namespace {

/// A part of a range that lies within one period: its image in the grid, and its offset from the
/// start of the range.
struct PeriodicPart {
  fft::Range in_grid;
  Index offset;
  bool is_mirrored;

  /// Where the nth point of the image lies in the range.
  Index place(Index n) const { return offset + (is_mirrored ? in_grid.size() - 1 - n : n); }
};

std::vector<PeriodicPart> periodic_parts(fft::Range range, const fft::Grid& grid, int axis) {
  const Index points = grid.points(axis);
  const Index period = grid.period(axis);
  std::vector<PeriodicPart> parts;
  for (Index at = range.begin; at < range.end;) {
    const Index in_period = (at % period + period) % period;
    const Index count = std::min(range.end - at, points - in_period % points);
    const bool is_mirrored = in_period >= points;
    const Index first = is_mirrored ? period - in_period - count : in_period;
    parts.push_back({{first, first + count}, at - range.begin, is_mirrored});
    at += count;
  }
  return parts;
}

/// The values along an axis, indexed relative to one point.
struct Neighbours {
  const double* centre;
  Index stride;

  double operator[](Index n) const { return centre[n * stride]; }
};

/// Applies `stencil(Neighbours)` at each point. The stencil may read up to `reach` points each way.
template <class Stencil>
Medium filtered(const std::string& name, const Medium& medium, const fft::Grid& grid, int axis,
                Index reach, Stencil stencil) {
  Medium result = medium;
  result.shared_as = fmt::format("{} along {}({})", name, "xyz"[axis], medium.shared_as);
  result.fill = [=](const fft::Box& box, std::span<double> dense) {
    fft::Box wider = box;
    wider[axis] = {box[axis].begin - reach, box[axis].end + reach};
    const std::vector<double> values = periodic_values(medium, grid, wider);
    const std::array<Index, 3> strides = fft::dense_strides(wider);
    auto out = dense.begin();
    for (Index z = 0; z < box[2].size(); ++z) {
      for (Index y = 0; y < box[1].size(); ++y) {
        const double* const row = &values[z * strides[2] + y * strides[1] + reach * strides[axis]];
        for (Index x = 0; x < box[0].size(); ++x)
          *out++ = stencil(Neighbours{row + x, strides[axis]});
      }
    }
  };
  return result;
}

/// Interpolates halfway between f[0] and f[1]. It applies the corrections to fourth, sixth and
/// eighth order only as long as they shrink as they do for a smooth function.
double midpoint(Neighbours f) {
  constexpr double kShrinkage = 0.3;
  constexpr double kShareOfSlope = 0.005;
  const double mean = (f[0] + f[1]) / 2;
  const auto excess = [&](Index n) { return (f[-n] + f[n + 1]) / 2 - mean; };
  const double to_fourth = -excess(1) / 8;
  const double to_sixth = (3 * excess(2) - 9 * excess(1)) / 128;
  const double to_eighth = (25 * excess(2) - 45 * excess(1) - 5 * excess(3)) / 1024;
  // At an inflection point the first correction vanishes, so the others are compared with the
  // slope.
  const bool is_slight =
      std::abs(to_sixth) + std::abs(to_eighth) <= kShareOfSlope * std::abs(f[1] - f[0]);
  if (!is_slight && !(std::abs(to_sixth) <= kShrinkage * std::abs(to_fourth))) return mean;
  const bool is_smooth = is_slight || std::abs(to_eighth) <= kShrinkage * std::abs(to_sixth);
  const double correction = to_fourth + (is_smooth ? to_sixth + to_eighth : 0);
  return std::abs(correction) < std::min(f[0], f[1]) / 2 ? mean + correction : mean;
}

// The flux is singular along an edge of a solid, and differences of two neighbours miss a part of
// it. That error is of order 4/3 in the spacing, and more conductance at the faces that meet the
// edge makes up for it, as in the energy-corrected finite elements of Egger, Ruede and Wohlmuth
// (2014). The constant is empirical: see bench/porous_media.py. With 0.2 the error of random media
// has either sign. With this value, their effective diffusivity lies between the exact one and that
// of a grid twice as fine.
constexpr double kGainAtAnEdge = 0.15;

/// The diffusivity of the face between the cell at `f` and the cell at `f + along`.
double face_value(const double* f, Index along, const std::array<Index, 2>& across) {
  if (f[0] == 0 || f[along] == 0) return 0;
  double edges = 0;
  for (const Index side : {across[0], -across[0], across[1], -across[1]}) {
    // Each edge has four cells around it. It counts zero if they form layers, and one if a single
    // cell is solid.
    const double here = f[side] / f[0];
    const double next = f[side + along] / f[along];
    if (here != next)
      edges += std::pow(1 - 2 / (1 + std::min(here, next) / std::max(here, next)), 2);
  }
  return 2 / (1 / f[0] + 1 / f[along]) * (1 + kGainAtAnEdge * edges);
}

}  // namespace

Medium derived_from(const std::shared_ptr<Medium>& given) {
  return {.key = given->key,
          .fill = [given](const fft::Box& box, std::span<double> out) { given->fill(box, out); },
          .shared_as = given->key,
          .varies_along = given->varies_along,
          .sources = {given}};
}

std::vector<double> periodic_values(const Medium& medium, const fft::Grid& grid,
                                    const fft::Box& box) {
  std::vector<double> values(fft::volume(box));
  std::vector<double> part;
  for (const PeriodicPart& z : periodic_parts(box[2], grid, 2)) {
    for (const PeriodicPart& y : periodic_parts(box[1], grid, 1)) {
      for (const PeriodicPart& x : periodic_parts(box[0], grid, 0)) {
        const Index width = x.in_grid.size();
        const Index height = y.in_grid.size();
        part.resize(width * height * z.in_grid.size());
        medium.fill({x.in_grid, y.in_grid, z.in_grid}, part);
        for (Index row = 0; row < height * z.in_grid.size(); ++row) {
          const Index to = z.place(row / height) * box[1].size() + y.place(row % height);
          for (Index n = 0; n < width; ++n)
            values[to * box[0].size() + x.place(n)] = part[row * width + n];
        }
      }
    }
  }
  return values;
}

Medium combined(const std::string& name, const Medium& a, const Medium& b,
                double (*function)(double, double)) {
  Medium result = a;
  result.shared_as = fmt::format("{}({}, {})", name, a.shared_as, b.shared_as);
  result.fill = [first = a.fill, second = b.fill, function](const fft::Box& box,
                                                            std::span<double> dense) {
    std::vector<double> other(dense.size());
    first(box, dense);
    second(box, other);
    std::ranges::transform(dense, other, dense.begin(), function);
  };
  for (int axis = 0; axis < 3; ++axis)
    result.varies_along[axis] = a.varies_along[axis] || b.varies_along[axis];
  result.sources.insert(result.sources.end(), b.sources.begin(), b.sources.end());
  return result;
}

Medium inverse_of(const Medium& medium) {
  Medium result = medium;
  result.shared_as = fmt::format("inverse({})", medium.shared_as);
  result.fill = [fill = medium.fill](const fft::Box& box, std::span<double> dense) {
    fill(box, dense);
    for (double& value : dense) value = value == 0 ? HUGE_VAL : 1 / value;
  };
  return result;
}

Medium at_half_points(const Medium& medium, const fft::Grid& grid, int axis) {
  return medium.varies_along[axis] ? filtered("midpoint", medium, grid, axis, 4, midpoint) : medium;
}

Medium at_faces(const Medium& medium, const fft::Grid& grid, int axis) {
  Medium result = medium;
  result.shared_as = fmt::format("faces along {}({})", "xyz"[axis], medium.shared_as);
  result.fill = [=](const fft::Box& box, std::span<double> dense) {
    fft::Box wider = box;
    std::array<Index, 3> strides{};  // zero along an axis of one point
    for (Index a = 0, stride = 1; a < 3; stride *= wider[a++].size()) {
      if (grid.points(static_cast<int>(a)) == 1) continue;
      wider[a] = {box[a].begin - 1, box[a].end + 1};
      strides[a] = stride;
    }
    const std::vector<double> values = periodic_values(medium, grid, wider);
    const std::array across{strides[(axis + 1) % 3], strides[(axis + 2) % 3]};
    auto out = dense.begin();
    for (Index z = 1; z <= box[2].size(); ++z) {
      for (Index y = 1; y <= box[1].size(); ++y) {
        const double* const row = &values[z * strides[2] + y * strides[1] + strides[0]];
        for (Index x = 0; x < box[0].size(); ++x)
          *out++ = face_value(row + x, strides[axis], across);
      }
    }
  };
  return result;
}

Medium jumps_in(const Medium& medium, const fft::Grid& grid, int axis, double contrast) {
  const auto is_jump = [contrast](Neighbours f) {
    constexpr double kAbrupt = 1.5;
    if (std::max(f[0], f[1]) <= kAbrupt * std::min(f[0], f[1])) return 0.0;
    const auto [low, high] = std::minmax({f[-3], f[-2], f[-1], f[0], f[1], f[2], f[3], f[4]});
    return high >= contrast * low ? 1.0 : 0.0;
  };
  return filtered(fmt::format("jumps of {}", contrast), medium, grid, axis, 4, is_jump);
}

Medium larger_with_next(const Medium& medium, const fft::Grid& grid, int axis) {
  if (!medium.varies_along[axis]) return medium;
  return filtered("larger", medium, grid, axis, 1,
                  [](Neighbours f) { return std::max(f[0], f[1]); });
}

Medium near_jumps(const Medium& jumps, const fft::Grid& grid, int axis, int core,
                  bool half_points) {
  constexpr int kRamp = 3;
  const Index reach = core + kRamp;
  std::vector<double> weights;
  for (Index n = -reach; n <= reach; ++n) {
    const double distance = std::abs(static_cast<double>(n) + (half_points ? 0 : 0.5));
    const double depth = std::clamp((static_cast<double>(reach) - distance) / kRamp, 0.0, 1.0);
    weights.push_back(std::pow(std::sin(std::numbers::pi / 2 * depth), 2));
  }
  const auto nearest = [weights, reach](Neighbours f) {
    double weight = 0;
    for (Index n = -reach; n <= reach; ++n) weight = std::max(weight, weights[n + reach] * f[n]);
    return weight;
  };
  return filtered(fmt::format("within {} of {}", core, half_points ? "half points" : "points"),
                  jumps, grid, axis, reach, nearest);
}

}  // namespace whorl::solvers
