#include "solvers/src/chebyshev/column_means.hpp"

#include <algorithm>
#include <memory>
#include <numbers>

namespace whorl::solvers {

template <Real T>
void replace_by_means(fft::Pack<T>* series, fft::Index modes) {
  std::array<double, kLanes<T>> re{};
  std::array<double, kLanes<T>> im{};
  for (fft::Index m = (modes - 1) / 2 * 2; m >= 0; m -= 2) {
    const double mean = m == 0 ? 1 : std::numbers::sqrt2 / static_cast<double>(1 - m * m);
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      re[lane] += mean * series[m].re[lane];
      im[lane] += mean * series[m].im[lane];
    }
  }
  std::fill_n(series, modes, fft::Pack<T>{});
  for (int lane = 0; lane < kLanes<T>; ++lane) {
    series->re[lane] = static_cast<T>(re[lane]);
    series->im[lane] = static_cast<T>(im[lane]);
  }
}

SumLoop mean_or_covariance_loop(const ChebyshevAxis& across, int fields) {
  if (fields == 1) {
    return SumLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, SumTarget target) {
      if (holds_mean_profile(block))
        target.lanes[kLanes<T>] += mean_of_profile(in.data, across.modes).real();
    });
  }
  const auto legendre = std::make_shared<const LegendreConversion>(across.modes);
  return SumLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, SumTarget target) {
    for_each_lane_group(across, block, [&](const LaneGroup& group) {
      const GroupView<T> values(in, 2, across.modes, group);
      const RowScratch series(2, across.modes);
      for (const int f : {0, 1}) {
        legendre->convert(values.rows().field(f), series[f]);
        if (group.has_mean) series[f]->re[0] = 0;
      }
      const LaneValues products = mean_products(series[0], series[1], across.modes);
      for (int lane = 0; lane < kRowLanes; ++lane)
        target.lanes[kLanes<T> + group.first + lane] += products[lane];
    });
  });
}

template void replace_by_means(fft::Pack<float>*, fft::Index);
template void replace_by_means(fft::Pack<double>*, fft::Index);

}  // namespace whorl::solvers
