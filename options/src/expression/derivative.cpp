#include "options/src/expression/derivative.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <set>
#include <stdexcept>

namespace whorl::expression {
namespace {

/// Returns f'(a), where `f` is the node of a function of one operand.
Node slope_of(Graph& graph, Node f) {
  const Node a = graph[f].operands[0];
  const Node one = graph.constant(1);
  const auto of_a = [&](Operation operation) { return graph.apply(operation, a); };
  const auto arcsine_slope = [&] {
    return graph.power(graph.subtract(one, graph.power(a, 2)), -0.5);
  };
  switch (graph[f].operation) {
    case Operation::copy: return one;
    case Operation::negate: return graph.constant(-1);
    case Operation::abs: return of_a(Operation::sign);
    case Operation::sqrt: return graph.divide(graph.constant(0.5), f);
    case Operation::exp: return f;
    case Operation::log: return graph.divide(one, a);
    case Operation::sin: return of_a(Operation::cos);
    case Operation::cos: return graph.negate(of_a(Operation::sin));
    case Operation::tan: return graph.add(one, graph.power(f, 2));
    case Operation::sinh: return of_a(Operation::cosh);
    case Operation::cosh: return of_a(Operation::sinh);
    case Operation::sech: return graph.negate(graph.multiply(f, of_a(Operation::tanh)));
    case Operation::tanh: return graph.power(of_a(Operation::sech), 2);
    case Operation::asin: return arcsine_slope();
    case Operation::acos: return graph.negate(arcsine_slope());
    case Operation::atan: return graph.divide(one, graph.add(one, graph.power(a, 2)));
    case Operation::erf:
      return graph.scale(2 * std::numbers::inv_sqrtpi,
                         graph.apply(Operation::exp, graph.negate(graph.power(a, 2))));
    default: throw std::logic_error("this operation has no derivative");
  }
}

/// Returns the derivative of the operation `f` from those of its operands.
Node chain_rule(Graph& graph, Node f, Node da, Node db, Node dc) {
  const Node a = graph[f].operands[0];
  const Node b = graph[f].operands[1];
  switch (graph[f].operation) {
    case Operation::add: return graph.add(da, db);
    case Operation::subtract: return graph.subtract(da, db);
    case Operation::multiply: return graph.add(graph.multiply(da, b), graph.multiply(a, db));
    case Operation::divide: return graph.divide(graph.subtract(da, graph.multiply(f, db)), b);
    case Operation::power: {
      if (graph.known(b) == 0) return kAbsent;
      const Node lower = graph.apply(Operation::power, a, graph.subtract(b, graph.constant(1)));
      return graph.add(graph.multiply(graph.multiply(b, lower), da),
                       graph.multiply(graph.multiply(f, graph.apply(Operation::log, a)), db));
    }
    case Operation::atan2:
      return graph.divide(graph.subtract(graph.multiply(b, da), graph.multiply(a, db)),
                          graph.add(graph.power(a, 2), graph.power(b, 2)));
    case Operation::choose: return graph.apply(Operation::choose, a, db, dc);
    default: return graph.multiply(slope_of(graph, f), da);
  }
}

}  // namespace

std::optional<Node> differentiate(Graph& graph, Node node, int variable) {
  std::set<Node> varying{graph.variable(variable)};
  const auto varies = [&](Node it) { return varying.contains(it); };
  std::map<Node, Node> slopes;
  for (const Node next : graph.reachable({&node, 1})) {
    if (std::ranges::any_of(graph[next].operands, varies)) varying.insert(next);
    const NodeData data = graph[next];
    if (!varies(next)) continue;
    if (data.kind == NodeData::Kind::variable) {
      slopes[next] = graph.constant(1);
      continue;
    }
    const auto [a, b, c] = data.operands;
    if (data.is(Operation::choose) ? varies(a) : may_jump(data.operation)) return std::nullopt;
    if (data.is(Operation::min) || data.is(Operation::max)) {
      const Node takes_first = graph.apply(Operation::equal, next, a);
      slopes[next] = graph.apply(Operation::choose, takes_first, slopes[a], slopes[b]);
    } else {
      slopes[next] = chain_rule(graph, next, slopes[a], slopes[b], slopes[c]);
    }
  }
  return slopes[node];
}

}  // namespace whorl::expression
