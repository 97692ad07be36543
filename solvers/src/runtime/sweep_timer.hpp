// Adds up the wall time that steps spend in plane sweeps and in column sweeps.
#pragma once

#include <chrono>

#include "solvers/src/model/step_results.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

template <Real T>
class SweepTimer {
 public:
  explicit SweepTimer(const Workspace<T>& workspace) : workspace_(workspace) {}

  /// Runs `sweep()`, waits until its work is done, and counts the time as that of a plane sweep.
  template <class Sweep>
  void planes(const Sweep& sweep) {
    seconds_.planes += seconds_in(sweep);
  }
  /// Does the same for a column sweep.
  template <class Sweep>
  void columns(const Sweep& sweep) {
    seconds_.columns += seconds_in(sweep);
  }

  const SweepSeconds& seconds() const { return seconds_; }

 private:
  template <class Sweep>
  double seconds_in(const Sweep& sweep) const {
    const auto start = std::chrono::steady_clock::now();
    sweep();
    workspace_.execution_space().fence();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  const Workspace<T>& workspace_;
  SweepSeconds seconds_;
};

}  // namespace whorl::solvers
