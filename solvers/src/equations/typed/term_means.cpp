#include "solvers/src/equations/typed/term_means.hpp"

#include <algorithm>

#include "solvers/src/equations/typed/term_sums.hpp"
#include "solvers/src/symbolic/point_programs.hpp"
#include "solvers/src/symbolic/products.hpp"

namespace whorl::solvers {
namespace {

/// Returns the number of the unknown that is the complex conjugate of a formula in a symbol.
int conjugate_formula(Graph& graph, int unknown) {
  expression::ComplexNode formula = graph.formulas[unknown - expression::kFirstFormula];
  if (formula.im == kAbsent) return unknown;
  formula.im = graph.negate(formula.im);
  auto found = std::ranges::find(graph.formulas, formula);
  if (found == graph.formulas.end()) found = graph.formulas.insert(found, formula);
  return expression::kFirstFormula + static_cast<int>(found - graph.formulas.begin());
}

/// Returns the symbol m* for which <a m(b)> = <m*(a) b>.
Symbol adjoint_of(Graph& graph, const Symbol& symbol) {
  Symbol adjoint;
  for (const auto& [monomial, coefficient] : symbol.terms()) {
    Monomial unknowns = monomial;
    double factor = coefficient;
    for (int& unknown : unknowns) {
      if (unknown < expression::kInverseLaplacian) factor = -factor;
      if (unknown >= expression::kFirstFormula) unknown = conjugate_formula(graph, unknown);
    }
    std::ranges::sort(unknowns);
    adjoint.add(factor, unknowns);
  }
  return adjoint;
}

/// Whether a sum of products, with one more, is sure to fit into one Program.
bool has_room_for(const Graph& graph, const Expansion& sum, const Monomial& product) {
  constexpr std::size_t kAmpleNodes = 150;
  std::vector<Node> atoms = product;
  for (const auto& term : sum) atoms.insert(atoms.end(), term.first.begin(), term.first.end());
  return graph.reachable(atoms).size() + atoms.size() + sum.size() <= kAmpleNodes;
}

/// Returns the same terms with their multipliers inside the products. Across a Chebyshev axis a
/// derivative has a mean, and cannot be moved to another factor.
Expansion as_pointwise_products(Graph& graph, const Expansion& terms) {
  Expansion pointwise;
  for (const auto& [product, symbol] : terms) {
    if (product.empty()) {
      add_term(pointwise, product, Symbol(value_at_mean(graph, symbol)));
      continue;
    }
    Node whole = product.front();
    for (const Node atom : std::span(product).subspan(1)) whole = graph.multiply(whole, atom);
    for (const auto& [multiplier, factor] : symbol.terms()) {
      add_term(
          pointwise,
          multiplier.empty() ? product : Monomial{graph.multiplier(Symbol(1, multiplier), whole)},
          Symbol(factor));
    }
  }
  return pointwise;
}

}  // namespace

std::optional<int> linear_component(const Graph& graph, const Monomial& product) {
  if (product.size() != 1 || graph[product.front()].kind != NodeData::Kind::field)
    return std::nullopt;
  return graph[product.front()].index;
}

void TermMeans::add_mean(const Expansion& terms, MeanId mean) {
  std::vector<SpectralAverage>& averages = model_.diagnostics.spectral_averages;
  const bool has_chebyshev = model_.domain.grid.has_chebyshev();
  for (const auto& [product, symbol] :
       has_chebyshev ? as_pointwise_products(graph_, terms) : terms) {
    const double factor = value_at_mean(graph_, symbol);
    if (factor == 0) continue;
    if (product.empty()) {
      averages.push_back({Field{"", 1, 0}, {mean}, affine_mean_sum(0, factor)});
    } else if (const std::optional<int> component = linear_component(graph_, product);
               component && !has_chebyshev && walls_.of_field(*component).is_even()) {
      averages.push_back({Field{"", 1, *component}, {mean}, affine_mean_sum(factor, 0)});
    } else {
      if (means_.empty() || means_.back() != mean ||
          !has_room_for(graph_, integrands_.back(), product)) {
        integrands_.emplace_back();
        means_.push_back(mean);
      }
      add_term(integrands_.back(), product, Symbol(factor));
    }
  }
}

// Each multiplier is moved from its product to the field. The work is then a pointwise sum, which
// cancels for a term that does none, such as the Hall term.
void TermMeans::add_work(const std::vector<Expansion>& terms, const std::vector<int>& components,
                         MeanId linear, MeanId other) {
  if (model_.domain.grid.has_chebyshev())
    return add_work_at_points(terms, components, linear, other);
  std::map<std::pair<int, int>, Symbol> quadratic;
  Expansion pointwise;
  for (const int row : components) {
    const Node field = graph_.field(row);
    for (const auto& [product, symbol] : terms[row]) {
      const Symbol adjoint = adjoint_of(graph_, symbol);
      if (const std::optional<int> column = linear_component(graph_, product)) {
        quadratic[{std::min(row, *column), std::max(row, *column)}].add(
            1, row <= *column ? symbol : adjoint);
      } else if (product.empty()) {
        add_term(pointwise, {field}, adjoint);
      } else {
        for (const auto& [derivative, factor] : adjoint.terms()) {
          const Node atom =
              derivative.empty() ? field : graph_.multiplier(Symbol(1, derivative), field);
          add_term(pointwise, expression::times(product, {atom}), Symbol(factor));
        }
      }
    }
  }
  for (const auto& [place, symbol] : quadratic)
    add_quadratic(place.first, place.second, symbol, linear);
  add_mean(pointwise, other);
}

void TermMeans::add_work_at_points(const std::vector<Expansion>& terms,
                                   const std::vector<int>& components, MeanId linear,
                                   MeanId other) {
  Expansion of_linear;
  Expansion of_others;
  for (const int row : components) {
    for (const auto& [product, symbol] : as_pointwise_products(graph_, terms[row])) {
      const bool is_linear = product.size() == 1 && component_of(graph_, product.front());
      add_term(is_linear ? of_linear : of_others, expression::times(product, {graph_.field(row)}),
               symbol);
    }
  }
  add_mean(of_linear, linear);
  add_mean(of_others, other);
}

void TermMeans::add_quadratic(int row, int column, const Symbol& symbol, MeanId mean) {
  Field whole_state{"", model_.equations.components, 0};
  whole_state.parities.fill(walls_.of_field(row));  // which selects the wavenumbers
  const auto add_part = [&](Node formula, bool is_imaginary) {
    if (graph_.known(formula) == 0) return;
    const LinearLoop factor = linear_program_loop(Program::compile(graph_, {&formula, 1}));
    model_.diagnostics.spectral_averages.push_back(
        {whole_state, {mean}, weighted_overlap_sum(factor, is_imaginary, row, column)});
  };
  const expression::ComplexNode formula = formula_on_grid(graph_, model_.domain, symbol);
  add_part(formula.re, false);
  if (row != column) add_part(formula.im, true);
}

void TermMeans::finish(const std::string& key) {
  if (integrands_.empty()) return;
  const ProductSet set =
      find_products(walls_, integrands_, std::vector<Parity>(integrands_.size()));
  std::vector<Node> roots(integrands_.size(), kAbsent);
  for (const auto& [to, from, symbol, parity] : set.tendency)
    roots[to] = graph_.add(roots[to], graph_.scale(symbol.coefficient({}), set.products[from]));
  const Schedule schedule = make_schedule(walls_, roots);
  const auto count = static_cast<int>(roots.size());
  PhysicalAverage average{{},
                          count,
                          compile_points(graph_, schedule.results, key, model_),
                          means_,
                          field_mean_sums(count)};
  if (schedule.input_count > 0) {
    average.inputs.push_back(
        {key, schedule.input_count, Field{key, model_.equations.components, 0},
         compile_multiplications(graph_, model_.domain, schedule.inputs, false),
         schedule.input_count});
    average.inputs.back().parities = schedule.input_parities;
  }
  average.transform_pairs = compile_passes(graph_, schedule, schedule.input_parities, key, model_);
  model_.diagnostics.physical_averages.push_back(average);
}

}  // namespace whorl::solvers
