// The kernel is a hat function, which reaches from a point to its neighbours, followed by a filter
// on the grid. With the hat, the edge of the mask has the same width wherever a wall lies between
// the points. With the volume fractions of cells it would not, and a wall would seem to move by up
// to a tenth of a cell.
#include "solvers/src/equations/common/solid_mask.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "solvers/src/model/derived_media.hpp"

namespace whorl::solvers {
namespace {

using Reach = std::array<Index, 3>;
/// One value for each corner of a cell. Bit a of the index is set at the upper end of axis a.
using AtCorners = std::array<double, 8>;

bool is_upper(unsigned corner, int axis) {
  return (corner >> static_cast<unsigned>(axis) & 1U) != 0;
}

fft::Box widened(fft::Box box, const Reach& reach) {
  for (int axis = 0; axis < 3; ++axis)
    box[axis] = {box[axis].begin - reach[axis], box[axis].end + reach[axis]};
  return box;
}

/// Integrates the solid against the hat function of each grid point. Its cells have grid points at
/// their corners. Only those whose corners differ take further tests of the condition.
class HatAverages {
 public:
  HatAverages(Medium at_points, SolidTest is_solid, const Reach& varies, const Domain& domain)
      : at_points_(std::move(at_points)),
        is_solid_(std::move(is_solid)),
        varies_(varies),
        domain_(domain) {
    for (unsigned corner = 0; corner < 8; ++corner) {
      const auto exists = [&](int axis) { return varies[axis] != 0 || !is_upper(corner, axis); };
      if (exists(0) && exists(1) && exists(2)) corners_.push_back(corner);
    }
  }

  void operator()(const fft::Box& box, std::span<double> dense) const {
    const fft::Box wider = widened(box, varies_);
    const std::vector<double> values = periodic_values(at_points_, domain_.grid, wider);
    const Reach strides = fft::dense_strides(wider);
    std::array<Index, 8> steps{};
    for (const unsigned corner : corners_) {
      for (int axis = 0; axis < 3; ++axis)
        steps[corner] += is_upper(corner, axis) ? strides[axis] : 0;
    }
    std::vector<double> sums(values.size());
    for (Index z = 0; z < wider[2].size() - varies_[2]; ++z) {
      for (Index y = 0; y < wider[1].size() - varies_[1]; ++y) {
        for (Index x = 0; x < wider[0].size() - varies_[0]; ++x) {
          const Index first = z * strides[2] + y * strides[1] + x;
          AtCorners solid{};
          for (const unsigned c : corners_) solid[c] = values[first + steps[c]] > 0.5 ? 1 : 0;
          const AtCorners shares =
              shares_of({wider[0].begin + x, wider[1].begin + y, wider[2].begin + z}, solid);
          for (const unsigned c : corners_) sums[first + steps[c]] += shares[c];
        }
      }
    }
    for (Index row = 0; row < box[1].size() * box[2].size(); ++row) {
      const Index from = (row / box[1].size() + varies_[2]) * strides[2] +
                         (row % box[1].size() + varies_[1]) * strides[1] + varies_[0];
      std::copy_n(&sums[from], box[0].size(), &dense[row * box[0].size()]);
    }
  }

 private:
  /// A cell that the surface cuts is integrated along the axis that is most nearly normal to the
  /// surface. If several are, it takes their mean, so that the mask keeps the solid's symmetries.
  AtCorners shares_of(const Reach& cell, const AtCorners& solid) const {
    AtCorners shares{};
    if (std::ranges::all_of(corners_, [&](unsigned c) { return solid[c] == solid[0]; })) {
      shares.fill(solid[0] / static_cast<double>(corners_.size()));
      return shares;
    }
    std::array<double, 3> slopes{};
    for (int axis = 0; axis < 3; ++axis) {
      for (const unsigned c : corners_) slopes[axis] += is_upper(c, axis) ? solid[c] : -solid[c];
      slopes[axis] = varies_[axis] != 0 ? std::abs(slopes[axis]) : -1;
    }
    const double steepest = std::ranges::max(slopes);
    const auto ties = static_cast<double>(std::ranges::count(slopes, steepest));
    for (int axis = 0; axis < 3; ++axis) {
      if (slopes[axis] == steepest) add_lines_along(axis, cell, 1 / ties, shares);
    }
    return shares;
  }

