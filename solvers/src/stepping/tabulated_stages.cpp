#include "solvers/src/stepping/tabulated_stages.hpp"

#include <algorithm>

#include "solvers/src/propagators/white_noise.hpp"
#include "solvers/src/runtime/terms.hpp"

namespace whorl::solvers {
namespace {

using Matrix = Assignment::Matrix;
using Formula = std::vector<Assignment>;

/// The numbers of the views. The last two are scratch.
enum View : int { kState, kTendency, kAuxiliary, kNext, kResponse, kFirst, kSecond };

constexpr bool kSet = false;
constexpr bool kAdd = true;

Assignment copy_of(View to, View from, double factor = 1) {
  return {to, kSet, factor, Matrix::identity, from};
}
Assignment added(View to, View from, double factor = 1) {
  return {to, kAdd, factor, Matrix::identity, from};
}
Assignment carried(View to, View from, int interval = 0) {
  return {to, kSet, 1, Matrix::exponential, from, interval};
}

/// Follows the sum of the last stage; see finish_fourth_order().
Formula ending_with(Assignment last) {
  return {last, copy_of(kTendency, kState), added(kTendency, kAuxiliary, -1),
          copy_of(kNext, kState)};
}

std::vector<Formula> exponential_differencing(double dt) {
  return {{carried(kNext, kState),
           {kNext, kAdd, dt / 2, Matrix::phi, kTendency},
           copy_of(kAuxiliary, kTendency)},
          {carried(kFirst, kState),
           {kNext, kSet, dt / 2, Matrix::phi, kTendency},
           added(kNext, kFirst),
           carried(kState, kFirst),
           {kState, kAdd, dt, Matrix::first_weight, kAuxiliary},
           {kState, kAdd, dt, Matrix::middle_weight, kTendency},
           {kSecond, kSet, dt / 2, Matrix::phi, kAuxiliary},
           added(kFirst, kSecond),
           carried(kAuxiliary, kFirst),
           added(kAuxiliary, kSecond, -1)},
          {{kAuxiliary, kAdd, dt, Matrix::phi, kTendency},
           {kState, kAdd, dt, Matrix::middle_weight, kTendency},
           copy_of(kNext, kAuxiliary)},
          ending_with({kState, kAdd, dt, Matrix::last_weight, kTendency})};
}

/// Appends to = exp(L t) (from + factor N). A negative interval means that t is zero.
void append_carried_sum(Formula& formula, View to, View from, double factor, int interval = 0) {
  formula.insert(formula.end(),
                 {copy_of(kFirst, from), added(kFirst, kTendency, factor),
                  interval < 0 ? copy_of(to, kFirst) : carried(to, kFirst, interval)});
}

std::vector<Formula> classical_runge_kutta(double dt) {
  std::vector<Formula> stages{{},
                              {added(kAuxiliary, kTendency, dt / 3), carried(kNext, kState),
                               added(kNext, kTendency, dt / 2)},
                              {carried(kSecond, kState)},
                              ending_with(added(kState, kTendency, dt / 6))};
  append_carried_sum(stages[0], kAuxiliary, kState, dt / 6);
  append_carried_sum(stages[0], kNext, kState, dt / 2);
  append_carried_sum(stages[2], kNext, kSecond, dt);
  append_carried_sum(stages[2], kState, kAuxiliary, dt / 3);
  stages[2].push_back(copy_of(kAuxiliary, kNext));
  return stages;
}

std::vector<Formula> low_storage_stages(const Scheme& scheme, const TableRequest& request,
                                        double dt) {
  std::vector<Formula> stages;
  for (const Stage& stage : scheme.stages) {
    const auto found = std::ranges::find(request.intervals, stage.factor_interval);
    const int interval =
        found == request.intervals.end() ? -1 : static_cast<int>(found - request.intervals.begin());
    const bool is_last = &stage == &scheme.stages.back();
    Formula& formula = stages.emplace_back();
    if (!is_last) append_carried_sum(formula, kNext, kState, dt * stage.lead, interval);
    append_carried_sum(formula, kState, kState, dt * stage.weight, interval);
    if (!is_last) continue;
    append_carried_sum(formula, kTendency, kTendency, 0, interval);
    formula.insert(formula.end(), {copy_of(kTendency, kTendency, dt), copy_of(kNext, kState)});
  }
  return stages;
}

TableRequest request_for(const Model& model) {
  if (model.equations.is_linear()) return {{1}};
  const Scheme& scheme = find_scheme(model.time_scheme.name);
  if (scheme.needs_auxiliary) return {{0.5}, scheme.name == "etdrk4"};
  TableRequest request{{1}};
  for (const Stage& stage : scheme.stages) {
    if (stage.factor_interval > 0 && stage.factor_interval < 1)
      request.intervals.push_back(stage.factor_interval);
  }
  return request;
}

std::vector<Formula> stage_formulas(const Model& model, double dt) {
  if (model.equations.is_linear()) return {{carried(kFirst, kState), copy_of(kState, kFirst)}};
  const Scheme& scheme = find_scheme(model.time_scheme.name);
  const TableRequest request = request_for(model);
  if (request.has_weights) return exponential_differencing(dt);
  return scheme.needs_auxiliary ? classical_runge_kutta(dt)
                                : low_storage_stages(scheme, request, dt);
}

/// These follow the stages' own formulas. In stages 0 and 2, the view kFirst holds a new response
/// to the noise over the tables' first interval.
std::vector<Formula> noise_formulas(const Model& model) {
  if (model.equations.is_linear()) return {{added(kState, kFirst)}};
  const Assignment into_next = added(kNext, kResponse);
  return {
      {copy_of(kResponse, kFirst), into_next},
      {into_next},
      {{kFirst, kAdd, 1, Matrix::exponential, kResponse}, copy_of(kResponse, kFirst), into_next},
      {added(kState, kResponse), into_next}};
}

}  // namespace

int tabulated_components(const Model& model) {
  if (model.equations.linear_groups.empty()) return 0;
  const TableLayout layout(model, request_for(model));
  return layout.operator_fields + layout.result_fields +
         (model.equations.has_noise() ? model.equations.components : 0);
}

template <Real T>
TabulatedStages<T>::TabulatedStages(Workspace<T>& workspace)
    : workspace_(workspace), model_(workspace.model), tables_(workspace, request_for(model_)) {
  propagating_terms_ = tables_.terms_of(Formula{carried(kFirst, kNext), copy_of(kNext, kFirst)});
  if (!model_.equations.has_noise()) return;
  response_ = workspace.allocate(model_.equations.components);
  clearing_terms_ = tables_.terms_of(Formula{copy_of(kSecond, kState, 0)});
  correlating_terms_ = tables_.terms_of(Formula{{kFirst, kSet, 1, Matrix::noise, kSecond}});
  for (const Formula& formula : noise_formulas(model_))
    noise_terms_.push_back(tables_.terms_of(formula));
}

template <Real T>
void TabulatedStages<T>::begin_step(Index step, double dt) {
  dither_ = IntegratingFactor<T>::untabulated(step).dither;
  step_key_ = derive_noise_key(derive_noise_key(derive_noise_key(model_.seed, 0),
                                                static_cast<Index>(model_.equations.noise_stream)),
                               step);
  if (!tables_.prepare(dt)) return;
  stage_terms_.clear();
  for (const Formula& formula : stage_formulas(model_, dt))
    stage_terms_.push_back(tables_.terms_of(formula));
}

template <Real T>
std::vector<const fft::ModeStore<T>*> TabulatedStages<T>::stores() const {
  if (response_) return {&tables_.store(), response_.get()};
  return {&tables_.store()};
}

template <Real T>
TermViews<T> TabulatedStages<T>::views_of(const BlockFields<T>& tile, ColumnView<T> tendency,
                                          ColumnView<T> auxiliary, ColumnView<T> next) const {
  const int all = model_.equations.components;
  const ColumnView<T> scratch = workspace_.scratch(tile.thread);
  return {tile.state,
          tendency,
          auxiliary,
          next,
          response_ ? block_view(*response_, tile.block) : tile.state,
          scratch.from_field(2 * all),
          scratch.from_field(3 * all)};
}

template <Real T>
void TabulatedStages<T>::update(std::size_t stage, const BlockFields<T>& tile,
                                ColumnView<T> tendency, ColumnView<T> auxiliary,
                                ColumnView<T> next) const {
  const TermViews<T> views = views_of(tile, tendency, auxiliary, next);
  tables_.apply(tile.block, stage_terms_[stage], views, dither_);
  if (!response_) return;
  if (stage % 2 == 0) draw_noise(stage, tile.block, views);
  tables_.apply(tile.block, noise_terms_[stage], views, dither_);
}

template <Real T>
void TabulatedStages<T>::draw_noise(std::size_t stage, const ModeBlock<T>& block,
                                    const TermViews<T>& views) const {
  tables_.apply(block, clearing_terms_, views, 0);
  const std::uint64_t key = derive_noise_key(step_key_, static_cast<Index>(stage));
  for (const LinearGroup& group : model_.equations.linear_groups) {
    for (std::size_t m = 0; m < group.members.size() && group.has_noise(); ++m) {
      for (const int c : group.members[m])
        draw_white_noise(workspace_.wavenumbers, block, model_.domain.grid,
                         model_.equations.parities[c], derive_noise_key(key, c),
                         views[kSecond].from_field(c));
    }
  }
  tables_.apply(block, correlating_terms_, views, 0);
  constrain(model_, block, views[kFirst]);
}

template <Real T>
void TabulatedStages<T>::propagate(const BlockFields<T>& tile, ColumnView<T> modes) const {
  tables_.apply(tile.block, propagating_terms_, views_of(tile, modes, modes, modes), dither_);
}

template class TabulatedStages<float>;
template class TabulatedStages<double>;

}  // namespace whorl::solvers
