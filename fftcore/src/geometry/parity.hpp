// The symmetry of a field about the walls of its sine and cosine axes.
#pragma once

#include <compare>
#include <cstdint>

namespace whorl::fft {

/// Says for each wall whether a field is even or odd about it. An odd field vanishes at the wall,
/// and an even one has no slope there. The default is even about all walls, which is also the
/// parity of every field on a periodic grid. A wall is named by its axis and its `side`, which is
/// 0 for the lower wall and 1 for the upper.
class Parity {
 public:
  constexpr Parity() = default;
  static constexpr Parity odd_at(int axis, int side) { return Parity(1U << bit(axis, side)); }
  /// Odd about both walls of an axis. A derivative along the axis multiplies a parity by this.
  static constexpr Parity odd_along(int axis) { return odd_at(axis, 0) * odd_at(axis, 1); }

  constexpr bool is_odd(int axis, int side) const { return (bits_ >> bit(axis, side) & 1U) != 0; }
  /// Whether the two walls of an axis differ. The field then has an odd number of quarter waves
  /// between them, and so its wavenumbers lie halfway between those of the other fields.
  constexpr bool is_shifted(int axis) const { return is_odd(axis, 0) != is_odd(axis, 1); }
  /// Whether the field has a mode with k = 0, which is then its mean.
  constexpr bool is_even() const { return bits_ == 0; }
  /// The number of axes along which the field is a series of sines.
  constexpr int sines() const {
    return (is_odd(0, 0) ? 1 : 0) + (is_odd(1, 0) ? 1 : 0) + (is_odd(2, 0) ? 1 : 0);
  }
  /// Numbers the four parities of one axis from 0 to 3.
  constexpr int along(int axis) const { return static_cast<int>(bits_ >> bit(axis, 0) & 3U); }

  /// The parity of the product of two fields.
  friend constexpr Parity operator*(Parity a, Parity b) { return Parity(a.bits_ ^ b.bits_); }
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the zero of a comparison for a pointer
  constexpr auto operator<=>(const Parity&) const = default;

 private:
  constexpr explicit Parity(std::uint32_t bits) : bits_(bits) {}
  static constexpr std::uint32_t bit(int axis, int side) { return 2 * axis + side; }

  std::uint32_t bits_ = 0;
};

}  // namespace whorl::fft
