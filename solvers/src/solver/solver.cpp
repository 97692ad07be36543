#include "solvers/src/solver/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <utility>

#include "solvers/src/diagnostics/distributions.hpp"
#include "solvers/src/diagnostics/field_evaluator.hpp"
#include "solvers/src/diagnostics/spectra.hpp"
#include "solvers/src/diagnostics/wall_spectra.hpp"
#include "solvers/src/initial/initial_state.hpp"
#include "solvers/src/initial/point_values.hpp"
#include "solvers/src/particles/particles.hpp"
#include "solvers/src/runtime/transform_pairs.hpp"
#include "solvers/src/stepping/trajectory.hpp"

namespace whorl::solvers {
namespace {

/// The solver in one precision.
template <Real T>
class SolverIn final : public Solver {
 public:
  SolverIn(Model model, const fft::Plan& plan, const fft::Communicator& communicator)
      : workspace_(simplified(std::move(model), plan, communicator), plan, communicator),
        trajectory_(workspace_),
        evaluator_(workspace_),
        row_physical_averager_(workspace_, workspace_.model.diagnostics.row_physical_averages) {
    workspace_.context.highest_frequency = bound_frequency(workspace_);
    if (!workspace_.model.particles.empty())
      particles_.emplace(workspace_.model, plan.decomposition(), communicator);
  }

  InitialReport start() override {
    trajectory_.state_changed();
    InitialReport report;
    workspace_.on_host([&] { report = add_initial_fields(workspace_); });
    require_energy_to_amplify();
    trajectory_.state_changed();  // The means may depend on the time, which is not yet set.
    if (particles_) particles_->seed();
    velocity_is_interpolated_ = false;
    return report;
  }

  SolverState restart_state() const override {
    SolverState state{.random_force = trajectory_.random_force()};
    if (particles_) state.last_particle_dt = particles_->last_dt;
    return state;
  }

  void resume(Index step, const SolverState& state) override {
    if (particles_.has_value() != state.last_particle_dt.has_value())
      throw std::invalid_argument("only one of the model and the restart state has particles");
    if (particles_ && state.last_particle_dt) particles_->last_dt = *state.last_particle_dt;
    trajectory_.resume(step, state.random_force);
  }

  void set_time(double time) override { trajectory_.set_time(time); }

  ParticleTable particles() override {
    interpolate_velocity_to_particles();
    return particles_.value().table();
  }

  void restore_particles(const ParticleTable& table) override {
    particles_.value().restore(table);
    velocity_is_interpolated_ = false;
  }

  TimestepLimits timestep_limits() override {
    interpolate_velocity_to_particles();
    TimestepLimits limits = trajectory_.timestep_limits();
    if (particles_ && workspace_.model.time_scheme.accuracy)
      particles_->limit(limits, trajectory_.means());
    return limits;
  }

  std::vector<FieldError> try_step(double dt) override {
    interpolate_velocity_to_particles();
    return trajectory_.try_step(dt);
  }

  void accept_step() override {
    trajectory_.accept_step();
    if (particles_) particles_->advance(trajectory_.means().step.dt);
    velocity_is_interpolated_ = false;
  }

  void reject_step() override { trajectory_.reject_step(); }

  const Means& means() override { return trajectory_.means(); }

  Means for_statistics(Means means) override {
    const auto& spectral = workspace_.model.diagnostics.row_spectral_averages;
    if (!spectral.empty()) {
      SpectralAverager<T>& averager = row_spectral_averager_
                                          ? *row_spectral_averager_
                                          : row_spectral_averager_.emplace(workspace_, spectral);
      workspace_.sweep_columns({},
                               [&](const ColumnGroup<T>& column) { averager.add_column(column); });
      means.add(averager.take_means());
    }
    const PointContext of_steps = workspace_.context;
    row_physical_averager_.add_to(means);
    workspace_.context = of_steps;
    return means;
  }

  SweepSeconds seconds() const override { return trajectory_.seconds(); }

  Moments moments(const Observable& observable) override {
    evaluator_.send(observable, trajectory_.forcing());
    return evaluator_.moments(std::array{fft::Range{0, observable.components}}).front();
  }

  std::vector<double> columns(std::span<const double> earlier) override {
    const auto& compiled = workspace_.model.diagnostics.columns;
    if (!compiled) return {};
    return evaluator_.numbers(*compiled, earlier, trajectory_.forcing());
  }

  std::vector<Array> spectra(std::optional<int> axis) override {
    trajectory_.means();  // The terms may depend on them.
    std::vector<Array> arrays = compute_spectra(workspace_, axis);
    for (const FieldSpectrum& spectrum : workspace_.model.diagnostics.field_spectra) {
      const ModeSource<T> source = [&](const auto& visit) {
        evaluator_.visit_modes(*spectrum.of, trajectory_.forcing(), visit);
      };
      std::ranges::move(compute_variance_spectra<T>(workspace_, axis, spectrum.name, source),
                        std::back_inserter(arrays));
    }
    return arrays;
  }

  std::vector<Array> wall_spectra(std::optional<int> axis,
                                  std::span<const double> heights) override {
    trajectory_.means();  // The pressure may depend on them.
    return compute_wall_spectra(workspace_, evaluator_, trajectory_.forcing(), axis, heights);
  }

