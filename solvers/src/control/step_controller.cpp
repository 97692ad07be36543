#include "solvers/src/control/step_controller.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace whorl::solvers {
namespace {

// Steps aim a little below the accuracy, and are rejected only well above it.
constexpr double kSafetyFactor = 0.95;
constexpr double kRejectedExcess = 2;
constexpr double kLargestFactor = 4;
// With noise the estimate is random. Rejecting the steps in which it is high would weed out the
// large draws, so only gross errors are rejected, and steps grow slowly instead.
constexpr double kRejectedExcessWithNoise = 100;
constexpr double kLargestFactorWithNoise = 1.3;
constexpr double kSmallestFactor = 0.1;
// Steps keep growing in a steady state. This limit keeps them within the range of a float.
constexpr double kLongestStep = 1e30;
constexpr double kLargestChange = 0.5;   // of a field in one step; see must_sample_waves()
constexpr double kFirstFraction = 1e-4;  // of the longest step; see longest_step()
constexpr int kMostFailedSolves = 12;
constexpr int kOrderNearInstability = 12;

/// Returns the factor by which to change a step whose error was `excess` times what is allowed.
double step_factor(double excess, int order) {
  if (!std::isfinite(excess)) return kSmallestFactor;
  return std::max(kSmallestFactor, kSafetyFactor * std::pow(excess, -1.0 / order));
}

/// A step is exact for the waves of a tabulated operator, and could span many of their periods. But
/// time averages and particles see only the ends of the steps. And exponential differencing would
/// lose most of a weak term that turns with such a wave, while estimating an error as small as
/// what it keeps. An integrating factor is exact for that term.
bool must_sample_waves(const Model& model) {
  const Equations& equations = model.equations;
  const auto may_oscillate = [](const LinearGroup& group) {
    return group.is_complex() || group.size() > 1;
  };
  return (model.time_scheme.name == "etdrk4" || equations.is_driven() ||
          !model.particles.empty()) &&
         !equations.has_noise() && std::ranges::any_of(equations.linear_groups, may_oscillate);
}

/// The phase by which the fluid's velocity along the particles' paths may turn in a step.
double particle_phase(double accuracy) { return std::sqrt(10 * accuracy); }

/// That phase is estimated from the velocity's last change, which vanishes at an extremum, just
/// where the particles' error is largest. Steps therefore grow slowly beyond what is surely safe.
double step_for_particles(const TimestepLimits& limits, double accuracy, double last_allowed) {
  constexpr double kGrowth = 1.05;
  if (limits.particles >= limits.particles_at_most) return HUGE_VAL;  // No estimate was used.
  return std::max(kGrowth * last_allowed, particle_phase(accuracy) / limits.particles_at_most);
}

/// Tabulated exponentials are computed again whenever the step changes. Taking the steps from a
/// ladder, with eight rungs in each factor of two, makes that rare.
double rounded_down_to_rung(double dt) {
  constexpr double kRungs = 8;
  constexpr double kRounding = 1e-9;
  return std::exp2(std::floor(kRungs * std::log2(dt) + kRounding) / kRungs);
}

}  // namespace

StepController::StepController(const Model& model, const fft::Plan& plan, Solver& solver,
                               Clock& clock)
    : model_(model),
      solver_(solver),
      clock_(clock),
      norm_(model, plan),
      integrator_(IntegratorTraits::of(model)),
      drifts_(model.equations.fields.size()) {
  solver.set_time(clock.now().time);
  const ControllerState& state = clock.controller_state();
  if (state.mean_drifts.size() != model.equations.fields.size()) return;
  proposed_dt_ = state.proposed_dt;
  rejected_steps_ = state.rejected_steps;
  largest_error_ = state.largest_error;
  norm_.restore(state.errors);
  drifts_ = state.mean_drifts;
}

// Shorter steps would hardly move the clock.
double StepController::shortest_step() const {
  const double time = clock_.now().time;
  return std::max(1e-11 * std::abs(time - clock_.span().start.time), 1e-15 * std::abs(time));
}

