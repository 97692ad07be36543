// Adds the typed terms that are formed at the grid points to a model.
#pragma once

#include <string>
#include <vector>

#include "solvers/src/symbolic/products.hpp"
#include "solvers/src/symbolic/scope.hpp"

namespace whorl::solvers {

/// `equations` has an entry for each component of the state. Of their equivalent forms, this takes
/// the one with the fewest transforms, and returns it. Messages name `key`. Throws what
/// Scope::guard() handles.
ProductSet add_explicit_terms(const std::vector<Expansion>& equations, const std::string& key,
                              Scope& scope, Model& model);

}  // namespace whorl::solvers
