// A model running on a machine, in either precision.
#pragma once

#include <complex>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "fftcore/communicator.hpp"
#include "fftcore/pipeline.hpp"
#include "solvers/model.hpp"

namespace whorl::solvers {

/// Has room for the model's stages, initial fields and output. Throws as fft::Plan does.
fft::Plan make_plan(const Model& model, bool single_precision, const fft::Execution& execution,
                    const fft::Cluster& cluster);

/// By rank: the solver's memory, and the traffic of one whole step.
std::vector<fft::RankLoad> step_loads(const Model& model, const fft::Plan& plan);

/// This rank's wall time in steps so far, exchanges included.
struct SweepSeconds {
  double planes = 0;
  double columns = 0;
};

/// Thrown on every rank.
class BadInitialField : public std::runtime_error {
 public:
  BadInitialField(std::string name, const std::string& problem)
      : std::runtime_error(problem), field(std::move(name)) {}

  std::string field;
};

/// Functions are collective unless they say otherwise. Those that only look at the state leave the
/// trajectory the same bit for bit.
class Solver {
 public:
  /// The state starts at zero. Throws CollectiveError when any rank runs out of memory.
  static std::unique_ptr<Solver> create(const Model& model, const fft::Plan& plan,
                                        const fft::Communicator& communicator);
  virtual ~Solver() = default;

  /// Sets the model's initial fields, and projects them and whatever write_modes() has set. Returns
  /// the names of those of which truncation and projection left under a tenth of the mean square.
  virtual std::vector<std::string> start() = 0;
  /// Throws fft::TransportOverflow, and leaves the state undefined, if a lossy transport overflows.
  virtual void step(double dt) = 0;
  /// In the order of Model::statistics. After a step they cost nothing.
  virtual const std::vector<double>& statistics() = 0;
  /// The dt beyond which advection by the present flow may be unstable; infinite if there is none.
  virtual double stable_dt() = 0;

  /// Gets an observable ready for read_points(), until the next other collective call.
  virtual void prepare_points(const std::string& observable) = 0;
  /// Fills a dense [z][y][x][component] array for a part, perhaps empty, of this rank's points.
  virtual void read_points(const fft::Box& box, std::span<double> dense) = 0;

  /// Not collective. Copies a part of this rank's modes of one state component, as dense [z][y][x].
  virtual void read_modes(int component, const fft::Box& box,
                          std::span<std::complex<double>> dense) const = 0;
  /// The reverse of read_modes(). If any rank calls it, all must, if only with an empty box.
  virtual void write_modes(int component, const fft::Box& box,
                           std::span<const std::complex<double>> dense) = 0;

  /// Not collective.
  virtual SweepSeconds seconds() const = 0;
};

}  // namespace whorl::solvers
