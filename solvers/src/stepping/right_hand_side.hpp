// The explicit part of the equations, as a time step evaluates it:
//
//     N(u) = constrain(nonlinear terms + couplings + forcing)
#pragma once

#include "solvers/src/forcing/forcing_term.hpp"
#include "solvers/src/runtime/sweep_timer.hpp"
#include "solvers/src/runtime/term_evaluator.hpp"
#include "solvers/src/stepping/kernel_fusion.hpp"
#include "solvers/src/stepping/schemes.hpp"

namespace whorl::solvers {

/// Each is a sum over the model's TimestepRules of the largest value at any grid point.
struct PeakRates {
  double speed;         ///< in cells per unit of time
  double acceleration;  ///< in cells per unit of time squared
};

/// The functions that are not const are collective, unless they say otherwise.
template <Real T>
class RightHandSide {
 public:
  RightHandSide(Workspace<T>& workspace, const ForcingTerm<T>& forcing, SweepTimer<T>& timer);

  /// Sends the state's inputs for the first stage of a step, unless the pipeline holds them.
  void send_first_inputs(Index step);
  /// Runs the first plane sweep of a step, which does not depend on dt. It forms the products, and
  /// finds the rates that limit dt.
  PeakRates form_first_products(Index step);

  /// Whether the products of form_first_products() are still in the pipeline. Any other use of the
  /// pipeline is noticed, through Workspace::pipeline_generation().
  bool has_first_products() const { return pipeline_holds(Prepared::products); }
  /// Not collective. Records that the last sweep has sent the first inputs of the next step.
  void mark_first_inputs_sent() { mark(Prepared::inputs); }
  /// Not collective. Records that whatever the pipeline holds is of an earlier state.
  void state_changed() { mark(Prepared::nothing); }

  /// Not collective. Under `dealias: random_shift`, draws the phase shift of the inputs that are
  /// written next.
  void choose_phase_shift(Index step, RandomShift shift);

  /// In the sweep that receives the products of `value`, returns N(value) for all components. It
  /// lies in the thread's scratch space, and lacks the terms that fusion() leaves to the update.
  ColumnView<T> tendency(const BlockFields<T>& tile, ColumnView<T> value) const;

  TermEvaluator<T>& terms() { return terms_; }
  const KernelFusion& fusion() const { return fusion_; }

 private:
  /// How much of the next step's first stage has been done in advance.
  enum class Prepared { nothing, inputs, products };

  void mark(Prepared prepared) {
    prepared_ = prepared;
    generation_ = workspace_.pipeline_generation();
  }
  bool pipeline_holds(Prepared wanted) const {
    return prepared_ == wanted && generation_ == workspace_.pipeline_generation();
  }
  void multiply_and_find_peaks(const PointFields<T>& run);

  Workspace<T>& workspace_;
  const Model& model_;
  const ForcingTerm<T>& forcing_;
  SweepTimer<T>& timer_;
  const KernelFusion fusion_;
  TermEvaluator<T> terms_;
  ReproducibleReduction peaks_;  ///< one for each speed, and then one for each acceleration
  Prepared prepared_ = Prepared::nothing;
  Index generation_ = 0;  ///< of the pipeline, when `prepared_` was set
};

}  // namespace whorl::solvers
