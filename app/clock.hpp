// Simulated time, under a fixed step or a fixed CFL number.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/fields.hpp"

namespace whorl::app {

using io::Index;
using io::Moment;

/// "step 100 (t = 0.5)"
std::string describe(Moment moment);

/// The run ends at whichever of `end` and `steps` comes first.
struct TimeSpan {
  double dt;  ///< with `cfl`, a guess
  std::optional<double> end;
  std::optional<Index> steps;
  std::optional<double> cfl{};
  std::optional<double> max_dt{};
  std::vector<double> periods{};  ///< with `cfl`, steps land on the multiples of these
  Moment start{};                 ///< where the run begins; `end` and `steps` do not count from it

  bool is_over(Moment now) const;
  bool is_passed(Moment now) const;
  /// How near two times must be to count as the same.
  double tolerance(double time) const;
  /// How many whole periods lie between time zero and this time.
  double count_periods(double time, double period) const;
};

/// Under a fixed step, time is computed from the count of steps since an origin, never summed, so
/// it does not drift. Under either rule it is the same however often the run was resumed.
class Clock {
 public:
  struct Step {
    double dt;
    double ends_at;
  };

  explicit Clock(const TimeSpan& span) : Clock(span, span.start, span.start) {}
  /// `origin` is the moment since which every step has been `span.dt` long.
  Clock(TimeSpan span, Moment now, Moment origin)
      : span_(std::move(span)), now_(now), origin_(origin), dt_(span_.dt) {}

  Moment now() const { return now_; }
  Moment origin() const { return origin_; }
  /// The fixed step, or else the last one that was not trimmed.
  double dt() const { return dt_; }
  const TimeSpan& span() const { return span_; }
  bool finished() const { return span_.is_over(now_); }
  /// With `cfl`, if they stay as long as the last.
  Index steps_left() const;

  /// For a state that changes at this rate; see solvers::Pace.
  Step next(double rate) const;
  /// Moves on by next(rate), and returns its length.
  double advance(double rate);

 private:
  double untrimmed(double rate) const;

  TimeSpan span_;
  Moment now_;
  Moment origin_;
  double dt_;
};

}  // namespace whorl::app
