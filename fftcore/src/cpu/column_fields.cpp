#include "fftcore/src/cpu/column_fields.hpp"

#include <numbers>
#include <numeric>

#include "fftcore/src/kernels/column_pairs.hpp"
#include "fftcore/src/plan/scratch_sizes.hpp"

namespace whorl::fft {

template <Real T>
ColumnFields<T>::ColumnFields(const Plan& plan, Pack<T>* scratch, int fields)
    : grid_(plan.grid()),
      axis_(grid_.column_axis()),
      fields_(fields),
      first_{scratch, column_field_stride(plan)} {
  if (grid_.has_walls(axis_)) {
    tables_[0].resize(grid_.modes(axis_));
    std::iota(tables_[0].begin(), tables_[0].end(), first_.data);
  } else {
    tables_[0].resize(grid_.points(axis_));
    set_reach(grid_.highest_mode(axis_));
  }
  if (grid_.has_walls(0) && !grid_.has_real_modes()) point_at_opposite_modes();
}

template <Real T>
void ColumnFields<T>::set_reach(Index reach) {
  if (std::exchange(reach_, reach) == reach) return;
  const Index n = std::ssize(tables_[0]);
  const Index negatives = std::min(reach, n - 1 - reach);
  for (Index k = 0; k < n; ++k) {
    tables_[0][k] = first_.data + (k <= reach           ? k
                                   : k >= n - negatives ? k - n + negatives + reach + 1
                                                        : grid_.modes(axis_));
  }
}

/// Each mode of the second column is at the opposite wavevector of that in the first.
template <Real T>
void ColumnFields<T>::point_at_opposite_modes() {
  const Index n = std::ssize(tables_[0]);
  const Index to_second = fields_ * first_.stride;
  if (grid_.half_axis() == axis_) {
    for (Index k = 1; k < grid_.modes(axis_) && 2 * k < n; ++k)
      tables_[0][n - k] = tables_[0][k] + to_second;
    return;
  }
  for (Index k = 0; k < n; ++k)
    tables_[1].push_back(tables_[0][grid_.has_walls(axis_) ? k : (n - k) % n] + to_second);
}

/// Calls `visit(pair, is_self_conjugate)` for the parts of a field that differ in their gain.
template <Real T>
template <class Visit>
void ColumnFields<T>::for_each_part(int field, Parity parity, Index y, const Visit& visit) const {
  const auto part = [&](Range modes, bool is_self_conjugate) {
    visit(ColumnPair<T>{column(0).field(field) + modes.begin, column(1).field(field) + modes.begin,
                        modes.size(), parity.sines(),
                        is_self_conjugate ? 1 : std::numbers::sqrt2_v<T>, grid_.has_real_modes()},
          is_self_conjugate && !grid_.has_real_modes());
  };
  const Index count = grid_.modes(axis_);
  if (grid_.has_real_modes()) return part({0, count}, true);
  if (grid_.half_axis() != axis_) return part({0, count}, grid_.self_conjugate(y));
  const Index end = count > 1 && grid_.self_conjugate(count - 1) ? count - 1 : count;
  part({0, 1}, true);
  part({1, end}, false);
  if (end < count) part({end, count}, true);
}

template <Real T>
void ColumnFields<T>::separate(std::span<const Parity> parities, Index y) const {
  for (int f = 0; f < std::ssize(parities); ++f) {
    for_each_part(f, parities[f], y, [&](const ColumnPair<T>& pair, bool is_self_conjugate) {
      if (is_self_conjugate && tables_[1].empty()) *pair.second = *pair.first;
      separate_columns(pair);
    });
  }
}

// Where a mode is stored along with its conjugate, any difference between the two would leak from
// one column into the other. Their mean is free of it.
template <Real T>
void ColumnFields<T>::combine(std::span<const Parity> parities, Index y) const {
  for (int f = 0; f < std::ssize(parities); ++f) {
    for_each_part(f, parities[f], y, [&](const ColumnPair<T>& pair, bool is_self_conjugate) {
      combine_columns(pair);
      if (!is_self_conjugate) return;
      if (tables_[1].empty()) return average_packs(*pair.first, *pair.second);
      for (Index k = 0; k < std::ssize(tables_[0]); ++k)
        average_packs(line(0).field(f)[k], line(1).field(f)[k]);
    });
  }
}

template class ColumnFields<float>;
template class ColumnFields<double>;

}  // namespace whorl::fft
