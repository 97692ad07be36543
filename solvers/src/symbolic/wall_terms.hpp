// Puts the terms of an equation into forms that are right between walls.
//
// A term's product is transformed with the parity that its outer multiplier needs in order to reach
// the field that it drives. If the product has that parity, the term is as exact as in a periodic
// box. Otherwise the transform is a projection, which converges algebraically. An outer derivative
// of a projection is then an integration by parts, and is right only if it leaves out no value at
// the wall.
#pragma once

#include <span>
#include <string>

#include "solvers/src/symbolic/expansion.hpp"
#include "solvers/src/symbolic/wall_symmetry.hpp"

namespace whorl::solvers {

/// Whether a term has the parity of the field that it drives.
bool keeps_parity(WallSymmetry& walls, const Monomial& product, const Symbol& symbol,
                  Parity target);

/// Returns terms with the same sum, each of which is right when its product is transformed as
/// above. Those that are a single field all keep parity. Throws std::invalid_argument for a term
/// that the conditions at the walls do not determine. `names` are those of the state's components.
Expansion terms_between_walls(WallSymmetry& walls, const Expansion& terms, Parity target,
                              std::span<const std::string> names);

/// Throws std::invalid_argument for a term that takes a second or higher derivative of a field
/// across a Chebyshev axis.
void require_first_order_across(Graph& graph, const Expansion& terms, int axis,
                                std::span<const std::string> names);

/// Whether any term has a second or higher derivative along an axis.
bool has_second_derivative(const Graph& graph, const Expansion& terms, int axis);

/// Throws std::invalid_argument if a linear term is a first derivative along an axis, and has the
/// wrong parity there. With no higher derivative, the walls would give one condition too many.
void require_no_advection_through_walls(WallSymmetry& walls, const Expansion& terms, Parity target,
                                        int axis, std::span<const std::string> names);

}  // namespace whorl::solvers
