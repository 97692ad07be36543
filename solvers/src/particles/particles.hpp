// Tracers and inertial particles. Each is kept by the rank that holds the grid cell that it is in.
#pragma once

#include <vector>

#include "fftcore/src/mpi/communicator.hpp"
#include "solvers/src/diagnostics/locator.hpp"
#include "solvers/src/model/errors.hpp"
#include "solvers/src/model/step_results.hpp"
#include "solvers/src/particles/particle_table.hpp"

namespace whorl::solvers {

/// The input of the nonlinear terms that carries the particles.
struct CarrierVelocity {
  /// Throws std::logic_error if the model has no input named "velocity".
  static CarrierVelocity of(const Model& model);

  const Observable& observable;
  int first;  ///< the number of its first component among the components of all inputs
};

/// Positions are never wrapped into the box, but stay between any walls. seed(), restore(),
/// table(), advance() and limit() are collective.
class Particles {
 public:
  Particles(const Model& model, const fft::Decomposition& decomposition,
            const fft::Communicator& communicator);

  /// Places the particles as their files say, or else at random. A random position depends only on
  /// the model's seed, the name of the particle's group, and its number in that group.
  void seed();
  /// Replaces the particles by those of a table, whose rows may be split over the ranks in any way.
  void restore(const ParticleTable& table);
  /// Returns this rank's even share of the table. fluid() must have been set.
  ParticleTable table() const;

  const std::vector<Position>& positions() const { return positions_; }
  /// The caller sets this to the fluid's velocity at positions(), as [particle][axis of the grid].
  std::vector<double>& fluid() { return fluid_; }

  /// Takes one step, extrapolating the fluid's velocity along each path linearly from the last
  /// step. For tracers that is the second-order Adams-Bashforth scheme. The drag is integrated
  /// exactly. A particle that reaches a wall rebounds from it elastically, and comes to rest on it
  /// once gravity brings it back within the same step.
  void advance(double dt);

  /// Adds the particles' timestep limits to those of a model with these means.
  void limit(TimestepLimits& limits, const Means& means) const;

  /// Call it when fluid() has changed from `before` with no step in between. The next step then
  /// extrapolates with the same acceleration as it would have.
  void shift_history(const std::vector<double>& before);

  /// With this as `last_dt`, the particles keep their velocities, but the flow of their last step
  /// is gone. Their next step is then as cautious as their first.
  static constexpr double kNoHistory = -1;
  double last_dt = 0;  ///< zero before the first step

 private:
  /// All of a particle's state but its position, which is stored apart for the interpolation.
  struct Attributes {
    Index id;
    Position velocity;
    Position last_fluid;  ///< the fluid's velocity at the particle one step ago
  };
  struct Migrant {
    Position position;
    Attributes attributes;
  };

  /// Sets the starting positions of those of a group's particles that are in the table.
  void place_group(std::size_t g, ParticleTable& table) const;
  /// `change` is the largest root mean square change of a group's fluid velocity in the last step,
  /// and `slip` the highest rate at which a particle crosses cells relative to the fluid.
  void limit_by_paths_alone(TimestepLimits& limits, double change, double slip) const;
  std::size_t group_of(Index id) const;
  Position fluid_at(std::size_t i) const;
  Position velocity_of(std::size_t i) const;
  /// Sends each particle to the rank that holds its cell.
  void migrate();
  void sort_by_cell();

  const Model& model_;
  fft::Communicator communicator_;
  Locator locator_;
  std::vector<Index> group_ends_;
  std::vector<Position> positions_;
  std::vector<Attributes> attributes_;
  std::vector<double> fluid_;
  Index steps_ = 0;
};

}  // namespace whorl::solvers
