#include "solvers/src/equations/typed/term_audits.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/src/symbolic/growth.hpp"
#include "solvers/src/symbolic/multipliers.hpp"

namespace whorl::solvers {
namespace {

/// Whether every term multiplies its own component by a factor that amplifies no mode.
bool only_damps(const TypedTerms& terms, Graph& graph, const Domain& domain) {
  for (int c = 0; c < std::ssize(terms.by_component); ++c) {
    for (const auto& [product, symbol] : terms.by_component[c]) {
      if (linear_component(graph, product) != c || highest_growth_rate(graph, symbol, domain) > 0)
        return false;
    }
  }
  return true;
}

/// The modes or the points of a scalar may no longer evolve independently.
void withdraw_exactness(const TypedTerms& terms, const Graph& graph, Model& model) {
  using Error = ResolutionAudit::Error;
  std::set<int> differentiated;
  for (const Expansion& sum : terms.by_component)
    differentiated.merge(differentiated_components(graph, sum));
  for (ResolutionAudit& audit : model.audit_rules.resolution) {
    const int c = audit.field.first;
    if (audit.error == Error::none_between_points && differentiated.contains(c))
      audit.error = model.equations.is_linear() ? Error::none_between_modes : Error::truncation;
    const bool stays_linear = std::ranges::all_of(terms.by_component[c], [&](const auto& term) {
      return linear_component(graph, term.first).has_value();
    });
    if (audit.error == Error::none_between_modes && !stays_linear) audit.error = Error::truncation;
  }
}

/// A flow counts as resolved if k_max eta is at least one. A typed viscosity or hyperviscosity has
/// an eta of its own, which follows from its rate and its order at the cutoff as in
/// FlowParameters::dissipation_scale().
void allow_for_typed_viscosity(const TypedTerms& terms, Graph& graph, TermMeans& means,
                               Model& model) {
  if (!model.diagnostics.flow_means || !model.audit_rules.resolution.front().kmax_eta) return;
  const int dimensions = model.domain.dimensions();
  std::vector<Symbol> diagonal(dimensions);
  for (int c = 0; c < dimensions; ++c) {
    const auto term = terms.by_component[c].find({graph.field(c)});
    if (term != terms.by_component[c].end()) diagonal[c] = term->second;
  }
  const auto damping_at = [&](double k) {
    double least = HUGE_VAL;
    for (int c = 0; c < dimensions; ++c) {
      const Wavevector<double> across{c == 0 ? 0 : k, c == 0 ? k : 0, 0};
      least = std::min(least, -value_of_symbol(graph, diagonal[c], across).real());
    }
    return std::max(least, 0.0);
  };
  const double kmax = model.domain.kmax();
  const double rate = damping_at(kmax);
  const double rise = rate / damping_at(kmax / 2);
  if (!(rise > 2)) return;

  // The cascade is of energy in 3D, and of enstrophy in 2D.
  const MeanId flux = model.diagnostics.declare_mean("loss to the typed viscosity");
  const Symbol weight = dimensions == 3 ? Symbol(-1) : expression::laplacian(2);
  for (int c = 0; c < dimensions; ++c)
    means.add_quadratic(c, c, compose(graph, weight, diagonal[c]), flux);
  const double order = std::clamp(std::log2(rise) / 2, 1.0, 16.0);
  const double largest_flux = std::pow(rate, 3) / (dimensions == 3 ? kmax * kmax : 1);
  const double power = 1 / (6 * order - (dimensions == 3 ? 2 : 0));
  auto& kmax_eta = model.audit_rules.resolution.front().kmax_eta;
  kmax_eta = [=, built_in = kmax_eta](const Means& values) {
    return std::max(built_in(values), std::pow(ratio_or_zero(largest_flux, values[flux]), power));
  };
}

}  // namespace

std::set<int> differentiated_components(const Graph& graph, const Expansion& terms) {
  std::vector<Node> operands;
  for (const auto& [product, symbol] : terms) {
    if (!is_pointwise_or_mean(symbol))
      operands.insert(operands.end(), product.begin(), product.end());
    for (const Node node : graph.reachable(product)) {
      if (graph[node].kind == NodeData::Kind::multiplier &&
          !is_pointwise_or_mean(graph.symbol_of(node)))
        operands.push_back(node);
    }
  }
  std::set<int> components;
  for (const Node node : graph.reachable(operands)) {
    if (graph[node].kind == NodeData::Kind::field) components.insert(graph[node].index);
  }
  return components;
}

double highest_growth_rate(Graph& graph, const Symbol& symbol, const Domain& domain) {
  const auto rate_at = [&](ModeNumber mode) {
    for (int axis = 0; axis < 3; ++axis)
      mode[axis] = std::min(mode[axis], domain.grid.highest_mode(axis));
    return value_of_symbol(graph, symbol, domain.wavevector(mode)).real();
  };
  const Index last = std::max(
      {domain.grid.highest_mode(0), domain.grid.highest_mode(1), domain.grid.highest_mode(2)});
  double highest = rate_at({last, last, last});
  for (Index n = 0; n <= last; n += 1 + n / 8) {
    highest = std::max(
        {highest, rate_at({n, 0, 0}), rate_at({0, n, 0}), rate_at({0, 0, n}), rate_at({n, n, n})});
  }
  return highest;
}

void adapt_audits(const TypedTerms& terms, Graph& graph, TermMeans& means, Model& model) {
  if (!only_damps(terms, graph, model.domain)) model.equations.has_source = true;
  if (!terms.keys.front().empty()) model.audit_rules.forecast = nullptr;
  if (std::optional<Budget>& budget = model.audit_rules.budget) {
    for (const LinearGroup& group : model.equations.linear_groups)
      budget->wave_frequency =
          std::max(budget->wave_frequency, highest_frequency(group, model.domain));
  }
  withdraw_exactness(terms, graph, model);
  allow_for_typed_viscosity(terms, graph, means, model);
}

}  // namespace whorl::solvers
