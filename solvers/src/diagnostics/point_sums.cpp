#include "solvers/src/diagnostics/point_sums.hpp"

#include <cmath>

#include "fftcore/src/execution/point_reductions.hpp"

namespace whorl::solvers {
namespace {

constexpr int kMomentOrders = Moments::kHighestOrder;

/// The lowest and the highest value in each of several sets.
template <int Count>
struct Extremes {
  WHORL_KERNEL Extremes() {
    for (int i = 0; i < Count; ++i) {
      lowest[i] = HUGE_VAL;
      highest[i] = -HUGE_VAL;
    }
  }

  WHORL_KERNEL void add(int i, double low, double high) {
    lowest[i] = low < lowest[i] ? low : lowest[i];
    highest[i] = high > highest[i] ? high : highest[i];
  }
  /// Updates two maxima with the first `used` sets: minus the lowest value, and the highest.
  WHORL_KERNEL void merge(Index thread, Index used, ExactAccumulator maxima) const {
    for (Index i = 0; i < used; ++i) {
      maxima.update_max(thread, 0, -lowest[i]);
      maxima.update_max(thread, 1, highest[i]);
    }
  }

  double lowest[Count], highest[Count];
};

/// The reducer for exec::reduce_values().
struct MomentReducer {
  template <int Count>
  struct Partials {
    WHORL_KERNEL void add(int i, double value, double weight = 1) {
      extremes.add(i, value, value);
      double product = weight;
      WHORL_UNROLLED
      for (int n = 0; n < kMomentOrders; ++n) {
        product *= value;
        sums[2 * n][i] += product;
        sums[2 * n + 1][i] += std::abs(product);
      }
    }

    Extremes<Count> extremes;
    double sums[2 * kMomentOrders][Count]{};
  };

  template <int Count>
  WHORL_KERNEL void merge(Index thread, const Partials<Count>& partials, Index used) const {
    partials.extremes.merge(thread, used, extremes);
    WHORL_UNROLLED
    for (int s = 0; s < 2 * kMomentOrders; ++s) {
      double sum = 0;
      for (Index i = 0; i < used; ++i) sum += partials.sums[s][i];
      totals.add(thread, s, sum);
    }
  }

  ExactAccumulator totals;
  ExactAccumulator extremes;
};

/// Another reducer for exec::reduce_values().
struct RangeReducer {
  template <int Count>
  struct Partials {
    WHORL_KERNEL void add(int i, double value, double weight = 1) {
      const bool is_finite = std::abs(value) < HUGE_VAL;
      extremes.add(i, is_finite ? value : HUGE_VAL, is_finite ? value : -HUGE_VAL);
      sum[i] += weight * value;
    }

    Extremes<Count> extremes;
    double sum[Count]{};
  };

  template <int Count>
  WHORL_KERNEL void merge(Index thread, const Partials<Count>& partials, Index used) const {
    partials.extremes.merge(thread, used, extremes);
    double sum = 0;
    for (Index i = 0; i < used; ++i) sum += partials.sum[i];
    total.add(thread, 0, sum);
  }

  ExactAccumulator total;
  ExactAccumulator extremes;
};

// The binary search has no branch, since neighbouring points fall into unrelated bins.
WHORL_KERNEL Index find_bin(const double* edges, Index bins, double value) {
  Index bin = 0;
  for (Index left = bins; left > 1; left -= left / 2)
    bin += edges[bin + left / 2] <= value ? left / 2 : 0;
  return bin;
}

struct CountInBin {
  const double* edges;
  Index bins;
  ExactAccumulator counts;

  WHORL_KERNEL void operator()(Index thread, double value) const {
    if (std::isfinite(value)) counts.count(thread, find_bin(edges, bins, value));
  }
};

/// Replaces the first value by the number of the pair of bins, or by -1.
template <Real T>
struct FindPairOfBins {
  const double* first_edges;
  const double* second_edges;
  Index bins;
  T* first;
  const T* second;

  WHORL_KERNEL void operator()(Index i) const {
    const Index pair =
        find_bin(first_edges, bins, first[i]) * bins + find_bin(second_edges, bins, second[i]);
    first[i] = std::isfinite(first[i]) && std::isfinite(second[i]) ? static_cast<T>(pair) : -1;
  }
};

struct CountPairOfBins {
  ExactAccumulator counts;

