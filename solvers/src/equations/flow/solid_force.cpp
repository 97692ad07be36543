// The penalty by which a solid holds the flow, and the force and the work that go with it:
//
//     du/dt += p,  with p = rate profile(mask) (solid's velocity - u)
//     force on the solid = -volume <p>
#include "solvers/src/equations/flow/solid_force.hpp"

#include "solvers/src/equations/common/penalty.hpp"

namespace whorl::solvers {
namespace {

/// Sets p, the energy that it dissipates, the work of the solid, and the fluid's share of the
/// point.
template <int D>
struct PenaltyMeans {
  static constexpr int kProducts = D + 3;
  Penalty<D> penalty;

  PenaltyMeans at(const PointContext& context) const { return {penalty.at(context)}; }

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> u, Values<const T> media, Values<T> out) const {
    const Vector<T> solid{penalty.target(out, 0), penalty.target(out, 1),
                          D == 3 ? penalty.target(out, D - 1) : 0};
    penalty.at_point(u, media, out);
    const Vector<T> force{out[0], out[1], D == 3 ? out[D - 1] : 0};
    out[D] = dot(force, solid + T{-1} * u.template vector<D>());
    out[D + 1] = dot(force, solid);
    out[D + 2] = 1 - media[penalty.mask];
  }
};

/// Replaces the solid's velocity by its square times the mask, and by the mask. The third output
/// only makes room for a velocity in 3D.
struct SolidSpeed {
  static constexpr int kProducts = 3;
  int mask;
  int dimensions;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> /*in*/, Values<const T> media, Values<T> out) const {
    out[0] = media[mask] * Vector<T>{out[0], out[1], dimensions == 3 ? out[2] : 0}.squared();
    out[1] = media[mask];
    out[2] = 0;
  }
};

/// The penalty's rate depends on this average, so it must come before those that use the rate.
void measure_solid_speed(const Solid& solid, const PenaltyTarget& target, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const auto [square, share] =
      diagnostics.declare_means("squared velocity of the solid", "share of the solid");
  PhysicalAverage average = PhysicalAverage::of({diagnostics.observable("velocity")},
                                                SolidSpeed{solid.mask, model.domain.dimensions()},
                                                {square, share, share});
  average.multiply = after_target(target, average.multiply);
  average.conclude = [speed = solid.speed_squared, square = square, share = share](Means& means) {
    means.set(speed, ratio_or_zero(means[square], means[share]));
  };
  diagnostics.physical_averages.push_back(average);
}

template <int D>
void add_penalty_in(const Field& velocity, const Solid& solid, const PenaltyRate& rate,
                    const PenaltyTarget& target, const std::vector<MeanId>& means, Model& model) {
  Penalty<D> penalty{model.input(velocity.name), solid.mask, rate, target.loop.has_value(),
                     model.equations.held_mean.has_value()};
  add_penalty(velocity, penalty, target, model);
  penalty.input = 0;
  PhysicalAverage average = PhysicalAverage::of({model.diagnostics.observable(velocity.name)},
                                                PenaltyMeans<D>{penalty}, means);
  average.multiply = after_target(target, average.multiply);
  model.diagnostics.physical_averages.push_back(average);
}

/// The pressure gradient that holds the mean velocity cancels the mean of the penalty, and so does
/// the work -held . <p>.
void add_work_of_held_mean(Vector<double> held, const FlowMeans& flow, Model& model) {
  const MeanId work = model.diagnostics.declare_mean("work against the solid");
  model.diagnostics.physical_averages.back().conclude = [held, flow, work](Means& means) {
    means.set(work, -dot(held, flow.force_of_solid(means)));
  };
  model.audit_rules.budget.value().gains.push_back(work);
}

}  // namespace

void add_solid_force(options::Settings& settings, const FlowParameters& parameters,
                     const Field& velocity, const Solid& solid, Model& model) {
  const std::string time_key = "physics.solid.penalty_time";
  const PenaltyRate rate = solid.add_rate(
      parameters.viscosity,
      settings.is_auto(time_key) ? std::nullopt : std::optional(settings.number(time_key)),
      settings, model);
  const PenaltyTarget target =
      read_target(settings, "physics.solid.velocity", velocity, solid, model);
  if (target.loop) measure_solid_speed(solid, target, model);

  Diagnostics& diagnostics = model.diagnostics;
  FlowMeans& flow = diagnostics.flow_means.value();
  std::vector<MeanId> ids;
  for (int axis = 0; axis < parameters.dimensions; ++axis) {
    const std::string name = std::string("solid_force_") + "xyz"[axis];
    const MeanId mean = ids.emplace_back(diagnostics.declare_mean(name));
    flow.mean_of_penalty.push_back(
        model.domain.grid.has_walls(axis) ? diagnostics.declare_mean("zero") : mean);
    diagnostics.statistics.push_back(
        {name, [mean, volume = volume_of_box(model.domain)](const Means& means) {
           return 0 - volume * means[mean];
         }});
  }
  const auto [loss, work, porosity] =
      diagnostics.declare_means("solid_dissipation", "solid_work", "porosity");
  ids.insert(ids.end(), {loss, work, porosity});
  (parameters.dimensions == 3 ? add_penalty_in<3> : add_penalty_in<2>)(velocity, solid, rate,
                                                                       target, ids, model);
  diagnostics.add_statistics({loss});
  if (target.loop) diagnostics.add_statistics({work});
  diagnostics.statistics.push_back(
      {"penalty_time", [rate](const Means& means) { return ratio_or_zero(1, rate.at(means)); }});
  diagnostics.add_statistics({porosity});

  AuditRules& rules = model.audit_rules;
  rules.budget.value().losses.push_back(loss);
  rules.budget.value().gains.push_back(work);
  rules.forecast = nullptr;
  if (const std::optional<Vector<double>>& held = model.equations.held_mean) {
    add_work_of_held_mean(*held, flow, model);
    model.equations.has_source = model.equations.has_source || held->squared() > 0;
  }
  if (model.equations.has_source) rules.only_loses_energy = false;
}

// The solid's drag stands for the driving force. They are equal in a steady state, and the ratio
// with the drag gets there sooner.
void add_permeability(const FlowParameters& parameters, Model& model) {
  const Equations& equations = model.equations;
  Diagnostics& diagnostics = model.diagnostics;
  const FlowMeans& flow = diagnostics.flow_means.value();
  bool has_mean_force = false;
  if (equations.forcing) {
    int axis = 0;
    for (options::Formula force : equations.forcing->prescribed.formulas) {
      const bool varies = force.uses("x") || force.uses("y") || force.uses("z");
      if (!model.domain.grid.has_walls(axis++) && (varies || force() != 0)) has_mean_force = true;
    }
  }
  if (flow.mean_of_penalty.empty() || !(equations.held_mean || has_mean_force)) return;
  const std::array mean_velocity{diagnostics.mean_named("mean_velocity_x"),
                                 diagnostics.mean_named("mean_velocity_y"),
                                 diagnostics.mean_named("mean_velocity_z")};
  diagnostics.statistics.push_back(
      {"permeability", [flow, mean_velocity, viscosity = parameters.viscosity](const Means& means) {
         const Vector<double> drag = -1.0 * flow.force_of_solid(means);
         const auto [x, y, z] = mean_velocity;
         return ratio_or_zero(viscosity * dot(drag, Vector<double>{means[x], means[y], means[z]}),
                              drag.squared());
       }});
}

}  // namespace whorl::solvers
