// The advection of an incompressible flow by itself, and its pressure:
//
//     du/dt += -u.grad u - grad p,  with p such that div u = 0
#include "solvers/src/equations/flow/advection.hpp"

#include <algorithm>
#include <stdexcept>

#include "solvers/src/equations/flow/stress.hpp"

namespace whorl::solvers {
namespace {

/// Zero products in the layout of Advection, for stresses to add to when the advection itself is in
/// rotational form.
template <int D>
struct NoStress : Advection<D> {
  template <class T>
  WHORL_KERNEL void at_point(Values<const T> /*inputs*/, Values<T> flux) const {
    WHORL_UNROLLED
    for (int c = 0; c < Advection<D>::kProducts; ++c) flux[c] = 0;
  }
};

/// The rotational form u x vorticity. It takes more transforms, but conserves energy even with
/// aliasing.
template <int D>
struct RotationalAdvection {
  static constexpr int kProducts = D;
  int velocity;
  int vorticity;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> in, Values<T> out) const {
    const Vector<T> u{in[velocity], in[velocity + 1], D == 3 ? in[velocity + D - 1] : 0};
    const Vector<T> force =
        cross(u, D == 3 ? Vector<T>{in[vorticity], in[vorticity + 1], in[vorticity + 2]}
                        : Vector<T>{0, 0, in[vorticity]});
    out[0] = force.x;
    out[1] = force.y;
    if constexpr (D == 3) out[2] = force.z;
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> force, Modes<T> tendency) const {
    tendency.template add<D>(unless_mean(k) * force.template vector<D>());
  }
};

/// -grad(sum of weight_i u_i^2), which either form of the advection leaves out.
template <int D>
struct OmittedGradient {
  static constexpr int kProducts = 1;
  int velocity;
  Vector<double> weights;

  template <class T>
  WHORL_KERNEL void at_point(Values<const T> in, Values<T> out) const {
    const auto square = [&](int c) { return c < D ? in[velocity + c] * in[velocity + c] : 0; };
    out[0] = dot(weights.as<T>(), Vector<T>{square(0), square(1), square(2)});
  }

  template <class T>
  WHORL_KERNEL void add_tendency(Wavevector<T> k, Modes<T> in, Modes<T> tendency) const {
    subtract_gradient<D>(k, in[0], tendency);
  }
};

/// The pressure whose gradient is the part of a tendency that lies along k.
template <int D>
struct Pressure {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> tendency, Modes<T> out) const {
    out.set(0, T{-1} * times_i(dot(reciprocal(k), tendency.template vector<D>())));
  }
};

/// Forms the products and the CFL speed of a point together, and reads the velocity once for both.
template <Real T, int D>
struct MultiplyAndFindSpeed {
  Vector<double> inverse_spacing;
  Values<const T> velocity;
  Values<T> flux;

  WHORL_KERNEL T operator()(Index i) const {
    T u[D];
    WHORL_UNROLLED
    for (int c = 0; c < D; ++c) u[c] = (&velocity[c])[i];
    Advection<D>{0}.at_point(Values<const T>{u, 1}, Values<T>{flux.first + i, flux.stride});
    return CellsCrossed<D>{0, {}, inverse_spacing}(Values<const T>{u, 1});
  }
};

template <int D>
MergedFlow merged_flow(int velocity, Vector<double> inverse_spacing) {
  return {PeakLoop([=]<class T>(const PointFields<T>& run, ExactAccumulator peak) {
    exec::max_over_points(
        run, MultiplyAndFindSpeed<T, D>{inverse_spacing, run.in.from(velocity), run.out}, peak);
  })};
}

template <int D>
void add_advection_in(const Field& velocity, Model& model) {
  const int u = model.input("velocity");
  Vector<double> omitted{0, D == 2 ? 1 : 0, D == 3 ? 1 : 0};
  if (model.equations.aliased) {
    model.equations.add_nonlinear_term(velocity,
                                       RotationalAdvection<D>{u, model.input("vorticity")});
    omitted = {0.5, 0.5, 0.5};
  } else {
    model.equations.add_nonlinear_term(velocity, Advection<D>{u});
    model.equations.merged_flow = merged_flow<D>(u, model.domain.inverse_spacing());
  }
  model.equations.add_constraint(velocity, Solenoidal<D>{});
  model.timestep_rules.speeds.push_back(
      peak_loop(CellsCrossed<D>{u, {}, model.domain.inverse_spacing()}));
  model.diagnostics.observables.push_back(Observable::of("pressure", 1, velocity, Pressure<D>{}));
  omit_gradient(NonlinearTerm::of(velocity, OmittedGradient<D>{u, omitted}), model);
}

}  // namespace

int stress_products(const Field& velocity, Model& model) {
  if (!model.equations.aliased) return 0;
  return velocity.components == 3 ? model.equations.add_nonlinear_term(velocity, NoStress<3>{})
                                  : model.equations.add_nonlinear_term(velocity, NoStress<2>{});
}

void omit_gradient(const NonlinearTerm& term, Model& model) {
  std::vector<Observable>& observables = model.diagnostics.observables;
  const auto pressure = std::find_if(observables.begin(), observables.end(),
                                     [](const Observable& one) { return one.name == "pressure"; });
  if (pressure == observables.end()) throw std::logic_error("the model has no pressure yet");
  pressure->omitted_gradients.push_back(term);
}

void add_advection(const Field& velocity, Model& model) {
  (velocity.components == 3 ? add_advection_in<3> : add_advection_in<2>)(velocity, model);
}

}  // namespace whorl::solvers
