#include "solvers/src/model/domain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace whorl::solvers {
namespace {

constexpr double kTolerance = 1e-9;  // so that rounding never moves a mode out of a band

template <class OfAxis>
Vector<double> by_axis(const Domain& domain, const OfAxis& of_axis) {
  const auto value = [&](int axis) { return domain.varies_along(axis) ? of_axis(axis) : 0.0; };
  return {value(0), value(1), value(2)};
}

double one_over_largest(Vector<double> values) {
  const double largest = std::max({values.x, values.y, values.z});
  return largest > 0 ? 1 / largest : 0;
}

}  // namespace

std::optional<ChebyshevAxis> Domain::chebyshev() const {
  if (!grid.has_chebyshev()) return std::nullopt;
  const int axis = dimensions() - 1;
  return ChebyshevAxis{axis, grid.modes(axis), length[axis]};
}

double Domain::cell_width(int axis, Index point) const {
  if (grid.bases()[axis] != fft::Basis::chebyshev) return spacing(axis);
  const double angle = std::numbers::pi / static_cast<double>(grid.points(axis));
  return length[axis] * std::sin(angle / 2) * std::sin((static_cast<double>(point) + 0.5) * angle);
}

double Domain::offset(int axis, Index point) const {
  const double cells = static_cast<double>(point) + (grid.has_walls(axis) ? 0.5 : 0);
  if (grid.bases()[axis] == fft::Basis::chebyshev) {
    const double angle = std::numbers::pi * cells / static_cast<double>(grid.points(axis));
    return length[axis] * std::pow(std::sin(angle / 2), 2);
  }
  return cells * length[axis] / static_cast<double>(grid.points(axis));
}

std::array<double, 3> Domain::coordinates_at(const std::array<double, 3>& offsets) const {
  return {origin[0] + offsets[0], origin[1] + offsets[1], origin[2] + offsets[2]};
}

std::optional<double> Domain::offset_of(int axis, double coordinate) const {
  const double exact = coordinate - origin[axis];
  const double inside = std::clamp(exact, 0.0, length[axis]);
  if (std::abs(exact - inside) <= rounding_error(axis)) return inside;
  return std::nullopt;
}

double Domain::rounding_error(int axis) const {
  return 2 * std::numeric_limits<double>::epsilon() * (std::abs(origin[axis]) + length[axis]);
}

std::string Domain::describe_coordinate(int axis, double coordinate) const {
  const double sides_away = std::max(1.0, std::abs(origin[axis]) / length[axis]);
  return fmt::format("{:.{}g}", coordinate,
                     6 + static_cast<int>(std::ceil(std::log10(sides_away))));
}

std::string Domain::describe_point(std::span<const double> coordinates) const {
  std::string text;
  for (int axis = 0; axis < dimensions(); ++axis)
    text += (axis == 0 ? "(" : ", ") + describe_coordinate(axis, coordinates[axis]);
  return text + ")";
}

std::string Domain::describe_side(int axis) const {
  return describe_coordinate(axis, origin[axis]) + " to " +
         describe_coordinate(axis, origin[axis] + length[axis]);
}

double Domain::wavenumber(int axis, Index mode_number) const {
  return 2 * std::numbers::pi / period(axis) * static_cast<double>(mode_number);
}

Wavevector<double> Domain::wavevector(const ModeNumber& mode_number, Parity parity) const {
  const auto along = [&](int axis) {
    return parity.is_shifted(axis) ? wavenumber(axis, 2 * mode_number[axis] + 1) / 2
                                   : wavenumber(axis, mode_number[axis]);
  };
  return {along(0), along(1), along(2)};
}

double Domain::shell_width() const {
  double width = wavenumber(0, 1);
  for (int axis = 1; axis < dimensions(); ++axis) width = std::min(width, wavenumber(axis, 1));
  return width;
}

double Domain::lowest_isotropic_wavenumber() const {
  double k = shell_width();
  for (int axis = 0; axis < dimensions(); ++axis) {
    if (varies_along(axis)) k = std::max(k, wavenumber(axis, 1));
  }
  return k;
}

double Domain::kmax() const { return one_over_largest(inverse_cutoff()); }

Vector<double> Domain::inverse_cutoff() const {
  return by_axis(*this, [&](int axis) { return 1 / wavenumber(axis, grid.highest_mode(axis)); });
}

Vector<double> Domain::inverse_cutoff_in_kernels() const {
  return grid.is_chebyshev_line() ? Vector<double>{0, inverse_cutoff().x, 0} : inverse_cutoff();
}

Vector<double> Domain::inverse_spacing() const {
  return by_axis(*this, [&](int axis) { return 3 * grid.cutoff_fraction() / spacing(axis); });
}

double Domain::frequency_per_courant() const {
  const Vector<double> frequency = by_axis(
      *this, [&](int axis) { return 1 / (inverse_cutoff()[axis] * inverse_spacing()[axis]); });
  return std::max({frequency.x, frequency.y, frequency.z});
}

double Domain::diffusive_courant() const {
  const double highest =
      wavevector({grid.highest_mode(0), grid.highest_mode(1), grid.highest_mode(2)}).squared();
  return highest > 0 ? highest / frequency_per_courant() : 0;
}

bool Band::contains(double k) const {
  return k > 0 && k >= lowest * (1 - kTolerance) && k <= highest * (1 + kTolerance);
}

double Band::centre(const Domain& domain) const {
  const double low = std::max(lowest, domain.shell_width());
  return std::sqrt(low * std::max(low, std::min(highest, domain.kmax())));
}

void Band::for_each_mode(const Domain& domain, const std::function<bool(ModeNumber)>& visit) const {
  // The highest mode number along an axis with |k| <= radius, where `used` is the part of k^2 that
  // the other axes contribute.
  const auto within = [&](int axis, double radius, double used) {
    const double room = std::sqrt(std::max(0.0, radius * radius - used));
    return static_cast<Index>(std::min(static_cast<double>(domain.grid.highest_mode(axis)),
                                       room / domain.wavenumber(axis, 1)));
  };
  const double outer = highest * (1 + 2 * kTolerance);
  const Index most_z = within(2, outer, 0);
  const Index most_y = within(1, outer, 0);
  if (std::sqrt(domain.wavevector({within(0, outer, 0), most_y, most_z}).squared()) <
      lowest * (1 - kTolerance))
    return;
  for (Index z = domain.grid.is_one_sided(2) ? 0 : -most_z; z <= most_z; ++z) {
    for (Index y = domain.grid.is_one_sided(1) ? 0 : -most_y; y <= most_y; ++y) {
      const double used = domain.wavevector({0, y, z}).squared();
      for (Index x = within(0, lowest * (1 - kTolerance), used); x <= within(0, outer, used); ++x) {
        const ModeNumber mode{x, y, z};
        if (domain.grid.keeps(mode) && contains(std::sqrt(domain.wavevector(mode).squared())) &&
            !visit(mode))
          return;
      }
    }
  }
}

}  // namespace whorl::solvers
