#include "solvers/src/equations/flow/mean_flow.hpp"

#include "solvers/src/deck/boundary_options.hpp"

namespace whorl::solvers {
namespace {

std::string component_name(const std::string& vector, int axis) {
  return vector + '_' + "xyz"[axis];
}

/// Sums the components of the mean velocity, and the energy that it loses to the drag.
template <int D>
struct MeanVelocity {
  Damping drag;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> modes, Values<double> sums) const {
    const Vector<Complex<T>> mean = (1 - unless_mean(k)) * modes.template vector<D>();
    sums[0] += mean.x.re;
    sums[1] += mean.y.re;
    sums[2] += mean.z.re;
    sums[3] += drag.of_mean() * norm(mean);
  }
};

void add_pressure_gradient(const FlowParameters& parameters, Vector<double> held, MeanId drag_loss,
                           Model& model) {
  const Vector<double> resistance =
      parameters.drag.of_mean() * held + 2.0 * cross(parameters.rotation, held);
  FlowMeans& flow = model.diagnostics.flow_means.value();
  for (int axis = 0; axis < parameters.dimensions; ++axis) {
    const MeanId terms = model.diagnostics.declare_mean(component_name("mean of the terms", axis));
    flow.mean_of_terms.push_back(terms);
    if (model.domain.grid.has_walls(axis)) continue;
    model.diagnostics.statistics.push_back(
        {component_name("pressure_gradient", axis),
         [axis, terms, flow, resistance = resistance[axis]](const Means& means) {
           return means.mean_force[axis] + means[terms] + flow.force_of_solid(means)[axis] -
                  resistance;
         }});
  }
  // The pressure gradient makes up for what the mean flow loses to the drag, and takes away what
  // the force, the typed terms and the solid give it.
  const MeanId injection = model.diagnostics.declare_mean("injection into the mean flow");
  flow.injection_into_mean = injection;
  model.diagnostics.statistics.push_back(
      {"pressure_work", [drag_loss, injection, flow, held](const Means& means) {
         return means[drag_loss] - means[injection] -
                dot(held, flow.force_of_terms(means) + flow.force_of_solid(means));
       }});
  Budget& budget = model.audit_rules.budget.value();
  budget.gains.push_back(drag_loss);
  budget.losses.push_back(injection);
}

}  // namespace

options::OptionTable mean_flow_options() {
  return {{.key = "physics.mean_velocity",
           .list = {2, 3},
           .help = "Holds the volume mean of the velocity at this vector, by means of a uniform "
                   "pressure gradient. Without this key, the mean velocity evolves under the mean "
                   "force, linear drag and rotation."}};
}

void read_mean_flow(const options::Settings& settings, Model& model) {
  const std::string key = "physics.mean_velocity";
  require_along_walls(settings, key, "no fluid passes through them", model.domain);
  if (settings.has(key)) model.equations.held_mean = read_vector(settings, key, model.domain);
}

void add_mean_flow_statistics(const FlowParameters& parameters, const Field& velocity,
                              Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const MeanId drag_loss = diagnostics.declare_mean("drag loss of the mean flow");
  std::vector<MeanId> means;
  for (int axis = 0; axis < 3; ++axis)
    means.push_back(diagnostics.declare_mean(component_name("mean_velocity", axis)));
  means.push_back(drag_loss);
  if (parameters.dimensions == 3) {
    diagnostics.add_spectral_average(means, velocity, MeanVelocity<3>{parameters.drag});
  } else {
    diagnostics.add_spectral_average(means, velocity, MeanVelocity<2>{parameters.drag});
  }
  means.resize(parameters.dimensions);
  diagnostics.add_statistics(means);
  if (model.equations.held_mean)
    add_pressure_gradient(parameters, *model.equations.held_mean, drag_loss, model);
}

}  // namespace whorl::solvers
