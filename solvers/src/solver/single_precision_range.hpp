// Checks whether the range of single precision can hold a deck's fields.
#pragma once

#include "options/src/settings.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// Single precision stores the fields, their gradients, their fluxes and their rates of change as
/// floats. If the deck's units put any of those near the end of that range, or if the walls feed a
/// field that none of them holds, this changes `compute.precision` to double, and says so in the
/// model's warnings. It reads only the deck, so every rank and every resume decides alike. Not
/// collective.
void widen_precision_if_needed(options::Settings& settings, Model& model);

}  // namespace whorl::solvers
