#include "solvers/src/stepping/imex_integrator.hpp"

#include <stdexcept>

#include "solvers/src/chebyshev/quads.hpp"

namespace whorl::solvers {
namespace {

namespace ark3 {

constexpr int kStages = 4;
using Weights = std::array<double, kStages>;

constexpr double kDiagonal = 1767732205903.0 / 4055673282236;
constexpr Weights kTimes{0, 2 * kDiagonal, 0.6, 1};
constexpr std::array<Weights, kStages> kExplicit{
    {{},
     {2 * kDiagonal},
     {5535828885825.0 / 10492691773637, 788022342437.0 / 10882634858940},
     {6485989280629.0 / 16251701735622, -4246266847089.0 / 9704473918619,
      10755448449292.0 / 10357097424841}}};
/// The last row also has the weights of the result, for both parts.
constexpr std::array<Weights, kStages> kImplicit{
    {{},
     {kDiagonal, kDiagonal},
     {2746238789719.0 / 10658868560708, -640167445237.0 / 6845629431997, kDiagonal},
     {1471266399579.0 / 7840856788654, -4482444167858.0 / 7529755066697,
      11266239266428.0 / 11593286722821, kDiagonal}}};
/// The weights of the result minus those of a solution of second order. They estimate the error of
/// a step as 0.015 |z|^3 for a wave and 0.06 |z|^3 for a decay, where z is the rate times dt. The
/// published weights have the same first factor, but a tenth of the second, which is below the true
/// error from z = 0.25 on.
constexpr Weights kError{-0.2188343482369584, -0.32422358422331915, 0.651053801918579,
                         -0.10799586945830139};

}  // namespace ark3

/// The sums that are stored for each unknown. Those of the stages 2 and 3 come first.
constexpr int kLastChange = 2;
constexpr int kErrorSum = 3;
constexpr int kStoredSums = 4;

int count_unknowns(const Model& model) {
  int unknowns = 0;
  for (const auto& column : model.equations.columns) unknowns += column->unknowns();
  return unknowns;
}

/// One stage of one field in one lane group. All sums are rows; see ColumnEquations.
class ImexStage {
 public:
  ImexStage(const ColumnEquations& equations, const LaneGroup& group, Index modes, double dt)
      : equations_(equations),
        group_(group),
        modes_(modes),
        dt_(dt),
        unknowns_(equations.unknowns_in(group)),
        explicit_(unknowns_, modes),
        implicit_(unknowns_, modes),
        rows_(unknowns_, modes) {}

  /// Replaces a stage's value by the next one's. After the last stage that is the new state, and
  /// the tendency is replaced by the estimated error.
  void advance(int stage, int components, Rows value, Rows tendency, Rows sums) const {
    using namespace ark3;
    equations_.rows_of(group_, tendency, explicit_.view());
    equations_.diffusion_of(group_, value, implicit_.view());
    const bool is_first = stage == 0;
    if (is_first) equations_.rows_of(group_, value, rows_.view());
    const auto sum = [&](int which) { return Rows{sums.field(which), kStoredSums * sums.stride}; };

    const double weight = kImplicit.back()[stage];
    const double error = kError[stage];
    const double keep = is_first ? 0 : 1;
    const auto earlier = [&](int which) { return is_first ? rows_.view() : sum(which); };
    accumulate(sum(kLastChange), keep, earlier(kLastChange), weight - kExplicit.back()[stage], 0);
    accumulate(sum(kErrorSum), keep, earlier(kErrorSum), error, error);
    for (int later = kStages - 1; later > stage; --later) {
      accumulate(later == stage + 1 ? rows_.view() : sum(later - 2), 1, earlier(later - 2),
                 kExplicit[later][stage], kImplicit[later][stage]);
    }
    if (stage + 1 < kStages) return solve(ColumnEquations::Result::field, rows_.view(), value);

    solve(ColumnEquations::Result::change, sum(kLastChange), tendency);
    equations_.rows_of(group_, tendency, rows_.view());
    add_change(components, 2, tendency, value);
    solve(ColumnEquations::Result::change, rows_.view(), tendency);
    add_change(components, -1, tendency, value);
    // The solve keeps the modes that diffuse fast from dominating the estimate.
    solve(ColumnEquations::Result::change, sum(kErrorSum), tendency);
  }

 private:
  /// to = keep from + dt (of_explicit explicit rows + of_implicit implicit rows)
  void accumulate(Rows to, double keep, Rows from, double of_explicit, double of_implicit) const {
    fft::vectorized([=, unknowns = unknowns_, modes = modes_, e = explicit_.view(),
                     i = implicit_.view(), a = dt_ * of_explicit, b = dt_ * of_implicit] {
      for (int n = 0; n < unknowns; ++n) {
        Quad* const out = quads(*to.field(n));
        const std::array in{from.field(n), e.field(n), i.field(n)};
        for (Index q = 0; q < modes * kRowQuads; ++q)
          out[q] = keep * quads(*in[0])[q] + (a * quads(*in[1])[q] + b * quads(*in[2])[q]);
      }
    });
  }

  void add_change(int components, double factor, Rows change, Rows value) const {
    fft::vectorized([=, modes = modes_] {
      for (int c = 0; c < components; ++c) {
        for (Index q = 0; q < modes * kRowQuads; ++q)
          quads(*value.field(c))[q] += factor * quads(*change.field(c))[q];
      }
    });
  }

