// Decides which fields must be transformed to the grid points to evaluate some expressions there.
#pragma once

#include <span>
#include <vector>

#include "solvers/src/symbolic/multipliers.hpp"
#include "solvers/src/symbolic/wall_symmetry.hpp"

namespace whorl::solvers {

/// In its nodes, the variable kFirstInputVariable + n is input n, and no field or multiplier is
/// left. The inputs are the known ones, then the new ones, and then those of each pass in turn.
struct Schedule {
  /// A multiplier of a product within another product, such as u inv_lap(u^2), needs a transform to
  /// modes and back.
  struct Pass {
    std::vector<Node> products{};          ///< of the earlier inputs
    std::vector<Multiplication> inputs{};  ///< from those products to this pass's inputs
    int input_count = 0;
    std::vector<Parity> product_parities{};
    std::vector<Parity> input_parities{};
  };

  /// All the transforms, for these many results, without the inputs that were known. Each pass also
  /// takes all earlier inputs to modes and back.
  int count_transforms() const;

  int known_count = 0;
  std::vector<Multiplication> inputs{};  ///< from the components of the state to the new inputs
  int input_count = 0;
  std::vector<Parity> input_parities{};  ///< of the new inputs
  std::vector<Pass> passes{};
  std::vector<Node> results{};
};

/// `known` has the linear node of each input that is at the grid points anyway, or kAbsent for one
/// that is of no use. The roots must have no extreme, and only definite multipliers. Throws
/// std::invalid_argument if they need more than a few passes.
Schedule make_schedule(WallSymmetry& walls, std::span<const Node> roots,
                       std::span<const Node> known = {});

}  // namespace whorl::solvers
