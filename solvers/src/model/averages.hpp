// The two ways to compute a volume mean: as a sum over modes, or from values at the grid points.
// Several averages may add to the same mean.
#pragma once

#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "fftcore/src/plan/plan.hpp"
#include "solvers/src/model/observable.hpp"

namespace whorl::solvers {

/// Volume means that are sums over the modes of the state, and so cost no transform.
struct SpectralAverage {
  Field field;
  std::vector<MeanId> means;  ///< one for each sum of the loop
  SumLoop loop;
};

/// Picks out the k = 0 mode of each of `Count` fields, which is its volume mean.
template <int Count>
struct MeansOf {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> fields, Values<double> sums) const {
    WHORL_UNROLLED
    for (int f = 0; f < Count; ++f) sums[f] += (1 - unless_mean(k)) * fields[f].re;
  }
};

/// The volume means of quantities that are formed at the grid points. They cost transforms of their
/// own, once in each step.
struct PhysicalAverage {
  /// `kernel(in, out)` sets `Kernel::kProducts` values at one point, one for each of `means`.
  template <class Kernel>
  static PhysicalAverage of(std::vector<Observable> inputs, Kernel kernel,
                            std::vector<MeanId> means) {
    if (std::ssize(means) != Kernel::kProducts)
      throw std::logic_error("a physical average needs one mean for each of its products");
    return {std::move(inputs), Kernel::kProducts, point_loop(kernel), std::move(means),
            sum_loop(MeansOf<Kernel::kProducts>{})};
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
  }

  fft::FieldCounts field_counts() const {
    fft::FieldCounts fields{.to_modes = products, .exact = true};
    for (const Observable& input : inputs) fields.to_points += input.components;
    return fields;
  }

  std::vector<Observable> inputs;
  int products;
  PointLoop multiply;
  std::vector<MeanId> means;  ///< one for each sum of `sum`
  SumLoop sum;                ///< runs over the modes of the products
  /// If it is set, it runs after the sums have been added, and sets means that derive from them.
  std::function<void(Means&)> conclude{};
  /// Returns the order of magnitude of the inputs. If it is set, a run in single precision divides
  /// the inputs by it, so that their powers stay in range.
  std::function<double(const Means&)> magnitude{};
  /// With `magnitude`, each mean must be homogeneous in the inputs. These are the degrees.
  std::vector<int> degrees{};
  /// The inputs go through these in order, and `multiply` is given the results of the last.
  std::vector<TransformPair> transform_pairs{};
  /// Between walls, those with which the products are transformed. By default they are even, which
  /// makes the mode k = 0 of any product its mean over the grid points.
  std::vector<Parity> parities{};
};

}  // namespace whorl::solvers
