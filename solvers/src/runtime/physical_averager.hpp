// Computes a model's physical averages: the means of values that are formed at the grid points. The
// values are transformed as products are, and each mean is read from its mode at k = 0.
#pragma once

#include <algorithm>
#include <cmath>
#include <deque>

#include "solvers/src/chebyshev/column_loops.hpp"
#include "solvers/src/runtime/spectral_averager.hpp"
#include "solvers/src/runtime/term_evaluator.hpp"

namespace whorl::solvers {

template <Real T>
class PhysicalAverager {
 public:
  /// The averages must outlive it.
  PhysicalAverager(Workspace<T>& workspace, std::span<const PhysicalAverage> averages)
      : workspace_(workspace), averages_(averages) {
    const Field all_products{};
    for (const PhysicalAverage& average : averages) {
      evaluators_.emplace_back(workspace, TermSet::of(average));
      averagers_.emplace_back(
          workspace, std::vector<SpectralAverage>{{all_products, average.means, average.sum}});
    }
  }

  /// Collective. Adds each physical average of the state to `means`, which must hold its spectral
  /// averages. Each takes three sweeps.
  void add_to(Means& means) {
    for (std::size_t i = 0; i < averagers_.size(); ++i) {
      const PhysicalAverage& average = averages_[i];
      const double scale = input_scale(average, means);
      workspace_.context.means = means;
      workspace_.context.input_scale = scale;
      evaluators_[i].set_input_scale(scale);
      evaluators_[i].send_inputs();
      evaluators_[i].form_products();
      evaluators_[i].receive_products(
          [&](const BlockFields<T>& tile) {
            if (workspace_.model.domain.grid.has_chebyshev())
              move_means_to_first_mode(tile.block, average.products, tile.arriving);
            averagers_[i].add_block(tile, tile.arriving);
          },
          [&](const ColumnGroup<T>& column) { averagers_[i].end_column(column); });
      Means found = averagers_[i].take_means();
      for (std::size_t n = 0; n < average.degrees.size(); ++n)
        found.set(average.means[n], found[average.means[n]] / std::pow(scale, average.degrees[n]));
      means.add(found);
      if (average.conclude) average.conclude(means);
    }
  }

 private:
  /// Returns a factor that brings the inputs near one, so that their powers fit a float. It is a
  /// power of two, and so adds no rounding error.
  static double input_scale(const PhysicalAverage& average, const Means& means) {
    constexpr int kHarmlessExponent = 12;
    constexpr int kLargestExponent = 126;
    if (sizeof(T) == sizeof(double) || !average.magnitude) return 1;
    const double magnitude = average.magnitude(means);
    const int exponent = std::isnormal(magnitude) ? std::ilogb(magnitude) : 0;
    if (std::abs(exponent) <= kHarmlessExponent) return 1;
    return std::ldexp(1.0, -std::clamp(exponent, -kLargestExponent, kLargestExponent));
  }

  Workspace<T>& workspace_;
  std::span<const PhysicalAverage> averages_;
  // Each has one entry for each physical average.
  std::deque<TermEvaluator<T>> evaluators_;
  std::deque<SpectralAverager<T>> averagers_;
};

}  // namespace whorl::solvers
