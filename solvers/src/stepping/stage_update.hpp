// Applies one stage of a time scheme to the modes of one field.
#pragma once

#include <array>
#include <type_traits>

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
/// `kIsLast` says whether the stage ends the step.
template <Real T, class Rule>
struct Update {
  static constexpr int kWeights = Rule::kWeights;

  Rule rule;
  StageData<T> data;

  template <class At>
  WHORL_KERNEL ModeFactor<T> load(Wavevector<T> /*k*/, At at) const {
    return data.factors[at];
  }
  WHORL_KERNEL Weights<T> weights(ModeFactor<T> factor) const { return rule.weights(factor); }

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, At at, int c, ModeFactor<T> factor,
                               Weights<T> its_weights) const {
    const StageModes<T> modes{at.in(data.tendency).from(c), at.in(data.state).from(c),
                              at.in(data.auxiliary).from(c)};
    at.in(data.next).set(c, rule(factor, its_weights, modes));
  }
};

/// The update of a velocity with MergedTerms, which stores the tendency only in the last stage.
/// exec::for_each_component() must treat the whole velocity as one component.
template <Real T, class Rule, int D>
struct UpdateFlow {
  static constexpr int kWeights = Rule::kWeights;

  Rule rule;
  StageData<T> data;
  MergedTerms<T> terms;

  WHORL_KERNEL ModeFactor<T> load(Wavevector<T> /*k*/, exec::PackLane<T> at) const {
    return data.factors[at];
  }
  WHORL_KERNEL ModeFactor<T> load(Wavevector<T> k, exec::TileCell<T> at) const {
    return data.factors.for_exponent(
        data.factors.table.exponents != nullptr
            ? data.factors.table.exponents[at.index()]
            : static_cast<T>(terms.time * Laplacian{terms.viscosity}(k.template as<double>())));
  }
  WHORL_KERNEL Weights<T> weights(ModeFactor<T> factor) const { return rule.weights(factor); }

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> k, At at, int /*c*/, ModeFactor<T> factor,
                               Weights<T> its_weights) const {
    T parts[2 * D]{};
    const Modes<T> tendency{parts, 1, 2};
    if (std::is_same_v<At, exec::PackLane<T>> || terms.other_terms.data != nullptr)
      tendency.template add<D>(at.in(terms.other_terms).template vector<D>());
    Advection<D>{}.add_tendency(k, at.in(terms.products), tendency);
    Solenoidal<D>{}(k, tendency, tendency);
    WHORL_UNROLLED
    for (int c = 0; c < D; ++c) {
      const StageModes<T> modes{tendency.from(c), at.in(data.state).from(c),
                                at.in(data.auxiliary).from(c)};
      at.in(data.next).set(c, rule(factor, its_weights, modes));
      if constexpr (Rule::kIsLast) at.in(data.tendency).set(c, tendency[c]);
    }
  }
};

template <Real T, class Rule>
void update_modes(const ModeBlock<T>& block, const StageData<T>& data, const MergedTerms<T>* merged,
                  Rule rule) {
  const auto apply = [&](int components, const auto& update) {
    exec::for_each_component(block, components, update, data.weights);
  };
  if (merged == nullptr) return apply(data.components, Update<T, Rule>{rule, data});
  MergedTerms<T> terms = *merged;
  // A branch would keep the loop over the lanes from being vectorised, so the CPU adds zeros.
  static std::array<fft::Pack<T>, ModeBlock<T>::kMaxPacks> zeros{};
  if (terms.other_terms.data == nullptr && !block.space.prefers_fused_kernels())
    terms.other_terms = {zeros.data()};
  data.components == 3 ? apply(1, UpdateFlow<T, Rule, 3>{rule, data, terms})
                       : apply(1, UpdateFlow<T, Rule, 2>{rule, data, terms});
}

}  // namespace whorl::solvers
