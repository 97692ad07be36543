#include "solvers/src/stepping/schemes.hpp"

#include <numbers>

#include "solvers/src/stepping/stage_update.hpp"

namespace whorl::solvers {
namespace {

using StageLoop = TileLoop<StageSignature>;

/// A stage in van der Houwen's low-storage form, with an integrating factor (Lawson 1967). The
/// state is the running sum, which gains `weight` dt N (the Butcher coefficient b_i). The next
/// stage's value is the old sum plus `lead` dt N (the coefficient a_(i+1,i)).
template <Real T, bool Last>
struct LowStorage {
  static constexpr int kWeights = 0;
  static constexpr bool kIsLast = Last;
  T dt;
  T lead;
  T weight;

  WHORL_KERNEL Complex<T> operator()(ModeFactor<T> factor, Weights<T> /*none*/,
                                     StageModes<T> modes) const {
    const Complex<T> sum = modes.state[0];
    const Complex<T> change = dt * modes.tendency[0];
    const Complex<T> new_sum = factor * (sum + weight * change);
    modes.state.set(0, new_sum);
    if constexpr (Last) {
      modes.tendency.set(0, factor * change);
      return new_sum;
    } else {
      return factor * (sum + lead * change);
    }
  }
};

template <bool Last = false>
Stage low_storage(double time, double factor_interval, RandomShift shift, double weight,
                  double lead = 0) {
  const StageLoop update([=]<class T>(const ModeBlock<T>& block, const StageData<T>& data,
                                      const MergedTerms<T>* merged) {
    update_modes(block, data, merged,
                 LowStorage<T, Last>{data.dt, static_cast<T>(lead), static_cast<T>(weight)});
  });
  return {time, factor_interval, shift, update, weight, lead};
}

/// The last stage of both schemes of fourth order. The state holds the sum over the earlier stages,
/// and the auxiliary array holds this stage's value.
template <Real T>
WHORL_KERNEL Complex<T> finish_fourth_order(T weight, StageModes<T> modes) {
  const Complex<T> end = modes.state[0] + weight * modes.tendency[0];
  modes.tendency.set(0, end - modes.auxiliary[0]);
  modes.state.set(0, end);
  return end;
}

/// The classical scheme of fourth order, with an integrating factor over half a step. Until the
/// third stage the auxiliary array holds the running sum.
template <Real T, int Stage>
struct Classical {
  static constexpr int kWeights = 0;
  static constexpr bool kIsLast = Stage == 3;
  T dt;

  WHORL_KERNEL Complex<T> operator()([[maybe_unused]] ModeFactor<T> factor, Weights<T> /*none*/,
                                     StageModes<T> modes) const {
    [[maybe_unused]] const Complex<T> tendency = modes.tendency[0];
    [[maybe_unused]] const Complex<T> start = modes.state[0];
    if constexpr (Stage == 0) {
      modes.auxiliary.set(0, factor * (start + dt / 6 * tendency));
      return factor * (start + dt / 2 * tendency);
    } else if constexpr (Stage == 1) {
      modes.auxiliary.add(0, dt / 3 * tendency);
      return factor * start + dt / 2 * tendency;
    } else if constexpr (Stage == 2) {
      const Complex<T> next = factor * (factor * start + dt * tendency);
      modes.state.set(0, factor * (modes.auxiliary[0] + dt / 3 * tendency));
      modes.auxiliary.set(0, next);
      return next;
    } else {
      return finish_fourth_order(dt / 6, modes);
    }
  }
};

/// N! (1/N! + z/(N + 1)! + ...). For |z| < 1 the truncation error is below the rounding error.
template <int N, class T>
WHORL_KERNEL T exponential_tail(T z) {
  if constexpr (N == (sizeof(T) == sizeof(float) ? 12 : 19))
    return 1;
  else
    return 1 + z * static_cast<T>(1.0 / (N + 1)) * exponential_tail<N + 1>(z);
}

/// ETDRK4 of Cox and Matthews (2002). After the second stage the state holds the running sum, and
/// the auxiliary array holds the part of the fourth stage's value that is known by then.
template <Real T, int Stage>
struct ExponentialDifferencing {
  // The first three stages have the same weights; see FactorCache.
  static constexpr int kWeights = Stage < 3 ? 3 : 1;
  static constexpr bool kIsLast = Stage == 3;
  T dt;