  std::vector<Array> distributions(int bins) override {
    return compute_distributions(workspace_.model, evaluator_, trajectory_.forcing(), bins);
  }

  std::vector<Array> structure_functions(int axis) override {
    return compute_structure_functions(workspace_.model, evaluator_, axis);
  }

  std::vector<double> sample(const std::string& name,
                             std::span<const Position> positions) override {
    return evaluator_.values_at(workspace_.model.diagnostics.observable(name),
                                trajectory_.forcing(), positions);
  }

  void prepare_points(const std::string& name) override {
    evaluator_.send(workspace_.model.diagnostics.observable(name), trajectory_.forcing());
  }

  void read_points(const fft::Box& box, std::span<double> dense) override {
    evaluator_.read(box, dense);
  }

  void evaluate_points(const Observable& observable, std::span<double> dense) override {
    evaluator_.send(observable, trajectory_.forcing());
    evaluator_.read(workspace_.sweeps.point_box(), dense);
    evaluator_.release();
  }

  bool write_points(const Field& field, std::span<const double> dense,
                    const std::function<void()>& check) override {
    const bool carries_particles =
        particles_ && particles_->last_dt > 0 && field.name == workspace_.model.particle_carrier;
    std::vector<double> old_fluid;
    if (carries_particles) {
      interpolate_velocity_to_particles();
      old_fluid = particles_->fluid();
    }
    FieldReplacement<T> replacement(workspace_, field, spare_field_);
    bool is_small = false;
    change_on_host([&] {
      replacement.apply(dense);
      is_small = replacement.is_small();
    });
    try {
      require_energy_to_amplify();
      check();
    } catch (...) {
      change_on_host([&] { replacement.undo(); });
      throw;
    }
    // The particles would otherwise take the change of the field for an acceleration.
    if (carries_particles && is_small) {
      interpolate_velocity_to_particles();
      particles_->shift_history(old_fluid);
    } else if (carries_particles) {
      particles_->last_dt = Particles::kNoHistory;
    }
    return is_small;
  }

  void read_modes(int component, const fft::Box& box,
                  std::span<std::complex<double>> dense) const override {
    workspace_.state->read(component, box, dense);
  }

  void write_modes(int component, const fft::Box& box,
                   std::span<const std::complex<double>> dense) override {
    trajectory_.state_changed();
    velocity_is_interpolated_ = false;
    workspace_.state->write(component, box, dense);
  }

 private:
  void change_on_host(const std::function<void()>& change) {
    trajectory_.state_changed();
    velocity_is_interpolated_ = false;
    workspace_.on_host(change);
  }

  // Sets the fluid's velocity at each particle, once for each state. The velocity is an
  // input of the next step, so this needs no column sweep of its own, unless that input is shifted.
  void interpolate_velocity_to_particles() {
    if (!particles_ || std::exchange(velocity_is_interpolated_, true)) return;
    const Model& model = workspace_.model;
    if (!model.diagnostics.flow_means) {
      particles_->fluid() = sample(model.particle_carrier, particles_->positions());
      return;
    }
    const double bound =
        std::sqrt(2 * trajectory_.means()[model.diagnostics.flow_means.value().energy] *
                  model.domain.grid.total_points());
    const CarrierVelocity velocity = CarrierVelocity::of(model);
    if (model.equations.shifts == Shifts::random) {
      evaluator_.send(velocity.observable, trajectory_.forcing());
    } else {
      trajectory_.send_first_inputs();
      evaluator_.use_sent_fields(velocity.first, velocity.observable.source);
    }
    evaluator_.sample(particles_->positions(), bound, particles_->fluid());
  }

  void require_energy_to_amplify() {
    const Model& model = workspace_.model;
    if (!model.equations.forcing || !model.equations.forcing->feeds_back() ||
        !model.audit_rules.budget)
      return;
    const double rounding = std::pow(100 * std::numeric_limits<T>::epsilon(), 2);
    const double energy = trajectory_.means()[model.audit_rules.budget->energy];
    if (trajectory_.forcing().band_energy() > rounding * energy || !std::isfinite(energy)) return;
    throw BadValue("physics.forcing",
                   "amplifies the flow in its band, but the fluid is at rest there; start from "
                   "{kind: random}, or add 'noise' to the initial velocity");
  }

  Workspace<T> workspace_;
  Trajectory<T> trajectory_;
  FieldEvaluator<T> evaluator_;
  std::optional<SpectralAverager<T>> row_spectral_averager_;
  PhysicalAverager<T> row_physical_averager_;
  std::optional<Particles> particles_;
  bool velocity_is_interpolated_ = false;
  ModeStorePtr<T> spare_field_;  ///< see FieldReplacement
};

}  // namespace

ParticleTable ParticleTable::share_of(const Model& model, const fft::Communicator& communicator) {
  const fft::Range ids =
      fft::Partition{{0, model.count_particles()}, communicator.size()}[communicator.rank()];
  return {ids, std::vector<double>(ids.size() * kColumns)};
}

std::unique_ptr<Solver> Solver::create(const Model& model, const fft::Plan& plan,
                                       const fft::Communicator& communicator) {
  if (plan.single_precision()) return std::make_unique<SolverIn<float>>(model, plan, communicator);
  return std::make_unique<SolverIn<double>>(model, plan, communicator);
}

}  // namespace whorl::solvers
