#include "solvers/src/chebyshev/galerkin.hpp"

#include <Eigen/LU>
#include <map>
#include <numbers>

#include "solvers/src/chebyshev/quads.hpp"
#include "solvers/src/chebyshev/series.hpp"

namespace whorl::solvers {
namespace {

using fft::Index;

/// Returns the rows of a derivative of Chebyshev basis function m. That derivative is a single
/// ultraspherical polynomial. It is converted to those of the equation's order, and is truncated at
/// half that order, whose weight is the one of the Galerkin method.
std::map<Index, double> rows_of_basis(Index m, int derivative, int order, Index rows) {
  if (m < derivative) return {};
  double first = m == 0 ? 1 : std::numbers::sqrt2;
  for (int i = 0; i < derivative; ++i) first *= i == 0 ? static_cast<double>(m) : 2 * i;
  std::map<Index, double> coefficients{{m - derivative, first}};
  for (int level = derivative; level < order; ++level) {
    std::map<Index, double> converted;
    for (const auto& [degree, value] : coefficients) {
      if (level >= order / 2 && degree >= rows) continue;
      const double share =
          level > 0 ? level / static_cast<double>(level + degree) : (degree == 0 ? 1 : 0.5);
      converted[degree] += share * value;
      if (degree >= 2) converted[degree - 2] -= share * value;
    }
    coefficients = converted;
  }
  return coefficients;
}

/// Returns the coefficients from `first` on of the series that begins with one there, is as short
/// as it can be, and meets the conditions.
std::array<double, 5> stencil_of(Index first, const std::vector<Vanishing>& conditions) {
  Eigen::Matrix<long double, 4, 4> matrix = Eigen::Matrix<long double, 4, 4>::Identity();
  Eigen::Matrix<long double, 4, 1> right = Eigen::Matrix<long double, 4, 1>::Zero();
  const auto order = std::ssize(conditions);
  for (Index i = 0; i < order; ++i) {
    const auto [side, derivative] = conditions[i];
    const long double scale = basis_at_wall(first + order, side, derivative);
    right(i) = -basis_at_wall(first, side, derivative) / scale;
    for (Index j = 0; j < order; ++j)
      matrix(i, j) = basis_at_wall(first + 1 + j, side, derivative) / scale;
  }
  const Eigen::Matrix<long double, 4, 1> rest = matrix.partialPivLu().solve(right);
  std::array<double, 5> stencil{1};
  for (Index j = 0; j < order; ++j) stencil.at(1 + j) = static_cast<double>(rest(j));
  return stencil;
}

/// Sets `sum` to one entry of an operator's matrix, for half of the lanes.
template <int Order>
void entry_of(const EvenOperator& of, int half, const std::array<double, 3>& parts, Quad& sum) {
  sum = parts[0] * quads(of[0])[half] + parts[1] * quads(of[1])[half];
  if constexpr (Order == 4) sum += parts[2] * quads(of[2])[half];
}

}  // namespace

GalerkinBasis::GalerkinBasis(Index modes, const std::vector<Vanishing>& conditions)
    : modes_(modes), order_(static_cast<int>(conditions.size())), bands_(modes - order_) {
  for (int i = 0; i < order_; i += 2)
    is_symmetric_ = is_symmetric_ && conditions[i].derivative == conditions[i + 1].derivative;
  for (Index j = 0; j < std::ssize(bands_); ++j) bands_[j].stencil = stencil_of(j, conditions);
  for (Index m = 0; m < modes; ++m) add_column(m);
}

/// Enters what Chebyshev basis function m contributes to all the matrices.
void GalerkinBasis::add_column(Index m) {
  const Index rows = std::ssize(bands_);
  for (const auto& [j, value] : rows_of_basis(m, 1, order_, rows))
    bands_[j].derivative.at((m - j) / 2) = value;
  for (int part = 0; 2 * part <= order_; ++part) {
    for (const auto& [j, value] : rows_of_basis(m, 2 * part, order_, rows)) {
      bands_[j].on_series.at((m - j) / 2).at(part) = value;
      for (Index k = std::max<Index>(0, m - order_); k <= m && k < rows; ++k)
        bands_[j].on_basis.at(k - j + order_).at(part) += bands_[k].stencil.at(m - k) * value;
    }
  }
}

template <int Order>
void GalerkinBasis::apply_of_order(const EvenOperator& of, const Row* series, Row* rows) const {
  fft::vectorized([=, bands = bands_.data(), last = modes_ - 1] {
    for (Index j = 0; j <= last - Order; ++j) {
      for (int half = 0; half < kHalves; ++half) {
        Quad re{};
        Quad im{};
        WHORL_UNROLLED
        for (int e = 0; e <= Order; ++e) {
          Quad entry;
          entry_of<Order>(of, half, bands[j].on_series[e], entry);
          const Quad* const in = quads(series[std::min(j + Index{2} * e, last)]);
          re += entry * in[half];
          im += entry * in[kHalves + half];
        }
        quads(rows[j])[half] = re;
        quads(rows[j])[kHalves + half] = im;
      }
    }
  });
  std::fill_n(rows + modes_ - Order, Order, Row{});
}

void GalerkinBasis::apply(const EvenOperator& of, const Row* series, Row* rows) const {
  const bool differentiates = of[1] != LaneValues{} || of[2] != LaneValues{};
  if (differentiates)
    return order_ == 4 ? apply_of_order<4>(of, series, rows) : apply_of_order<2>(of, series, rows);
  // The lanes then share one matrix.
  const auto multiply = [&]<int Order> {
    fft::vectorized([=, factors = of[0], bands = bands_.data(), last = modes_ - 1] {
      for (Index j = 0; j <= last - Order; ++j) {
        Quad sums[kRowQuads]{};
        WHORL_UNROLLED
        for (Index e = 0; e <= Order; ++e) {
          const Quad* const in = quads(series[std::min(j + 2 * e, last)]);
          WHORL_UNROLLED
          for (int q = 0; q < kRowQuads; ++q) sums[q] += bands[j].on_series[e][0] * in[q];
        }
        WHORL_UNROLLED
        for (int q = 0; q < kRowQuads; ++q)
          quads(rows[j])[q] = quads(factors)[q % kHalves] * sums[q];
      }
    });
    std::fill_n(rows + modes_ - Order, Order, Row{});
  };
  order_ == 4 ? multiply.operator()<4>() : multiply.operator()<2>();
}

void GalerkinBasis::add_derivative(const Row* series, Row* rows) const {
  fft::vectorized([=, bands = bands_.data(), count = std::ssize(bands_), last = modes_ - 1] {
    for (Index j = 0; j < count; ++j) {
      Quad sums[kRowQuads]{};
      WHORL_UNROLLED
      for (Index e = 0; e < kHighestOrder; ++e) {
        const Quad* const in = quads(series[std::min(j + 2 * e + 1, last)]);
        WHORL_UNROLLED
        for (int q = 0; q < kRowQuads; ++q) sums[q] += bands[j].derivative[e] * in[q];
      }
      WHORL_UNROLLED
      for (int q = 0; q < kRowQuads; ++q) quads(rows[j])[q] += sums[q];
    }
  });
}

// Gaussian elimination needs no pivoting here. Row j of the upper factor, divided by its diagonal
// entry, takes up `Order / Step` Rows of `upper`, with two entries in each.
template <int Order, int Step>
void GalerkinBasis::eliminate(const EvenOperator& of, const Row* rows, Row* upper,
                              Row* solution) const {
  fft::vectorized([=, bands = bands_.data(), count = std::ssize(bands_)] {
    constexpr int kBelow = Order / Step;
    constexpr int kAbove = 2 * kBelow;
    for (Index j = 0; j < count; ++j) {
      for (int half = 0; half < kHalves; ++half) {
        Quad entries[kBelow + 1 + kAbove];
        WHORL_UNROLLED
        for (std::size_t e = 0; e <= kBelow + kAbove; ++e)
          entry_of<Order>(of, half, bands[j].on_basis[e * Step], entries[e]);
        Quad re = quads(rows[j])[half];
        Quad im = quads(rows[j])[kHalves + half];
        WHORL_UNROLLED
        for (int e = 0; e < kBelow; ++e) {
          const Index earlier = j - Order + Index{e} * Step;
          const Quad* const pivot_row = quads(upper[earlier * kBelow]) + half;
          WHORL_UNROLLED
          for (Index a = 0; a < kAbove; ++a)
            entries[e + 1 + a] -= entries[e] * pivot_row[kHalves * a];
          re -= entries[e] * quads(solution[earlier])[half];
          im -= entries[e] * quads(solution[earlier])[kHalves + half];
        }
        const Quad inverse = 1 / entries[kBelow];
        WHORL_UNROLLED
        for (Index a = 0; a < kAbove; ++a)
          quads(upper[j * kBelow])[kHalves * a + half] = inverse * entries[kBelow + 1 + a];
        quads(solution[j])[half] = inverse * re;
        quads(solution[j])[kHalves + half] = inverse * im;
      }
    }
  });
}

template <int Order, int Step>
void GalerkinBasis::substitute(const Row* upper, Row* solution, Row* series) const {
  fft::vectorized([=, bands = bands_.data(), count = std::ssize(bands_)] {
    constexpr Index kBelow = Order / Step;
    // Each row is stored only after all its loads, since the compiler must assume that they alias.
    for (Index j = count - 1; j >= -Order; --j) {
      Quad sums[kRowQuads]{};
      if (j >= 0) {
        WHORL_UNROLLED
        for (int q = 0; q < kRowQuads; ++q) {
          sums[q] = quads(solution[j])[q];
          WHORL_UNROLLED
          for (Index a = 2 * kBelow - 1; a >= 0; --a) {
            sums[q] -= quads(upper[j * kBelow])[kHalves * a + q % kHalves] *
                       quads(solution[j + (a + 1) * Step])[q];
          }
        }
        WHORL_UNROLLED
        for (int q = 0; q < kRowQuads; ++q) quads(solution[j])[q] = sums[q];
      }
      // That completes the Chebyshev coefficient j + Order.
      WHORL_UNROLLED
      for (int e = Order; e >= 0; e -= Step) {
        const Index k = j + Order - e;
        const double share = bands[std::clamp<Index>(k, 0, count - 1)].stencil[e];
        WHORL_UNROLLED
        for (int q = 0; q < kRowQuads; ++q)
          sums[q] = e == Order ? share * sums[q] : sums[q] + share * quads(solution[k])[q];
      }
      WHORL_UNROLLED
      for (int q = 0; q < kRowQuads; ++q) quads(series[j + Order])[q] = sums[q];
    }
  });
}

// Zeros before the first row and after the last spare the loops any special cases.
void GalerkinBasis::solve(const EvenOperator& of, const Row* rows, Row* series) const {
  const auto solve_with = [&]<int Order, int Step> {
    constexpr Index kBelow = Order / Step;
    const RowScratch upper(kBelow, modes_);
    const RowScratch solution(1, modes_ + Index{2} * Order);
    std::fill_n(upper[0], Order * kBelow, Row{});
    std::fill_n(solution[0], Order, Row{});
    std::fill_n(solution[0] + modes_, 2 * Order, Row{});
    eliminate<Order, Step>(of, rows, upper[0] + Order * kBelow, solution[0] + Order);
    substitute<Order, Step>(upper[0] + Order * kBelow, solution[0] + Order, series);
  };
  if (order_ == 4) {
    is_symmetric_ ? solve_with.operator()<4, 2>() : solve_with.operator()<4, 1>();
  } else {
    is_symmetric_ ? solve_with.operator()<2, 2>() : solve_with.operator()<2, 1>();
  }
}

}  // namespace whorl::solvers