  /// The lines pass through the nodes of the two-point Gauss rule on each other axis.
  void add_lines_along(int axis, const Reach& cell, double weight, AtCorners& shares) const {
    constexpr double kNode = std::numbers::inv_sqrt3 / 2;
    for (const unsigned line : corners_) {
      if (is_upper(line, axis)) continue;
      std::array<double, 3> at{};
      for (int a = 0; a < 3; ++a)
        at[a] = varies_[a] == 0 ? 0 : 0.5 + (is_upper(line, a) ? kNode : -kNode);
      const auto [from, to] = solid_part(axis, cell, at);
      at[axis] = (from + to) / 2;
      for (const unsigned c : corners_) {
        double share = 2 * weight * (to - from) / static_cast<double>(corners_.size());
        for (int a = 0; a < 3; ++a) share *= is_upper(c, a) ? at[a] : 1 - at[a];
        shares[c] += share;
      }
    }
  }

  /// Finds by bisection the part of a line through a cell that is solid, in fractions of the cell.
  std::array<double, 2> solid_part(int axis, const Reach& cell, std::array<double, 3> at) const {
    constexpr int kHalvings = 12;
    const auto is_solid_at = [&](double fraction) {
      at[axis] = fraction;
      return is_solid_(
          {in_box(0, cell[0], at[0]), in_box(1, cell[1], at[1]), in_box(2, cell[2], at[2])});
    };
    const bool begins_solid = is_solid_at(0);
    if (is_solid_at(1) == begins_solid) return {0, begins_solid ? 1.0 : 0.0};
    double surface = 0.5;
    for (int n = 0; n < kHalvings; ++n)
      surface += std::ldexp(is_solid_at(surface) == begins_solid ? 0.25 : -0.25, -n);
    return {begins_solid ? 0 : surface, begins_solid ? surface : 1};
  }

  /// The coordinate of a place in a cell. Beyond a face it is that of the periodic image, or of the
  /// mirror image if the face is a wall.
  double in_box(int axis, Index cell, double fraction) const {
    const double x = domain_.coordinate(axis, cell) + fraction * domain_.spacing(axis);
    const double lower = domain_.origin[axis];
    const double upper = lower + domain_.length[axis];
    if (!domain_.grid.has_walls(axis)) return x < lower ? x + domain_.length[axis] : x;
    return x < lower ? 2 * lower - x : std::min(x, 2 * upper - x);
  }

