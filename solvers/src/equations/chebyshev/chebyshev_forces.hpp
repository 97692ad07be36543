// The forces on a flow with a Chebyshev axis that the deck gives as formulas.
#pragma once

#include "options/src/settings.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// Adds `physics.forcing` as a typed term, and its work to `injection`. The model must have its
/// fields and its statistics. Throws DeckError.
void add_varying_force(const options::Settings& settings, const Field& velocity, Model& model);

}  // namespace whorl::solvers
