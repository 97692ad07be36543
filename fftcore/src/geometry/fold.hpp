// The view of a 1D grid as a plane, whose rows and columns fill the lanes of the packs.
#pragma once

#include <optional>

#include "whorl/fft_types.hpp"

namespace whorl::fft {

/// Point j of row r is the point j * `rows` + r of the line. Mode k + `row_length` * q of the line
/// is element q of column k.
struct Fold {
  /// Returns the fold that wastes the fewest lanes, and among those the squarest. There is none
  /// unless the points fill at least four whole packs.
  static std::optional<Fold> of(Index points, int lanes);

  Index row_length;
  Index rows;
  Index blocks;  ///< the number of packs in a row, which is always whole
};

}  // namespace whorl::fft
