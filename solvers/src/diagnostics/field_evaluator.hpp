// Evaluates an observable of the state at the grid points, one tile at a time, for output.
#pragma once

#include <map>
#include <span>

#include "solvers/src/diagnostics/array.hpp"
#include "solvers/src/diagnostics/expression_evaluator.hpp"
#include "solvers/src/diagnostics/interpolator.hpp"
#include "solvers/src/diagnostics/point_sums.hpp"
#include "solvers/src/forcing/forcing_term.hpp"
#include "solvers/src/model/errors.hpp"
#include "solvers/src/runtime/workspace.hpp"

namespace whorl::solvers {

/// All functions are collective. First send a field. It can then be read any number of times, until
/// the next sweep that transforms anything.
template <Real T>
class FieldEvaluator {
 public:
  explicit FieldEvaluator(Workspace<T>& workspace)
      : workspace_(workspace),
        weights_(workspace.model.domain),
        expressions_(workspace, weights_) {}

  /// Sends an observable of the state. One that depends on the tendency includes the force.
  void send(const Observable& observable, const ForcingTerm<T>& forcing);
  /// Sends field(x + distance) - field(x), for a whole number of cells along a periodic axis.
  void send_increment(const Field& field, int axis, Index cells);
  /// Takes the place of send(), for a vector field that is already in the pipeline.
  void use_sent_fields(int first, const Field& field) {
    first_ = first;
    transforms_ = field.components;
    finish_.reset();
    release();
    parities_.assign(field.parities.begin(), field.parities.end());
  }
  /// Frees what was kept to read an expression or a lift. Another field must be sent before the
  /// next read.
  void release() {
    compiled_.reset();
    lift_ = {};
    parities_.clear();
    expressions_.release();
  }

  /// Returns the values of an expression that was compiled for numbers.
  std::vector<double> numbers(const CompiledExpression& compiled, std::span<const double> given,
                              const ForcingTerm<T>& forcing);
  /// Returns an observable at any positions, as [position][component]. It sends what it needs. An
  /// expression takes its coordinates from the positions as they are, and gives NaN where a stencil
  /// has a value that is not finite.
  std::vector<double> values_at(const Observable& observable, const ForcingTerm<T>& forcing,
                                std::span<const Position> positions);
  /// Visits the modes of an expression that was compiled for them, a component at a time.
  void visit_modes(const CompiledExpression& compiled, const ForcingTerm<T>& forcing,
                   const typename ExpressionEvaluator<T>::ModeVisitor& visit_block);

  /// Interpolates to any positions, and sets `values` as [position][component]. No value at a grid
  /// point may exceed `bound` in magnitude. It is not for expressions, and adds no lift.
  void sample(std::span<const Position> positions, double bound, std::vector<double>& values);
  /// Fills a dense [z][y][x][component] array for a part, perhaps empty, of this rank's points.
  void read(const fft::Box& box, std::span<double> dense);
  /// Returns the moments of each range of components. The components of a range are pooled.
  std::vector<Moments> moments(std::span<const fft::Range> components);
  /// Returns the range of the pooled components.
  ValueRange range(fft::Range components);
  /// What a point of average volume adds to the counts of the next two.
  double count_per_point() const { return weights_.count_per_point; }
  /// Counts the finite values of the pooled components in each bin. The edges must span them all.
  std::vector<std::int64_t> count(fft::Range components, const std::vector<double>& edges);
  /// The same for an expression of two components, as [first bin][second bin].
  std::vector<std::int64_t> count_pairs(const std::vector<double>& first_edges,
                                        const std::vector<double>& second_edges);

 private:
  void add_of_tendency(const Observable& observable, const ForcingTerm<T>& forcing,
                       const fft::ModeStore<T>& store, int first, bool sends);
  void store_finished(const Observable& observable, const fft::ModeStore<T>& store, int first);
  void prepare(const CompiledExpression& compiled, std::span<const double> given,
               const ForcingTerm<T>& forcing);
  void send_expression(const std::shared_ptr<const CompiledExpression>& compiled,
                       const ForcingTerm<T>& forcing);
  std::vector<double> sample_expression(const std::shared_ptr<const CompiledExpression>& compiled,
                                        const ForcingTerm<T>& forcing,
                                        std::span<const Position> positions);
  std::vector<double> sample_by_parts(const CompiledExpression& compiled,
                                      const ForcingTerm<T>& forcing,
                                      std::span<const Position> positions);
  template <class Function>
  void visit_expression(fft::Range planes, const Function& function);
  template <class Function>
  void visit(fft::Range planes, const Function& function);
  int components() const { return compiled_ ? results_ : finish_ ? 1 : transforms_; }
  fft::Range all_planes() const {
    return workspace_.pipeline.decomposition().plane_partition().whole;
  }

  Workspace<T>& workspace_;
  int first_ = 0;       ///< the number of the first field to read, among those in the pipeline
  int transforms_ = 0;  ///< how many fields to read
  std::optional<PointLoop> finish_;                     ///< see Observable::finish
  std::shared_ptr<const CompiledExpression> compiled_;  ///< set if an expression was sent
  int results_ = 0;                                     ///< that expression's components
  Lift lift_;                                           ///< see Observable::lift
  std::vector<Parity> parities_;  ///< of the components that are read, if they are known
  PointWeights weights_;
  ExpressionEvaluator<T> expressions_;
  std::optional<Interpolator<T>> interpolator_;
  std::optional<RangeSums> range_sums_;
  /// By the number of ranges. They are kept between calls, since a GPU is slow to allocate.
  std::map<Index, MomentSums> moment_sums_;
};

}  // namespace whorl::solvers
