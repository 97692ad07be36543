// Looks at a model's media without a solver.
#pragma once

#include "fftcore/communicator.hpp"
#include "solvers/model.hpp"

namespace whorl::solvers {

/// Collective. Throws BadValue if a medium that the deck gives has a value that it must not have.
/// Of a grid with more than 2^24 points, it reads evenly spaced planes with that many in all.
void check_media(const Model& model, const fft::Communicator& communicator);

}  // namespace whorl::solvers
