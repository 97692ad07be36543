#include "clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace whorl::app {
namespace {

// 3 / 10 is 0.3, where 3 * 0.1 is 0.30000000000000004.
double multiple(double count, double interval) {
  const double per_unit = std::round(1 / interval);
  return per_unit > 0 && 1 / per_unit == interval ? count / per_unit : count * interval;
}

}  // namespace

std::string describe(Moment moment) {
  return fmt::format("step {} (t = {:g})", moment.step, moment.time);
}

double TimeSpan::tolerance(double time) const {
  constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();
  const double elapsed = std::abs(time - start.time);
  if (cfl) return 1e-12 * elapsed + kRounding * std::abs(start.time);
  return 1e-9 * std::min(dt, elapsed) + kRounding * std::max(std::abs(time), std::abs(start.time));
}

bool TimeSpan::is_over(Moment now) const {
  return (steps && now.step >= *steps) || (end && now.time >= *end - tolerance(*end));
}

bool TimeSpan::is_passed(Moment now) const {
  return (steps && now.step > *steps) || (end && now.time > *end + tolerance(*end));
}

double TimeSpan::count_periods(double time, double period) const {
  return std::floor((time + tolerance(time)) / period);
}

Index Clock::steps_left() const {
  constexpr double kForever = 1e18;
  if (finished()) return 0;
  double left = span_.steps ? static_cast<double>(*span_.steps - now_.step) : kForever;
  if (span_.end)
    left = std::min(left, std::ceil((*span_.end - span_.tolerance(*span_.end) - now_.time) / dt_));
  return static_cast<Index>(left);
}

double Clock::untrimmed(double rate) const {
  if (!span_.cfl) return span_.dt;
  const double dt = std::min(*span_.cfl / rate, span_.max_dt.value_or(HUGE_VAL));
  return std::isinf(dt) ? 1 : dt;  // nothing moves, so any step is exact
}

Clock::Step Clock::next(double rate) const {
  const double dt = untrimmed(rate);
  double landing = finished() ? HUGE_VAL : span_.end.value_or(HUGE_VAL);
  if (!span_.cfl) {
    const double time =
        origin_.time + multiple(static_cast<double>(now_.step + 1 - origin_.step), dt);
    return time <= landing + span_.tolerance(landing) ? Step{dt, time}
                                                      : Step{landing - now_.time, landing};
  }
  for (const double period : span_.periods) {
    const double due = multiple(span_.count_periods(now_.time, period) + 1, period);
    if (due + span_.tolerance(due) < landing) landing = due;
  }
  const double left = landing - now_.time;
  if (left - span_.tolerance(now_.time + dt) <= dt) return {left, landing};
  // Two even steps are better than a whole one and a sliver.
  const double trimmed = std::min(dt, left / 2);
  return {trimmed, now_.time + trimmed};
}

double Clock::advance(double rate) {
  const Step step = next(rate);
  now_ = {now_.step + 1, step.ends_at};
  dt_ = untrimmed(rate);
  if (span_.cfl || step.dt != span_.dt) origin_ = now_;
  return step.dt;
}

}  // namespace whorl::app
