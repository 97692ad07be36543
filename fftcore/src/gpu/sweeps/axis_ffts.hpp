// Runs a BatchedFft along an axis of any basis.
//
// Between walls a kernel on each side turns the complex FFT of N points into a sine or cosine
// transform of N points. The method is that of kernels/wall_passes.hpp.
#pragma once

#include <array>

#include "fftcore/src/gpu/runtime/matrix.hpp"
#include "fftcore/src/gpu/sweeps/batched_fft.hpp"
#include "fftcore/src/plan/device_sizes.hpp"

namespace whorl::fft::gpu {

/// Along an axis with walls, a line of modes has mode m at place m, and the modes that its field
/// does not use may hold anything. The sines lack their factor i, so each transform acts on real
/// and imaginary parts separately. spread() and collect() apply that factor for all axes at once.
///
/// Where the column axis is the half axis, only the real part of a line of points counts, and
/// spread() takes it. The conjugate modes can therefore stay zero.
template <Real T>
class AxisFfts {
 public:
  /// All arguments must outlive this. `parities` must describe the fields of each call of run().
  AxisFfts(const Plan& plan, const DeviceSizes& sizes, const FieldParities& parities,
           const Stream& stream);

  /// Behaves as `fft(fields, in, out)`, except that the way to points may overwrite its input
  /// unless the axis is periodic and holds all its modes. The lines of the batch belong to each
  /// field in turn, `consecutive` at a time.
  void run(const BatchedFft& fft, int axis, Index consecutive, int fields, DeviceComplex<T>* in,
           DeviceComplex<T>* out) const;

 private:
  void run_between_walls(const BatchedFft& fft, int axis, Index consecutive, int fields,
                         DeviceComplex<T>* in, DeviceComplex<T>* out) const;
  void scale_half_axis(const FftBatch& batch, Spacing spacing, DeviceComplex<T>* modes) const;

  const Grid& grid_;
  const FieldParities& parities_;
  const Stream& stream_;
  /// For each axis with walls, exp(i pi j / 4N) for j below 2N.
  std::array<Memory, 3> twiddles_;
  ComplexBuffer<T> elements_;  ///< the points in the order of the FFT
};

}  // namespace whorl::fft::gpu
