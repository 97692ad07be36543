#include "solvers/src/diagnostics/field_evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/src/diagnostics/compiled_expression.hpp"
#include "solvers/src/diagnostics/expression_kernels.hpp"
#include "solvers/src/loops/mode_loops.hpp"
#include "solvers/src/runtime/parities.hpp"
#include "solvers/src/runtime/phase_shift.hpp"
#include "solvers/src/runtime/term_evaluator.hpp"

namespace whorl::solvers {
namespace {

/// A typed term stays in the list, so that the products keep their numbers, but adds nothing.
std::vector<NonlinearTerm> without_typed_terms(const Equations& equations) {
  std::vector<NonlinearTerm> terms = equations.nonlinear_terms;
  for (NonlinearTerm& term : terms) {
    if (term.is_typed)
      term.add_tendency =
          ModeLoop([](const auto& /*block*/, auto /*products*/, auto /*tendency*/) {});
  }
  return terms;
}

}  // namespace

template <Real T>
void FieldEvaluator<T>::send(const Observable& observable, const ForcingTerm<T>& forcing) {
  if (observable.compiled) return send_expression(observable.compiled, forcing);
  first_ = 0;
  transforms_ = observable.transforms;
  finish_ = observable.finish;
  release();
  const std::vector<Parity> parities = input_parities({&observable, 1}, workspace_.model.domain);
  // Modes that miss the conditions at a wall jump there, and so does their mirror image.
  if (!finish_ && !axis_unmet_by_lift(observable.source.walls)) parities_ = parities;
  if (observable.sees_tendency())
    return add_of_tendency(observable, forcing, *workspace_.allocate(transforms_), 0, true);
  lift_ = observable.lift;
  workspace_.sweep({.to_points = transforms_, .exact = true, .parities = parities},
                   [&](const BlockFields<T>& tile) {
                     observable.compute.in<T>()(tile.block.of(observable.source.parity()),
                                                tile.state.from_field(observable.source.first),
                                                tile.leaving);
                   });
}

template <Real T>
void FieldEvaluator<T>::send_expression(const std::shared_ptr<const CompiledExpression>& compiled,
                                        const ForcingTerm<T>& forcing) {
  first_ = 0;
  finish_.reset();
  release();
  prepare(*compiled, {}, forcing);
  compiled_ = compiled;
  results_ = compiled->at_points.value().results;
  transforms_ = expressions_.send(*compiled_);
}

// The observable is linear in the tendency, so it is summed over parts of the tendency in turn. The
// pipeline then needs room for no more fields than a stage has. The sum goes to the store, from the
// field `first` on, and is then sent if `sends` is set.
template <Real T>
void FieldEvaluator<T>::add_of_tendency(const Observable& observable, const ForcingTerm<T>& forcing,
                                        const fft::ModeStore<T>& store, int first, bool sends) {
  const Model& model = workspace_.model;
  const int count = observable.transforms;
  const auto sum = [&](const ModeBlock<T>& block) {
    return block_view(store, block).from_field(first);
  };
  const SweepArrays<T> uses{{&store}, true};
  const auto add_part = [&](const BlockFields<T>& tile, ColumnView<T> tendency) {
    const ColumnView<T> part = tendency.from_field(model.equations.components);
    observable.compute.in<T>()(tile.block.of(observable.source.parity()),
                               tendency.from_field(observable.source.first), part);
    add_modes(tile.block, count, part, sum(tile.block));
  };
  // The expression of a pressure has the typed forces already; see wall_pressure.hpp.
  const bool has_typed = !observable.compiled;
  const bool has_forcing =
      has_typed || model.equations.forcing.value_or(Forcing{}).prescribed.formulas.empty();
  evaluate_terms<T>(
      workspace_,
      has_typed ? model.equations.nonlinear_terms : without_typed_terms(model.equations), add_part,
      uses);
  evaluate_terms<T>(workspace_, observable.omitted_gradients, add_part, uses);
  const std::vector<Parity> parities = input_parities({&observable, 1}, model.domain);
  workspace_.sweep(
      {.to_points = sends ? count : 0, .exact = true, .parities = parities},
      [&](const BlockFields<T>& tile) {
        const ColumnView<T> tendency = workspace_.zeros(tile.thread);
        add_couplings(model, tile.block, tile.state, tendency);
        if (const std::optional<ModeLoop>& linear = model.equations.extra_linear_terms;
            linear && has_typed)
          linear->in<T>()(tile.block, tile.state, tendency);
        if (has_forcing) forcing.add_to(tile.block, tendency);
        add_part(tile, tendency);
        if (sends) copy_modes(tile.block, count, sum(tile.block), tile.leaving);
      },
      uses);
}

/// Stores the retained modes of a scalar observable that is completed at the grid points.
template <Real T>
void FieldEvaluator<T>::store_finished(const Observable& observable, const fft::ModeStore<T>& store,
                                       int first) {
  TermEvaluator<T> evaluator(
      workspace_, {{&observable, 1}, {NonlinearTerm{Field{}, 1, observable.finish.value(), {}}}});
  evaluator.send_inputs();
  evaluator.form_products();
  evaluator.receive_products(
      [&](const BlockFields<T>& tile) {
        copy_modes(tile.block, 1, tile.arriving, block_view(store, tile.block).from_field(first));
      },
      [](const ColumnGroup<T>& /*column*/) {}, {{&store}, true});
}

template <Real T>
void FieldEvaluator<T>::prepare(const CompiledExpression& compiled, std::span<const double> given,
                                const ForcingTerm<T>& forcing) {
  const auto store_observable = [&](const Observable& of, const fft::ModeStore<T>& store,
                                    int first) {
    if (of.sees_tendency()) return add_of_tendency(of, forcing, store, first, false);
    if (of.finish) return store_finished(of, store, first);
    const auto store_block = [&](const BlockFields<T>& tile) {
      of.compute.in<T>()(tile.block.of(of.source.parity()), tile.state.from_field(of.source.first),
                         block_view(store, tile.block).from_field(first));
    };
    workspace_.sweep({}, store_block, {{&store}, true});
  };
  expressions_.prepare(compiled, given, store_observable);
}

template <Real T>
std::vector<double> FieldEvaluator<T>::numbers(const CompiledExpression& compiled,
                                               std::span<const double> given,
                                               const ForcingTerm<T>& forcing) {
  prepare(compiled, given, forcing);
  return expressions_.numbers(compiled);
}

template <Real T>
void FieldEvaluator<T>::visit_modes(
    const CompiledExpression& compiled, const ForcingTerm<T>& forcing,
    const typename ExpressionEvaluator<T>::ModeVisitor& visit_block) {
  prepare(compiled, {}, forcing);
  expressions_.visit_modes(compiled, visit_block);
}

template <Real T>
void FieldEvaluator<T>::send_increment(const Field& field, int axis, Index cells) {
  first_ = 0;
  transforms_ = field.components;
  finish_.reset();
  release();
  std::array<double, 3> distance{};
  distance[axis] = static_cast<double>(cells);
  const PhaseShift<T> shift(workspace_.model.domain, distance);
  const std::span<const Parity> parities = workspace_.model.equations.parities;
  workspace_.sweep({.to_points = transforms_,
                    .exact = true,
                    .parities = parities.subspan(field.first, transforms_)},
                   [&](const BlockFields<T>& tile) {
                     shift.increment(tile.block, transforms_, tile.state.from_field(field.first),
                                     tile.leaving);
                   });
}

/// As visit(), for an expression. The function may overwrite the values.
template <Real T>
template <class Function>
void FieldEvaluator<T>::visit_expression(fft::Range planes, const Function& function) {
  workspace_.visit_points(transforms_, planes, [&](const PointFields<T>& run) {
    function(run, expressions_.compute(*compiled_, run));
  });
}

/// Calls `function(tile, values)` for at least the points within `planes`.
template <Real T>
template <class Function>
void FieldEvaluator<T>::visit(fft::Range planes, const Function& function) {
  if (compiled_) {
    return visit_expression(planes, [&](const PointFields<T>& run, Values<T> values) {
      function(run, Values<const T>{values.first, values.stride});
    });
  }
  workspace_.visit_points(first_ + transforms_, planes, [&](const PointFields<T>& run) {
    if (finish_) finish_->in<T>()(run);
    if (!lift_.is_zero())
      add_lift<T>(run, workspace_.model.domain, workspace_.sweeps.point_box(), lift_, run.in.first,
                  run.out.first);
    function(run, finish_ || !lift_.is_zero() ? Values<const T>{run.out.first, run.out.stride}
                                              : run.in.from(first_));
  });
}

template <Real T>
void FieldEvaluator<T>::read(const fft::Box& box, std::span<double> dense) {
  visit(box[workspace_.model.domain.grid.column_axis()],
        [&](const auto& tile, Values<const T> values) {
          workspace_.sweeps.copy_to_host(tile, values, components(), box, dense);
        });
}

template <Real T>
void FieldEvaluator<T>::sample(std::span<const Position> positions, double bound,
                               std::vector<double>& values) {
  if (!interpolator_) interpolator_.emplace(workspace_);
  visit(interpolator_->begin(positions, components(), bound, parities_),
        [&](const auto& tile, Values<const T> at_points) { interpolator_->add(tile, at_points); });
  interpolator_->finish(values);
}

template <Real T>
std::vector<double> FieldEvaluator<T>::values_at(const Observable& observable,
                                                 const ForcingTerm<T>& forcing,
                                                 std::span<const Position> positions) {
  if (const auto& compiled = observable.compiled) {
    return compiled->from_parts.empty() ? sample_expression(compiled, forcing, positions)
                                        : sample_by_parts(*compiled, forcing, positions);
  }
  send(observable, forcing);
  // Only the modes have a parity, and the lift is known at any position.
  const Lift lift = std::exchange(lift_, {});
  const ValueRange found = range({0, observable.components});
  std::vector<double> values;
  sample(positions, std::max(-found.lowest, found.highest), values);
  for (std::size_t i = 0; i < positions.size() && !lift.is_zero(); ++i)
    values[i] += lift(positions[i]);
  return values;
}

// The parts are interpolated one at a time, so that each is rounded relative to its own size.
template <Real T>
std::vector<double> FieldEvaluator<T>::sample_by_parts(const CompiledExpression& compiled,
                                                       const ForcingTerm<T>& forcing,
                                                       std::span<const Position> positions) {
  std::vector<std::vector<double>> parts;
  for (const auto& part : compiled.periodic_parts) {
    parts.push_back(part->at_points
                        ? sample_expression(part, forcing, positions)
                        : std::vector<double>(positions.size(), numbers(*part, {}, forcing)[0]));
  }
  std::vector<expression::Evaluator> formulas = compiled.from_parts;
  std::vector<double> variables(expression::kFirstOtherVariable + parts.size());
  std::vector<double> values;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    std::ranges::copy(workspace_.model.domain.coordinates_at(positions[i]), variables.begin());
    for (std::size_t n = 0; n < parts.size(); ++n)
      variables[expression::kFirstOtherVariable + n] = parts[n][i];
    for (expression::Evaluator& formula : formulas) {
      const double value = formula(variables);
      values.push_back(std::isfinite(value) ? value : NAN);
    }
  }
  return values;
}

