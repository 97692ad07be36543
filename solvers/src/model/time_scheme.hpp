// The deck's choice of a time scheme.
#pragma once

#include <optional>
#include <string>

#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

struct TimeScheme {
  static constexpr double kDefaultAccuracy = 3e-4;

  bool is_implicit() const { return name == "implicit"; }
  bool is_imex() const { return name == "ark3"; }
  /// The largest rate times dt at which a damping that is treated explicitly is stable.
  double damping_limit() const { return name == "rk2" ? 2 : name == "rk3" ? 2.5 : 2.78; }
  /// A step that keeps a margin to that limit, for advection and for a brisk decay.
  double longest_damped_step(double rate) const { return 0.85 * damping_limit() / rate; }

  std::string name{};  ///< the value of `time.scheme`
  /// The relative error allowed in a step. If it is unset, no step is rejected.
  std::optional<double> accuracy{};
  /// An implicit solve ends when its residual has fallen to this fraction of the first.
  double tolerance = 0;
  Index most_iterations = 0;  ///< the limit for one implicit solve
};

}  // namespace whorl::solvers