  WHORL_KERNEL void operator()(Index thread, double pair) const {
    if (pair >= 0) counts.count(thread, static_cast<Index>(pair));
  }
};

/// As exec::reduce_values(), whose partial sums it keeps. Weights that vary are for the CPU only.
template <Real T, class Reducer>
void reduce_by_volume(const PointWeights& weights, const PointBlock<T>& block, const T* values,
                      const Reducer& reducer) {
  if (weights.are_uniform()) return exec::reduce_values(block, values, reducer);
  constexpr int kRows = fft::PointTile<T>::kRows;
  typename Reducer::template Partials<kRows> partials;
  block.cpu_tile->for_each_point([&](Index i, const std::array<Index, 3>& point) {
    partials.add(static_cast<int>(i % kRows), values[i], weights.by_point[point[weights.axis]]);
  });
  reducer.merge(block.thread, partials, block.cpu_tile->y.size());
}

/// Adds the weight of each point to the bin `bin_of(value)`, unless that is negative.
template <Real T, class BinOf>
void count_by_volume(const PointWeights& weights, const PointBlock<T>& block, const T* values,
                     const ExactAccumulator& counts, const BinOf& bin_of) {
  std::uint64_t* const own = counts.replica(block.thread);
  block.cpu_tile->for_each_point([&](Index i, const std::array<Index, 3>& point) {
    const double count = weights.count_per_point * weights.by_point[point[weights.axis]];
    if (const Index bin = bin_of(values[i]); bin >= 0) own[bin] += std::llround(count);
  });
}

}  // namespace

MomentSums::MomentSums(ExecutionSpace execution_space, const PointWeights& weights, Index samples)
    : weights_(weights),
      sums_(ReproducibleReduction::of_sums(execution_space, samples * 2 * kMomentOrders)),
      extremes_(execution_space, 2 * samples) {}

template <Real T>
void MomentSums::add(Index sample, const PointBlock<T>& block, const T* values) const {
  const Index first_sum = sample * 2 * kMomentOrders;
  reduce_by_volume(weights_, block, values,
                   MomentReducer{sums_.accumulator().from(first_sum * ExactAccumulator::kSumSlots),
                                 extremes_.accumulator().from(2 * sample)});
}

std::vector<Moments> MomentSums::take(const fft::Communicator& communicator,
                                      std::span<const double> counts) {
  const std::vector<double> ends = extremes_.take_peaks(communicator);
  const std::vector<double> totals = sums_.take_sums(communicator);
  std::vector<Moments> all;
  for (std::size_t sample = 0; sample < counts.size(); ++sample) {
    Moments& found = all.emplace_back(Moments{-ends[2 * sample], ends[2 * sample + 1], {1}, {1}});
    for (int n = 0; n < kMomentOrders; ++n) {
      found.power[n + 1] = totals[2 * (sample * kMomentOrders + n)] / counts[sample];
      found.absolute[n + 1] = totals[2 * (sample * kMomentOrders + n) + 1] / counts[sample];
    }
  }
  return all;
}

RangeSums::RangeSums(ExecutionSpace execution_space, const PointWeights& weights, Index samples)
    : weights_(weights),
      sums_(ReproducibleReduction::of_sums(execution_space, samples)),
      extremes_(execution_space, 2 * samples) {}

template <Real T>
void RangeSums::add(Index sample, const PointBlock<T>& block, const T* values) const {
  reduce_by_volume(weights_, block, values,
                   RangeReducer{sums_.accumulator().from(sample * ExactAccumulator::kSumSlots),
                                extremes_.accumulator().from(2 * sample)});
}

std::vector<ValueRange> RangeSums::take(const fft::Communicator& communicator, double count) {
  std::vector<double> ends = extremes_.take_peaks(communicator);
  // The sign of a zero would depend on the order of the ranks.
  for (double& end : ends) end = std::isfinite(end) && end != 0 ? end : 0;
  const std::vector<double> totals = sums_.take_sums(communicator);
  std::vector<ValueRange> all;
  for (std::size_t sample = 0; sample < totals.size(); ++sample)
    all.push_back({totals[sample] / count, 0 - ends[2 * sample], ends[2 * sample + 1]});
  return all;
}

Histogram::Histogram(ExecutionSpace execution_space, const PointWeights& weights,
                     const std::vector<double>& edges)
    : weights_(weights),
      edges_(execution_space, std::ssize(edges)),
      counts_(execution_space, std::ssize(edges) - 1) {
  edges_.assign(edges);
}

template <Real T>
void Histogram::add(const PointBlock<T>& block, const T* values) const {
  if (!weights_.are_uniform()) {
    return count_by_volume(weights_, block, values, counts_.accumulator(), [&](double value) {
      return std::isfinite(value) ? find_bin(edges_.data(), edges_.size() - 1, value) : -1;
    });
  }
  exec::scatter_values(block, values,
                       CountInBin{edges_.data(), edges_.size() - 1, counts_.accumulator()});
}

JointHistogram::JointHistogram(ExecutionSpace execution_space, const PointWeights& weights,
                               const std::vector<double>& first_edges,
                               const std::vector<double>& second_edges)
    : weights_(weights),
      first_edges_(execution_space, std::ssize(first_edges)),
      second_edges_(execution_space, std::ssize(second_edges)),
      counts_(execution_space, (std::ssize(first_edges) - 1) * (std::ssize(second_edges) - 1)) {
  first_edges_.assign(first_edges);
  second_edges_.assign(second_edges);
}

template <Real T>
void JointHistogram::add(const PointBlock<T>& block, Values<T> values) const {
  exec::for_each_point(block, FindPairOfBins<T>{first_edges_.data(), second_edges_.data(),
                                                first_edges_.size() - 1, &values[0], &values[1]});
  if (!weights_.are_uniform()) {
    return count_by_volume<T>(weights_, block, &values[0], counts_.accumulator(),
                              [](double pair) { return static_cast<Index>(pair); });
  }
  exec::scatter_values<T>(block, &values[0], CountPairOfBins{counts_.accumulator()});
}

template void RangeSums::add(Index, const PointBlock<float>&, const float*) const;
template void RangeSums::add(Index, const PointBlock<double>&, const double*) const;
template void JointHistogram::add(const PointBlock<float>&, Values<float>) const;
template void JointHistogram::add(const PointBlock<double>&, Values<double>) const;
template void MomentSums::add(Index, const PointBlock<float>&, const float*) const;
template void MomentSums::add(Index, const PointBlock<double>&, const double*) const;
template void Histogram::add(const PointBlock<float>&, const float*) const;
template void Histogram::add(const PointBlock<double>&, const double*) const;

}  // namespace whorl::solvers
