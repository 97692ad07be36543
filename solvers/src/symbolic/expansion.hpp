// Multiplies out the right side of an equation, so that it has one form however it was written.
#pragma once

#include <map>

#include "options/src/expression/symbol.hpp"
#include "solvers/src/expression/program.hpp"
#include "solvers/src/symbolic/linear_basis.hpp"

namespace whorl::solvers {

/// A sum of Fourier multipliers, each applied to a pointwise product. The unknowns of a product are
/// graph nodes, called atoms here: fields, single derivatives of fields or of other products, and
/// whatever is not a polynomial in those, which stays as it was written. A product that is a single
/// field is a linear term, and the empty product is a constant.
using Expansion = std::map<Monomial, Symbol>;

/// Adds a term, and drops it if it cancels.
void add_term(Expansion& sum, const Monomial& product, const Symbol& symbol);

/// Factors stay whole where the terms of their expansion might nearly cancel, and more of them do
/// for a run in single precision. Throws std::invalid_argument if the expansion is too large.
Expansion expand(Graph& graph, Node node, bool single_precision = false);

/// Returns the component of the state that an atom is linear in, if it is.
std::optional<int> component_of(const Graph& graph, Node atom);

/// Whether any comparison or condition depends on a field, so that a term jumps at some value of
/// it.
bool switches_with_fields(const Graph& graph, std::span<const Node> roots);

/// Returns the highest degree in the fields of any product at the grid points. A function of a
/// field counts as of degree one, and so does a derivative of a product, which is truncated.
int polynomial_degree(const Graph& graph, std::span<const Node> roots);

/// Whether a multiplier takes no derivative, but at most the mean.
bool is_pointwise_or_mean(const Symbol& symbol);

}  // namespace whorl::solvers
