#include "solvers/src/symbolic/products.hpp"

#include <algorithm>
#include <map>

namespace whorl::solvers {
namespace {

/// Returns, for each linear atom, a combination of such atoms to put in its place, or kAbsent to
/// put zero. That leaves the products unchanged. An atom can be dropped if the derivatives of all
/// products with respect to it are a combination of those with respect to other atoms. The
/// products then depend only on sums, as cross(v, curl(v)) does on dx(v.y) - dy(v.x).
std::map<Node, Node> essential_combinations(Graph& graph, const std::vector<Polynomial>& products) {
  std::map<Node, Polynomial> derivatives;
  for (std::size_t p = 0; p < products.size(); ++p) {
    for (const auto& [product, factor] : products[p].terms()) {
      for (std::size_t i = 0; i < product.size(); ++i) {
        if (!graph[product[i]].is_linear) continue;
        Monomial rest = product;
        rest[i] = -1 - static_cast<int>(p);  // which keeps the products apart
        std::ranges::sort(rest);
        derivatives[product[i]].add(factor, rest);
      }
    }
  }
  LinearBasis basis;
  std::vector<std::pair<Node, Polynomial>> kept;
  std::map<Node, Node> replacements;
  for (const auto& [atom, derivative] : derivatives) {
    const Polynomial combination = basis.express(derivative);
    if (basis.members().size() > kept.size()) kept.emplace_back(atom, Polynomial());
    for (const auto& [member, factor] : combination.terms())
      kept[member.front()].second.add(factor, Monomial{atom});
    replacements[atom] = kAbsent;
  }
  for (const auto& [atom, sum] : kept) {
    Polynomial normalised;
    for (const auto& [other, factor] : sum.terms())
      normalised.add(factor / sum.coefficient({atom}), other);
    replacements[atom] = graph.sum_of(normalised);
  }
  return replacements;
}

/// Horner's rule, which each time takes out the atom that most terms have. The atoms that use
/// fields come first, so that each coefficient in x and t ends up as one node.
Node nested_form(Graph& graph, Polynomial polynomial) {
  Node sum = kAbsent;
  while (!polynomial.is_constant()) {
    std::map<Node, int> counts;
    for (const auto& [product, factor] : polynomial.terms()) {
      for (std::size_t i = 0; i < product.size(); ++i)
        counts[product[i]] += i == 0 || product[i] != product[i - 1] ? 1 : 0;
    }
    const Node atom =
        std::ranges::max_element(counts, {}, [&](const auto& entry) {
          const NodeData data = graph[entry.first];
          return std::tuple(data.uses_fields(), (data.uses & NodeData::kTime) != 0, entry.second);
        })->first;
    std::ptrdiff_t power = Polynomial::kHighestDegree;
    for (const auto& [product, factor] : polynomial.terms()) {
      if (const std::ptrdiff_t n = std::ranges::count(product, atom); n > 0)
        power = std::min(power, n);
    }
    Polynomial quotient;
    Polynomial rest;
    for (const auto& [product, factor] : polynomial.terms()) {
      const std::optional<Monomial> divided = expression::divided(product, Monomial(power, atom));
      (divided ? quotient : rest).add(factor, divided.value_or(product));
    }
    Node term = nested_form(graph, quotient);
    for (; power > 0; power -= std::min<std::ptrdiff_t>(power, 4))
      term = graph.multiply(
          term, graph.power(atom, static_cast<double>(std::min<std::ptrdiff_t>(power, 4))));
    sum = graph.add(sum, term);
    polynomial = rest;
  }
  return graph.add(sum, graph.sum_of(polynomial));
}

}  // namespace

ProductSet find_products(WallSymmetry& walls, std::span<const Expansion> equations,
                         std::span<const Parity> targets) {
  Graph& graph = walls.graph;
  const bool has_only_constants = std::ranges::all_of(equations, [](const Expansion& terms) {
    return terms.empty() || terms.rbegin()->first.empty();
  });
  ProductSet set{.constants = std::vector<double>(equations.size())};
  // What each component of the state gains through each single derivative. Only the rows that are
  // transformed with the same parity can share a product.
  std::map<Parity, std::map<std::pair<int, Monomial>, Polynomial>> rows_by_parity;
  for (int c = 0; c < std::ssize(equations); ++c) {
    for (const auto& [product, symbol] : equations[c]) {
      if (product.empty() && !has_only_constants && targets[c].is_even()) {
        set.constants[c] = value_at_mean(graph, symbol);
        continue;
      }
      for (const auto& [derivative, factor] : symbol.terms())
        rows_by_parity[targets[c] * walls.change_of(derivative)][{c, derivative}].add(factor,
                                                                                      product);
    }
  }

  std::vector<Polynomial> members;
  std::map<std::pair<int, int>, Symbol> symbols;
  for (const auto& [parity, rows] : rows_by_parity) {
    std::vector<Polynomial> polynomials;
    for (const auto& row : rows) polynomials.push_back(row.second);
    LinearBasis basis;
    const std::vector<Polynomial> combinations = basis.express_all(polynomials);
    const auto first = static_cast<int>(members.size());
    auto combination = combinations.begin();
    for (const auto& row : rows) {
      for (const auto& [member, factor] : (combination++)->terms())
        symbols[{row.first.first, first + member.front()}].add(factor, row.first.second);
    }
    members.insert(members.end(), basis.members().begin(), basis.members().end());
    set.parities.resize(members.size(), parity);
  }
  for (const auto& [place, symbol] : symbols)
    set.tendency.push_back({place.first, place.second, symbol, targets[place.first]});

  std::map<Node, Node> replacements = essential_combinations(graph, members);
  for (const Polynomial& member : members) {
    Polynomial reduced;
    for (const auto& [product, factor] : member.terms()) {
      Monomial atoms;
      for (const Node atom : product)
        atoms.push_back(graph[atom].is_linear ? replacements[atom] : atom);
      std::ranges::sort(atoms);
      if (std::ranges::count(atoms, kAbsent) == 0) reduced.add(factor, atoms);
    }
    set.products.push_back(nested_form(graph, reduced));
  }
  return set;
}

}  // namespace whorl::solvers
