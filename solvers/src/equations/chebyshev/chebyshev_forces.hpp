// The forces on a flow with a Chebyshev axis that the deck gives as formulas.
#pragma once

#include "solvers/src/equations/typed/term_means.hpp"
#include "solvers/src/equations/typed/typed_terms.hpp"

namespace whorl::solvers {

/// If the mean velocity is held, adds what the velocity's terms contribute to the pressure gradient
/// and to its work. The solve holds the mean whatever the terms are, so they stay as they are.
void balance_held_mean(const TypedTerms& terms, TermMeans& means, const Model& model);

/// Adds `physics.forcing` as a typed term, and its work to `injection`. The model must have its
/// fields and its statistics. Throws DeckError.
void add_varying_force(const options::Settings& settings, const Field& velocity, Model& model);

}  // namespace whorl::solvers
