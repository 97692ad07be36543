// Describes the contents of an HDF5 file of fields, verifies the checksums in one that Whorl wrote,
// and reads a checkpoint's modes. Values at grid points are read by input/component_reader.hpp.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "io/src/common/fields.hpp"
#include "io/src/common/files.hpp"
#include "io/src/format/packing.hpp"

namespace whorl::io {

struct StoredField {
  std::string name;
  std::vector<Index> shape;
  std::string type;  ///< as NumPy names it, or "other"
  bool deflated = false;
  std::optional<Packing> packing{};
  std::optional<double> error_bound{};
  std::optional<std::uint64_t> checksum{};
  WallForm walls{};  ///< in a checkpoint
};

struct FileContents {
  /// A file is `foreign` if Whorl did not write it.
  enum class Kind { checkpoint, snapshot, particles, foreign };

  Kind kind = Kind::foreign;
  Index format_version = 0;
  Instant instant{};
  /// The run's whole grid, along x, y and z. These are empty for a foreign file.
  std::vector<Index> points{};
  std::vector<double> length{};
  std::vector<double> origin{};  ///< zeros if the file gives none
  fft::Bases bases{};
  /// The datasets x, y and z, where there are any.
  std::array<std::vector<double>, 3> coordinates{};
  std::vector<StoredField> fields{};
  std::optional<std::uint64_t> checksum_of_particles{};  ///< in a checkpoint that has any

  const StoredField* find(const std::string& name) const;
  bool is_from_a_later_version() const;
};

/// Lists the fields' names, as in "[velocity, theta]".
std::string list_fields(const FileContents& contents);

/// The extent of a field along x, y and z, on a grid of that many dimensions.
Box box_of(const StoredField& field, FileContents::Kind kind, int dimensions);

/// Whether the file has HDF5's signature. It may still be damaged.
bool is_hdf5(const Path& path);

/// Each rank opens the file by itself. Unless stated otherwise, a function is not collective, and
/// throws std::runtime_error with a message that does not name the file.
class FieldFile {
 public:
  explicit FieldFile(const Path& path);
  ~FieldFile();

  const FileContents& contents() const { return contents_; }

  /// Reads one component's modes in `box` from a checkpoint, as a dense [z][y][x] array.
  void read_modes(const StoredField& field, int component, const Box& box,
                  std::span<std::complex<double>> dense) const;

  /// Collective. Computes the checksum of the stored data, or returns nothing if it cannot be read.
  std::optional<std::uint64_t> checksum(const StoredField& field, int dimensions,
                                        const fft::Communicator& communicator) const;
  /// Collective. Whether the stored data matches its checksum. A field without a checksum is valid.
  bool is_valid(const StoredField& field, const fft::Communicator& communicator) const;

 private:
  struct Handles;
  void read_stored(const StoredField& field, int dimensions, const Box& box,
                   std::span<double> dense) const;
  std::uint64_t checksum_of(const StoredField& field, int dimensions, const Box& box) const;

  std::unique_ptr<Handles> handles_;
  FileContents contents_;
};

}  // namespace whorl::io