// The interpolator adds integers, which cannot carry a NaN. Values that are not finite therefore
// count as zero, and a second interpolation finds the positions that they reach.
template <Real T>
std::vector<double> FieldEvaluator<T>::sample_expression(
    const std::shared_ptr<const CompiledExpression>& compiled, const ForcingTerm<T>& forcing,
    std::span<const Position> positions) {
  send_expression(compiled, forcing);
  Interpolator<T>& interpolator =
      interpolator_ ? *interpolator_ : interpolator_.emplace(workspace_);
  const ValueRange found = range({0, results_});
  const auto interpolate = [&](double bound, bool marks, std::vector<double>& results) {
    // No parities are given, since the mirror image of an expression such as abs(v) has a kink.
    visit_expression(interpolator.begin(positions, results_, bound, {}),
                     [&](const PointFields<T>& run, Values<T> at_points) {
                       if (!found.is_finite())
                         replace_non_finite<T>(run, results_, at_points, marks);
                       interpolator.add(run, {at_points.first, at_points.stride});
                     });
    interpolator.finish(results);
  };
  std::vector<double> values;
  interpolate(std::max(-found.lowest, found.highest), false, values);
  if (found.is_finite()) return values;
  std::vector<double> reached;
  interpolate(1, true, reached);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = reached[i] == 0 ? values[i] : NAN;
  return values;
}

