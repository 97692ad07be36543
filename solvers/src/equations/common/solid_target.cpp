// The formula to which a solid holds a field; see solid.hpp.
#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "options/src/expression/evaluator.hpp"
#include "solvers/src/equations/common/solid.hpp"
#include "solvers/src/equations/common/solid_mask.hpp"
#include "solvers/src/symbolic/point_programs.hpp"
#include "solvers/src/symbolic/scope.hpp"

namespace whorl::solvers {
namespace {

/// What the boundary values add to a field's modes. The inputs of the penalty lack it.
Node lift_in(Scope& scope, const Field& field) {
  if (field.lift.is_zero()) return kAbsent;
  const Node whole = scope.translator.translate(field.name).entries.front().re;
  return scope.graph
      .substitute({&whole, 1}, {{scope.graph.field(field.first), scope.graph.constant(0)}})
      .front();
}

/// The penalty's rate is fixed for a step, so the step must follow the solid's acceleration. Its
/// velocity is compared on a lattice at the two ends of the step.
void follow_acceleration(const std::string& key, const Graph& graph, Node component, double cell,
                         Model& model) {
  const auto is_missed_by = [formula = expression::Evaluator(graph, component), cell,
                             domain = model.domain](const TrialStep& step) mutable {
    constexpr int kAlongAxis = 7;
    for (int n = 0; n < std::pow(kAlongAxis, domain.dimensions()); ++n) {
      std::array<double, 4> at{0, 0, 0, step.time};
      for (int axis = 0, rest = n; axis < 3; ++axis, rest /= kAlongAxis)
        at[axis] =
            domain.origin[axis] + domain.length[axis] * (rest % kAlongAxis + 0.5) / kAlongAxis;
      const double before = formula(at);
      at[expression::kTimeVariable] += step.dt;
      if (std::abs(formula(at) - before) * step.dt > cell) return true;
    }
    return false;
  };
  model.timestep_rules.transient_terms.push_back({key, is_missed_by});
}

/// A wall lets nothing through, so a solid that moved into one would pump the fluid back.
void forbid_flow_through_walls(const std::string& key, const Graph& graph, Node component, int axis,
                               Model& model) {
  const Domain& domain = model.domain;
  if (!domain.grid.has_walls(axis) || graph.known(component) == 0) return;
  for (const int side : {0, 1}) {
    const auto crosses = [formula = expression::Evaluator(graph, component), axis,
                          wall = domain.origin[axis] + side * domain.length[axis]](
                             const std::array<double, 3>& point) mutable {
      return std::ranges::any_of(std::array{0.0, 0.0123, 1.23, 123.4}, [&](double time) {
        std::array at{point[0], point[1], point[2], time};
        const double nearby = formula(at);
        at[axis] = wall;
        return std::abs(formula(at)) > 1e-6 * std::abs(nearby);
      });
    };
    model.equations.solid_at_walls.push_back(
        {axis, side, key,
         fmt::format("runs into the {} wall of {}, through which nothing flows; make that axis "
                     "'fourier', and let the solid close the box where it should",
                     side == 0 ? "lower" : "upper", "xyz"[axis]),
         crosses});
  }
}

/// The mask's edge reaches into the fluid, where a formula such as `y > 1 ? 1 : 0` has already
/// switched. Its conditions are therefore decided at the nearest solid point.
Node extended_from_solid(const std::string& key, Graph& graph, Node formula, const Solid& solid,
                         Model& model) {
  const auto is_fixed = [&](Node node) { return (graph[node].uses & ~NodeData::kPosition) == 0; };
  const auto is_condition = [&](Node node) {
    const NodeData data = graph[node];
    return data.kind == NodeData::Kind::operation && expression::may_jump(data.operation) &&
           !data.is(Operation::choose);
  };
  std::map<Node, Node> to_nearest;
  for (int axis = 0; axis < 3; ++axis)
    to_nearest[graph.variable(axis)] = graph.variable(expression::kFirstOtherVariable + axis);

  std::map<Node, Node> media;
  for (const Node part : graph.reachable({&formula, 1}, is_fixed)) {
    if (!is_fixed(part)) continue;
    std::map<Node, Node> conditions;
    for (const Node node : graph.reachable({&part, 1}, is_condition)) {
      if (is_condition(node)) conditions[node] = graph.substitute({&node, 1}, to_nearest).front();
    }
    if (conditions.empty()) continue;
    const auto value = std::make_shared<expression::Evaluator>(
        graph, graph.substitute({&part, 1}, conditions).front());
    Medium medium = with_nearest_solid(
        model.equations.solid, solid.widths, model.domain,
        [value](const std::array<double, 3>& point, const std::array<double, 3>& nearest) {
          std::array<double, expression::kFirstOtherVariable + 3> variables{};
          std::ranges::copy(point, variables.begin());
          std::ranges::copy(nearest, variables.begin() + expression::kFirstOtherVariable);
          return (*value)(variables);
        });
    medium.key = key;
    media[part] = graph.variable(kFirstMediumVariable + model.equations.add_medium(medium));
  }
  return graph.substitute({&formula, 1}, media).front();
}

}  // namespace

PenaltyTarget read_target(const options::Settings& settings, const std::string& key,
                          const Field& field, const Solid& solid, Model& model) {
  if (!settings.has(key)) return {};
  Scope scope(settings, model);
  Graph& graph = scope.graph;
  const expression::Tensor value = scope.read(key);
  const auto is_zero = [&](expression::ComplexNode entry) { return graph.known(entry.re) == 0; };
  if (!value.is_complex() && std::ranges::all_of(value.entries, is_zero) && field.lift.is_zero())
    return {};
  if (value.is_complex() || value.rank != (field.is_vector ? 1 : 0)) {
    settings.fail(key, fmt::format("'{}' is {}, but it needs a real {}", key, value.type(),
                                   field.is_vector ? "vector" : "scalar"));
  }
  PenaltyTarget target;
  scope.guard(key, [&] {
    std::vector<Node> roots;
    int axis = 0;
    for (const expression::ComplexNode entry : value.entries) {
      if (graph[entry.re].uses_fields())
        throw std::invalid_argument("it may use x, y, z and t, but no field, mean or extreme");
      if (field.is_vector && (graph[entry.re].uses & NodeData::kTime) != 0)
        follow_acceleration(key, graph, entry.re, solid.cell, model);
      if (field.is_vector) forbid_flow_through_walls(key, graph, entry.re, axis++, model);
      const Node extended = extended_from_solid(key, graph, entry.re, solid, model);
      roots.push_back(
          graph.apply(Operation::choose, graph.variable(kFirstMediumVariable + solid.mask),
                      graph.subtract(extended, lift_in(scope, field)), graph.constant(0)));
    }
    target.loop = compile_points(graph, roots, key, model);
  });
  model.equations.has_source = true;
  return target;
}

}  // namespace whorl::solvers
