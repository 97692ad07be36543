// Checks the deck's formulas before the run: that they are periodic, that the grid resolves them,
// that initial fields suit the walls, and that a vector field survives the projection to zero
// divergence.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "app/deck/job.hpp"

namespace whorl::app {

struct FormulaFindings {
  std::vector<std::string> warnings;
  /// The fields whose initial formulas have any content beyond the retained modes.
  std::set<std::string> truncated;
  /// The fields with a formula that the grid clearly does not resolve.
  std::set<std::string> unresolved;
  /// The fields whose initial formulas have a jump.
  std::set<std::string> discontinuous;
  /// The keys that the projection removes almost entirely. Each has a warning already.
  std::set<std::string> mostly_lost;
};

/// Collective. Samples every formula in x, y and z under `initial` and `physics`, without
/// allocating the grid. Throws options::DeckError for a formula that the grid aliases to another
/// function. If the job `resumes` a run, that is only a warning.
FormulaFindings audit_formulas(const Job& job, bool resumes, const fft::Communicator& world);

}  // namespace whorl::app