template <Real T>
ValueRange FieldEvaluator<T>::range(fft::Range components) {
  RangeSums& sums =
      range_sums_ ? *range_sums_ : range_sums_.emplace(workspace_.execution_space(), weights_, 1);
  visit(all_planes(), [&](const auto& tile, Values<const T> values) {
    for (auto [c, end] = components; c < end; ++c) sums.add(0, tile, &values[static_cast<int>(c)]);
  });
  const double points = workspace_.model.domain.grid.total_points();
  return sums.take(workspace_.communicator, points * static_cast<double>(components.size()))
      .front();
}

template <Real T>
std::vector<Moments> FieldEvaluator<T>::moments(std::span<const fft::Range> components) {
  const Index pools = std::ssize(components);
  MomentSums& sums =
      moment_sums_.try_emplace(pools, workspace_.execution_space(), weights_, pools).first->second;
  visit(all_planes(), [&](const auto& tile, Values<const T> values) {
    for (Index pool = 0; pool < pools; ++pool) {
      for (auto [c, end] = components[pool]; c < end; ++c)
        sums.add(pool, tile, &values[static_cast<int>(c)]);
    }
  });
  std::vector<double> counts;
  for (const fft::Range pool : components)
    counts.push_back(workspace_.model.domain.grid.total_points() *
                     static_cast<double>(pool.size()));
  return sums.take(workspace_.communicator, counts);
}

template <Real T>
std::vector<std::int64_t> FieldEvaluator<T>::count(fft::Range components,
                                                   const std::vector<double>& edges) {
  Histogram histogram(workspace_.execution_space(), weights_, edges);
  visit(all_planes(), [&](const auto& tile, Values<const T> values) {
    for (auto [c, end] = components; c < end; ++c)
      histogram.add(tile, &values[static_cast<int>(c)]);
  });
  return histogram.take(workspace_.communicator);
}

template <Real T>
std::vector<std::int64_t> FieldEvaluator<T>::count_pairs(const std::vector<double>& first_edges,
                                                         const std::vector<double>& second_edges) {
  JointHistogram histogram(workspace_.execution_space(), weights_, first_edges, second_edges);
  visit_expression(all_planes(), [&](const PointFields<T>& run, Values<T> values) {
    histogram.add<T>(run, values);
  });
  return histogram.take(workspace_.communicator);
}

template class FieldEvaluator<float>;
template class FieldEvaluator<double>;

}  // namespace whorl::solvers
