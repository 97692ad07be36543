#include "solvers/src/symbolic/wall_multipliers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "options/src/expression/derivative.hpp"

namespace whorl::solvers {
namespace {

/// Whether the chain rule might divide by zero where a field vanishes.
bool has_root_of_fields(const Graph& graph, std::span<const Node> nodes) {
  return std::ranges::any_of(nodes, [&](Node node) {
    const NodeData data = graph[node];
    const double exponent = graph.known(data.operands[1]).value_or(1);
    return data.uses_fields() && (data.is(Operation::sqrt) ||
                                  (data.is(Operation::power) && exponent > 0 && exponent < 1));
  });
}

/// Differentiates a node by the chain rule. Returns nothing if it has a jump or a root.
std::optional<Node> by_chain_rule(WallSymmetry& walls, Node node, int axis) {
  Graph& graph = walls.graph;
  const auto is_leaf = [&](Node it) { return graph[it].kind != NodeData::Kind::operation; };
  const std::vector<Node> all = graph.reachable({&node, 1}, is_leaf);
  if (has_root_of_fields(graph, all)) return std::nullopt;
  std::map<Node, Node> variables;
  std::map<Node, Node> leaves;
  for (const Node leaf : all) {
    if (!is_leaf(leaf) || !graph[leaf].uses_fields()) continue;
    const Node variable = graph.variable(kFirstInputVariable + static_cast<int>(leaves.size()));
    variables[leaf] = variable;
    leaves[variable] = leaf;
  }
  const Node formula = graph.substitute({&node, 1}, variables).front();
  const auto partial = [&](int variable) -> std::optional<Node> {
    const std::optional<Node> slope = differentiate(graph, formula, variable);
    if (!slope) return std::nullopt;
    return graph.substitute(std::array{*slope}, leaves).front();
  };
  std::optional<Node> sum = partial(axis);
  for (const auto& [leaf, variable] : variables) {
    if (graph[leaf].kind == NodeData::Kind::extreme) continue;
    const std::optional<Node> outer = partial(graph[variable].index);
    if (!sum || !outer) return std::nullopt;
    const Node inner = with_definite_multipliers(
        walls, expression::apply_multiplier(graph, Symbol::unknown(axis), leaf));
    sum = graph.add(*sum, graph.multiply(*outer, inner));
  }
  return sum;
}

/// Returns what a parity is at the walls of one axis, and even at the others.
Parity part_along(Parity parity, int axis) {
  return (parity.is_odd(axis, 0) ? Parity::odd_at(axis, 0) : Parity{}) *
         (parity.is_odd(axis, 1) ? Parity::odd_at(axis, 1) : Parity{});
}

/// Returns the parity that the terms of an operand have along the given axes, from those that use
/// fields or, if there are none, from the formulas.
Parity parity_of_terms(WallSymmetry& walls, const expression::Polynomial& operand,
                       const std::vector<int>& axes, const char* function) {
  const bool uses_fields = std::ranges::any_of(operand.terms(), [&](const auto& term) {
    return !term.first.empty() && walls.graph[term.first[0]].uses_fields();
  });
  Parity parity;
  for (const int axis : axes) {
    std::optional<Parity> found;
    for (const auto& [part, factor] : operand.terms()) {
      const Symmetry symmetry = walls.of_product(part);
      if (!symmetry.is_definite(axis) ||
          (uses_fields && (part.empty() || !walls.graph[part[0]].uses_fields())))
        continue;
      if (found && !symmetry.has(*found, axis)) {
        throw std::invalid_argument(fmt::format(
            "the terms inside '{}' have different conditions at the walls along {}, so those of "
            "its result are unknown; give the fields the same kind of condition, or apply it to "
            "each term",
            function, "xyz"[axis]));
      }
      found = symmetry.basis();
    }
    if (!found) {
      throw std::invalid_argument(fmt::format(
          "no term inside '{}' is even or odd about the walls along {}, so the conditions on its "
          "result are unknown; apply it to a field, or to a product of fields whose values and "
          "gradients at the walls are given as zero",
          function, "xyz"[axis]));
    }
    parity = parity * part_along(*found, axis);
  }
  return parity;
}

}  // namespace

Node apply_between_walls(WallSymmetry& walls, const Symbol& symbol, Node operand) {
  Graph& graph = walls.graph;
  if (!walls.has_walls() || symbol.is_zero() || operand == kAbsent)
    return expression::apply_multiplier(graph, symbol, operand);
  // A function of the language is a sum of derivatives, or else one other unknown.
  const Monomial multiplier = symbol.terms().begin()->first;
  if (multiplier.empty() || multiplier[0] < expression::kInverseLaplacian)
    return expression::apply_multiplier(graph, symbol, operand);
  walls.change_of(multiplier);  // which refuses a formula that has no parity
  std::vector<int> axes;        // those with walls, along which it acts
  std::vector<int> in_series;   // those of them along which it takes no mean
  unsigned felt = NodeData::kFields;
  for (int axis = 0; axis < 3; ++axis) {
    if (!walls.is_nonlocal(multiplier, axis)) continue;
    felt |= 1U << axis;
    if (!walls.domain.grid.has_walls(axis)) continue;
    axes.push_back(axis);
    if (!walls.averages_along(multiplier, axis)) in_series.push_back(axis);
  }
  const expression::Polynomial terms =
      graph.linear_combination(with_definite_multipliers(walls, operand));
  const bool is_formula = multiplier[0] >= expression::kFirstFormula;
  Parity parity = parity_of_terms(walls, terms, in_series, is_formula ? "spectral" : "inv_lap");
  expression::Polynomial own;
  expression::Polynomial others;
  expression::Polynomial constant_along_axes;
  for (const auto& [part, factor] : terms.terms()) {
    const Symmetry symmetry = walls.of_product(part);
    const auto agrees = [&](int axis) { return symmetry.has(parity, axis); };
    // A formula that grows with k would amplify the slowly converging series of such a term.
    if (is_formula && !std::ranges::all_of(in_series, agrees)) {
      throw std::invalid_argument(
          "'spectral' acts on sines or cosines, but its argument has boundary values, or terms "
          "that are not even or odd about the walls as its fields are; subtract those, or write "
          "the operator with derivatives and inv_lap");
    }
    const bool varies = !part.empty() && (graph[part[0]].uses & felt) != 0;
    (!std::ranges::all_of(axes, agrees) ? others
     : varies                           ? own
                                        : constant_along_axes)
        .add(factor, part);
  }
  const Node rest = graph.sum_of(others);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::ranges::count(axes, axis) == 0)
      parity = parity * part_along(walls.of(rest).basis(), axis);
  }
  const double gain = expression::value_at_mean(graph, symbol);
  return graph.add(graph.add(expression::apply_multiplier(graph, symbol, graph.sum_of(own)),
                             graph.multiplier(symbol, walls.projected(rest, parity))),
                   gain == 0 ? kAbsent : graph.scale(gain, graph.sum_of(constant_along_axes)));
}

