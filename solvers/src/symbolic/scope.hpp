// The names that an expression about a model may use: the coordinates, the time, the evolved and
// the derived fields, and the deck's parameters and definitions.
#pragma once

#include <string>
#include <vector>

#include "options/src/expression/translator.hpp"
#include "options/src/settings.hpp"
#include "solvers/src/expression/program.hpp"
#include "solvers/src/model/model.hpp"
#include "solvers/src/symbolic/expansion.hpp"
#include "solvers/src/symbolic/wall_symmetry.hpp"

namespace whorl::solvers {

/// Returns a lift as a formula in the coordinates.
Node node_of(const Lift& lift, Graph& graph, const Domain& domain);

/// Field n of its graph is component n of the state. A field's name stands for that plus its lift.
class Scope {
 public:
  /// The model must have all its fields. The settings must outlive this.
  Scope(const options::Settings& settings, const Model& model);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// Translates the value of a deck key. Throws DeckError.
  expression::Tensor read(const std::string& key);
  /// Throws std::invalid_argument for a derivative of a field whose conditions contradict each
  /// other along an edge. Its modes jump at some walls, so their derivative is not the field's.
  void require_valid_derivatives(const expression::Tensor& value) const;
  /// Multiplies out a node, as suits the deck's precision. Throws as solvers::expand() does.
  Expansion expansion_of(Node node);
  /// Runs `work`, and turns its errors about an expression into a DeckError for `key`.
  void guard(const std::string& key, const std::function<void()>& work) const;

  Graph graph;
  WallSymmetry walls;
  expression::Translator translator;
  /// How each component of the state is written, such as "T", "velocity.x" or "A_real".
  std::vector<std::string> component_names{};

 protected:
  /// The translator's rule. Throws std::invalid_argument if the walls do not determine the result.
  Node apply_multiplier(const Symbol& symbol, Node operand);

 private:
  const options::Settings& settings_;
  std::vector<int> without_derivatives_;  ///< components of the state
};

}  // namespace whorl::solvers
