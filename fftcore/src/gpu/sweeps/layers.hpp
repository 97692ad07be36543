// Copies between the retained modes of some planes and the zero-padded complex arrays, or layers,
// that cuFFT transforms.
//
// Two real planes a and b share the layer a + ib. Its modes at -kx are made from the conjugates of
// the stored ones, so that one complex transform does the work of two real ones. Along an axis
// with walls, a mode is its own opposite.
#pragma once

#include "fftcore/src/gpu/sweeps/sweep_context.hpp"

namespace whorl::fft::gpu {

/// The layout of an array of layers, with strides in elements. The y places are contiguous.
struct LayerStrides {
  Index fields;
  Index count;  ///< the number of layers in each field
  Index x_step;
  Index field_step;
  Index layer_step;
  /// The array may omit some x places. Place p is stored at index p - shift, with one shift for kx
  /// >= 0 and another for kx < 0.
  Index positive_shift;
  Index negative_shift;
};

/// The retained modes of a tile of planes, as a matrix with a row for each plane and a column for
/// each line.
template <Real T>
struct PlaneModes {
  MatrixView<T> matrix;
  Index planes;
  LineIndex lines;
};

/// Pairs the planes of `from` into layers, and writes each mode to its place. Pruned places are not
/// written. A short tile repeats its last plane. On a grid with walls, each field has a parity, and
/// is multiplied by i for each of its Parity::sines().
template <Real T>
void spread(const Stream& stream, const Grid& grid, std::span<const Parity> parities,
            const PlaneModes<T>& from, const LayerStrides& strides, DeviceComplex<T>* to);

/// Undoes spread(), and divides by the number of grid points.
template <Real T>
void collect(const Stream& stream, const Grid& grid, std::span<const Parity> parities,
             const DeviceComplex<T>* from, const LayerStrides& strides, const PlaneModes<T>& to);

}  // namespace whorl::fft::gpu
