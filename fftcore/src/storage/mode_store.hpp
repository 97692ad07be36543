// The interface to one rank's retained modes of several fields, on the host or on a device.
#pragma once

#include <complex>
#include <optional>
#include <span>

#include "fftcore/src/geometry/geometry.hpp"
#include "fftcore/src/mpi/communicator.hpp"
#include "fftcore/src/storage/pack.hpp"

namespace whorl::fft {

/// The position of one mode in a ModeStore.
struct ModePlace {
  Index column;
  Index pack;
  int lane;
};

/// The modes start as zeros. Those outside a spherical cutoff read as zero, and writes to them are
/// ignored. Only the functions that take a communicator are collective.
template <Real T>
class ModeStore {
 public:
  ModeStore(const ModeStore&) = delete;
  ModeStore& operator=(const ModeStore&) = delete;
  virtual ~ModeStore() = default;

  int fields() const { return fields_; }
  virtual Index columns() const = 0;
  /// The view of a column that a column sweep's function must use.
  virtual ColumnView<T> column(Index column) const = 0;
  /// The view of a column's permanent storage. It differs from column() only when the grid is
  /// streamed through a GPU.
  virtual ColumnView<T> stored_column(Index number) const { return column(number); }
  /// The number of packs in all fields of a column, which are contiguous.
  Index column_packs(Index number) const { return fields_ * column(number).stride; }

  /// The memory that holds a column, for prefetching.
  virtual std::span<const std::byte> storage(Index number) const {
    return std::as_bytes(std::span(column(number).data, column_packs(number)));
  }
  /// Locates a retained mode. The result is empty if another rank holds it.
  virtual std::optional<ModePlace> find(const std::array<Index, 3>& mode_number) const = 0;

  /// Copies the modes in `box`, a part of this rank's mode box, to a dense [z][y][x] array.
  virtual void read(int field, const Box& box, std::span<std::complex<double>> dense) const = 0;
  /// Copies the modes in `box`, a part of this rank's mode box, from a dense [z][y][x] array.
  virtual void write(int field, const Box& box, std::span<const std::complex<double>> dense) = 0;
  /// Collective. Like read(), but each rank may ask for any box of the grid's modes.
  void fetch(const Communicator& communicator, int field, const Box& box,
             std::span<std::complex<double>> dense) const;
  /// Copies all modes from a store with the same decomposition and fields.
  void copy_from(const ModeStore& other);

  /// Collective. Restores Hermitian symmetry at the mode number zero of a real grid's half axis,
  /// by replacing u(k) with (u(k) + conj(u(-k))) / 2. The transforms see only that mean, so the
  /// rest could otherwise grow unnoticed. If the grid has walls, each field must have a parity.
  void symmetrise(const Communicator& communicator, std::span<const Parity> parities = {});

 protected:
  ModeStore(const Decomposition& decomposition, int rank, int fields)
      : decomposition_(decomposition), rank_(rank), fields_(fields) {}

  const Decomposition& decomposition() const { return decomposition_; }
  int rank() const { return rank_; }

 private:
  Decomposition decomposition_;
  int rank_;
  int fields_;
};

}  // namespace whorl::fft
