#include "solvers/src/diagnostics/output_scope.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "options/src/deck_error.hpp"
#include "solvers/src/diagnostics/wall_pressure.hpp"
#include "solvers/src/runtime/parities.hpp"

namespace whorl::solvers {
namespace {

/// Returns A for A_real and A_imag, and otherwise nothing.
std::string whole_of_part(const std::string& name) {
  const bool is_part = name.ends_with("_real") || name.ends_with("_imag");
  return is_part ? name.substr(0, name.rfind('_')) : "";
}

expression::Tensor scalar_or_vector(const std::vector<Node>& components) {
  expression::Tensor value{components.size() > 1 ? 1 : 0, {}};
  for (const Node component : components) value.entries.push_back({component});
  return value;
}

}  // namespace

std::vector<Node> nodes_of(const expression::Tensor& value, bool imaginary) {
  std::vector<Node> nodes;
  for (const expression::ComplexNode entry : value.entries)
    nodes.push_back(imaginary ? entry.im : entry.re);
  return nodes;
}

OutputScope::OutputScope(const options::Settings& settings, const Model& model,
                         const std::string& block, const std::vector<std::string>& numbers)
    : Scope(settings, model),
      intermediates(walls, model.equations.components),
      deck_(settings),
      model_(model) {
  Node cosines_of_pressure = kAbsent;
  for (const Observable& derived : model.diagnostics.observables) {
    if (derived.compiled && !derived.sees_tendency()) continue;
    own_names_.push_back(derived.name);
    const bool is_evolved =
        std::ranges::count(model.equations.fields, derived.name, &Field::name) > 0;
    const bool has_type = derived.components == 1 || derived.components == graph.dimensions();
    if (is_evolved || !derived.definition.empty() || !has_type) continue;
    // One that is finished at the grid points is stored as an even field.
    std::vector<Parity> parities;
    if (!derived.finish) parities = input_parities({&derived, 1}, model.domain);
    parities.resize(derived.components);
    const std::vector<Node> components = intermediates.add_observable(derived.name, parities);
    translator.declare(derived.name, scalar_or_vector(components));
    if (derived.name == "pressure") cosines_of_pressure = components.front();
  }
  for (const ComplexField& field : model.equations.complex_fields) own_names_.push_back(field.name);
  guard(block, [&] {
    // A name that is also a field's, such as that of the dissipation, stands for the field.
    for (const std::string& name : numbers) {
      const Node value = intermediates.add_variable();
      if (!has_meaning(name)) translator.declare(name, expression::Tensor::scalar(value));
    }
    if (!model.diagnostics.flow_means || cosines_of_pressure == kAbsent) return;
    const Node correction = pressure_of_wall_forces(settings, model, *this, intermediates);
    if (correction == kAbsent) return;
    corrected_pressure_ = graph.add(cosines_of_pressure, correction);
    translator.declare("pressure", expression::Tensor::scalar(corrected_pressure_));
    translator.set_multiplier_rule(
        [this](const Symbol& symbol, Node node) { return apply_with_wall_pressure(symbol, node); });
  });
}

Node OutputScope::apply_with_wall_pressure(const Symbol& symbol, Node operand) {
  try {
    return apply_multiplier(symbol, operand);
  } catch (const std::invalid_argument&) {
    if (std::ranges::count(graph.reachable({&operand, 1}), corrected_pressure_) == 0) throw;
    throw std::invalid_argument(
        "the pressure balances a force on a wall and is neither even nor odd there, so 'inv_lap' "
        "and 'spectral' cannot act on it");
  }
}

bool OutputScope::has_meaning(const std::string& name) const {
  return std::ranges::count(own_names_, name) > 0 || is_defined(name) ||
         deck_.has("parameters." + name);
}

std::string OutputScope::key_of(const std::string& key, const std::string& name) const {
  if (is_defined(name)) return "define." + name;
  return is_defined(whole_of_part(name)) ? "define." + whole_of_part(name) : key;
}

expression::Tensor OutputScope::value_of(const std::string& key, const std::string& name) {
  expression::Tensor value{};
  guard(key_of(key, name), [&] {
    value = translator.translate(name);
    require_valid_derivatives(value);
  });
  if (value.rank == 2) {
    deck_.fail(key, fmt::format("'{0}' is a tensor, but output takes scalars and vectors; define "
                                "the entries that you need, such as {0}.xx",
                                name));
  }
  for (const std::string& part : {name + "_real", name + "_imag"}) {
    if (!value.is_complex() || !is_defined(name)) break;
    if (!is_defined(part) && std::ranges::count(own_names_, part) == 0) continue;
    deck_.fail("define." + name,
               fmt::format("the complex '{}' would be written as '{}', which already has a "
                           "meaning; give it another name",
                           name, part));
  }
  return value;
}

expression::Tensor OutputScope::field(const std::string& key, const std::string& name,
                                      const std::string& advice) {
  if (is_defined(name) || std::ranges::count(own_names_, name) > 0) {
    const auto evolved = std::ranges::find(model_.equations.fields, name, &Field::name);
    if (is_defined(name) || evolved == model_.equations.fields.end() || !evolved->lift.is_zero())
      return value_of(key, name);
    std::vector<Node> components;
    for (int c = 0; c < evolved->components; ++c)
      components.push_back(graph.field(evolved->first + c));
    return scalar_or_vector(components);
  }
  if (const std::string whole = whole_of_part(name); is_defined(whole)) {
    const expression::Tensor value = value_of(key, whole);
    if (value.is_complex()) return scalar_or_vector(nodes_of(value, name.ends_with("_imag")));
  }
  std::vector<std::string> known = own_names_;
  for (const std::string& defined : deck_.names_in("define")) known.push_back(defined);
  const bool is_formula = name.find_first_of("()+*/^.") != std::string::npos;
  deck_.fail(key, fmt::format("unknown field '{}' in '{}'; {}{}", name, key,
                              is_formula ? "give an expression a name under 'define', and list that"
                                         : options::suggest(name, known),
                              advice));
}

std::shared_ptr<const CompiledExpression> OutputScope::compile(const std::vector<Node>& roots,
                                                               CompiledExpression::Goal goal,
                                                               int most_inputs) {
  return std::make_shared<const CompiledExpression>(CompiledExpression::of(
      walls, intermediates, intermediates.rewrite(roots), goal, model_, most_inputs));
}

Observable OutputScope::observable(const std::string& name, const std::vector<Node>& roots,
                                   int most_inputs) {
  const auto compiled = compile(roots, CompiledExpression::Goal::points, most_inputs);
  const ModeLoop unusable(
      []<class T>(const ModeBlock<T>& /*block*/, ColumnView<T> /*in*/, ColumnView<T> /*out*/) {
        throw std::logic_error("only a FieldEvaluator can compute an expression");
      });
  return {.name = name,
          .components = static_cast<int>(roots.size()),
          .source = {},
          .compute = unusable,
          .transforms = compiled->transforms,
          .compiled = compiled};
}

}  // namespace whorl::solvers
