#include "solvers/src/symbolic/expansion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace whorl::solvers {
namespace {

class Expander {
 public:
  explicit Expander(Graph& graph) : graph_(graph) {}

  Expansion expansion_of(Node node) {
    if (const auto found = expansions_.find(node); found != expansions_.end()) return found->second;
    descend();
    Expansion sum;
    const Polynomial pointwise = polynomial_of(node);
    for (const auto& [product, coefficient] : pointwise.terms())
      add_product(sum, product, coefficient);
    if (sum.size() > Polynomial::kMostTerms) {
      throw std::invalid_argument(
          fmt::format("it expands to more than {} terms", Polynomial::kMostTerms));
    }
    --depth_;
    return expansions_[node] = sum;
  }

 private:
  void descend() {
    constexpr int kDeepest = 400;
    if (++depth_ > kDeepest) throw std::invalid_argument("its products are nested too deeply");
  }

  /// A multiplier that stands alone, or with factors that are uniform in space, belongs outside
  /// the product.
  void add_product(Expansion& sum, const Monomial& product, double coefficient) {
    Monomial uniform;
    Monomial varying;
    for (const Node atom : product)
      ((graph_[atom].uses & ~NodeData::kTime) == 0 ? uniform : varying).push_back(atom);
    if (varying.size() != 1 || graph_[varying[0]].kind != NodeData::Kind::multiplier ||
        (!uniform.empty() && component_of(graph_, varying[0])))
      return add_term(sum, product, Symbol(coefficient));
    const Symbol outer = coefficient * graph_.symbol_of(varying[0]);
    for (const auto& [inner, symbol] : expansion_of(graph_[varying[0]].operands[0]))
      add_term(sum, expression::times(inner, uniform), compose(graph_, outer, symbol));
  }

  Polynomial polynomial_of(Node node) {
    if (const auto found = polynomials_.find(node); found != polynomials_.end())
      return found->second;
    descend();
    const Polynomial combination = graph_.linear_combination(node);
    Polynomial sum;
    if (is_shifted_coordinate(node, combination)) {
      sum = Polynomial::unknown(node);
    } else {
      for (const auto& [part, factor] : combination.terms())
        sum.add(factor, part.empty() ? Polynomial(1) : polynomial_of_part(part.front()));
    }
    --depth_;
    return polynomials_[node] = sum;
  }

  /// Multiplying out (x - 1000) u would give two large terms that nearly cancel.
  bool is_shifted_coordinate(Node node, const Polynomial& combination) const {
    return !graph_[node].uses_fields() && combination.coefficient({}) != 0 &&
           std::ranges::any_of(combination.terms(), [&](const auto& term) {
             return !term.first.empty() && graph_[term.first[0]].kind == NodeData::Kind::variable &&
                    (graph_[term.first[0]].uses & NodeData::kPosition) != 0;
           });
  }

  /// A field in a factor such as u - 300, or in a high power of 1 - u, is likely to lie near its
  /// root. Multiplying that out would give terms that nearly cancel, among them a linear one that
  /// is far stiffer than the equation. So such a factor stays whole.
  Polynomial polynomial_of_factor(Node node, double power = 1) {
    constexpr double kLargeOffset = 10;
    constexpr double kHighPower = 4;
    const Polynomial combination = graph_.linear_combination(node);
    const double offset = combination.coefficient({});
    const bool stays_whole = std::ranges::any_of(combination.terms(), [&](const auto& term) {
      return term.second * offset < 0 && graph_[term.first[0]].is_linear &&
             (power >= kHighPower ||
              std::abs(offset) >= kLargeOffset * std::max(1.0, std::abs(term.second)));
    });
    return stays_whole ? Polynomial::unknown(node) : polynomial_of(node);
  }

  Polynomial polynomial_of_part(Node node) {
    constexpr double kHighestPower = 12;
    const NodeData data = graph_[node];
    const auto [a, b, c] = data.operands;
    if (!data.uses_fields()) return Polynomial::unknown(node);
    if (data.kind == NodeData::Kind::multiplier) {
      const Symbol symbol = graph_.symbol_of(node);
      Polynomial sum;
      for (const auto& [monomial, factor] : symbol.terms()) {
        sum.add(factor, monomial.empty()
                            ? polynomial_of(a)
                            : Polynomial::unknown(graph_.multiplier(Symbol(1, monomial), a)));
      }
      return sum;
    }
    if (data.is(Operation::multiply)) {
      const Polynomial first = polynomial_of_factor(a);
      return without_squared_roots(first * polynomial_of_factor(b));
    }
    if (data.is(Operation::divide) && !graph_[b].uses_fields()) {
      const Node inverse = graph_.divide(graph_.constant(1), b);
      return polynomial_of(a) * Polynomial::unknown(inverse);
    }
    const double power = data.is(Operation::power) ? graph_.known(b).value_or(-1) : -1;
    if (power < 0 || power > kHighestPower || power != std::round(power))
      return Polynomial::unknown(node);
    Polynomial product(1);
    for (int n = 0; n < power; ++n) product = product * polynomial_of_factor(a, power);
    return without_squared_roots(product);
  }

