// Burgers's equation on a line:
//
//     du/dt + u du/dx = viscosity d2u/dx2
#include "solvers/src/equations/equation.hpp"

namespace whorl::solvers {
namespace {

void build_burgers(options::Settings& settings, Model& model) {
  require_dimensions(1, 1, settings, model.domain);
  const Laplacian viscous_term{settings.number("physics.viscosity")};
  const Field u = add_line_velocity(settings, model);
  model.equations.add_linear_operator(u, viscous_term);
  add_burgers_advection(u, model);

  Diagnostics& diagnostics = model.diagnostics;
  const auto [energy, dissipation, mean] =
      diagnostics.declare_means("energy", "dissipation", "u_mean");
  diagnostics.add_spectral_average({energy, dissipation, mean}, u,
                                   LineSums<Laplacian>{viscous_term});
  correct_for_walls(u, {mean}, std::nullopt, model);
  diagnostics.add_statistics({energy, dissipation, mean});
  diagnostics.add_statistic(SolverStatistic::budget_residual);
  add_line_outputs(u, model);

  model.audit_rules.budget = Budget{.energy = energy, .gains = {}, .losses = {dissipation}};
  model.audit_rules.only_loses_energy = true;
  if (!settings.has("physics.terms.u"))
    model.audit_rules.bounds = maximum_principle({ScalarEquation{u.name}}, model.domain);
  audit_resolution(u, model).remedy = "raise the viscosity or grid.points";
}

}  // namespace

ModelDefinition burgers() {
  return {"burgers",
          {{.key = "physics.viscosity",
            .bounds = options::kNotNegative,
            .required = true,
            .help = "The kinematic viscosity nu in the term nu laplacian(u), in length^2 / time."}},
          build_burgers};
}

}  // namespace whorl::solvers
