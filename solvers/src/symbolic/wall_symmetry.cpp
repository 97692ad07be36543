#include "solvers/src/symbolic/wall_symmetry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "options/src/expression/evaluator.hpp"

namespace whorl::solvers {
namespace {

/// The order of a function that is zero everywhere. Such a one is both even and odd.
constexpr int kOrderOfZero = 1 << 20;

WallBehaviour behaviour_of_sum(WallBehaviour a, WallBehaviour b) {
  if (a.order == kOrderOfZero || b.order == kOrderOfZero) return a.order < b.order ? a : b;
  return {a.sign == b.sign ? a.sign : 0, std::min(a.order, b.order)};
}

WallBehaviour behaviour_of_product(WallBehaviour a, WallBehaviour b) {
  return {a.sign * b.sign, std::clamp(a.order + b.order, -kOrderOfZero, kOrderOfZero)};
}

WallBehaviour behaviour_of_power(WallBehaviour base, WallBehaviour of_exponent, double exponent) {
  constexpr double kHighest = 64;
  if (!(std::abs(exponent) <= kHighest)) return {base.sign == 1 && of_exponent.sign == 1 ? 1 : 0};
  const int order = static_cast<int>(std::floor(std::min<double>(base.order, kHighest) * exponent));
  if (exponent != std::round(exponent)) return {base.sign == 1 ? 1 : 0, order};
  return {std::fmod(exponent, 2) == 0 ? base.sign * base.sign : base.sign, order};
}

/// `exponent` is the value of the second operand, or NaN if it varies.
WallBehaviour behaviour_of_operation(Operation operation, WallBehaviour a, WallBehaviour b,
                                     WallBehaviour c, double exponent) {
  switch (operation) {
    case Operation::multiply: return behaviour_of_product(a, b);
    case Operation::divide: return behaviour_of_product(a, {b.sign, -b.order});
    case Operation::power: return behaviour_of_power(a, b, exponent);
    case Operation::sqrt: return behaviour_of_power(a, {}, 0.5);
    case Operation::choose: return behaviour_of_product({a.sign * a.sign}, behaviour_of_sum(b, c));
    case Operation::abs: return {a.sign * a.sign, a.order};
    case Operation::cos:
    case Operation::cosh:
    case Operation::sech: return {a.sign * a.sign};
    case Operation::sign: return {a.sign};
    case Operation::sin:
    case Operation::tan:
    case Operation::sinh:
    case Operation::tanh:
    case Operation::asin:
    case Operation::atan:
    case Operation::erf: return a;
    default: return {a.sign == 1 && b.sign == 1 ? 1 : 0};
  }
}

/// Returns the symmetry whose behaviour at each wall is `behaviour(axis, side)`.
template <class Function>
Symmetry at_each_wall(const Domain& domain, const Function& behaviour) {
  Symmetry symmetry;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2 && domain.grid.has_walls(axis); ++side)
      symmetry.at[axis][side] = behaviour(axis, side);
  }
  return symmetry;
}

/// Returns the value at a wall of a combination that is a x + b, in the coordinate across that
/// wall. A value within rounding of zero is zero.
std::optional<double> value_of_line_at_wall(const Graph& graph, const Domain& domain,
                                            const expression::Polynomial& combination, int axis,
                                            int side) {
  constexpr double kRounding = 1e-14;
  double slope = 0;
  for (const auto& [part, factor] : combination.terms()) {
    if (part.empty()) continue;
    if (graph[part[0]].kind != NodeData::Kind::variable || graph[part[0]].index != axis)
      return std::nullopt;
    slope = factor;
  }
  if (slope == 0) return std::nullopt;
  const double offset = combination.coefficient({});
  const double value = offset + slope * (domain.origin[axis] + side * domain.length[axis]);
  const double size = std::abs(offset) + std::abs(slope * domain.length[axis]);
  return std::abs(value) <= kRounding * size ? 0 : value;
}

/// How a formula depends on the wavenumber of one axis.
struct FormulaShape {
  bool is_even = true;
  bool is_odd = true;  ///< apart from where that wavenumber is zero
  bool keeps_mean = false;
};

