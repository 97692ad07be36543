// The linear part of a field's equation across a Chebyshev axis, with its conditions at the walls.
// In terms of the rows of galerkin.hpp, a field u whose other terms are N obeys
//
//     d rows(u) / dt = diffusion(u) + rows(N)
#pragma once

#include <memory>
#include <optional>

#include "solvers/src/boundaries/wall_conditions.hpp"
#include "solvers/src/chebyshev/lane_group.hpp"

namespace whorl::solvers {

/// `values` has a series for each component of the field, and `rows` one for each unknown.
class ColumnEquations {
 public:
  /// What a solve finds.
  enum class Result {
    field,       ///< it meets the conditions, and has any mean that is held
    change,      ///< the difference of two such fields
    projection,  ///< as `field`, but a held mean is reached by adding the laminar profile
  };

  virtual ~ColumnEquations() = default;

  /// The most unknowns that any group has.
  virtual int unknowns() const = 0;
  virtual int unknowns_in(const LaneGroup& group) const = 0;

  /// For a velocity, the rows of a gradient are zero.
  virtual void rows_of(const LaneGroup& group, Rows values, Rows rows) const = 0;
  virtual void diffusion_of(const LaneGroup& group, Rows values, Rows rows) const = 0;
  /// Solves rows(values) - time diffusion(values) = rows. It may change `rows`.
  virtual void solve(const LaneGroup& group, double time, Result result, Rows rows,
                     Rows values) const = 0;

  /// Adds the straight line or the parabola that meets the conditions.
  virtual void add_profile(const LaneGroup& group, Rows values) const = 0;
  /// Turns any smooth field into a smooth Result::change. Unless the grid is a line, that leaves
  /// the mean profile alone.
  virtual void taper(const LaneGroup& group, Rows values) const = 0;
};

/// ds/dt = diffusivity lap s, with a value or a gradient at each wall. With two gradients, the mean
/// changes by exactly the flux through the walls.
std::shared_ptr<const ColumnEquations> scalar_column_equations(const ChebyshevAxis& across,
                                                               double diffusivity,
                                                               const WallPair& walls);

/// du/dt = viscosity lap u - grad p with div u = 0, between walls with no slip or free slip. The
/// unknowns are the velocity and the vorticity normal to the walls, which need no pressure (Kim,
/// Moin and Moser 1987). A uniform pressure gradient holds the mean at `held_mean`, if it is given.
std::shared_ptr<const ColumnEquations> flow_column_equations(
    const ChebyshevAxis& across, double viscosity, const WallPair& walls,
    const std::optional<Vector<double>>& held_mean);

/// The loop replaces a field by the nearest that meets the conditions, in place.
ModeLoop projection_loop(const ChebyshevAxis& across, int components,
                         const std::shared_ptr<const ColumnEquations>& equations);

}  // namespace whorl::solvers
