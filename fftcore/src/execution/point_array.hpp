// Real fields that are stored at the grid points, in the order in which point blocks have them.
#pragma once

#include <span>

#include "fftcore/src/execution/point_block.hpp"

namespace whorl::fft::exec {

/// Holds this rank's points. A plan must allow for it in CallerMemory::point_fields.
template <Real T>
class PointArray {
 public:
  PointArray() = default;
  /// Not collective. `box` is this rank's points. The pipeline must outlive this.
  PointArray(Pipeline<T>& pipeline, const Box& box, int fields);

  /// Collective. Sets a field from a dense [z][y][x] array of this rank's points.
  void assign(int field, std::span<const double> dense);

  /// The fields in a block, indexed as its inputs are. They are not available to the host's blocks
  /// during Sweeps::run_on_host().
  Values<const T> in(const PointBlock<T>& block) const {
    if (fields_ == 0) return {};
    if (block.gpu_tile != nullptr) return {start_of(*block.gpu_tile), block.count};
    if (pipeline_->device() != nullptr) return {};
    return {start_of(*block.cpu_tile) + block.cpu_tile->first, cpu_stride(*block.cpu_tile)};
  }
  /// The same fields, for a loop to set. Folded blocks see only what assign() has set.
  Values<T> out(const PointBlock<T>& block) {
    const Values<const T> values = in(block);
    return {const_cast<T*>(values.first), values.stride};
  }

 private:
  /// The values of one field in a CPU tile of whole rows.
  Index cpu_stride(const PointTile<T>& tile) const {
    return box_[0].size() / std::max<Index>(tile.fold, 1) * PointTile<T>::kRows;
  }
  T* start_of(const PointTile<T>& tile) const;
  T* start_of(const gpu::PlaneTile<T>& tile) const;

  Pipeline<T>* pipeline_ = nullptr;
  Box box_{};
  Index fields_ = 0;
  Index first_plane_ = 0;
  Index tile_planes_ = 0;
  Index stack_ = 1;
  Index first_folded_row_ = 0;
  Buffer<T> on_host_;      ///< [tile][field][point]
  Buffer<T> folded_;       ///< the same for the tiles of Extent::folded
  gpu::Memory on_device_;  ///< [tile][field][point]
};

}  // namespace whorl::fft::exec
