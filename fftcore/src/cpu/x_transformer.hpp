// The innermost part of the plane sweep. It transforms a tile of rows along x to points, calls the
// point function, and transforms the results back.
#pragma once

#include <vector>

#include "fftcore/src/cpu/sweep_arguments.hpp"
#include "fftcore/src/kernels/wall_passes.hpp"
#include "fftcore/src/storage/buffer.hpp"

namespace whorl::fft {

/// Each thread has its own, with its scratch and tables. The transform to modes divides by the
/// number of points of the whole grid.
///
/// On a complex grid the function sees half a tile at a time. That is `kLanes` rows, with their
/// real parts in the first half of the lanes of a PointTile and their imaginary parts in the
/// second.
template <Real T>
class XTransformer {
 public:
  /// `parities` must outlive this, and describe the fields of each call of run(). With a fold, a
  /// row has a mode for every point, and only the real part of their sum is taken to the points.
  XTransformer(const Plan& plan, const SegmentedTransform<T>& along_x,
               const FieldParities& parities, std::optional<Fold> fold = {});

  const SegmentedTransform<T>& along_x() const { return along_x_; }
  /// The x index of each point of a row, in the order of a PointTile.
  std::span<const Index> x_order() const { return x_order_; }

  void run(const RowTile<T>& tile, FieldCounts field_counts, const PointFunction<T>& function,
           Extent extent = Extent::whole_rows);

 private:
  /// A mode k of the line, and the conjugate of a stored mode that lands on it too. That is the
  /// case at k = 0 and the Nyquist mode, and for all modes of a folded line.
  struct MirroredMode {
    Pack<T>* positive;
    Pack<T>* negative;
  };

  void point_at_folded_modes();
  void point_at_periodic_modes(const Grid& grid);
  void point_at_wall_modes(const Grid& grid);
  void apply_point_factors(std::span<const Parity> parities, int fields, ColumnView<T> points,
                           Range slots, bool inverse) const;
  void start_to_points(const RowTile<T>& tile, Index first_row, int field);
  void finish_to_modes(const RowTile<T>& tile, Index first_row, int field);
  void visit_points(const RowTile<T>& tile, Range y, FieldCounts field_counts,
                    const PointFunction<T>& function, Extent extent);

  const SegmentedTransform<T>& along_x_;
  const FieldParities& parities_;
  std::vector<WallPasses<T>> walls_;  ///< empty if x is periodic
  bool real_;
  Index fold_;  ///< as in PointTile
  Index blocks_;
  Index modes_;  ///< of a row
  T normalisation_;
  Buffer<T> scratch_;
  /// Half-transformed lines, in which the outputs overwrite the inputs.
  ColumnView<T> lines_;
  Pack<T>* points_;  ///< [input or output field][point of a segment]
  std::vector<Index> x_order_;
  std::vector<Index> element_order_;  ///< between walls, likewise for the elements of the FFT
  // These tables point into the line of the first field.
  PackPointers<T> line_;
  std::vector<MirroredMode> mirrored_;
  PackPointers<T> modes_in_, merged_positive_, merged_negative_;
  PackPointers<T> modes_out_, split_positive_, split_negative_;
};

}  // namespace whorl::fft