  Medium at_points_;
  SolidTest is_solid_;
  Reach varies_;  ///< one along each axis that counts, and zero along the others
  Domain domain_;
  std::vector<unsigned> corners_;
};

/// Applies the filter (side, 1 - 2 side, side) to a symmetric stencil, and drops negligible ends.
std::vector<double> diffused(const std::vector<double>& stencil, double side) {
  constexpr double kNegligible = 1e-9;
  std::vector<double> wider(stencil.size() + 2);
  for (std::size_t i = 0; i < stencil.size(); ++i) {
    wider[i] += side * stencil[i];
    wider[i + 1] += (1 - 2 * side) * stencil[i];
    wider[i + 2] += side * stencil[i];
  }
  if (wider.front() >= kNegligible) return wider;
  return {wider.begin() + 1, wider.end() - 1};
}

/// The weights of the filter that completes a kernel of this standard deviation.
std::vector<double> stencil_for(double width, bool has_hat) {
  constexpr double kVarianceOfHat = 1.0 / 6;
  if (width == 0) return {1};
  // The first filter gives the hat averages of cells that are uniform.
  std::vector<double> stencil = has_hat ? std::vector{1.0} : diffused({1}, 1.0 / 8);
  const double variance = width * width - kVarianceOfHat;
  const auto passes = static_cast<int>(std::ceil(3 * variance));
  for (int pass = 0; pass < passes; ++pass) stencil = diffused(stencil, variance / (2 * passes));
  return stencil;
}

/// Filters the values of a box along an axis, and shrinks the box by the stencil's reach.
void filter_along(int axis, const std::vector<double>& stencil, fft::Box& box,
                  std::vector<double>& values) {
  const Reach strides = fft::dense_strides(box);
  const Index reach = std::ssize(stencil) / 2;
  box[axis] = {box[axis].begin + reach, box[axis].end - reach};
  std::vector<double> result(fft::volume(box));
  for (Index row = 0; row < box[1].size() * box[2].size(); ++row) {
    const Index from = row / box[1].size() * strides[2] + row % box[1].size() * strides[1];
    for (Index n = 0; n < std::ssize(stencil); ++n) {
      for (Index x = 0; x < box[0].size(); ++x)
        result[row * box[0].size() + x] += stencil[n] * values[from + n * strides[axis] + x];
    }
  }
  values = std::move(result);
}

/// The way from a grid point to the nearest solid one.
struct Nearest {
  double squared_distance = HUGE_VAL;
  std::array<int, 3> cells{};
};

/// Extends the search to `reach` cells along an axis, and shrinks the box by as many.
void search_along(int axis, int reach, double spacing, fft::Box& box, std::vector<Nearest>& found) {
  const Reach strides = fft::dense_strides(box);
  box[axis] = {box[axis].begin + reach, box[axis].end - reach};
  std::vector<Nearest> result(fft::volume(box));
  for (Index row = 0; row < box[1].size() * box[2].size(); ++row) {
    const Index from = row / box[1].size() * strides[2] + row % box[1].size() * strides[1];
    for (int step = -reach; step <= reach; ++step) {
      for (Index x = 0; x < box[0].size(); ++x) {
        Nearest other = found[from + (step + reach) * strides[axis] + x];
        other.squared_distance += step * step * spacing * spacing;
        other.cells[axis] = step;
        Nearest& best = result[row * box[0].size() + x];
        if (other.squared_distance < best.squared_distance) best = other;
      }
    }
  }
  found = std::move(result);
}

/// Calls `visit` with consecutive parts of a box, whose few planes keep temporary arrays small.
template <class Visit>
void in_parts(const fft::Box& box, const fft::Grid& grid, const Reach& reach, const Visit& visit) {
  const int slowest = grid.column_axis();
  const Index planes = 32 * std::max<Index>(1, reach[slowest]);
  for (Index first = box[slowest].begin; first < box[slowest].end; first += planes) {
    fft::Box part = box;
    part[slowest] = fft::intersect(box[slowest], {first, first + planes});
    visit(widened(part, reach));
  }
}

}  // namespace

Medium solid_mask(const std::shared_ptr<Medium>& at_points, const SolidTest& is_solid,
                  const std::array<double, 3>& widths, const Domain& domain) {
  std::array<std::vector<double>, 3> stencils;
  Reach varies{};
  Reach reach{};
  for (int axis = 0; axis < 3; ++axis) {
    stencils[axis] = stencil_for(widths[axis], is_solid != nullptr);
    varies[axis] = widths[axis] > 0 ? 1 : 0;
    reach[axis] = std::ssize(stencils[axis]) / 2;
  }
  Medium unfiltered = derived_from(at_points);
  if (is_solid) unfiltered.fill = HatAverages(unfiltered, is_solid, varies, domain);

  Medium mask = unfiltered;
  mask.shared_as = "mask of the solid";
  mask.fill = [=, grid = domain.grid](const fft::Box& box, std::span<double> dense) {
    auto out = dense.begin();
    in_parts(box, grid, reach, [&](fft::Box part) {
      std::vector<double> values = periodic_values(unfiltered, grid, part);
      for (int axis = 0; axis < 3; ++axis) filter_along(axis, stencils[axis], part, values);
      for (const double value : values) *out++ = std::min(value, 1.0);
    });
  };
  return mask;
}

Medium with_nearest_solid(const std::shared_ptr<Medium>& at_points,
                          const std::array<double, 3>& widths, const Domain& domain,
                          const WithNearest& value) {
  Reach reach{};
  for (int axis = 0; axis < 3; ++axis)
    reach[axis] = widths[axis] > 0 ? std::ssize(stencil_for(widths[axis], false)) / 2 + 1 : 0;
  Medium result{.key = at_points->key, .fill = {}, .sources = {at_points}};
  result.fill = [=](const fft::Box& box, std::span<double> dense) {
    auto out = dense.begin();
    in_parts(box, domain.grid, reach, [&](fft::Box part) {
      std::vector<Nearest> found;
      for (const double solid : periodic_values(*at_points, domain.grid, part))
        found.push_back({solid > 0.5 ? 0 : HUGE_VAL});
      for (int axis = 0; axis < 3; ++axis)
        search_along(axis, static_cast<int>(reach[axis]), domain.spacing(axis), part, found);
      for (Index n = 0; n < std::ssize(found); ++n) {
        std::array<double, 3> point{};
        std::array<double, 3> nearest{};
        Index rest = n;
        // A mirror image is never the nearest point, but a periodic one may be.
        for (int axis = 0; axis < 3; rest /= part[axis++].size()) {
          const Index index = part[axis].begin + rest % part[axis].size();
          const Index points = domain.grid.points(axis);
          point[axis] = domain.coordinate(axis, index);
          nearest[axis] =
              domain.coordinate(axis, ((index + found[n].cells[axis]) % points + points) % points);
        }
        *out++ = found[n].squared_distance < HUGE_VAL ? value(point, nearest) : 0;
      }
    });
  };
  return result;
}

}  // namespace whorl::solvers
