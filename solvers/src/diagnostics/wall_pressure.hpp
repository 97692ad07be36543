// The pressure of a flow in which a force pushes against a free-slip wall.
//
// The pressure's gradient across the wall then equals that force, but a series of cosines has no
// gradient there. A short series of sines q carries it, and the cosines get only the rest:
//
//     p = inv_lap div(built-in terms) + q + inv_lap div(typed forces - grad q)
//
// Both divergences are those of vectors that have been projected on the velocity's series. Those
// series converge slowly for a force and for grad q, but quickly for their difference, provided
// that both are projected at the grid points. A step may do otherwise with a typed force, which is
// why those are formed again here.
#pragma once

#include "solvers/src/diagnostics/intermediates.hpp"
#include "solvers/src/symbolic/scope.hpp"

namespace whorl::solvers {

/// Returns the last two terms, with zero mean, or kAbsent if no force pushes against a wall. The
/// typed forces are `physics.terms` and a forcing with formulas. The model must be a flow. Throws
/// as Scope::read() and Intermediates do. It is not collective.
Node pressure_of_wall_forces(const options::Settings& settings, const Model& model, Scope& scope,
                             Intermediates& intermediates);

}  // namespace whorl::solvers
