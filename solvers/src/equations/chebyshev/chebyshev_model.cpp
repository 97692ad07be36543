// The equations are those of ../flow/navier_stokes.cpp and ../scalar/scalars.cpp.
#include "solvers/src/equations/chebyshev/chebyshev_model.hpp"

#include <fmt/format.h>

#include <numbers>

#include "solvers/src/equations/chebyshev/chebyshev_forces.hpp"
#include "solvers/src/equations/chebyshev/chebyshev_statistics.hpp"
#include "solvers/src/equations/chebyshev/chebyshev_terms.hpp"
#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/flow/flow.hpp"
#include "solvers/src/equations/flow/mean_flow.hpp"
#include "solvers/src/equations/scalar/reactions.hpp"
#include "solvers/src/equations/scalar/scalars.hpp"
#include "solvers/src/initial/named_fields.hpp"
#include "solvers/src/particles/particle_options.hpp"

namespace whorl::solvers {
namespace {

/// The rate at which the slowest mode between two walls with values decays.
double slowest_decay(double diffusivity, const ChebyshevAxis& across) {
  return diffusivity * std::pow(std::numbers::pi / across.length, 2);
}

void require_positive(const options::Settings& settings, const std::string& key, double value) {
  if (value > 0 && value < HUGE_VAL) return;
  settings.fail(key, fmt::format("'{}' must be positive with a chebyshev axis, since only "
                                 "diffusion can meet the conditions at the walls",
                                 key));
}

void add_column_equations(const Field& field, std::shared_ptr<const ColumnEquations> equations,
                          Model& model) {
  model.equations.constraints.push_back(
      {field, projection_loop(model.domain.chebyshev().value(), field.components, equations)});
  model.equations.columns.push_back(std::move(equations));
}

/// Returns nothing if the force varies in space.
std::optional<Vector<double>> read_uniform_force(options::Settings& settings, const Field& velocity,
                                                 const Domain& domain) {
  const std::string key = "physics.forcing";
  if (!settings.has(key)) return Vector<double>{};
  if (settings.has(key + ".kind")) refuse_with_chebyshev(settings, key + ".kind", "give a formula");
  std::array<double, 3> force{};
  int c = 0;
  for (options::Formula formula : read_formulas(settings, key, velocity, domain).formulas) {
    if (formula.uses("x") || formula.uses("y") || formula.uses("z")) return std::nullopt;
    force.at(c++) = formula();
  }
  return Vector<double>{force[0], force[1], force[2]};
}

ChannelFlow add_channel_flow(options::Settings& settings, Model& model) {
  const Domain& domain = model.domain;
  const ChebyshevAxis across = domain.chebyshev().value();
  require_dimensions(2, 3, settings, domain);
  for (const char* key : {"physics.hyperviscosity", "physics.drag"}) {
    if (settings.has(key)) refuse_with_chebyshev(settings, key, "remove it");
  }
  for (const char* key : {"physics.solid", "physics.magnetic", "physics.les"}) {
    if (settings.enabled(key)) refuse_with_chebyshev(settings, key, "remove it");
  }
  if (model.equations.aliased) refuse_with_chebyshev(settings, "grid.dealias", "leave it out");
  const double viscosity = settings.number("physics.viscosity");
  require_positive(settings, "physics.viscosity", viscosity);
  read_mean_flow(settings, model);
  const Field velocity = model.add_field("velocity", domain.dimensions());
  ChannelFlow flow{velocity, viscosity, read_rotation(settings, domain),
                   read_uniform_force(settings, velocity, domain).value_or(Vector<double>{})};
  Equations& equations = model.equations;
  const WallPair& walls = velocity.walls.at(across.axis);
  add_column_equations(velocity,
                       flow_column_equations(across, viscosity, walls, equations.held_mean), model);
  add_flow_fields({domain.dimensions(), viscosity, {}, {}}, velocity, model);
  add_channel_terms(flow, model);

  model.timestep_rules.rate_to_resolve = slowest_decay(viscosity, across);
  model.timestep_rules.wave_frequency = 2 * std::sqrt(flow.rotation.squared());
  equations.has_source = flow.force.squared() > 0 || equations.held_mean.has_value() ||
                         walls[0].velocity != walls[1].velocity;
  ResolutionAudit& audit = audit_resolution(velocity, model);
  audit.remedy = "raise the viscosity or grid.points";
  audit.largest_share = 0.25;  // a channel at the usual resolution of a direct simulation has 0.1
  // The pressure may balance a force, and then leaves its rounding errors.
  audit.sources = [speed_squared = std::sqrt(flow.force.squared()) *
                                   across.length](const Means& /*means*/) { return speed_squared; };
  return flow;
}

ChannelScalar add_channel_scalar(options::Settings& settings, const std::string& name,
                                 const std::optional<ChannelFlow>& flow, Model& model) {
  const ChebyshevAxis across = model.domain.chebyshev().value();
  const std::string key = "physics.scalars." + name;
  check_scalar_keys(settings, name, model.domain);
  const std::optional<double> diffusivity = uniform_value(settings, key + ".diffusivity");
  if (!diffusivity) refuse_with_chebyshev(settings, key + ".diffusivity", "give a number");
  require_positive(settings, key + ".diffusivity", *diffusivity);
  settings.set({key + ".diffusivity", {*diffusivity}});
  ChannelScalar scalar{model.add_field(name, 1), *diffusivity,
                       read_vector(settings, key + ".buoyancy", model.domain),
                       read_vector(settings, key + ".mean_gradient", model.domain)};
  if (!flow && scalar.mean_gradient.squared() > 0)
    refuse_with_chebyshev(settings, key + ".mean_gradient", "without a flow it has no effect");
  if (scalar.mean_gradient.squared() > 0 && scalar.buoyancy[across.axis] != 0 &&
      !settings.has("physics.forcing")) {
    model.warnings.push_back(fmt::format(
        "only the periodic part of {0} is buoyant, so its mean_gradient G drives no flow; to have "
        "it do so, give 'physics.forcing' the vector {1:g} G ({3:g} - {2})",
        name, scalar.buoyancy[across.axis], "xyz"[across.axis],
        model.domain.origin[across.axis] + across.length / 2));
  }
  const WallPair& walls = scalar.field.walls.at(across.axis);
  add_column_equations(scalar.field, scalar_column_equations(across, *diffusivity, walls), model);
  if (flow) add_scalar_transport(*flow, scalar, model);

  model.equations.has_source =
      model.equations.has_source || scalar.mean_gradient.squared() > 0 || walls[0] != walls[1];
  ResolutionAudit& audit = audit_resolution(scalar.field, model);
  audit.remedy = "raise its diffusivity or grid.points";
  if (flow) audit.largest_share = 0.25;
  Diagnostics& diagnostics = model.diagnostics;
  diagnostics.spectra.push_back({scalar.field, name + "_variance", name + "_", 1, false});
  diagnostics.distributions.push_back({name, diagnostics.observable(name), {0, 1}});
  return scalar;
}

/// Keeps the steps shorter than the time in which the buoyancy sets a cell in motion.
void follow_buoyancy(const ChannelScalar& scalar, MeanId variance, Model& model) {
  const double buoyancy = std::sqrt(scalar.buoyancy.squared());
  if (buoyancy == 0) return;
  add_source_of_flow(scalar.field, buoyancy, model);
  const double cells = std::sqrt(model.domain.inverse_spacing().squared());
  const double gradient = std::sqrt(scalar.mean_gradient.squared());
  model.timestep_rules.varying_rates.emplace_back([=](const Means& means, double /*time*/) {
    return std::sqrt(buoyancy * (cells * std::sqrt(means[variance]) + gradient));
  });
}

}  // namespace

void build_chebyshev_model(options::Settings& settings, Model& model) {
  const std::string name = settings.text("physics.model");
  if (name != "navier_stokes" && name != "diffusion") {
    settings.fail("grid.basis", fmt::format("a chebyshev axis is for navier_stokes and diffusion, "
                                            "and not for {}; use sine_cosine",
                                            name));
  }
  if (name == "diffusion") check_diffusion_keys(settings);
  const std::optional<ChannelFlow> flow =
      name == "diffusion" ? std::nullopt : std::optional(add_channel_flow(settings, model));
  std::vector<ChannelScalar> scalars;
  for (const std::string& scalar : settings.names_in("physics.scalars"))
    scalars.push_back(add_channel_scalar(settings, scalar, flow, model));
  add_chebyshev_statistics(flow, scalars, model);
  for (std::size_t n = 0; n < scalars.size(); ++n)
    follow_buoyancy(scalars[n], model.diagnostics.scalar_means[n].variance, model);
  add_bounds(settings, add_reactions(settings, std::nullopt, model), model);
  if (flow && !read_uniform_force(settings, flow->velocity, model.domain))
    add_varying_force(settings, flow->velocity, model);
  if (flow) model.particles = read_particles(settings, model.domain);
}

}  // namespace whorl::solvers
