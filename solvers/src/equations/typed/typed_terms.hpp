// Adds terms that are typed in the deck to a model's equations. It splits them into a linear part
// and the rest, and plans the transforms of the rest.
#pragma once

#include <string>
#include <vector>

#include "options/src/option.hpp"
#include "solvers/src/symbolic/expansion.hpp"
#include "solvers/src/symbolic/linear_part.hpp"
#include "solvers/src/symbolic/scope.hpp"

namespace whorl::solvers {

/// The expressions under one block of the deck, which has a key for each field that it drives.
struct TypedTerms {
  std::string block;
  std::vector<Expansion> by_component;  ///< with an entry for each component of the state
  std::vector<std::string> keys;        ///< likewise; empty for a component that has no terms
  std::vector<double> noise;            ///< likewise; see LinearGroup::noise
  /// The components whose linear terms are not to be integrated exactly.
  std::vector<int> explicit_components{};
};

/// The key that an error about all the terms of a block names. They are planned together, so that
/// is a field's own key only if the block has no other.
std::string key_for_errors(const options::Settings& settings, const std::string& block);

/// Translates and expands the expressions, and fits them to any walls. Throws DeckError.
TypedTerms read_typed_terms(const options::Settings& settings, const std::string& block,
                            const Model& model, Scope& scope);

/// The model must have all its other terms. With `always_tabulates`, it gets LinearGroups even if
/// its linear operator is real and diagonal. Returns the terms that are integrated exactly, before
/// any projection. Throws DeckError.
LinearPart add_typed_terms(const options::Settings& settings, TypedTerms terms,
                           bool always_tabulates, Scope& scope, Model& model);

/// The names of the fields as equations know them, with one for each complex field.
std::vector<std::string> equation_names(const Model& model);

/// Returns the components of the state that one of those names stands for. Throws DeckError for
/// `key` if there is no such field.
fft::Range components_named(const options::Settings& settings, const std::string& key,
                            const std::string& name, const Model& model);

}  // namespace whorl::solvers
