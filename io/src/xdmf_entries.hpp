// The XDMF index of a run's snapshots.
#pragma once

#include <map>
#include <string>

#include "io/field_file.hpp"

namespace whorl::io {

/// The lines for one snapshot, which the index will find at `file`. Throws std::runtime_error if it
/// is no snapshot.
std::string xdmf_entry(const FileContents& snapshot, const Path& file);

std::string xdmf_index(const std::map<Index, std::string>& entries);

}  // namespace whorl::io
