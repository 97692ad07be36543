// What the equations of the form du/dt + u du/dx = L u on a line have in common.
#pragma once

#include "options/src/settings.hpp"
#include "solvers/src/equations/common/between_walls.hpp"
#include "solvers/src/equations/common/model_definition.hpp"

namespace whorl::solvers {

/// Adds the field u, which is zero at any walls.
Field add_line_velocity(const options::Settings& settings, Model& model);

/// Adds the term -u du/dx and its CFL condition.
void add_burgers_advection(const Field& u, Model& model);

/// Adds the derived field `slope`, the energy spectrum, and the distributions of u and its slope.
void add_line_outputs(const Field& u, Model& model);

/// Sums the energy u^2 / 2, its dissipation -u L u, and the mean of u.
template <class LinearOperator>
struct LineSums {
  LinearOperator rate;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> u, Values<double> sums) const {
    const Complex<T> mode = u[0];
    sums[0] += norm(mode) / 2;
    sums[1] -= rate(k) * norm(mode);
    sums[2] += (1 - unless_mean(k)) * mode.re;
  }
};

}  // namespace whorl::solvers
