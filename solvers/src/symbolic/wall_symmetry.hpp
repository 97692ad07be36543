// Works out from the form of an expression how it behaves at the walls of sine and cosine axes.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "options/src/expression/symbol.hpp"
#include "solvers/src/expression/program.hpp"
#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

using expression::Monomial;

/// What is known of a function at one wall.
struct WallBehaviour {
  int sign = 1;   ///< 1 if it is even about the wall, -1 if it is odd, and 0 if it is neither
  int order = 0;  ///< it vanishes at least as fast as this power of the distance from the wall
};

/// The behaviour at all walls. Along a periodic axis it is the default one.
struct Symmetry {
  static Symmetry of(Parity parity);

  /// Whether it is even or odd about both walls of an axis, or of every axis.
  bool is_definite(int axis) const { return at[axis][0].sign != 0 && at[axis][1].sign != 0; }
  bool is_definite() const { return is_definite(0) && is_definite(1) && is_definite(2); }
  bool has(Parity parity, int axis) const;
  bool has(Parity parity) const { return has(parity, 0) && has(parity, 1) && has(parity, 2); }
  /// The parity with which to transform it. Where it has none, that is odd if it vanishes.
  Parity basis() const;

  std::array<std::array<WallBehaviour, 2>, 3> at{};  ///< by axis and side
};

/// Without walls everything is even, and nothing here throws. Nothing is collective.
class WallSymmetry {
 public:
  /// `fields` has the parity of each field of the graph, which must outlive this.
  WallSymmetry(Graph& its_graph, const Domain& its_domain, std::vector<Parity> fields);

  /// The walls of a Chebyshev axis do not count, since nothing there has a parity.
  bool has_walls() const { return domain.grid.has_walls() && !domain.grid.has_chebyshev(); }
  /// Gives the parity of the graph's next field.
  void add_field(Parity parity) { fields_.push_back(parity); }
  Parity of_field(int number) const { return fields_.at(number); }

  Symmetry of(Node node);
  Symmetry of_product(const Monomial& atoms);
  /// The parity of a linear node whose terms all have the same one.
  Parity of_linear(Node node) { return of(node).basis(); }

  /// Returns what one term of a symbol multiplies a parity by. Throws std::invalid_argument for a
  /// formula of `spectral` that is neither even nor odd in a wavenumber across the walls.
  Parity change_of(const Monomial& multiplier);
  /// Whether one term of a symbol acts along an axis otherwise than by derivatives.
  bool is_nonlocal(const Monomial& multiplier, int axis) const;
  /// Whether it keeps only the mean along an axis, as `mean` and spectral(ky == 0, ...) do.
  bool averages_along(const Monomial& multiplier, int axis) const;
  /// Returns the terms of a symbol, grouped by change_of().
  std::map<Parity, Symbol> split(const Symbol& symbol);

  /// Returns a node with the same values at the grid points, which counts as having this parity.
  /// It is therefore formed at the points, and transformed with that parity.
  Node projected(Node node, Parity parity);

  Graph& graph;
  const Domain domain;

 private:
  Symmetry of_sum(Node node);
  Symmetry of_part(Node node);
  Symmetry of_multiplier(Node node);
  std::optional<Symmetry> of_wave(const NodeData& data) const;
  Parity change_of_formula(int unknown);

  std::vector<Parity> fields_;
  std::map<Node, Symmetry> known_;
  std::map<int, Parity> formula_changes_;
  std::vector<Parity> projections_;  ///< by the number in the second operand of projected()
};

/// Whether WallSymmetry::projected() has made the node. What it stands for is its first operand.
inline bool is_projected(const Graph& graph, Node node) { return graph[node].is(Operation::copy); }

}  // namespace whorl::solvers
