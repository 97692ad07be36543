// The arguments that the engine passes to its workers, and that they pass on to its caller.
#pragma once

#include <functional>
#include <span>

#include "fftcore/src/kernels/line_transform.hpp"
#include "fftcore/src/plan/plan.hpp"
#include "fftcore/src/storage/host_tiles.hpp"

namespace whorl::fft {

/// How many fields go in each direction along one axis, and the transform for each direction.
template <Real T>
struct AxisTransforms {
  FieldCounts field_counts;
  const LineTransform<T>& to_points;
  const LineTransform<T>& to_modes;
  const FieldParities& parities;
  /// The last block of x modes may have a transform of its own, which leaves out its empty lanes.
  const LineTransform<T>* partial = nullptr;
  Index partial_block = -1;  ///< as this rank's transpose between the sweeps numbers it

  AxisTransforms of_block(Index block) const {
    if (block != partial_block) return *this;
    return {field_counts, *partial, *partial, parities, partial, partial_block};
  }
};

/// The x modes of up to `2 * kLanes` consecutive rows, as [block][row] tables for the first field.
/// In a short tile, the sources repeat the last row, and the targets of the missing rows are spare
/// packs.
template <Real T>
struct RowTile {
  int thread;
  PackTable<T> sources;
  PackTable<T> targets;  ///< may be the same packs as the sources
  Index field_stride;
  Range y;
  Index z;
  PrefetchQueue& queue;
  Index plane_rows = 0;  ///< as in PointTile
};

template <Real T>
using RowFunction = std::function<void(const RowTile<T>&)>;

/// Called before a column's transforms, to queue the memory that the column function will need.
using ColumnPrefetch = std::function<void(Index column, Index next_column, PrefetchQueue&)>;

}  // namespace whorl::fft
