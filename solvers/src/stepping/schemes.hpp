// The table of time schemes. Each Runge-Kutta scheme is a list of stages, and each stage a formula
// for one mode.
//
// A stage's value goes straight on to the transforms. A scheme therefore stores only the state,
// which it may use as it likes within a step, and at most one auxiliary array of the same size.
#pragma once

#include <string>
#include <vector>

#include "solvers/src/propagators/integrating_factor.hpp"

namespace whorl::solvers {

/// What the update of a velocity needs to add the advection to the tendency and project the sum
/// itself; see KernelFusion::merged_terms.
template <Real T>
struct MergedTerms {
  ColumnView<T> products;
  ColumnView<T> other_terms;  ///< their sum, or null if there are none
  // If the integrating factor is not tabulated, its exponent is -viscosity k^2 time.
  double viscosity;
  T time;
};

/// The arguments of a stage's update, for one field along one block.
template <Real T>
struct StageData {
  T dt;
  int components;
  IntegratingFactor<T> factors;  ///< over dt times Stage::factor_interval
  /// The last stage replaces the tendency; see Scheme::needs_auxiliary.
  ColumnView<T> tendency;
  ColumnView<T> state;
  ColumnView<T> auxiliary;
  /// The update sets this to the next stage's value, or in the last stage to the new state.
  ColumnView<T> next;
  exec::WeightTables weights{};
};

/// The last argument is null unless the field is a velocity with merged terms.
template <class T>
using StageSignature = void(const ModeBlock<T>&, const StageData<T>&, const MergedTerms<T>*);

/// Selects a stage's grid under `dealias: random_shift`. Two stages with the same draw, of which
/// one adds half a cell, cancel each other's aliasing errors to leading order (Rogallo 1981).
struct RandomShift {
  int draw;  ///< which of the step's random shifts it takes
  bool plus_half_cell;
};

/// It is the same in all schemes, so the first products can be formed before the integrator runs.
inline constexpr RandomShift kShiftOfFirstStage{0, false};

struct Stage {
  double time;  ///< at which its tendency is evaluated, as a fraction of the step
  /// The fraction of the step that its integrating factor spans, or zero if it uses none.
  double factor_interval;
  RandomShift shift;
  TileLoop<StageSignature> update;
  // The coefficients of a low-storage scheme; see LowStorage.
  double weight = 0;
  double lead = 0;
};

struct Scheme {
  std::string name;  ///< the value of `time.scheme`
  /// Whether it uses the auxiliary array. If it does, its last stage replaces the tendency by the
  /// new state less that stage's own value, which is a solution of second order. If it does not,
  /// the last stage replaces the tendency by dt times itself, carried to the end of the step.
  bool needs_auxiliary;
  double stability_limit;     ///< see IntegratorTraits
  int error_order;            ///< see IntegratorTraits
  std::vector<Stage> stages;  ///< empty unless RungeKuttaIntegrator runs the scheme
};

const std::vector<Scheme>& schemes();
/// The name must be that of one of the schemes().
const Scheme& find_scheme(const std::string& name);

}  // namespace whorl::solvers
