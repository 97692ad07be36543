// Inspects the values of a model's media before a solver exists.
#pragma once

#include "fftcore/src/mpi/communicator.hpp"
#include "options/src/settings.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// Collective. Throws BadValue if a medium that the deck gives has an invalid value. A file is
/// checked in full. A formula on more than 2^24 points is checked on evenly spaced planes that have
/// about that many points in all.
void check_media(const Model& model, const fft::Communicator& communicator);

/// Collective. Throws BadValue if the model has a solid that covers every grid point or none, or
/// that breaks a SolidAtWall. Its file must be open. With `may_sample`, a solid that varies over
/// more than 2^27 points passes.
void check_solid(const Model& model, bool may_sample, const fft::Communicator& communicator);

/// Collective. Lists the scalars that need finite volumes, because their diffusivity has a solid or
/// a strong jump. The files of the media must be open, and the model must then be built again with
/// the result. Only about 2^24 points of each medium are read if `may_sample` is set, or if it has
/// more than 2^32 points for each rank.
DiffusivityScans scan_diffusivities(const Model& model, bool may_sample,
                                    const fft::Communicator& communicator);

/// Makes the scheme implicit if there is a solid, unless the deck names a scheme.
void choose_scheme(const DiffusivityScans& diffusivity_scans, options::Settings& settings);

}  // namespace whorl::solvers
