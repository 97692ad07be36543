// Reads one initial field from a file that holds either values at points or a checkpoint's modes.
#pragma once

#include "app/common/console.hpp"
#include "app/input/input_file.hpp"

namespace whorl::app {

/// The fields that have a `file` in their block of `initial`. One of them may be the vorticity.
std::vector<solvers::Field> fields_with_a_file(const Job& job);
/// The fields that `initial` does not set itself, and so must come from `initial.from`.
std::vector<solvers::Field> fields_without_own_source(const Job& job);

/// All functions but the accessors are collective, and throw as InputFile::read_on_each_rank()
/// does.
class InitialSource {
 public:
  /// Finds the datasets and their axes, and reads no values.
  InitialSource(std::shared_ptr<const InputFile> file, solvers::Field field,
                io::FieldRequest request, const fft::Communicator& world);

  /// Returns the name of the dataset that the file of `initial.from` has for a field, if any.
  /// `is_the_only` says that no other field comes from that file, so that the unnamed array of a
  /// .npy file can be taken for this one.
  static std::optional<std::string> find(const InputFile& file, const io::FieldRequest& request,
                                         bool is_the_only);

  const InputFile& file() const { return *file_; }
  const solvers::Field& field() const { return field_; }
  const io::FieldRequest& request() const { return request_; }
  /// The order of axes of the first component's dataset; empty for a checkpoint.
  std::string axes() const { return readers_.empty() ? "" : readers_.front().axes(); }
  /// Says how the datasets are read. Call place() first. It is empty for a file that Whorl wrote.
  std::string describe() const;
  /// The number of points along each axis; if the components differ, the smallest.
  std::array<Index, 3> points() const;
  /// Like points(), but a single value between walls counts as a uniform field on the run's points,
  /// and so does a field that is interpolated to them.
  std::array<Index, 3> resolution() const;
  /// The field's description in a file that has Whorl's own format, or null.
  const io::StoredField* stored() const;

  /// A checksum of the values and the coordinates. Call it before place().
  std::uint64_t checksum() const;
  /// Positions the field in the box by the file's coordinates.
  void place();
  /// Returns a placed source that reads the same datasets with another order of axes. It throws if
  /// that contradicts a name in the file.
  InitialSource with_axes(const std::string& axes) const;

  /// Throws if a value is missing, is not finite or has no label. It allocates no grid.
  void check_values() const;
  /// Writes the field's modes to `target`, padded or truncated to the grid of `layout`. Between
  /// walls they have the field's own parities, and leave out its lift. It throws
  /// what check_values() does, and InputTransform::TooLarge if the file's grid does not fit in
  /// memory.
  void write_to(const io::GridLayout& layout, const io::ModeField& target) const;

 private:
  void open_modes();
  void require_same_bases() const;
  void require_whole_snapshot() const;
  void write_modes(const io::GridLayout& layout, const io::ModeField& target) const;
  void write_points(const io::GridLayout& layout, const io::ModeField& target) const;
  io::ComponentReader::Scan scan(const io::ComponentReader& reader) const;

  std::shared_ptr<const InputFile> file_;
  solvers::Field field_;
  io::FieldRequest request_;
  fft::Communicator world_;
  std::vector<io::ComponentReader> readers_;  ///< none for a checkpoint
  std::array<double, 3> mode_shift_{};        ///< the offset of a checkpoint's box, in box lengths
};

/// Mixes a number into a checksum. The result depends on the order of the calls.
std::uint64_t combine_checksum(std::uint64_t checksum, std::uint64_t number);

}  // namespace whorl::app
