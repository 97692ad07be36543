// Sums over the modes of the full spectrum, which are the same on any number of ranks and threads.
//
// Short partial sums, whose terms no decomposition changes, are formed in floating point. Only
// those go into exact accumulators.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "fftcore/src/execution/mode_loops.hpp"
#include "fftcore/src/execution/reproducible_reduction.hpp"
#include "fftcore/src/execution/wavenumbers.hpp"

namespace whorl::fft::exec {

/// Where sum_over_modes() puts its sums. ModeSums provides it.
struct SumTarget {
  static constexpr int kMaxSums = 16;  ///< the most sums that one loop may form

  /// The target whose `sums[0]` is this one's `sums[first]`.
  template <Real T>
  SumTarget from(Index first) const {
    return {lanes + first * kLanes<T>, exact.from(first * ExactAccumulator::kSumSlots), pack_step};
  }

  double* lanes;           ///< the CPU's partial sums over a column, as [sum][lane]
  ExactAccumulator exact;  ///< what a GPU adds to
  /// Along x the packs of a column differ in their multiplicities, so each has partial sums of its
  /// own, this far apart. Otherwise it is zero.
  Index pack_step = 0;
};

namespace detail {

/// Each GPU thread sums a fixed range of rows of one column.
template <Real T, class Body>
struct ModeSumKernel {
  static constexpr Index kRows = 32;

  Body body;
  BlockRows rows;
  ExactAccumulator totals;

  WHORL_KERNEL void operator()(Index i) const {
    double sums[SumTarget::kMaxSums]{};
    const Index column = i % rows.width;
    const Index first = i / rows.width * kRows;
    rows.visit<T>({first, first + kRows}, 1, column, [&](Wavevector<T> k, TileCell<T> at) {
      body(k, at, Values<double>{sums, 1});
    });
    WHORL_UNROLLED
    for (int s = 0; s < SumTarget::kMaxSums; ++s) {
      if (sums[s] != 0) totals.add(i, s, rows.columns[column].multiplicity * sums[s]);
    }
  }
};

}  // namespace detail

/// Calls `body(k, at, sums)` for the modes of a block, as for_each_mode() does. The body adds to
/// `sums[0]`, `sums[1]` and so on. A mode that stands for its conjugate too is counted twice.
template <Real T, class Body>
void sum_over_modes(const ModeBlock<T>& block, const Body& body, SumTarget target) {
  if (block.rows != nullptr) {
    using Kernel = detail::ModeSumKernel<T, Body>;
    const BlockRows rows = block.shifted_rows();
    return gpu::launch(*block.space.stream(), rows.width * divide_up(rows.count, Kernel::kRows),
                       Kernel{body, rows, target.exact});
  }
  detail::for_each_lane(
      block, [body, sums = target.lanes, step = target.pack_step](Wavevector<T> k, PackLane<T> at) {
        body(k, at, Values<double>{sums + at.pack * step + at.lane, kLanes<T>});
      });
}

/// Holds several sums during a column sweep. Call sum_over_modes() for the blocks of a column
/// group, then end_column(), and take() after the sweep.
template <Real T>
class ModeSums {
 public:
  /// The wavenumbers must outlive this.
  ModeSums(ExecutionSpace space, const Wavenumbers<T>& wavenumbers, Index count)
      : wavenumbers_(wavenumbers),
        count_(count),
        pack_step_(wavenumbers.has_columns_along_x() ? count * kLanes<T> : 0),
        // The padding keeps threads off each other's cache lines.
        lanes_(space.host_threads(),
               std::vector<double>((count + 2) * kLanes<T> + ModeBlock<T>::kMaxPacks * pack_step_)),
        totals_(ReproducibleReduction::of_sums(space, count)) {}

  /// The target of a loop whose `sums[0]` is the sum of number `first`.
  SumTarget target(const ModeBlock<T>& block, Index first) {
    const SumTarget all{lanes_[block.thread].data(), totals_.accumulator(), pack_step_};
    return all.from<T>(first);
  }

  void end_column(const ColumnGroup<T>& group) {
    if (group.device_columns != nullptr) return;
    double* const lanes = lanes_[group.thread].data();
    const Multiplicities weights = wavenumbers_.multiplicities(group.column);
    const Index packs = pack_step_ > 0 ? wavenumbers_.column_length(group.column) : 1;
    for (Index s = 0; s < count_; ++s) {
      std::array<double, kLanes<T>> sums{};
      for (Index pack = 0; pack < packs; ++pack) {
        for (int lane = 0; lane < kLanes<T>; ++lane)
          sums[lane] += weights[pack][lane] * lanes[pack * pack_step_ + s * kLanes<T> + lane];
      }
      totals_.accumulator().add(group.thread, s, std::accumulate(sums.begin(), sums.end(), 0.0));
    }
    std::fill_n(lanes, packs * count_ * kLanes<T>, 0.0);
  }

  /// Collective. Returns the sums, and resets them.
  std::vector<double> take(const Communicator& communicator) {
    return totals_.take_sums(communicator);
  }

 private:
  const Wavenumbers<T>& wavenumbers_;
  Index count_;
  Index pack_step_;                         ///< as in SumTarget
  std::vector<std::vector<double>> lanes_;  ///< [thread][pack][sum][lane]
  ReproducibleReduction totals_;
};

}  // namespace whorl::fft::exec
