// The size of every buffer that one rank's GPU sweeps use. Both the plan's predictions and the
// allocations use these numbers.
#pragma once

#include <array>

#include "fftcore/src/gpu/runtime/matrix.hpp"
#include "fftcore/src/plan/plan.hpp"

namespace whorl::fft::gpu {

/// The places of a rank's x modes in the unpruned x line, as two ranges: kx >= 0, and kx < 0. On a
/// real grid the second range holds the conjugates of the first, and between walls it is empty.
std::array<Range, 2> x_places(const Decomposition& decomposition, int rank);

/// An axis of N points between walls may store N + 1 modes, of which only a sine uses the last.
/// Along the axis that is contiguous in a layer, that mode is *folded* to place 0, which a sine
/// leaves free. The arrays of the other axes have one more place.
inline bool folds_last_mode(const Grid& grid, int axis) { return axis == grid.column_axis() - 1; }

/// The bytes needed to list one tile's copies in a StagedExchange, for a group of this many ranks.
inline Index list_bytes(int ranks) { return 2 * Index{sizeof(BlockCopy<double>)} * ranks; }

/// Sizes count *elements*, which are complex numbers, of one field unless they say otherwise.
struct DeviceSizes {
  DeviceSizes(const Plan& plan, int rank);

  Index element_bytes;
  bool shares_lines;   ///< whether a transpose between the sweeps is needed
  bool shares_planes;  ///< whether a transpose within planes is needed, as on pencils
  /// Whether results go to a *slot*, one of two tile buffers, and are copied from there.
  bool uses_slots;

  Index length;  ///< the number of points on the column axis
  Index lines;
  Index line_pitch;  ///< `lines`, rounded up to whole tiles
  /// The lines of all ranks in this process column.
  Index group_lines;
  Index planes;

  Index nx;
  Index ny;      ///< the rows of a whole plane
  Index rows;    ///< the rows of a plane whose points this rank owns
  Index layers;  ///< the layers in a tile of planes; see PointOrder
  Index places;  ///< the total size of x_places()

  Index line_tile;   ///< a tile of lines, at all points of the column axis
  Index mode_tile;   ///< a tile of lines, at the retained modes only
  Index point_tile;  ///< [x][layer][this rank's rows]
  Index place_tile;  ///< [this rank's x places][layer][all rows]
  // These are `line_tile` and `point_tile` on the side of the modes; see folds_last_mode().
  Index padded_line_tile;
  Index padded_point_tile;
  Index wall_tile;  ///< the largest tile that is transformed between walls, or zero
  Index slot;
  Index staging;

  // The most that one tile sends or receives, in bytes of all fields.
  Index transpose_bytes;
  Index to_rows_bytes;
  Index from_rows_bytes;
};

/// Computes one rank's entry of Plan::loads().
RankLoad device_load(const Plan& plan, int rank, FieldCounts field_counts, int repeats);

}  // namespace whorl::fft::gpu
