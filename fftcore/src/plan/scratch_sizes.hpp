// The size of the scratch memory that each CPU thread uses, in packs. Both the plan's predictions
// and the allocations in cpu/ use these numbers.
#pragma once

#include "fftcore/src/plan/plan.hpp"

namespace whorl::fft {

/// About what a level 2 cache holds. It decides where prefetching and copying pay.
inline constexpr Index kPacksInCache = (Index{2} << 20U) / kPackBytes;

/// Whether each rank has whole z planes, as it does on 3D slabs.
bool has_whole_planes(const Plan& plan);

/// The distance between the fields of a column. Each is followed by a pack for the pruned modes.
Index column_field_stride(const Plan& plan);
/// A ColumnWorker holds the arriving and the leaving fields, of two columns if x has walls.
Index column_scratch_packs(const Plan& plan);
/// How many lanes of the last block of x modes the transforms along y and z need, if they may skip
/// the others. Otherwise it is zero.
int partial_lanes(const Plan& plan);
/// A PackedColumn holds one line. This is zero if the plan uses none.
Index packed_column_packs(const Plan& plan);

/// The distance between the half-transformed x lines of different fields.
Index x_line_stride(const Grid& grid, std::optional<Fold> fold = {});
/// An XTransformer holds those lines, and the points of all inputs and outputs.
Index x_scratch_packs(const Plan& plan, std::optional<Fold> fold = {});

/// A YTransformer holds an element of zeros, and one for discarded modes.
Index y_scratch_packs(const Plan& plan);

/// A LineAccessor holds one decoded line of this length, if the transport is lossy.
Index codec_scratch_packs(const Plan& plan, Index length);

/// A SlabWorker or a LocalLine holds one plane as [tile of rows][field][block][row], so that a
/// tile is contiguous.
struct PlaneLayout {
  explicit PlaneLayout(const Plan& plan, std::optional<Fold> fold = {});

  Index packs() const { return tiles * tile_stride; }

  Index blocks;
  Index rows;
  Index tiles;
  Index field_stride;
  Index tile_stride;
};

/// The distance between the fields of a rank's LineModes.
Index line_field_stride(const Plan& plan, int rank);

/// All that a rank's workers hold, with the work space of their 1D transforms.
Index scratch_packs(const Plan& plan, int rank);

}  // namespace whorl::fft
