#include "watchdog.hpp"

#include <fmt/format.h>

#include <cmath>

namespace whorl::app {

Watchdog::Watchdog(const solvers::Model& model, solvers::Solver& solver, const Clock& clock)
    : model_(model),
      at_start_(solver.statistics()),
      start_step_(clock.now().step),
      dt_(clock.span().dt),
      stable_dt_(solver.stable_dt()) {}

std::optional<std::string> Watchdog::symptom(const std::vector<double>& statistics) const {
  // Far beyond any error of a stable step, yet early enough that little garbage is written.
  constexpr double kMostGrowth = 1.5;
  for (std::size_t i = 0; i < statistics.size(); ++i) {
    const std::string& name = model_.statistics[i];
    if (!std::isfinite(statistics[i])) return fmt::format("the {} is not finite", name);
    if (name == model_.never_grows && statistics[i] > kMostGrowth * at_start_[i]) {
      return fmt::format("the {} grew from {:.4g} to {:.4g}, though nothing feeds it", name,
                         at_start_[i], statistics[i]);
    }
  }
  return std::nullopt;
}

std::string Watchdog::likely_cause() const {
  if (dt_ > stable_dt_) {
    return fmt::format(
        "time.dt = {:g} is probably too large: the CFL limit of the flow at step {} was about "
        "{:.2g}",
        dt_, start_step_, stable_dt_);
  }
  return fmt::format(
      "time.dt = {:g} is probably too large for speeds that arose since step {}, when the CFL "
      "limit "
      "was about {:.2g}; try a smaller time.dt, or more points if the flow is under-resolved",
      dt_, start_step_, stable_dt_);
}

std::optional<std::string> Watchdog::warning() const {
  if (!(dt_ > stable_dt_)) return std::nullopt;
  return fmt::format("time.dt = {:g} is above this flow's CFL limit of about {:.2g}", dt_,
                     stable_dt_);
}

}  // namespace whorl::app
