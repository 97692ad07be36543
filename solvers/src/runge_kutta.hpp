// Integrating-factor Runge-Kutta (Lawson 1967), which treats the diagonal linear part exactly.
#pragma once

#include "solvers/kernel.hpp"

namespace whorl::solvers {

/// The classical fourth-order scheme. A stage's value goes straight on to the transforms, so only
/// the state and a running sum are ever stored.
struct RungeKutta4 {
  static constexpr int kStages = 4;
  /// The stages that use `decay`, which is exp(L dt * kDecayFraction).
  static constexpr bool uses_decay(int stage) { return stage < 3; }
  static constexpr double kDecayFraction = 0.5;

  /// Takes in one stage's tendency, and returns the value at which to evaluate the next one. After
  /// the last stage that is the new state.
  template <int Stage, class T>
  WHORL_KERNEL static Complex<T> advance(T dt, T decay, Complex<T> tendency, Modes<T> state,
                                         Modes<T> sum) {
    if constexpr (Stage == 0) {
      const Complex<T> start = state[0];
      sum.set(0, decay * (start + dt / 6 * tendency));
      return decay * (start + dt / 2 * tendency);
    } else if constexpr (Stage == 1) {
      sum.set(0, sum[0] + dt / 3 * tendency);
      return decay * state[0] + dt / 2 * tendency;
    } else if constexpr (Stage == 2) {
      sum.set(0, decay * (sum[0] + dt / 3 * tendency));
      return decay * (decay * state[0] + dt * tendency);
    } else {
      const Complex<T> end = sum[0] + dt / 6 * tendency;
      state.set(0, end);
      return end;
    }
  }

  /// The scheme is stable for waves with |frequency| dt up to this, 2 sqrt(2).
  static constexpr double kStabilityLimit = 2.8284271247461903;
};

}  // namespace whorl::solvers
