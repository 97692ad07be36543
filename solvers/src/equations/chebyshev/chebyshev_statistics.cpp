#include "solvers/src/equations/chebyshev/chebyshev_statistics.hpp"

#include "solvers/src/equations/chebyshev/chebyshev_sums.hpp"

namespace whorl::solvers {
namespace {

using MeanFormula = std::function<double(const Means&)>;

/// Declares a mean that follows from those declared before it.
MeanId derive_mean(const std::string& name, const MeanFormula& value, Model& model) {
  const MeanId mean = model.diagnostics.declare_mean(name);
  model.diagnostics.derived_means.emplace_back(
      [mean, value](Means& means) { means.add(mean, value(means)); });
  return mean;
}

MeanFormula multiple_of(MeanId mean, double factor) {
  return [=](const Means& means) { return factor * means[mean]; };
}

Vector<double> vector_in(const Means& means, const std::array<MeanId, 3>& components) {
  return {means[components[0]], means[components[1]], means[components[2]]};
}

const char* name_of_side(int side) { return side == 0 ? "lower" : "upper"; }

/// The force of the fluid on a unit area of each wall, along that wall.
struct WallStress {
  Vector<double> on(int side, const Means& means) const {
    const double factor = slips[side] ? 0 : side == 0 ? viscosity : -viscosity;
    return {0 + factor * means[gradients[0][side]], 0 + factor * means[gradients[1][side]], 0};
  }

