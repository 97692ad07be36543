// Carries out the sweeps of a CompiledExpression. It adds nothing to the model, and keeps no array
// of the grid's size from one expression to the next.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "solvers/src/diagnostics/point_sums.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

struct LinearForms;
struct PointWork;

/// Call prepare(), and then one of the three functions that follow it, as the expression's goal
/// says. All four are collective.
template <Real T>
class ExpressionEvaluator {
 public:
  /// Adds the modes of an observable to a store, from some field on.
  using StoreObservable = std::function<void(const Observable&, const fft::ModeStore<T>&, int)>;
  using ModeVisitor = std::function<void(const BlockFields<T>&, ColumnView<T>)>;

  /// Both arguments must outlive this.
  ExpressionEvaluator(Workspace<T>& workspace, const PointWeights& weights);

  /// Computes the intermediates. `given` are the values of the first variables that
  /// Intermediates::add_variable() has returned.
  void prepare(const CompiledExpression& compiled, std::span<const double> given,
               const StoreObservable& store_observable);
  /// Leaves the inputs of compute() in the pipeline, and returns their number.
  int send(const CompiledExpression& compiled);
  /// Calls `visit(tile, modes)` with one component after another, and a block that has its
  /// wavenumbers. It keeps what the pipeline holds.
  void visit_modes(const CompiledExpression& compiled, const ModeVisitor& visit);
  std::vector<double> numbers(const CompiledExpression& compiled);

  /// Returns the values in a block of the expression that was sent. They may be overwritten, and
  /// last until the same thread's next call.
  Values<T> compute(const CompiledExpression& compiled, const PointFields<T>& run);
  /// Frees the inputs that are held at the grid points, after the last compute().
  void release() { held_ = {}; }

 private:
  fft::Range all_planes() const {
    return workspace_.pipeline.decomposition().plane_partition().whole;
  }
  void set_forms(const LinearForms& forms, const BlockFields<T>& tile, ColumnView<T> out) const;
  SweepArrays<T> store_arrays(bool changes) const;
  void send_inputs(const PointWork& work);
  Values<T> compute_into(const PointWork& work, const PointFields<T>& run, const Values<T>* out);
  void sum_modes(const CompiledExpression& compiled, std::size_t stage);
  void find_ranges(const PointWork& work, std::span<const int> variables);
  void store_products(const PointWork& work, std::span<const int> places,
                      std::span<const Parity> parities);

  Workspace<T>& workspace_;
  const PointWeights& weights_;
  SumLoop mean_;
  SumLoop covariance_;
  std::vector<double> variables_;
  ModeStorePtr<T> store_;
  std::vector<T> uniforms_;  ///< those of the work whose inputs were sent last
  exec::PointArray<T> held_;
  std::vector<DeviceArray<T>> scratch_;  ///< by thread, for the media and results of one block
  /// By the number of sums. They are kept between calls, since a GPU is slow to allocate.
  std::map<Index, exec::ModeSums<T>> mode_sums_;
  std::map<Index, RangeSums> range_sums_;
};

}  // namespace whorl::solvers
