// The deck's `physics.terms`, which adds typed terms to the equations of a built-in model.
#pragma once

#include "options/src/option.hpp"
#include "options/src/settings.hpp"
#include "solvers/src/equations/typed/term_means.hpp"
#include "solvers/src/equations/typed/typed_terms.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

options::OptionTable extra_term_options();

/// Adds the terms, if the deck has any, and adapts the model's pressure, mean flow, energy budget
/// and audits to them. The model must be otherwise complete. Throws DeckError.
void add_extra_terms(const options::Settings& settings, Model& model);

/// With a Chebyshev axis and a held mean velocity, adds what the velocity's terms contribute to the
/// pressure gradient and to its work. The solve holds the mean whatever the terms are, so they stay
/// as they are.
void balance_held_mean(const TypedTerms& terms, TermMeans& means, const Model& model);

}  // namespace whorl::solvers
