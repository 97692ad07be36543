// A Solver carries out a Model on the ranks of a Plan. Its interface hides the precision and the
// device.
#pragma once

#include <complex>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "fftcore/src/api/pipeline.hpp"
#include "fftcore/src/mpi/communicator.hpp"
#include "solvers/src/diagnostics/array.hpp"
#include "solvers/src/initial/initial_report.hpp"
#include "solvers/src/model/errors.hpp"
#include "solvers/src/model/lattice.hpp"
#include "solvers/src/model/model.hpp"
#include "solvers/src/model/step_results.hpp"
#include "solvers/src/particles/particle_table.hpp"
#include "solvers/src/solver/solver_state.hpp"

namespace whorl::solvers {

// The next five are not collective, and need no solver.

/// Returns a plan with room for the model's stages, initial fields and output. Throws as fft::Plan
/// does.
fft::Plan make_plan(const Model& model, bool single_precision, const fft::Execution& execution,
                    const fft::Cluster& cluster);

/// Returns the machine epsilon of the narrowest numbers that a step computes with or sends.
double machine_epsilon(const fft::Plan& plan);
/// How often a step evaluates its terms, not counting the iterations of an implicit solve.
int stages_per_step(const Model& model);

/// How many real fields one evaluation of the terms transforms, counting both directions.
int transforms_per_stage(const Model& model);

/// Returns for each rank the solver's memory and the messages of one whole step.
std::vector<fft::RankLoad> step_loads(const Model& model, const fft::Plan& plan);

/// Functions are collective unless they say otherwise. Those that only read the state change no bit
/// of any later step. Modes are normalised so that a field is the plain sum of its modes times
/// exp(i k.x).
class Solver {
 public:
  /// The state starts at zero. Throws BadValue, or CollectiveError when any rank runs out of
  /// memory.
  static std::unique_ptr<Solver> create(const Model& model, const fft::Plan& plan,
                                        const fft::Communicator& communicator);
  virtual ~Solver() = default;

  /// Adds the model's initial fields to whatever write_modes() has set, and projects them. Throws
  /// BadValue.
  virtual InitialReport start() = 0;
  /// Not collective. Together with the modes, the particles, the time and the count of steps, this
  /// is all that a restart needs.
  virtual SolverState restart_state() const = 0;
  /// Not collective. Takes the place of start(), and continues after so many steps. Throws
  /// std::invalid_argument if `state` does not fit the model.
  virtual void resume(Index step, const SolverState& state) = 0;
  /// Not collective. Sets the time between two steps, or just before accept_step() the time at
  /// which that step ends. Unless this is called, the time is the sum of the steps so far.
  virtual void set_time(double time) = 0;
  // The next two need a model with particles.
  virtual ParticleTable particles() = 0;
  virtual void restore_particles(const ParticleTable& table) = 0;

  /// Returns the limits on the next step. They come from that step's first plane sweep, which does
  /// not depend on dt, and so cost no further transform. If a lossy transport overflows, this and
  /// try_step() throw fft::TransportOverflow and leave the state undefined.
  virtual TimestepLimits timestep_limits() = 0;
  /// Tries a step, and returns the estimated error of each field. The next call must be
  /// accept_step() or reject_step(). If this throws StepFailed, only reject_step() may follow.
  virtual std::vector<FieldError> try_step(double dt) = 0;
  virtual void accept_step() = 0;
  /// Restores the state from before try_step(), bit for bit. The model must have an accuracy.
  virtual void reject_step() = 0;
  /// Takes a step whatever its error is.
  void step(double dt) {
    try_step(dt);
    accept_step();
  }
  /// Returns the means of the state. A step computes them, so after one this costs nothing.
  virtual const Means& means() = 0;
  /// Adds to the means of the state what only a row of the statistics needs.
  virtual Means for_statistics(Means means) = 0;

  /// Returns the moments over all grid points, with all components pooled.
  virtual Moments moments(const Observable& observable) = 0;
  /// Returns the values of Diagnostics::columns, given those of the columns before them.
  virtual std::vector<double> columns(std::span<const double> earlier) = 0;
  // docs/reference/files.md describes what these four give.
  virtual std::vector<Array> spectra(std::optional<int> axis) = 0;
  /// It takes the place of spectra() with a Chebyshev axis, on which the heights are coordinates.
  virtual std::vector<Array> wall_spectra(std::optional<int> axis,
                                          std::span<const double> heights) = 0;
  virtual std::vector<Array> distributions(int bins) = 0;
  virtual std::vector<Array> structure_functions(int axis) = 0;

  /// Interpolates to fourth order, as [position][component]. Each rank may ask for any positions.
  virtual std::vector<double> sample(const std::string& observable,
                                     std::span<const std::array<double, 3>> positions) = 0;

  /// Prepares an observable for read_points(). It stays ready until any other collective call.
  virtual void prepare_points(const std::string& observable) = 0;
  /// Fills a dense [z][y][x][component] array for a part, perhaps empty, of this rank's points.
  virtual void read_points(const fft::Box& box, std::span<double> dense) = 0;
  /// Fills such an array for all this rank's points, with an observable that the model need not
  /// have. It must take no more transforms than the plan has room for.
  virtual void evaluate_points(const Observable& observable, std::span<double> dense) = 0;
  /// Replaces a field by a dense [z][y][x][component] array of all this rank's points, truncated
  /// and projected, and then calls `check`. Returns whether the change is a small one; see
  /// FieldReplacement. Throws BadValue if the forcing then has nothing to amplify. After that, or
  /// an exception from `check` on every rank, the state is as it was.
  virtual bool write_points(const Field& field, std::span<const double> dense,
                            const std::function<void()>& check) = 0;

  /// Not collective. Copies a part of this rank's modes of one state component, as dense [z][y][x].
  virtual void read_modes(int component, const fft::Box& box,
                          std::span<std::complex<double>> dense) const = 0;
  /// Sets modes from the layout of read_modes(). If any rank calls it, all must, though some boxes
  /// may be empty.
  virtual void write_modes(int component, const fft::Box& box,
                           std::span<const std::complex<double>> dense) = 0;

  /// Not collective.
  virtual SweepSeconds seconds() const = 0;
};

}  // namespace whorl::solvers
