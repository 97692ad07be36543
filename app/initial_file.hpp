// initial.from: starts a run from the fields in a file.
#pragma once

#include <memory>
#include <vector>

#include "console.hpp"
#include "io/field_file.hpp"
#include "job.hpp"
#include "solver_view.hpp"

namespace whorl::app {

/// All functions are collective. They throw options::DeckError if the file does not suit the job,
/// and CollectiveError if it is damaged.
class InitialFile {
 public:
  /// Reads only the file's description.
  InitialFile(const Job& job, const fft::Communicator& world, const Console& console);

  /// Pads or truncates the file's fields to the solver's modes.
  void load(const SolverView& view) const;

 private:
  void open();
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
  std::unique_ptr<io::FieldFile> file_;
  std::vector<std::string> chosen_;  ///< the fields that the file gives
};

}  // namespace whorl::app