/// Tries the wavenumbers of the grid, shifted ones among them.
FormulaShape shape_of_formula(const Graph& graph, int unknown, const Domain& domain, int axis) {
  constexpr double kRounding = 1e-12;
  const auto [re, im] = graph.formulas[unknown - expression::kFirstFormula];
  FormulaShape shape;
  for (const Node part : {re, im}) {
    expression::Evaluator evaluate(graph, part);
    for (Index n = 1; n <= 2 * domain.grid.highest_mode(axis) + 1; n += 1 + n / 1024) {
      for (const Index other : {Index{0}, Index{1}, Index{-2}, n / 3, n}) {
        std::array<double, expression::kFirstOtherVariable> variables{};
        for (int a = 0; a < domain.dimensions(); ++a)
          variables.at(expression::kFirstWavenumber + a) = domain.wavenumber(a, other);
        const auto value_at = [&](double k) {
          variables.at(expression::kFirstWavenumber + axis) = k;
          return evaluate(variables);
        };
        const double plain = value_at(domain.wavenumber(axis, n) / 2);
        const double mirrored = value_at(-domain.wavenumber(axis, n) / 2);
        shape.is_even = shape.is_even && std::abs(plain - mirrored) <= kRounding * std::abs(plain);
        shape.is_odd = shape.is_odd && std::abs(plain + mirrored) <= kRounding * std::abs(plain);
        shape.keeps_mean = shape.keeps_mean || value_at(0) != 0;
      }
    }
  }
  return shape;
}

}  // namespace

Symmetry Symmetry::of(Parity parity) {
  Symmetry symmetry;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      if (parity.is_odd(axis, side)) symmetry.at[axis][side] = {-1, 1};
    }
  }
  return symmetry;
}

bool Symmetry::has(Parity parity, int axis) const {
  return at[axis][0].sign == (parity.is_odd(axis, 0) ? -1 : 1) &&
         at[axis][1].sign == (parity.is_odd(axis, 1) ? -1 : 1);
}

Parity Symmetry::basis() const {
  Parity parity;
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2; ++side) {
      const auto [sign, order] = at[axis][side];
      if (sign == -1 || (sign == 0 && order > 0)) parity = parity * Parity::odd_at(axis, side);
    }
  }
  return parity;
}

WallSymmetry::WallSymmetry(Graph& its_graph, const Domain& its_domain, std::vector<Parity> fields)
    : graph(its_graph), domain(its_domain), fields_(std::move(fields)) {}

Symmetry WallSymmetry::of(Node node) {
  if (!has_walls()) return {};
  if (const auto found = known_.find(node); found != known_.end()) return found->second;
  const Symmetry symmetry = of_sum(node);
  return known_[node] = symmetry;
}

Symmetry WallSymmetry::of_product(const Monomial& atoms) {
  Symmetry product;
  for (const Node atom : atoms) {
    const Symmetry factor = of(atom);
    product = at_each_wall(domain, [&](int axis, int side) {
      return behaviour_of_product(product.at[axis][side], factor.at[axis][side]);
    });
  }
  return product;
}

Symmetry WallSymmetry::of_sum(Node node) {
  const expression::Polynomial combination = graph.linear_combination(node);
  std::vector<Symmetry> parts;
  for (const auto& [part, factor] : combination.terms())
    parts.push_back(part.empty() ? Symmetry{} : part[0] == node ? of_part(node) : of(part[0]));
  return at_each_wall(domain, [&](int axis, int side) {
    if (value_of_line_at_wall(graph, domain, combination, axis, side) == 0.0)
      return WallBehaviour{-1, 1};
    WallBehaviour sum{1, kOrderOfZero};
    for (const Symmetry& part : parts) sum = behaviour_of_sum(sum, part.at[axis][side]);
    return sum;
  });
}

Symmetry WallSymmetry::of_part(Node node) {
  const NodeData data = graph[node];
  if (data.kind == NodeData::Kind::field) return Symmetry::of(of_field(data.index));
  if (data.kind == NodeData::Kind::multiplier) return of_multiplier(node);
  if (data.kind == NodeData::Kind::variable) {
    return at_each_wall(
        domain, [&](int axis, int /*side*/) { return WallBehaviour{data.index == axis ? 0 : 1}; });
  }
  if (data.kind != NodeData::Kind::operation) return {};
  if (is_projected(graph, node))
    return Symmetry::of(projections_.at(static_cast<std::size_t>(graph[data.operands[1]].value)));
  if (const std::optional<Symmetry> wave = of_wave(data)) return *wave;
  const std::array operands{of(data.operands[0]), of(data.operands[1]), of(data.operands[2])};
  return at_each_wall(domain, [&](int axis, int side) {
    return behaviour_of_operation(data.operation, operands[0].at[axis][side],
                                  operands[1].at[axis][side], operands[2].at[axis][side],
                                  graph.known(data.operands[1]).value_or(NAN));
  });
}

