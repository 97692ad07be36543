// Has the volume means of typed terms, and the work that they do, measured at each step.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solvers/src/model/model.hpp"
#include "solvers/src/symbolic/expansion.hpp"
#include "solvers/src/symbolic/wall_symmetry.hpp"

namespace whorl::solvers {

/// Without a Chebyshev axis, whatever is linear in the fields, or is the work of a linear term, is
/// summed over the modes. All the rest makes one PhysicalAverage. Functions throw what
/// Scope::guard() handles.
class TermMeans {
 public:
  /// Both arguments must outlive this.
  TermMeans(WallSymmetry& walls, Model& model)
      : walls_(walls), graph_(walls.graph), model_(model) {}

  /// Adds <terms> to `mean`. On a sine_cosine axis, that is the mean over the grid points, which is
  /// what a field with no flux gains from them.
  void add_mean(const Expansion& terms, MeanId mean);
  /// Adds the sum of <u_c terms[c]> over the given components c of the state. The work of the
  /// linear terms goes to `linear`, and that of the others to `other`.
  void add_work(const std::vector<Expansion>& terms, const std::vector<int>& components,
                MeanId linear, MeanId other);
  /// Adds <u_row symbol u_column> to `mean`.
  void add_quadratic(int row, int column, const Symbol& symbol, MeanId mean);

  /// Adds the PhysicalAverage, if any is needed. Messages name `key`.
  void finish(const std::string& key);

 private:
  void add_work_at_points(const std::vector<Expansion>& terms, const std::vector<int>& components,
                          MeanId linear, MeanId other);

  WallSymmetry& walls_;
  Graph& graph_;
  Model& model_;
  /// The pointwise sums that are left for finish(), and the mean that each adds to.
  std::vector<Expansion> integrands_;
  std::vector<MeanId> means_;
};

/// Returns the component of the state that a product of an Expansion is, if the term is linear.
std::optional<int> linear_component(const Graph& graph, const Monomial& product);

}  // namespace whorl::solvers
