// The scalars of `physics.scalars`, which both the diffusion and the Navier-Stokes model have.
#pragma once

#include <optional>

#include "solvers/src/equations/common/solid.hpp"
#include "solvers/src/equations/scalar/bounds.hpp"

namespace whorl::solvers {

options::OptionTable scalar_options(bool in_a_flow);

/// Throws DeckError if the diffusion model has no scalar, or has a solid.
void check_diffusion_keys(const options::Settings& settings);
/// Throws DeckError for a name that is reserved, and for a mean gradient across walls.
void check_scalar_keys(const options::Settings& settings, const std::string& name,
                       const Domain& domain);

/// Tells the flow's audit that a buoyancy leaves rounding errors in the velocity, even if the
/// pressure balances it.
void add_source_of_flow(const Field& scalar, double buoyancy, Model& model);
/// Has the run check the maximum principle for these scalars, unless they only diffuse.
void add_bounds(const options::Settings& settings, std::vector<ScalarEquation> scalars,
                Model& model);

/// Adds each scalar with its diffusion, its reaction and its diagnostics. If there is a `flow`, it
/// advects the scalars and feels their buoyancy. A `solid` insulates them or holds them.
void add_scalars(options::Settings& settings, const std::optional<Field>& flow, Model& model,
                 const std::optional<Solid>& solid = std::nullopt);

}  // namespace whorl::solvers
