// Applies one stage of a time scheme to the modes of one field.
#pragma once

#include "solvers/src/equations/flow/advection.hpp"
#include "solvers/src/loops/operators.hpp"
#include "solvers/src/stepping/schemes.hpp"

namespace whorl::solvers {

/// What a stage reads and changes of one component of one mode.
template <Real T>
struct StageModes {
  Modes<T> tendency;
  Modes<T> state;
  Modes<T> auxiliary;
};

/// Up to three coefficients that depend on the mode, such as those of exponential time
/// differencing.
template <Real T>
using Weights = Vector<T>;

/// Applies a rule to one field, as the body of exec::for_each_component().
///
/// A rule is the formula of one stage. `rule.weights(factor)` returns its `kWeights` weights.
/// `rule(factor, weights, modes)` updates the stored modes, and returns the next stage's value.
template <Real T, class Rule>
struct Update {
  static constexpr int kWeights = Rule::kWeights;

  Rule rule;
  StageData<T> data;

  template <class At>
  WHORL_KERNEL ModeFactor<T> load(At at) const {
    return data.factors[at];
  }
  WHORL_KERNEL Weights<T> weights(ModeFactor<T> factor) const { return rule.weights(factor); }

  template <class At>
  WHORL_KERNEL void operator()(At at, int c, ModeFactor<T> factor, Weights<T> its_weights) const {
    const StageModes<T> modes{at.in(data.tendency).from(c), at.in(data.state).from(c),
                              at.in(data.auxiliary).from(c)};
    at.in(data.next).set(c, rule(factor, its_weights, modes));
  }
};

/// The update of a velocity with MergedTerms, in one kernel that never stores the tendency
/// before the last stage.
template <Real T, class Rule, int D>
struct UpdateFlow {
  Rule rule;
  StageData<T> data;
  MergedTerms<T> terms;

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> k, At at) const {
    T parts[2 * D]{};
    const Modes<T> tendency{parts, 1, 2};
    if (terms.reads_tendency) tendency.template add<D>(at.in(data.tendency).template vector<D>());
    Advection<D>{}.add_tendency(k, at.in(terms.products), tendency);
    Solenoidal<D>{}(k, tendency, tendency);

    const ModeFactor<T> factor = data.factors.for_exponent(
        data.factors.table.exponents != nullptr
            ? data.factors.table.exponents[at.index()]
            : static_cast<T>(terms.time * Laplacian{terms.viscosity}(k.template as<double>())));
    Weights<T> weights{};
    if constexpr (Rule::kWeights > 0) weights = rule.weights(factor);
    WHORL_UNROLLED
    for (int c = 0; c < D; ++c) {
      const StageModes<T> modes{tendency.from(c), at.in(data.state).from(c),
                                at.in(data.auxiliary).from(c)};
      at.in(data.next).set(c, rule(factor, weights, modes));
      if (terms.writes_tendency) at.in(data.tendency).set(c, tendency[c]);
    }
  }
};

template <Real T, class Rule>
void update_modes(const ModeBlock<T>& block, const StageData<T>& data, const MergedTerms<T>* merged,
                  Rule rule) {
  if (merged != nullptr) {
    return data.components == 3
               ? exec::for_each_mode_fused(block, UpdateFlow<T, Rule, 3>{rule, data, *merged})
               : exec::for_each_mode_fused(block, UpdateFlow<T, Rule, 2>{rule, data, *merged});
  }
  exec::for_each_component(block, data.components, Update<T, Rule>{rule, data}, data.weights);
}

}  // namespace whorl::solvers
