#include "solvers/src/equations/typed/extra_terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/src/equations/scalar/solid_scalars.hpp"
#include "solvers/src/equations/typed/term_audits.hpp"
#include "solvers/src/symbolic/multipliers.hpp"

namespace whorl::solvers {
namespace {

/// A scalar jumps at a solid, and a spectral derivative would reach through that. The implicit
/// solve leaves the solid out, so the scalar's own linear terms must not be part of it.
void allow_for_solids(const options::Settings& settings, TypedTerms& terms, const Graph& graph,
                      const Model& model) {
  for (const Field& field : model.equations.fields) {
    const int own = field.first;
    if (is_insulated(settings, field.name) &&
        differentiated_components(graph, terms.by_component[own]).contains(own)) {
      settings.fail(
          terms.keys[own],
          fmt::format("'{0}' differentiates {1}, which would carry it into the solid that "
                      "insulates it; use only the values and the means of {1}",
                      terms.keys[own], field.name));
    }
  }
  for (const ScalarInMedium& scalar : model.equations.scalars_in_media) {
    if (scalar.pore_mask) terms.explicit_components.push_back(scalar.field.first);
    const auto scan = model.diffusivity_scans.find(scalar.field.name);
    if (scan == model.diffusivity_scans.end() || !scan->second.has_solid) continue;
    for (std::size_t c = 0; c < terms.keys.size(); ++c) {
      if (!differentiated_components(graph, terms.by_component[c]).contains(scalar.field.first))
        continue;
      settings.fail(terms.keys[c],
                    fmt::format("'{0}' differentiates {1}, which jumps at the solid where its "
                                "diffusivity is zero; use only the values and the means of {1}",
                                terms.keys[c], scalar.field.name));
    }
  }
}

/// The uniform pressure gradient balances the mean of the velocity's terms. That mean is measured,
/// and taken out of the terms.
void hold_mean_velocity(TypedTerms& terms, Graph& graph, TermMeans& means, const Model& model) {
  if (!model.equations.held_mean) return;
  if (model.domain.grid.has_chebyshev()) return balance_held_mean(terms, means, model);
  Symbol fluctuation(1);
  fluctuation.add(-1, Symbol::unknown(expression::kMean));
  for (int c = 0; const MeanId mean : model.diagnostics.flow_means.value().mean_of_terms) {
    // Across walls, the pressure needs no uniform gradient to hold the mean at zero.
    if (model.domain.grid.has_walls(c)) {
      ++c;
      continue;
    }
    means.add_mean(terms.by_component[c], mean);
    Expansion without_mean;
    for (const auto& [product, symbol] : terms.by_component[c]) {
      if (!product.empty()) add_term(without_mean, product, compose(graph, fluctuation, symbol));
    }
    terms.by_component[c++] = without_mean;
  }
}

/// Adds the column `terms_work`, and its place in the budgets, if any field of the budget's energy
/// has terms. Those are all fields but the scalars.
void add_work_to_budget(const TypedTerms& terms, TermMeans& means, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  AuditRules& rules = model.audit_rules;
  std::vector<int> components;
  for (int c = 0; c < model.equations.components; ++c) {
    if (!terms.keys[c].empty()) components.push_back(c);
  }
  for (const ScalarMeans& scalar : diagnostics.scalar_means)
    std::erase(components, model.equations.fields[scalar.field].first);
  if (!rules.budget || components.empty()) return;

  // A force and a damping may nearly cancel, so the budget's turnover counts them apart.
  const MeanId linear = diagnostics.declare_mean("work of the linear terms");
  const MeanId other = diagnostics.declare_mean("work of the terms");
  means.add_work(terms.by_component, components, linear, other);
  for (Budget* budget : {&*rules.budget, &rules.flow_budget})
    budget->gains.insert(budget->gains.end(), {linear, other});
  rules.only_loses_energy = false;
  // The pressure gradient takes away the work on a held mean, so the budget has neither.
  diagnostics.statistics.push_back(
      {"terms_work", [linear, other, flow = diagnostics.flow_means,
                      held = model.equations.held_mean](const Means& values) {
         const double on_mean = flow && held ? dot(*held, flow->force_of_terms(values)) : 0;
         return values[linear] + values[other] + on_mean;
       }});
}

/// The pressure, and the rate of change of a scalar in a medium, need the whole tendency.
void record_linear_part(const LinearPart& part, Graph& graph, Model& model) {
  std::vector<Multiplication> entries;
  for (int row = 0; row < std::ssize(part); ++row) {
    for (const auto& [column, symbol] : part[row])
      entries.push_back({row, column, symbol, model.equations.parities[row]});
  }
  if (entries.empty()) return;
  model.equations.extra_linear_terms = compile_multiplications(graph, model.domain, entries, true);
}

/// An implicit solve has a positive operator only if the step is short beside any growth.
void resolve_implicit_growth(const LinearPart& part, Graph& graph, Model& model) {
  if (!model.time_scheme.is_implicit()) return;
  double& rate = model.timestep_rules.rate_to_resolve;
  for (const LinearRow& row : part) {
    for (const auto& entry : row)
      rate = std::max(rate, highest_growth_rate(graph, entry.second, model.domain));
  }
}

}  // namespace

options::OptionTable extra_term_options() {
  return {
      {.key = "physics.terms",
       .type = options::Type::block,
       .help = "Further terms for the model's equations, such as a force, a sponge or the beta "
               "effect, with one key for each field that gets any."},
      {.key = "physics.terms.*",
       .type = options::Type::formula,
       .list = {1, 3, true},
       .help = "An expression that is added to the time derivative of the field of this name, "
               "before any projection. It may use x, y, z, t, the fields and their derivatives.",
       .variables = "*"}};
}

void balance_held_mean(const TypedTerms& terms, TermMeans& means, const Model& model) {
  const std::optional<Vector<double>>& held = model.equations.held_mean;
  if (!held) return;
  const Diagnostics& diagnostics = model.diagnostics;
  Expansion work;
  for (int c = 0; c + 1 < model.domain.dimensions(); ++c) {
    means.add_mean(terms.by_component[c],
                   diagnostics.mean_named(std::string("pressure_gradient_") + "xyz"[c]));
    // A constant is in the gradient already when the model derives the work from that. The other
    // terms are physical averages, which come later.
    for (const auto& [product, symbol] : terms.by_component[c]) {
      if (!product.empty()) add_term(work, product, -(*held)[c] * symbol);
    }
  }
  means.add_mean(work, diagnostics.mean_named("pressure_work"));
}

void add_extra_terms(const options::Settings& settings, Model& model) {
  const std::string block = "physics.terms";
  if (settings.names_in(block).empty()) return;
  Scope scope(settings, model);
  TypedTerms terms = read_typed_terms(settings, block, model, scope);
  allow_for_solids(settings, terms, scope.graph, model);

  const std::string key = key_for_errors(settings, block);
  Equations& equations = model.equations;
  scope.guard(key, [&] {
    TermMeans means(scope.walls, model);
    hold_mean_velocity(terms, scope.graph, means, model);
    const std::size_t own_terms = equations.nonlinear_terms.size();
    const LinearPart part = add_typed_terms(settings, terms, false, scope, model);
    for (NonlinearTerm& term : std::span(equations.nonlinear_terms).subspan(own_terms))
      term.is_extra = term.is_typed = true;
    record_linear_part(part, scope.graph, model);
    resolve_implicit_growth(part, scope.graph, model);
    add_work_to_budget(terms, means, model);
    adapt_audits(terms, scope.graph, means, model);
    means.finish(key);
  });
  if (model.add_transform_pair && !equations.input_transform_pairs.empty()) {
    settings.fail(key, fmt::format("'{}' has a derivative or a mean of a product within another "
                                   "product, which {} cannot evaluate",
                                   key, settings.text("physics.model")));
  }
}

}  // namespace whorl::solvers
