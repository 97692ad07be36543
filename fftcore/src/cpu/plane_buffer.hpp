// A plane between its transforms along y and along x, with the tables that each of them needs.
#pragma once

#include <utility>

#include "fftcore/src/cpu/axis_transformer.hpp"
#include "fftcore/src/plan/scratch_sizes.hpp"
#include "fftcore/src/storage/buffer.hpp"

namespace whorl::fft {

/// Holds the x modes of all rows and fields, as PlaneLayout describes.
template <Real T>
class PlaneBuffer {
 public:
  explicit PlaneBuffer(const Plan& plan, std::optional<Fold> fold = {})
      : layout_(plan, fold), packs_(layout_.packs()) {
    for (Index y = 0; y < layout_.rows; ++y)
      column_.push_back(packs_.data() + y / kRows * layout_.tile_stride + y % kRows);
    for (Index i = 0; i < layout_.field_stride; ++i) tile_rows_.push_back(packs_.data() + i);
    set_planes(1);
  }

  /// Makes a plane of one short tile hold the rows of so many planes, one after another.
  void set_planes(Index planes) {
    if (std::exchange(rows_, planes * layout_.rows) == planes * layout_.rows) return;
    const Index last_row = (rows_ - 1) % kRows;
    last_tile_rows_.clear();
    for (Index i = 0; i < layout_.field_stride; ++i)
      last_tile_rows_.push_back(packs_.data() + i - i % kRows + std::min(i % kRows, last_row));
  }

  const PlaneLayout& layout() const { return layout_; }
  const Pack<T>* start_of(Index tile) const { return packs_.data() + tile * layout_.tile_stride; }

  /// One block of x modes in every row of one of those planes.
  FieldTable<T> column(Index block, Index plane = 0) const {
    return {{column_.data(), block * kRows + plane * layout_.rows}, layout_.field_stride};
  }

  /// A tile of rows, whose results replace its inputs.
  RowTile<T> tile(Index number, int thread, Index z, PrefetchQueue& queue) const {
    const Index offset = number * layout_.tile_stride;
    return {
        .thread = thread,
        .sources = {(number + 1 == layout_.tiles ? last_tile_rows_ : tile_rows_).data(), offset},
        .targets = {tile_rows_.data(), offset},
        .field_stride = layout_.field_stride,
        .y = {number * kRows, std::min(rows_, (number + 1) * kRows)},
        .z = z,
        .queue = queue};
  }

 private:
  static constexpr Index kRows = PointTile<T>::kRows;

  PlaneLayout layout_;
  Index rows_ = 0;  ///< of all planes
  Buffer<T> packs_;
  PackPointers<T> column_, tile_rows_, last_tile_rows_;
};

}  // namespace whorl::fft
