// du/dt + u.grad u = -grad p + viscosity lap u,  div u = 0,  in two or three dimensions.
#include <cmath>

#include "equations.hpp"

namespace whorl::solvers {
namespace {

/// -div(u u), less a gradient that the pressure absorbs: taking the last component's square off
/// the diagonal saves one product (Basdevant 1983).
template <int D>
struct Advection {
  static constexpr int kProducts = D == 3 ? 5 : 2;
  int velocity;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> inputs, Values<T> flux) const {
    const T u = inputs[velocity];
    const T v = inputs[velocity + 1];
    const T last = inputs[velocity + D - 1];
    flux[0] = u * u - last * last;
    flux[1] = u * v;
    if constexpr (D == 3) {
      flux[2] = v * v - last * last;
      flux[3] = u * last;
      flux[4] = v * last;
    }
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> flux, Modes<T> tendency) const {
    const Complex<T> xx = flux[0];
    const Complex<T> xy = flux[1];
    if constexpr (D == 3) {
      const Complex<T> yy = flux[2];
      const Complex<T> xz = flux[3];
      const Complex<T> yz = flux[4];
      tendency.subtract(0, times_i(k.x * xx + k.y * xy + k.z * xz));
      tendency.subtract(1, times_i(k.x * xy + k.y * yy + k.z * yz));
      tendency.subtract(2, times_i(k.x * xz + k.y * yz));
    } else {
      tendency.subtract(0, times_i(k.x * xx + k.y * xy));
      tendency.subtract(1, times_i(k.x * xy));
    }
  }
};

/// The pressure: removes the part of a vector that lies along k.
template <int D>
struct Solenoidal {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> in, Modes<T> out) const {
    const Complex<T> u = in[0];
    const Complex<T> v = in[1];
    const Complex<T> w = D == 3 ? in[D - 1] : Complex<T>{};
    const T k2 = k.squared();
    const Complex<T> along = (1 / (k2 > 0 ? k2 : 1)) * (k.x * u + k.y * v + k.z * w);
    out.set(0, u - k.x * along);
    out.set(1, v - k.y * along);
    if constexpr (D == 3) out.set(2, w - k.z * along);
  }
};

template <int D>
struct Curl {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> u, Modes<T> out) const {
    if constexpr (D == 3) {
      out.set(0, times_i(k.y * u[2] - k.z * u[1]));
      out.set(1, times_i(k.z * u[0] - k.x * u[2]));
    }
    out.set(D == 3 ? 2 : 0, times_i(k.x * u[1] - k.y * u[0]));
  }
};

/// Energy, enstrophy and dissipation. Without divergence, |curl u|^2 = k^2 |u|^2.
template <int D>
struct EnergyBudget {
  double viscosity;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> u, Values<double> sums) const {
    const double energy = (norm(u[0]) + norm(u[1]) + (D == 3 ? norm(u[D - 1]) : 0)) / 2;
    const double enstrophy = k.squared() * energy;
    sums[0] += energy;
    sums[1] += enstrophy;
    sums[2] += 2 * viscosity * enstrophy;
  }
};

/// (sin x cos y cos z, -cos x sin y cos z, 0). Where a side is no multiple of 2 pi, the box's
/// wavenumber nearest to one takes the place of one.
std::vector<InitialMode> taylor_green(const Domain& domain) {
  std::array<Index, 3> m{};
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    m[axis] = std::llround(std::clamp(1 / domain.wavenumber(axis, 1), 1.0, 1e15));
  }
  const double amplitude = domain.dimensions() == 3 ? 1.0 / 8 : 1.0 / 4;
  std::vector<InitialMode> modes;
  for (const int z_sign : {1, -1}) {
    for (const int y_sign : {1, -1}) {
      const std::array<Index, 3> mode{m[0], y_sign * m[1], z_sign * m[2]};
      modes.push_back({0, mode, {0, -amplitude}});
      modes.push_back({1, mode, {0, y_sign * amplitude}});
    }
  }
  return modes;
}

template <int D>
void add_flow(const options::Settings& settings, Model& model) {
  const double viscosity = settings.number("physics.viscosity");
  const Field velocity = model.add_field("velocity", D);
  model.add_rate(velocity, Laplacian{viscosity});
  model.add_nonlinear_term(velocity, Advection<D>{model.input("velocity")});
  model.add_constraint(velocity, Solenoidal<D>{});
  model.add_observable("vorticity", D == 3 ? 3 : 1, velocity, Curl<D>{});
  // No term injects energy, so that column stays at zero.
  model.add_statistics({"energy", "enstrophy", "dissipation", "injection"}, velocity,
                       EnergyBudget<D>{viscosity});
  model.carrier = "velocity";
  model.never_grows = "energy";
  if (settings.has("initial.velocity.kind")) {
    model.initial.push_back({.field = velocity, .modes = taylor_green(model.domain)});
  } else {
    start_from_formulas(settings, velocity, model);
  }
}

void build(const options::Settings& settings, Model& model) {
  if (model.domain.dimensions() == 1) {
    settings.fail("grid.points", "navier_stokes needs two or three entries in 'grid.points'");
  }
  model.domain.dimensions() == 3 ? add_flow<3>(settings, model) : add_flow<2>(settings, model);
}

}  // namespace

Equations navier_stokes() {
  return {"navier_stokes",
          {{.key = "physics.viscosity",
            .bounds = options::kNotNegative,
            .required = true,
            .help = "The kinematic viscosity."},
           {.key = "initial.velocity",
            .type = options::Type::formula,
            .list = {2, 3},
            .help = "One formula in x, y and z for each component, or a block with 'kind'. The "
                    "field is projected to zero divergence."},
           {.key = "initial.velocity.kind",
            .type = options::Type::word,
            .words = {"taylor_green"},
            .required = true,
            .help = "taylor_green is (sin x cos y cos z, -cos x sin y cos z, 0)."}},
          build};
}

}  // namespace whorl::solvers
