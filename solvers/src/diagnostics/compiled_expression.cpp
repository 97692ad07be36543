#include "solvers/src/diagnostics/compiled_expression.hpp"

#include <algorithm>
#include <map>

#include "solvers/src/chebyshev/column_means.hpp"
#include "solvers/src/diagnostics/expression_kernels.hpp"
#include "solvers/src/symbolic/point_programs.hpp"

namespace whorl::solvers {
namespace {

class SweepPlanner {
 public:
  SweepPlanner(WallSymmetry& walls, const Model& model, int most_inputs,
               CompiledExpression& compiled)
      : walls_(walls),
        graph_(walls.graph),
        model_(model),
        most_inputs_(most_inputs),
        compiled_(compiled) {}

  void add_intermediates(const std::vector<Intermediate>& needed) {
    using Kind = Intermediate::Kind;
    int stages = 0;
    for (const Intermediate& next : needed) {
      stages = std::max(stages, next.stage + 1);
      if (next.kind == Kind::observable)
        compiled_.observables.push_back({next.name, compiled_.stored});
      if (next.kind != Kind::observable && next.kind != Kind::product) continue;
      for (const Node field : next.results) places_[graph_[field].index] = compiled_.stored++;
    }
    // Every plan can send a whole evolved field to modes.
    const int most_products =
        std::ranges::max(model_.equations.fields, {}, &Field::components).components;
    for (int stage = 0; stage < stages; ++stage) {
      CompiledExpression::Stage& work = compiled_.stages.emplace_back();
      std::map<Node, int> ranges;
      std::map<Node, int> products;
      for (const Intermediate& next : needed) {
        if (next.stage != stage || next.kind == Kind::observable) continue;
        const int number = graph_[next.results.front()].index;
        if (next.kind == Kind::range) {
          ranges[next.operands.front()] = number;
        } else if (next.kind == Kind::product) {
          products[next.operands.front()] = places_.at(number);
        } else if (next.kind == Kind::integral) {
          const Node form = next.operands.front();
          const Lift weight = as_lift(walls_, next.operands.back()).value();
          work.sums.push_back({forms_of({form}), number,
                               wall_integrals_loop(model_.domain, walls_.of_linear(form), weight)});
        } else {
          work.sums.push_back({forms_of(next.operands), number});
          if (const std::optional<ChebyshevAxis> across = model_.domain.chebyshev())
            work.sums.back().integrals =
                mean_or_covariance_loop(*across, work.sums.back().forms.count);
        }
      }
      work.ranges = share_sweeps(ranges, kMostRanges);
      work.products = share_sweeps(products, most_products);
    }
  }

  LinearForms forms_of(const std::vector<Node>& linear) {
    std::vector<Multiplication> terms;
    for (int n = 0; n < std::ssize(linear); ++n) {
      const Parity parity = walls_.of_linear(linear[n]);
      const expression::Polynomial combination = graph_.linear_combination(linear[n]);
      for (const auto& [monomial, factor] : combination.terms()) {
        const NodeData part = graph_[monomial.front()];
        if (part.kind == NodeData::Kind::field) {
          terms.push_back({n, part.index, Symbol(factor), parity});
        } else {
          terms.push_back({n, graph_[part.operands[0]].index,
                           factor * graph_.symbol_of(monomial.front()), parity});
        }
      }
    }
    return forms_in({0, std::ssize(linear)}, terms);
  }

  PointWork point_work(const std::vector<Node>& roots) {
    const auto medium = [&](int n) { return graph_.variable(kFirstMediumVariable + n); };
    const Domain& domain = model_.domain;
    const bool uses_position = std::ranges::any_of(
        roots, [&](Node root) { return (graph_[root].uses & NodeData::kPosition) != 0; });
    const int coordinates = uses_position ? domain.dimensions() : 0;
    std::map<Node, Node> given;
    int media = 0;
    for (; media < coordinates; ++media) {
      const double origin = domain.origin[media];
      const Node offset = medium(media);
      given[graph_.variable(media)] =
          origin == 0 ? offset : graph_.add(offset, graph_.constant(origin));
    }
    std::vector<expression::Evaluator> uniforms;
    const auto uniform = [&](Node node) { return is_uniform(graph_, node); };
    for (const Node node : graph_.reachable(roots, uniform)) {
      if (!uniform(node) || (graph_[node].uses & NodeData::kOtherVariables) == 0) continue;
      uniforms.emplace_back(graph_, node);
      given[node] = medium(media++);
    }
    const Schedule schedule = make_schedule(walls_, graph_.substitute(roots, given));

    // A plane sweep needs at least one field.
    const int count = std::max(schedule.input_count, 1);
    const int held = std::max(count - most_inputs_, 0);
    std::vector<LinearForms> inputs;
    for (int first = 0; first < held; first += most_inputs_)
      inputs.push_back(forms_in({first, std::min(first + most_inputs_, held)}, schedule.inputs));
    inputs.push_back(forms_in({held, count}, schedule.inputs));
    std::map<Node, Node> moved;
    for (int n = 0; n < count; ++n) {
      const Node place =
          n < held ? medium(media + n) : graph_.variable(kFirstInputVariable + n - held);
      moved[graph_.variable(kFirstInputVariable + n)] = place;
    }
    const auto results = static_cast<int>(roots.size());
    compiled_.transforms = std::max(compiled_.transforms, count - held);
    compiled_.point_scratch = std::max(compiled_.point_scratch, media + held + results);
    const bool adds_origin = uses_position && domain.origin != std::array<double, 3>{};
    return {inputs,
            coordinates,
            uniforms,
            held,
            compile_programs(graph_, graph_.substitute(schedule.results, moved), adds_origin),
            results};
  }

