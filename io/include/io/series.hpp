// statistics.csv.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/fields.hpp"
#include "io/files.hpp"

namespace whorl::io {

/// Not collective.
class Series {
 public:
  /// Leaves the file with its header and the whole rows up to `last_step`, creating it if need be.
  /// A file that exists keeps its order of columns, and must have no others than these.
  Series(Path path, std::span<const std::string> columns, Index last_step);

  /// Writes step, time, dt and `values` with round-trip digits, unless the step has a row already.
  void append(Moment moment, double dt, std::span<const double> values);

 private:
  Path path_;
  std::vector<std::size_t> order_;  ///< for each of the file's columns, the place of its value
  Index last_step_ = -1;
};

}  // namespace whorl::io