  /// Multiplies out abs(u)^2 and sqrt(u)^2, so that |A|^2 A is a polynomial.
  Polynomial without_squared_roots(const Polynomial& polynomial) {
    const auto is_squared_root = [&](Node atom, Node next) {
      return atom == next && graph_[atom].uses_fields() &&
             (graph_[atom].is(Operation::sqrt) || graph_[atom].is(Operation::abs));
    };
    Polynomial sum;
    for (const auto& [product, factor] : polynomial.terms()) {
      const auto root = std::ranges::adjacent_find(product, is_squared_root);
      if (root == product.end()) {
        sum.add(factor, product);
        continue;
      }
      Polynomial square = polynomial_of(graph_[*root].operands[0]);
      if (graph_[*root].is(Operation::abs)) square = square * square;
      Monomial others(product.begin(), root);
      others.insert(others.end(), root + 2, product.end());
      sum.add(factor, without_squared_roots(square * Polynomial(1, others)));
    }
    return sum;
  }

  Graph& graph_;
  std::map<Node, Polynomial> polynomials_;
  std::map<Node, Expansion> expansions_;
  int depth_ = 0;
};

}  // namespace

void add_term(Expansion& sum, const Monomial& product, const Symbol& symbol) {
  sum[product].add(1, symbol);
  if (sum[product].is_zero()) sum.erase(product);
}

Expansion expand(Graph& graph, Node node) { return Expander(graph).expansion_of(node); }

std::optional<int> component_of(const Graph& graph, Node atom) {
  if (graph[atom].kind == NodeData::Kind::multiplier) atom = graph[atom].operands[0];
  if (graph[atom].kind != NodeData::Kind::field) return std::nullopt;
  return graph[atom].index;
}

bool switches_with_fields(const Graph& graph, std::span<const Node> roots) {
  return std::ranges::any_of(graph.reachable(roots), [&](Node node) {
    const NodeData data = graph[node];
    return data.kind == NodeData::Kind::operation && may_jump(data.operation) &&
           (data.is(Operation::choose) ? graph[data.operands[0]] : data).uses_fields();
  });
}

int polynomial_degree(const Graph& graph, std::span<const Node> roots) {
  constexpr double kHighest = 1000;
  std::map<Node, double> degrees;
  double highest = 0;
  for (const Node node : graph.reachable(roots)) {
    const NodeData data = graph[node];
    if (!data.uses_fields()) continue;
    const auto [first, second, third] = data.operands;
    const double a = degrees[first];
    const double b = degrees[second];
    const double power = data.is(Operation::power) ? graph.known(second).value_or(0) : 0;
    double degree = 1;
    if (data.kind == NodeData::Kind::multiplier) {
      highest = std::max(highest, a);
      const Symbol symbol = graph.symbol_of(node);
      if (compose(graph, symbol, Symbol::unknown(expression::kMean)) == symbol) degree = 0;
    } else if (data.is(Operation::multiply)) {
      degree = a + b;
    } else if (data.is(Operation::add) || data.is(Operation::subtract) ||
               data.is(Operation::negate) || data.is(Operation::abs) ||
               (data.is(Operation::divide) && !graph[second].uses_fields())) {
      degree = std::max(a, b);
    } else if (data.is(Operation::choose)) {
      degree = std::max({1.0, b, degrees[third]});
    } else if (data.is(Operation::sqrt)) {
      degree = a / 2;
    } else if (power > 0 && power * a == std::round(power * a)) {
      degree = power * a;
    }
    degrees[node] = std::min(degree, kHighest);
  }
  for (const Node root : roots) highest = std::max(highest, degrees[root]);
  return static_cast<int>(std::ceil(highest));
}

bool is_pointwise_or_mean(const Symbol& symbol) {
  return std::ranges::all_of(symbol.terms(), [](const auto& term) {
    return std::ranges::count(term.first, expression::kMean) == std::ssize(term.first);
  });
}

}  // namespace whorl::solvers