 private:
  static constexpr int kMostRanges = 16;

  /// Takes the terms whose `to` lies in the range.
  LinearForms forms_in(fft::Range range, const std::vector<Multiplication>& terms) {
    const int components = model_.equations.components;
    const auto count = static_cast<int>(range.size());
    std::vector<Multiplication> of_state;
    std::vector<Multiplication> of_store;
    std::vector<Parity> parities(count);
    for (const auto& [to, from, symbol, parity] : terms) {
      if (!range.contains(to)) continue;
      const auto form = static_cast<int>(to - range.begin);
      parities[form] = parity;
      if (from < components) {
        of_state.push_back({form, from, symbol, parity});
      } else {
        of_store.push_back({form, places_.at(from), symbol, parity});
      }
    }
    for (int form = 0; form < count; ++form) {
      if (std::ranges::count(of_state, form, &Multiplication::to) == 0)
        of_state.push_back({form, 0, Symbol()});
    }
    LinearForms forms{
        count, compile_multiplications(graph_, model_.domain, of_state, false), {}, parities};
    if (!of_store.empty())
      forms.of_store = compile_multiplications(graph_, model_.domain, of_store, true);
    return forms;
  }

  /// Roots share a sweep if that takes no more room in the pipeline than the widest of them, or a
  /// time step, does.
  std::vector<CompiledExpression::PointSweep> share_sweeps(const std::map<Node, int>& targets,
                                                           int most_results) {
    const auto count_inputs = [&](const std::vector<Node>& roots) {
      return make_schedule(walls_, roots).input_count;
    };
    int room = std::max(model_.equations.field_counts.most(), model_.equations.components);
    for (const auto& entry : targets) room = std::max(room, count_inputs({entry.first}));
    room = std::min(room, most_inputs_);
    std::vector<std::vector<Node>> groups;
    for (const auto& entry : targets) {
      const auto has_room = [&](std::vector<Node> group) {
        group.push_back(entry.first);
        return std::ssize(group) <= most_results && count_inputs(group) <= room;
      };
      const auto group = std::ranges::find_if(groups, has_room);
      (group != groups.end() ? *group : groups.emplace_back()).push_back(entry.first);
    }
    std::vector<CompiledExpression::PointSweep> sweeps;
    for (const std::vector<Node>& group : groups) {
      sweeps.push_back({point_work(group), {}});
      for (const Node root : group) {
        sweeps.back().targets.push_back(targets.at(root));
        sweeps.back().parities.push_back(walls_.of(root).basis());
      }
    }
    return sweeps;
  }

  WallSymmetry& walls_;
  Graph& graph_;
  const Model& model_;
  int most_inputs_;
  CompiledExpression& compiled_;
  std::map<int, int> places_;  ///< in the store, by the number of a field in the graph
};

void split_at_coordinates(WallSymmetry& walls, Intermediates& intermediates,
                          const std::vector<Node>& roots, const Model& model, int most_inputs,
                          CompiledExpression& compiled) {
  using Goal = CompiledExpression::Goal;
  Graph& graph = walls.graph;
  const auto is_periodic = [&](Node node) {
    return (graph[node].uses & NodeData::kPosition) == 0 &&
           (graph[node].kind != NodeData::Kind::operation || walls.of(node).is_definite());
  };
  if (std::ranges::all_of(roots, is_periodic)) return;
  std::map<Node, Node> parts;
  for (const Node node : graph.reachable(roots, is_periodic)) {
    if (!is_periodic(node) || graph.known(node)) continue;
    const auto number = static_cast<int>(compiled.periodic_parts.size());
    parts[node] = graph.variable(expression::kFirstOtherVariable + number);
    const Goal goal = is_uniform(graph, node) ? Goal::numbers : Goal::points;
    compiled.periodic_parts.push_back(std::make_shared<const CompiledExpression>(
        CompiledExpression::of(walls, intermediates, {node}, goal, model, most_inputs)));
  }
  for (const Node root : graph.substitute(roots, parts))
    compiled.from_parts.emplace_back(graph, root);
}

}  // namespace

CompiledExpression CompiledExpression::of(WallSymmetry& walls, Intermediates& intermediates,
                                          std::vector<Node> roots, Goal goal, const Model& model,
                                          int most_inputs) {
  if (goal == Goal::modes) {
    for (Node& root : roots) root = intermediates.fluctuation_of(root);
  }
  CompiledExpression compiled{.variables = intermediates.variables()};
  SweepPlanner planner(walls, model, most_inputs, compiled);
  planner.add_intermediates(intermediates.needed_by(roots));
  if (goal == Goal::points) {
    compiled.at_points = planner.point_work(roots);
    split_at_coordinates(walls, intermediates, roots, model, most_inputs, compiled);
  }
  for (const Node root : roots) {
    if (goal == Goal::modes) compiled.at_modes.push_back(planner.forms_of({root}));
    if (goal == Goal::numbers) compiled.numbers.emplace_back(walls.graph, root);
  }
  return compiled;
}

void CompiledExpression::reserve_in(Diagnostics& diagnostics) const {
  diagnostics.widest = std::max(diagnostics.widest, transforms);
  diagnostics.output_components = std::max(diagnostics.output_components, stored);
  diagnostics.point_scratch = std::max(diagnostics.point_scratch, point_scratch);
  for (const auto& part : periodic_parts) part->reserve_in(diagnostics);
}

}  // namespace whorl::solvers
