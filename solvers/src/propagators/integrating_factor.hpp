// The integrating factor exp(L t), which is the exact effect of the diagonal linear operator L over
// a time t.
#pragma once

#include <cmath>

#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// Sets the block's first table to the field's L times `time`, and returns that table.
template <Real T>
T* tabulate_exponents(const Model& model, const ModeBlock<T>& block, const Field& field,
                      double time);

/// The integrating factor of one mode.
template <Real T>
struct ModeFactor {
  T exponent;  ///< L t
  T value;     ///< exp(exponent)
  T dither;

  /// In single precision a weak damping changes a mode by about its last digit, and rounding would
  /// distort that change in the same way at every step. So the change is added, with a dither that
  /// makes the rounding unbiased and itself sums to zero over the steps.
  WHORL_KERNEL Complex<T> operator*(Complex<T> mode) const {
    if constexpr (sizeof(T) == sizeof(double)) {
      return value * mode;
    } else {
      const bool weak = exponent != 0 && exponent * exponent < 0x1p-24F;
      const T kept = weak ? 1 : 0;
      const T change = weak ? exponent * (1 + exponent / 2) + dither : value;
      return change * mode + kept * mode;
    }
  }
};

/// The integrating factors of one field along one block, in the block's first two tables.
template <Real T>
struct IntegratingFactor {
  /// Returns the factors over `time`. The number of the step selects the dither.
  static IntegratingFactor of(const Model& model, const ModeBlock<T>& block, const Field& field,
                              double time, Index step);
  /// Returns one with no tables, for a kernel that computes its exponents and calls for_exponent().
  static IntegratingFactor untabulated(Index step);

  template <class At>
  WHORL_KERNEL ModeFactor<T> operator[](At at) const {
    const typename exec::Exponentials<T>::Entry entry = table[at];
    return {entry.exponent, entry.value, dither};
  }
  WHORL_KERNEL ModeFactor<T> for_exponent(T exponent) const {
    return {exponent, std::exp(exponent), dither};
  }

  exec::Exponentials<T> table;
  T dither;
};

/// Multiplies `modes`, which holds all components of the state, by exp(L time).
template <Real T>
void apply_integrating_factor(const Model& model, const ModeBlock<T>& block, double time,
                              Index step, ColumnView<T> modes);

}  // namespace whorl::solvers
