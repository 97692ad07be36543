// A ModeStore of half the size, for a grid with walls on every axis.
#pragma once

#include <vector>

#include "fftcore/src/storage/buffer.hpp"
#include "fftcore/src/storage/mode_store.hpp"

namespace whorl::fft {

/// Each field's modes are all real or all imaginary, and only that part is stored. A column must
/// therefore be opened before column() is called, which expands it into a thread's scratch.
template <Real T>
class RealModeArray final : public ModeStore<T> {
 public:
  /// It has a field for each parity.
  RealModeArray(const Decomposition& parts, int its_rank, std::span<const Parity> parities,
                int threads);

  /// A thread has one column open at a time.
  void open(Index column, int thread) const;
  void close(Index column, bool has_changed) const;
  bool is_imaginary(int field) const { return parities_[field].sines() % 2 == 1; }
  /// The stored part of a mode. That of the next field is field_stride() further on.
  T* part(const ModePlace& place, int field) const {
    return stored(place.column, field) + place.pack * kLanes<T> + place.lane;
  }
  Index field_stride() const { return length_ * kLanes<T>; }

  Index columns() const override { return std::ssize(opened_); }
  /// Throws std::logic_error unless the column is open.
  ColumnView<T> column(Index column) const override;
  std::span<const std::byte> storage(Index column) const override {
    return std::as_bytes(std::span(stored(column, 0), this->fields() * field_stride()));
  }
  std::optional<ModePlace> find(const std::array<Index, 3>& mode_number) const override;
  void read(int field, const Box& box, std::span<std::complex<double>> dense) const override;
  void write(int field, const Box& box, std::span<const std::complex<double>> dense) override;

 private:
  T* stored(Index column, int field) const {
    return reinterpret_cast<T*>(values_.data()) +
           (column * this->fields() + field) * field_stride();
  }
  template <class Visit>
  void visit(int field, const Box& box, const Visit& visit_mode) const;

  std::vector<Parity> parities_;
  Index length_;                          ///< of a column
  mutable std::vector<Pack<T>*> opened_;  ///< by column; null unless it is open
  Buffer<T> values_;                      ///< [column][field][mode][lane]
  std::vector<Buffer<T>> scratch_;        ///< by thread
};

}  // namespace whorl::fft
