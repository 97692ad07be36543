// density dv/dt = div stress and d(stress)/dt = lambda (div v) I + mu (grad v + its transpose), in
// a medium with lambda + 2 mu = density p_speed^2 and mu = density s_speed^2. In 2D it is plane
// strain.
#include "elastic.hpp"

namespace whorl::solvers {
namespace {

/// div stress, each dv_i/dx_i, and dv_i/dx_j + dv_j/dx_i for each shear.
template <int D>
struct ElasticDerivatives {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> state, Modes<T> out) const {
    const Vector<Complex<T>> v = times_i(state.template vector<D>());
    const Vector<Complex<T>> normal = times_i(state.from(D).template vector<D>());
    const auto [xy, xz, yz] = times_i(state.from(2 * D).template vector<kShears<D>>());
    out.set(0, k.x * normal.x + k.y * xy + k.z * xz);
    out.set(1, k.x * xy + k.y * normal.y + k.z * yz);
    out.set(D, k.x * v.x);
    out.set(D + 1, k.y * v.y);
    out.set(2 * D, k.y * v.x + k.x * v.y);
    if constexpr (D == 3) {
      out.set(2, k.x * xz + k.y * yz + k.z * normal.z);
      out.set(D + 2, k.z * v.z);
      out.set(2 * D + 1, k.z * v.x + k.x * v.z);
      out.set(2 * D + 2, k.z * v.y + k.y * v.z);
    }
  }
};

template <int D>
struct Hooke {
  static constexpr int kProducts = kElasticComponents<D>;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> in, Values<const T> rock, Values<T> out) const {
    const T mu = rock[kDensity] * rock[kSSpeed] * rock[kSSpeed];
    const T lambda = rock[kDensity] * rock[kPSpeed] * rock[kPSpeed] - 2 * mu;
    const Vector<T> stretch = in.from(D).template vector<D>();
    const T swell = lambda * (stretch.x + stretch.y + stretch.z);
    out.template set<D>(1 / rock[kDensity] * in.template vector<D>());
    out.from(D).template set<D>(Vector<T>{swell, swell, swell} + 2 * mu * stretch);
    out.from(2 * D).template set<kShears<D>>(mu * in.from(2 * D).template vector<kShears<D>>());
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> /*k*/, Modes<T> rates, Modes<T> tendency) const {
    WHORL_UNROLLED
    for (int c = 0; c < kProducts; ++c) tendency.add(c, rates[c]);
  }
};

/// The kinetic energy, and the whole. A fluid, with no s_speed, stores none in shear.
template <int D>
struct ElasticEnergy {
  static constexpr int kProducts = 2;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> state, Values<const T> rock, Values<T> out) const {
    const T mu = rock[kDensity] * rock[kSSpeed] * rock[kSSpeed];
    const T bulk = rock[kDensity] * rock[kPSpeed] * rock[kPSpeed] - (2 - T{2} / D) * mu;
    const Vector<T> normal = state.from(D).template vector<D>();
    const T mean = (normal.x + normal.y + normal.z) / D;
    const T shear = (normal + Vector<T>{-mean, -mean, D == 3 ? -mean : 0}).squared() +
                    2 * state.from(2 * D).template vector<kShears<D>>().squared();
    out[0] = rock[kDensity] * state.template vector<D>().squared() / 2;
    out[1] = out[0] + mean * mean / (2 * bulk) + (mu > 0 ? shear / (4 * mu) : 0);
  }
};

/// Of all components together, whatever their units.
template <int D>
struct StateSquared {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, Modes<T> state, Values<double> sums) const {
    WHORL_UNROLLED
    for (int c = 0; c < kElasticComponents<D>; ++c) sums[0] += norm(state[c]);
  }
};

/// A spectral derivative joins all points, so the stiffest rock can push on the lightest.
struct FastestWave {
  double factor;

  FastestWave at(const Instant& instant) const {
    return {factor / std::sqrt(instant.lowest_of_media[kDensity])};
  }

  template <class T>
  WHORL_KERNEL T operator()(Values<const T> /*in*/, Values<const T> rock) const {
    return static_cast<T>(factor) * std::sqrt(rock[kDensity]) * rock[kPSpeed];
  }
};

template <int D>
void add_waves(options::Settings& settings, Model& model) {
  const Domain& domain = model.domain;
  model.add_medium(read_medium(settings, "physics.density", Medium::Sign::positive, domain));
  model.add_medium(read_medium(settings, "physics.p_speed", Medium::Sign::positive, domain));
  Medium s_speed = read_medium(settings, "physics.s_speed", Medium::Sign::not_negative, domain);
  s_speed.ceiling = {kPSpeed, D == 3 ? std::sqrt(0.75) : 1,
                     D == 3 ? "below 0.866 times p_speed" : "below p_speed"};
  model.add_medium(s_speed);

  const Field velocity = model.add_field("velocity", D);
  model.add_field("normal_stress", D);
  model.add_field("shear_stress", kShears<D>);
  model.surveys.push_back(
      Survey::of(model.observables, ElasticEnergy<D>{}, {"kinetic_energy", "energy"}));
  model.add_means({"mean square"}, velocity, StateSquared<D>{});
  model.surveys.back().magnitude = [](const Means& means) {
    return std::sqrt(means["mean square"]);
  };
  model.surveys.back().degrees = {2, 2};
  model.add_statistics({"energy", "kinetic_energy", "cfl"});

  model.input(
      Observable::of("derivatives", kElasticComponents<D>, velocity, ElasticDerivatives<D>{}));
  model.add_nonlinear_term(velocity, Hooke<D>{});
  model.carries_waves = true;
  model.speeds.push_back(peak_loop(FastestWave{std::sqrt(domain.inverse_spacing().squared())}));
  model.observables.push_back(
      Observable::of("vorticity", Curl<D>::kComponents, velocity, Curl<D>{}));
  model.spectra.push_back({velocity, "velocity_squared", "", 1, true});
}

void build_waves(options::Settings& settings, Model& model) {
  if (model.domain.dimensions() == 1)
    settings.fail("grid.points", "elastic_waves needs two or three entries in 'grid.points'");
  (model.domain.dimensions() == 3 ? add_waves<3> : add_waves<2>)(settings, model);
  add_seismic_setup(settings, model);
}

}  // namespace

Equations elastic_waves() {
  options::OptionTable table = medium_options("physics.density", "Of the medium.", "1");
  append(table, medium_options("physics.p_speed", "The speed of pressure waves."));
  append(table, medium_options("physics.s_speed", "The speed of shear waves; zero in a fluid."));
  append(table, seismic_options());
  return {"elastic_waves", table, build_waves,
          [](const options::Settings&) { return Products::with_media; }};
}

}  // namespace whorl::solvers
