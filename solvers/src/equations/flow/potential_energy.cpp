// The potential energy of a stably stratified scalar s, and its place in the energy budget:
//
//     potential energy = |buoyancy|^2 <s^2> / (2 N^2),  with N^2 = buoyancy . mean_gradient > 0
//
// Between walls, a linear lift counts as a mean gradient, and s is the deviation from it.
#include <algorithm>

#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/flow/flow.hpp"
#include "solvers/src/equations/scalar/wall_convection.hpp"

namespace whorl::solvers {
namespace {

template <int D>
struct HalfSquare {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, Modes<T> modes, Values<double> sums) const {
    sums[0] += norm(modes.template vector<D>()) / 2;
  }
};

/// The potential energy is weight * variance / 2. It changes at the rate -weight * mean_gradient .
/// flux, which cancels the work of a buoyancy that is parallel to the mean gradient.
template <int D>
struct PotentialSums {
  int scalar;  ///< counted from the velocity's first component
  double weight;
  double weight_in_budget;
  double diffusivity;
  Vector<double> unbalanced_buoyancy;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> state, Values<double> sums) const {
    const Complex<T> s = unless_mean(k) * state[scalar];
    const Vector<Complex<T>> u = state.template vector<D>();
    const Vector<double> flux{overlap(u.x, s), overlap(u.y, s), overlap(u.z, s)};
    sums[0] += weight * norm(s) / 2;
    sums[1] += weight_in_budget * norm(s) / 2;
    sums[2] += weight_in_budget * diffusivity * k.squared() * norm(s);
    sums[3] += dot(unbalanced_buoyancy, flux);
  }
};

/// Returns |buoyancy|^2 / N^2 for a stably stratified scalar, and otherwise zero.
double weight_of(const Convection& convection) {
  if (one_norm(convection.scalar.lift.curvature) > 0) return 0;
  return ratio_or_zero(convection.buoyancy.squared(),
                       dot(convection.buoyancy, convection.gradient));
}

/// The budget of the variance is a sum over modes only if the couplings act on the modes. Otherwise
/// the potential energy is reported, but the budget keeps the buoyancy work in its place.
void report_potential_energy(const std::vector<Convection>& scalars, Model& model) {
  const MeanId potential = model.diagnostics.declare_mean("potential_energy");
  model.diagnostics.add_statistics({potential});
  for (const Convection& one : scalars) {
    model.diagnostics.derived_means.emplace_back(
        [potential, weight = weight_of(one), variance = measure_tail(one.scalar, model).variance](
            Means& means) { means.add(potential, weight * means[variance] / 2); });
  }
}

template <int D>
void add_potential_energy_in(const options::Settings& settings, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const auto [potential, total, loss, unbalanced_work] = diagnostics.declare_means(
      "potential_energy", "energy with the potential energy", "dissipation of the potential energy",
      "buoyancy work from outside the budget");
  diagnostics.add_statistics({potential});
  Budget& budget = model.audit_rules.budget.value();
  budget.energy = total;
  std::replace(budget.gains.begin(), budget.gains.end(),
               diagnostics.flow_means.value().buoyancy_work, unbalanced_work);
  budget.losses.push_back(loss);
  model.audit_rules.potential_loss = loss;

  const Field velocity = model.equations.fields.front();
  for (const Field& field : model.equations.fields) {
    const std::string key = "physics.scalars." + field.name;
    if (field.components == D) diagnostics.add_spectral_average({total}, field, HalfSquare<D>{});
    if (!settings.has(key + ".buoyancy")) continue;
    const Convection convection(settings, field, velocity, model.domain);
    const double weight = weight_of(convection);
    // The budget cannot account for what a reaction, a typed term, a medium, a solid or an eddy
    // diffusivity does to the variance. Such a scalar stays outside it, and its buoyancy work
    // counts as a gain.
    const std::optional<double> diffusivity = uniform_value(settings, key + ".diffusivity");
    const bool closes = diffusivity && !settings.has(key + ".reaction") &&
                        !settings.has("physics.les") && !model.equations.solid &&
                        !settings.has("physics.terms." + field.name);
    const double in_budget = closes ? weight : 0;
    const Vector<double> unbalanced = convection.buoyancy + -in_budget * convection.gradient;
    diagnostics.add_spectral_average(
        {potential, total, loss, unbalanced_work}, velocity,
        PotentialSums<D>{field.first - velocity.first, weight, in_budget, diffusivity.value_or(0),
                         unbalanced});
  }
}

}  // namespace

void add_potential_energy(const options::Settings& settings, Model& model) {
  model.audit_rules.flow_budget = model.audit_rules.budget.value();
  const std::vector<Field>& fields = model.equations.fields;
  std::vector<Convection> scalars;
  for (const ScalarMeans& ids : model.diagnostics.scalar_means) {
    const Convection convection(settings, fields[ids.field], fields.front(), model.domain);
    if (convection.buoyancy.squared() > 0) scalars.push_back(convection);
  }
  if (std::ranges::none_of(scalars, [](const Convection& one) { return weight_of(one) > 0; }))
    return;
  if (!std::ranges::all_of(scalars, &Convection::is_in_modes))
    return report_potential_energy(scalars, model);

  (model.domain.dimensions() == 3 ? add_potential_energy_in<3>
                                  : add_potential_energy_in<2>)(settings, model);
}

}  // namespace whorl::solvers
