// The y and x transforms between the retained modes of a tile of planes and its points.
#pragma once

#include "fftcore/src/gpu/sweeps/layers.hpp"

namespace whorl::fft::gpu {

/// Points are stored as [field][layer][row][x]. In 3D, the arrays between the modes and the points
/// are [x][field][layer][y]. So y is transformed only at the retained x places, which are two
/// contiguous ranges, and x by one call that is strided on that side. Such an array holds just the
/// fields that a sweep carries. Below 3D there is no y transform, and the array has the layout of
/// the points.
///
/// On slabs, the y and x transforms use the same arrays. On pencils, those of the y transforms have
/// all rows at this rank's x places, and those of the x transforms have all x places at its rows.
template <Real T>
class PlaneFfts {
 public:
  explicit PlaneFfts(SweepContext<T>& context);

  /// Checks that cuFFT preserves its input. Call it once the work area is allocated, with arrays as
  /// for to_rows() and to_points().
  void check(const ComplexBuffer<T>& rows, const ComplexBuffer<T>& places,
             const ComplexBuffer<T>& points) const;

  /// Spreads the modes into layers and transforms them along y.
  void to_rows(int fields, const PlaneModes<T>& from, DeviceComplex<T>* rows) const;
  /// Transforms along x to points. If x is periodic, the pruned places must be zero, and stay so.
  void to_points(int fields, DeviceComplex<T>* places, DeviceComplex<T>* points) const;
  void from_points(int fields, DeviceComplex<T>* points, DeviceComplex<T>* places) const;
  /// Transforms along y in place, which overwrites `rows`, and collects the retained modes.
  void from_rows(int fields, DeviceComplex<T>* rows, const PlaneModes<T>& to) const;

  /// Zeroes the pruned x places, whose position depends on the number of fields.
  void clear_pruned(int fields, DeviceComplex<T>* places) const;

 private:
  /// The layout of an array that has only this rank's x places.
  LayerStrides own_places(Index fields) const;
  /// The layout of the arrays that to_rows() fills and from_rows() reads.
  LayerStrides in_rows(Index fields) const;
  DeviceComplex<T>* start_of(int half, const LayerStrides& strides, DeviceComplex<T>* array) const;
  const BatchedFft& add_x_fft(Direction direction, int most_fields) const;
  std::array<const BatchedFft*, 2> add_y_ffts(Direction direction, int most_fields) const;
  Index bytes(int fields, Index elements_each) const {
    return fields * elements_each * sizes_.element_bytes;
  }

  SweepContext<T>& context_;
  const DeviceSizes& sizes_;
  bool has_y_;
  std::array<Range, 2> places_;
  /// The input of the y transforms; if y is periodic, its pruned places always stay zero.
  ComplexBuffer<T> padded_rows_;
  std::array<const BatchedFft*, 2> y_to_points_;
  std::array<const BatchedFft*, 2> y_to_modes_;
  const BatchedFft& x_to_points_;
  const BatchedFft& x_to_modes_;
};

}  // namespace whorl::fft::gpu
