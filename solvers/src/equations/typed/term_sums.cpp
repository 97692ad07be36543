#include "solvers/src/equations/typed/term_sums.hpp"

namespace whorl::solvers {
namespace {

template <Real T>
struct WeightedOverlap {
  ColumnView<T> in;
  const T* weights;
  Complex<double> phase;
  int row;
  int column;

  template <class At>
  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, At at, Values<double> sums) const {
    const Modes<double> u = at.in(in).widened();
    sums[0] += weights[at.index()] * overlap(u[row], phase * u[column]);
  }
};

struct AffineMean {
  double factor;
  double constant;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> field, Values<double> sums) const {
    sums[0] += (1 - unless_mean(k)) * (factor * field[0].re + constant);
  }
};

}  // namespace

SumLoop weighted_overlap_sum(const LinearLoop& factor, bool is_imaginary, int row, int column) {
  const Complex<double> phase{is_imaginary ? 0.0 : 1.0, is_imaginary ? 1.0 : 0.0};
  return SumLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, SumTarget target) {
    T* const weights = exec::cleared_table(block);
    factor.in<T>()(block, 1, weights);
    exec::sum_over_modes(block, WeightedOverlap<T>{in, weights, phase, row, column}, target);
  });
}

SumLoop affine_mean_sum(double factor, double constant) {
  return sum_loop(AffineMean{factor, constant});
}

SumLoop field_mean_sums(int count) {
  const SumLoop mean = affine_mean_sum(1, 0);
  return SumLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, SumTarget target) {
    for (int n = 0; n < count; ++n) mean.in<T>()(block, in.from_field(n), target.from<T>(n));
  });
}

}  // namespace whorl::solvers
