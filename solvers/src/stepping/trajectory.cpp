#include "solvers/src/stepping/trajectory.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace whorl::solvers {

template <Real T>
Trajectory<T>::Trajectory(Workspace<T>& workspace)
    : workspace_(workspace),
      model_(workspace.model),
      traits_(IntegratorTraits::of(model_)),
      timer_(workspace),
      forcing_(workspace),
      spectral_averager_(workspace, model_.diagnostics.spectral_averages),
      physical_averager_(workspace, model_.diagnostics.physical_averages),
      right_hand_side_(workspace, forcing_, timer_),
      integrator_(
          make_integrator<T>({workspace, right_hand_side_, forcing_, spectral_averager_, timer_})) {
}

template <Real T>
void Trajectory<T>::state_changed() {
  right_hand_side_.state_changed();
  means_.reset();
}

template <Real T>
void Trajectory<T>::resume(Index step, const std::vector<ModeValue>& random_force) {
  state_changed();
  step_ = step;
  forcing_.set_random_force(random_force);
}

template <Real T>
TimestepLimits Trajectory<T>::timestep_limits() {
  if (right_hand_side_.has_first_products()) return limits_;
  means();  // The force and the terms depend on them.
  const TimestepRules& rules = model_.timestep_rules;
  // On a Chebyshev axis, error control follows even the faintest decay for as long as it lasts.
  const bool follows_decay = model_.time_scheme.is_imex() && model_.time_scheme.accuracy;
  limits_ = {.courant = rules.wave_frequency,
             .non_advective =
                 std::max(follows_decay ? 0 : rules.rate_to_resolve, forcing_.limiting_rate()),
             .feedback = forcing_.feedback_rate()};
  for (const auto& rate : rules.varying_rates)
    limits_.non_advective = std::max(limits_.non_advective, rate(means(), time_));
  limits_.damping = rules.fixed_damping;
  for (const auto& rate : rules.dampings)
    limits_.damping = std::max(limits_.damping, rate(means()));
  if (!traits_.needs_first_products) return limits_;

  const PeakRates peaks = right_hand_side_.form_first_products(step_);
  limits_.courant += peaks.speed;
  limits_.non_advective = std::max(limits_.non_advective, std::sqrt(peaks.acceleration));
  limits_.stable_dt = traits_.stability_limit /
                      (peaks.speed * model_.domain.frequency_per_courant() + rules.wave_frequency);
  return limits_;
}

template <Real T>
std::vector<FieldError> Trajectory<T>::try_step(double dt) {
  timestep_limits();
  attempt_ = {.number = step_,
              .time = time_,
              .dt = dt,
              .may_send_next_inputs =
                  !corrects_after_step() && model_.diagnostics.physical_averages.empty()};
  return integrator_->try_step(attempt_);
}

template <Real T>
void Trajectory<T>::accept_step() {
  const Means before = means();
  const double dt = attempt_.dt;
  state_changed();
  AcceptedStep accepted = integrator_->accept_step(attempt_);
  if (corrects_after_step()) {
    if (forcing_.holds_energy()) forcing_.restore_energy(accepted.spectral_averages.value());
    if (symmetrises_after_step())
      workspace_.state->symmetrise(workspace_.communicator, model_.equations.parities);
    accepted.spectral_averages.reset();
  }
  ++step_;
  if (time_ == attempt_.time) set_time(time_ + dt);

  if (accepted.spectral_averages) complete_means(std::move(*accepted.spectral_averages));
  Means after = means();
  after.step.iterations = static_cast<double>(accepted.iterations);
  after.step.dt = dt;
  after.step.cfl = dt * limits_.courant;
  const bool random_force = model_.equations.forcing &&
                            model_.equations.forcing->kind == Forcing::Kind::ornstein_uhlenbeck;
  if (model_.audit_rules.budget) close_budget(model_, random_force, before, dt, after);
  after.step.budget_residual += accepted.excess_injection;
  means_ = std::move(after);
}

// The random numbers of a force depend only on the step count, so the next trial draws the same.
template <Real T>
void Trajectory<T>::reject_step() {
  integrator_->reject_step();
  set_time(time_);
  Means unchanged = means();
  forcing_.update_for_state(unchanged);
}

// The modes at kx = 0 are stored together with their conjugates, and the transforms see only the
// mean of each pair. An instability could amplify their difference unseen, so it is removed before
// it can grow far above the rounding. A linear step multiplies both by the same factor.
template <Real T>
bool Trajectory<T>::symmetrises_after_step() const {
  constexpr Index kStepsBetweenSymmetrising = 16;
  return !model_.equations.is_linear() && (step_ + 1) % kStepsBetweenSymmetrising == 0;
}

/// Whether accept_step() changes the state that the integrator has left.
template <Real T>
bool Trajectory<T>::corrects_after_step() const {
  return forcing_.holds_energy() || symmetrises_after_step();
}

template <Real T>
void Trajectory<T>::send_first_inputs() {
  means();  // A physical average would otherwise overwrite the inputs later.
  right_hand_side_.send_first_inputs(step_);
}

template <Real T>
const Means& Trajectory<T>::means() {
  if (means_) return *means_;
  workspace_.sweep_columns(
      {}, [&](const ColumnGroup<T>& column) { spectral_averager_.add_column(column); });
  return complete_means(spectral_averager_.take_means());
}

/// Adds the physical averages and the power of the force, and keeps the result as the means.
template <Real T>
const Means& Trajectory<T>::complete_means(Means spectral_averages) {
  Means measured = std::move(spectral_averages);
  for (const auto& derive : model_.diagnostics.derived_means) derive(measured);
  physical_averager_.add_to(measured);
  measured.injection = forcing_.update_for_state(measured);
  workspace_.context.means = measured;
  return means_.emplace(std::move(measured));
}

template class Trajectory<float>;
template class Trajectory<double>;

}  // namespace whorl::solvers
