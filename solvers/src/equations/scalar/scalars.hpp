// The scalars of `physics.scalars`, which both the diffusion and the Navier-Stokes model have.
#pragma once

#include <optional>

#include "solvers/src/equations/common/solid.hpp"

namespace whorl::solvers {

options::OptionTable scalar_options(bool in_a_flow);

/// Adds each scalar with its diffusion, its reaction and its diagnostics. If there is a `flow`, it
/// advects the scalars and feels their buoyancy. A `solid` insulates them or holds them.
void add_scalars(options::Settings& settings, const std::optional<Field>& flow, Model& model,
                 const std::optional<Solid>& solid = std::nullopt);

}  // namespace whorl::solvers