Node derivative_inside(WallSymmetry& walls, const Monomial& multiplier, Node operand) {
  Graph& graph = walls.graph;
  const bool is_modal =
      is_projected(graph, operand) ||
      (!multiplier.empty() && multiplier.back() >= expression::kInverseLaplacian &&
       walls.of(operand).is_definite());
  Monomial left;
  for (const int unknown : multiplier) {
    const std::optional<Node> inside = unknown < expression::kInverseLaplacian && !is_modal
                                           ? by_chain_rule(walls, operand, unknown)
                                           : std::nullopt;
    operand = inside.value_or(operand);
    if (!inside) left.push_back(unknown);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (std::ranges::count(left, axis) < 2 || walls.of(operand).is_definite(axis)) continue;
    throw std::invalid_argument(fmt::format(
        "it takes a second derivative along {} of a term that has a jump or a root, and is neither "
        "even nor odd about the walls; make that term smooth",
        "xyz"[axis]));
  }
  if (left.empty()) return operand;
  return expression::apply_multiplier(graph, Symbol(1, left), operand);
}

Node with_definite_multipliers(WallSymmetry& walls, Node node) {
  if (!walls.has_walls()) return node;
  Graph& graph = walls.graph;
  std::map<Node, Node> done;
  for (const Node next : graph.reachable({&node, 1})) {
    const NodeData data = graph[next];
    const Node a = done[data.operands[0]];
    Node result = next;
    if (data.kind == NodeData::Kind::operation)
      result = graph.apply(data.operation, a, done[data.operands[1]], done[data.operands[2]]);
    if (data.kind == NodeData::Kind::extreme) result = graph.extreme(data.operation, a);
    if (data.kind == NodeData::Kind::multiplier) {
      const Symbol symbol = graph.symbol_of(next);
      result = kAbsent;
      if (walls.of(a).is_definite()) {
        for (const auto& entry : walls.split(symbol))
          result = graph.add(result, expression::apply_multiplier(graph, entry.second, a));
      } else {
        for (const auto& [multiplier, factor] : symbol.terms())
          result = graph.add(result, graph.scale(factor, derivative_inside(walls, multiplier, a)));
      }
    }
    done[next] = result;
  }
  return done[node];
}

}  // namespace whorl::solvers
