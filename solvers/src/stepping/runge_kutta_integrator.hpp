// Explicit Runge-Kutta steps that treat the linear operator exactly, through an integrating factor
// or exponential time differencing. schemes.cpp has the formulas of each scheme.
#pragma once

#include <optional>
#include <vector>

#include "solvers/src/propagators/factor_cache.hpp"
#include "solvers/src/stepping/error_estimator.hpp"
#include "solvers/src/stepping/integrator.hpp"
#include "solvers/src/stepping/saved_state.hpp"
#include "solvers/src/stepping/tabulated_stages.hpp"

namespace whorl::solvers {

/// How many components' worth of memory a FactorCache takes on a CPU, or zero if there is none.
int cached_factor_components(const Model& model);

/// Each stage takes two sweeps. The plane sweep forms the products. The column sweep sums the
/// tendency, applies the stage's formula, and sends the inputs of the next stage. The last column
/// sweep also sums the error estimate and the spectral averages of the new state.
template <Real T>
class RungeKuttaIntegrator final : public Integrator<T> {
 public:
  static IntegratorTraits traits(const Model& model);

  explicit RungeKuttaIntegrator(const StepResources<T>& resources);

  std::vector<FieldError> try_step(const StepAttempt& step) override;
  AcceptedStep accept_step(const StepAttempt& step) override;
  void reject_step() override;

 private:
  void column_sweep(const StepAttempt& step, std::size_t stage);
  SweepArrays<T> stores_used_in(std::size_t stage) const;
  void update_fields(const StepAttempt& step, std::size_t number, const BlockFields<T>& tile,
                     ColumnView<T> tendency, ColumnView<T> next) const;
  void compare_with_euler(const StepAttempt& step, const BlockFields<T>& tile, ColumnView<T> change,
                          ColumnView<T> new_state) const;
  /// Whether the error is the distance from an Euler step, for want of an embedded solution.
  bool compares_with_euler() const { return start_ && !auxiliary_; }

  Workspace<T>& workspace_;
  const Model& model_;
  RightHandSide<T>& right_hand_side_;
  ForcingTerm<T>& forcing_;
  SpectralAverager<T>& averager_;
  SweepTimer<T>& timer_;
  const Scheme& scheme_;
  ErrorEstimator<T> error_estimator_;
  std::optional<TabulatedStages<T>> tabulated_;  ///< set if the model has LinearGroups
  std::optional<FactorCache<T>> factor_cache_;
  std::optional<SavedState<T>> start_;  ///< kept only under error control
  ModeStorePtr<T> auxiliary_;           ///< null unless Scheme::needs_auxiliary
  ModeStorePtr<T> stage_value_;         ///< null unless the model has couplings, which read it
};

}  // namespace whorl::solvers