double StepController::longest_step(const TimestepLimits& limits) const {
  const TimeSpan& span = clock_.span();
  if (!span.cfl) return span.dt;
  double dt = *span.cfl / limits.fastest();
  if (model_.time_scheme.accuracy) {
    // The CFL number may exceed one, because the error in the spectral tail shows an instability.
    // Nothing guards the other rates in that way, so they have a lower limit.
    constexpr double kNonAdvectiveCfl = 0.8;
    dt = std::min({*span.cfl / limits.courant,
                   std::min(*span.cfl, kNonAdvectiveCfl) / limits.non_advective,
                   particle_phase(*model_.time_scheme.accuracy) / limits.particles,
                   proposed_dt_ > 0 ? proposed_dt_ : HUGE_VAL});
  }
  dt = std::min(
      {dt, span.max_dt.value_or(HUGE_VAL), model_.time_scheme.longest_damped_step(limits.damping)});
  if (std::isinf(dt)) dt = 1;  // The step is exact, or else error control will shorten it.
  // An estimate can be small by chance in a step that is far too long, so steps begin short.
  const bool begins = proposed_dt_ == 0 && model_.watches_changes();
  return begins ? std::max(kFirstFraction * clock_.next(dt).dt, shortest_step()) : dt;
}

// The history describes the old field, and is dropped. But steps that begin short would never reach
// their proper length if they began again before they had had the time to grow.
ControllerState StepController::state_for_new_field(std::optional<Index> steps) const {
  const double growth = model_.equations.has_noise() ? kLargestFactorWithNoise : kLargestFactor;
  if (!steps || !model_.watches_changes() ||
      kFirstFraction * (std::pow(growth, *steps) - 1) >= growth - 1)
    return {};
  const std::size_t fields = drifts_.size();
  return {.proposed_dt = proposed_dt_,
          .mean_drifts = std::vector<double>(fields),
          .errors = {.sizes = std::vector<ErrorHistory::Sizes>(fields)}};
}

std::optional<std::string> StepController::source_hidden_in(double dt,
                                                            std::span<const double> nodes) const {
  for (const TransientTerm& term : model_.timestep_rules.transient_terms) {
    if (term.is_missed_by({clock_.now().time, dt, nodes, solver_.means(), drifts_}))
      return term.key;
  }
  return std::nullopt;
}

/// Halves the step until its stages see all that the sources do within it.
Clock::Step StepController::shorten_for_sources(double longest) const {
  const bool keeps_tables = model_.time_scheme.accuracy && !model_.equations.linear_groups.empty();
  Clock::Step step = clock_.next(keeps_tables ? rounded_down_to_rung(longest) : longest);
  const double shortest = std::max(1e-8 * step.dt, shortest_step());
  while (model_.time_scheme.accuracy && step.dt > shortest &&
         source_hidden_in(step.dt, integrator_.nodes))
    step = clock_.next(step.dt / 2);
  return step;
}

double StepController::next_dt() {
  return shorten_for_sources(longest_step(solver_.timestep_limits())).dt;
}

TimestepLimits StepController::step() {
  const TimestepLimits limits = solver_.timestep_limits();
  model_.time_scheme.accuracy ? step_with_error_control(limits)
                              : step_without_error_control(limits);
  return limits;
}

void StepController::step_without_error_control(const TimestepLimits& limits) {
  const Clock::Step step = clock_.next(longest_step(limits));
  // Every smooth source passes the test with these nodes, but not with those of every scheme.
  missed_source_ = source_hidden_in(step.dt, std::array{0.0, 0.5, 1.0});
  is_surely_stable_ = model_.timestep_rules.sources.empty() &&
                      !model_.timestep_rules.has_unknown_limits &&
                      !model_.timestep_rules.speeds.empty() && step.dt <= limits.stable_dt;
  const Means means = solver_.means();
  const std::vector<FieldError> errors = solver_.try_step(step.dt);
  accept(step, errors, norm_.evaluate(errors, means, clock_.now().time, step.dt));
}

/// Returns the longest next step for which the changes of the fields are followed closely enough.
double StepController::step_for_changes(const RelativeError& error, double dt) const {
  // Noise makes the path rough, so that no step's error is a small part of its change.
  if (model_.equations.has_noise()) return HUGE_VAL;
  const double accuracy = model_.time_scheme.accuracy.value_or(TimeScheme::kDefaultAccuracy);
  const double factor = step_factor(error.relative_to_change / accuracy, integrator_.error_order);
  return dt * std::min(factor, must_sample_waves(model_) ? kLargestChange / error.largest_change
                                                         : HUGE_VAL);
}

