// The fields that derive from the velocity's gradient. Squares are formed in double precision,
// since they may be beyond the range of a float where the result is not.
#include <fmt/format.h>

#include "solvers/src/chebyshev/column_loops.hpp"
#include "solvers/src/equations/flow/flow.hpp"

namespace whorl::solvers {
namespace {

template <int D, class T>
WHORL_KERNEL double vorticity_squared(Values<const T> in, int first) {
  if constexpr (D == 2)
    return double{in[first]} * double{in[first]};
  else
    return Vector<double>{in[first], in[first + 1], in[first + 2]}.squared();
}

template <int D>
struct VorticityMagnitude {
  template <class T>
  WHORL_KERNEL void operator()(Values<const T> vorticity, Values<T> out) const {
    out[0] = static_cast<T>(std::sqrt(vorticity_squared<D>(vorticity, 0)));
  }
};

/// 2 viscosity S_ij S_ij
template <int D>
struct Dissipation {
  double viscosity;

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> strain, Values<T> out) const {
    out[0] = static_cast<T>(2 * viscosity * Strain<D>::template squared<double>(strain));
  }
};

template <int D>
struct StrainAndCurl {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> u, Modes<T> out) const {
    Strain<D>{}(k, u, out);
    Curl<D>{}(k, u, out, Strain<D>::kComponents);
  }
};

/// Q = |vorticity|^2 / 4 - S_ij S_ij / 2
template <int D>
struct QCriterion {
  template <class T>
  WHORL_KERNEL void operator()(Values<const T> in, Values<T> out) const {
    out[0] = static_cast<T>(vorticity_squared<D>(in, Strain<D>::kComponents) / 4 -
                            Strain<D>::template squared<double>(in) / 2);
  }
};

/// The derivative of each component i along axis i + Offset.
template <int D, int Offset>
struct Derivatives {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> u, Modes<T> out) const {
    out.set(0, k[Offset] * times_i(u[0]));
    out.set(1, k[(1 + Offset) % D] * times_i(u[1]));
    if constexpr (D == 3) out.set(2, k[(2 + Offset) % D] * times_i(u[2]));
  }
};

double skewness(const Moments& of) {
  return ratio_or_zero(of.power[3], std::pow(of.power[2], 1.5));
}
double flatness(const Moments& of) { return ratio_or_zero(of.power[4], of.power[2] * of.power[2]); }
double peak(const Moments& of) { return of.highest; }

template <int D>
void add_fields(const FlowParameters& parameters, const Field& velocity, Model& model) {
  const auto of_gradient = [&](const std::string& name, int count, auto kernel) {
    Observable result = Observable::of(name, count, velocity, kernel);
    if (const std::optional<ChebyshevAxis> across = model.domain.chebyshev())
      result.compute = with_chebyshev_derivative(*across, result.compute, D, count);
    return result;
  };
  const Observable vorticity =
      of_gradient("vorticity", Curl<D>::kComponents, Curl<D>{}).defined_as("curl(velocity)");
  const Observable magnitude = vorticity.reduced("vorticity_magnitude", VorticityMagnitude<D>{})
                                   .defined_as("abs(curl(velocity))");
  const Observable dissipation =
      of_gradient("strain", Strain<D>::kComponents, Strain<D>{})
          .reduced("dissipation", Dissipation<D>{parameters.viscosity})
          .defined_as(fmt::format("{}*abs(grad(velocity) + transpose(grad(velocity)))^2",
                                  parameters.viscosity / 2));
  const Observable q_criterion =
      of_gradient("gradient", Strain<D>::kComponents + Curl<D>::kComponents, StrainAndCurl<D>{})
          .reduced("q_criterion", QCriterion<D>{})
          .defined_as("-trace(dot(grad(velocity), grad(velocity)))/2");
  model.diagnostics.observables.insert(model.diagnostics.observables.end(),
                                       {vorticity, magnitude, dissipation, q_criterion});

  const Observable along = of_gradient("longitudinal_gradient", D, Derivatives<D, 0>{});
  const Observable across = of_gradient("transverse_gradient", D, Derivatives<D, 1>{});
  model.diagnostics.point_statistics = {{"skewness", along, skewness},
                                        {"flatness", along, flatness},
                                        {"peak_vorticity", magnitude, peak}};
  for (int c = 0; c < D; ++c)
    model.diagnostics.distributions.push_back({std::string("velocity_") + "xyz"[c],
                                               model.diagnostics.observable("velocity"),
                                               {c, c + 1}});
  model.diagnostics.distributions.insert(model.diagnostics.distributions.end(),
                                         {{along.name, along, {0, D}},
                                          {across.name, across, {0, D}},
                                          {dissipation.name, dissipation, {0, 1}, true}});
}

}  // namespace

void add_flow_fields(const FlowParameters& parameters, const Field& velocity, Model& model) {
  (parameters.dimensions == 3 ? add_fields<3> : add_fields<2>)(parameters, velocity, model);
}

}  // namespace whorl::solvers
