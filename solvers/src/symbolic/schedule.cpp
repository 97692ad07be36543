#include "solvers/src/symbolic/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "solvers/src/symbolic/linear_basis.hpp"

namespace whorl::solvers {
namespace {

/// A linear node is written as a polynomial here. Each monomial is that of a symbol, followed by
/// this number plus the node that the symbol acts on.
constexpr int kFirstOperand = 1 << 24;

class Scheduler {
 public:
  Scheduler(WallSymmetry& walls, std::span<const Node> roots) : walls_(walls), graph_(walls.graph) {
    const Graph& graph = graph_;
    constexpr int kMostPasses = 4;
    const std::vector<Node> all = graph.reachable(roots);
    for (const Node node : all) {
      const NodeData data = graph[node];
      int pass = 0;
      for (const Node operand : data.operands) pass = std::max(pass, passes_[operand]);
      const bool is_nested = data.kind == NodeData::Kind::multiplier &&
                             graph[data.operands[0]].kind != NodeData::Kind::field;
      passes_[node] = pass + (is_nested ? 1 : 0);
      last_pass_ = std::max(last_pass_, passes_[node]);
      if (data.is_linear && !is_nested) continue;
      for (const Node operand : data.operands) {
        if (graph[operand].is_linear && (is_nested || !data.is_linear)) linear_[operand] = kAbsent;
      }
    }
    for (const Node root : roots) {
      if (graph[root].is_linear) linear_[root] = kAbsent;
    }
    if (last_pass_ > kMostPasses) {
      throw std::invalid_argument(
          fmt::format("it nests derivatives of products more than {} deep", kMostPasses));
    }
  }

  Schedule run(std::span<const Node> roots, std::span<const Node> known) {
    Schedule schedule{.known_count = static_cast<int>(known.size())};
    next_input_ = schedule.known_count;
    for (int pass = 0; pass <= last_pass_; ++pass) {
      Schedule::Pass found = find_inputs(pass, pass == 0 ? known : std::span<const Node>());
      if (pass == 0) {
        schedule.inputs = found.inputs;
        schedule.input_count = found.input_count;
        schedule.input_parities = found.input_parities;
      } else if (found.input_count > 0) {
        schedule.passes.push_back(found);
      }
    }
    for (Schedule::Pass& pass : schedule.passes)
      pass.products = graph_.substitute(pass.products, linear_);
    schedule.results = graph_.substitute(roots, linear_);
    return schedule;
  }

 private:
  /// Returns the part of a linear node that becomes known in one pass.
  Polynomial form_of(Node node, int pass) {
    Polynomial form;
    const Polynomial combination = graph_.linear_combination(node);
    for (const auto& [part, factor] : combination.terms()) {
      const Node atom = part.front();
      if (passes_[atom] != pass) continue;
      const bool is_field = graph_[atom].kind == NodeData::Kind::field;
      form.add(factor, (is_field ? Symbol(1) : graph_.symbol_of(atom)) *
                           Polynomial::unknown(kFirstOperand +
                                               (is_field ? atom : graph_[atom].operands[0])));
    }
    return form;
  }

  Parity parity_of_term(const Monomial& term) {
    return walls_.of(term.back() - kFirstOperand).basis() *
           walls_.change_of(Monomial(term.begin(), term.end() - 1));
  }

  /// Chooses the inputs of a pass, and adds their share to the replacement of each linear node.
  Schedule::Pass find_inputs(int pass, std::span<const Node> known) {
    LinearBasis basis;
    std::vector<Node> members;
    for (int n = 0; n < std::ssize(known); ++n) {
      if (!graph_[known[n]].is_linear) continue;
      const Polynomial combination = basis.express(form_of(known[n], 0));
      if (basis.members().size() > members.size())
        members.push_back(graph_.scale(1 / combination.terms().begin()->second, input(n)));
    }
    std::vector<Polynomial> forms;
    std::vector<Node> owners;
    for (const auto& entry : linear_) {
      // One transform takes only terms of the same parity.
      const Polynomial whole = form_of(entry.first, pass);
      std::map<Parity, Polynomial> parts;
      for (const auto& [term, factor] : whole.terms())
        parts[parity_of_term(term)].add(factor, term);
      for (const auto& part : parts) forms.push_back(part.second);
      owners.resize(forms.size(), entry.first);
    }
    const std::vector<Polynomial> combinations = basis.express_all(forms);

    Schedule::Pass found;
    while (members.size() < basis.members().size()) {
      add_input(basis.members()[members.size()], pass, found);
      members.push_back(input(next_input_++));
    }
    for (std::size_t n = 0; n < owners.size(); ++n) {
      Node& replacement = linear_[owners[n]];
      for (const auto& [member, factor] : combinations[n].terms())
        replacement = graph_.add(replacement, graph_.scale(factor, members[member.front()]));
    }
    return found;
  }

  void add_input(const Polynomial& form, int pass, Schedule::Pass& found) {
    const Parity parity = parity_of_term(form.terms().begin()->first);
    std::map<Node, Symbol> symbols;
    for (const auto& [monomial, factor] : form.terms())
      symbols[monomial.back() - kFirstOperand].add(factor,
                                                   Monomial(monomial.begin(), monomial.end() - 1));
    for (const auto& [operand, symbol] : symbols) {
      if (pass > 0 && std::ranges::count(found.products, operand) == 0) {
        found.products.push_back(operand);
        found.product_parities.push_back(walls_.of(operand).basis());
      }
      const auto product = std::ranges::find(found.products, operand) - found.products.begin();
      found.inputs.push_back({found.input_count,
                              pass == 0 ? graph_[operand].index : static_cast<int>(product), symbol,
                              parity});
    }
    found.input_parities.push_back(parity);
    ++found.input_count;
  }

  Node input(int number) { return graph_.variable(kFirstInputVariable + number); }

  WallSymmetry& walls_;
  Graph& graph_;
  std::map<Node, int> passes_;  ///< how many passes must come before each node is known
  int last_pass_ = 0;
  /// The largest linear nodes, each with what replaces it at the grid points.
  std::map<Node, Node> linear_;
  int next_input_ = 0;
};

}  // namespace

int Schedule::count_transforms() const {
  int earlier = known_count + input_count;
  int transforms = input_count + static_cast<int>(results.size());
  for (const Pass& pass : passes) {
    transforms += 2 * earlier + static_cast<int>(pass.products.size()) + pass.input_count;
    earlier += pass.input_count;
  }
  return transforms;
}

Schedule make_schedule(WallSymmetry& walls, std::span<const Node> roots,
                       std::span<const Node> known) {
  return Scheduler(walls, roots).run(roots, known);
}

}  // namespace whorl::solvers
