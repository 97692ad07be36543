#include "solvers/src/model/lattice.hpp"

#include <algorithm>
#include <numbers>

namespace whorl::solvers {
namespace {

/// The highest mode number along an axis with |k| <= radius.
double extent(const Domain& domain, int axis, double radius) {
  return domain.varies_along(axis) ? std::floor(radius / domain.wavenumber(axis, 1)) : 0;
}

double modes_by_volume(const Domain& domain, double radius) {
  constexpr std::array kUnitBall{1.0, 2.0, std::numbers::pi, 4 * std::numbers::pi / 3};
  int axes = 0;
  double cells = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (extent(domain, axis, radius) == 0) continue;
    ++axes;
    cells *= radius / domain.wavenumber(axis, 1) / (domain.grid.has_walls(axis) ? 2 : 1);
  }
  return kUnitBall[axes] * cells;
}

}  // namespace

double share_between_walls(const Domain& domain, const Field& field, const ModeNumber& mode) {
  if (!domain.grid.has_walls()) return 1;
  const Wavevector<double> k = domain.wavevector(mode, field.parity());
  double share = 0;
  for (int c = 0; c < field.components; ++c) {
    bool exists = k.squared() > 0;
    for (int axis = 0; axis < 3; ++axis)
      exists = exists && (k[axis] != 0 || !field.parity(c).is_odd(axis, 0));
    if (exists)
      share += field.components == 1 ? 1 : (1 - k[c] * k[c] / k.squared()) / (field.components - 1);
  }
  return share;
}

std::vector<double> modes_in_shells(const Domain& domain, const Field& field, std::size_t shells) {
  constexpr double kMostCounted = 1 << 26;
  const double width = domain.shell_width();
  const auto inner_radius = [&](std::size_t shell) {
    return (static_cast<double>(shell) - 0.5) * width;
  };
  std::size_t counted = 1;
  while (counted < shells && modes_by_volume(domain, inner_radius(counted + 1)) < kMostCounted)
    ++counted;

  std::vector<double> counts(std::max(shells, counted));
  const auto most = [&](int axis) {
    return static_cast<Index>(extent(domain, axis, inner_radius(counted)));
  };
  const auto signs = [&](int axis, Index m) {
    return m > 0 && !domain.grid.has_walls(axis) ? 2 : 1;
  };
  for (Index z = 0, most_z = most(2); z <= most_z; ++z) {
    for (Index y = 0, most_y = most(1); y <= most_y; ++y) {
      for (Index x = 0, most_x = most(0); x <= most_x; ++x) {
        const std::size_t shell =
            shell_of(domain.wavevector({x, y, z}, field.parity()).squared(), width);
        if (shell >= counted) break;
        if (share_between_walls(domain, field, {x, y, z}) == 0) continue;
        counts[shell] += signs(0, x) * signs(1, y) * signs(2, z);
      }
    }
  }
  for (std::size_t shell = counted; shell < shells; ++shell) {
    counts[shell] = std::max(2.0, modes_by_volume(domain, inner_radius(shell + 1)) -
                                      modes_by_volume(domain, inner_radius(shell)));
  }
  counts.resize(shells);
  return counts;
}

double count_shells(const Domain& domain) {
  const fft::Grid& grid = domain.grid;
  const Wavevector<double> corner =
      domain.wavevector({grid.highest_mode(0), grid.highest_mode(1), grid.highest_mode(2)});
  const Vector<double> cells = domain.inverse_spacing();
  const double sphere = 2 * std::numbers::pi / 3 * std::max({cells.x, cells.y, cells.z});
  const double furthest = grid.is_spherical() ? sphere : std::sqrt(corner.squared());
  return std::round(furthest / domain.shell_width()) + 1;
}

}  // namespace whorl::solvers
