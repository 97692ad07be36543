#include "solvers/src/stepping/runge_kutta_integrator.hpp"

#include <algorithm>
#include <stdexcept>

#include "solvers/src/loops/mode_loops.hpp"

namespace whorl::solvers {
namespace {

/// A low-storage scheme without error control has no second solution to compare with, and has
/// summed the step's change in place of its error. This estimates the error as change^2 / size over
/// 2 or 6, which is right for a single wave or a single rate of decay.
void estimate_errors_from_changes(std::size_t stages, std::vector<FieldError>& errors) {
  for (FieldError& field : errors) {
    for (FieldError::Part* part : {&field.mean, &field.fluctuation, &field.tail}) {
      const double size = std::max(part->size, part->error / 4);
      part->error *= ratio_or_zero(part->error, size) / (stages == 2 ? 2 : 6);
    }
  }
}

}  // namespace

int cached_factor_components(const Model& model) {
  const bool needs_factors = !model.equations.is_linear() &&
                             model.equations.linear_groups.empty() &&
                             find_scheme(model.time_scheme.name).needs_auxiliary;
  return needs_factors ? FactorCache<double>::components(model) : 0;
}

template <Real T>
IntegratorTraits RungeKuttaIntegrator<T>::traits(const Model& model) {
  const Scheme& scheme = find_scheme(model.time_scheme.name);
  std::vector<double> nodes;
  for (const Stage& stage : scheme.stages) {
    if (nodes.empty() || stage.time > nodes.back()) nodes.push_back(stage.time);
  }
  return {.state_arrays = 1 + (model.time_scheme.accuracy ? 1 : 0) +
                          (scheme.needs_auxiliary ? 1 : 0) +
                          (model.equations.couplings.empty() ? 0 : 1),
          .stages = static_cast<int>(scheme.stages.size()),
          .nodes = nodes,
          .error_order = scheme.error_order,
          .stability_limit = scheme.stability_limit,
          .needs_first_products = true};
}

template <Real T>
RungeKuttaIntegrator<T>::RungeKuttaIntegrator(const StepResources<T>& resources)
    : workspace_(resources.workspace),
      model_(workspace_.model),
      right_hand_side_(resources.right_hand_side),
      forcing_(resources.forcing),
      averager_(resources.averager),
      timer_(resources.timer),
      scheme_(find_scheme(model_.time_scheme.name)),
      error_estimator_(workspace_) {
  if (!model_.equations.linear_groups.empty()) tabulated_.emplace(workspace_);
  if (cached_factor_components(model_) > 0 && !workspace_.execution_space().prefers_fused_kernels())
    factor_cache_.emplace(workspace_);
  if (model_.time_scheme.accuracy) start_.emplace(workspace_);
  if (scheme_.needs_auxiliary) auxiliary_ = workspace_.allocate_like_state();
  if (!model_.equations.couplings.empty()) stage_value_ = workspace_.allocate_like_state();
}

template <Real T>
std::vector<FieldError> RungeKuttaIntegrator<T>::try_step(const StepAttempt& step) {
  forcing_.begin_step(step.number, step.dt);
  if (tabulated_) timer_.columns([&] { tabulated_->begin_step(step.number, step.dt); });
  if (factor_cache_) factor_cache_->begin_step(step.dt);
  for (std::size_t stage = 0; stage < scheme_.stages.size(); ++stage) {
    // The first stage's plane sweep has already run, to find the timestep limits.
    if (stage > 0) {
      const double fraction = scheme_.stages[stage].time;
      workspace_.context.time = step.time + fraction * step.dt;
      timer_.planes([&] { right_hand_side_.terms().form_products(); });
      forcing_.prepare_stage(fraction);
    }
    timer_.columns([&] { column_sweep(step, stage); });
  }
  if (factor_cache_) factor_cache_->end_step(step.dt);

  std::vector<FieldError> errors = error_estimator_.take_errors();
  if (!auxiliary_ && !start_) estimate_errors_from_changes(scheme_.stages.size(), errors);
  if (start_ && model_.watches_changes())
    timer_.columns([&] { error_estimator_.find_changes(start_->store(), errors); });
  return errors;
}

template <Real T>
void RungeKuttaIntegrator<T>::column_sweep(const StepAttempt& step, std::size_t stage) {
  const bool first = stage == 0;
  const bool last = stage + 1 == scheme_.stages.size();
  const bool sends_inputs = !last || step.may_send_next_inputs;
  const bool updates_into_inputs = right_hand_side_.fusion().updates_into_inputs;
  TermEvaluator<T>& terms = right_hand_side_.terms();
  right_hand_side_.choose_phase_shift(last ? step.number + 1 : step.number,
                                      last ? kShiftOfFirstStage : scheme_.stages[stage + 1].shift);

  const auto update = [&](const BlockFields<T>& tile) {
    const ModeBlock<T>& block = tile.block;
    const ColumnView<T> value =
        !first && stage_value_ ? block_view(*stage_value_, block) : tile.state;
    const ColumnView<T> tendency = right_hand_side_.tendency(tile, value);

    // The next stage's value lies in scratch space, after the tendency, unless it is needed later.
    ColumnView<T> next = tendency.from_field(model_.equations.components);
    if (!last && stage_value_) next = block_view(*stage_value_, block);
    if (!last && updates_into_inputs) next = tile.leaving;

    if (first && start_) start_->save(tile);
    update_fields(step, stage, tile, tendency, next);
    forcing_.read_stage_value(block, next);
    if (sends_inputs) terms.write_inputs(tile, next);
    if (!last) return;

    // The last update has replaced the tendency; see Scheme::needs_auxiliary.
    if (compares_with_euler()) compare_with_euler(step, tile, tendency, next);
    error_estimator_.add_block(tile, tendency);
  };
  const auto end_column = [&](const ColumnGroup<T>& column) {
    if (!last) return;
    error_estimator_.end_column(column);
    averager_.add_column(column);
  };
  terms.receive_products(update, end_column, stores_used_in(stage), sends_inputs);
}

template <Real T>
SweepArrays<T> RungeKuttaIntegrator<T>::stores_used_in(std::size_t stage) const {
  const bool last = stage + 1 == scheme_.stages.size();
  SweepArrays<T> uses{.changes = true};
  if (tabulated_) uses.stores = tabulated_->stores();
  if (auxiliary_) uses.stores.push_back(auxiliary_.get());
  if (stage_value_) uses.stores.push_back(stage_value_.get());
  if (start_ && (stage == 0 || (last && compares_with_euler())))
    uses.stores.push_back(&start_->store());
  return uses;
}

/// Applies the stage's formula to each field, which updates the state and sets `next`.
template <Real T>
void RungeKuttaIntegrator<T>::update_fields(const StepAttempt& step, std::size_t number,
                                            const BlockFields<T>& tile, ColumnView<T> tendency,
                                            ColumnView<T> next) const {
  const KernelFusion& fusion = right_hand_side_.fusion();
  const ColumnView<T> auxiliary = auxiliary_ ? block_view(*auxiliary_, tile.block) : tile.state;
  if (tabulated_) return tabulated_->update(number, tile, tendency, auxiliary, next);
  const Stage& stage = scheme_.stages[number];
  const double interval = step.dt * stage.factor_interval;
  int field_number = 0;
  for (const Field& field : model_.equations.fields) {
    const int c = field.first;
    const ModeBlock<T> block =
        factor_cache_ ? factor_cache_->with_tables(tile.block, field_number++) : tile.block;
    std::optional<MergedTerms<T>> merged;
    if (c == 0 && fusion.merged_terms > 0) {
      merged = {tile.arriving, fusion.only_advection ? ColumnView<T>{} : tendency,
                model_.equations.merged_flow->viscosity, static_cast<T>(interval)};
    }
    const IntegratingFactor<T> factors =
        factor_cache_ ? factor_cache_->factors(block, field, interval, step.number, number)
        : merged && fusion.computes_exponents
            ? IntegratingFactor<T>::untabulated(step.number)
            : IntegratingFactor<T>::of(model_, block, field, interval, step.number);
    stage.update.in<T>()(
        block,
        {static_cast<T>(step.dt), field.components, factors, tendency.from_field(c),
         tile.state.from_field(c), auxiliary.from_field(c), next.from_field(c),
         factor_cache_ ? factor_cache_->weights(number) : exec::WeightTables{}},
        merged ? &*merged : nullptr);
  }
}

/// Replaces `change`, the last stage's dt N, by the distance of the new state from one Euler step
/// with that N. `new_state` is a copy of the state, which serves as scratch and is then restored.
template <Real T>
void RungeKuttaIntegrator<T>::compare_with_euler(const StepAttempt& step,
                                                 const BlockFields<T>& tile, ColumnView<T> change,
                                                 ColumnView<T> new_state) const {
  const ModeBlock<T>& block = tile.block;
  const int all = model_.equations.components;
  const ColumnView<T> scratch = new_state;
  copy_modes(block, all, block_view(start_.value().store(), block), scratch);
  tabulated_ ? tabulated_->propagate(tile, scratch)
             : apply_integrating_factor(model_, block, step.dt, step.number, scratch);
  combine<T>(block, all, scratch, {1, tile.state}, {-1, scratch});
  combine<T>(block, all, change, {1, scratch}, {-1, change});
  copy_modes(block, all, tile.state, new_state);
}

template <Real T>
AcceptedStep RungeKuttaIntegrator<T>::accept_step(const StepAttempt& step) {
  if (step.may_send_next_inputs) right_hand_side_.mark_first_inputs_sent();
  const double excess_injection = forcing_.end_step();
  return {.spectral_averages = averager_.take_means(), .excess_injection = excess_injection};
}

template <Real T>
void RungeKuttaIntegrator<T>::reject_step() {
  if (!start_) throw std::logic_error("a step can be rejected only if the model has an accuracy");
  averager_.take_sums();  // discards the sums of the rejected state
  timer_.columns([&] { start_->restore(); });
}

template class RungeKuttaIntegrator<float>;
template class RungeKuttaIntegrator<double>;

}  // namespace whorl::solvers
