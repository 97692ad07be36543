// The model `equations`, whose fields and equations are typed in the deck.
#include <fmt/format.h>

#include <utility>

#include "options/src/expression/formula.hpp"
#include "solvers/src/deck/names.hpp"
#include "solvers/src/equations/common/between_walls.hpp"
#include "solvers/src/equations/common/model_definition.hpp"
#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/typed/typed_terms.hpp"
#include "solvers/src/particles/particle_options.hpp"
#include "solvers/src/symbolic/growth.hpp"

namespace whorl::solvers {
namespace {

/// Adds the field with its columns. The variance of a vector is summed over its components.
Field add_real_field(const std::string& name, bool is_vector, Model& model) {
  Field field = model.add_field(name, is_vector ? model.domain.dimensions() : 1, is_vector);
  Diagnostics& diagnostics = model.diagnostics;
  MeanId variance = measure_tail(field, model).variance;
  std::vector<MeanId> of_components;
  for (int c = 0; c < field.components; ++c) {
    const MeanId mean =
        diagnostics.declare_mean(name + "_mean" + (is_vector ? std::string{'_', "xyz"[c]} : ""));
    diagnostics.add_spectral_average({mean}, field.component(c), MeansOf<1>{});
    diagnostics.add_statistics({mean});
    of_components.push_back(mean);
  }
  if (model.domain.grid.has_walls()) {
    // The audits keep the variance of the modes.
    const MeanId of_modes = std::exchange(variance, diagnostics.declare_mean(name + "_variance"));
    diagnostics.derived_means.emplace_back(
        [variance, of_modes](Means& values) { values.set(variance, values[of_modes]); });
    correct_for_walls(field, of_components, variance, model);
  }
  diagnostics.statistics.push_back(
      {name + "_variance", [variance](const Means& means) { return means[variance]; }});
  audit_resolution(field, model);
  return field;
}

/// Returns the mean square of the whole value of a real scalar that has been added.
std::function<double(const Means&)> mean_square_of(const Field& field, Model& model) {
  if (field.has_mean_mode())
    return [id = measure_tail(field, model).mean_square](const Means& means) { return means[id]; };
  const MeanId mean = model.diagnostics.mean_named(field.name + "_mean");
  const MeanId variance = model.diagnostics.mean_named(field.name + "_variance");
  return [=](const Means& means) { return means[variance] + means[mean] * means[mean]; };
}

void add_complex_field(const std::string& name, Model& model) {
  model.equations.complex_fields.push_back({name, model.equations.fields.size()});
  const std::array parts{add_real_field(name + "_real", false, model),
                         add_real_field(name + "_imag", false, model)};
  const TailMeans real = measure_tail(parts[0], model);
  const TailMeans imaginary = measure_tail(parts[1], model);
  const auto both = [=](const Means& means, MeanId TailMeans::*which) {
    return means[real.*which] + means[imaginary.*which];
  };
  model.diagnostics.statistics.push_back(
      {name + "_mean_square",
       [first = mean_square_of(parts[0], model), second = mean_square_of(parts[1], model)](
           const Means& means) { return first(means) + second(means); }});
  // Either part alone passes through zero as the phase turns, so each is judged by the two
  // together.
  for (std::size_t last = 1; last <= 2; ++last) {
    (model.audit_rules.resolution.end() - last)->tail = [both](const Means& means) {
      return SpectralTail{both(means, &TailMeans::mean_square), both(means, &TailMeans::variance),
                          both(means, &TailMeans::tail_variance),
                          ratio_or_zero(both(means, &TailMeans::tail_gradient),
                                        both(means, &TailMeans::scaled_gradient))};
    };
  }
}

void add_typed_fields(const options::Settings& settings, Model& model) {
  constexpr int kMostComponents = 64;
  const int dimensions = model.domain.dimensions();
  for (const std::string& name : settings.names_in("physics.fields")) {
    const std::string key = "physics.fields." + name;
    const std::string kind = settings.text(key);
    const bool is_a_part =
        (name.ends_with("_real") || name.ends_with("_imag")) &&
        settings.optional<std::string>(key.substr(0, key.rfind('_'))) == "complex";
    if (options::Formula::reserves(name) || is_a_part) refuse_reserved_name(settings, name);
    if (kind == "solenoidal" && dimensions == 1)
      settings.fail(key, "a solenoidal field needs a 2D or 3D grid; on a line it is a constant");
    if (kind == "complex") {
      add_complex_field(name, model);
    } else {
      const Field field = add_real_field(name, kind != "real", model);
      if (kind == "solenoidal" && dimensions == 2)
        model.equations.add_constraint(field, Solenoidal<2>{});
      if (kind == "solenoidal" && dimensions == 3)
        model.equations.add_constraint(field, Solenoidal<3>{});
    }
    if (model.equations.components > kMostComponents) {
      settings.fail(
          key, fmt::format("'physics.fields' has more than {} real components", kMostComponents));
    }
  }
  if (model.equations.fields.empty())
    settings.fail("physics.fields", "'physics.fields' needs a field, such as {u: real}");
}

void read_white_noise(const options::Settings& settings, TypedTerms& terms, const Model& model) {
  double volume = 1;
  for (int axis = 0; axis < model.domain.dimensions(); ++axis) volume *= model.domain.length[axis];
  for (const std::string& name : settings.names_in("physics.noise")) {
    const std::string key = "physics.noise." + name;
    const double amplitude = settings.number(key);
    for (auto [c, end] = components_named(settings, key, name, model); c < end; ++c)
      terms.noise[c] = amplitude * amplitude / volume;
  }
}

/// Whether noise, a force, a coefficient that changes in time or a linear instability feeds the
/// fields.
bool is_fed(const TypedTerms& terms, const Graph& graph, const Model& model) {
  for (const Expansion& sum : terms.by_component) {
    for (const auto& term : sum) {
      unsigned uses = 0;
      for (const Node atom : term.first) uses |= graph[atom].uses;
      if ((uses & NodeData::kFields) == 0 || (uses & NodeData::kTime) != 0) return true;
    }
  }
  const std::vector<LinearGroup>& groups = model.equations.linear_groups;
  return std::any_of(groups.begin(), groups.end(), [&](const LinearGroup& group) {
    return group.has_noise() || has_growing_mode(group, model.domain);
  });
}

void build_typed_model(options::Settings& settings, Model& model) {
  add_typed_fields(settings, model);
  Scope scope(settings, model);
  TypedTerms terms = read_typed_terms(settings, "physics.equations", model, scope);
  for (const std::string& name : equation_names(model)) {
    if (settings.has("physics.equations." + name)) continue;
    settings.fail(
        "physics.fields." + name,
        fmt::format("the field {0} has no equation; give d{0}/dt as 'physics.equations.{0}', "
                    "or 0 if it does not change",
                    name));
  }
  read_white_noise(settings, terms, model);
  if (model.time_scheme.is_implicit())
    settings.fail("time.scheme", "the implicit scheme is for diffusion, and not for equations");
  add_typed_terms(settings, terms, true, scope, model);
  const std::string& scheme = model.time_scheme.name;
  if (model.equations.has_noise() && scheme != "etdrk4" && scheme != "rk4")
    settings.fail("time.scheme",
                  fmt::format("{} takes no 'physics.noise'; use etdrk4 or rk4", scheme));
  // White noise fills every mode of the fields that it reaches, however fine the grid is.
  for (ResolutionAudit& audit : model.audit_rules.resolution) {
    if (model.equations.has_noise()) audit.largest_share = HUGE_VAL;
  }
  model.equations.has_source = is_fed(terms, scope.graph, model);
  add_carried_particles(settings, model);
}

}  // namespace

ModelDefinition typed_equations() {
  using options::Type;
  ModelDefinition definition{
      "equations",
      {{.key = "physics.fields",
        .type = Type::block,
        .required = true,
        .help = "The fields that the typed equations evolve, with one key for each."},
       {.key = "physics.fields.*",
        .type = Type::word,
        .words = {"real", "complex", "vector", "solenoidal"},
        .help =
            "The type of the field of this name. A complex field A is written as A_real and "
            "A_imag. A vector has a component for each axis. A solenoidal field is a vector that "
            "is projected to zero divergence, as a pressure would do."},
       {.key = "physics.equations",
        .type = Type::block,
        .required = true,
        .help = "The right side of d(field)/dt, with one key for each of physics.fields."},
       {.key = "physics.equations.*",
        .type = Type::formula,
        .list = {1, 3, true},
        .help =
            "The time derivative of the field of this name, as an expression in x, y, z, t, the "
            "fields and their derivatives. Its linear terms with constant coefficients are "
            "integrated exactly, however they are written.",
        .variables = "*"},
       {.key = "physics.noise",
        .type = Type::block,
        .help =
            "Additive Gaussian noise, white in space and time, with one key for each field that "
            "gets any."},
       {.key = "physics.noise.*",
        .bounds = options::kNotNegative,
        .help =
            "The amplitude s of the noise s xi that is added to the time derivative of the field "
            "of this name, where <xi(x, t) xi(x', t')> = delta(x - x') delta(t - t'). Each "
            "component, and each part of a complex field, gets its own xi."}},
      build_typed_model,
      [](const options::Settings& /*settings*/) { return Products::typed; }};
  append(definition.options, carried_particle_options());
  return definition;
}

}  // namespace whorl::solvers
