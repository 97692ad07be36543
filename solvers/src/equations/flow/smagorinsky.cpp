// Large-eddy simulation (Smagorinsky 1963). An eddy viscosity nu_t models the scales that the grid
// does not resolve:
//
//     nu_t = (constant * width)^2 |S|
//     du/dt += div(2 nu_t S)
//     ds/dt += div(nu_t / prandtl (grad s + mean_gradient))  for each scalar s
#include "solvers/src/equations/flow/smagorinsky.hpp"

#include <numbers>

#include "solvers/src/deck/deck_block.hpp"
#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/flow/stress.hpp"
#include "solvers/src/equations/scalar/gradient_flux.hpp"
#include "solvers/src/equations/scalar/point_terms.hpp"

namespace whorl::solvers {
namespace {

/// A multiple of the eddy viscosity at one point: factor * constant^2 * width |S|.
template <int D>
struct EddyViscosity {
  int strain;  ///< the index of width * S among the inputs
  MeanId constant;
  double factor;

  EddyViscosity at(const PointContext& context) const {
    return {strain, constant, factor * std::pow(context.means[constant], 2)};
  }

  template <class T>
  WHORL_KERNEL T operator()(Values<const T> in, Values<const T> /*media*/ = {}) const {
    return static_cast<T>(factor) * strain_rate<D>(in.from(strain));
  }
};

/// -2 nu_t S
template <int D>
struct EddyStress {
  EddyViscosity<D> viscosity;  ///< divided by the width, since the input is width * S

  EddyStress at(const PointContext& context) const { return {viscosity.at(context)}; }

  template <class T>
  WHORL_KERNEL Stress<T> operator()(Values<const T> in) const {
    const T gain = -2 * viscosity(in);
    const Values<const T> s = in.from(viscosity.strain);
    if constexpr (D == 2) {
      return {gain * s[0], gain * s[1], -gain * s[0], 0, 0, 0};
    } else {
      return {gain * s[0], gain * s[1], gain * s[2],
              gain * s[3], gain * s[4], -gain * (s[0] + s[2])};
    }
  }
};

/// Adds the eddy flux of a gradient that is given as a medium.
template <int D>
struct EddyFluxOfLift {
  EddyViscosity<D> diffusivity;
  int gradient;

  EddyFluxOfLift at(const PointContext& context) const {
    return {diffusivity.at(context), gradient};
  }

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> in, Values<const T> media, Values<T> flux) const {
    flux[0] += diffusivity(in) * media[gradient];
  }
};

/// At a wall with a given gradient the flux is a series of sines. No eddy flux passes there, and
/// the wall's flux is the molecular one alone.
template <int D>
void add_eddy_diffusion(const options::Settings& settings, const Field& scalar,
                        EddyViscosity<D> diffusivity, Model& model) {
  const Domain& domain = model.domain;
  const Vector<double> gradient =
      read_vector(settings, "physics.scalars." + scalar.name + ".mean_gradient", domain) +
      scalar.lift.slope;
  const int input = model.input(Observable::of("grad " + scalar.name, D, scalar, Gradient<D>{}));
  NonlinearTerm term =
      NonlinearTerm::of(scalar, GradientFlux<D, EddyViscosity<D>>{diffusivity, input, gradient});
  for (int axis = 0; axis < D && domain.grid.has_walls(); ++axis) {
    term.parities.push_back(scalar.parity() *
                            (domain.grid.has_walls(axis) ? Parity::odd_along(axis) : Parity{}));
  }
  const int first = model.equations.add_term(term);
  for (int axis = 0; axis < D; ++axis) {
    if (scalar.lift.curvature[axis] == 0) continue;
    const Lift rise{0, 2 * scalar.lift.curvature[axis] * unit_vector(axis)};
    const int medium = model.equations.add_medium(medium_of(rise, scalar, domain));
    model.equations.add_to_products(first + axis, EddyFluxOfLift<D>{diffusivity, medium});
  }
}

template <int D>
struct StrainCubed {
  static constexpr int kProducts = 1;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> strain, Values<T> out) const {
    const T rate = strain_rate<D>(strain);
    out[0] = rate * rate * rate;
  }
};

