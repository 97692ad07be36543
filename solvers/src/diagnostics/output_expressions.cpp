#include "solvers/src/diagnostics/output_expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "options/src/deck_error.hpp"
#include "options/src/expression/formula.hpp"
#include "solvers/src/diagnostics/output_scope.hpp"

namespace whorl::solvers {
namespace {

std::vector<Observable> observables_of_name(const options::Settings& settings,
                                            const std::string& key, const std::string& name,
                                            const Model& model, int most_inputs) {
  OutputScope scope(settings, model);
  const expression::Tensor value = scope.field(key, name);
  std::vector<Observable> parts;
  scope.guard(scope.key_of(key, name), [&] {
    parts.push_back(
        scope.observable(value.is_complex() ? name + "_real" : name, nodes_of(value), most_inputs));
    if (value.is_complex())
      parts.push_back(scope.observable(name + "_imag", nodes_of(value, true), most_inputs));
  });
  return parts;
}

bool has_observable(const Model& model, const std::string& name) {
  return std::ranges::count(model.diagnostics.observables, name, &Observable::name) > 0;
}

Node joint_variable(const options::Settings& settings, const std::string& key,
                    const std::string& name, OutputScope& scope) {
  const std::string vector = name.substr(0, name.rfind('_'));
  const bool is_component = !scope.has_meaning(name) && vector.size() + 2 == name.size() &&
                            name.back() >= 'x' && name.back() <= 'z';
  const expression::Tensor value =
      scope.field(key, is_component ? vector : name, " (name a component as in velocity_x)");
  const std::size_t entry = is_component ? name.back() - 'x' : 0;
  if (is_component && (value.rank == 0 || entry >= value.entries.size()))
    settings.fail(key, fmt::format("'{}' in '{}' has no component {}", vector, key, name.back()));
  if (value.is_complex() || (!is_component && value.entries.size() > 1)) {
    settings.fail(
        key, fmt::format("'{}' takes real scalars, but '{}' is {}; name a part, such as {}{}", key,
                         is_component ? vector : name, value.type(), is_component ? vector : name,
                         value.is_complex() ? "_real" : "_x"));
  }
  return value.entries[entry].re;
}

void require_free_column(const options::Settings& settings, const std::string& key,
                         const std::string& name, const Diagnostics& diagnostics) {
  // The last three stand beside the columns' time averages in run.json.
  constexpr std::array kTaken{"step", "time", "dt", "from", "to", "stationary"};
  if (std::ranges::count(kTaken, name) > 0 || options::Formula::reserves(name) ||
      std::ranges::count(diagnostics.statistics, name, &Statistic::name) > 0 ||
      std::ranges::count(diagnostics.point_statistics, name, &PointStatistic::name) > 0)
    settings.fail(key, fmt::format("'{}' is reserved; give the column another name", name));
}

}  // namespace

void correct_pressure(const options::Settings& settings, Model& model) {
  if (!model.diagnostics.flow_means || !model.domain.grid.has_walls()) return;
  std::vector<Observable>& observables = model.diagnostics.observables;
  const auto pressure = std::ranges::find(observables, "pressure", &Observable::name);
  try {
    OutputScope scope(settings, model);
    if (scope.corrected_pressure() == kAbsent) return;
    // Every plan can send a velocity to the points, so a program can read this at any time.
    scope.guard("physics", [&] {
      pressure->compiled =
          scope.compile({scope.corrected_pressure()}, CompiledExpression::Goal::points,
                        model.domain.dimensions());
    });
  } catch (const options::DeckError& error) {
    // The steps do not need the pressure.
    observables.erase(pressure);
    model.warnings.push_back(fmt::format(
        "this run has no field 'pressure', since its forces on the walls cannot be found: {}",
        error.what()));
  }
}

std::vector<std::string> add_output_field(const options::Settings& settings, const std::string& key,
                                          const std::string& name, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  if (has_observable(model, name) && !settings.has("define." + name)) {
    const Observable& known = diagnostics.observable(name);
    diagnostics.expect(known);
    if (known.compiled) known.compiled->reserve_in(diagnostics);
    return {name};
  }
  std::vector<std::string> names;
  for (const Observable& part : observables_of_name(settings, key, name, model, INT_MAX)) {
    names.push_back(part.name);
    if (has_observable(model, part.name)) continue;
    part.compiled->reserve_in(diagnostics);
    diagnostics.observables.push_back(part);
  }
  return names;
}

void add_output_spectrum(const options::Settings& settings, const std::string& key,
                         const std::string& name, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  OutputScope scope(settings, model);
  const expression::Tensor value = scope.field(key, name);
  FieldSpectrum spectrum{name + "_variance", {}};
  if (std::ranges::count(diagnostics.spectra, spectrum.name, &Spectrum::name) > 0 ||
      std::ranges::count(diagnostics.field_spectra, spectrum.name, &FieldSpectrum::name) > 0)
    return;
  std::vector<Node> roots = nodes_of(value);
  if (value.is_complex()) std::ranges::copy(nodes_of(value, true), std::back_inserter(roots));
  scope.guard(scope.key_of(key, name),
              [&] { spectrum.of = scope.compile(roots, CompiledExpression::Goal::modes); });
  spectrum.of->reserve_in(diagnostics);
  diagnostics.field_spectra.push_back(spectrum);
}

void add_output_distributions(const options::Settings& settings, const std::string& key,
                              const std::string& name, Model& model) {
  std::vector<Distribution>& all = model.diagnostics.distributions;
  for (const std::string& part : add_output_field(settings, key, name, model)) {
    const Observable& of = model.diagnostics.observable(part);
    for (int c = 0; c < of.components; ++c) {
      const std::string group = of.components > 1 ? part + '_' + "xyz"[c] : part;
      const auto same = std::ranges::find(all, group, &Distribution::name);
      if (same == all.end() && group != "joint") {
        all.push_back({group, of, {c, c + 1}});
      } else if (same == all.end() || same->of.name != part ||
                 (same->of.compiled == nullptr) != (of.compiled == nullptr)) {
        settings.fail(key, fmt::format("'{}' would write '{}' as '{}', which pdfs/ already uses; "
                                       "define it under another name",
                                       key, name, group));
      }
    }
  }
}

void add_joint_distribution(const options::Settings& settings, const std::string& key,
                            const std::string& first, const std::string& second, Model& model) {
  std::vector<Observable>& all = model.diagnostics.joint_distributions;
  const std::string name = first + "/" + second;
  if (std::ranges::count(all, name, &Observable::name) > 0)
    settings.fail(key, fmt::format("'{}' names [{}, {}] twice", key, first, second));
  OutputScope scope(settings, model);
  const std::vector<Node> roots{joint_variable(settings, key, first, scope),
                                joint_variable(settings, key, second, scope)};
  scope.guard(key, [&] { all.push_back(scope.observable(name, roots)); });
  all.back().compiled->reserve_in(model.diagnostics);
}

void add_output_columns(const options::Settings& settings, const std::string& block,
                        const std::vector<std::string>& earlier, Model& model) {
  const std::vector<std::string> names = settings.names_in(block);
  if (names.empty()) return;
  OutputScope scope(settings, model, block, earlier);
  for (const std::string& name : names) {
    const std::string key = block + "." + name;
    require_free_column(settings, key, name, model.diagnostics);
    if (!scope.has_meaning(name))
      scope.translator.declare_expression(name, to_string(*settings.find(key)));
  }
  std::vector<Node> roots;
  for (const std::string& name : names) {
    const std::string key = block + "." + name;
    const expression::Tensor value = scope.read(key);
    if (value.entries.size() > 1 || value.is_complex()) {
      settings.fail(key,
                    fmt::format("'{}' must be a real scalar, but is {}; take {}", key, value.type(),
                                value.rank > 0 ? "a component, or abs(...)"
                                               : "real(...), imag(...) or abs(...)"));
    }
    roots.push_back(value.entries.front().re);
    scope.guard(key, [&] {
      if (is_uniform(scope.graph, scope.intermediates.rewrite({&roots.back(), 1}).front())) {
        scope.compile({roots.back()}, CompiledExpression::Goal::numbers);  // to check its size
        return;
      }
      settings.fail(key, fmt::format("'{}' varies over the box, but a column is one number; reduce "
                                     "it with mean(...), highest(...) or lowest(...)",
                                     key));
    });
  }
  Diagnostics& diagnostics = model.diagnostics;
  scope.guard(block, [&] {
    diagnostics.columns = scope.compile(roots, CompiledExpression::Goal::numbers);
  });
  diagnostics.columns->reserve_in(diagnostics);
}

std::vector<Observable> observables_of_define(const options::Settings& settings,
                                              const std::string& name, const Model& model,
                                              int most_inputs) {
  return observables_of_name(settings, "define." + name, name, model, most_inputs);
}

TypedObservable observable_of_text(const options::Settings& settings, const std::string& text,
                                   const Model& model, int most_inputs) try {
  OutputScope scope(settings, model);
  const expression::Tensor value = scope.translator.translate(text);
  std::vector<Node> roots;
  for (const expression::ComplexNode entry : value.entries) {
    roots.push_back(entry.re);
    if (value.is_complex()) roots.push_back(entry.im);
  }
  return {scope.observable(text, roots, most_inputs), value.rank, value.is_complex()};
} catch (const std::length_error& error) {
  throw std::invalid_argument(fmt::format("it has {}", error.what()));
}

}  // namespace whorl::solvers
