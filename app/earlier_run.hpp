// Decides how a run goes on from what its directory already holds.
#pragma once

#include <optional>
#include <vector>

#include "console.hpp"
#include "io/run_directory.hpp"
#include "io/run_lock.hpp"
#include "job.hpp"
#include "same_problem.hpp"
#include "solver_view.hpp"

namespace whorl::app {

/// All functions are collective. Until take_over(), nothing but the lock is written. While it
/// lives, other runs are kept out of the directory.
class EarlierRun {
 public:
  /// Throws options::DeckError if the directory holds other people's files under Whorl's names or,
  /// unless it is to be overwritten, a run with another grid, physics or initial state.
  EarlierRun(const Job& job, bool overwrite, const fft::Communicator& world,
             const Console& console);

  /// Set if a run has finished here that reached this job's end.
  std::optional<Moment> already_finished() const;

  bool has_checkpoints() const { return !checkpoints_.empty(); }
  /// As the checkpoints record it; nothing if none can be read, or the run is no branch.
  std::optional<io::BranchPoint> branch_point() const;

  /// Loads the newest sound checkpoint and returns its clock, or nothing if there are none. Throws
  /// CollectiveError if all are damaged.
  std::optional<Clock> resume(const SolverView& view);

  /// Makes the directory this job's, and removes the output that no longer belongs in it.
  void take_over();

 private:
  Clock load(Index step, const SolverView& view);

  const Job& job_;
  fft::Communicator world_;
  Console console_;
  SameProblem same_problem_;
  io::RunDirectory directory_;
  bool overwrite_;
  std::optional<io::RunLock> lock_;  ///< on the root
  bool was_claimed_ = false;         ///< at the first look; on the root
  std::optional<options::Settings> earlier_;
  std::optional<Moment> finished_;
  std::vector<Index> checkpoints_;  ///< the newest first
  std::vector<Index> damaged_;
  Index resumed_step_ = -1;
};

}  // namespace whorl::app
