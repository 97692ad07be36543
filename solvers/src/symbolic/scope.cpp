#include "solvers/src/symbolic/scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "solvers/src/symbolic/chebyshev_multipliers.hpp"
#include "solvers/src/symbolic/expansion.hpp"
#include "solvers/src/symbolic/wall_multipliers.hpp"

namespace whorl::solvers {

Node node_of(const Lift& lift, Graph& graph, const Domain& domain) {
  Node sum = lift.constant == 0 ? kAbsent : graph.constant(lift.constant);
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    if (lift.slope[axis] == 0 && lift.curvature[axis] == 0) continue;
    const Node offset = graph.subtract(graph.variable(axis), graph.constant(domain.origin[axis]));
    if (lift.slope[axis] != 0) sum = graph.add(sum, graph.scale(lift.slope[axis], offset));
    if (lift.curvature[axis] != 0)
      sum = graph.add(sum, graph.scale(lift.curvature[axis], graph.power(offset, 2)));
  }
  return sum;
}

namespace {

/// The modes of a scalar plus its lift.
Node whole_value(Graph& graph, const Field& scalar, const Domain& domain) {
  const Node lift = node_of(scalar.lift, graph, domain);
  return graph.add(graph.field(scalar.first), lift);
}

}  // namespace

Scope::Scope(const options::Settings& settings, const Model& model)
    : graph(model.domain.dimensions(), {model.domain.varies_along(0), model.domain.varies_along(1),
                                        model.domain.varies_along(2)}),
      walls(graph, model.domain, model.equations.parities),
      translator(graph, settings.definitions()),
      settings_(settings) {
  translator.set_multiplier_rule(
      [this](const Symbol& symbol, Node node) { return apply_multiplier(symbol, node); });
  translator.declare_coordinates_and_time();
  for (const Observable& derived : model.diagnostics.observables) {
    if (derived.definition.empty()) {
      translator.refuse_name(derived.name, "can be written out, but not used in this expression");
    } else {
      translator.declare_expression(derived.name, derived.definition);
    }
  }
  for (const Field& field : model.equations.fields) {
    const bool is_vector = field.is_vector;
    if (axis_unmet_by_lift(field.walls)) without_derivatives_.push_back(field.first);
    expression::Tensor value{is_vector ? 1 : 0, {}};
    for (int c = 0; c < field.components; ++c) {
      value.entries.push_back({whole_value(graph, field.component(c), model.domain)});
      component_names.push_back(is_vector ? fmt::format("{}.{}", field.name, "xyz"[c % 3])
                                          : field.name);
    }
    if (!is_vector || field.components == graph.dimensions()) translator.declare(field.name, value);
  }
  for (const ComplexField& field : model.equations.complex_fields) {
    const auto part = [&](std::size_t n) {
      return whole_value(graph, model.equations.fields[field.real_part + n], model.domain);
    };
    translator.declare(field.name, expression::Tensor::scalar(part(0), part(1)));
  }
}

Expansion Scope::expansion_of(Node node) {
  const std::string key = "compute.precision";
  return expand(graph, node, settings_.has(key) && settings_.text(key) == "single");
}

Node Scope::apply_multiplier(const Symbol& symbol, Node operand) {
  return walls.domain.grid.has_chebyshev() ? apply_with_chebyshev(walls, symbol, operand)
                                           : apply_between_walls(walls, symbol, operand);
}

expression::Tensor Scope::read(const std::string& key) {
  expression::Tensor value{};
  guard(key, [&] {
    value = translator.translate(to_string(*settings_.find(key)));
    require_valid_derivatives(value);
  });
  return value;
}

void Scope::require_valid_derivatives(const expression::Tensor& value) const {
  if (without_derivatives_.empty()) return;
  std::vector<Node> roots;
  for (const auto& [re, im] : value.entries) roots.insert(roots.end(), {re, im});
  std::vector<Node> derivatives = graph.reachable(roots);
  std::erase_if(derivatives, [&](Node node) {
    return graph[node].kind != NodeData::Kind::multiplier ||
           is_pointwise_or_mean(graph.symbol_of(node));
  });
  for (const Node node : graph.reachable(derivatives)) {
    const NodeData data = graph[node];
    if (data.kind != NodeData::Kind::field ||
        std::ranges::count(without_derivatives_, data.index) == 0)
      continue;
    throw std::invalid_argument(
        fmt::format("it differentiates {0}, whose conditions contradict each other along an edge "
                    "of the box; use only the values and the means of {0}",
                    component_names[data.index]));
  }
}

void Scope::guard(const std::string& key, const std::function<void()>& work) const {
  try {
    work();
  } catch (const std::invalid_argument& error) {
    settings_.fail(key, fmt::format("'{}' has a bad formula: {}", key, error.what()));
  } catch (const std::length_error& error) {
    settings_.fail(key, fmt::format("'{}' has {}", key, error.what()));
  }
}

}  // namespace whorl::solvers
