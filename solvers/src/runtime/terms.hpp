// Applies a model's lists of terms to one tile. TermEvaluator puts these loops into sweeps. A view
// of a value or a tendency holds all the components of the state.
#pragma once

#include <span>

#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// Sets `inputs` to the modes of the wanted observables of `value`, one after another.
template <Real T>
void compute_inputs(std::span<const Observable> wanted, const ModeBlock<T>& block,
                    ColumnView<T> value, ColumnView<T> inputs) {
  for (const Observable& input : wanted) {
    input.compute.in<T>()(block.of(input.source.parity()), value.from_field(input.source.first),
                          inputs);
    inputs = inputs.from_field(input.components);
  }
}

inline int count_products(std::span<const NonlinearTerm> terms) {
  int products = 0;
  for (const NonlinearTerm& term : terms) products += term.products;
  return products;
}

/// Forms the products of all terms but the first `skipped`. `first` gives the numbers of the first
/// input and the first product among the fields of the sweep.
template <Real T>
void compute_products(std::span<const NonlinearTerm> terms, PointFields<T> run,
                      fft::FieldCounts first = {}, std::size_t skipped = 0) {
  run.in = run.in.from(first.to_points);
  const Values<T> products = run.out.from(first.to_modes);
  int next = count_products(terms.first(skipped));
  for (const NonlinearTerm& term : terms.subspan(skipped)) {
    run.out = products.from(term.adds_to.value_or(next));
    term.multiply.in<T>()(run);
    next += term.products;
  }
}

/// Adds to `tendency` what each term makes of the modes of its products.
template <Real T>
void add_nonlinear_terms(std::span<const NonlinearTerm> terms, const ModeBlock<T>& block,
                         ColumnView<T> products, ColumnView<T> tendency) {
  for (const NonlinearTerm& term : terms) {
    if (!term.add_tendency) continue;
    term.add_tendency->in<T>()(block.of(term.field.parity()), products,
                               tendency.from_field(term.field.first));
    products = products.from_field(term.products);
  }
}

template <Real T>
void add_couplings(const Model& model, const ModeBlock<T>& block, ColumnView<T> value,
                   ColumnView<T> tendency) {
  for (const Coupling& coupling : model.equations.couplings) {
    coupling.loop.in<T>()(block.of(coupling.source.parity()),
                          value.from_field(coupling.source.first),
                          tendency.from_field(coupling.target.first));
  }
}

/// Applies all constraints but the first `skipped`, in place.
template <Real T>
void constrain(const Model& model, const ModeBlock<T>& block, ColumnView<T> values,
               std::size_t skipped = 0) {
  for (const auto& [field, loop] : std::span(model.equations.constraints).subspan(skipped))
    loop.template in<T>()(block, values.from_field(field.first), values.from_field(field.first));
}

}  // namespace whorl::solvers
