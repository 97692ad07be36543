// The implicit-explicit Runge-Kutta scheme of a grid with a Chebyshev axis. Diffusion and the
// pressure are implicit, by banded solves within the column sweep, and all else is explicit.
//
// It is ARK3(2)4L[2]SA of Kennedy and Carpenter (2003), which has four stages and is of third
// order. In that scheme the new state is the last stage's value plus an explicit change, which
// nothing would damp in a mode that diffuses fast. Here that change goes through 2 F - F^2, where F
// is a stage's implicit solve. That keeps the order, and widens the region of stability.
#pragma once

#include <optional>

#include "solvers/src/stepping/error_estimator.hpp"
#include "solvers/src/stepping/integrator.hpp"
#include "solvers/src/stepping/saved_state.hpp"

namespace whorl::solvers {

/// Within a step, the state holds the value of the present stage.
template <Real T>
class ImexIntegrator final : public Integrator<T> {
 public:
  static IntegratorTraits traits(const Model& model);

  explicit ImexIntegrator(const StepResources<T>& resources);

  std::vector<FieldError> try_step(const StepAttempt& step) override;
  AcceptedStep accept_step(const StepAttempt& step) override;
  void reject_step() override;

 private:
  void column_sweep(const StepAttempt& step, int stage);
  void update_fields(double dt, int stage, const BlockFields<T>& tile,
                     ColumnView<T> tendency) const;

  Workspace<T>& workspace_;
  const Model& model_;
  RightHandSide<T>& right_hand_side_;
  SpectralAverager<T>& averager_;
  SweepTimer<T>& timer_;
  ErrorEstimator<T> error_estimator_;
  std::optional<SavedState<T>> start_;
  ModeStorePtr<T>
      sums_;  ///< for each unknown of each field, what later stages need of earlier ones
};

}  // namespace whorl::solvers
