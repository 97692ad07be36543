// The models that can run on a grid with a Chebyshev axis. There a derivative is no multiplication,
// and a mean is no sum over modes, so they have their own terms and statistics.
#pragma once

#include "solvers/src/equations/common/model_definition.hpp"

namespace whorl::solvers {

/// Takes the place of ModelDefinition::build. Throws DeckError for a model, or a key of one, that
/// cannot have a Chebyshev axis.
void build_chebyshev_model(options::Settings& settings, Model& model);

}  // namespace whorl::solvers
