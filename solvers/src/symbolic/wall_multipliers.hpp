// Gives Fourier multipliers their meaning between walls, where one can act only on the modes of a
// function that is even or odd about each wall.
#pragma once

#include "solvers/src/symbolic/wall_symmetry.hpp"

namespace whorl::solvers {

// These throw std::invalid_argument, with the reason, for what the walls leave undefined.

/// Takes the place of expression::apply_multiplier(). Derivatives are applied as ever. The operand
/// of a mean is transformed as an even function. That of inv_lap or spectral is transformed with
/// the parity of its terms in the fields. inv_lap projects its other terms, such as a lift, and
/// spectral refuses them.
Node apply_between_walls(WallSymmetry& walls, const Symbol& symbol, Node operand);

/// Returns an equal node in which each multiplier has one parity. The derivatives of an operand
/// that has none are brought inside it by the chain rule. If the operand has a jump or a root, its
/// first derivative is left to be taken from its series instead.
Node with_definite_multipliers(WallSymmetry& walls, Node node);

/// Applies one term of a symbol to such a node, with its derivatives brought inside in that way
/// whatever the node's parity is.
Node derivative_inside(WallSymmetry& walls, const Monomial& multiplier, Node operand);

}  // namespace whorl::solvers
