// One rank's share of the retained modes of several fields.
#pragma once

#include <complex>
#include <span>

#include "fftcore/buffer.hpp"
#include "fftcore/communicator.hpp"
#include "fftcore/geometry.hpp"

namespace whorl::fft {

/// Stored as [column][field][mode along the column] packs, zero at first. Only fetch() is
/// collective.
template <Real T>
class ModeArray {
 public:
  ModeArray(const Decomposition& decomposition, int rank, int fields);

  ColumnView<T> column(Index column) const {
    return {packs_.data() + column * column_packs(), decomposition_.column_length()};
  }
  /// A column's fields are contiguous, and this many packs in all.
  Index column_packs() const { return fields_ * decomposition_.column_length(); }

  /// Copies the modes in `box`, a part of this rank's mode box, to a dense [z][y][x] array.
  void read(int field, const Box& box, std::span<std::complex<double>> dense) const;
  /// Like read(), for any box of the grid's modes, which may differ between the ranks.
  void fetch(const Communicator& communicator, int field, const Box& box,
             std::span<std::complex<double>> dense) const;
  /// The reverse of read().
  void write(int field, const Box& box, std::span<const std::complex<double>> dense);

 private:
  template <class Visit>
  void visit(int field, const Box& box, const Visit& visit_mode) const;

  Decomposition decomposition_;
  int rank_;
  int fields_;
  Buffer<T> packs_;
};

}  // namespace whorl::fft
