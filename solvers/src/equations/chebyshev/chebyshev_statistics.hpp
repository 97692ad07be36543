// The statistics and the energy budget of a flow and of scalars with a Chebyshev axis.
#pragma once

#include <optional>
#include <vector>

#include "solvers/src/equations/chebyshev/chebyshev_terms.hpp"

namespace whorl::solvers {

/// These must be all the fields of the model. It sets Diagnostics::flow_means and scalar_means.
void add_chebyshev_statistics(const std::optional<ChannelFlow>& flow,
                              const std::vector<ChannelScalar>& scalars, Model& model);

}  // namespace whorl::solvers
