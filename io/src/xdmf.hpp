// The XDMF index of a run's snapshots.
#pragma once

#include <map>
#include <string>

#include "io/snapshots.hpp"

namespace whorl::io {

/// File names are relative to the directory that holds `folder`.
std::string make_xdmf(const Layout& layout, const StepFolder& folder,
                      const std::map<Index, SnapshotEntry>& entries);

}  // namespace whorl::io
