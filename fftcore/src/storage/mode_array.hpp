// The ModeStore of the CPU back end.
#pragma once

#include <vector>

#include "fftcore/src/storage/buffer.hpp"
#include "fftcore/src/storage/mode_store.hpp"

namespace whorl::fft {

/// Locates a mode in a store on the host. A negative pack counts from the end of its column.
std::optional<ModePlace> find_in_packs(const Decomposition& decomposition, int rank,
                                       const std::array<Index, 3>& mode_number);

/// Holds one rank's modes in host memory, as packs in the order [column][field][mode]. A Chebyshev
/// line is one column, in lane 0.
template <Real T>
class ModeArray final : public ModeStore<T> {
 public:
  ModeArray(const Decomposition& parts, int its_rank, int fields);

  Index columns() const override { return std::ssize(starts_) - 1; }
  ColumnView<T> column(Index column) const override {
    return {packs_.data() + this->fields() * starts_[column],
            starts_[column + 1] - starts_[column]};
  }
  std::optional<ModePlace> find(const std::array<Index, 3>& mode_number) const override;
  void read(int field, const Box& box, std::span<std::complex<double>> dense) const override;
  void write(int field, const Box& box, std::span<const std::complex<double>> dense) override;

 private:
  using ModeStore<T>::decomposition;
  using ModeStore<T>::rank;

  template <class Visit>
  void visit(int field, const Box& box, const Visit& visit_mode) const;

  /// Each column's first pack if there were one field, then the end.
  std::vector<Index> starts_;
  Buffer<T> packs_;
};

}  // namespace whorl::fft
