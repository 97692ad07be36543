// Linear elastic waves in an isotropic medium, in 3D or in plane strain:
//
//     density dv/dt = div stress
//     d(stress)/dt = lambda (div v) I + mu (grad v + (grad v)^T)
//
// with lambda + 2 mu = density p_speed^2 and mu = density s_speed^2.
#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/elastic/elastic_interfaces.hpp"
#include "solvers/src/equations/elastic/elastic_media.hpp"
#include "solvers/src/equations/elastic/seismic_setup.hpp"

namespace whorl::solvers {
namespace {

/// Shifts the state to the staggered grid.
template <int D>
struct StaggeredState {
  ElasticGrid<D> grid;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> state, Modes<T> out) const {
    grid.for_each_shift(k, [&](int c, Complex<T> shift) { out.set(c, shift * state[c]); });
  }
};

template <int D>
struct ElasticDerivatives {
  ElasticGrid<D> grid;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> state, Modes<T> out) const {
    Complex<T> staggered[kElasticComponents<D>];
    grid.for_each_shift(k, [&](int c, Complex<T> shift) { staggered[c] = shift * state[c]; });
    grid.differentiate(k, staggered, out);
  }
};

/// Forms the rates of change on the staggered grid, and shifts them back to the grid points.
template <int D>
struct ElasticTerm {
  static constexpr int kProducts = kElasticComponents<D>;
  ElasticGrid<D> grid;
  ElasticRates<D> rates;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> in, Values<const T> media, Values<T> out) const {
    rates(in, media, out);
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> products, Modes<T> tendency) const {
    grid.for_each_shift(
        k, [&](int c, Complex<T> shift) { tendency.add(c, conjugated(shift) * products[c]); });
  }
};

/// The kinetic and the total energy density on the staggered grid. A fluid stores no energy in
/// shear.
template <int D>
struct ElasticEnergy {
  static constexpr int kProducts = 2;
  ElasticMediumIndices indices;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> state, Values<const T> media, Values<T> out) const {
    // Dividing first keeps the square of a stress within range.
    const auto energy = [](T value, T modulus) {
      return modulus > 0 ? value / (2 * (modulus > 0 ? modulus : 1)) * value : 0;
    };
    const T mu = media[indices.mu];
    const Vector<T> normal = state.from(D).template vector<D>();
    const T mean = (normal.x + normal.y + normal.z) / D;
    T kinetic = 0;
    T potential = energy(mean, media[indices.p_modulus] - (2 - T{2} / D) * mu);
    WHORL_UNROLLED
    for (int a = 0; a < D; ++a) {
      kinetic += energy(state[a], media[indices.inverse_density[a]]);
      potential += energy(normal[a] - mean, 2 * mu);
    }
    WHORL_UNROLLED
    for (int s = 0; s < kShears<D>; ++s)
      potential += energy(state[2 * D + s], media[indices.shear_mu[s]]);
    out[0] = kinetic;
    out[1] = kinetic + potential;
  }
};

/// Sums the squares of all components, whatever their units, as a scale for single precision.
template <int D>
struct StateSquared {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, Modes<T> state, Values<double> sums) const {
    WHORL_UNROLLED
    for (int c = 0; c < kElasticComponents<D>; ++c) sums[0] += norm(state[c]);
  }
};

/// The curl at the grid points, where the derivative of a Nyquist mode is zero.
template <int D>
struct ElasticCurl {
  ElasticGrid<D> grid;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> velocity, Modes<T> out) const {
    const auto along = [&](int a) { return grid.axes[a].is_nyquist(k[a]) ? 0 : k[a]; };
    Curl<D>{}(Wavevector<T>{along(0), along(1), D == 3 ? along(D - 1) : 0}, velocity, out);
  }
};

/// Expresses the bound on the frequency as a CFL speed, in cells per unit time.
struct FastestWave {
  double factor;

  FastestWave at(const PointContext& context) const { return {factor * context.highest_frequency}; }

  template <class T>
  WHORL_KERNEL T operator()(Values<const T> /*in*/) const {
    return static_cast<T>(factor);
  }
};

