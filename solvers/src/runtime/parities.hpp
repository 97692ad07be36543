// Finds the parities of a model's inputs and products between walls, by trying their kernels on a
// mode and on its mirror image. An equation's file therefore need not state them.
//
// An input has the parity that its derivatives give it. A product is transformed with the parity
// that its term needs to reach the field that it drives. Its own symmetry may be another one, as
// that of a uniform source between cold walls is. The transform is then a projection, which
// converges more slowly but to the right answer. That fails if the term goes on to differentiate
// the product across the walls, since the product's value there is lost.
#pragma once

#include <span>
#include <vector>

#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

// None of these is collective. On a grid without walls they return nothing. They throw
// std::invalid_argument, with a reason, for a kernel that has no parity.

/// Returns one for each component that the observables transform.
std::vector<Parity> input_parities(std::span<const Observable> inputs, const Domain& domain);

/// Returns one for each product.
std::vector<Parity> product_parities(std::span<const NonlinearTerm> terms, const Domain& domain);

/// Throws unless all the model's terms can be evaluated correctly between its walls. Terms that
/// state their own parities are trusted.
void require_parities(const Model& model);

}  // namespace whorl::solvers
