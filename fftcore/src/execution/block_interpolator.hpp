// Interpolates fields to scattered positions while a sweep passes over their point blocks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fftcore/src/execution/cubic_stencil.hpp"
#include "fftcore/src/execution/device_array.hpp"
#include "fftcore/src/execution/point_block.hpp"

namespace whorl::fft::exec {

struct InterpolationRequest {
  CellPosition position;
  std::uint32_t number;  ///< its place in the results
};

/// A field never exists whole at the points, so each block adds its terms of the CubicStencil to
/// the positions near it. The sums are integers, and so do not depend on the order of the blocks.
/// The CPU looks up the positions near each row of a block, and a GPU has a thread for each
/// position near it.
///
/// Along a Chebyshev axis, which only the CPU has, a position's `fraction` is its distance from the
/// lower wall over the length of the axis. The cubic is one in that distance, and needs no parity.
///
/// Nothing here is collective: the caller adds up the sums of the ranks that share a stencil.
template <Real T>
class BlockInterpolator {
 public:
  /// `box` is this rank's points.
  BlockInterpolator(ExecutionSpace space, const Grid& grid, const Box& box);

  /// Starts new sums, which count in multiples of `unit`. Each request's stencil must have at least
  /// one point on this rank. `parities` are those of the fields, or none if they are not known.
  void begin(std::span<const InterpolationRequest> requests, int fields, double unit,
             std::span<const Parity> parities);
  /// Adds the terms of one block of Sweeps::visit_points(). Threads may call it at the same time.
  void add(const PointBlock<T>& block, Values<const T> values);
  /// Sets `sums[number * fields + field]` for each request.
  void finish(std::span<std::int64_t> sums);

 private:
  Index bin_of(Index y, Index z) const;
  void sort_into_bins(std::span<const InterpolationRequest> requests);
  void add_tile(const PointTile<T>& tile, Values<const T> values);
  void add_tile(const gpu::PlaneTile<T>& tile, Values<const T> values);

  ExecutionSpace space_;
  Box box_;
  bool is_3d_;
  bool has_walls_;
  std::array<int, 3> points_{};
  WallWeights wall_weights_;
  int last_axis_;
  std::vector<double>
      chebyshev_points_;  ///< from 0 at one wall to 1 at the other, if there are any
  std::vector<std::vector<Index>> x_offsets_;  ///< by thread: where each x lies in a CPU tile

  int fields_ = 0;
  double unit_ = 1;
  std::vector<InterpolationRequest> requests_;  ///< sorted into bins, one for each row of cells
  std::vector<Index> bin_starts_;
  std::vector<std::int64_t> sums_;  ///< [request][field]
  DeviceArray<InterpolationRequest> device_requests_;
  DeviceArray<std::int64_t> device_sums_;
};

}  // namespace whorl::fft::exec
