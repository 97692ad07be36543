// What limits the length of a step. The solver evaluates these rules to give TimestepLimits.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/src/model/medium.hpp"

namespace whorl::solvers {

/// A source term, such as a reaction, whose size is independent of that of its field. Error control
/// uses it to estimate the field's rounding error.
struct SourceTerm {
  Field field;
  /// Estimates the largest magnitude of its parts, before they cancel, at this time or later.
  std::function<double(const Means&, double time)> magnitude;
};

/// A step that is about to be tried.
struct TrialStep {
  double time;
  double dt;
  std::span<const double> nodes;  ///< the times of its stages, as increasing fractions of dt
  const Means& means;             ///< at its start
  /// For each field, the rate of change of its mean in the last step; zero unless it is a scalar.
  std::span<const double> drifts;
};

/// A term that may act only briefly, at some time or at some value of the fields.
struct TransientTerm {
  std::string key;  ///< the deck key that messages name
  /// Whether it does something within the step that its values at the times of the stages would
  /// miss.
  std::function<bool(const TrialStep&)> is_missed_by;
};

/// An upper bound on the squared frequency of the waves in a medium. It is evaluated once, either
/// by `transform_pairs` and `at_points` or by `from_media`.
struct FrequencyBound {
  std::vector<TransformPair> transform_pairs{};  ///< run in order; the first has no inputs
  std::optional<PeakLoop> at_points{};           ///< finds the bound in their results
  std::function<double(const std::vector<MediumRange>&)> from_media{};
};

struct TimestepRules {
  /// The CFL condition. Each loop runs over the inputs at the grid points, and finds the largest
  /// speed in cells per unit time. The speeds are added.
  std::vector<PeakLoop> speeds{};
  /// Each loop finds the largest acceleration, in cells per unit time squared.
  std::vector<PeakLoop> accelerations{};
  bool carries_waves = false;  ///< whether the nonlinear terms propagate undamped waves
  double wave_frequency = 0;   ///< the highest frequency that is known before the run
  std::optional<FrequencyBound> frequency_bound{};
  double rate_to_resolve = 0;  ///< such as the slowest decay, or the frequency of a source
  /// Further rates to resolve, which depend on the state.
  std::vector<std::function<double(const Means&, double time)>> varying_rates{};
  /// The highest rates of dampings that are treated explicitly. A step must be stable under them,
  /// but need not resolve them.
  std::vector<std::function<double(const Means&)>> dampings{};
  double fixed_damping = 0;  ///< the highest such rate that is known before the run
  std::vector<SourceTerm> sources{};
  std::vector<TransientTerm> transient_terms{};
  bool has_switches = false;  ///< whether a term jumps at some value of the fields
  /// Whether some explicit term has a stability limit that the rules above do not know.
  bool has_unknown_limits = false;
};

}  // namespace whorl::solvers
