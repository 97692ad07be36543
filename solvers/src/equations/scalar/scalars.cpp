// A scalar s with a uniform mean gradient, and its effect on a flow u:
//
//     ds/dt + u.grad s = div(diffusivity grad s) - u.mean_gradient + reaction
//     du/dt += buoyancy s
//
// The files wall_*.cpp add what walls and their boundary values need.
#include "solvers/src/equations/scalar/scalars.hpp"

#include <fmt/format.h>

#include <cmath>

#include "options/src/expression/formula.hpp"
#include "solvers/src/equations/common/between_walls.hpp"
#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/scalar/bounds.hpp"
#include "solvers/src/equations/scalar/reactions.hpp"
#include "solvers/src/equations/scalar/solid_scalars.hpp"
#include "solvers/src/equations/scalar/varying_diffusion.hpp"
#include "solvers/src/equations/scalar/wall_convection.hpp"
#include "solvers/src/equations/scalar/wall_diffusion.hpp"
#include "solvers/src/equations/scalar/wall_media.hpp"

namespace whorl::solvers {
namespace {

/// -div(u s)
template <int D>
struct Transport {
  static constexpr int kProducts = D;
  int velocity;
  int scalar;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> inputs, Values<T> flux) const {
    const T s = inputs[scalar];
    flux[0] = inputs[velocity] * s;
    flux[1] = inputs[velocity + 1] * s;
    if constexpr (D == 3) flux[2] = inputs[velocity + 2] * s;
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> flux, Modes<T> tendency) const {
    tendency.subtract(0, times_i(dot(k, flux.template vector<D>())));
  }
};

/// -(div(u s) + u.grad s) / 2, which conserves the variance even with aliasing.
template <int D>
struct SkewTransport {
  static constexpr int kProducts = D + 1;
  Transport<D> transport;
  int gradient;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> inputs, Values<T> out) const {
    const auto along = [&](int axis) {
      return inputs[transport.velocity + axis] * inputs[gradient + axis];
    };
    transport.at_point(inputs, out);
    out[D] = along(0) + along(1) + (D == 3 ? along(D - 1) : 0);
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> in, Modes<T> tendency) const {
    tendency.subtract(0, unless_mean(k) / 2 * (times_i(dot(k, in.template vector<D>())) + in[D]));
  }
};

/// -u.mean_gradient
template <int D>
struct MeanGradient {
  Vector<double> gradient;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, Modes<T> u, Modes<T> tendency) const {
    tendency.subtract(0, dot(gradient.as<T>(), u.template vector<D>()));
  }
};

/// buoyancy * s. The mean of s is in hydrostatic balance, and exerts no force.
template <int D>
struct Buoyancy {
  Vector<double> direction;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> s, Modes<T> tendency) const {
    const Vector<T> b = unless_mean(k) * direction.as<T>();
    tendency.template add<D>({b.x * s[0], b.y * s[0], b.z * s[0]});
  }
};

/// The acceleration by the buoyancy at a point, for a peak_loop(). The mean of even modes is in
/// hydrostatic balance, and does not count.
struct BuoyantAcceleration {
  int input;
  double factor;
  MeanId mean;
  bool is_even;
  double offset;  ///< the mean of the lift; at() turns it into that of even modes

  BuoyantAcceleration at(const PointContext& context) const {
    return {input, factor, mean, is_even, is_even ? context.means[mean] - offset : 0};
  }

  template <class T>
  WHORL_KERNEL T operator()(Values<const T> inputs) const {
    return static_cast<T>(factor) * std::abs(inputs[input] - static_cast<T>(offset));
  }
};

/// Sums the mean, the variance, and the dissipation of the variance.
struct VarianceBudget {
  double diffusivity;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> s, Values<double> sums) const {
    const Complex<T> mode = s[0];
    const double loss = 2 * diffusivity * k.squared() * norm(mode);
    sums[0] += (1 - unless_mean(k)) * mode.re;
    sums[1] += unless_mean(k) * norm(mode);
    sums[2] += loss;
  }
};

/// Sums the turbulent flux <u s> along each axis, and the work of the buoyancy. The means of u and
/// s do not count.
template <int D>
struct Flux {
  int scalar;  ///< counted from the velocity's first component
  Vector<double> buoyancy;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> state, Values<double> sums) const {
    const Complex<T> s = unless_mean(k) * state[scalar];
    const Vector<Complex<T>> u = state.template vector<D>();
    const Vector<double> flux{overlap(u.x, s), overlap(u.y, s), overlap(u.z, s)};
    sums[0] += flux.x;
    sums[1] += flux.y;
    sums[2] += flux.z;
    sums[3] += dot(buoyancy, flux);
  }
};

