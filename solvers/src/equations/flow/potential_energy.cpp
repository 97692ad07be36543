// The potential energy of a stably stratified scalar s, and its place in the energy budget:
//
//     potential energy = |buoyancy|^2 <s^2> / (2 N^2),  with N^2 = buoyancy . mean_gradient > 0
#include <algorithm>

#include "solvers/src/equations/flow/flow.hpp"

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
double weight_of(const options::Settings& settings, const std::string& key, const Domain& domain) {
  const Vector<double> buoyancy = read_vector(settings, key + ".buoyancy", domain);
  return ratio_or_zero(buoyancy.squared(),
                       dot(buoyancy, read_vector(settings, key + ".mean_gradient", domain)));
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
    const double weight = weight_of(settings, key, model.domain);
    // The budget cannot account for what a reaction, a typed term, a medium, a solid or an eddy
    // diffusivity does to the variance. Such a scalar stays outside it, and its buoyancy work
    // counts as a gain.
    const std::optional<double> diffusivity = uniform_value(settings, key + ".diffusivity");
    const bool closes = diffusivity && !settings.has(key + ".reaction") &&
                        !settings.has("physics.les") && !model.equations.solid &&
                        !settings.has("physics.terms." + field.name);
    const double in_budget = closes ? weight : 0;
    const Vector<double> unbalanced =
        read_vector(settings, key + ".buoyancy", model.domain) +
        -in_budget * read_vector(settings, key + ".mean_gradient", model.domain);
    diagnostics.add_spectral_average(
        {potential, total, loss, unbalanced_work}, velocity,
        PotentialSums<D>{field.first - velocity.first, weight, in_budget, diffusivity.value_or(0),
                         unbalanced});
  }
}

}  // namespace

void add_potential_energy(const options::Settings& settings, Model& model) {
  model.audit_rules.flow_budget = model.audit_rules.budget.value();
  const std::vector<std::string> scalars = settings.names_in("physics.scalars");
  if (std::none_of(scalars.begin(), scalars.end(), [&](const std::string& name) {
        return weight_of(settings, "physics.scalars." + name, model.domain) > 0;
      }))
    return;

  (model.domain.dimensions() == 3 ? add_potential_energy_in<3>
                                  : add_potential_energy_in<2>)(settings, model);
}

}  // namespace whorl::solvers
