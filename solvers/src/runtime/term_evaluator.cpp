#include "solvers/src/runtime/term_evaluator.hpp"

#include <utility>

#include "solvers/src/runtime/parities.hpp"
#include "solvers/src/runtime/transform_pairs.hpp"

namespace whorl::solvers {

TermSet TermSet::of_step(const Model& model) {
  TermSet set = of(model, model.equations.nonlinear_terms);
  set.lossless = false;
  set.on_two_grids = model.equations.shifts == Shifts::exact;
  return set;
}

TermSet TermSet::of(const Model& model, std::span<const NonlinearTerm> terms) {
  if (terms.empty()) return {};
  return {
      model.equations.inputs, {terms.begin(), terms.end()}, model.equations.input_transform_pairs};
}

TermSet TermSet::of(const PhysicalAverage& average) {
  NonlinearTerm term{Field{}, average.products, average.multiply, {}};
  term.parities = average.parities;
  return {average.inputs, {term}, average.transform_pairs};
}

fft::FieldCounts TermSet::field_counts() const {
  const int grids = on_two_grids ? 2 : 1;
  fft::FieldCounts counts{0, grids * count_products(terms), lossless};
  for (const Observable& input : inputs) counts.to_points += grids * input.components;
  return counts;
}

template <Real T>
TermEvaluator<T>::TermEvaluator(Workspace<T>& workspace, TermSet set)
    : workspace_(workspace),
      set_(std::move(set)),
      counts_(set_.field_counts()),
      input_parities_(input_parities(set_.inputs, workspace.model.domain)),
      product_parities_(product_parities(set_.terms, workspace.model.domain)),
      inputs_(counts_.to_points / (set_.on_two_grids ? 2 : 1)),
      products_(count_products(set_.terms)) {
  if (set_.on_two_grids) set_phase_shift({0.5, 0.5, 0.5});
}

template <Real T>
void TermEvaluator<T>::set_phase_shift(const std::array<double, 3>& cells, T weight) {
  input_shift_ = std::make_shared<const PhaseShift<T>>(workspace_.model.domain, cells);
  weight_ = weight;
}

template <Real T>
void TermEvaluator<T>::send_inputs() {
  if (!set_.terms.empty()) send_inputs([](const BlockFields<T>& tile) { return tile.state; });
}

template <Real T>
void TermEvaluator<T>::form_products() {
  form_products([this](const PointFields<T>& run) { multiply(run); });
}

template <Real T>
void TermEvaluator<T>::form_products(const std::function<void(const PointFields<T>&)>& at_points) {
  if (set_.terms.empty()) return;
  product_shift_ = input_shift_;
  fft::FieldCounts counts = counts_;
  for (const TransformPair& pair : set_.input_transform_pairs)
    counts = run_transform_pair(workspace_, pair, counts);
  counts.parities = product_parities_;
  workspace_.sweep_planes(counts, at_points, fft::Extent::folded);
}

template <Real T>
void evaluate_terms(Workspace<T>& workspace, std::span<const NonlinearTerm> terms,
                    const std::function<void(const BlockFields<T>&, ColumnView<T>)>& visit,
                    const SweepArrays<T>& uses) {
  if (terms.empty()) return;
  TermEvaluator<T> evaluator(workspace, TermSet::of(workspace.model, terms));
  const int grids = workspace.model.equations.shifts == Shifts::none ? 1 : 2;
  for (int grid = 0; grid < grids; ++grid) {
    if (grids > 1) evaluator.set_phase_shift({grid / 2.0, grid / 2.0, grid / 2.0}, T{1} / grids);
    evaluator.evaluate(visit, uses);
  }
}

template class TermEvaluator<float>;
template class TermEvaluator<double>;
template void evaluate_terms(
    Workspace<float>&, std::span<const NonlinearTerm>,
    const std::function<void(const BlockFields<float>&, ColumnView<float>)>&,
    const SweepArrays<float>&);
template void evaluate_terms(
    Workspace<double>&, std::span<const NonlinearTerm>,
    const std::function<void(const BlockFields<double>&, ColumnView<double>)>&,
    const SweepArrays<double>&);

}  // namespace whorl::solvers
