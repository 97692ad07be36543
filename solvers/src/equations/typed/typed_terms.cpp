#include "solvers/src/equations/typed/typed_terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "options/src/deck_error.hpp"
#include "options/src/expression/evaluator.hpp"
#include "solvers/src/equations/typed/cancellation.hpp"
#include "solvers/src/equations/typed/explicit_terms.hpp"
#include "solvers/src/equations/typed/step_rules.hpp"
#include "solvers/src/symbolic/growth.hpp"
#include "solvers/src/symbolic/linear_part.hpp"
#include "solvers/src/symbolic/printer.hpp"
#include "solvers/src/symbolic/wall_terms.hpp"

namespace whorl::solvers {
namespace {

/// Returns the node of each component that the field `name` has in the state.
std::vector<Node> components_of(const options::Settings& settings, const std::string& key,
                                const std::string& name, Scope& scope) {
  expression::Tensor field{};
  scope.guard(key, [&] { field = scope.translator.translate(name); });
  const expression::Tensor value = scope.read(key);
  const bool is_zero =
      value.rank == 0 && !value.is_complex() && scope.graph.known(value.entries[0].re) == 0;
  if (is_zero) return std::vector<Node>(field.entries.size() * (field.is_complex() ? 2 : 1));
  const auto refuse = [&](const std::string& advice) {
    settings.fail(key, fmt::format("'{}' is {}, but the field {} is {}{}", key, value.type(), name,
                                   field.type(), advice));
  };
  if (value.rank != field.rank) refuse("");
  std::vector<Node> nodes;
  for (const auto [re, im] : value.entries) {
    nodes.push_back(re);
    bool is_real = true;
    scope.guard(
        key, [&, part = im] { is_real = field.is_complex() || expand(scope.graph, part).empty(); });
    if (!is_real) refuse("; take real(...) of it, or make the field complex");
    if (field.is_complex()) nodes.push_back(im);
  }
  return nodes;
}

void require_bounded_growth(const options::Settings& settings, const TypedTerms& terms,
                            const LinearGroup& group, const Scope& scope, const Domain& domain) {
  const std::optional<UnboundedGrowth> growth = find_unbounded_growth(group, domain);
  if (!growth) return;
  const int component = group.members.front()[growth->row];
  const std::string key = terms.keys[component].empty() ? terms.block : terms.keys[component];
  settings.fail(
      key,
      fmt::format("the linear part of '{}' makes {} grow without bound at high wavenumbers, at "
                  "a rate proportional to k^{:.2g}, so the equation is ill-posed; check the "
                  "signs of its highest derivatives, or add a damping of higher order",
                  key, scope.component_names[component], growth->power));
}

void add_linear_part(const options::Settings& settings, const TypedTerms& terms,
                     const LinearPart& part, bool always_tabulates, Scope& scope, Model& model) {
  Equations& equations = model.equations;
  const std::vector<LinearGroup> groups = make_linear_groups(scope.graph, model, part, terms.noise);
  for (const LinearGroup& group : groups)
    require_bounded_growth(settings, terms, group, scope, model.domain);
  if (always_tabulates || !is_real_diagonal(scope.graph, model, part)) {
    equations.linear_groups = groups;
    equations.merged_flow.reset();
    return;
  }
  for (const Field& field : equations.fields) {
    for (const auto& entry : part[field.first]) {
      const Node rate = formula_on_grid(scope.graph, model.domain, entry.second).re;
      equations.linear_operators.push_back(
          {field, linear_program_loop(Program::compile(scope.graph, {&rate, 1}))});
    }
  }
}

/// A multiplier such as sin(k) / k is not finite at k = 0, and so removes the mean, although its
/// limit there shows that it was meant to keep it.
void warn_of_removed_means(const std::string& key, const Graph& graph, Model& model) {
  const double small = 1e-4 * model.domain.shell_width();
  for (const expression::ComplexNode formula : graph.formulas) {
    expression::Evaluator evaluator(graph, formula.re);
    const auto at = [&](int axis, double k) {
      std::array<double, expression::kFirstOtherVariable> variables{};
      variables.at(expression::kFirstWavenumber + axis) = k;
      return evaluator(variables);
    };
    const double limit = at(0, small);
    const NodeData guard = graph[formula.re];
    bool has_limit = limit != 0 && guard.is(Operation::choose) &&
                     expression::Evaluator(graph, guard.operands[0])({}) == 0;
    for (int axis = 0; axis < graph.dimensions(); ++axis)
      has_limit = has_limit && std::abs(at(axis, 2 * small) / limit - 1) < 1e-3;
    if (!has_limit) continue;
    model.warnings.push_back(fmt::format(
        "a formula of 'spectral' in '{}' is not finite at k = 0, so it removes the mean, but tends "
        "to {:.4g} there; give its value at k = 0 with a condition, as in k == 0 ? {:.4g} : ...",
        key, limit, limit));
  }
}

/// Records the split for `whorl check`.
void describe_split(const TypedTerms& terms, const LinearPart& part, const ProductSet& set,
                    Scope& scope, Model& model) {
  Graph& graph = scope.graph;
  for (int c = 0; c < model.equations.components; ++c) {
    if (terms.keys[c].empty()) continue;
    Node exact = kAbsent;
    for (const auto& [column, symbol] : part[c])
      exact = graph.add(exact, graph.multiplier(symbol, graph.field(column)));
    Node rest = set.constants[c] == 0 ? kAbsent : graph.constant(set.constants[c]);
    for (const auto& [to, from, symbol, parity] : set.tendency) {
      if (to == c) rest = graph.add(rest, graph.multiplier(symbol, set.products[from]));
    }
    model.equations.typed_splits.push_back({scope.component_names[c],
                                            print_expression(graph, exact, scope.component_names),
                                            print_expression(graph, rest, scope.component_names)});
  }
}

/// Puts the terms into forms that are right between walls. A built-in model has its own diffusion.
void fit_to_walls(TypedTerms& terms, Scope& scope, const Model& model) {
  if (const std::optional<ChebyshevAxis> across = model.domain.chebyshev()) {
    for (std::size_t c = 0; c < terms.keys.size(); ++c) {
      scope.guard(terms.keys[c], [&] {
        require_first_order_across(scope.graph, terms.by_component[c], across->axis,
                                   scope.component_names);
      });
    }
  }
  if (!scope.walls.has_walls()) return;
  std::vector<int> first_order_axes;
  for (int axis = 0; axis < 3 && terms.block == "physics.equations"; ++axis) {
    if (std::ranges::none_of(terms.by_component, [&](const Expansion& sum) {
          return has_second_derivative(scope.graph, sum, axis);
        }))
      first_order_axes.push_back(axis);
  }
  for (std::size_t c = 0; c < terms.keys.size(); ++c) {
    scope.guard(terms.keys[c], [&] {
      Expansion& sum = terms.by_component[c];
      const Parity target = model.equations.parities[c];
      for (const int axis : first_order_axes)
        require_no_advection_through_walls(scope.walls, sum, target, axis, scope.component_names);
      sum = terms_between_walls(scope.walls, sum, target, scope.component_names);
    });
  }
}

}  // namespace

std::vector<std::string> equation_names(const Model& model) {
  std::vector<std::string> names;
  for (const Field& field : model.equations.fields) names.push_back(field.name);
  for (const ComplexField& field : model.equations.complex_fields) {
    names[field.real_part] = field.name;
    names[field.real_part + 1].clear();
  }
  std::erase(names, "");
  return names;
}

fft::Range components_named(const options::Settings& settings, const std::string& key,
                            const std::string& name, const Model& model) {
  const std::vector<std::string> names = equation_names(model);
  if (std::ranges::count(names, name) == 0) {
    settings.fail(
        key, fmt::format("'{}' names no evolved field; {}", key, options::suggest(name, names)));
  }
  const std::vector<Field>& fields = model.equations.fields;
  for (const ComplexField& field : model.equations.complex_fields) {
    if (field.name == name)
      return {fields[field.real_part].first, fields[field.real_part].first + 2};
  }
  const Field& field = *std::ranges::find(fields, name, &Field::name);
  return {field.first, field.first + field.components};
}

std::string key_for_errors(const options::Settings& settings, const std::string& block) {
  const std::vector<std::string> names = settings.names_in(block);
  return names.size() == 1 ? block + "." + names.front() : block;
}

TypedTerms read_typed_terms(const options::Settings& settings, const std::string& block,
                            const Model& model, Scope& scope) {
  for (const char* name : {"highest", "lowest"})
    scope.translator.refuse_function(name, "can be used in outputs, but not in equations");
  const std::size_t count = model.equations.components;
  TypedTerms terms{block, std::vector<Expansion>(count), std::vector<std::string>(count),
                   std::vector<double>(count)};
  for (const std::string& name : settings.names_in(block)) {
    const std::string key = block + "." + name;
    Index c = components_named(settings, key, name, model).begin;
    for (const Node node : components_of(settings, key, name, scope)) {
      scope.guard(key, [&] { terms.by_component[c] = scope.expansion_of(node); });
      terms.keys[c++] = key;
    }
  }
  fit_to_walls(terms, scope, model);
  return terms;
}

LinearPart add_typed_terms(const options::Settings& settings, TypedTerms terms,
                           bool always_tabulates, Scope& scope, Model& model) {
  const std::string key = key_for_errors(settings, terms.block);
  LinearPart part;
  scope.guard(key, [&] {
    add_step_rules(terms, scope.graph, model);
    warn_of_removed_means(key, scope.graph, model);
    if (model.domain.grid.has_chebyshev()) {  // where no term is integrated exactly
      part.resize(terms.by_component.size());
      const ProductSet all = add_explicit_terms(terms.by_component, key, scope, model);
      return describe_split(terms, part, all, scope, model);
    }
    add_cancellation_limits(terms, scope.graph, model);
    part =
        take_linear_part(scope.graph, model, terms.by_component, model.time_scheme.is_implicit());
    for (const int c : terms.explicit_components) {
      for (const auto& [column, symbol] : std::exchange(part[c], {}))
        add_term(terms.by_component[c], {scope.graph.field(column)}, symbol);
    }
    add_linear_part(settings, terms, part, always_tabulates, scope, model);
    const ProductSet products = add_explicit_terms(terms.by_component, key, scope, model);
    describe_split(terms, part, products, scope, model);
  });
  return part;
}

}  // namespace whorl::solvers
