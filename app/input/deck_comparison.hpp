// Finds how a job's deck differs from one that a run has on record. Nothing here is collective.
#pragma once

#include <string>
#include <vector>

#include "io/src/common/files.hpp"
#include "options/src/settings.hpp"

namespace whorl::app {

using Keys = std::vector<std::string>;

/// Reads a resolved deck that was found in `source`, and fills in the defaults that the version
/// which wrote it did not have. Throws options::DeckError.
options::Settings read_recorded_deck(const std::string& text, const io::Path& source);

/// The keys of the grid, the boundaries, the physics, the particles, the initial state, the start
/// and the seed that differ. It ignores the paths and checksums of input files, which
/// changed_input_files() compares. It also ignores how a file is read, if its values come out the
/// same. The parameters and definitions that their formulas use count too. Without `with_start` it
/// ignores the initial state and the start.
Keys changed_problem_keys(const options::Settings& recorded, const options::Settings& present,
                          bool with_start = true);

/// The keys that differ among those that choose the steps and the scheme.
Keys changed_step_keys(const options::Settings& recorded, const options::Settings& present);

/// As changed_step_keys(), but without those that differ only because Whorl's defaults changed.
Keys step_keys_changed_by_user(const options::Settings& recorded, const options::Settings& present);

/// The keys that differ among those that set the precision of the arithmetic.
Keys changed_precision_keys(const options::Settings& recorded, const options::Settings& present);

/// "'time.dt' was 0.2 and is now 0.01, ..."
std::string describe_changes(const Keys& keys, const options::Settings& recorded,
                             const options::Settings& present);

}  // namespace whorl::app
