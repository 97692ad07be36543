// Moments and histograms of a field's values at the grid points. Each add() takes the values of one
// component in a block of Workspace::visit_points(), and threads may call it at the same time.
// Each point counts with its weight. The weights must outlive the sums.
#pragma once

#include <cmath>
#include <span>

#include "solvers/src/diagnostics/point_weights.hpp"
#include "solvers/src/loops/execution.hpp"
#include "solvers/src/loops/means.hpp"

namespace whorl::solvers {

/// The moments of several samples. A sample may pool the values of several components.
class MomentSums {
 public:
  MomentSums(ExecutionSpace execution_space, const PointWeights& weights, Index samples);

  template <Real T>
  void add(Index sample, const PointBlock<T>& block, const T* values) const;

  /// Collective. `counts` has the size of each sample over all ranks. The sums are then reset.
  std::vector<Moments> take(const fft::Communicator& communicator, std::span<const double> counts);

 private:
  const PointWeights& weights_;
  ReproducibleReduction sums_;      ///< [sample][order][signed, absolute]
  ReproducibleReduction extremes_;  ///< [sample][minus the lowest, the highest]
};

struct ValueRange {
  /// Whether all the values are.
  bool is_finite() const { return std::isfinite(mean); }

  double mean;
  /// These two ignore values that are not finite. If there are no others, both are zero.
  double lowest, highest;
};

/// The ranges of several samples. It is cheaper than MomentSums.
class RangeSums {
 public:
  RangeSums(ExecutionSpace execution_space, const PointWeights& weights, Index samples);

  template <Real T>
  void add(Index sample, const PointBlock<T>& block, const T* values) const;

  /// Collective. `count` is the size of each sample over all ranks. The sums are then reset.
  std::vector<ValueRange> take(const fft::Communicator& communicator, double count);

 private:
  const PointWeights& weights_;
  ReproducibleReduction sums_;
  ReproducibleReduction extremes_;  ///< [sample][minus the lowest, the highest]
};

/// Values that are not finite are not counted. See PointWeights::count_per_point for the unit.
class Histogram {
 public:
  /// The edges of the bins must rise, and span all finite values.
  Histogram(ExecutionSpace execution_space, const PointWeights& weights,
            const std::vector<double>& edges);

  template <Real T>
  void add(const PointBlock<T>& block, const T* values) const;

  /// Collective. Returns the count of each bin, and resets it.
  std::vector<std::int64_t> take(const fft::Communicator& communicator) {
    return counts_.take_counts(communicator);
  }

 private:
  const PointWeights& weights_;
  DeviceArray<double> edges_;
  ReproducibleReduction counts_;
};

/// Counts the points at which two values are both finite, by the bin of each.
class JointHistogram {
 public:
  /// Both have as many edges. A float must be able to count the pairs of bins.
  JointHistogram(ExecutionSpace execution_space, const PointWeights& weights,
                 const std::vector<double>& first_edges, const std::vector<double>& second_edges);

  /// Overwrites the first of the two fields.
  template <Real T>
  void add(const PointBlock<T>& block, Values<T> values) const;

  /// Collective. Returns the counts as [first bin][second bin], and resets them.
  std::vector<std::int64_t> take(const fft::Communicator& communicator) {
    return counts_.take_counts(communicator);
  }

 private:
  const PointWeights& weights_;
  DeviceArray<double> first_edges_, second_edges_;
  ReproducibleReduction counts_;
};

}  // namespace whorl::solvers
