// Notices that a run has diverged, and says why.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "clock.hpp"
#include "solvers/solver.hpp"

namespace whorl::app {

/// Thrown on every rank.
class Diverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Watchdog {
 public:
  /// Collective. Takes the measure of the state that the run starts from.
  Watchdog(const solvers::Model& model, solvers::Solver& solver, const Clock& clock);

  /// What is wrong with these statistics, if anything. They are the same on all ranks, and so is
  /// this.
  std::optional<std::string> symptom(const std::vector<double>& statistics);
  std::string likely_cause() const;

  /// Set when dt looks too large from the start.
  std::optional<std::string> warning() const;

 private:
  const solvers::Model& model_;
  std::vector<double> at_start_;
  std::vector<double> lowest_;
  Index start_step_;
  double dt_;
  double stable_dt_;
};

}  // namespace whorl::app
