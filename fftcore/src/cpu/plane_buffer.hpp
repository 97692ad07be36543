// A plane between its transforms along y and along x, with the tables that each of them needs.
#pragma once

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
    const Index last_row = (layout_.rows - 1) % kRows;
    for (Index i = 0; i < layout_.field_stride; ++i) {
      tile_rows_.push_back(packs_.data() + i);
      last_tile_rows_.push_back(packs_.data() + i - i % kRows + std::min(i % kRows, last_row));
    }
  }

  const PlaneLayout& layout() const { return layout_; }
  const Pack<T>* start_of(Index tile) const { return packs_.data() + tile * layout_.tile_stride; }

  /// One block of x modes in every row.
  FieldTable<T> column(Index block) const {
    return {{column_.data(), block * kRows}, layout_.field_stride};
  }

  /// A tile of rows, whose results replace its inputs.
  RowTile<T> tile(Index number, int thread, Index z, PrefetchQueue& queue) const {
    const Index offset = number * layout_.tile_stride;
    return {
        .thread = thread,
        .sources = {(number + 1 == layout_.tiles ? last_tile_rows_ : tile_rows_).data(), offset},
        .targets = {tile_rows_.data(), offset},
        .field_stride = layout_.field_stride,
        .y = {number * kRows, std::min(layout_.rows, (number + 1) * kRows)},
        .z = z,
        .queue = queue};
  }

 private:
  static constexpr Index kRows = PointTile<T>::kRows;

  PlaneLayout layout_;
  Buffer<T> packs_;
  PackPointers<T> column_, tile_rows_, last_tile_rows_;
};

}  // namespace whorl::fft
