#include "clock.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace whorl::app {

std::string describe(Moment moment) {
  return fmt::format("step {} (t = {:g})", moment.step, moment.time);
}

double TimeSpan::tolerance(double time) const {
  return 1e-9 * std::min(dt, time) + 8 * std::numeric_limits<double>::epsilon() * time;
}

bool TimeSpan::is_over(Moment now) const {
  return (steps && now.step >= *steps) || (end && now.time >= *end - tolerance(*end));
}

bool TimeSpan::is_passed(Moment now) const {
  return (steps && now.step > *steps) || (end && now.time > *end + tolerance(*end));
}

Index Clock::steps_left() const {
  constexpr double kForever = 1e18;
  if (finished()) return 0;
  double left = span_.steps ? static_cast<double>(*span_.steps - now_.step) : kForever;
  if (span_.end)
    left = std::min(left,
                    std::ceil((*span_.end - span_.tolerance(*span_.end) - now_.time) / span_.dt));
  return static_cast<Index>(left);
}

double Clock::time_at(Index step) const {
  const auto count = static_cast<double>(step - origin_.step);
  // 3 / 10 is 0.3, where 3 * 0.1 is 0.30000000000000004.
  const double per_unit = std::round(1 / span_.dt);
  return origin_.time +
         (per_unit > 0 && 1 / per_unit == span_.dt ? count / per_unit : count * span_.dt);
}

double Clock::advance() {
  const Moment before = now_;
  now_ = {before.step + 1, time_at(before.step + 1)};
  if (!span_.end || now_.time <= *span_.end + span_.tolerance(*span_.end)) return span_.dt;
  now_.time = *span_.end;
  origin_ = now_;
  return now_.time - before.time;
}

}  // namespace whorl::app