void audit_scalar(const options::Settings& settings, const Field& scalar, bool in_a_flow,
                  Model& model) {
  using Error = ResolutionAudit::Error;
  const std::string key = "physics.scalars." + scalar.name;
  const std::optional<double> diffusivity = uniform_value(settings, key + ".diffusivity");
  const double imposed_variance =
      read_vector(settings, key + ".mean_gradient", model.domain).squared() /
          std::pow(model.domain.shell_width(), 2) +
      scalar.lift.variance(model.domain.length);
  ResolutionAudit& audit = audit_resolution(scalar, model);
  audit.remedy = "raise its diffusivity or grid.points";
  audit.sources = [imposed_variance](const Means& /*means*/) { return imposed_variance; };
  if (in_a_flow) {
    audit.largest_share = 0.25;  // a cascade fills the tail even when it is resolved
  } else if (axis_unmet_by_lift(scalar.walls) || (diffusivity == 0 && model.equations.aliased)) {
    // The modes jump at the walls that the lift misses, or else nothing joins the points.
    audit.error = Error::none_between_points;
  } else if (!diffusivity) {
    // The gradient jumps wherever the medium does. Only a reaction can sharpen it elsewhere.
    judge_by_variance(settings.has(key + ".reaction") ? 0.003 : 0.02, audit);
  } else if (!settings.has(key + ".reaction")) {
    audit.error = Error::none_between_modes;
  }
}

template <int D>
void add_to_flow(const options::Settings& settings, const Field& scalar, const Field& flow,
                 Model& model) {
  const std::string& name = scalar.name;
  const Transport<D> transport{model.input(flow.name), model.input(name)};
  if (model.equations.aliased) {
    const int gradient = model.input(Observable::of("grad " + name, D, scalar, Gradient<D>{}));
    model.equations.add_nonlinear_term(scalar, SkewTransport<D>{transport, gradient});
  } else {
    model.equations.add_nonlinear_term(scalar, transport);
  }

  const Convection convection(settings, scalar, flow, model.domain);
  const Vector<double> gradient = convection.in_modes(convection.gradient);
  const Vector<double> buoyancy = convection.buoyancy;
  if (gradient.squared() > 0) model.equations.add_coupling(flow, scalar, MeanGradient<D>{gradient});
  if (buoyancy.squared() > 0) {
    if (const Vector<double> in_modes = convection.in_modes(buoyancy); in_modes.squared() > 0)
      model.equations.add_coupling(scalar, flow, Buoyancy<D>{in_modes});
    add_source_of_flow(scalar, std::sqrt(buoyancy.squared()), model);
    const double cells = std::sqrt(buoyancy.squared() * model.domain.inverse_spacing().squared());
    model.timestep_rules.accelerations.push_back(peak_loop(
        BuoyantAcceleration{transport.scalar, cells, model.diagnostics.scalar_means.back().mean,
                            scalar.parity().is_even(), scalar.lift.mean(model.domain.length)}));
    model.timestep_rules.wave_frequency =
        std::hypot(model.timestep_rules.wave_frequency,
                   std::pow(buoyancy.squared() * convection.steepest_squared(), 0.25));
    model.equations.has_source = model.equations.has_source || convection.is_unstable();
    model.audit_rules.only_loses_energy = false;
  }

  Diagnostics& diagnostics = model.diagnostics;
  const auto [x, y, z] =
      diagnostics.declare_means(name + "_flux_x", name + "_flux_y", name + "_flux_z");
  std::vector<MeanId> fluxes{x, y, z, diagnostics.flow_means.value().buoyancy_work};
  std::vector<MeanId> sums = fluxes;
  for (int axis = 0; axis < D; ++axis) {
    if (flow.parity(axis) != scalar.parity())
      sums[axis] = diagnostics.declare_mean("sum over modes of different parities");
  }
  diagnostics.add_spectral_average(
      sums, flow, Flux<D>{scalar.first - flow.first, convection.in_modes(buoyancy)});
  couple_between_walls(convection, fluxes, model);
  fluxes.resize(D);
  diagnostics.add_statistics(fluxes);
}

}  // namespace

options::OptionTable scalar_options(bool in_a_flow) {
  const std::string key = "physics.scalars.*.";
  options::OptionTable table = medium_options(key + "diffusivity",
                                              "The diffusivity D in the term div(D grad s) of the "
                                              "scalar s of this name, in length^2 / time.");
  append(table,
         {{.key = key + "reaction",
           .type = options::Type::formula,
           .help = "A source term that is added to ds/dt of this scalar s. It is a formula in the "
                   "scalars' names, x, y, z and t.",
           .variables = "*"},
          {.key = key + "mean_gradient",
           .list = {1, 3},
           .help = "A uniform gradient G of this scalar. The total scalar is G . x + s, where the "
                   "field s is periodic. In a flow it adds -u . G to ds/dt. In a medium, or with "
                   "no flow, the run reports the effective diffusivity along G. It must be zero "
                   "across walls, where 'boundaries' imposes a gradient."}});
  if (in_a_flow) {
    table.push_back({.key = key + "buoyancy",
                     .list = {2, 3},
                     .help = "The acceleration vector B of the flow per unit of this scalar s, "
                             "which adds B s to du/dt (the Boussinesq approximation). With a mean "
                             "gradient G, the buoyancy frequency is given by N^2 = B . G."});
  }
  return table;
}

