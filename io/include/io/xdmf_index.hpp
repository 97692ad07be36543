// The index that shows ParaView and VisIt a folder of files as one series in time.
#pragma once

#include <map>
#include <string>

#include "io/run_directory.hpp"

namespace whorl::io {

/// All functions are collective, and throw CollectiveError.
class XdmfIndex {
 public:
  /// Returns the lines for one file, which the index will find at `link`, or throws.
  using Describe = std::string (*)(const Path& file, const Path& link);

  /// Rebuilds the index from the files that the folder holds.
  XdmfIndex(Path path, StepFolder folder, Describe describe, const fft::Communicator& communicator);

  Path file(Index step) const { return folder_.file(step); }
  /// Once that file has been written.
  void add(Index step);

 private:
  void enter(Index step);
  void write() const;

  Path path_;
  StepFolder folder_;
  Describe describe_;
  fft::Communicator communicator_;
  std::map<Index, std::string> entries_;  ///< by step, on the root only
};

}  // namespace whorl::io
