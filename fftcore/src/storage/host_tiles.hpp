// The tiles that the two sweeps pass to functions on the host. api/pipeline.hpp describes the
// sweeps.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "fftcore/src/storage/pack.hpp"

namespace whorl::fft {

/// One column in the column sweep, with its modes ordered as in a ModeArray. Empty columns are
/// skipped. Lanes beyond the retained modes arrive as zeros, and must leave as zeros.
template <Real T>
struct ColumnTile {
  Index column;  ///< this rank's number for it, as in ModeArray::column()
  int thread;
  ColumnView<T> arriving;  ///< input: the modes of the last plane sweep's outputs
  ColumnView<T> leaving;   ///< output: the modes of the next plane sweep's inputs
};

/// How much of the x rows a point function sees at a time.
enum class Extent {
  whole_rows,
  segments,  ///< faster, because they stay in the level 1 cache
  folded,    ///< segments too, in rows that fill the lanes; see PointTile::fold and plane_rows
};

/// Some x rows in the plane sweep. Their points are in the order in which the FFT produces them.
///
/// Value i of a field lies at x index `x[i / kRows]`, in row `i % kRows`. A short tile repeats its
/// last row, so a pointwise function can treat all values alike; it must set all outputs.
template <Real T>
struct PointTile {
  static constexpr int kRows = 2 * kLanes<T>;

  int thread;
  const T* inputs;
  T* outputs;
  Index stride;  ///< values from one field to the next
  std::span<const Index> x;
  Range y;  ///< the rows that are not repeats
  Index z;
  Index first = 0;  ///< how many values of a field the earlier segments of these rows had
  /// If this is not zero, a 1D grid has been folded into so many rows, to fill the lanes. The point
  /// at `x` in row `y` is then the grid's point `x * fold + y`.
  Index fold = 0;
  /// If this is not zero, the tile has all rows of several planes from `z` on, and each has so
  /// many. `y` then counts them through.
  Index plane_rows = 0;

  bool is_folded() const { return fold > 0 || plane_rows > 0; }
  Index size() const { return std::ssize(x) * kRows; }
  /// The indices of value i in the whole grid.
  std::array<Index, 3> position(Index i) const {
    const Index row = std::min(y.begin + i % kRows, y.end - 1);
    if (fold > 0) return {x[i / kRows] * fold + row, 0, 0};
    if (plane_rows > 0) return {x[i / kRows], row % plane_rows, z + row / plane_rows};
    return {x[i / kRows], row, z};
  }

  /// Calls `visit(i, {x, y, z})` once for each distinct point.
  template <class Visit>
  void for_each_point(const Visit& visit) const {
    for (Index slot = 0; slot < std::ssize(x); ++slot) {
      for (Index row = 0; row < y.size(); ++row) {
        visit(slot * kRows + row,
              is_folded() ? position(slot * kRows + row) : std::array{x[slot], y.begin + row, z});
      }
    }
  }
};

template <Real T>
using ColumnFunction = std::function<void(const ColumnTile<T>&)>;
template <Real T>
using PointFunction = std::function<void(const PointTile<T>&)>;

}  // namespace whorl::fft