  double viscosity;
  std::array<std::array<MeanId, 2>, 2> gradients;
  std::array<bool, 2> slips;
};

// The length is the distance from a wall with no slip to the middle, or else to the other wall.
void add_wall_stress_columns(const WallStress& stress, Model& model) {
  const ChebyshevAxis across = model.domain.chebyshev().value();
  std::vector<Statistic>& columns = model.diagnostics.statistics;
  for (int c = 0; c < across.axis; ++c) {
    for (const int side : {0, 1}) {
      columns.push_back(
          {(c == 0 ? "wall_stress_" : "wall_stress_y_") + std::string(name_of_side(side)),
           [=](const Means& means) { return stress.on(side, means)[c]; }});
    }
  }
  const auto holding = static_cast<double>(std::ranges::count(stress.slips, false));
  if (holding == 0) return;
  columns.push_back({"friction_reynolds", [=](const Means& means) {
                       const double sum = std::sqrt(stress.on(0, means).squared()) +
                                          std::sqrt(stress.on(1, means).squared());
                       return std::sqrt(sum / holding) * across.length / holding / stress.viscosity;
                     }});
}

/// The pressure gradient balances all the other forces on the mean.
void add_held_mean_columns(const ChannelFlow& flow, const WallStress& stress, Model& model) {
  const ChebyshevAxis across = model.domain.chebyshev().value();
  const Vector<double> held = model.equations.held_mean.value();
  const Vector<double> steady = flow.force + -2.0 * cross(flow.rotation, held);
  std::array<MeanId, 3> gradient{};
  for (int c = 0; c < across.axis; ++c) {
    const auto balance = [=](const Means& means) {
      return steady[c] - (stress.on(0, means)[c] + stress.on(1, means)[c]) / across.length;
    };
    gradient.at(c) = derive_mean(std::string("pressure_gradient_") + "xyz"[c], balance, model);
    model.diagnostics.add_statistics({gradient.at(c)});
  }
  const auto power = [=](const Means& means) {
    double sum = 0;
    for (int c = 0; c < across.axis; ++c) sum -= held[c] * means[gradient.at(c)];
    return sum;
  };
  const MeanId work = derive_mean("pressure_work", power, model);
  model.diagnostics.add_statistics({work});
  model.audit_rules.budget.value().gains.push_back(work);
}

void add_wall_work(const WallPair& walls, const WallStress& stress, Model& model) {
  const std::array<double, 3> at_rest{};
  if (walls[0].velocity == at_rest && walls[1].velocity == at_rest) return;
  const auto power = [=, length = model.domain.chebyshev().value().length](const Means& means) {
    double sum = 0;
    for (const int side : {0, 1}) {
      const auto [x, y, z] = walls.at(side).velocity;
      sum -= dot(Vector<double>{x, y, z}, stress.on(side, means));
    }
    return sum / length;
  };
  const MeanId work = derive_mean("wall_work", power, model);
  model.diagnostics.add_statistics({work});
  model.audit_rules.budget.value().gains.push_back(work);
}

// With no flow through the walls, the mean squares of the gradient and of the curl are equal.
void add_channel_statistics(const ChannelFlow& flow, const VelocitySums& sums, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const FlowMeans ids{
      derive_mean("energy", multiple_of(sums.square, 0.5), model),
      derive_mean("fluctuation energy", multiple_of(sums.square_without_mean, 0.5), model),
      derive_mean("enstrophy", multiple_of(sums.gradient_squared, 0.5), model),
      derive_mean("dissipation", multiple_of(sums.gradient_squared, flow.viscosity), model),
      diagnostics.declare_mean("buoyancy_work")};
  diagnostics.flow_means = ids;
  const MeanId injection = derive_mean(
      "injection",
      [force = flow.force, mean = sums.mean](const Means& means) {
        return dot(force, vector_in(means, mean));
      },
      model);
  diagnostics.add_statistics({ids.energy, ids.enstrophy, ids.dissipation, injection});
  diagnostics.add_statistic(SolverStatistic::budget_residual);
  diagnostics.statistics.push_back(
      {"divergence", [square = sums.divergence_squared](const Means& means) {
         return std::sqrt(means[square]);
       }});
  diagnostics.add_statistic(SolverStatistic::cfl);
  diagnostics.add_statistics({sums.mean.begin(), sums.mean.begin() + flow.velocity.components});
  diagnostics.spectra.push_back({flow.velocity, "energy", "", 0.5, true});
  AuditRules& rules = model.audit_rules;
  rules.budget = Budget{ids.energy, {ids.buoyancy_work, injection}, {ids.dissipation}};
  rules.settling = {"energy", "dissipation"};

  const WallPair& walls = flow.velocity.walls.at(model.domain.dimensions() - 1);
  const auto slips = [&](int side) {
    return walls.at(side).kind == WallCondition::Kind::free_slip;
  };
  const WallStress stress{flow.viscosity, sums.at_walls, {slips(0), slips(1)}};
  add_wall_stress_columns(stress, model);
  add_wall_work(walls, stress, model);
  if (model.equations.held_mean) add_held_mean_columns(flow, stress, model);
  rules.flow_budget = *rules.budget;
}

/// The columns are for a scalar that the walls hold at two different values. In a steady state, or
/// on average over time, they are all equal.
void add_nusselt_numbers(const ChannelScalar& scalar, const ScalarSums& sums, Model& model) {
  const ChebyshevAxis across = model.domain.chebyshev().value();
  const auto [lower, upper] = scalar.field.walls.at(across.axis);
  if (lower.kind != WallCondition::Kind::value || upper.kind != WallCondition::Kind::value ||
      lower.number == upper.number)
    return;
  const double slope = (upper.number - lower.number) / across.length;
  const double conduction = -scalar.diffusivity * slope;
  const auto add = [&](const std::string& suffix, double offset, MeanId mean, double unit) {
    model.diagnostics.statistics.push_back(
        {scalar.field.name + "_nusselt_" + suffix,
         [=](const Means& means) { return offset + means[mean] / unit; }});
  };
  for (const int side : {0, 1}) add(name_of_side(side), 0, sums.at_walls.at(side), slope);
  add("flux", 1, sums.flux.at(across.axis), conduction);
  add("thermal", 0, sums.gradient_squared, slope * slope);
  if (const double buoyancy = scalar.buoyancy[across.axis]; buoyancy != 0)
    add("viscous", 1, model.diagnostics.flow_means.value().dissipation, buoyancy * conduction);
}

void add_channel_scalar_statistics(const ChannelScalar& scalar, const ScalarSums& sums,
                                   std::size_t field, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const MeanId dissipation =
      derive_mean(scalar.field.name + "_dissipation",
                  multiple_of(sums.gradient_squared, 2 * scalar.diffusivity), model);
  diagnostics.scalar_means.push_back({field, sums.mean, sums.variance, dissipation});
  diagnostics.add_statistics(
      {sums.mean, sums.variance, dissipation, sums.at_walls[0], sums.at_walls[1]});
  if (!diagnostics.flow_means) return;
  diagnostics.add_statistics({sums.flux.begin(), sums.flux.begin() + model.domain.dimensions()});
  add_nusselt_numbers(scalar, sums, model);
  diagnostics.derived_means.emplace_back(
      [work = diagnostics.flow_means->buoyancy_work, buoyancy = scalar.buoyancy,
       flux = sums.flux](Means& means) { means.add(work, dot(buoyancy, vector_in(means, flux))); });
}

}  // namespace

void add_chebyshev_statistics(const std::optional<ChannelFlow>& flow,
                              const std::vector<ChannelScalar>& scalars, Model& model) {
  const ChebyshevSums sums = add_chebyshev_sums(model);
  if (flow) add_channel_statistics(*flow, sums.velocity.value(), model);
  for (std::size_t n = 0; n < scalars.size(); ++n)
    add_channel_scalar_statistics(scalars[n], sums.scalars[n], n + (flow ? 1 : 0), model);
  const auto is_buoyant = [](const ChannelScalar& scalar) { return scalar.buoyancy.squared() > 0; };
  if (std::ranges::any_of(scalars, is_buoyant))
    model.diagnostics.add_statistics({model.diagnostics.flow_means.value().buoyancy_work});
}

}  // namespace whorl::solvers
