#include "solvers/src/diagnostics/expression_evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/src/diagnostics/compiled_expression.hpp"
#include "solvers/src/diagnostics/expression_kernels.hpp"

namespace whorl::solvers {

template <Real T>
ExpressionEvaluator<T>::ExpressionEvaluator(Workspace<T>& workspace, const PointWeights& weights)
    : workspace_(workspace),
      weights_(weights),
      mean_(mean_sum_loop()),
      covariance_(covariance_sum_loop()),
      scratch_(workspace.threads) {}

template <Real T>
void ExpressionEvaluator<T>::prepare(const CompiledExpression& compiled,
                                     std::span<const double> given,
                                     const StoreObservable& store_observable) {
  variables_.assign(compiled.variables, 0);
  variables_[expression::kTimeVariable] = workspace_.context.time;
  std::ranges::copy(given, variables_.begin() + expression::kFirstOtherVariable);
  store_.reset();
  if (compiled.stored > 0) store_ = workspace_.allocate(compiled.stored);
  for (const auto& [name, first] : compiled.observables)
    store_observable(workspace_.model.diagnostics.observable(name), *store_, first);
  for (std::size_t stage = 0; stage < compiled.stages.size(); ++stage) {
    sum_modes(compiled, stage);
    for (const auto& sweep : compiled.stages[stage].ranges) find_ranges(sweep.work, sweep.targets);
    for (const auto& [work, targets, parities] : compiled.stages[stage].products)
      store_products(work, targets, parities);
  }
  release();
}

template <Real T>
int ExpressionEvaluator<T>::send(const CompiledExpression& compiled) {
  const PointWork& work = compiled.at_points.value();
  send_inputs(work);
  workspace_.execution_space().fence();
  store_.reset();
  return work.inputs.back().count;
}

template <Real T>
void ExpressionEvaluator<T>::visit_modes(const CompiledExpression& compiled,
                                         const ModeVisitor& visit) {
  const auto visit_block = [&](const BlockFields<T>& tile) {
    for (const LinearForms& component : compiled.at_modes) {
      set_forms(component, tile, workspace_.scratch(tile.thread));
      const ModeBlock<T> block = tile.block.of(component.parities.front());
      visit({block, tile.thread, tile.arriving, tile.leaving, tile.state},
            workspace_.scratch(tile.thread));
    }
  };
  workspace_.sweep({}, visit_block, store_arrays(false));
  workspace_.execution_space().fence();
  store_.reset();
}

template <Real T>
std::vector<double> ExpressionEvaluator<T>::numbers(const CompiledExpression& compiled) {
  store_.reset();
  std::vector<double> values;
  for (expression::Evaluator number : compiled.numbers) {
    const double value = number(variables_);
    values.push_back(std::isnan(value) ? NAN : value);  // which has no sign
  }
  return values;
}

template <Real T>
Values<T> ExpressionEvaluator<T>::compute(const CompiledExpression& compiled,
                                          const PointFields<T>& run) {
  return compute_into(compiled.at_points.value(), run, nullptr);
}

template <Real T>
void ExpressionEvaluator<T>::set_forms(const LinearForms& forms, const BlockFields<T>& tile,
                                       ColumnView<T> out) const {
  forms.of_state.in<T>()(tile.block, tile.state, out);
  if (forms.of_store) forms.of_store->in<T>()(tile.block, block_view(*store_, tile.block), out);
}

template <Real T>
SweepArrays<T> ExpressionEvaluator<T>::store_arrays(bool changes) const {
  return store_ ? SweepArrays<T>{{store_.get()}, changes} : SweepArrays<T>{};
}

template <Real T>
void ExpressionEvaluator<T>::send_inputs(const PointWork& work) {
  uniforms_.clear();
  for (expression::Evaluator uniform : work.uniforms)
    uniforms_.push_back(static_cast<T>(uniform(variables_)));
  release();
  if (work.held > 0) {
    workspace_.communicator.together([&] {
      held_ = {workspace_.pipeline, workspace_.sweeps.point_box(), work.held};
    });
  }
  int first = 0;
  for (const LinearForms& forms : work.inputs) {
    workspace_.sweep(
        {.to_points = forms.count, .exact = true, .parities = forms.parities},
        [&](const BlockFields<T>& tile) { set_forms(forms, tile, tile.leaving); },
        store_arrays(false));
    if (first == work.held) return;
    workspace_.visit_points(forms.count, all_planes(), [&](const PointFields<T>& run) {
      copy_values<T>(run, forms.count, run.in, held_.out(run).from(first));
    });
    first += forms.count;
  }
}

/// The results go to `out` or, if that is null, to the thread's scratch.
template <Real T>
Values<T> ExpressionEvaluator<T>::compute_into(const PointWork& work, const PointFields<T>& run,
                                               const Values<T>* out) {
  DeviceArray<T>& scratch = scratch_[run.thread];
  if (const Index size = (work.media() + work.results) * run.count; scratch.size() < size) {
    scratch = {};
    scratch = {run.space, size};
  }
  const Values<T> media{scratch.data(), run.count};
  if (work.coordinates > 0)
    set_offsets<T>(run, workspace_.model.domain, workspace_.sweeps.point_box(), media);
  int next = work.coordinates;
  for (const T uniform : uniforms_) fill_values<T>(run, uniform, &media[next++]);
  copy_values<T>(run, work.held, held_.in(run), media.from(next));

  PointFields<T> points = run;
  points.media = {media.first, media.stride};
  points.out = out != nullptr ? *out : media.from(work.media());
  work.loop.in<T>()(points);
  return points.out;
}

template <Real T>
void ExpressionEvaluator<T>::sum_modes(const CompiledExpression& compiled, std::size_t stage) {
  const std::vector<CompiledExpression::ModeSum>& wanted = compiled.stages[stage].sums;
  const Index count = std::ssize(wanted);
  if (count == 0) return;
  // Each gets room for the two sums of WallIntegrals.
  const Index width = workspace_.model.domain.grid.has_walls() ? 2 : 1;
  exec::ModeSums<T>& sums =
      mode_sums_
          .try_emplace(count, workspace_.execution_space(), workspace_.wavenumbers, width * count)
          .first->second;
  const auto add_block = [&](const BlockFields<T>& tile) {
    const ColumnView<T> forms = workspace_.scratch(tile.thread);
    for (Index n = 0; n < count; ++n) {
      set_forms(wanted[n].forms, tile, forms);
      const std::optional<SumLoop>& integrals = wanted[n].integrals;
      const SumLoop& loop = integrals                    ? *integrals
                            : wanted[n].forms.count == 1 ? mean_
                                                         : covariance_;
      loop.in<T>()(tile.block.of(wanted[n].forms.parities.front()), forms,
                   sums.target(tile.block, width * n));
    }
  };
  const auto add_column = [&](const ColumnGroup<T>& column) {
    workspace_.for_each_block(column, add_block);
    sums.end_column(column);
  };
  workspace_.sweep_columns({}, add_column, store_arrays(false));
  const std::vector<double> totals = sums.take(workspace_.communicator);
  for (Index n = 0; n < count; ++n)
    variables_[wanted[n].variable] = totals[width * n + (wanted[n].integrals ? 1 : 0)];
}

template <Real T>
void ExpressionEvaluator<T>::find_ranges(const PointWork& work, std::span<const int> variables) {
  RangeSums& sums =
      range_sums_.try_emplace(work.results, workspace_.execution_space(), weights_, work.results)
          .first->second;
  send_inputs(work);
  const auto add_block = [&](const PointFields<T>& run) {
    const Values<T> results = compute_into(work, run, nullptr);
    for (int n = 0; n < work.results; ++n) sums.add<T>(n, run, &results[n]);
  };
  workspace_.visit_points(work.inputs.back().count, all_planes(), add_block);
  const std::vector<ValueRange> ranges =
      sums.take(workspace_.communicator, workspace_.model.domain.grid.total_points());
  for (int n = 0; n < work.results; ++n) {
    const ValueRange& range = ranges[n];
    variables_[variables[n]] = range.mean;
    variables_[variables[n] + 1] = range.is_finite() ? range.lowest : NAN;
    variables_[variables[n] + 2] = range.is_finite() ? range.highest : NAN;
  }
}

template <Real T>
void ExpressionEvaluator<T>::store_products(const PointWork& work, std::span<const int> places,
                                            std::span<const Parity> parities) {
  send_inputs(work);
  workspace_.sweep_planes({work.inputs.back().count, work.results, true, parities},
                          [&](const PointFields<T>& run) { compute_into(work, run, &run.out); });
  const auto store_block = [&](const BlockFields<T>& tile) {
    for (int n = 0; n < work.results; ++n)
      copy_modes(tile.block, 1, tile.arriving.from_field(n),
                 block_view(*store_, tile.block).from_field(places[n]));
  };
  workspace_.sweep({.to_modes = work.results, .exact = true}, store_block, store_arrays(true));
}

template class ExpressionEvaluator<float>;
template class ExpressionEvaluator<double>;

}  // namespace whorl::solvers
