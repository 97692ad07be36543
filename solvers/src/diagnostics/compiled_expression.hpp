// An output's expression as a list of sweeps, which ExpressionEvaluator carries out.
#pragma once

#include <climits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "options/src/expression/evaluator.hpp"
#include "solvers/src/diagnostics/intermediates.hpp"
#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// Fields that are linear in the state and in the modes that the expression has stored.
struct LinearForms {
  int count;
  ModeLoop of_state;                 ///< sets all of them
  std::optional<ModeLoop> of_store;  ///< adds to them
  std::vector<Parity> parities;
};

/// Computes values at the grid points. In place of the model's media, its loop is given the offsets
/// of a point from the box's corner, then the uniform values, and then the held inputs.
struct PointWork {
  int media() const { return coordinates + static_cast<int>(uniforms.size()) + held; }

  /// The last are the loop's inputs. Any before them did not fit the pipeline, and are held at the
  /// grid points.
  std::vector<LinearForms> inputs;
  int coordinates;
  std::vector<expression::Evaluator> uniforms;
  int held;
  PointLoop loop;
  int results;
};

/// It has a store of modes, and variables that are numbered as those of a graph.
struct CompiledExpression {
  /// What is wanted of the expression.
  enum class Goal {
    points,   ///< its values at the grid points
    modes,    ///< its modes, apart from k = 0
    numbers,  ///< its values, which must be uniform
  };
  struct StoredObservable {
    std::string name;
    int first;  ///< its place in the store
  };
  /// Sets a variable to the mean of one form, or to the covariance of two.
  struct ModeSum {
    LinearForms forms;
    int variable;
    /// If it is set, the variable is the second sum of this loop over the forms.
    std::optional<SumLoop> integrals{};
  };
  struct PointSweep {
    PointWork work;
    /// For each result, its place in the store, or the first of the three variables of its range.
    std::vector<int> targets;
    std::vector<Parity> parities{};  ///< with which the results are stored
  };
  struct Stage {
    std::vector<ModeSum> sums;
    std::vector<PointSweep> ranges;
    std::vector<PointSweep> products;
  };

  /// The roots must be rewritten ones. No sweep sends more than `most_inputs` fields to the points.
  /// Throws std::length_error as Program::compile() does.
  static CompiledExpression of(WallSymmetry& walls, Intermediates& intermediates,
                               std::vector<Node> roots, Goal goal, const Model& model,
                               int most_inputs = INT_MAX);

  /// Reserves room for it in the plan.
  void reserve_in(Diagnostics& diagnostics) const;

  int stored = 0;
  int variables = 0;
  int transforms = 0;     ///< the most fields that a sweep sends to the points
  int point_scratch = 0;  ///< the most media and results that a PointWork has
  std::vector<StoredObservable> observables{};
  std::vector<Stage> stages{};

  // One of these is set, as the goal says.
  std::optional<PointWork> at_points{};
  std::vector<LinearForms> at_modes{};  ///< one form for each root
  std::vector<expression::Evaluator> numbers{};

  // Values at the points that use a coordinate may jump at the faces, and those that are neither
  // even nor odd have no mirror image at a wall, so they cannot be interpolated. These two then
  // give them at any position.
  /// The largest parts that can be. Each has one value, at the points or as a number.
  std::vector<std::shared_ptr<const CompiledExpression>> periodic_parts{};
  /// For each root, a formula in the coordinates and in those parts, which are the variables from
  /// expression::kFirstOtherVariable on.
  std::vector<expression::Evaluator> from_parts{};
};

}  // namespace whorl::solvers
