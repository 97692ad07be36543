// Checks that the GPU agrees with the CPU, before a job uses it.
#pragma once

#include <string>

#include "app/deck/job.hpp"
#include "fftcore/src/plan/plan.hpp"

namespace whorl::app {

/// Collective. Takes one step on a small grid on the GPU and on the CPU, with the plan's precision,
/// ranks, bases and streaming: first of a forced flow with a scalar, whose rounding is well known,
/// and then of the job's own model. Returns a sentence that says how closely they agree. Throws
/// CollectiveError if they differ by more than rounding.
std::string check_gpu_against_cpu(const Job& job, const fft::Plan& plan,
                                  const fft::Communicator& world);

}  // namespace whorl::app
