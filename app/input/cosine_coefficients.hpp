// Expands a velocity's Chebyshev series in the first few sines and cosines between the walls.
//
// The gradients of the cosines are orthogonal, and any gradient is a sum of them. So the part of a
// velocity that has a divergence, or passes through the walls, is then found mode by mode.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "io/src/common/fields.hpp"

namespace whorl::app {

/// Nothing here is collective.
class CosineCoefficients {
 public:
  /// `mine` is a box of the grid's modes that has the whole Chebyshev axis, or is empty.
  CosineCoefficients(const fft::Grid& grid, const io::Box& mine);

  /// Adds a part of one component's modes, as a dense [z][y][x] array.
  void add(int component, const io::Box& part, std::span<const std::complex<double>> modes);

  const io::Box& box() const { return box_; }
  /// The modes in box(), as a sine_cosine axis stores them for a velocity with free slip.
  std::span<const std::complex<double>> modes(int component) const { return sums_.at(component); }

 private:
  int axis_;
  io::Box box_;
  fft::Index count_;  ///< of the sines, and of the cosines
  /// As [m][j], the means of the products of Chebyshev function m with cosine j and with sine j.
  std::vector<double> with_cosines_;
  std::vector<double> with_sines_;
  std::vector<std::vector<std::complex<double>>> sums_;
};

}  // namespace whorl::app
