#include "watchdog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace whorl::app {

Watchdog::Watchdog(const solvers::Model& model, solvers::Solver& solver, const Clock& clock)
    : model_(model),
      at_start_(solver.statistics()),
      lowest_(at_start_),
      start_step_(clock.now().step),
      dt_(clock.span().dt),
      stable_dt_(solver.stable_dt()) {}

std::optional<std::string> Watchdog::symptom(const std::vector<double>& statistics) {
  // Well beyond any error of a stable step, yet early enough that no garbage is checkpointed.
  constexpr double kMostGrowth = 1.05;
  constexpr double kRoundingNoise = 1e-12;
  for (std::size_t i = 0; i < statistics.size(); ++i) {
    const std::string& name = model_.statistics[i];
    if (!std::isfinite(statistics[i])) return fmt::format("the {} is not finite", name);
    if (name == model_.never_grows &&
        statistics[i] > kMostGrowth * lowest_[i] + kRoundingNoise * at_start_[i]) {
      return fmt::format("the {} grew from {:.4g} to {:.4g}, though nothing feeds it", name,
                         lowest_[i], statistics[i]);
    }
    lowest_[i] = std::min(lowest_[i], statistics[i]);
  }
  return std::nullopt;
}

std::string Watchdog::likely_cause() const {
  const std::string limit =
      fmt::format("the CFL limit at step {} was about {:.2g}", start_step_, stable_dt_);
  const char* remedy = "; the flow may have sped up since, or be under-resolved";
  return fmt::format("time.dt = {:g} is probably too large: {}{}", dt_, limit,
                     dt_ > stable_dt_ ? "" : remedy);
}

std::optional<std::string> Watchdog::warning() const {
  if (!(dt_ > stable_dt_)) return std::nullopt;
  return fmt::format("time.dt = {:g} is above this flow's CFL limit of about {:.2g}", dt_,
                     stable_dt_);
}

}  // namespace whorl::app
