// The list of the modes that a force acts on, in the memory of the execution space. For each mode
// it holds the force, and a copy of the forced field's value.
#pragma once

#include <vector>

#include "solvers/src/model/counter_rng.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

using Amplitudes = Vector<Complex<double>>;

template <Real T>
struct ForcedMode {
  fft::ModePlace place;
  Modes<T> in_state;  ///< the forced field in the state
  double weight;      ///< 2 if the mode also stands for its conjugate, and otherwise 1
  double k_squared;
  Index entry;  ///< the mode's index among the entries
  Amplitudes force;
  Amplitudes value;  ///< the copy of the field
  /// If the state holds only one part of each mode, both parts of `in_state` are that one. This
  /// then has a one for the part of each component that it is, and a zero for the other.
  Amplitudes parts{{1, 1}, {1, 1}, {1, 1}};
};

/// Only sum() and sum_changes() are collective.
template <Real T>
class ForcedModes {
 public:
  struct Entry {
    ModeNumber number;
    ModeValue force{};
  };
  /// Volume means of the force f, and of the values u of the forced modes.
  struct Sums {
    double energy;                  ///< <u.u> / 2
    double power;                   ///< <f.u>
    double force_squared;           ///< <f.f>
    double force_gradient_squared;  ///< <|grad f|^2>
  };

  /// Keeps the entries whose modes this rank holds. For a random force, the entries are the whole
  /// band in the order of set_draws(), and `band` is their number. Otherwise `band` is zero.
  ForcedModes(const Workspace<T>& workspace, const Field& field, const std::vector<Entry>& entries,
              Index band);

  /// Adds the force to a view that has all components of the state.
  void add_force(const ModeBlock<T>& block, ColumnView<T> tendency) const {
    exchange(block, tendency, true);
  }
  /// Copies the values from a view that has all components of the state.
  void read_values(const ModeBlock<T>& block, ColumnView<T> values) const {
    exchange(block, values, false);
  }
  /// Copies the values from the state.
  void read_state() const;
  /// Sets the forced modes of the state to a multiple of the values.
  void write_state(double factor) const;

  /// Sets the force to a multiple of the values.
  void amplify(double gain) const;
  /// Stores the random force at the start and the end of a step, for the whole band.
  void set_draws(const std::vector<ModeValue>& first, const std::vector<ModeValue>& last);
  /// Interpolates the force linearly between those two. `time` goes from 0 to 1 over the step.
  void interpolate(double time) const;

  Sums sum();
  /// Returns <(f_end - f_start) . (state - values)>, where f is the force of set_draws().
  double sum_changes();

 private:
  /// The range of the list that lies in a block.
  fft::Range range_in(const ModeBlock<T>& block) const;
  void exchange(const ModeBlock<T>& block, ColumnView<T> view, bool adds_force) const;

  fft::Communicator communicator_;
  ExecutionSpace execution_space_;
  exec::ModeLayout layout_;
  Field field_;
  std::vector<fft::ModePlace> places_;  ///< sorted as the modes of a store are
  std::vector<Index>
      column_starts_;  ///< where each column's modes begin in the list, and then its end
  DeviceArray<ForcedMode<T>> modes_;
  DeviceArray<Amplitudes> draws_;  ///< [mode of the band][start, end of the step]
  ReproducibleReduction sums_;
};

}  // namespace whorl::solvers
