#include "solvers/src/symbolic/multipliers.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "options/src/expression/evaluator.hpp"
#include "solvers/src/symbolic/chebyshev_multipliers.hpp"
#include "solvers/src/symbolic/linear_basis.hpp"

namespace whorl::solvers {
namespace {

/// Collects terms into parts, and starts a new part whenever one is full.
class PartBuilder {
 public:
  explicit PartBuilder(Graph& graph) : graph_(graph) {}

  void add(ModeTerm term, Node formula, bool is_imaginary) {
    if (parts_.back().count == MultiplierPart::kMostTerms) start_part();
    // Multiples of one formula share its table.
    const Polynomial combination = graph_.linear_combination(formula);
    if (combination.terms().size() == 1 &&
        leading_factor(combination) == combination.terms().begin()->second) {
      const auto& [monomial, factor] = *combination.terms().begin();
      term.factor = factor;
      formula = monomial.empty() ? graph_.constant(1) : monomial.front();
    }
    if (const std::optional<double> value = graph_.known(formula); value && !is_imaginary) {
      term.factor *= *value;
    } else {
      const int table = table_of(formula);
      (is_imaginary ? term.imaginary : term.real) = table;
    }
    parts_.back().terms.at(parts_.back().count++) = term;
  }

  std::vector<MultiplierPart> finish() {
    parts_.back().program = Program::compile(graph_, formulas_);
    return parts_;
  }

 private:
  void start_part() {
    finish();
    parts_.emplace_back();
    formulas_.clear();
  }

  int table_of(Node formula) {
    constexpr std::size_t kAmpleNodes = Program::kMostConstants - 1;
    if (graph_[formula].kind == NodeData::Kind::variable)
      return graph_[formula].index - expression::kFirstWavenumber;
    if (std::ranges::count(formulas_, formula) == 0) {
      std::vector<Node> all = formulas_;
      all.push_back(formula);
      if (!formulas_.empty() && (3 + all.size() > MultiplierPart::kMostTables ||
                                 graph_.reachable(all).size() > kAmpleNodes))
        start_part();
      formulas_.push_back(formula);
    }
    return 3 + static_cast<int>(std::ranges::find(formulas_, formula) - formulas_.begin());
  }

  Graph& graph_;
  std::vector<MultiplierPart> parts_{1};
  std::vector<Node> formulas_;  ///< those of the last part
};

/// Whether the outputs are consecutive fields of the input, unchanged.
bool is_plain_copy(std::span<const Multiplication> multiplications) {
  for (int n = 0; const auto& [to, from, symbol, parity] : multiplications) {
    if (to != n || from != multiplications.front().from + n++ || symbol != Symbol(1)) return false;
  }
  return !multiplications.empty();
}

/// Returns one parity for all those that have the same wavenumbers.
Parity shifts_of(Parity parity) {
  Parity shifts;
  for (int axis = 0; axis < 3; ++axis) {
    if (parity.is_shifted(axis)) shifts = shifts * Parity::odd_at(axis, 0);
  }
  return shifts;
}

ModeLoop loop_for_one_shift(Graph& graph, const Domain& domain,
                            std::span<const Multiplication> multiplications, bool adds) {
  PartBuilder builder(graph);
  std::set<int> written;
  for (const Multiplication& next : multiplications) {
    const auto add = [&](Node formula, bool is_imaginary) {
      builder.add({.to = static_cast<std::int16_t>(next.to),
                   .from = static_cast<std::int16_t>(next.from),
                   .to_view = 1,
                   .adds = adds || !written.insert(next.to).second},
                  formula, is_imaginary);
    };
    const expression::ComplexNode formula = formula_on_grid(graph, domain, next.symbol);
    if (formula.re != kAbsent || formula.im == kAbsent) add(formula.re, false);
    if (formula.im != kAbsent) add(formula.im, true);
  }
  return multiplier_loop(builder.finish());
}

}  // namespace

expression::ComplexNode formula_on_grid(Graph& graph, const Domain& domain, const Symbol& symbol) {
  std::array<double, 3> odd_cutoff{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  for (int axis = 0; axis < 3; ++axis) {
    const Index highest = domain.grid.highest_mode(axis);
    if (2 * highest == domain.grid.period(axis))
      odd_cutoff[axis] = (static_cast<double>(highest) - 0.25) * domain.wavenumber(axis, 1);
  }
  return formula_of(graph, symbol, odd_cutoff);
}

ModeLoop compile_multiplications(Graph& graph, const Domain& domain,
                                 std::span<const Multiplication> multiplications, bool adds) {
  if (!adds && is_plain_copy(multiplications)) {
    return ModeLoop([count = static_cast<int>(multiplications.size()),
                     first = multiplications.front().from]<class T>(
                        const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
      copy_modes(block, count, in.from_field(first), out);
    });
  }
  if (domain.grid.has_chebyshev()) {
    return chebyshev_multiplications(graph, domain, multiplications,
                                     [&](std::span<const Multiplication> along) {
                                       return loop_for_one_shift(graph, domain, along, adds);
                                     });
  }
  if (!domain.grid.has_walls()) return loop_for_one_shift(graph, domain, multiplications, adds);
  std::map<Parity, std::vector<Multiplication>> by_shift;
  for (const Multiplication& next : multiplications)
    by_shift[shifts_of(next.parity)].push_back(next);
  std::vector<std::pair<Parity, ModeLoop>> loops;
  loops.reserve(by_shift.size());
  for (const auto& [shifts, some] : by_shift)
    loops.emplace_back(shifts, loop_for_one_shift(graph, domain, some, adds));
  return ModeLoop([loops]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    for (const std::pair<Parity, ModeLoop>& loop : loops)
      loop.second.in<T>()(block.of(loop.first), in, out);
  });
}

std::complex<double> value_of_symbol(Graph& graph, const Symbol& symbol, Wavevector<double> k) {
  const std::array<double, expression::kFirstOtherVariable> variables{0, 0, 0, 0, k.x, k.y, k.z};
  const expression::ComplexNode formula = formula_of(graph, symbol);
  return {expression::Evaluator(graph, formula.re)(variables),
          expression::Evaluator(graph, formula.im)(variables)};
}

}  // namespace whorl::solvers
