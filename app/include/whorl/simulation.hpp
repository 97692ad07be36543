// Drives a Whorl simulation from C++. Link with Whorl::simulation.
//
// The layout of a field is an array of doubles [z][y][x][component], as in a snapshot, with the
// component varying fastest. Each rank holds the points of its own box(), with no padding. On one
// rank that is the whole grid. The values are physical ones, in either `compute.precision`, and
// include any boundary values.
//
// Collective functions must be called by every rank of the communicator, in the same order and with
// the same arguments apart from the arrays. They throw on every rank or on none:
//
//     InputError            a bad deck, argument or checkpoint. The simulation is unchanged.
//     DivergenceError       the solution has diverged, or no step is accurate enough.
//     fft::CollectiveError  the machine has failed, such as by a lack of memory or a full disk.
//
// The program initialises MPI. Under MPI_THREAD_FUNNELED it uses all simulations from that thread.
// Under MPI_THREAD_MULTIPLE any thread may use a simulation, one thread at a time. Different
// simulations may then step, get, set, evaluate and give statistics at once, provided that they
// have the same `compute.simd`, which is a setting of the whole process. Construction, destruction
// and checkpoints must not overlap with a call on any other simulation.
//
// The library does not depend on the C locale, and changes no signal handler, affinity, OpenMP
// setting or floating-point mode. Unless MPI itself fails, it ends the process in one case only: a
// failed write has left several ranks deadlocked inside HDF5.
#pragma once

#include <mpi.h>

#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "whorl/fft_types.hpp"

namespace whorl {

/// It has the message with which `whorl run` would exit with code 2.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// It has the message with which `whorl run` would exit with code 3. Afterwards get() can still
/// read the fields, but all that steps or needs a valid state throws until load_checkpoint().
class DivergenceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class LogLevel { info, warning };

struct SimulationOptions {
  /// Each is KEY=VALUE, as after `--set`.
  std::vector<std::string> overrides{};
  /// The simulation works on a copy of it.
  MPI_Comm communicator = MPI_COMM_WORLD;
  /// Receives each message, on rank 0 only. An exception from it is ignored, since the other ranks
  /// would not see it. If it is empty, warnings go to standard error and the rest is dropped.
  std::function<void(LogLevel, const std::string&)> log{};
};

struct FieldInfo {
  std::string name;
  int components;  ///< the doubles at each point, so two for each entry of a complex field
  bool evolved;    ///< whether set() can write it; the others are derived from the evolved ones
  /// It is 1 if the field has an axis of entries in a snapshot, and 0 if it has a single entry, as
  /// a scalar or a vector in 1D has.
  int rank;
  /// If it is set, each entry is two doubles, of which the real part is the first.
  bool is_complex;
};

/// What Simulation::evaluate() returns.
struct ExpressionValues {
  int rank;  ///< 0 for a scalar, 1 for a vector and 2 for a tensor
  bool is_complex;
  /// As [z][y][x], followed by `rank` indices that each run over the axes of the grid. A complex
  /// entry is two numbers, of which the real part is the first.
  std::vector<double> values;
};

/// A deck's equations and their present state. It takes the same steps as `whorl run`, bit for bit,
/// but writes no output. An object that was moved from can only be assigned to or destroyed.
/// Assignment and destruction are collective.
class Simulation {
 public:
  /// Collective. Reads a deck's file and sets its initial fields. The deck needs no `time.end`, and
  /// with `initial: {}` all fields start at zero.
  explicit Simulation(const std::filesystem::path& deck, const SimulationOptions& options = {});
  /// Collective. As the constructor, for a deck's YAML text. Relative paths in it start from the
  /// working directory.
  static Simulation from_text(const std::string& deck, const SimulationOptions& options = {});

  Simulation(Simulation&& other) noexcept;
  Simulation& operator=(Simulation&& other) noexcept;
  ~Simulation();

  /// Collective. Takes `count` steps, which the deck's `time` block chooses. They land on
  /// `time.end` and on the times of the deck's output as those of a run do, but do not stop at the
  /// end.
  void step(fft::Index count = 1);
  /// Collective. Steps until time() equals `time`, which must not lie in the past. Returns false if
  /// it has stopped short after `most_steps`; calling it again then changes no bit of the result.
  bool advance_to(double time, fft::Index most_steps = std::numeric_limits<fft::Index>::max());

  /// Not collective. The simulated time.
  double time() const;
  /// Not collective. The number of the present step, as in the names of a run's files.
  fft::Index step_count() const;
  /// Collective. The columns of statistics.csv for the present state, but for `step` and `time`.
  /// At the start, and after set() or load_checkpoint(), there is no last step to describe. `dt`
  /// and `cfl` are then those of the next step, and `budget_residual` and `iterations` are zero.
  std::map<std::string, double> statistics();

  /// Not collective. Every field that get() can read: the model's, and each scalar or vector under
  /// `define`. A complex one is listed as NAME, and its parts as NAME_real and NAME_imag.
  const std::vector<FieldInfo>& fields() const;
  /// Not collective. The points of the whole grid along x, and then y and z if it has those axes.
  std::vector<fft::Index> points() const;
  /// Not collective. This rank's points, as ranges of the grid's indices. It may be empty.
  fft::Box box() const;
  /// Not collective. The coordinates of this rank's points along axis 0 (x), 1 (y) or 2 (z). An
  /// axis that the grid lacks has one point, at 0. Between walls, the points are the centres of
  /// equal cells, except on a Chebyshev axis, where they crowd towards the walls.
  std::vector<double> coordinates(int axis) const;

  /// Collective. Returns a field at this rank's points. It does not change the trajectory.
  std::vector<double> get(const std::string& field);
  /// Collective. As above, into an array that has exactly the right size.
  void get(const std::string& field, std::span<double> values);
  /// Collective. Returns the values of an expression at this rank's points. It may use all that a
  /// `define` may, and does not change the trajectory.
  ExpressionValues evaluate(const std::string& expression);
  /// Collective. Replaces an evolved field by `values` at this rank's points, which must be finite.
  /// Like an initial field, it is truncated to the retained modes and projected, so that get() may
  /// return something else. The time, the other fields, the random force and the particles stay.
  /// The choice of steps goes on after a change of up to a tenth, and otherwise starts afresh.
  void set(const std::string& field, std::span<const double> values);

  /// Collective. Writes the whole state, and creates the folders above the file. `initial.from`
  /// accepts the file. `whorl run` resumes from it if it is DIRECTORY/checkpoints/STEP.h5, with
  /// step_count() in eight digits.
  void save_checkpoint(const std::filesystem::path& file);
  /// Collective. Restores the whole state and the clock from a checkpoint with the same grid,
  /// physics, particles and seed, which any number of ranks may have written.
  void load_checkpoint(const std::filesystem::path& file);

 private:
  class Impl;
  explicit Simulation(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace whorl
