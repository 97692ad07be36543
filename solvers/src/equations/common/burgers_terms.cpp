#include "solvers/src/equations/common/burgers_terms.hpp"

#include "solvers/src/deck/boundary_options.hpp"

namespace whorl::solvers {
namespace {

/// -d(u^2 / 2)/dx
struct BurgersFlux {
  static constexpr int kProducts = 1;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> u, Values<T> flux) const {
    flux[0] = u[0] * u[0] / 2;
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> flux, Modes<T> tendency) const {
    tendency.subtract(0, k.x * times_i(flux[0]));
  }
};

/// -(d(u^2)/dx + u du/dx) / 3, which conserves energy even with aliasing.
struct SkewBurgersFlux {
  static constexpr int kProducts = 2;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> u_and_slope, Values<T> out) const {
    out[0] = u_and_slope[0] * u_and_slope[0] / 3;
    out[1] = u_and_slope[0] * u_and_slope[1] / 3;
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> in, Modes<T> tendency) const {
    tendency.subtract(0, k.x * times_i(in[0]) + unless_mean(k) * in[1]);
  }
};

Observable slope_of(const Field& u) {
  return Observable::of("slope", 1, u, Gradient<1>{}).defined_as("dx(" + u.name + ")");
}

}  // namespace

Field add_line_velocity(const options::Settings& settings, Model& model) {
  constexpr WallCondition kAtRest{WallCondition::Kind::value, 0};
  if (model.domain.grid.has_walls())
    model.boundaries["u"].try_emplace(0, std::array{kAtRest, kAtRest});
  Field u = model.add_field("u", 1);
  require_condition(settings, u, kAtRest,
                    "for a flow through the walls, type the equation with 'model: equations'",
                    model.domain);
  return u;
}

void add_burgers_advection(const Field& u, Model& model) {
  // The kernels above take u as input 0, and its slope as input 1.
  if (!model.equations.inputs.empty())
    throw std::logic_error("add_burgers_advection() must come before any other input");
  model.timestep_rules.speeds.push_back(
      peak_loop(Magnitude{model.input(u.name), model.domain.inverse_spacing().x}));
  if (model.equations.aliased) {
    model.input(slope_of(u));
    model.equations.add_nonlinear_term(u, SkewBurgersFlux{});
  } else {
    model.equations.add_nonlinear_term(u, BurgersFlux{});
  }
}

void add_line_outputs(const Field& u, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const Observable slope = slope_of(u);
  diagnostics.observables.push_back(slope);
  diagnostics.point_statistics.push_back(
      {"steepest_slope", slope, [](const Moments& of) { return of.lowest; }});
  diagnostics.spectra.push_back({u, "energy", "", 0.5, true});
  diagnostics.distributions.push_back({u.name, diagnostics.observable(u.name), {0, 1}});
  diagnostics.distributions.push_back({slope.name, slope, {0, 1}});
}

}  // namespace whorl::solvers
