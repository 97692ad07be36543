// Resolves the deck's `compute` block for the machine at hand.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "job.hpp"
#include "solvers/solver.hpp"

namespace whorl::app {

/// Collective. Also switches the process to the instruction set. Throws options::DeckError.
solvers::SolverOptions resolve_compute(const Job& job, const fft::Communicator& world);

/// Every `compute` key, with no `auto` left.
nlohmann::ordered_json describe_plan(const Job& job, const solvers::SolverOptions& options,
                                     int ranks);

/// "2 ranks x 4 threads, double precision, avx2"
std::string summarise_plan(const solvers::SolverOptions& options, int ranks);

/// The resident memory to expect of one rank: the solver, the libraries and the output buffers.
double expected_memory(const Job& job, const solvers::SolverOptions& options, int ranks, int rank);

}  // namespace whorl::app
