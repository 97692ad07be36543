// The effect of `physics.solid` on the velocity.
#pragma once

#include "solvers/src/equations/common/solid.hpp"
#include "solvers/src/equations/flow/flow.hpp"

namespace whorl::solvers {

/// Adds the penalty, its columns and its place in the energy budget. It must come after the force
/// and before the scalars. Sets FlowMeans::mean_of_penalty.
void add_solid_force(options::Settings& settings, const FlowParameters& parameters,
                     const Field& velocity, const Solid& solid, Model& model);

/// Adds the column `permeability` if there is a solid, and a held mean velocity or a force that may
/// have a mean. It must come after add_mean_flow_statistics().
void add_permeability(const FlowParameters& parameters, Model& model);

}  // namespace whorl::solvers