template <int D>
PhysicalAverage fixed_constant_average(const Observable& strain, double width, double constant,
                                       const SmagorinskyMeans& ids, const Model& model) {
  PhysicalAverage average = PhysicalAverage::of({strain}, StrainCubed<D>{}, {ids.strain_cubed});
  average.conclude = [ids, constant](Means& means) { means.set(ids.constant, constant); };
  average.magnitude = [width, enstrophy = model.diagnostics.flow_means.value().enstrophy](
                          const Means& means) { return width * std::sqrt(means[enstrophy]); };
  average.degrees = {3};
  return average;
}

/// Returns half the shortest retained wavelength, as the geometric mean over the axes.
double filter_width(const Domain& domain) {
  double product = 1;
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.varies_along(axis)) continue;
    product *= std::numbers::pi * domain.inverse_cutoff()[axis];
    ++axes;
  }
  return std::pow(product, 1.0 / std::max(1, axes));
}

template <int D>
void add_eddy_viscosity_in(DeckBlock block, const Field& velocity, Model& model) {
  const auto kind = block.get<std::string>("kind", "");
  const double width = filter_width(model.domain);
  const Observable strain = Observable::of("width times strain", Strain<D>::kComponents, velocity,
                                           WidthTimesStrain<D>{width});
  Diagnostics& diagnostics = model.diagnostics;
  const SmagorinskyMeans ids{diagnostics.declare_mean("smagorinsky_constant"),
                             diagnostics.declare_mean("strain cubed")};
  const MeanId dissipation = diagnostics.declare_mean("subgrid_dissipation");
  PhysicalAverage average =
      kind == "dynamic"
          ? dynamic_average(velocity, width, ids, model)
          : fixed_constant_average<D>(strain, width, block.number("constant", 0.17), ids, model);
  average.conclude = [width, ids, dissipation, set_constant = average.conclude](Means& means) {
    set_constant(means);
    means.set(dissipation, std::pow(means[ids.constant], 2) * means[ids.strain_cubed] / width);
  };
  diagnostics.physical_averages.push_back(average);
  diagnostics.add_statistics({dissipation, ids.constant});
  model.audit_rules.budget->losses.push_back(dissipation);
  model.audit_rules.budget->lags = kind == "dynamic";
  audit_as_large_eddies(velocity, model);
  model.audit_rules.bounds = nullptr;  // a filtered scalar overshoots
  model.audit_rules.forecast = nullptr;

  const int input = model.input(strain);
  add_stress<D>(velocity, EddyStress<D>{{input, ids.constant, 1}}, model);
  const double prandtl = block.number("prandtl", 0.6);
  for (const std::string& name : block.settings().names_in("physics.scalars")) {
    const Field scalar = model.diagnostics.observable(name).source;
    audit_as_large_eddies(scalar, model);
    add_eddy_diffusion<D>(block.settings(), scalar, {input, ids.constant, width / prandtl}, model);
  }
  model.timestep_rules.speeds.push_back(peak_loop(EddyViscosity<D>{
      input, ids.constant, width * model.domain.diffusive_courant() / std::min(1.0, prandtl)}));
  block.finish(kind);
}

}  // namespace

options::OptionTable les_options() {
  return {{.key = "physics.les",
           .type = options::Type::block,
           .help = "Turns on large-eddy simulation. The eddy viscosity (C width)^2 |S| models the "
                   "scales that the grid does not resolve. |S| is the strain rate sqrt(2 S_ij "
                   "S_ij), and the filter width is pi over the highest retained wavenumber."},
          {.key = "physics.les.kind",
           .type = options::Type::word,
           .words = {"smagorinsky", "dynamic"},
           .required = true,
           .help = "How the constant C of the eddy viscosity is chosen. smagorinsky uses the fixed "
                   "value physics.les.constant. dynamic fits one value for the whole box at each "
                   "step, by Germano's identity."},
          {.key = "physics.les.constant",
           .bounds = options::kNotNegative,
           .help = "For kind smagorinsky, the constant C in the eddy viscosity (C width)^2 |S|. "
                   "The default is 0.17."},
          {.key = "physics.les.prandtl",
           .bounds = options::kPositive,
           .help = "The turbulent Prandtl number: the eddy viscosity divided by the eddy "
                   "diffusivity of the scalars. The default is 0.6."}};
}

void add_eddy_viscosity(options::Settings& settings, const Field& velocity, Model& model) {
  if (!settings.has("physics.les")) return;
  (velocity.components == 3 ? add_eddy_viscosity_in<3>
                            : add_eddy_viscosity_in<2>)({settings, "physics.les"}, velocity, model);
}

}  // namespace whorl::solvers
