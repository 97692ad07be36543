// Sets the state from a model's initial fields.
#pragma once

#include "solvers/src/initial/initial_report.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

/// Collective. Samples one formula for each component at the grid points, and leaves the result in
/// the pipeline for a column sweep with `exact` field counts. Returns the mean square of the
/// samples, and sets `range`, if given, to their extremes. Throws BadValue with `key` if a sample
/// is not finite.
template <Real T>
double sample_formulas(Workspace<T>& workspace, const std::string& key, const Field& field,
                       const std::vector<options::Formula>& formulas, Interval* range = nullptr);

/// Collective. Adds the model's initial fields to the state, which may already hold fields from a
/// file, and then applies the constraints.
template <Real T>
InitialReport add_initial_fields(Workspace<T>& workspace);

}  // namespace whorl::solvers
