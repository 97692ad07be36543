// Decides how a run goes on from what its directory already holds.
#pragma once

#include <optional>
#include <vector>

#include "console.hpp"
#include "io/run_directory.hpp"
#include "job.hpp"
#include "solver_view.hpp"

namespace whorl::app {

/// All functions are collective. Until take_over(), nothing is written.
class EarlierRun {
 public:
  /// Throws options::DeckError if the directory holds other people's files under Whorl's names or,
  /// unless it is to be overwritten, a run with another grid, physics or initial state.
  EarlierRun(const Job& job, bool overwrite, const fft::Communicator& world);

  /// Set if a run has finished here that reached this job's end.
  std::optional<Moment> already_finished() const { return finished_; }

  /// Loads the newest sound checkpoint and returns its clock, or nothing if there are none. Throws
  /// CollectiveError if all are damaged.
  std::optional<Clock> resume(const SolverView& view, const Console& console);

  /// Makes the directory this job's. Without a checkpoint to resume from, it is cleared.
  void take_over() const;

 private:
  void require_same_problem(const std::string& deck_text, const io::Path& source) const;

  const Job& job_;
  fft::Communicator world_;
  io::RunDirectory directory_;
  std::optional<Moment> finished_;
  std::vector<Index> checkpoints_;
  std::vector<Index> damaged_;
  bool has_files_ = false;
};

}  // namespace whorl::app
