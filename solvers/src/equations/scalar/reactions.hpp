// The reactions of scalars, which the deck gives as formulas.
#pragma once

#include "solvers/src/equations/common/solid.hpp"
#include "solvers/src/equations/scalar/bounds.hpp"

namespace whorl::solvers {

/// Adds the `reaction` of each scalar that has one. All scalars must have been added. Throws
/// DeckError for a formula that is invalid or too long. Returns an entry for each scalar. Nothing
/// reacts within the `solid`.
std::vector<ScalarEquation> add_reactions(const options::Settings& settings,
                                          const std::optional<Solid>& solid, Model& model);

}  // namespace whorl::solvers
