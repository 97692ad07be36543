#include "fftcore/src/cpu/folded_line.hpp"

#include <complex>
#include <numbers>

#include "fftcore/src/kernels/pack_arithmetic.hpp"
#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {

template <Real T>
FoldedLine<T>::FoldedLine(const Plan& plan, Fold fold, const FieldParities& parities)
    : grid_(plan.grid()),
      fields_(plan.capacity().most()),
      plane_(plan, fold),
      along_rows_(make_line_transform<T>({fold.row_length}, plan.execution().backend)),
      along_columns_(make_line_transform<T>({fold.rows, grid_.highest_mode(0) / fold.row_length},
                                            plan.execution().backend)),
      accessor_(plan, plan.decomposition().blocks()),
      halved_(2 * Index{fields_}),
      twiddles_(plane_.layout().blocks * fold.rows) {
  const long double angle = 2 * std::numbers::pi_v<long double> / grid_.points(0);
  for (Index k = 0; k < fold.row_length; ++k) {
    for (Index row = 0; row < fold.rows; ++row) {
      const std::complex<long double> twiddle = std::polar(1.0L, angle * (k * row));
      Pack<T>& pack = twiddles_.data()[k / kLanes<T> * fold.rows + row];
      pack.re[k % kLanes<T>] = static_cast<T>(twiddle.real());
      pack.im[k % kLanes<T>] = static_cast<T>(twiddle.imag());
    }
  }
  for (int thread = 0; thread < plan.execution().threads; ++thread) {
    workers_.push_back({{plan, *along_rows_, parities, fold},
                        Buffer<T>(2 * Index{fields_}),
                        PackPointers<T>(fold.rows),
                        {}});
  }
}

// The field is twice the real part of the sum over the stored modes, except for those that have no
// conjugate. The transpose must keep its inputs, so their blocks are copied.
template <Real T>
void FoldedLine<T>::halve_self_conjugate_modes(int fields) {
  for (const Index mode : {Index{0}, grid_.highest_mode(0)}) {
    if (!grid_.self_conjugate(mode)) continue;
    Pack<T>* const copy = halved_.data() + (mode == 0 ? 0 : fields_);
    std::copy_n(std::exchange(sources_[mode / kLanes<T>], copy), fields, copy);
    for (Pack<T>& pack : std::span(copy, fields)) {
      pack.re[mode % kLanes<T>] /= 2;
      pack.im[mode % kLanes<T>] = 0;
    }
  }
}

template <Real T>
PackTable<T> FoldedLine<T>::column_of(const PackPointers<T>& blocks, Index column, Pack<T>* pruned,
                                      Worker& worker) const {
  auto entry = worker.column.begin();
  for (Index block = column; block < std::ssize(blocks); block += plane_.layout().blocks)
    *entry++ = blocks[block];
  std::fill(entry, worker.column.end(), pruned);
  return {worker.column.data()};
}

/// Scales the real and imaginary parts of the twiddle factors, and multiplies a column by them.
template <Real T>
void FoldedLine<T>::apply_twiddles(Index column, int field, T real_factor,
                                   T imaginary_factor) const {
  const Index rows = plane_.layout().rows;
  vectorized([=, points = plane_.column(column).field(field),
              twiddles = twiddles_.data() + column * rows] {
    for (Index row = 0; row < rows; ++row) {
      Pack<T>& pack = points[row];
      WHORL_INDEPENDENT_LANES
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        const T cosine = real_factor * twiddles[row].re[lane];
        const T sine = imaginary_factor * twiddles[row].im[lane];
        const T re = pack.re[lane];
        pack.re[lane] = cosine * re - sine * pack.im[lane];
        pack.im[lane] = cosine * pack.im[lane] + sine * re;
      }
    }
  });
}

template <Real T>
void FoldedLine<T>::run(const Transpose<T>& transpose, FieldCounts field_counts,
                        const PointFunction<T>& function, TileScheduler& scheduler) {
  const auto for_each = [&](Index count, const auto& work) {
    scheduler.run(count, [&](int thread) {
      while (const std::optional<Index> number = scheduler.take(thread)) work(*number, thread);
    });
  };
  if (field_counts.to_points > 0) {
    sources_ = accessor_.read(transpose, Side::planes, 0, 0);
    halve_self_conjugate_modes(field_counts.to_points);
    for_each(plane_.layout().blocks, [&](Index column, int thread) {
      Worker& worker = workers_[thread];
      const PackTable<T> modes = column_of(sources_, column, worker.spare.data(), worker);
      for (int f = 0; f < field_counts.to_points; ++f) {
        along_columns_->to_points(modes.shifted(f), plane_.column(column).field(f), worker.queue);
        apply_twiddles(column, f, 2, 2);
      }
    });
  }

  for_each(plane_.layout().tiles, [&](Index tile, int thread) {
    Worker& worker = workers_[thread];
    worker.along_x.run(plane_.tile(tile, thread, 0, worker.queue), field_counts, function,
                       Extent::segments);
  });

  if (field_counts.to_modes == 0) return;
  const PackPointers<T>& targets = accessor_.write(transpose, 0, 0);
  for_each(plane_.layout().blocks, [&](Index column, int thread) {
    Worker& worker = workers_[thread];
    const PackTable<T> modes = column_of(targets, column, worker.spare.data() + fields_, worker);
    for (int f = 0; f < field_counts.to_modes; ++f) {
      apply_twiddles(column, f, 1, -1);
      along_columns_->to_modes(plane_.column(column).field(f), modes.shifted(f), worker.queue);
    }
  });
  clear_lanes_beyond(static_cast<int>(grid_.highest_mode(0) % kLanes<T>) + 1,
                     std::span(targets.back(), field_counts.to_modes));
  accessor_.deliver(transpose, 0, 0);
}

template class FoldedLine<float>;
template class FoldedLine<double>;

}  // namespace whorl::fft
