// Spectra in the wavenumbers along the walls of a Chebyshev axis.
#pragma once

#include <optional>
#include <span>

#include "solvers/src/diagnostics/field_evaluator.hpp"

namespace whorl::solvers {

/// Collective, and overwrites the fields in the pipeline. Returns all the model's spectra, per unit
/// of wavenumber, as means across the walls and at each of some heights. Those are coordinates
/// within the box. An axis, which must be periodic and of a 3D grid, adds the spectra along it and
/// along the other periodic axis.
template <Real T>
std::vector<Array> compute_wall_spectra(Workspace<T>& workspace, FieldEvaluator<T>& evaluator,
                                        const ForcingTerm<T>& forcing, std::optional<int> axis,
                                        std::span<const double> heights);

}  // namespace whorl::solvers
