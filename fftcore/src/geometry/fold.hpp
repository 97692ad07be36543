// The view of a 1D grid as a plane, whose rows and columns fill the lanes of the packs.
#pragma once

#include <optional>

#include "fftcore/src/geometry/geometry.hpp"

namespace whorl::fft {

/// Point j of row r is the point j * `rows` + r of the line. A row is a whole number of packs long.
struct Fold {
  /// Returns the fold that wastes the fewest lanes, and among those the squarest. There is none
  /// unless Decomposition::has_columns_along_x() and the points fill at least four whole packs.
  static std::optional<Fold> of(const Decomposition& decomposition);

  Index row_length;
  Index rows;
};

}  // namespace whorl::fft
