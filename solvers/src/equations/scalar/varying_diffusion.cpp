// Diffusion through a medium, whose diffusivity varies in space:
//
//     ds/dt += div(diffusivity (grad s + mean_gradient))
#include "solvers/src/equations/scalar/varying_diffusion.hpp"

#include <fmt/format.h>

#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/scalar/finite_volumes.hpp"
#include "solvers/src/equations/scalar/gradient_flux.hpp"
#include "solvers/src/equations/scalar/solid_scalars.hpp"
#include "solvers/src/model/derived_media.hpp"
#include "solvers/src/model/staggered_grid.hpp"

namespace whorl::solvers {
namespace {

/// A gradient that multiplies the Nyquist mode by k, as on a staggered grid. If that mode were
/// dropped, the flux could alternate from point to point, and so pass a thin barrier unhindered.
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

/// The diffusion term. Its divergence is minus the adjoint of FullGradient, which makes it
/// symmetric.
template <int D>
struct Conduction {
  static constexpr int kProducts = D;
  GradientFlux<D, MediumTimes> flux;
  FullGradient<D> gradient;

  Conduction at(const PointContext& context) const { return {flux.at(context), gradient}; }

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

/// The dissipation of the variance, and the flux along the mean gradient per unit of that gradient,
/// whose mean is the effective diffusivity.
template <int D>
struct ConductionMeans {
  static constexpr int kProducts = 2;
  int diffusivity;
  Vector<double> mean_gradient;
  Vector<double> inverse_gradient{};

  ConductionMeans at(const PointContext& context) const {
    const Vector<double> scaled = context.input_scale * mean_gradient;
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
PhysicalAverage add_spectral_conduction(const ScalarInMedium& scalar, std::vector<MeanId> means,
                                        Model& model) {
  const Field& field = scalar.field;
  const int medium = scalar.medium;
  const FullGradient<D> full{below_nyquist(model.domain)};
  const Observable gradient = Observable::of("grad " + field.name, D, field, full);
  model.equations.add_nonlinear_term(
      field, Conduction<D>{{{medium, 1}, model.input(gradient), scalar.mean_gradient}, full});
  if (!model.time_scheme.is_implicit())
    model.timestep_rules.speeds.push_back(
        peak_loop(MediumTimes{medium, model.domain.diffusive_courant()}));
  return PhysicalAverage::of({gradient}, ConductionMeans<D>{medium, scalar.mean_gradient},
                             std::move(means));
}

struct MediumValue {
  int medium;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> /*in*/, Values<const T> media, Values<T> out) const {
    out[0] = media[medium];
  }
};

struct OutsideMask {
  int mask;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> /*in*/, Values<const T> media, Values<T> out) const {
    out[0] = 1 - media[mask];
  }
};

/// Where the medium is positive, this gives an input, or one if there is no input. Elsewhere it
/// gives zero.
template <bool HasInput>
struct InPores {
  int medium;
  int input = 0;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> in, Values<const T> media, Values<T> out) const {
    const T value = HasInput ? in[input] : 1;
    out[0] = media[medium] > 0 ? value : 0;
  }
};

Medium read_diffusivity(options::Settings& settings, const std::string& key, bool may_have_solid,
                        const DiffusivityScan& contrast, const Domain& domain) {
  if (may_have_solid && (contrast.needs_finite_volumes() || uniform_value(settings, key))) {
    return derived_from(
        std::make_shared<Medium>(read_medium(settings, key, Medium::Sign::not_negative, domain)));
  }
  Medium medium = read_medium(settings, key, Medium::Sign::positive, domain);
  if (!may_have_solid)
    medium.why_positive = ", since a solid needs 'model: diffusion' and 'dealias: none'";
  return medium;
}

void allow_for_solid(ScalarInMedium& scalar, Model& model) {
  // The scalar jumps at the solid, so its spectrum says nothing of the grid.
  model.audit_rules.resolution.back().error = ResolutionAudit::Error::none_between_points;
  if (!model.time_scheme.is_implicit()) return;
  const InPores<true> mask{scalar.medium, model.input(scalar.field.name)};
  scalar.pore_mask = NonlinearTerm{scalar.field, 1, point_loop(mask), std::nullopt};
}

}  // namespace

void add_varying_diffusion(options::Settings& settings, const Field& scalar, const ScalarMeans& ids,
                           const std::optional<Solid>& solid, Model& model) {
  const std::string& name = scalar.name;
  const std::string key = "physics.scalars." + name;
  const Domain& domain = model.domain;
  const bool may_have_solid =
      model.equations.aliased && settings.text("physics.model") == "diffusion";
  const DiffusivityScan contrast =
      model.diffusivity_scans.contains(name) ? model.diffusivity_scans.at(name) : DiffusivityScan{};
  const Medium given =
      read_diffusivity(settings, key + ".diffusivity", may_have_solid, contrast, domain);
  const int medium = model.equations.add_medium(solid ? insulated(given, *solid, model) : given);
  const Vector<double> mean = read_vector(settings, key + ".mean_gradient", domain);
  const Observable& itself = model.diagnostics.observable(name);
  ScalarInMedium added{
      .field = scalar,
      .medium = medium,
      .mean_gradient = mean,
      .may_have_solid = may_have_solid,
      .tendency = itself,
      .diffusivity = itself.reduced("diffusivity", MediumValue{medium}),
      .pores = itself.reduced("pores", InPores<false>{medium}),
      .variance = ids.variance,
      .effective_diffusivity = model.diagnostics.declare_mean(name + "_effective_diffusivity"),
      .scaled_gradient = measure_tail(scalar, model).scaled_gradient};
  added.tendency.of_tendency = true;
  if (solid) added.pores = itself.reduced("pores", OutsideMask{solid->mask});

  constexpr std::array kSpectral{add_spectral_conduction<1>, add_spectral_conduction<2>,
                                 add_spectral_conduction<3>};
  const auto add_conduction =
      contrast.needs_finite_volumes() ? add_finite_volumes : kSpectral[domain.dimensions() - 1];
  model.diagnostics.physical_averages.push_back(
      add_conduction(added, {ids.dissipation, added.effective_diffusivity}, model));
  model.equations.nonlinear_terms.back().stiff_in = medium;
  model.diagnostics.physical_averages.back().magnitude =
      [ids, mean, k = domain.shell_width()](const Means& means) {
        return std::sqrt(k * k * means[ids.variance] + mean.squared());
      };
  model.diagnostics.physical_averages.back().degrees = {2, 0};
  if (mean.squared() > 0) {
    model.diagnostics.add_statistics({added.effective_diffusivity});
    model.diagnostics.expect(added.tendency);
  }
  if (contrast.has_solid) allow_for_solid(added, model);
  if (contrast.has_solid && !contrast.has_pores()) {
    model.warnings.push_back(
        fmt::format("'{}.diffusivity' is zero everywhere, so {} does not diffuse", key, name));
  }
  model.equations.scalars_in_media.push_back(std::move(added));
}

}  // namespace whorl::solvers
