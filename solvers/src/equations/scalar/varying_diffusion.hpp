// The diffusion of a scalar through a medium.
#pragma once

#include "solvers/src/equations/common/solid.hpp"

namespace whorl::solvers {

/// Adds the diffusion of the scalar that was added last, with spectral derivatives or, if its
/// medium has a solid or strong jumps, by finite volumes. A flow's `solid` insulates it.
void add_varying_diffusion(options::Settings& settings, const Field& scalar, const ScalarMeans& ids,
                           const std::optional<Solid>& solid, Model& model);

}  // namespace whorl::solvers
