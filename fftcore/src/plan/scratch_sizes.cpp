#include "fftcore/src/plan/scratch_sizes.hpp"

#include "fftcore/src/kernels/line_transform.hpp"

namespace whorl::fft {

bool has_whole_planes(const Plan& plan) { return plan.grid().dimensions() == 3 && !plan.pencils(); }

// All strides here are odd, so that different fields and tiles start in different cache sets.

Index column_field_stride(const Plan& plan) {
  return (plan.decomposition().column_length() + 1) | 1;
}

Index column_scratch_packs(const Plan& plan) {
  const int columns = plan.grid().has_walls(0) ? 2 : 1;
  return columns * (plan.capacity().to_modes + plan.capacity().to_points) *
         column_field_stride(plan);
}

int partial_lanes(const Plan& plan) {
  const int all = plan.single_precision() ? kLanes<float> : kLanes<double>;
  const auto lanes = static_cast<int>(plan.grid().modes(0) % all);
  // The empty lanes of a message keep stale values, which a lossy transport would scale by.
  const bool may_skip = !plan.grid().has_walls() && plan.execution().transport == Transport::native;
  return may_skip && 2 * lanes <= all ? lanes : 0;
}

Index packed_column_packs(const Plan& plan) {
  const Index length = plan.grid().points(plan.grid().column_axis());
  const bool is_long = plan.capacity().most() * length > kPacksInCache;
  return plan.grid().dimensions() > 1 && is_long && partial_lanes(plan) > 0 ? line_room(length) : 0;
}

Index x_line_stride(const Grid& grid, std::optional<Fold> fold) {
  // After each line come a pack of zeros, a pack for discarded modes, and the -k copies of up to
  // two self-conjugate modes. Between walls, the third is for the sine with m = N. In the rows of a
  // folded line, every mode has such a copy.
  constexpr Index kSparePacks = 4;
  return (line_room(fold ? 2 * fold->row_length : grid.points(0)) + kSparePacks) | 1;
}

Index x_scratch_packs(const Plan& plan, std::optional<Fold> fold) {
  const FieldCounts fields = plan.capacity();
  const Index length = fold ? fold->row_length : plan.grid().points(0);
  return fields.most() * x_line_stride(plan.grid(), fold) +
         (fields.to_points + fields.to_modes) * (length + 1);
}

Index y_scratch_packs(const Plan& plan) { return 2 * Index{plan.capacity().most()}; }

Index codec_scratch_packs(const Plan& plan, Index length) {
  return plan.execution().transport == Transport::native ? 0 : length * plan.capacity().most();
}

PlaneLayout::PlaneLayout(const Plan& plan, std::optional<Fold> fold)
    : blocks(fold ? fold->blocks : plan.decomposition().blocks()),
      rows(fold ? fold->rows : plan.grid().points(1)),
      tiles(divide_up(rows, plan.decomposition().rows_in_a_tile())),
      field_stride(blocks * plan.decomposition().rows_in_a_tile()),
      tile_stride((plan.capacity().most() * field_stride) | 1) {}

Index line_field_stride(const Plan& plan, int rank) {
  return plan.decomposition().column_partition()[rank].size() | 1;
}

namespace {

/// What the folded sweeps of a periodic line hold: twiddle factors, rows and, on one rank, a plane.
Index fold_packs(const Plan& plan, int rank) {
  const Decomposition& decomposition = plan.decomposition();
  const std::optional<Fold>& fold = decomposition.fold();
  if (!fold || (rank > 0 && !decomposition.distributes_line())) return 0;
  const Index rows = plan.execution().threads * x_scratch_packs(plan, fold);
  if (decomposition.distributes_line())
    return rows + decomposition.fold_column_partition()[rank].size() * fold->rows;
  return rows + fold->blocks * fold->rows + PlaneLayout(plan, fold).packs();
}

/// The one row of a 1D grid has a single thread, whose tables are as long as the line.
Index packs_for_line(const Plan& plan, int rank) {
  constexpr Index kTableBytes = 96;  // for each point
  const Index points = plan.grid().points(0);
  const Index row = x_scratch_packs(plan) + work_packs(points, plan.execution().backend) +
                    points * kTableBytes / kPackBytes;
  const FieldCounts fields = plan.capacity();
  const Index modes = plan.decomposition().has_columns_along_x()
                          ? (fields.to_points + fields.to_modes) * line_field_stride(plan, rank)
                          : plan.execution().threads * column_scratch_packs(plan);
  return (rank == 0 ? row : 0) + modes + fold_packs(plan, rank);
}

Index thread_scratch_packs(const Plan& plan) {
  const Grid& grid = plan.grid();
  const Decomposition& decomposition = plan.decomposition();
  const Index column_worker = column_scratch_packs(plan) + packed_column_packs(plan) +
                              codec_scratch_packs(plan, grid.points(grid.column_axis()));
  const Index y_transformer =
      y_scratch_packs(plan) +
      codec_scratch_packs(
          plan, grid.dimensions() == 3 ? decomposition.column_partition().whole.size() : 0);
  const Index slab_worker = PlaneLayout(plan).packs() + y_transformer;
  const Index row_worker =
      decomposition.rows_in_a_tile() * codec_scratch_packs(plan, decomposition.blocks());
  const Index pencil_worker = y_transformer + codec_scratch_packs(plan, grid.points(1));
  Index work = 0;
  for (int axis = 0; axis < 3; ++axis)
    work = std::max(work, work_packs(grid.points(axis), plan.execution().backend));
  return x_scratch_packs(plan) + work + column_worker +
         (has_whole_planes(plan) ? slab_worker : row_worker) + (plan.pencils() ? pencil_worker : 0);
}

}  // namespace

Index scratch_packs(const Plan& plan, int rank) {
  if (plan.grid().dimensions() == 1) return packs_for_line(plan, rank);
  return plan.execution().threads * thread_scratch_packs(plan);
}

}  // namespace whorl::fft
