// initial.from: starts a run from the fields in a file, or in another run's directory.
#pragma once

#include <memory>
#include <vector>

#include "console.hpp"
#include "io/field_file.hpp"
#include "job.hpp"
#include "parent_run.hpp"
#include "solver_view.hpp"

namespace whorl::app {

/// All functions are collective. They throw options::DeckError if the file does not suit the job,
/// and CollectiveError if it is damaged.
class InitialFile {
 public:
  enum class Use { run, check };

  /// Reads the file's description. For a run, a checkpoint is also verified.
  InitialFile(const Job& job, const fft::Communicator& world, const Console& console,
              Use use = Use::run);

  /// Of the file; zero for one that Whorl did not write.
  Moment moment() const { return file_->contents().moment; }
  /// For Job::branch_at().
  io::BranchPoint branch_point() const;

  /// Pads or truncates the file's fields to the solver's modes.
  void load(const SolverView& view) const;
  /// Follows Solver::start(), and takes over what the parent had beside its fields. Returns the
  /// clock to start with.
  Clock inherit(const SolverView& view) const;

 private:
  void choose_checkpoint(Use use);
  void open();
  void check_clock() const;
  void choose_fields();
  void check_shape(const solvers::Field& field, const io::StoredField& stored) const;
  void check_box() const;
  void load_modes(const io::StoredField& stored, const io::Layout& layout,
                  const io::ModeField& field) const;
  void load_points(const io::StoredField& stored, const io::Layout& layout,
                   const io::ModeField& field) const;
  void reading(const std::function<void()>& work) const;
  [[noreturn]] void refuse(const std::string& problem) const;

  const Job& job_;
  fft::Communicator world_;
  Console console_;
  io::Path path_;
  int dimensions_;
  bool keeps_clock_;
  std::optional<ParentRun> parent_;  ///< of a checkpoint, if the job takes more than fields from it
  std::unique_ptr<io::FieldFile> file_;
  std::vector<std::string> chosen_;  ///< the fields that the file gives
};

}  // namespace whorl::app
