// The deck's `compute` block: its keys, the fft::Execution that they ask for, and descriptions of
// the resulting plan.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "fftcore/src/plan/plan.hpp"
#include "options/src/option.hpp"
#include "options/src/settings.hpp"

namespace whorl::app {

options::OptionTable compute_options();

/// The threads of a rank that has so many cores. A small grid gets fewer, unless OMP_NUM_THREADS
/// is set.
int automatic_threads(int cores, const fft::Grid& grid, int ranks);

/// Collective. Reads the block for a job of `ranks` ranks, and resolves `threads: auto`. It also
/// makes this process use the chosen instruction set. Throws options::DeckError.
fft::Execution read_execution(const options::Settings& settings, const fft::Grid& grid, int ranks,
                              const fft::Communicator& world);

bool wants_gpu(const options::Settings& settings);
bool wants_single_precision(const options::Settings& settings);

/// Every `compute` key with the value that the plan gave it, so that none is `auto`.
nlohmann::ordered_json describe_plan(const options::Settings& settings, const fft::Plan& plan);

/// The most GPU memory that any rank uses, in bytes.
double device_memory(const fft::Plan& plan);

/// One line, such as "4 ranks x 2 threads, 2 x 2 pencils, shared_memory, 8 chunks, double
/// precision, avx2".
std::string summarise_plan(const fft::Plan& plan);

}  // namespace whorl::app
