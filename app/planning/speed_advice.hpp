// Finds changes to a deck with which it would finish much sooner.
#pragma once

#include <string>
#include <vector>

#include "app/deck/job.hpp"
#include "fftcore/src/plan/plan.hpp"

namespace whorl::app {

struct SpeedAdvice {
  std::string setting;  ///< as `--set` takes it
  double speed_up;      ///< an estimate
  std::string price;    ///< what else changes, as the end of a sentence
};

/// Not collective. The estimates are for a CPU, so a plan for a GPU gets no advice.
std::vector<SpeedAdvice> speed_advice(const Job& job, const fft::Plan& plan);

}  // namespace whorl::app
