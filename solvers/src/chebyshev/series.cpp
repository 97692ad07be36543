#include "solvers/src/chebyshev/series.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "solvers/src/chebyshev/quads.hpp"

namespace whorl::solvers {
namespace {

using fft::Index;

/// The factor of T_m in basis function m.
long double norm_of_basis(Index m) { return m == 0 ? 1 : std::numbers::sqrt2_v<long double>; }

/// out += factor in
void add_row(double factor, const Row& in, Row& out) {
  for (int q = 0; q < kRowQuads; ++q) quads(out)[q] += factor * quads(in)[q];
}

}  // namespace

template <Real T>
void differentiate(const fft::Pack<T>* in, fft::Pack<T>* out, Index modes, double factor) {
  fft::vectorized([=] {
    constexpr int kValues = 2 * kLanes<T>;
    T here[kValues]{};   // coefficient m of the derivative
    T above[kValues]{};  // and m + 1
    for (Index m = modes - 1; m >= 0; --m) {
      const T* const from = reinterpret_cast<const T*>(in + m);
      T* const to = reinterpret_cast<T*>(out + m);
      const auto weight = static_cast<T>(2 * factor * static_cast<double>(m));
      const T norm = m == 0 ? std::numbers::sqrt2_v<T> / 2 : 1;
      WHORL_INDEPENDENT_LANES
      for (int i = 0; i < kValues; ++i) {
        const T below = above[i] + weight * from[i];
        to[i] = norm * here[i];
        above[i] = here[i];
        here[i] = below;
      }
    }
  });
}

void integrate(const Row* in, Row* out, Index modes, double factor) {
  std::fill_n(out, modes, Row{});
  for (Index m = 1; m < modes; ++m) {
    const double weight = factor / static_cast<double>(2 * m);
    add_row(m == 1 ? std::numbers::sqrt2 * weight : weight, in[m - 1], out[m]);
    if (m + 1 < modes) add_row(-weight, in[m + 1], out[m]);
  }
}

void make_vanish(Row* series, Index modes, std::array<int, 2> powers) {
  const int factors = powers[0] + powers[1];
  std::fill(series + std::max<Index>(0, modes - factors), series + modes, Row{});
  const RowScratch old(1, modes);
  for (int n = 0; n < factors; ++n) {
    std::copy_n(series, modes, old[0]);
    for (Index m = 0; m + 1 < modes; ++m) {
      const double weight = (n < powers[0] ? -0.5 : 0.5) * (m == 0 ? std::numbers::sqrt2 : 1);
      add_row(weight, old[0][m], series[m + 1]);
      add_row(weight, old[0][m + 1], series[m]);
    }
  }
}

long double basis_at_wall(Index m, int side, int derivative) {
  long double value = norm_of_basis(m);
  for (Index i = 0; i < derivative; ++i)
    value *= static_cast<long double>(m * m - i * i) / static_cast<long double>(2 * i + 1);
  return side == 1 && (m + derivative) % 2 == 1 ? -value : value;
}

template <Real T>
std::complex<double> mean_of_profile(const fft::Pack<T>* series, Index modes) {
  std::complex<double> sum = 0;
  for (Index m = (modes - 1) / 2 * 2; m >= 0; m -= 2) {
    sum += static_cast<double>(norm_of_basis(m)) / static_cast<double>(1 - m * m) *
           std::complex<double>(series[m].re[0], series[m].im[0]);
  }
  return sum;
}

double slope_of_profile(const Row* series, Index modes, int side) {
  double sum = 0;
  for (Index m = modes - 1; m > 0; --m)
    sum += static_cast<double>(side == 1 && m % 2 == 0 ? -m * m : m * m) * series[m].re[0];
  return std::numbers::sqrt2 * sum;
}

// The columns follow from T_(m+1) = 2 s T_m - T_(m-1) and (2j + 1) s P_j = (j + 1) P_(j+1) + j
// P_(j-1).
LegendreConversion::LegendreConversion(Index modes) : modes_(modes), shares_(modes) {
  for (Index j = 0; j < modes; ++j) norms_.push_back(std::sqrt(static_cast<double>(2 * j + 1)));
  std::vector<long double> present(modes + 1);
  std::vector<long double> other(modes + 1);
  present[0] = 1;
  for (Index m = 0; m < modes; ++m) {
    for (long double& share : other) share = -share;
    for (Index j = m % 2; j <= m; j += 2) {
      shares_[j].push_back(static_cast<double>(norm_of_basis(m) * present[j] / norms_[j]));
      const long double part = (m == 0 ? 1 : 2) * present[j] / static_cast<long double>(2 * j + 1);
      other[j + 1] += part * static_cast<long double>(j + 1);
      if (j > 0) other[j - 1] += part * static_cast<long double>(j);
    }
    std::swap(present, other);
  }
}

void LegendreConversion::convert(const Row* chebyshev, Row* legendre) const {
  fft::vectorized([=, this] {
    for (Index j = 0; j < modes_; ++j) {
      Quad sums[kRowQuads]{};
      Index m = j;
      for (const double share : shares_[j]) {
        WHORL_UNROLLED
        for (int q = 0; q < kRowQuads; ++q) sums[q] += share * quads(chebyshev[m])[q];
        m += 2;
      }
      WHORL_UNROLLED
      for (int q = 0; q < kRowQuads; ++q) quads(legendre[j])[q] = sums[q];
    }
  });
}

void LegendreConversion::differentiate(const Row* in, Row* out, double factor) const {
  fft::vectorized([=, this] {
    for (Index last = modes_ - 1; last >= modes_ - 2; --last) {
      Quad sums[kRowQuads]{};
      for (Index j = last; j >= 0; j -= 2) {
        WHORL_UNROLLED
        for (int q = 0; q < kRowQuads; ++q) {
          if (j + 1 < modes_) sums[q] += norms_[j + 1] * quads(in[j + 1])[q];
          quads(out[j])[q] = factor * norms_[j] * sums[q];
        }
      }
    }
  });
}

LaneValues mean_products(const Row* a, const Row* b, Index modes) {
  LaneValues means{};
  fft::vectorized([=, &means] {
    Quad sums[kRowQuads]{};
    for (Index j = 0; j < modes; ++j) {
      WHORL_UNROLLED
      for (int q = 0; q < kRowQuads; ++q) sums[q] += quads(a[j])[q] * quads(b[j])[q];
    }
    for (int lane = 0; lane < kRowLanes; ++lane)
      means[lane] = sums[lane / 4][lane % 4] + sums[kHalves + lane / 4][lane % 4];
  });
  return means;
}

template void differentiate(const fft::Pack<float>*, fft::Pack<float>*, Index, double);
template void differentiate(const fft::Pack<double>*, fft::Pack<double>*, Index, double);
template std::complex<double> mean_of_profile(const fft::Pack<float>*, Index);
template std::complex<double> mean_of_profile(const fft::Pack<double>*, Index);

}  // namespace whorl::solvers
