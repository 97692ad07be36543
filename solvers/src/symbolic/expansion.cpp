#include "solvers/src/symbolic/expansion.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

namespace whorl::solvers {
namespace {

/// The power of each factor of a product.
using Factors = std::map<Node, int>;

/// The constant of a sum, relative to the coefficient of a term that uses fields.
struct Shift {
  double size = 0;
  double opposed = 0;           ///< among the terms of the opposite sign
  double opposed_to_field = 0;  ///< among those of them that are linear in the fields
};

class Expander {
 public:
  Expander(Graph& graph, bool single_precision)
      : graph_(graph), most_amplification_(single_precision ? 1e3 : 1e9) {}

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

  /// Returns the exponent of a power that is multiplied out, and otherwise zero.
  int whole_exponent(const NodeData& data) const {
    constexpr double kHighestPower = 12;
    const double power = data.is(Operation::power) ? graph_.known(data.operands[1]).value_or(0) : 0;
    return power > 0 && power <= kHighestPower && power == std::round(power)
               ? static_cast<int>(power)
               : 0;
  }

  /// Takes nested products and powers apart, so that a repeated factor is seen to be one.
  Factors factors_of(Node node) {
    Factors waiting{{node, 1}};
    Factors factors;
    while (!waiting.empty()) {
      const auto [next, power] = *waiting.rbegin();
      waiting.erase(next);
      if (!graph_.known(next)) expression::require_degree(power);
      const NodeData data = graph_[next];
      const auto [a, b, c] = data.operands;
      if (!data.uses_fields()) {
        factors[next] += power;
        continue;
      }
      if (data.is(Operation::multiply) || data.is(Operation::negate)) {
        waiting[a] += power;
        waiting[data.is(Operation::multiply) ? b : graph_.constant(-1)] += power;
      } else if (whole_exponent(data) > 0) {
        waiting[a] += power * whole_exponent(data);
      } else if (power > 1 && (data.is(Operation::sqrt) || data.is(Operation::abs))) {
        // This makes |A|^2 A a polynomial.
        waiting[a] += power / 2 * (data.is(Operation::abs) ? 2 : 1);
        if (power % 2 == 1) factors[next] += 1;
      } else {
        factors[next] += power;
      }
    }
    return factors;
  }

  /// How far the root of a factor such as u - 300 lies from zero.
  Shift shift_of(Node factor) {
    const Polynomial sum = polynomial_of(factor);
    const double offset = sum.coefficient({});
    Shift shift;
    for (const auto& [product, coefficient] : sum.terms()) {
      if (std::ranges::none_of(product, [&](Node atom) { return graph_[atom].uses_fields(); }))
        continue;
      const double size = std::abs(offset) / std::max(1.0, std::abs(coefficient));
      shift.size = std::max(shift.size, size);
      if (coefficient * offset >= 0) continue;
      shift.opposed = std::max(shift.opposed, size);
      if (product.size() == 1 && graph_[product[0]].is_linear)
        shift.opposed_to_field = std::max(shift.opposed_to_field, size);
    }
    return shift;
  }

  /// A field in a factor such as u - 300, or in a high power of 1 - u, is likely to lie near its
  /// root. Multiplying that out would give terms that nearly cancel, among them a linear one that
  /// is far stiffer than the equation. So such a factor stays whole. A field in 300 + u is more
  /// likely to be a small departure, and that stays whole only if the cancellation would be severe.
  ///
  /// The terms of a sum w in a factor c + w may cancel too, as in u - v. So w stays whole in all
  /// but the linear part. Two different sums of fields are multiplied out, since identities need
  /// that.
  Polynomial polynomial_of_product(const Factors& factors) {
    constexpr double kLargeShift = 10;
    constexpr int kHighPower = 4;
    int sums = 0;
    double amplification = 1;  // of rounding errors, if every factor is near its root
    for (const auto& [factor, power] : factors) {
      if (graph_[factor].uses_fields() && graph_.linear_combination(factor).terms().size() > 1)
        sums += power;
      amplification *= std::pow(std::max(1.0, 2 * shift_of(factor).size), power);
    }
    const bool may_cancel_severely = sums > 1 && amplification > most_amplification_;
    Polynomial product(1);
    std::set<Node> whole_sums;
    for (const auto& [factor, power] : factors) {
      const Shift shift = shift_of(factor);
      const bool stays_whole = (sums > 1 ? shift.opposed : shift.opposed_to_field) >= kLargeShift ||
                               (shift.opposed > 0 && power >= kHighPower) ||
                               (shift.size > 0 && may_cancel_severely);
      Polynomial base = stays_whole ? Polynomial::unknown(factor) : polynomial_of(factor);
      const double offset = base.coefficient({});
      if (graph_[factor].uses_fields() && base.terms().size() > (offset == 0 ? 1 : 2) &&
          (power > 1 || sums > (has_nonlinear_term(factor) ? 1 : 2))) {
        const Node sum = offset == 0 ? factor : graph_.subtract(factor, graph_.constant(offset));
        whole_sums.insert(sum);
        base = Polynomial::unknown(sum);
        base.add(offset, Monomial{});
      }
      for (int n = 0; n < power; ++n) product = product * base;
    }
    for (const Node sum : whole_sums) {
      const double coefficient = product.coefficient({sum});
      if (coefficient == 0) continue;
      product.add(-coefficient, Monomial{sum});
      product.add(coefficient, polynomial_of(sum));
    }
    return product;
  }

  bool has_nonlinear_term(Node sum) const {
    const Polynomial combination = graph_.linear_combination(sum);
    return std::ranges::any_of(combination.terms(), [&](const auto& term) {
      return !term.first.empty() && graph_[term.first[0]].uses_fields() &&
             !graph_[term.first[0]].is_linear;
    });
  }

  Polynomial polynomial_of_part(Node node) {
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
    if (data.is(Operation::divide) && !graph_[b].uses_fields()) {
      const Node inverse = graph_.divide(graph_.constant(1), b);
      return polynomial_of(a) * Polynomial::unknown(inverse);
    }
    if (!data.is(Operation::multiply) && whole_exponent(data) == 0)
      return Polynomial::unknown(node);
    return without_squared_roots(polynomial_of_product(factors_of(node)));
  }

  /// Multiplies out abs(u)^2 and sqrt(u)^2, where they come from different factors.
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
      const Polynomial square = polynomial_of_product(
          {{graph_[*root].operands[0], graph_[*root].is(Operation::abs) ? 2 : 1}});
      Monomial others(product.begin(), root);
      others.insert(others.end(), root + 2, product.end());
      sum.add(factor, without_squared_roots(square * Polynomial(1, others)));
    }
    return sum;
  }

  Graph& graph_;
  double most_amplification_;
  std::map<Node, Polynomial> polynomials_;
  std::map<Node, Expansion> expansions_;
  int depth_ = 0;
};

}  // namespace

void add_term(Expansion& sum, const Monomial& product, const Symbol& symbol) {
  sum[product].add(1, symbol);
  if (sum[product].is_zero()) sum.erase(product);
}

Expansion expand(Graph& graph, Node node, bool single_precision) {
  return Expander(graph, single_precision).expansion_of(node);
}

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
