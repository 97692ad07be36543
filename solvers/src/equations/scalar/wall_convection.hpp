// The couplings of a scalar and a flow that cannot act on the modes between walls. Those are the
// ones that join different parities, and the ones in which the scalar's lift varies.
#pragma once

#include "solvers/src/equations/common/model_definition.hpp"

namespace whorl::solvers {

/// How a scalar and a flow act on each other.
struct Convection {
  Convection(const options::Settings& settings, Field of_scalar, Field of_flow,
             const Domain& domain);

  /// Sets to zero the components of a vector along which the velocity does not have the scalar's
  /// parity. What is left can act on the modes.
  Vector<double> in_modes(Vector<double> vector) const;
  /// Whether the modes carry all of the buoyancy and of the advection of the gradient.
  bool is_in_modes() const;
  /// Whether the lift varies across the buoyancy, so that no pressure can balance it.
  bool is_baroclinic() const;
  /// Whether the gradient or the lift can feed the flow.
  bool is_unstable() const;
  /// An upper bound on the square of the gradient.
  double steepest_squared() const;

  Field scalar;
  Field flow;
  Vector<double> buoyancy;
  /// The mean gradient plus that of the lift, at the box's lower and upper corner.
  Vector<double> gradient, last_gradient;
};

/// Adds, by way of the grid points, what Convection::in_modes() leaves out and what the lift adds.
/// That goes for the terms, for the buoyancy work and for `fluxes`, which has a mean for each axis.
void couple_between_walls(const Convection& convection, const std::vector<MeanId>& fluxes,
                          Model& model);

}  // namespace whorl::solvers
