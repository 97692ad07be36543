#include "solvers/src/symbolic/wall_terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "solvers/src/symbolic/printer.hpp"
#include "solvers/src/symbolic/wall_multipliers.hpp"

namespace whorl::solvers {
namespace {

int order_of_multiplier(const Monomial& multiplier, int axis) {
  return static_cast<int>(std::ranges::count(multiplier, axis) -
                          2 * std::ranges::count(multiplier, expression::kInverseLaplacian));
}

/// Returns the order of the highest derivative of a field along an axis, in a term.
int order_of_term(const Graph& graph, const Monomial& product, const Monomial& multiplier,
                  int axis) {
  constexpr int kOfNoField = -1000;
  std::map<Node, int> orders{{kAbsent, kOfNoField}};
  for (const Node node : graph.reachable(product)) {
    const NodeData data = graph[node];
    int order = data.kind == NodeData::Kind::field ? 0 : kOfNoField;
    for (const Node operand : data.operands) order = std::max(order, orders[operand]);
    if (data.kind == NodeData::Kind::multiplier) {
      const Symbol symbol = graph.symbol_of(node);
      int highest = kOfNoField;
      for (const auto& term : symbol.terms())
        highest = std::max(highest, order_of_multiplier(term.first, axis));
      order += highest;
    }
    orders[node] = order;
  }
  int inner = kOfNoField;
  for (const Node atom : product) inner = std::max(inner, orders[atom]);
  return inner + order_of_multiplier(multiplier, axis);
}

Node node_of_product(Graph& graph, const Monomial& product) {
  Node node = graph.constant(1);
  for (auto atom = product.begin(); atom != product.end();) {
    const std::ptrdiff_t power = std::ranges::count(product, *atom);
    node = graph.multiply(node, graph.power(*atom, static_cast<double>(power)));
    atom += power;
  }
  return node;
}

std::string text_of_term(Graph& graph, const Monomial& product, const Monomial& multiplier,
                         std::span<const std::string> names) {
  return print_expression(
      graph, graph.multiplier(Symbol(1, multiplier), node_of_product(graph, product)), names);
}

/// Whether so many derivatives of a function's series, which is odd or even about a wall, are the
/// function's own. Each derivative that is taken of a series of sines needs a zero at the wall.
bool has_no_boundary_term(WallBehaviour function, bool is_series_odd, int derivatives) {
  if (function.sign == (is_series_odd ? -1 : 1)) return true;
  for (int n = is_series_odd ? 0 : 1; n < derivatives; n += 2) {
    if (function.order <= n) return false;
  }
  return true;
}

class TermsForTarget {
 public:
  TermsForTarget(WallSymmetry& walls, Parity target, std::span<const std::string> names)
      : walls_(walls), graph_(walls.graph), target_(target), names_(names) {}

  void add(const Monomial& product, const Monomial& multiplier, double factor) {
    const Symbol symbol(factor, multiplier);
    if (product.empty()) {
      add_term(terms_, product, Symbol(expression::value_at_mean(graph_, symbol)));
    } else if (keeps_parity(walls_, product, symbol, target_)) {
      add_term(terms_, product, symbol);
    } else {
      require_low_order(product, multiplier);
      add_with_other_parity(product, multiplier, factor);
    }
  }

  Expansion finish() {
    if (linear_ != kAbsent) add_term(terms_, {walls_.projected(linear_, target_)}, Symbol(1));
    return terms_;
  }

 private:
  void add_with_other_parity(const Monomial& product, const Monomial& multiplier, double factor) {
    const Node node = node_of_product(graph_, product);
    if (product.size() == 1 && component_of(graph_, node)) {
      linear_ = graph_.add(linear_,
                           expression::apply_multiplier(graph_, Symbol(factor, multiplier), node));
      return;
    }
    Monomial inner;
    for (int axis = 0; axis < 3; ++axis) {
      if (can_stay_outside(product, multiplier, axis)) continue;
      if (walls_.is_nonlocal(multiplier, axis)) {
        inner = multiplier;
        break;
      }
      inner.insert(inner.end(), std::ranges::count(multiplier, axis), axis);
    }
    const Monomial outer = expression::divided(multiplier, inner).value_or(Monomial{});
    if (inner.empty()) return add_term(terms_, product, Symbol(factor, multiplier));
    const expression::Polynomial parts =
        graph_.linear_combination(derivative_inside(walls_, inner, node));
    for (const auto& [part, share] : parts.terms()) {
      if (part.empty()) {
        add(part, outer, factor * share);
      } else if (component_of(graph_, part[0])) {
        add_linear(part[0], Symbol(factor * share, outer));
      } else {
        add_term(terms_, part, Symbol(factor * share, outer));
      }
    }
  }

  void add_linear(Node atom, const Symbol& outer) {
    const bool is_field = graph_[atom].kind == NodeData::Kind::field;
    const Symbol symbol = is_field ? outer : compose(graph_, outer, graph_.symbol_of(atom));
    for (const auto& [multiplier, factor] : symbol.terms())
      add({is_field ? atom : graph_[atom].operands[0]}, multiplier, factor);
  }

