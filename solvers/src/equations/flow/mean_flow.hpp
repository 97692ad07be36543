// The mean velocity U of a flow:
//
//     dU/dt = <force> + <typed terms> + <penalty> - drag U - 2 rotation x U - pressure gradient
//
// The uniform pressure gradient is zero, unless `physics.mean_velocity` asks for the one that keeps
// U constant. The mean of the buoyancy is always in hydrostatic balance, and appears in neither.
#pragma once

#include "solvers/src/equations/flow/flow.hpp"

namespace whorl::solvers {

options::OptionTable mean_flow_options();

/// Sets Equations::held_mean. It must come before the drag, the rotation and the force are added.
void read_mean_flow(const options::Settings& settings, Model& model);

/// Adds the mean velocity to the statistics. If it is held, also adds the pressure gradient, and
/// its work to the budget.
void add_mean_flow_statistics(const FlowParameters& parameters, const Field& velocity,
                              Model& model);

}  // namespace whorl::solvers
