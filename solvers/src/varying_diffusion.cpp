// Diffusion through a medium whose diffusivity varies in space.
#include "equations.hpp"
#include "gradient_flux.hpp"
#include "staggered_grid.hpp"

namespace whorl::solvers {
namespace {

/// A gradient that takes the Nyquist mode to k times itself, as on a staggered grid. Were it lost,
/// the flux could alternate from point to point, and so pass a thin barrier unhindered.
template <int D>
struct FullGradient {
  Vector<double> highest_below_nyquist;

  template <class T>
  WHORL_KERNEL Complex<T> factor(int axis, Wavevector<T> k) const {
    const bool is_nyquist = k[axis] > static_cast<T>(highest_below_nyquist[axis]);
    return {is_nyquist ? k[axis] : 0, is_nyquist ? 0 : k[axis]};
  }

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> s, Modes<T> out) const {
    WHORL_UNROLLED
    for (int axis = 0; axis < D; ++axis) out.set(axis, factor(axis, k) * s[0]);
  }
};

/// The divergence is minus the adjoint of that gradient.
template <int D>
struct Conduction {
  static constexpr int kProducts = D;
  GradientFlux<D, MediumTimes> flux;
  FullGradient<D> gradient;

  Conduction at(const Instant& instant) const { return {flux.at(instant), gradient}; }

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> in, Values<const T> media, Values<T> out) const {
    flux.at_point(in, media, out);
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> in, Modes<T> tendency) const {
    WHORL_UNROLLED
    for (int axis = 0; axis < D; ++axis)
      tendency.subtract(0, conjugated(gradient.factor(axis, k)) * in[axis]);
  }
};

/// The dissipation of the variance, and the flux down the mean gradient for each unit of it.
template <int D>
struct ConductionMeans {
  static constexpr int kProducts = 2;
  int diffusivity;
  Vector<double> mean_gradient;
  Vector<double> inverse_gradient{};

  ConductionMeans at(const Instant& instant) const {
    const Vector<double> scaled = instant.input_scale * mean_gradient;
    return {diffusivity, scaled, reciprocal(scaled)};
  }

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> in, Values<const T> media, Values<T> out) const {
    const Vector<T> slope = in.template vector<D>();
    out[0] = 2 * media[diffusivity] * slope.squared();
    out[1] = media[diffusivity] * dot(inverse_gradient.as<T>(), slope + mean_gradient.as<T>());
  }
};

template <int D>
void add_conduction(options::Settings& settings, const Field& scalar, Model& model) {
  const std::string& name = scalar.name;
  const std::string key = "physics.scalars." + name;
  const Domain& domain = model.domain;
  const int medium =
      model.add_medium(read_medium(settings, key + ".diffusivity", Medium::Sign::positive, domain));
  const Vector<double> mean = read_vector(settings, key + ".mean_gradient", domain);
  const FullGradient<D> full{below_nyquist(domain)};
  const Observable gradient = Observable::of("grad " + name, D, scalar, full);
  model.add_nonlinear_term(scalar, Conduction<D>{{{medium, 1}, model.input(gradient), mean}, full});
  model.nonlinear_terms.back().stiff_in = medium;
  if (!model.is_implicit())
    model.speeds.push_back(peak_loop(MediumTimes{medium, domain.diffusive_courant()}));

  model.surveys.push_back(Survey::of({gradient}, ConductionMeans<D>{medium, mean},
                                     {name + "_dissipation", name + "_effective_diffusivity"}));
  model.surveys.back().magnitude = [name, mean, k = domain.shell_width()](const Means& means) {
    return std::sqrt(k * k * means[name + "_variance"] + mean.squared());
  };
  model.surveys.back().degrees = {2, 0};
  if (mean.squared() > 0) model.add_statistics({name + "_effective_diffusivity"});
}

}  // namespace

void add_varying_diffusion(options::Settings& settings, const Field& scalar, Model& model) {
  constexpr std::array kByDimension{add_conduction<1>, add_conduction<2>, add_conduction<3>};
  kByDimension[model.domain.dimensions() - 1](settings, scalar, model);
}

}  // namespace whorl::solvers
