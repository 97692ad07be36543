// Fields at the grid points in parallel HDF5, with an XDMF index for ParaView and VisIt.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "io/fields.hpp"
#include "io/run_directory.hpp"

namespace whorl::io {

/// What the index says of one snapshot.
struct SnapshotEntry {
  struct Field {
    std::string name;
    int components;
    int bytes;  ///< of one value
  };

  Moment moment;
  std::vector<Field> fields;
};

/// All functions are collective, and throw CollectiveError.
class Snapshots {
 public:
  /// Rebuilds the index from the snapshots that the directory holds.
  Snapshots(RunDirectory directory, const Layout& layout);

  /// Holds only a few planes of one field in memory at a time.
  void write(Moment moment, std::span<const PointField> fields);

 private:
  void add_to_index(Index step);
  void write_index() const;

  RunDirectory directory_;
  Layout layout_;
  std::map<Index, SnapshotEntry> entries_;  ///< by step, on the root only
};

}  // namespace whorl::io
