// Interpolates a field to positions between the grid points, on any ranks. It uses cubic Lagrange
// polynomials, whose error is of fourth order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fftcore/src/execution/block_interpolator.hpp"
#include "solvers/src/diagnostics/locator.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

/// Sends each position to the ranks that hold points of its stencil, and adds up their partial
/// sums. The sums are integers, so the results do not depend on the number of ranks or threads.
template <Real T>
class Interpolator {
 public:
  explicit Interpolator(const Workspace<T>& workspace);

  /// Collective. Each rank gives its own positions, which may lie anywhere. No value at a grid
  /// point may exceed `bound` in magnitude, and the results are rounded to 2^-58 of it, or between
  /// walls to 2^-54. `parities` are those of the components, or none if they are not known. Returns
  /// the planes whose blocks must be added.
  fft::Range begin(std::span<const Position> positions, int components, double bound,
                   std::span<const Parity> parities);
  /// Adds a block of Workspace::visit_points(), in which the field has these values.
  void add(const PointBlock<T>& block, Values<const T> values) { local_.add(block, values); }
  /// Collective. Sets `values` to the results, as [position][component].
  void finish(std::vector<double>& values);

 private:
  using Request = exec::InterpolationRequest;

  /// Lists a request for each other rank that holds a point of its stencil. Returns whether this
  /// rank holds one.
  bool route(const Request& request);

  const Workspace<T>& workspace_;
  Locator locator_;
  exec::BlockInterpolator<T> local_;
  std::array<int, 3> points_{};
  /// [axis][cell]: whether this rank holds the cell's whole stencil along y or z.
  std::array<std::vector<char>, 3> stencil_is_local_;

  int components_ = 0;
  double unit_ = 1;  ///< the value of 1 in the integer sums
  Index position_count_ = 0;
  /// They are numbered with this rank's own positions first, and then those of the other ranks.
  std::vector<Request> requests_;
  std::vector<std::vector<Request>> sent_;  ///< by rank
  std::vector<Index> received_counts_;      ///< by rank
  std::vector<std::int64_t> sums_;          ///< [request number][component]
};

}  // namespace whorl::solvers
