#include "solvers/src/equations/typed/explicit_terms.hpp"

#include <algorithm>
#include <climits>

#include "solvers/src/runtime/parities.hpp"
#include "solvers/src/symbolic/linear_part.hpp"
#include "solvers/src/symbolic/point_programs.hpp"
#include "solvers/src/symbolic/wall_terms.hpp"

namespace whorl::solvers {
namespace {

/// Returns the node of each input that the model has, or kAbsent if no name stands for it.
std::vector<Node> known_inputs(Scope& scope, const Model& model) {
  const std::vector<Field>& fields = model.equations.fields;
  std::vector<Node> known;
  for (const Observable& input : model.equations.inputs) {
    std::vector<Node> nodes(input.components);
    if (const auto field = std::ranges::find(fields, input.name, &Field::name);
        field != fields.end()) {
      for (int c = 0; c < input.components; ++c) nodes[c] = scope.graph.field(field->first + c);
    } else if (!input.definition.empty()) {
      const expression::Tensor value = scope.translator.translate(input.definition);
      for (int c = 0; c < input.components; ++c) nodes[c] = value.entries.at(c).re;
    }
    known.insert(known.end(), nodes.begin(), nodes.end());
  }
  return known;
}

/// The identities move derivatives outside, which between walls is exact only for terms that keep
/// parity.
bool changes_only_exact_terms(const std::vector<Expansion>& form,
                              const std::vector<Expansion>& given, WallSymmetry& walls) {
  for (std::size_t c = 0; c < form.size(); ++c) {
    for (const auto& [product, symbol] : form[c]) {
      Symbol added = symbol;
      if (const auto old = given[c].find(product); old != given[c].end())
        added.add(-1, old->second);
      if (!keeps_parity(walls, product, added, walls.of_field(static_cast<int>(c)))) return false;
    }
  }
  return true;
}

/// Returns forms of the equations that give the same solution, beginning with the given one.
std::vector<std::vector<Expansion>> equivalent_forms(const std::vector<Expansion>& equations,
                                                     WallSymmetry& walls, const Model& model) {
  Graph& graph = walls.graph;
  const std::vector<Field> solenoidal = solenoidal_fields(model);
  std::vector<std::vector<Expansion>> forms{equations};
  // The derivative of a truncated product has a large error at the walls of a Chebyshev axis.
  if (model.domain.grid.has_chebyshev()) return forms;
  const auto add_variants = [&](const auto& rewrite) {
    for (std::vector<Expansion> form : std::vector(forms)) {
      rewrite(form);
      if (std::ranges::count(forms, form) == 0 && changes_only_exact_terms(form, equations, walls))
        forms.push_back(form);
    }
  };
  if (!model.equations.aliased) {
    add_variants([&](std::vector<Expansion>& form) {
      for (Expansion& terms : form) terms = with_derivatives_of_powers(graph, terms);
    });
    add_variants([&](std::vector<Expansion>& form) {
      for (Expansion& terms : form) terms = with_fluxes(graph, solenoidal, terms);
    });
  }
  // A gradient that is left out would be missing from the pressure.
  if (std::ranges::none_of(model.diagnostics.observables, &Observable::sees_tendency)) {
    add_variants([&](std::vector<Expansion>& form) {
      for (const Field& field : solenoidal) subtract_gradient_of_last(graph, field, form);
    });
  }
  return forms;
}

ModeLoop tendency_loop(const ProductSet& set, Graph& graph, const Domain& domain) {
  ModeLoop of_products = compile_multiplications(graph, domain, set.tendency, true);
  if (std::ranges::count(set.constants, 0) == std::ssize(set.constants)) return of_products;
  return ModeLoop([of_products, constants = set.constants]<class T>(
                      const ModeBlock<T>& block, ColumnView<T> products, ColumnView<T> tendency) {
    of_products.in<T>()(block, products, tendency);
    for (int c = 0; c < std::ssize(constants); ++c) {
      if (constants[c] != 0)
        exec::add_to_mean(block, tendency.from_field(c), static_cast<T>(constants[c]));
    }
  });
}

/// Adds a term whose products are the given nodes, and whose tendency is that of `set`. It uses
/// the inputs that the model has already, and adds the others.
void add_products(const ProductSet& set, const std::string& key, Scope& scope, Model& model) {
  Graph& graph = scope.graph;
  Equations& equations = model.equations;
  const Field whole_state{key, equations.components, 0};
  const Schedule schedule = make_schedule(scope.walls, set.products, known_inputs(scope, model));
  if (!schedule.passes.empty() && equations.shifts != Shifts::none) {
    throw std::invalid_argument(
        "a derivative or a mean of a product, within another product, cannot be dealiased by phase "
        "shifts; leave 'grid.dealias' out");
  }
  if (schedule.input_count > 0) {
    Observable inputs{"inputs of " + key, schedule.input_count, whole_state,
                      compile_multiplications(graph, model.domain, schedule.inputs, false),
                      schedule.input_count};
    inputs.parities = schedule.input_parities;
    model.input(inputs);
  }
  const std::vector<Parity> parities = input_parities(equations.inputs, model.domain);
  for (const TransformPair& pair : compile_passes(graph, schedule, parities, key, model))
    equations.input_transform_pairs.push_back(pair);
  NonlinearTerm term{whole_state, static_cast<int>(set.products.size()),
                     compile_points(graph, schedule.results, key, model),
                     tendency_loop(set, graph, model.domain)};
  term.parities = set.parities;
  equations.add_term(term);
  equations.degree = std::max(equations.degree, polynomial_degree(graph, set.products));
}

}  // namespace

ProductSet add_explicit_terms(const std::vector<Expansion>& equations, const std::string& key,
                              Scope& scope, Model& model) {
  const std::vector<Node> known = known_inputs(scope, model);
  ProductSet best;
  int fewest = INT_MAX;
  for (const std::vector<Expansion>& form : equivalent_forms(equations, scope.walls, model)) {
    const ProductSet set = find_products(scope.walls, form, model.equations.parities);
    const int transforms = make_schedule(scope.walls, set.products, known).count_transforms();
    if (transforms < std::exchange(fewest, std::min(fewest, transforms))) best = set;
  }
  if (best.products.empty()) return best;
  add_products(best, key, scope, model);
  if (std::ranges::any_of(best.products,
                          [&](Node node) { return scope.graph[node].uses_fields(); }))
    model.timestep_rules.has_unknown_limits = true;
  return best;
}

}  // namespace whorl::solvers
