// What planning and step control need to know about a model's Integrator, without making one.
#pragma once

#include <cmath>
#include <vector>

#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// The defaults describe a step that is exact.
struct IntegratorTraits {
  /// Not collective.
  static IntegratorTraits of(const Model& model);

  int state_arrays = 1;      ///< how many arrays of the state's size it stores, the state included
  int other_components = 0;  ///< what it stores besides
  int stages = 1;
  /// The distinct times at which it evaluates the explicit terms, as rising fractions of the step.
  std::vector<double> nodes{0};
  int error_order = 1;                ///< the error estimate is proportional to dt^error_order
  double stability_limit = HUGE_VAL;  ///< the largest stable |frequency| dt of a wave
  /// Whether a step begins with the products of the state, from a plane sweep that also finds the
  /// highest speeds for the CFL condition.
  bool needs_first_products = false;
};

}  // namespace whorl::solvers
