#include "solvers/src/diagnostics/intermediates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "options/src/expression/derivative.hpp"
#include "options/src/expression/evaluator.hpp"
#include "solvers/src/symbolic/wall_multipliers.hpp"

namespace whorl::solvers {
namespace {

bool keeps_only_the_mean(const Symbol& symbol) {
  return std::ranges::all_of(symbol.terms(), [](const auto& term) {
    return std::ranges::count(term.first, expression::kMean) > 0;
  });
}

/// Returns what a node is the square of, if it is written as one.
std::optional<Node> base_of_square(const Graph& graph, Node node) {
  const NodeData data = graph[node];
  const bool is_square = (data.is(Operation::power) && graph.known(data.operands[1]) == 2) ||
                         (data.is(Operation::multiply) && data.operands[0] == data.operands[1]);
  return is_square ? std::optional(data.operands[0]) : std::nullopt;
}

bool adds_up_squares(const Graph& graph, Node node) {
  const expression::Polynomial combination = graph.linear_combination(node);
  return std::ranges::all_of(combination.terms(), [&](const auto& term) {
    return term.second > 0 && (term.first.empty() || base_of_square(graph, term.first.front()));
  });
}

}  // namespace

std::optional<Lift> as_lift(WallSymmetry& walls, Node node) {
  Graph& graph = walls.graph;
  const Domain& domain = walls.domain;
  if ((graph[node].uses & ~NodeData::kPosition) != 0) return std::nullopt;
  const auto at_corner = [&](Node formula) {
    return expression::Evaluator(graph, formula)(domain.origin);
  };
  std::array<double, 3> slopes{};
  std::array<double, 3> curvatures{};
  for (int axis = 0; axis < 3; ++axis) {
    if ((graph[node].uses & (1U << axis)) == 0) continue;
    const std::optional<Node> first = differentiate(graph, node, axis);
    if (!domain.grid.has_walls(axis) || !first || (graph[*first].uses & ~(1U << axis)) != 0)
      return std::nullopt;
    const std::optional<Node> second = differentiate(graph, *first, axis);
    if (!second || graph[*second].uses != 0) return std::nullopt;
    slopes[axis] = at_corner(*first);
    curvatures[axis] = at_corner(*second) / 2;
  }
  return Lift{at_corner(node),
              {slopes[0], slopes[1], slopes[2]},
              {curvatures[0], curvatures[1], curvatures[2]}};
}

Node Intermediates::new_field(Parity parity) {
  walls_.add_field(parity);
  return graph_.field(next_field_++);
}

Node Intermediates::add_variable() {
  if (next_variable_ == kFirstInputVariable) {
    throw std::length_error(fmt::format("too many means and extremes; the limit is about {}",
                                        kFirstInputVariable / 3 / 100 * 100));
  }
  return graph_.variable(next_variable_++);
}

std::vector<Node> Intermediates::add(Intermediate intermediate) {
  for (const Node result : intermediate.results) owners_[result] = all_.size();
  all_.push_back(std::move(intermediate));
  return all_.back().results;
}

std::vector<Node> Intermediates::add_observable(const std::string& name,
                                                std::span<const Parity> parities) {
  Intermediate added{Intermediate::Kind::observable, {}, {}, name};
  for (const Parity parity : parities) added.results.push_back(new_field(parity));
  return add(added);
}

std::vector<Node> Intermediates::results_of(Intermediate::Kind kind,
                                            const std::vector<Node>& operands) {
  using Kind = Intermediate::Kind;
  for (const Intermediate& known : all_) {
    if (known.kind == kind && known.operands == operands) return known.results;
  }
  Intermediate added{kind, operands};
  for (int n = 0; n < (kind == Kind::range ? 3 : 1); ++n)
    added.results.push_back(kind == Kind::product ? new_field(walls_.of(operands[0]).basis())
                                                  : add_variable());
  for (const std::size_t used : used_by(operands)) {
    const bool is_late = all_[used].kind == Kind::product || all_[used].kind == Kind::range;
    added.stage = std::max(added.stage, all_[used].stage + (is_late ? 1 : 0));
  }
  return add(added);
}

std::vector<std::size_t> Intermediates::used_by(std::span<const Node> nodes) const {
  std::vector<std::size_t> used;
  for (const Node node : graph_.reachable(nodes)) {
    if (const auto owner = owners_.find(node); owner != owners_.end())
      used.push_back(owner->second);
  }
  return used;
}

std::vector<Intermediate> Intermediates::needed_by(std::span<const Node> roots) const {
  std::vector<bool> is_needed(all_.size());
  for (const std::size_t used : used_by(roots)) is_needed[used] = true;
  std::vector<Intermediate> needed;
  for (std::size_t n = all_.size(); n-- > 0;) {
    if (!is_needed[n]) continue;
    for (const std::size_t used : used_by(all_[n].operands)) is_needed[used] = true;
    needed.push_back(all_[n]);
  }
  std::ranges::reverse(needed);
  return needed;
}

std::vector<Node> Intermediates::rewrite(std::span<const Node> given) {
  std::vector<Node> roots;
  for (const Node root : given) roots.push_back(with_definite_multipliers(walls_, root));
  std::map<Node, Node> rewritten;
  for (const Node node : graph_.reachable(roots)) {
    const NodeData data = graph_[node];
    const Node a = rewritten[data.operands[0]];
    const Node b = rewritten[data.operands[1]];
    const Node c = rewritten[data.operands[2]];
    switch (data.kind) {
      case NodeData::Kind::operation:
        rewritten[node] = graph_.apply(data.operation, a, b, c);
        break;
      case NodeData::Kind::multiplier:
        rewritten[node] = multiplied(graph_.symbol_of(node), a);
        break;
      case NodeData::Kind::extreme: rewritten[node] = extreme_of(data.operation, a); break;
      default: rewritten[node] = node;
    }
  }
  std::vector<Node> results;
  for (const Node root : roots) results.push_back(rewritten[root]);
  return results;
}

Node Intermediates::projection_of(Node node, Parity parity) {
  if (node == kAbsent) return node;
  return results_of(Intermediate::Kind::product, {walls_.projected(node, parity)}).front();
}

Node Intermediates::fluctuation_of(Node node) {
  const std::optional<Affine> affine = as_affine(node);
  const bool is_in_modes = affine && has_one_parity(*affine) &&
                           (affine->linear != kAbsent || affine->polynomial == kAbsent);
  return is_in_modes ? affine->linear : results_of(Intermediate::Kind::product, {node}).front();
}

Node Intermediates::multiplied(const Symbol& symbol, Node operand) {
  if (keeps_only_the_mean(symbol) || is_uniform(graph_, operand)) {
    const double factor = expression::value_at_mean(graph_, symbol);
    if (factor == 0) return kAbsent;
    if (is_projected(graph_, operand)) operand = graph_[operand].operands[0];
    const std::optional<Node> mean = mean_from_modes(operand, 0);
    return graph_.scale(factor, mean ? *mean : results_of(Intermediate::Kind::range, {operand})[0]);
  }
  if (!graph_[operand].is_linear) operand = results_of(Intermediate::Kind::product, {operand})[0];
  return expression::apply_multiplier(graph_, symbol, operand);
}

Node Intermediates::extreme_of(Operation which, Node operand) {
  if (is_uniform(graph_, operand)) return operand;
  return results_of(Intermediate::Kind::range, {operand})[which == Operation::min ? 1 : 2];
}

std::optional<Intermediates::Affine> Intermediates::as_affine(Node node) {
  if (is_uniform(graph_, node)) return Affine{.uniform = node};
  Affine affine;
  const expression::Polynomial combination = graph_.linear_combination(node);
  for (const auto& [monomial, factor] : combination.terms()) {
    const Node part = monomial.empty() ? graph_.constant(1) : monomial.front();
    const bool is_other = !graph_[part].is_linear && !is_uniform(graph_, part);
    if (is_other && !(walls_.has_walls() && as_lift(walls_, part))) return std::nullopt;
    Node& sum = is_other                 ? affine.polynomial
                : graph_[part].is_linear ? affine.linear
                                         : affine.uniform;
    sum = graph_.add(sum, graph_.scale(factor, part));
  }
  return affine;
}

bool Intermediates::has_one_parity(const Affine& affine) {
  return walls_.of(affine.linear).is_definite();
}

Node Intermediates::integral_of(Node linear, Node polynomial) {
  if (linear == kAbsent || polynomial == kAbsent) return kAbsent;
  return results_of(Intermediate::Kind::integral, {linear, polynomial}).front();
}

Node Intermediates::mean_of(Affine affine) {
  // Across a Chebyshev axis, a derivative has a mean too.
  if (walls_.domain.grid.has_chebyshev() && affine.linear != kAbsent)
    return graph_.add(results_of(Intermediate::Kind::mean, {affine.linear}).front(),
                      affine.uniform);
  Node sum = kAbsent;
  if (affine.polynomial != kAbsent)
    sum = graph_.constant(as_lift(walls_, affine.polynomial).value().mean(walls_.domain.length));
  const expression::Polynomial combination = graph_.linear_combination(affine.linear);
  for (const auto& [monomial, factor] : combination.terms()) {
    const Node part = monomial.front();
    if (!walls_.of_linear(part).is_even()) {
      sum = graph_.add(sum, graph_.scale(factor, integral_of(part, graph_.constant(1))));
      continue;
    }
    const bool is_field = graph_[part].kind == NodeData::Kind::field;
    const double gain = is_field ? 1 : expression::value_at_mean(graph_, graph_.symbol_of(part));
    if (gain == 0) continue;
    const Node field = is_field ? part : graph_[part].operands[0];
    const Node mean = results_of(Intermediate::Kind::mean, {field}).front();
    sum = graph_.add(sum, graph_.scale(factor * gain, mean));
  }
  return graph_.add(sum, affine.uniform);
}

/// Returns nothing unless the node is at most quadratic in the fields, with uniform coefficients.
std::optional<Node> Intermediates::mean_from_modes(Node node, int depth) {
  constexpr int kDeepest = 64;
  if (is_uniform(graph_, node)) return node;
  if (depth > kDeepest) return std::nullopt;
  Node sum = kAbsent;
  const expression::Polynomial combination = graph_.linear_combination(node);
  for (const auto& [monomial, factor] : combination.terms()) {
    const Node term = monomial.empty() ? graph_.constant(1) : monomial.front();
    if (!means_of_terms_.contains(term))
      means_of_terms_.emplace(term, mean_of_term(term, depth + 1));
    const std::optional<Node> mean = means_of_terms_.at(term);
    if (!mean) return std::nullopt;
    sum = graph_.add(sum, graph_.scale(factor, *mean));
  }
  return sum;
}

std::optional<Node> Intermediates::mean_of_term(Node term, int depth) {
  if (const std::optional<Affine> affine = as_affine(term)) return mean_of(*affine);
  if (const std::optional<Node> base = base_of_square(graph_, term)) {
    const NodeData inner = graph_[*base];
    if (inner.is(Operation::sqrt) && adds_up_squares(graph_, inner.operands[0]))
      return mean_from_modes(inner.operands[0], depth);
    const Node factor = inner.is(Operation::abs) ? inner.operands[0] : *base;
    return mean_of_product(factor, factor);
  }
  const NodeData data = graph_[term];
  if (!data.is(Operation::multiply) && !data.is(Operation::divide)) return std::nullopt;
  Node a = data.operands[0];
  Node b = data.operands[1];
  if (data.is(Operation::multiply) && is_uniform(graph_, a)) std::swap(a, b);
  if (!is_uniform(graph_, b))
    return data.is(Operation::multiply) ? mean_of_product(a, b) : std::nullopt;
  const std::optional<Node> mean = mean_from_modes(a, depth);
  return mean ? std::optional(graph_.apply(data.operation, *mean, b)) : std::nullopt;
}

// By Parseval's theorem. The means are kept apart, so that (T - mean(T))^2 loses no digits.
std::optional<Node> Intermediates::mean_of_product(Node a, Node b) {
  const std::optional<Affine> first = as_affine(a);
  const std::optional<Affine> second = as_affine(b);
  if (!first || !second) return std::nullopt;
  const auto [low, high] = std::minmax(first->linear, second->linear);
  const Parity parity = walls_.of_linear(high);
  if (!walls_.of(high).has(parity) || (low != kAbsent && !walls_.of(low).has(parity)))
    return std::nullopt;
  const Node first_mean = mean_of(*first);
  Node sum = graph_.multiply(first_mean, mean_of(*second));
  sum = graph_.add(sum, covariance_with_polynomials(*first, *second));
  if (low == kAbsent) return sum;
  Node of_modes = results_of(Intermediate::Kind::covariance, {low, high}).front();
  // The modes of a series of sines hold its mean too.
  if (!parity.is_even())
    of_modes = graph_.subtract(of_modes, graph_.multiply(mean_of({low}), mean_of({high})));
  return graph_.add(of_modes, sum);
}

/// Returns what the polynomials of two factors add to their covariance.
Node Intermediates::covariance_with_polynomials(const Affine& a, const Affine& b) {
  const auto with_modes = [&](Node linear, Node polynomial) {
    return integral_of(linear, graph_.subtract(polynomial, mean_of({.polynomial = polynomial})));
  };
  const Node sum =
      graph_.add(with_modes(a.linear, b.polynomial), with_modes(b.linear, a.polynomial));
  if (a.polynomial == kAbsent || b.polynomial == kAbsent) return sum;
  const Lift p = as_lift(walls_, a.polynomial).value();
  const Lift q = as_lift(walls_, b.polynomial).value();
  double covariance = 0;
  for (int axis = 0; axis < 3; ++axis) {
    // These are the two terms of Lift::variance(), which belong to Legendre polynomials.
    const double side = walls_.domain.length[axis];
    const auto rise = [&](const Lift& it) {
      return side * (it.slope[axis] + it.curvature[axis] * side);
    };
    covariance +=
        rise(p) * rise(q) / 12 + p.curvature[axis] * q.curvature[axis] * std::pow(side, 4) / 180;
  }
  return graph_.add(sum, graph_.constant(covariance));
}

}  // namespace whorl::solvers
