// The passes that turn a complex FFT of N points into a sine or cosine transform of N points.
//
// A field between walls is half of a periodic field of 2N points, whose other half is its mirror
// image. Every second point of that period is a point of the field or the image of one, so the FFT
// of those N points has all that is needed (Makhoul 1980). Its mode k is a sum of the two modes of
// the field that alias to it.
#pragma once

#include <complex>
#include <vector>

#include "fftcore/src/geometry/geometry.hpp"
#include "fftcore/src/kernels/line_transform.hpp"

namespace whorl::fft {

/// Element n of the FFT is this point of a line of `length` points, or its mirror image.
constexpr Index point_of_element(Index n, Index length) {
  return 2 * n < length ? 2 * n : 2 * (length - n) - 1;
}

/// The passes for one axis and one parity. Modes are normalised as Grid describes, except that the
/// way to modes leaves a factor of N. If x has walls, the sines of every axis lack their factor i,
/// so that the passes and the FFT together act on real and imaginary parts separately.
template <Real T>
class WallPasses {
 public:
  WallPasses(const Grid& grid, int axis, Parity parity);
  /// Returns those of the four parities, in the order of Parity::along(), or none without walls.
  static std::vector<WallPasses> all(const Grid& grid, int axis);

  /// Sets the N modes of the FFT from the stored modes. A mode may be in the same pack in both.
  void to_line(PackTable<T> modes, PackTable<T> line) const;
  /// Undoes to_line(), and sets all the stored modes.
  void from_line(PackTable<T> line, PackTable<T> modes) const;

  /// Turns the elements of the FFT into the values at their points or, with `inverse`, back.
  void apply_point_factors(PackTable<T> line, bool inverse) const;
  /// The same for consecutive packs that hold these elements.
  void apply_point_factors(Pack<T>* packs, std::span<const Index> elements, bool inverse) const;

 private:
  Index length_;
  Index stored_;
  Range used_;
  bool is_odd_below_;
  bool is_odd_above_;
  bool is_shifted_;
  std::vector<std::complex<T>> twiddles_;       ///< by mode of the FFT
  std::vector<std::complex<T>> point_factors_;  ///< by element; empty unless they are complex
};

}  // namespace whorl::fft
