// Gives multipliers their meaning on a grid with a Chebyshev axis. Across the walls, only
// derivatives and the mean have one.
#pragma once

#include <functional>

#include "solvers/src/symbolic/multipliers.hpp"
#include "solvers/src/symbolic/wall_symmetry.hpp"

namespace whorl::solvers {

/// Takes the place of expression::apply_multiplier(). The mean of a derivative is not zero here, so
/// the operand of a mean is kept whole, as WallSymmetry::projected() does. Throws
/// std::invalid_argument, with the reason, for a multiplier that has no meaning.
Node apply_with_chebyshev(WallSymmetry& walls, const Symbol& symbol, Node operand);

/// Returns a loop for some multiplications. It takes the means and then the derivatives across the
/// walls itself, and has `compile` make a loop for the rest, which acts along the walls.
ModeLoop chebyshev_multiplications(
    Graph& graph, const Domain& domain, std::span<const Multiplication> multiplications,
    const std::function<ModeLoop(std::span<const Multiplication>)>& compile);

}  // namespace whorl::solvers