  bool can_stay_outside(const Monomial& product, const Monomial& multiplier, int axis) {
    const Parity needed = target_ * walls_.change_of(multiplier);
    const Symmetry symmetry = walls_.of_product(product);
    if (symmetry.has(needed, axis)) return true;
    // The derivative of a lift's share gives a linear term, which can be integrated exactly.
    const bool has_lift = std::ranges::count(product, graph_.variable(axis)) > 0 &&
                          target_.is_odd(axis, 0) && target_.is_odd(axis, 1);
    const auto derivatives = static_cast<int>(std::ranges::count(multiplier, axis));
    return !has_lift && !walls_.is_nonlocal(multiplier, axis) &&
           has_no_boundary_term(symmetry.at[axis][0], needed.is_odd(axis, 0), derivatives) &&
           has_no_boundary_term(symmetry.at[axis][1], needed.is_odd(axis, 1), derivatives);
  }

  void require_low_order(const Monomial& product, const Monomial& multiplier) {
    constexpr int kHighestOrder = 2;
    Monomial fields = product;
    std::erase_if(fields, [&](Node atom) { return !graph_[atom].uses_fields(); });
    const Parity needed = target_ * walls_.change_of(multiplier);
    for (int axis = 0; axis < 3; ++axis) {
      const int order = order_of_term(graph_, product, multiplier, axis);
      if (order <= kHighestOrder || walls_.of_product(fields).has(needed, axis) ||
          walls_.of_product(product).has(needed, axis))
        continue;
      throw std::invalid_argument(fmt::format(
          "the term {0} is of order {1} along {2} and has another parity than its field, so the "
          "conditions at the walls do not determine it; give the fields matching conditions, "
          "or make {2} periodic",
          text_of_term(graph_, product, multiplier, names_), order, "xyz"[axis]));
    }
  }

  WallSymmetry& walls_;
  Graph& graph_;
  Parity target_;
  std::span<const std::string> names_;
  Expansion terms_;
  Node linear_ = kAbsent;  ///< the sum of the linear terms that have another parity
};

/// Returns the product with definite multipliers in its atoms.
Monomial with_definite_atoms(WallSymmetry& walls, Monomial product) {
  for (Node& atom : product) atom = with_definite_multipliers(walls, atom);
  std::ranges::sort(product);
  return product;
}

}  // namespace

bool keeps_parity(WallSymmetry& walls, const Monomial& product, const Symbol& symbol,
                  Parity target) {
  const Symmetry symmetry = walls.of_product(product);
  return std::ranges::all_of(symbol.terms(), [&](const auto& term) {
    return symmetry.has(target * walls.change_of(term.first));
  });
}

Expansion terms_between_walls(WallSymmetry& walls, const Expansion& terms, Parity target,
                              std::span<const std::string> names) {
  if (!walls.has_walls()) return terms;
  TermsForTarget result(walls, target, names);
  for (const auto& [product, symbol] : terms) {
    const Monomial atoms = with_definite_atoms(walls, product);
    if (std::ranges::count(atoms, kAbsent) > 0) continue;
    for (const auto& [multiplier, factor] : symbol.terms()) result.add(atoms, multiplier, factor);
  }
  return result.finish();
}

void require_first_order_across(Graph& graph, const Expansion& terms, int axis,
                                std::span<const std::string> names) {
  for (const auto& [product, symbol] : terms) {
    for (const auto& [multiplier, factor] : symbol.terms()) {
      const int order = order_of_term(graph, product, multiplier, axis);
      if (order < 2) continue;
      throw std::invalid_argument(fmt::format(
          "a term of order {} along {} does not work with a chebyshev axis, where terms are "
          "treated explicitly: it would need far too short a step, and conditions of its own at "
          "the walls; use at most first derivatives along that axis in place of {}",
          order, "xyz"[axis], text_of_term(graph, product, multiplier, names)));
    }
  }
}

bool has_second_derivative(const Graph& graph, const Expansion& terms, int axis) {
  for (const auto& [product, symbol] : terms) {
    for (const auto& [multiplier, factor] : symbol.terms()) {
      // The order of a formula is unknown, and it is often a hyperviscosity.
      const bool has_formula =
          !multiplier.empty() && multiplier.back() >= expression::kFirstFormula;
      if (has_formula || order_of_term(graph, product, multiplier, axis) >= 2) return true;
    }
  }
  return false;
}

void require_no_advection_through_walls(WallSymmetry& walls, const Expansion& terms, Parity target,
                                        int axis, std::span<const std::string> names) {
  const Monomial derivative{axis};
  for (const auto& [product, symbol] : terms) {
    if (product.size() != 1 || walls.graph[product[0]].kind != NodeData::Kind::field ||
        symbol.coefficient(derivative) == 0 ||
        walls.of(product[0]).has(target * walls.change_of(derivative), axis))
      continue;
    throw std::invalid_argument(fmt::format(
        "the term {} carries a field through the walls along {}, and equations of first order "
        "cannot meet all the conditions there; add a diffusion or, for waves between two fields, "
        "give one a value at each wall and the other no_flux",
        text_of_term(walls.graph, product, derivative, names), "xyz"[axis]));
  }
}

}  // namespace whorl::solvers
