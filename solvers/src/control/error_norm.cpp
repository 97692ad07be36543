#include "solvers/src/control/error_norm.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solvers/src/stepping/integrator_traits.hpp"

namespace whorl::solvers {
namespace {

/// The relative error that rounding leaves in a step. A transport of 16 bits rounds only what the
/// step adds to a field, and not the field itself.
double rounding_of(const fft::Plan& plan) { return std::min(8 * machine_epsilon(plan), 1e-4); }

}  // namespace

ErrorNorm::ErrorNorm(const Model& model, const fft::Plan& plan)
    : model_(model),
      order_(IntegratorTraits::of(model).error_order),
      rounding_(rounding_of(plan)),
      smallest_(plan.single_precision() ? std::numeric_limits<float>::min() : 1e-150),
      history_{.sizes = std::vector<ErrorHistory::Sizes>(model.equations.fields.size())} {}

RelativeError ErrorNorm::evaluate(std::span<const FieldError> errors, const Means& means,
                                  double time, double dt) const {
  const double accuracy = model_.time_scheme.accuracy.value_or(TimeScheme::kDefaultAccuracy);
  RelativeError worst;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const Field& field = model_.equations.fields[i];
    const auto& [mean, fluctuation, tail, perturbation] = errors[i];
    const ErrorHistory::Sizes& before = history_.sizes[i];
    if (!std::isfinite(mean.error + mean.size + fluctuation.error + fluctuation.size))
      return {HUGE_VAL, field.name};

    const double mean_size = std::max(mean.size, before.mean);
    const double size = std::max(fluctuation.size, before.fluctuation);
    double from_sources = 0;
    for (const SourceTerm& source : model_.timestep_rules.sources) {
      if (source.field.first == field.first) from_sources += dt * source.magnitude(means, time);
    }
    const auto& feeding_terms = model_.audit_rules.resolution[i].sources;
    const double noise =
        std::max(smallest_, rounding_ * (mean_size + size + from_sources +
                                         (feeding_terms ? std::sqrt(feeding_terms(means)) : 0)));
    // A fixed step need not resolve the faint onset of a pulse, so its error is relative to at
    // least what the sources can add in a step.
    const double least = std::max(noise / accuracy, model_.time_scheme.accuracy ? 0 : from_sources);

    const auto consider = [&](const FieldError::Part& part, double scale, double earlier) {
      // In the schemes of fourth order, the estimate exceeds the size for an unstable mode, but not
      // for a field that a steep source drives. In the other schemes, the estimate for an unstable
      // mode is at least half of its size.
      if (order_ == 3 ? part.error > 1.05 * std::max(scale, noise / accuracy)
                      : part.error > 0.3 * std::max(scale, least))
        worst.unstable_field = field.name;
      const double value = part.error / std::max(scale, least);
      if (value <= worst.value) return;
      worst.value = value;
      worst.field = field.name;
      worst.from_nothing = earlier < part.size / 2;
      worst.shrinks = part.size < earlier;
    };
    consider(fluctuation, size, before.fluctuation);
    consider(mean, std::max(mean_size, size / 100), before.mean);
    // With no history to compare with, a fixed step would take its passing through zero for an
    // instability.
    if (model_.time_scheme.accuracy)
      consider(perturbation, perturbation.size, std::min(before.fluctuation, perturbation.size));

    if (model_.watches_changes()) {
      worst.largest_change =
          std::max(worst.largest_change, std::hypot(mean.change, fluctuation.change) /
                                             std::max(std::hypot(mean_size, size), least));
      // Where the mean has an extremum its change vanishes, but an estimate of second order does
      // not.
      const double floor = std::max(least, size / 100);
      // On a Chebyshev axis the size includes the steady profile, so even a faint change counts.
      const bool has_profile = model_.time_scheme.is_imex();
      const bool is_rough =
          model_.timestep_rules.has_switches || (model_.equations.is_solenoidal() && !has_profile);
      worst.relative_to_change =
          std::max({worst.relative_to_change,
                    relative_to_change(mean, std::max(floor, order_ == 2 ? mean_size / 1000 : 0)),
                    is_rough ? 0 : relative_to_change(fluctuation, has_profile ? least : floor)});
    }
    // An instability may grow up to this error, and would swamp any smaller perturbation of a
    // smooth flow. But with no CFL condition to fall back on, following a faint tail is costly.
    const double faint = model_.timestep_rules.speeds.empty() ? 1e-3 * accuracy * size : 0;
    const double stable_error = std::max({std::max(tail.size, before.tail) / 2, faint, noise});
    worst.tail = std::max(worst.tail, tail.error / stable_error);
  }
  return worst;
}

// Steady growth or decay changes a field by about accuracy^(1 / order) of itself in a step. The
// change divided by that fraction is thus the size of the part that evolves, and the error is
// relative to this size. Where a term switches, no step makes the ratio small, so it is ignored
// there.
double ErrorNorm::relative_to_change(const FieldError::Part& part, double least) const {
  if (model_.timestep_rules.has_switches && part.error > part.change / 10) return 0;
  const double share = std::pow(model_.time_scheme.accuracy.value_or(1), 1.0 / order_);
  return part.error / std::max(part.change / share, least);
}

void ErrorNorm::accept(std::span<const FieldError> errors, const RelativeError& error) {
  history_.unstable_steps = error.unstable_field.empty() ? 0 : history_.unstable_steps + 1;
  last_unstable_field_ = error.unstable_field;
  for (std::size_t i = 0; i < errors.size(); ++i) {
    const auto& [mean, fluctuation, tail, perturbation] = errors[i];
    history_.sizes[i] = {mean.size, fluctuation.size, tail.size,
                         history_.unstable_steps > 1 ? history_.sizes[i].before_instability
                                                     : mean.size + fluctuation.size};
  }
}

std::optional<std::string> ErrorNorm::unstable_field() const {
  constexpr Index kFewestSteps = 4;
  constexpr double kLeastGrowth = 4;
  for (std::size_t i = 0; i < history_.sizes.size() && history_.unstable_steps >= kFewestSteps;
       ++i) {
    const ErrorHistory::Sizes& sizes = history_.sizes[i];
    if (sizes.mean + sizes.fluctuation > kLeastGrowth * sizes.before_instability &&
        model_.equations.fields[i].name == last_unstable_field_)
      return model_.equations.fields[i].name;
  }
  return std::nullopt;
}

}  // namespace whorl::solvers
