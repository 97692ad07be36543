// The incompressible Navier-Stokes equations in two or three dimensions:
//
//     du/dt + u.grad u = -grad p + viscosity lap u - nu_h (-lap)^n u - alpha (-lap)^(-m) u
//                        - 2 rotation x u + forcing
//     div u = 0
//
// nu_h is the hyperviscosity and alpha the drag. The other files of this folder add the magnetic
// field, the eddy viscosity and the solid, and ../scalar adds the scalars.
#include "solvers/src/deck/deck_block.hpp"
#include "solvers/src/equations/common/between_walls.hpp"
#include "solvers/src/equations/flow/flow.hpp"
#include "solvers/src/equations/flow/mean_flow.hpp"
#include "solvers/src/equations/flow/solid_force.hpp"
#include "solvers/src/equations/scalar/scalars.hpp"
#include "solvers/src/forcing/forcing_options.hpp"
#include "solvers/src/particles/particle_options.hpp"

namespace whorl::solvers {
namespace {

/// -2 rotation x u
struct Coriolis {
  Vector<double> rotation;
  bool spares_mean;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> u, Modes<T> tendency) const {
    const T factor = -2 * (spares_mean ? unless_mean(k) : 1);
    tendency.template add<3>(cross(factor * rotation.as<T>(), u.template vector<3>()));
  }
};

Damping read_damping(const DeckBlock& block, int sign) {
  const options::Settings& settings = block.settings();
  if (!settings.has(block.key())) return {};
  if (!block.is_block()) return {settings.number(block.key()), 0};
  return {settings.number(block.key("coefficient")),
          sign * static_cast<int>(settings.integer(block.key("order")))};
}

void add_rotation(Vector<double> rotation, const Field& velocity, Model& model) {
  if (rotation.squared() == 0) return;
  const bool spares_mean = model.equations.held_mean.has_value();
  const auto [x, y, z] = 2.0 * rotation;
  const CouplingMatrix matrix{{{0, z, -y}, {-z, 0, x}, {y, -x, 0}}};
  if (keeps_parity(velocity, velocity, matrix)) {
    model.equations.add_coupling(velocity, velocity, Coriolis{rotation, spares_mean});
  } else {
    couple_at_points(velocity, velocity, matrix, spares_mean, model);
    for (int axis = 0; axis < 3; ++axis) {
      for (int c = 0; c < 3; ++c)
        model.diagnostics.linear_forces.push_back({axis, velocity.first + c, matrix[axis][c]});
    }
  }
  model.timestep_rules.wave_frequency = 2 * std::sqrt(rotation.squared());
}

void build_flow(options::Settings& settings, Model& model) {
  const int dimensions = model.domain.dimensions();
  require_dimensions(2, 3, settings, model.domain);
  const FlowParameters parameters{dimensions, settings.number("physics.viscosity"),
                                  read_damping({settings, "physics.hyperviscosity"}, 1),
                                  read_damping({settings, "physics.drag"}, -1),
                                  read_rotation(settings, model.domain)};
  read_mean_flow(settings, model);
  const Field velocity = model.add_field("velocity", dimensions);
  add_flow_fields(parameters, velocity, model);
  add_flow_statistics(parameters, velocity, model);
  add_advection(velocity, model);
  add_rotation(parameters.rotation, velocity, model);

  const Wavevector<double> longest{model.domain.shell_width(), 0, 0};
  model.equations.add_linear_operator(velocity, Laplacian{parameters.viscosity});
  if (model.equations.merged_flow) model.equations.merged_flow->viscosity = parameters.viscosity;
  model.timestep_rules.rate_to_resolve = parameters.viscosity * longest.squared();
  for (Damping damping : {parameters.hyperviscosity, parameters.drag}) {
    damping.spares_mean = model.equations.held_mean.has_value();
    if (damping.coefficient > 0) model.equations.add_linear_operator(velocity, damping);
    model.timestep_rules.rate_to_resolve -= damping(longest);
  }

  model.equations.forcing = read_forcing(settings, velocity, model.domain);
  model.audit_rules.only_loses_energy = !model.equations.forcing;
  if (model.equations.forcing) {
    model.equations.forcing->viscosity = parameters.viscosity;
    model.audit_rules.forecast = [parameters](const Model& whole) {
      return forecast_flow(parameters, whole);
    };
  }
  const std::optional<Solid> solid = read_solid(settings, model);
  if (solid) add_solid_force(settings, parameters, velocity, *solid, model);
  add_magnetic_field(settings, velocity, model);
  add_scalars(settings, velocity, model, solid);
  add_eddy_viscosity(settings, velocity, model);
  model.particles = read_particles(settings, model.domain);
  if (!model.timestep_rules.accelerations.empty())
    model.diagnostics.add_statistics({model.diagnostics.flow_means.value().buoyancy_work});
  add_mean_flow_statistics(parameters, velocity, model);
  add_permeability(parameters, model);
  add_potential_energy(settings, model);
}

options::OptionTable flow_options() {
  using options::kNotNegative;
  using options::Type;
  return {
      {.key = "physics.viscosity",
       .bounds = kNotNegative,
       .required = true,
       .help = "The kinematic viscosity nu in the term nu laplacian(u), in length^2 / time."},
      {.key = "physics.hyperviscosity",
       .type = Type::block,
       .help = "Adds the term -nu_h (-laplacian)^order u to du/dt, which damps mainly the smallest "
               "scales."},
      {.key = "physics.hyperviscosity.coefficient",
       .bounds = kNotNegative,
       .required = true,
       .help = "The hyperviscosity nu_h in the term -nu_h (-laplacian)^order u, in length^(2 "
               "order) / time."},
      {.key = "physics.hyperviscosity.order",
       .type = Type::integer,
       .bounds = {1, Damping::kHighestOrder},
       .default_value = "2",
       .help = "The power of the Laplacian in the term -nu_h (-laplacian)^order u. Order 1 is "
               "ordinary viscosity."},
      {.key = "physics.drag",
       .bounds = kNotNegative,
       .help = "A number alpha, in 1 / time, adds the linear drag -alpha u to du/dt. A block with "
               "coefficient and order adds -alpha (-laplacian)^(-order) u."},
      {.key = "physics.drag.coefficient",
       .bounds = kNotNegative,
       .required = true,
       .help = "The coefficient alpha in the drag -alpha (-laplacian)^(-order) u, in length^(-2 "
               "order) / time."},
      {.key = "physics.drag.order",
       .type = Type::integer,
       .bounds = {0, Damping::kHighestOrder},
       .default_value = "0",
       .help =
           "The power of the inverse Laplacian in the drag -alpha (-laplacian)^(-order) u. A "
           "higher order confines the drag to larger scales. Only order 0 damps the mean flow."},
      {.key = "physics.rotation",
       .list = {3, 3},
       .help = "The angular velocity vector Omega of the frame, in radians / time. It adds the "
               "Coriolis term -2 Omega x u to du/dt, and needs a 3D grid."},
  };
}

}  // namespace

Vector<double> read_rotation(const options::Settings& settings, const Domain& domain) {
  const std::string key = "physics.rotation";
  if (!settings.has(key) || settings.list<double>(key) == std::vector<double>(3)) return {};
  if (domain.dimensions() == 2)
    settings.fail(
        key,
        "'physics.rotation' needs a 3D grid; in 2D the pressure takes up the whole Coriolis force");
  return read_vector(settings, key, domain);
}

ModelDefinition navier_stokes() {
  options::OptionTable table = flow_options();
  append(table, mean_flow_options());
  append(table, forcing_options());
  append(table, scalar_options(true));
  append(table, solid_options());
  append(table, magnetic_options());
  append(table, les_options());
  append(table, particle_options());
  return {"navier_stokes", table, build_flow};
}

}  // namespace whorl::solvers
