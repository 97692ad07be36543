// The Kuramoto-Sivashinsky equation on a line:
//
//     du/dt + u du/dx = -d2u/dx2 - d4u/dx4
//
// Its only parameter is the length of the line.
#include "solvers/src/equations/equation.hpp"

namespace whorl::solvers {
namespace {

/// L(k) = k^2 - k^4, so waves with |k| < 1 grow.
struct KuramotoSivashinskyOperator {
  template <class T>
  WHORL_KERNEL T operator()(Wavevector<T> k) const {
    return k.squared() * (1 - k.squared());
  }
};

void build_kuramoto_sivashinsky(options::Settings& settings, Model& model) {
  require_dimensions(1, 1, settings, model.domain);
  const Field u = add_line_velocity(settings, model);
  model.equations.add_linear_operator(u, KuramotoSivashinskyOperator{});
  add_burgers_advection(u, model);
  model.equations.has_source = true;
  // This is a rate, and limits a step to about 0.2. The fastest wave takes a time of 4 to grow.
  model.timestep_rules.rate_to_resolve = 4;

  Diagnostics& diagnostics = model.diagnostics;
  const auto [energy, dissipation, mean] =
      diagnostics.declare_means("energy", "dissipation", "u_mean");
  diagnostics.add_spectral_average({energy, dissipation, mean}, u,
                                   LineSums<KuramotoSivashinskyOperator>{});
  correct_for_walls(u, {mean}, std::nullopt, model);
  diagnostics.add_statistics({energy, dissipation, mean});
  add_line_outputs(u, model);

  model.audit_rules.settling = {"energy"};
  audit_resolution(u, model).largest_share = 0.06;
  // The mean energy is 4% too high at a cutoff of 1.95, and 20 times too high at 1.3.
  require_wavenumber(2, 2.5, "the solution's cells", model);
}

}  // namespace

ModelDefinition kuramoto_sivashinsky() {
  return {"kuramoto_sivashinsky", {}, build_kuramoto_sivashinsky};
}

}  // namespace whorl::solvers