/// Waves have kinks where their medium jumps, so the audit looks at the variance and not at the
/// gradient. One kind of stress may also be no larger than the error of the other.
void audit_waves(const Field& velocity, const Field& normal, const Field& shear, Model& model) {
  const auto audit_field = [&](const Field& field) {
    ResolutionAudit& audit = audit_resolution(field, model);
    judge_by_variance(0.08, audit);
    audit.negligible_tail = 0.03;
    audit.remedy = "raise grid.points, or use longer waves";
    return &audit;
  };
  audit_field(velocity);
  const MeanId normal_squared = measure_tail(normal, model).mean_square;
  const MeanId shear_squared = measure_tail(shear, model).mean_square;
  for (const Field& stress : {normal, shear}) {
    audit_field(stress)->sources = [normal_squared, shear_squared](const Means& means) {
      return means[normal_squared] + means[shear_squared];
    };
  }
}

template <int D>
void add_waves(options::Settings& settings, Model& model) {
  const Domain& domain = model.domain;
  const ElasticMedium medium = read_elastic_medium(settings, domain);
  const ElasticMediumIndices indices = add_staggered_media(medium, model);
  const auto grid = ElasticGrid<D>::of(domain);

  const Field velocity = model.add_field("velocity", D);
  const Field normal = model.add_field("normal_stress", D);
  const Field shear = model.add_field("shear_stress", kShears<D>);
  const Observable staggered =
      Observable::of("staggered state", kElasticComponents<D>, velocity, StaggeredState<D>{grid});
  Diagnostics& diagnostics = model.diagnostics;
  const auto [kinetic_energy, energy] = diagnostics.declare_means("kinetic_energy", "energy");
  const MeanId mean_square = diagnostics.declare_mean("mean square");
  diagnostics.add_spectral_average({mean_square}, velocity, StateSquared<D>{});
  PhysicalAverage energies =
      PhysicalAverage::of({staggered}, ElasticEnergy<D>{indices}, {kinetic_energy, energy});
  energies.magnitude = [mean_square](const Means& means) { return std::sqrt(means[mean_square]); };
  energies.degrees = {2, 2};
  diagnostics.physical_averages.push_back(energies);
  diagnostics.add_statistics({energy, kinetic_energy});
  diagnostics.add_statistic(SolverStatistic::cfl);

  model.input(
      Observable::of("derivatives", kElasticComponents<D>, velocity, ElasticDerivatives<D>{grid}));
  model.equations.add_nonlinear_term(velocity, ElasticTerm<D>{grid, {indices}});
  model.timestep_rules.carries_waves = true;
  model.timestep_rules.speeds.push_back(
      peak_loop(FastestWave{ratio_or_zero(1, domain.frequency_per_courant())}));
  model.diagnostics.observables.push_back(
      Observable::of("vorticity", Curl<D>::kComponents, velocity, ElasticCurl<D>{grid})
          .defined_as("curl(velocity)"));
  model.diagnostics.spectra.push_back({velocity, "velocity_squared", "", 1, true});
  add_seismic_setup(settings, medium, staggered, model);
  add_interfaces(medium, indices, staggered, model);
  audit_waves(velocity, normal, shear, model);

  const auto varies = [](const Medium& one) { return one.varies_along != std::array<bool, 3>{}; };
  if (!model.equations.aliased && (varies(medium.p_modulus) || varies(medium.shear_modulus)))
    model.warnings.emplace_back("'grid.dealias' blurs any jump in the medium; leave it out");
}

void build_waves(options::Settings& settings, Model& model) {
  require_dimensions(2, 3, settings, model.domain);
  require_no_walls(settings, "grid.basis", "the staggered grid of elastic_waves", model.domain);
  (model.domain.dimensions() == 3 ? add_waves<3> : add_waves<2>)(settings, model);
}

}  // namespace

ModelDefinition elastic_waves() {
  options::OptionTable table =
      medium_options("physics.density", "The mass density rho in rho dv/dt = div(stress).", "1");
  append(table, medium_options("physics.p_speed",
                               "The speed of pressure (P) waves, sqrt((lambda + 2 mu) / rho)."));
  append(table,
         medium_options("physics.s_speed",
                        "The speed of shear (S) waves, sqrt(mu / rho), which is zero in a fluid."));
  append(table, seismic_options());
  return {"elastic_waves", table, build_waves,
          [](const options::Settings&) { return Products::with_media; }};
}

}  // namespace whorl::solvers
