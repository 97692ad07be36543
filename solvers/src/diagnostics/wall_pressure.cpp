#include "solvers/src/diagnostics/wall_pressure.hpp"

#include <array>
#include <map>
#include <numbers>

namespace whorl::solvers {
namespace {

Node volume_mean(Graph& graph, Node node) {
  return graph.multiplier(Symbol::unknown(expression::kMean), node);
}

/// One component of the sum of the forces that the deck gives as formulas.
Node typed_force(const options::Settings& settings, const Model& model, Scope& scope, int axis) {
  Node sum = kAbsent;
  const auto add = [&](const expression::Tensor& value) {
    sum = scope.graph.add(sum, value.entries[value.rank == 0 ? 0 : axis].re);
  };
  if (const auto& forcing = model.equations.forcing;
      forcing && !forcing->prescribed.formulas.empty()) {
    const PrescribedField& force = forcing->prescribed;
    expression::Translator without_fields(
        scope.graph, force.key.empty() ? options::Definitions{} : settings.definitions());
    without_fields.declare_coordinates_and_time();
    add(without_fields.translate(force.formulas[axis].text()));
  }
  if (const std::string key = "physics.terms.velocity"; settings.has(key)) add(scope.read(key));
  return sum;
}

/// One component of the sum of the model's own terms that need not vanish on a wall.
Node linear_force(const Model& model, Graph& graph, int axis) {
  Node sum = kAbsent;
  for (const LinearForce& force : model.diagnostics.linear_forces) {
    if (force.axis != axis || force.factor == 0) continue;
    Node modes = graph.field(force.component);
    if (force.without_mean) modes = graph.subtract(modes, volume_mean(graph, modes));
    sum = graph.add(sum, graph.scale(force.factor, graph.add(modes, node_of(force.polynomial, graph,
                                                                            model.domain))));
  }
  return sum;
}

/// Returns a function that is even about a wall, and equal to a rewritten node on that wall.
Node even_extension(Node node, const Model& model, WallSymmetry& walls, int axis, int side) {
  // A formula is taken just inside the box, since it may jump on the wall or divide zero by zero.
  constexpr double kInside = 1e-10;
  Graph& graph = walls.graph;
  const Domain& domain = model.domain;
  const auto is_leaf = [&](Node it) { return graph[it].kind != NodeData::Kind::operation; };
  const auto leaves = [&] {
    std::map<Node, Node> unchanged;
    for (const Node leaf : graph.reachable({&node, 1}, is_leaf)) {
      if (is_leaf(leaf)) unchanged[leaf] = leaf;
    }
    return unchanged;
  };
  std::map<Node, Node> on_wall = leaves();
  for (const Field& field : model.equations.fields) {
    const WallCondition& wall = field.walls[axis][side];
    if (wall.kind != WallCondition::Kind::value || lift_meets(field.walls, axis)) continue;
    on_wall[graph.field(field.first)] = node_of(Lift{wall.number} - field.lift, graph, domain);
  }
  node = graph.substitute({&node, 1}, on_wall).front();

  expression::Polynomial terms;
  const expression::Polynomial all = graph.linear_combination(node);
  for (const auto& [term, factor] : all.terms()) {
    if (walls.of_product(term).at[axis][side].order == 0) terms.add(factor, term);
  }
  node = graph.sum_of(terms);
  on_wall = leaves();
  for (auto& [leaf, value] : on_wall) {
    if (walls.of(leaf).at[axis][side].sign < 0) value = graph.constant(0);
  }
  on_wall[graph.variable(axis)] = graph.constant(
      domain.origin[axis] + domain.length[axis] * (side == 0 ? kInside : 1 - kInside));
  node = graph.substitute({&node, 1}, on_wall).front();
  return graph.known(node) == 0 ? kAbsent : node;
}

/// A sum of sines whose slope is one on a wall and zero on the other. Its third derivative is zero
/// on both, which gains two orders of accuracy where the force is uniform across them.
Node unit_slope_at(Graph& graph, const Domain& domain, int axis, int side) {
  constexpr std::array kAmplitudes{9.0 / 16, 1.0 / 3, -1.0 / 48, -1.0 / 24};
  const double lowest_k = std::numbers::pi / domain.length[axis];
  const Node offset = graph.subtract(graph.variable(axis), graph.constant(domain.origin[axis]));
  Node sum = kAbsent;
  for (int m = 1; m <= std::ssize(kAmplitudes); ++m) {
    const double sign = side == 1 && m % 2 == 1 ? -1 : 1;
    const Node sine = graph.apply(Operation::sin, graph.scale(m * lowest_k, offset));
    sum = graph.add(sum, graph.scale(sign * kAmplitudes.at(m - 1) / lowest_k, sine));
  }
  return sum;
}

}  // namespace

Node pressure_of_wall_forces(const options::Settings& settings, const Model& model, Scope& scope,
                             Intermediates& intermediates) {
  if (!scope.walls.has_walls()) return kAbsent;
  Graph& graph = scope.graph;
  const Domain& domain = model.domain;
  const auto rewritten = [&](Node node) { return intermediates.rewrite({&node, 1}).front(); };
  Node sines = kAbsent;
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    if (!domain.grid.has_walls(axis)) continue;
    const Node force = rewritten(
        graph.add(typed_force(settings, model, scope, axis), linear_force(model, graph, axis)));
    Node sum = kAbsent;
    for (const int side : {0, 1}) {
      const Node on_wall = even_extension(force, model, scope.walls, axis, side);
      sum = graph.add(sum, graph.multiply(unit_slope_at(graph, domain, axis, side), on_wall));
    }
    sines = graph.add(sines, intermediates.projection_of(sum, Parity::odd_along(axis)));
  }
  if (sines == kAbsent) return sines;

  Node pressure = graph.subtract(sines, volume_mean(graph, sines));
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    const Symbol derivative = Symbol::unknown(axis);
    const Node rest =
        rewritten(graph.subtract(typed_force(settings, model, scope, axis),
                                 expression::apply_multiplier(graph, derivative, sines)));
    const Symbol solve = compose(graph, Symbol::unknown(expression::kInverseLaplacian), derivative);
    const Node projected = intermediates.projection_of(rest, model.equations.parities[axis]);
    pressure = graph.add(pressure, expression::apply_multiplier(graph, solve, projected));
  }
  return pressure;
}

}  // namespace whorl::solvers
