// Which grid points a snapshot or an image keeps. Both functions throw options::DeckError.
#pragma once

#include "io/image.hpp"
#include "io/snapshots.hpp"
#include "options/settings.hpp"
#include "solvers/domain.hpp"

namespace whorl::app {

io::SnapshotOptions read_snapshot_options(const options::Settings& settings,
                                          const solvers::Domain& domain);

/// Sets the image's normal and plane, and writes the default plane back to `settings`.
void read_plane(options::Settings& settings, const solvers::Domain& domain,
                io::ImageOptions& image);

}  // namespace whorl::app
