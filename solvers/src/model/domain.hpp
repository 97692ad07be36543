// The box and its grid, and the basic things that are placed in it: fields, bands of
// wavenumbers and points.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "fftcore/src/geometry/geometry.hpp"
#include "solvers/src/boundaries/wall_conditions.hpp"
#include "solvers/src/chebyshev/lane_group.hpp"
#include "solvers/src/loops/kernel.hpp"

namespace whorl::solvers {

using fft::Index;
using ModeNumber = std::array<Index, 3>;

/// Decks and outputs use coordinates. The solver uses offsets from the box's lower corner, and
/// refers the phases of its modes to that corner, so that a distant origin costs no accuracy.
struct Domain {
  fft::Grid grid;
  std::array<double, 3> length;
  std::array<double, 3> origin{};  ///< the box's lower corner

  int dimensions() const { return grid.dimensions(); }
  std::optional<ChebyshevAxis> chebyshev() const;
  /// On a Chebyshev axis, this is the mean spacing.
  double spacing(int axis) const { return length[axis] / static_cast<double>(grid.points(axis)); }
  /// Between walls, the points lie at the centres of their cells. On a Chebyshev axis they do so in
  /// the angle whose cosine is their place.
  double offset(int axis, Index point) const;
  double cell_width(int axis, Index point) const;
  double coordinate(int axis, Index point) const { return origin[axis] + offset(axis, point); }
  std::array<double, 3> coordinates_at(const std::array<double, 3>& offsets) const;
  /// Returns nothing if the coordinate is outside the box by more than rounding_error().
  std::optional<double> offset_of(int axis, double coordinate) const;
  /// A bound on the error of a coordinate in the box.
  double rounding_error(int axis) const;

  /// Formats a coordinate for a message, with enough digits to tell places in the box apart.
  std::string describe_coordinate(int axis, double coordinate) const;
  /// Returns text such as "(1, 2.5)".
  std::string describe_point(std::span<const double> coordinates) const;
  /// Returns text such as "0 to 6.28319".
  std::string describe_side(int axis) const;

  /// The length after which a field and its mirror image repeat.
  double period(int axis) const { return grid.has_walls(axis) ? 2 * length[axis] : length[axis]; }
  double wavenumber(int axis, Index mode_number) const;
  Wavevector<double> wavevector(const ModeNumber& mode_number, Parity parity = {}) const;
  /// The highest retained mode number for each point of an axis, on a large grid.
  double modes_per_point(int axis) const {
    return grid.cutoff_fraction() * (grid.has_walls(axis) ? 2 : 1);
  }

  /// Whether the grid keeps any mode but zero along an axis. The functions below ignore an axis for
  /// which it does not.
  bool varies_along(int axis) const { return grid.highest_mode(axis) > 0; }
  /// The width of the shells of a spectrum, which is 2 pi over the longest period.
  double shell_width() const;
  /// 2 pi over the shortest period, which is the lowest wavenumber that fits in every direction.
  double lowest_isotropic_wavenumber() const;
  /// The highest wavenumber that every axis keeps.
  double kmax() const;
  /// One over the highest wavenumber of each axis.
  Vector<double> inverse_cutoff() const;
  /// The same for the wavevectors that kernels see, which differ on a Chebyshev line.
  Vector<double> inverse_cutoff_in_kernels() const;
  /// One over the spacing that a CFL number refers to. It is the grid's own under the two-thirds
  /// rule, and finer in proportion where more modes are kept.
  Vector<double> inverse_spacing() const;
  /// The highest frequency, k_max u, of advection at a speed of one such spacing per unit time.
  double frequency_per_courant() const;
  /// The speed, in such spacings per unit time, that limits the step as much as an explicitly
  /// treated diffusivity of one does.
  double diffusive_courant() const;
};

/// An evolved field: `components` consecutive components of the state, from `first` on.
struct Field {
  std::string name;
  int components;
  int first;
  bool is_vector = components > 1;  ///< on a line, a vector has one component too
  WallConditions walls{};
  std::array<Parity, 3> parities{};  ///< of its first three components
  Lift lift{};  ///< the state holds the field minus this; only a scalar has one

  Parity parity(int component = 0) const { return parities[std::min(component, 2)]; }
  /// One component, as a scalar field.
  Field component(int c) const {
    return {name, 1, first + c, false, walls, {parity(c), parity(c), parity(c)}, lift};
  }
  /// Whether its mode k = 0 is its mean, and its other modes make up its variance.
  bool has_mean_mode(int component = 0) const {
    return parity(component).is_even() && lift.is_zero();
  }
};

/// A complex field, which is held as two real ones.
struct ComplexField {
  std::string name;
  std::size_t real_part;  ///< its index among the fields; the imaginary part is the next
};

/// The modes with lowest <= |k| <= highest, but never the mean.
struct Band {
  double lowest;
  double highest;

  bool contains(double k) const;
  /// The geometric mean of its two ends, after they are clipped to the wavenumbers of the grid.
  double centre(const Domain& domain) const;
  /// Calls `visit(mode_number)` for each stored mode in the band until it returns false. The order
  /// is independent of the number of ranks.
  void for_each_mode(const Domain& domain, const std::function<bool(ModeNumber)>& visit) const;
};

/// A point of the box that has a name in the deck, such as a probe or a receiver.
struct NamedPoint {
  std::string name;
  std::array<double, 3> position;  ///< as offsets from the box's lower corner
};

}  // namespace whorl::solvers
