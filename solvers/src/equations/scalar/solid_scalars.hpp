// What `physics.solid` does to a scalar: it insulates it, or holds it at a value.
#pragma once

#include "solvers/src/equations/common/solid.hpp"

namespace whorl::solvers {

/// Sets each scalar that `physics.solid.scalars` leaves out to no_flux. Throws DeckError if it
/// names anything but scalars.
void resolve_solid_scalars(options::Settings& settings);

bool is_insulated(const options::Settings& settings, const std::string& scalar);

/// Returns the diffusivity, reduced to zero towards and within the solid.
Medium insulated(const Medium& diffusivity, const Solid& solid, const Model& model);

/// Adds the penalty of a scalar that the solid holds. For one that is insulated, it stops the
/// advection within the solid, and adapts the steps and the audit of the resolution, which must be
/// the last one.
void add_solid_to_scalar(const options::Settings& settings, const Field& scalar, const Solid& solid,
                         Model& model);

}  // namespace whorl::solvers