  // With phi_0 = exp(z), phi_(n+1) = (phi_n - 1/n!) / z cancels near zero. There the recurrence is
  // run downwards from the series instead.
  WHORL_KERNEL Weights<T> weights(ModeFactor<T> factor) const {
    const T z = 2 * factor.exponent;
    const bool small = z * z < 1;
    const T inverse = 1 / (small ? 1 : z);
    const T series = exponential_tail<3>(small ? z : 0) / 6;
    const T phi1 =
        small ? 1 + z * (T{0.5} + z * series) : (factor.value * factor.value - 1) * inverse;
    const T phi2 = small ? T{0.5} + z * series : (phi1 - 1) * inverse;
    const T phi3 = small ? series : (phi2 - T{0.5}) * inverse;
    if constexpr (Stage == 3) {
      return {dt * (4 * phi3 - phi2), 0, 0};
    } else {
      return {dt * phi1 / (1 + factor.value), dt * (2 * phi2 - 4 * phi3),
              dt * (phi1 - 3 * phi2 + 4 * phi3)};
    }
  }

  WHORL_KERNEL Complex<T> operator()([[maybe_unused]] ModeFactor<T> factor, Weights<T> weights,
                                     StageModes<T> modes) const {
    [[maybe_unused]] const Complex<T> tendency = modes.tendency[0];
    [[maybe_unused]] const T half_step_weight = weights.x;
    [[maybe_unused]] const T middle_weight = weights.y;
    if constexpr (Stage == 0) {
      const Complex<T> start = modes.state[0];
      modes.auxiliary.set(0, tendency);
      return factor * start + half_step_weight * tendency;
    } else if constexpr (Stage == 1) {
      const Complex<T> midway = factor * modes.state[0];
      const Complex<T> first = modes.auxiliary[0];
      modes.auxiliary.set(0,
                          factor * (midway + half_step_weight * first) - half_step_weight * first);
      modes.state.set(0, factor * midway + weights.z * first + middle_weight * tendency);
      return midway + half_step_weight * tendency;
    } else if constexpr (Stage == 2) {
      const Complex<T> next = modes.auxiliary[0] + 2 * half_step_weight * tendency;
      modes.state.add(0, middle_weight * tendency);
      modes.auxiliary.set(0, next);
      return next;
    } else {
      return finish_fourth_order(weights.x, modes);
    }
  }
};

template <template <Real, int> class Rule, int Stage>
StageLoop stage_of() {
  return StageLoop([]<class T>(const ModeBlock<T>& block, const StageData<T>& data,
                               const MergedTerms<T>* merged) {
    update_modes(block, data, merged, Rule<T, Stage>{data.dt});
  });
}

}  // namespace

const std::vector<Scheme>& schemes() {
  constexpr double kFourthOrderLimit = 2 * std::numbers::sqrt2;
  static const std::vector<Scheme> all{
      {"rk4",
       true,
       kFourthOrderLimit,
       3,
       {{0, 0.5, kShiftOfFirstStage, stage_of<Classical, 0>()},
        {0.5, 0.5, {1, false}, stage_of<Classical, 1>()},
        {0.5, 0.5, {1, true}, stage_of<Classical, 2>()},
        {1, 0, {0, true}, stage_of<Classical, 3>()}}},
      // This low-storage scheme of third order has stage times that never decrease, so no
      // integrating factor grows. Its last weight is near a half, so random shifts cancel most of
      // the aliasing.
      {"rk3",
       false,
       std::numbers::sqrt3,
       2,
       {low_storage(0, 2.0 / 3, kShiftOfFirstStage, 0.25, 2.0 / 3),
        low_storage(2.0 / 3, 0, {0, false}, 0.15, 5.0 / 12),
        low_storage<true>(2.0 / 3, 1.0 / 3, {0, true}, 0.6)}},
      // Heun's scheme amplifies every wave a little, and at this limit by 12% a step.
      {"rk2",
       false,
       1,
       2,
       {low_storage(0, 1, kShiftOfFirstStage, 0.5, 1), low_storage<true>(1, 0, {0, true}, 0.5)}},
      {"etdrk4",
       true,
       kFourthOrderLimit,
       3,
       {{0, 0.5, kShiftOfFirstStage, stage_of<ExponentialDifferencing, 0>()},
        {0.5, 0.5, {1, false}, stage_of<ExponentialDifferencing, 1>()},
        {0.5, 0.5, {1, true}, stage_of<ExponentialDifferencing, 2>()},
        {1, 0.5, {0, true}, stage_of<ExponentialDifferencing, 3>()}}},
      // ImplicitIntegrator runs this one. Its explicit part is as stable as Heun's scheme.
      {"implicit", false, 1, 2, {}},
      // ImexIntegrator runs this one.
      {"ark3", false, 2.48, 3, {}},
  };
  return all;
}

const Scheme& find_scheme(const std::string& name) {
  return *std::ranges::find(schemes(), name, &Scheme::name);
}

}  // namespace whorl::solvers
