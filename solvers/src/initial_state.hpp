// Sets the state from a model's initial fields.
#pragma once

#include "fftcore/mode_array.hpp"
#include "fftcore/pipeline.hpp"
#include "solvers/model.hpp"

namespace whorl::solvers {

/// Collective. Formulas are sampled on the grid and truncated to the retained modes. Throws
/// BadInitialField on every rank if one is not finite at some point. Returns the mean square of the
/// samples, or zero if there are none.
template <Real T>
double set_initial_field(const InitialField& initial, const Domain& domain,
                         const fft::Communicator& communicator, int threads,
                         fft::Pipeline<T>& pipeline, fft::ModeArray<T>& state);

}  // namespace whorl::solvers
