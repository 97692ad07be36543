// Shell spectra of the state, with the nonlinear transfer into each shell and the flux through it.
#pragma once

#include "solvers/src/diagnostics/array.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

/// Collective, and overwrites the fields in the pipeline. Spectra and transfers are per unit of
/// wavenumber. If an axis is given, they are also binned by the wavenumbers perpendicular and
/// parallel to it. A flow in a periodic 3D box also gets the spectrum of its helicity. Between
/// walls, a spectrum is that of the state, which lacks the lift.
template <Real T>
std::vector<Array> compute_spectra(Workspace<T>& workspace, std::optional<int> axis);

/// Calls its argument, as `visit(tile, modes)`, for each block of each component of a field.
template <Real T>
using ModeSource =
    std::function<void(const std::function<void(const BlockFields<T>&, ColumnView<T>)>&)>;

/// Collective. Returns the spectrum of a field's variance, in the shells of compute_spectra().
template <Real T>
std::vector<Array> compute_variance_spectra(Workspace<T>& workspace, std::optional<int> axis,
                                            const std::string& name, const ModeSource<T>& source);

}  // namespace whorl::solvers
