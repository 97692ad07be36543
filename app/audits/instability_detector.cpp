#include "app/audits/instability_detector.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/src/equations/common/resolution.hpp"

namespace whorl::app {

InstabilityDetector::InstabilityDetector(const solvers::Model& model, const solvers::Means& means)
    : model_(model) {
  restart(means);
}

void InstabilityDetector::restart(const solvers::Means& means) {
  first_energy_ = model_.audit_rules.budget ? means[model_.audit_rules.budget->energy] : 0;
  lowest_energy_ = first_energy_;
}

std::optional<std::string> InstabilityDetector::instability(const solvers::Means& means,
                                                            double time) {
  // This is well beyond the error of any stable step, but small enough that no ruined state is
  // checkpointed.
  constexpr double kMostGrowth = 0.05;
  constexpr double kRoundingNoise = 1e-12;
  // Only the averages themselves are checked. Length scales that are derived from them may overflow
  // harmlessly once a flow has died away.
  for (const solvers::SpectralAverage& average : model_.diagnostics.spectral_averages) {
    for (const solvers::MeanId mean : average.means) {
      if (!std::isfinite(means[mean]))
        return fmt::format("the {} is not finite", model_.diagnostics.name_of(mean));
    }
  }
  for (const solvers::PhysicalAverage& average : model_.diagnostics.physical_averages) {
    for (const solvers::MeanId mean : average.means) {
      if (!std::isfinite(means[mean]))
        return fmt::format("the {} is not finite", model_.diagnostics.name_of(mean));
    }
  }
  if (!model_.audit_rules.budget) return std::nullopt;
  const std::string& name = model_.diagnostics.name_of(model_.audit_rules.budget->energy);
  const double energy = means[model_.audit_rules.budget->energy];
  // A fluid at rest still has the rounding errors of the forces that balance in it.
  const auto& balanced = model_.audit_rules.resolution.front().sources;
  const double push = means.step.dt * solvers::source_magnitude(model_.equations.fields.front(),
                                                                model_, means, time);
  const double noise = kRoundingNoise * (first_energy_ + (balanced ? balanced(means) : 0)) +
                       std::pow(1e-4 * push, 2);
  if (model_.audit_rules.only_loses_energy && energy > (1 + kMostGrowth) * lowest_energy_ + noise) {
    return fmt::format("the {} grew from {:.4g} to {:.4g}, though nothing feeds it", name,
                       lowest_energy_, energy);
  }
  lowest_energy_ = std::min(lowest_energy_, energy);
  // On a Chebyshev axis a layer that is thinner than the grid breaks the budget, as one does after
  // a sudden start. An unstable step there shows in its estimated error instead.
  if (model_.domain.grid.has_chebyshev()) return std::nullopt;
  const double excess = (means.step.budget_residual - means.step.budget_turnover) * means.step.dt;
  if (excess > kMostGrowth * energy + noise && model_.audit_rules.budget->can_judge(means.step))
    return fmt::format("the {} grew to {:.4g}, by far more than was fed in", name, energy);
  return std::nullopt;
}

std::optional<std::string> InstabilityDetector::check_first_step(
    const Clock& clock, const solvers::TimestepLimits& limits, double dt) {
  if (model_.time_scheme.accuracy) {
    likely_cause_ =
        "the steps met time.accuracy, so the grid may be too coarse, or the equations may have no "
        "solution beyond this time";
    return std::nullopt;
  }
  const std::optional<double> cfl = clock.span().cfl;
  const std::string setting =
      cfl ? fmt::format("time.cfl = {:g}", *cfl) : fmt::format("time.dt = {:g}", clock.dt());
  const double limit = limits.stable_dt * (cfl ? limits.courant : 1);
  const bool too_long = (cfl ? dt : clock.dt()) > limits.stable_dt;
  likely_cause_ = (cfl && model_.timestep_rules.speeds.empty() ? "time.max_dt" : setting) +
                  " is probably too large";
  if (std::isfinite(limit)) {
    likely_cause_ +=
        fmt::format(": the CFL limit at step {} was about {:.2g}{}", clock.now().step, limit,
                    too_long ? "" : "; the flow may have sped up since, or be under-resolved");
  }
  if (!too_long) return std::nullopt;
  return fmt::format("{} is above this flow's CFL limit of about {:.2g}", setting, limit);
}

std::vector<std::string> InstabilityDetector::step_warnings(
    const Clock& clock, const solvers::StepController& controller) {
  // The limit is generous because the estimate is that of a lower-order scheme. A single step may
  // exceed it at a jump in a source, so it takes two.
  constexpr double kWarningError = 0.05;
  constexpr int kStepsBeforeWarning = 2;
  const char* const remedy =
      clock.span().cfl ? "remove 'accuracy: false'" : "remove time.dt, or shorten it";
  std::vector<std::string> warnings;
  const solvers::RelativeError& error = controller.last_error();
  if (!model_.time_scheme.accuracy && error.value > kWarningError && !error.from_nothing &&
      ++inaccurate_steps_ == kStepsBeforeWarning) {
    warnings.push_back(
        fmt::format("the step is too long: its error in {} is estimated at {:.0f}%; {}",
                    error.field, 100 * error.value, remedy));
  }
  if (const auto& key = controller.missed_source(); key && !std::exchange(has_missed_source_, true))
    warnings.push_back(
        fmt::format("'{}' changes too fast for the step to see it; {}", *key, remedy));
  return warnings;
}

std::string InstabilityDetector::likely_cause(const solvers::TimestepLimits& limits,
                                              double dt) const {
  if (-limits.feedback > 10 * limits.courant || -limits.feedback * dt > 1) {
    return "something else feeds the flow, and constant_energy has drained its band to make up for "
           "it; widen the band, or use another force";
  }
  if (limits.feedback * dt > 1) {
    return fmt::format(
        "the forced band is so weak that its energy doubles in {:.2g}; start from a stronger flow, "
        "or remove time.dt",
        1 / limits.feedback);
  }
  return likely_cause_;
}

}  // namespace whorl::app
