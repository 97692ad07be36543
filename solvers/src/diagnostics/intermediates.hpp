// Takes out of an output's expression all that cannot be computed point by point from linear
// functions of the modes: means, extremes, and multipliers of products.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solvers/src/symbolic/wall_symmetry.hpp"

namespace whorl::solvers {

/// Something that must be known before an expression can be evaluated.
struct Intermediate {
  enum class Kind {
    observable,  ///< the modes of the derived field `name`
    product,     ///< the modes of an operand that is formed at the grid points
    mean,        ///< the mode k = 0 of a field; with a Chebyshev axis, the mean of a linear operand
    covariance,  ///< the sum over all modes but k = 0 of two linear operands of one parity
    integral,    ///< the volume mean of a linear operand of one parity, times a polynomial
    range,       ///< the mean, the lowest and the highest of an operand at the grid points
  };

  Kind kind;
  std::vector<Node> operands;
  /// The fields or, for the last four kinds, the consecutive variables that stand for it.
  std::vector<Node> results{};
  std::string name{};
  /// Observables come first. Each stage then forms its sums over modes, and then all else.
  int stage = 0;
};

/// Whether a node that Intermediates::rewrite() has returned is the same at every point.
inline bool is_uniform(const Graph& graph, Node node) {
  return (graph[node].uses & (NodeData::kPosition | NodeData::kFields)) == 0;
}

/// Returns nothing unless the node is a sum of polynomials of at most second degree, each in one
/// coordinate across walls.
std::optional<Lift> as_lift(WallSymmetry& walls, Node node);

/// Functions throw std::length_error, with a message that follows "has", beyond some hundred
/// means and extremes.
class Intermediates {
 public:
  /// New fields are numbered from `state_components` on. `walls` must outlive this.
  Intermediates(WallSymmetry& walls, int state_components)
      : walls_(walls), graph_(walls.graph), next_field_(state_components) {}

  /// Returns a new variable. They are numbered from expression::kFirstOtherVariable on.
  Node add_variable();
  /// One more than the highest number of a variable.
  int variables() const { return next_variable_; }
  /// Returns a new field for each component, of which there is one for each parity.
  std::vector<Node> add_observable(const std::string& name, std::span<const Parity> parities);

  /// Returns equal nodes that have no extreme and no mean, and in which multipliers act on fields.
  std::vector<Node> rewrite(std::span<const Node> given);
  /// Returns a field that holds the retained modes of a rewritten node, in a series of this parity.
  Node projection_of(Node node, Parity parity);
  /// Returns a linear node with the same modes as a rewritten one, apart from k = 0. It has one
  /// parity. Between walls, a polynomial beside the fields is left out, as a lift is from the
  /// state.
  Node fluctuation_of(Node node);

  /// Returns what some rewritten nodes depend on, each after those that it depends on itself.
  std::vector<Intermediate> needed_by(std::span<const Node> roots) const;

 private:
  struct Affine {
    Node linear = kAbsent;
    Node uniform = kAbsent;
    Node polynomial = kAbsent;  ///< in the coordinates across walls; see as_lift()
  };

  std::vector<Node> results_of(Intermediate::Kind kind, const std::vector<Node>& operands);
  std::vector<Node> add(Intermediate intermediate);
  std::vector<std::size_t> used_by(std::span<const Node> nodes) const;

  Node multiplied(const Symbol& symbol, Node operand);
  Node extreme_of(Operation which, Node operand);
  std::optional<Affine> as_affine(Node node);
  bool has_one_parity(const Affine& affine);
  Node mean_of(Affine affine);
  Node integral_of(Node linear, Node polynomial);
  Node covariance_with_polynomials(const Affine& a, const Affine& b);
  Node new_field(Parity parity);
  std::optional<Node> mean_from_modes(Node node, int depth);
  std::optional<Node> mean_of_term(Node term, int depth);
  std::optional<Node> mean_of_product(Node a, Node b);

  WallSymmetry& walls_;
  Graph& graph_;
  int next_field_;
  int next_variable_ = expression::kFirstOtherVariable;
  std::vector<Intermediate> all_;
  std::map<Node, std::size_t> owners_;  ///< the intermediate that each result belongs to
  std::map<Node, std::optional<Node>> means_of_terms_;
};

}  // namespace whorl::solvers