  void solve(ColumnEquations::Result result, Rows rows, Rows values) const {
    equations_.solve(group_, ark3::kDiagonal * dt_, result, rows, values);
  }

  const ColumnEquations& equations_;
  const LaneGroup& group_;
  Index modes_;
  double dt_;
  int unknowns_;
  RowScratch explicit_, implicit_, rows_;
};

}  // namespace

template <Real T>
IntegratorTraits ImexIntegrator<T>::traits(const Model& model) {
  return {.state_arrays = model.time_scheme.accuracy ? 2 : 1,
          .other_components = kStoredSums * count_unknowns(model),
          .stages = ark3::kStages,
          .nodes = {0, ark3::kTimes[2], ark3::kTimes[1], 1},
          .error_order = find_scheme(model.time_scheme.name).error_order,
          .stability_limit = find_scheme(model.time_scheme.name).stability_limit,
          .needs_first_products = !model.equations.nonlinear_terms.empty()};
}

template <Real T>
ImexIntegrator<T>::ImexIntegrator(const StepResources<T>& resources)
    : workspace_(resources.workspace),
      model_(workspace_.model),
      right_hand_side_(resources.right_hand_side),
      averager_(resources.averager),
      timer_(resources.timer),
      error_estimator_(workspace_),
      sums_(workspace_.allocate(kStoredSums * count_unknowns(model_))) {
  if (model_.time_scheme.accuracy) start_.emplace(workspace_);
}

template <Real T>
std::vector<FieldError> ImexIntegrator<T>::try_step(const StepAttempt& step) {
  for (int stage = 0; stage < ark3::kStages; ++stage) {
    // The first stage's plane sweep has already run, to find the timestep limits.
    if (stage > 0) {
      workspace_.context.time = step.time + ark3::kTimes.at(stage) * step.dt;
      timer_.planes([&] { right_hand_side_.terms().form_products(); });
    }
    timer_.columns([&] { column_sweep(step, stage); });
  }
  std::vector<FieldError> errors = error_estimator_.take_errors();
  if (start_ && model_.watches_changes())
    timer_.columns([&] { error_estimator_.find_changes(start_->store(), errors); });
  return errors;
}

template <Real T>
void ImexIntegrator<T>::column_sweep(const StepAttempt& step, int stage) {
  const bool last = stage + 1 == ark3::kStages;
  const bool sends_inputs = !last || step.may_send_next_inputs;
  const int components = model_.equations.components;
  TermEvaluator<T>& terms = right_hand_side_.terms();
  const auto update = [&](const BlockFields<T>& tile) {
    const ColumnView<T> tendency = terms.tendency(tile);
    add_couplings(model_, tile.block, tile.state, tendency);
    if (stage == 0 && start_) start_->save(tile);
    update_fields(step.dt, stage, tile, tendency);
    if (sends_inputs) terms.write_inputs(tile, tile.state);
    if (!last) return;
    copy_modes(tile.block, components, tile.state, tendency.from_field(components));
    error_estimator_.add_block(tile, tendency);
  };
  const auto end_column = [&](const ColumnGroup<T>& column) {
    if (!last) return;
    error_estimator_.end_column(column);
    averager_.add_column(column);
  };
  SweepArrays<T> uses{{sums_.get()}, true};
  if (stage == 0 && start_) uses.stores.push_back(&start_->store());
  terms.receive_products(update, end_column, uses, sends_inputs);
}

template <Real T>
void ImexIntegrator<T>::update_fields(double dt, int stage, const BlockFields<T>& tile,
                                      ColumnView<T> tendency) const {
  const ChebyshevAxis across = model_.domain.chebyshev().value();
  const Index modes = across.modes;
  for_each_lane_group(across, tile.block, [&](const LaneGroup& group) {
    ColumnView<T> stored = block_view(*sums_, tile.block);
    for (std::size_t n = 0; n < model_.equations.fields.size(); ++n) {
      const Field& field = model_.equations.fields[n];
      const ColumnEquations& equations = *model_.equations.columns[n];
      const GroupView<T> value(tile.state.from_field(field.first), field.components, modes, group);
      const GroupView<T> rate(tendency.from_field(field.first), field.components, modes, group);
      const GroupView<T> sums(stored, kStoredSums * equations.unknowns_in(group), modes, group);
      ImexStage(equations, group, modes, dt)
          .advance(stage, field.components, value.rows(), rate.rows(), sums.rows());
      value.write_back();
      (stage + 1 == ark3::kStages ? rate : sums).write_back();
      stored = stored.from_field(kStoredSums * equations.unknowns());
    }
  });
}

template <Real T>
AcceptedStep ImexIntegrator<T>::accept_step(const StepAttempt& step) {
  if (step.may_send_next_inputs) right_hand_side_.mark_first_inputs_sent();
  return {.spectral_averages = averager_.take_means()};
}

template <Real T>
void ImexIntegrator<T>::reject_step() {
  if (!start_) throw std::logic_error("a step can be rejected only if the model has an accuracy");
  averager_.take_sums();  // discards the sums of the rejected state
  timer_.columns([&] { start_->restore(); });
}

template class ImexIntegrator<float>;
template class ImexIntegrator<double>;

}  // namespace whorl::solvers
