#include "fftcore/src/cpu/fold_transformer.hpp"

#include <complex>
#include <numbers>

#include "fftcore/src/kernels/pack_arithmetic.hpp"
#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {

template <Real T>
FoldTransformer<T>::FoldTransformer(const Plan& plan, Range columns, const FieldParities& parities)
    : grid_(plan.grid()),
      fold_(plan.decomposition().fold().value()),
      blocks_(plan.decomposition().blocks()),
      first_column_(columns.begin),
      along_rows_(make_line_transform<T>({fold_.row_length}, plan.execution().backend)),
      along_columns_(make_line_transform<T>({fold_.rows, grid_.highest_mode(0) / fold_.row_length},
                                            plan.execution().backend)),
      twiddles_(columns.size() * fold_.rows) {
  const long double angle = 2 * std::numbers::pi_v<long double> / grid_.points(0);
  for (Index k = columns.begin * kLanes<T>; k < columns.end * kLanes<T>; ++k) {
    for (Index row = 0; row < fold_.rows; ++row) {
      const std::complex<long double> twiddle = std::polar(1.0L, angle * (k * row));
      Pack<T>& pack = twiddles_.data()[(k / kLanes<T> - first_column_) * fold_.rows + row];
      pack.re[k % kLanes<T>] = static_cast<T>(twiddle.real());
      pack.im[k % kLanes<T>] = static_cast<T>(twiddle.imag());
    }
  }
  for (int thread = 0; thread < plan.execution().threads; ++thread) {
    workers_.push_back(
        {{plan, *along_rows_, parities, fold_}, Buffer<T>(4), PackPointers<T>(fold_.rows), {}});
  }
}

template <Real T>
void FoldTransformer<T>::point_at(PackTable<T> modes, Index column, Pack<T>* pruned,
                                  Worker& worker) const {
  Index q = 0;
  for (; column + q * fold_.blocks < blocks_; ++q) worker.column[q] = &modes[q];
  std::fill(worker.column.begin() + q, worker.column.end(), pruned);
}

// The field is twice the real part of the sum over the stored modes, except for those that have no
// conjugate. Their blocks are replaced by copies.
template <Real T>
void FoldTransformer<T>::halve_self_conjugate_modes(Index column, Worker& worker) const {
  for (const Index mode : {Index{0}, grid_.highest_mode(0)}) {
    if (!grid_.self_conjugate(mode) || mode / kLanes<T> % fold_.blocks != column) continue;
    Pack<T>& copy = worker.spare.data()[mode == 0 ? 2 : 3];
    copy = *std::exchange(worker.column[mode / fold_.row_length], &copy);
    copy.re[mode % kLanes<T>] /= 2;
    copy.im[mode % kLanes<T>] = 0;
  }
}

/// Scales the real and imaginary parts of the twiddle factors, and multiplies a column by them.
template <Real T>
void FoldTransformer<T>::apply_twiddles(Index column, PackTable<T> rows, T real_factor,
                                        T imaginary_factor) const {
  vectorized(
      [=, count = fold_.rows, twiddles = twiddles_.data() + (column - first_column_) * fold_.rows] {
        for (Index row = 0; row < count; ++row) {
          Pack<T>& pack = rows[row];
          WHORL_INDEPENDENT_LANES
          for (int lane = 0; lane < kLanes<T>; ++lane) {
            const T cosine = real_factor * twiddles[row].re[lane];
            const T sine = imaginary_factor * twiddles[row].im[lane];
            const T re = pack.re[lane];
            const T im = pack.im[lane];
            pack.re[lane] = cosine * re - sine * im;
            pack.im[lane] = cosine * im + sine * re;
          }
        }
      });
}

template <Real T>
void FoldTransformer<T>::to_rows(Index column, int fields, FieldTable<T> modes, FieldTable<T> rows,
                                 int thread) {
  Worker& worker = workers_[thread];
  for (int f = 0; f < fields; ++f) {
    point_at(modes.field(f), column, worker.spare.data(), worker);
    halve_self_conjugate_modes(column, worker);
    along_columns_->to_points({worker.column.data()}, rows.field(f), worker.queue);
    apply_twiddles(column, rows.field(f), 2, 2);
  }
}

template <Real T>
void FoldTransformer<T>::to_modes(Index column, int fields, FieldTable<T> rows, FieldTable<T> modes,
                                  int thread) {
  Worker& worker = workers_[thread];
  const Index last = blocks_ - 1;
  for (int f = 0; f < fields; ++f) {
    point_at(modes.field(f), column, worker.spare.data() + 1, worker);
    apply_twiddles(column, rows.field(f), 1, -1);
    along_columns_->to_modes(rows.field(f), {worker.column.data()}, worker.queue);
    if (last % fold_.blocks != column) continue;
    clear_lanes_beyond(static_cast<int>(grid_.highest_mode(0) % kLanes<T>) + 1,
                       std::span(worker.column[last / fold_.blocks], 1));
  }
}

template class FoldTransformer<float>;
template class FoldTransformer<double>;

}  // namespace whorl::fft