void add_source_of_flow(const Field& scalar, double buoyancy, Model& model) {
  const double factor = buoyancy / model.domain.shell_width();
  auto& sources = model.audit_rules.resolution.front().sources;
  const MeanId mean_square = measure_tail(scalar, model).mean_square;
  sources = [mean_square, factor, others = sources](const Means& means) {
    return factor * std::sqrt(means[mean_square]) + (others ? others(means) : 0);
  };
}

void add_bounds(const options::Settings& settings, std::vector<ScalarEquation> scalars,
                Model& model) {
  for (ScalarEquation& scalar : scalars) {
    const std::string key = "physics.scalars." + scalar.name + ".mean_gradient";
    scalar.has_source = read_vector(settings, key, model.domain).squared() > 0 ||
                        settings.has("physics.terms." + scalar.name);
    const Field field = model.diagnostics.observable(scalar.name).source;
    scalar.has_source = scalar.has_source || has_imposed_gradient(field);
    for (const auto& walls : field.walls) {
      for (const WallCondition& wall : walls) {
        if (wall.kind == WallCondition::Kind::value) scalar.boundary_values.push_back(wall.number);
      }
    }
  }
  if (!model.equations.nonlinear_terms.empty())
    model.audit_rules.bounds = maximum_principle(scalars, model.domain);
}

void check_scalar_keys(const options::Settings& settings, const std::string& name,
                       const Domain& domain) {
  const std::string key = "physics.scalars." + name;
  if (options::Formula::reserves(name) || name == "from" || name == "velocity")
    settings.fail(key, fmt::format("'{}' is reserved; give the scalar another name", name));
  require_along_walls(
      settings, key + ".mean_gradient",
      fmt::format("give the values or the gradients there under 'boundaries.{}'", name), domain);
}

void add_scalars(options::Settings& settings, const std::optional<Field>& flow, Model& model,
                 const std::optional<Solid>& solid) {
  if (solid) resolve_solid_scalars(settings);
  for (const std::string& name : settings.names_in("physics.scalars")) {
    const std::string key = "physics.scalars." + name;
    check_scalar_keys(settings, name, model.domain);
    const std::optional<double> uniform = uniform_value(settings, key + ".diffusivity");
    const bool varies = !uniform || (!flow && settings.has(key + ".mean_gradient")) ||
                        (*uniform > 0 && *uniform < HUGE_VAL && is_insulated(settings, name));
    const double diffusivity = varies ? 0 : *uniform;
    if (uniform) settings.set({key + ".diffusivity", {*uniform}});
    if (!(diffusivity >= 0 && diffusivity < HUGE_VAL))
      settings.fail(
          key + ".diffusivity",
          fmt::format("'{}.diffusivity' must be a number from 0 up, not {:g}", key, diffusivity));
    const Field scalar = model.add_field(name, 1);
    model.equations.add_linear_operator(scalar, Laplacian{diffusivity});
    const auto [mean, variance, dissipation] =
        model.diagnostics.declare_means(name + "_mean", name + "_variance", name + "_dissipation");
    const ScalarMeans ids{model.equations.fields.size() - 1, mean, variance, dissipation};
    model.diagnostics.scalar_means.push_back(ids);
    model.diagnostics.add_statistics({mean, variance, dissipation});
    model.diagnostics.add_spectral_average({mean, variance, dissipation}, scalar,
                                           VarianceBudget{diffusivity});
    correct_for_walls(scalar, {mean}, variance, model);
    if (!varies) diffuse_boundary_values(settings, scalar, diffusivity, ids, model);
    audit_scalar(settings, scalar, flow.has_value(), model);
    model.diagnostics.spectra.push_back({scalar, name + "_variance", name + "_", 1, false});
    model.diagnostics.distributions.push_back({name, model.diagnostics.observables.back(), {0, 1}});
    if (flow)
      (flow->components == 3 ? add_to_flow<3> : add_to_flow<2>)(settings, scalar, *flow, model);
    if (solid) add_solid_to_scalar(settings, scalar, *solid, model);
    if (varies) add_varying_diffusion(settings, scalar, ids, solid, model);
  }
  const std::vector<ScalarEquation> all = add_reactions(settings, solid, model);
  // Within a solid, a scalar overshoots or takes other values.
  if (!solid) add_bounds(settings, all, model);
}

}  // namespace whorl::solvers
