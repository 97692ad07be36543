// The innermost stage: a tile of rows goes along x to points, through the function, and back.
#pragma once

#include <vector>

#include "fftcore/buffer.hpp"
#include "line_transform.hpp"

namespace whorl::fft {

/// The half spectra of a tile's rows, as [block][row] tables for the first field.
template <Real T>
struct RowTile {
  PackTable<T> sources;
  PackTable<T> targets;  ///< may be the same packs as the sources
  Index field_stride;
  std::span<const Index> y;
  Index z;
};

/// One thread's scratch and tables. The way back includes the whole grid's normalisation.
template <Real T>
class RowStage {
 public:
  RowStage(const Slabs& slabs, const LineTransform<T>& along_x, Traffic capacity, int thread);

  static Index scratch_packs(const Grid& grid, Traffic capacity);

  void run(const RowTile<T>& tile, Traffic traffic,
           const typename Pipeline<T>::PointFunction& function, PrefetchQueue& queue);

 private:
  /// A mode that is its own mirror image: k = 0 or the Nyquist mode.
  struct SelfConjugate {
    Pack<T>* positive;
    Pack<T>* negative;
  };

  void drop_imaginary_parts() const;

  const LineTransform<T>& along_x_;
  int thread_;
  int input_capacity_;
  Index blocks_;
  Index line_stride_;
  T normalisation_;
  Buffer<T> scratch_;
  Pack<T>* work_;
  Pack<T>* lines_;  ///< [input or output field][point in transform order]
  std::vector<Index> x_order_;
  std::vector<SelfConjugate> self_conjugate_;
  PackPointers<T> points_;
  PackPointers<T> modes_in_, merged_positive_, merged_negative_;
  PackPointers<T> modes_out_, split_positive_, split_negative_;
};

}  // namespace whorl::fft
