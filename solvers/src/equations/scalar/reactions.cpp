// The reaction of a scalar s:
//
//     ds/dt += a formula in the scalars' names, x, y, z and t
//
// Unlike a typed term, it is evaluated as it is written, and no part of it is integrated exactly.
#include "solvers/src/equations/scalar/reactions.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "solvers/src/equations/scalar/reaction_scales.hpp"
#include "solvers/src/symbolic/expansion.hpp"
#include "solvers/src/symbolic/point_programs.hpp"
#include "solvers/src/symbolic/scope.hpp"

namespace whorl::solvers {
namespace {

struct AddReaction {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, Modes<T> rate, Modes<T> tendency) const {
    tendency.add(0, rate[0]);
  }
};

/// Returns the formula with each scalar replaced by an input, and adds those inputs to the model.
Node in_terms_of_inputs(Node formula, Graph& graph, Model& model) {
  const std::vector<Field>& fields = model.equations.fields;
  std::map<Node, std::size_t> inputs;
  for (const ScalarMeans& scalar : model.diagnostics.scalar_means)
    inputs[graph.field(fields[scalar.field].first)] = scalar.field;
  std::map<Node, Node> replacements;
  for (const Node node : graph.reachable({&formula, 1})) {
    if (graph[node].kind == NodeData::Kind::operation || !graph[node].uses_fields()) continue;
    if (!inputs.contains(node)) {
      throw std::invalid_argument(
          "a reaction uses only the scalars at its own point; put derivatives, means and other "
          "fields in 'physics.terms'");
    }
    replacements[node] =
        graph.variable(kFirstInputVariable + model.input(fields[inputs[node]].name));
  }
  return graph.substitute({&formula, 1}, replacements).front();
}

void add_timestep_rules(const std::string& key, const Field& scalar, const Program& program,
                        Model& model) {
  std::vector<std::optional<ScalarMeans>> inputs(model.equations.field_counts.to_points);
  int first = 0;
  for (const Observable& input : model.equations.inputs) {
    for (const ScalarMeans& ids : model.diagnostics.scalar_means) {
      if (model.equations.fields[ids.field].name == input.name) inputs[first] = ids;
    }
    first += input.components;
  }
  const auto scales = std::make_shared<const ReactionScales>(program, inputs, model.domain);
  model.timestep_rules.sources.push_back({scalar, [scales](const Means& means, double time) {
                                            return scales->magnitude(means, time);
                                          }});
  model.timestep_rules.transient_terms.push_back(
      {key, [scales](const TrialStep& step) { return scales->is_missed_by(step); }});
}

/// Returns the formula as ScalarEquation::reaction.
Program add_reaction(const std::string& key, const Field& scalar, const std::optional<Solid>& solid,
                     Scope& scope, Model& model) {
  Graph& graph = scope.graph;
  const Node formula = scope.read(key).real_scalar("a reaction");
  const Node rate = in_terms_of_inputs(formula, graph, model);
  const Node in_fluid =
      solid
          ? graph.multiply(rate, graph.subtract(graph.constant(1),
                                                graph.variable(kFirstMediumVariable + solid->mask)))
          : rate;
  model.equations.add_term(
      {scalar, 1, compile_points(graph, {&in_fluid, 1}, key, model), mode_loop(AddReaction{})});
  model.equations.degree =
      std::max(model.equations.degree, polynomial_degree(graph, {&formula, 1}));
  add_timestep_rules(key, scalar, Program::compile(graph, {&rate, 1}), model);
  if (switches_with_fields(graph, {&formula, 1})) model.timestep_rules.has_switches = true;

  std::map<Node, Node> in_order;
  for (int n = 0; const ScalarMeans& ids : model.diagnostics.scalar_means)
    in_order[graph.field(model.equations.fields[ids.field].first)] =
        graph.variable(kFirstInputVariable + n++);
  return Program::compile(graph, graph.substitute({&formula, 1}, in_order));
}

}  // namespace

std::vector<ScalarEquation> add_reactions(const options::Settings& settings,
                                          const std::optional<Solid>& solid, Model& model) {
  Scope scope(settings, model);
  std::vector<ScalarEquation> all;
  for (const ScalarMeans& ids : model.diagnostics.scalar_means) {
    const Field scalar = model.equations.fields[ids.field];
    const std::string key = "physics.scalars." + scalar.name + ".reaction";
    all.push_back({scalar.name});
    if (settings.has(key))
      scope.guard(key,
                  [&] { all.back().reaction = add_reaction(key, scalar, solid, scope, model); });
  }
  return all;
}

}  // namespace whorl::solvers