void StepController::step_with_error_control(const TimestepLimits& limits) {
  const Means means = solver_.means();
  const double time = clock_.now().time;
  const double accuracy = model_.time_scheme.accuracy.value_or(TimeScheme::kDefaultAccuracy);
  const int order = integrator_.error_order;
  const double stable_dt = model_.timestep_rules.has_unknown_limits ? 0 : limits.stable_dt;
  const double stable = kSafetyFactor * stable_dt;
  const double longest = longest_step(limits);
  Clock::Step step = shorten_for_sources(longest);
  // Where a field starts from zero or reaches it, its relative error need not fall with the step.
  const double negligible = std::max(1e-8 * step.dt, shortest_step());
  const bool has_noise = model_.equations.has_noise();
  const double rejected = has_noise ? kRejectedExcessWithNoise : kRejectedExcess;

  int failures = 0;
  for (bool first_try = true;; first_try = false) {
    std::vector<FieldError> errors;
    RelativeError error{.value = HUGE_VAL};
    try {
      errors = solver_.try_step(step.dt);
      error = norm_.evaluate(errors, means, time, step.dt);
    } catch (const StepFailed&) {
      if (++failures == kMostFailedSolves) throw;
    }
    // The error in the spectral tail counts only for a step beyond the stability limit.
    const double excess = error.value / accuracy;
    // It rises steeply at that limit, so a step whose limit is unknown approaches it slowly.
    const int tail_order = stable_dt == 0 && error.tail < 1 ? kOrderNearInstability : order;
    const double wanted = std::min(step.dt * step_factor(excess, order),
                                   std::max(stable, step.dt * step_factor(error.tail, tail_order)));
    const bool is_accurate = excess <= rejected && (step.dt <= stable_dt || error.tail <= rejected);
    const bool is_negligible = step.dt <= negligible || (has_noise && proposed_dt_ == 0);
    if (is_accurate || ((error.from_nothing || error.shrinks) && is_negligible)) {
      const double growth = !first_try ? 1 : has_noise ? kLargestFactorWithNoise : kLargestFactor;
      proposed_dt_ = std::min(
          {is_accurate ? std::min(wanted, step_for_changes(error, step.dt)) : step.dt,
           growth * step.untrimmed, step_for_particles(limits, accuracy, longest), kLongestStep});
      proposed_dt_ = std::max(proposed_dt_, shortest_step());
      return accept(step, errors, error);
    }
    solver_.reject_step();
    ++rejected_steps_;
    if (step.dt < std::max(shortest_step() / 100, 4e-16 * std::abs(time)) ||
        step.dt < 1 / kLongestStep) {
      throw StepFailed(
          fmt::format("no step is short enough, since {} {}; the equations may have no solution "
                      "beyond this time",
                      error.field.empty() ? "the solution" : error.field,
                      std::isfinite(excess) ? "changes ever faster" : "does not stay finite"));
    }
    step = shorten_for_sources(step.dt > negligible ? std::max(wanted, negligible / 2) : wanted);
  }
}

void StepController::accept(const Clock::Step& step, const std::vector<FieldError>& errors,
                            const RelativeError& error) {
  const Means before = solver_.means();
  solver_.set_time(step.ends_at);
  solver_.accept_step();
  note_drifts(before, step.dt);
  norm_.accept(errors, error);
  last_error_ = error;
  if (!error.from_nothing && (!model_.time_scheme.accuracy ||
                              error.value <= kRejectedExcess * *model_.time_scheme.accuracy))
    largest_error_ = std::max(largest_error_, last_error_.value);
  ControllerState state{.proposed_dt = proposed_dt_,
                        .rejected_steps = rejected_steps_,
                        .largest_error = largest_error_,
                        .errors = norm_.history()};
  state.mean_drifts = drifts_;
  clock_.advance(step, std::move(state));
}

// Records how fast each mean has changed. A change that is small beside the fluctuations says
// nothing about the values at the grid points, and counts as zero.
void StepController::note_drifts(const Means& before, double dt) {
  const Means& after = solver_.means();
  for (const ScalarMeans& scalar : model_.diagnostics.scalar_means) {
    const double change = after[scalar.mean] - before[scalar.mean];
    const bool counts = change * change > 1e-6 * after[scalar.variance];
    drifts_[scalar.field] = counts && model_.time_scheme.accuracy ? change / dt : 0;
  }
}

std::optional<std::string> StepController::unstable_field() const {
  return model_.time_scheme.accuracy || is_surely_stable_ ? std::nullopt : norm_.unstable_field();
}

}  // namespace whorl::solvers
