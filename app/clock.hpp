// Simulated time under a fixed step.
#pragma once

#include <optional>
#include <string>

#include "io/fields.hpp"

namespace whorl::app {

using io::Index;
using io::Moment;

/// "step 100 (t = 0.5)"
std::string describe(Moment moment);

/// The run ends at whichever of `end` and `steps` comes first.
struct TimeSpan {
  double dt;
  std::optional<double> end;
  std::optional<Index> steps;

  bool is_over(Moment now) const;
  bool is_passed(Moment now) const;
  /// How near two times must be to count as the same.
  double tolerance(double time) const;
};

/// Time is computed from the count of steps since an origin, never summed, so it does not drift and
/// is the same however often the run was resumed.
class Clock {
 public:
  /// `origin` is the moment since which every step has been `span.dt` long.
  explicit Clock(TimeSpan span, Moment now = {}, Moment origin = {})
      : span_(span), now_(now), origin_(origin) {}

  Moment now() const { return now_; }
  Moment origin() const { return origin_; }
  const TimeSpan& span() const { return span_; }
  bool finished() const { return span_.is_over(now_); }
  Index steps_left() const;

  /// Moves on by one step, and returns its length.
  double advance();

 private:
  double time_at(Index step) const;

  TimeSpan span_;
  Moment now_;
  Moment origin_;
};

}  // namespace whorl::app
