// What a solver reports about a step.
#pragma once

#include <algorithm>
#include <limits>

namespace whorl::solvers {

/// The wall time that this rank has spent in each kind of sweep of all steps so far, including the
/// transposes.
struct SweepSeconds {
  double planes = 0;
  double columns = 0;
};

/// How fast the state can change. All but `stable_dt` are rates, in units of 1 / time. A step with
/// CFL number C is C / fastest() long.
struct TimestepLimits {
  /// The largest sum of |u_i| / spacing_i at any point, plus the highest frequency of any wave.
  double courant = 0;
  /// The highest of the other rates that a step must follow: those of acceleration, of forcing, of
  /// settling particles, and of the decay of the largest scale.
  double non_advective = 0;
  /// The step beyond which the scheme may be unstable, or infinity if there is none.
  double stable_dt = std::numeric_limits<double>::infinity();
  /// For a force that is a multiple of the velocity in its band, the power divided by the band's
  /// energy. `non_advective` already allows for it.
  double feedback = 0;
  /// Under error control, the rate at which the fluid's velocity changes along the paths of the
  /// particles, relative to its fluctuations.
  double particles = 0;
  double particles_at_most = 0;  ///< a bound on that rate, which is otherwise an estimate
  double damping = 0;            ///< the highest of TimestepRules::dampings

  double fastest() const { return std::max(courant, non_advective); }
};

/// The estimated error of one step in one field.
struct FieldError {
  /// Each number is a root mean square over the box.
  struct Part {
    double error = 0;
    double size = 0;    ///< of the field after the step
    double change = 0;  ///< of the field within the step; zero unless Model::watches_changes()
  };

  Part mean;
  Part fluctuation;  ///< all modes but the mean
  Part tail;         ///< the modes in the highest fifth of the retained wavenumbers
  /// In a flow with a Chebyshev axis, the modes that vary along the walls. The mean profiles would
  /// otherwise hide their errors.
  Part perturbation{};
};

}  // namespace whorl::solvers