/// Returns nothing unless the node is the sine or the cosine of a x + b, across walls.
std::optional<Symmetry> WallSymmetry::of_wave(const NodeData& data) const {
  constexpr double kRounding = 1e-12;
  if (!data.is(Operation::sin) && !data.is(Operation::cos)) return std::nullopt;
  const expression::Polynomial phase = graph.linear_combination(data.operands[0]);
  bool is_wave = false;
  const Symmetry symmetry = at_each_wall(domain, [&](int axis, int side) {
    const std::optional<double> angle = value_of_line_at_wall(graph, domain, phase, axis, side);
    if (!angle) return WallBehaviour{};
    is_wave = true;
    const double quarters = *angle / (std::numbers::pi / 2) + (data.is(Operation::sin) ? 1 : 0);
    if (std::abs(quarters - std::round(quarters)) > kRounding) return WallBehaviour{0};
    return std::fmod(std::round(quarters), 2) == 0 ? WallBehaviour{} : WallBehaviour{-1, 1};
  });
  return is_wave ? std::optional(symmetry) : std::nullopt;
}

Symmetry WallSymmetry::of_multiplier(Node node) {
  const Symmetry operand = of(graph[node].operands[0]);
  const Symbol symbol = graph.symbol_of(node);
  return at_each_wall(domain, [&](int axis, int side) {
    const WallBehaviour given = operand.at[axis][side];
    WallBehaviour sum{1, kOrderOfZero};
    for (const auto& [multiplier, factor] : symbol.terms()) {
      const int sign = change_of(multiplier).is_odd(axis, side) ? -given.sign : given.sign;
      const auto derivatives = static_cast<int>(std::ranges::count(multiplier, axis));
      const int order = is_nonlocal(multiplier, axis) ? 0 : std::max(given.order - derivatives, 0);
      sum = behaviour_of_sum(sum, {sign, sign == -1 ? 1 : order});
    }
    return sum;
  });
}

Parity WallSymmetry::change_of(const Monomial& multiplier) {
  if (!has_walls()) return {};
  Parity change;
  for (const int unknown : multiplier) {
    if (unknown < expression::kInverseLaplacian && domain.grid.has_walls(unknown))
      change = change * Parity::odd_along(unknown);
    if (unknown >= expression::kFirstFormula) change = change * change_of_formula(unknown);
  }
  return change;
}

Parity WallSymmetry::change_of_formula(int unknown) {
  if (formula_changes_.contains(unknown)) return formula_changes_[unknown];
  Parity change;
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.grid.has_walls(axis) || !is_nonlocal({unknown}, axis)) continue;
    const FormulaShape shape = shape_of_formula(graph, unknown, domain, axis);
    if (!shape.is_even && !shape.is_odd) {
      throw std::invalid_argument(
          fmt::format("the formula of 'spectral' must be even or odd in k{0}, since {0} has walls; "
                      "write its even and its odd part as two terms",
                      "xyz"[axis]));
    }
    if (!shape.is_even) change = change * Parity::odd_along(axis);
  }
  return formula_changes_[unknown] = change;
}

bool WallSymmetry::is_nonlocal(const Monomial& multiplier, int axis) const {
  return std::ranges::any_of(multiplier, [&](int unknown) {
    if (unknown < expression::kFirstFormula) return unknown >= expression::kInverseLaplacian;
    const auto [re, im] = graph.formulas[unknown - expression::kFirstFormula];
    return std::ranges::any_of(graph.reachable(std::array{re, im}), [&](Node node) {
      return graph[node].kind == NodeData::Kind::variable &&
             graph[node].index == expression::kFirstWavenumber + axis;
    });
  });
}

bool WallSymmetry::averages_along(const Monomial& multiplier, int axis) const {
  return std::ranges::any_of(multiplier, [&](int unknown) {
    if (unknown < expression::kFirstFormula) return unknown == expression::kMean;
    const FormulaShape shape = shape_of_formula(graph, unknown, domain, axis);
    return shape.is_even && shape.is_odd && shape.keeps_mean;
  });
}

std::map<Parity, Symbol> WallSymmetry::split(const Symbol& symbol) {
  std::map<Parity, Symbol> parts;
  for (const auto& [multiplier, factor] : symbol.terms())
    parts[change_of(multiplier)].add(factor, multiplier);
  return parts;
}

// A copy ignores its other operands. The second tells the parities apart. The third keeps a uniform
// value from being taken for one, since its series of sines is not uniform.
Node WallSymmetry::projected(Node node, Parity parity) {
  if (node == kAbsent) return node;
  auto found = std::ranges::find(projections_, parity);
  if (found == projections_.end()) found = projections_.insert(found, parity);
  const Node number = graph.constant(static_cast<double>(found - projections_.begin()));
  const bool varies = (graph[node].uses & (NodeData::kPosition | NodeData::kFields)) != 0;
  return graph.apply(Operation::copy, node, number, varies ? kAbsent : graph.variable(0));
}

}  // namespace whorl::solvers
