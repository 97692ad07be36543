// Groups the explicit terms of all equations into as few products as possible, each written in as
// few linear combinations of the fields as possible. Each of either kind costs one transform.
#pragma once

#include <span>
#include <vector>

#include "solvers/src/symbolic/expansion.hpp"
#include "solvers/src/symbolic/multipliers.hpp"
#include "solvers/src/symbolic/wall_symmetry.hpp"

namespace whorl::solvers {

struct ProductSet {
  std::vector<Node> products{};
  std::vector<Parity> parities{};          ///< with which they are transformed
  std::vector<Multiplication> tendency{};  ///< from the products to the components of the state
  std::vector<double> constants{};         ///< what each component's mean gains besides
};

/// `equations` and `targets` have the terms and the parity of each component of the state. There
/// are no products only if all the equations are empty.
ProductSet find_products(WallSymmetry& walls, std::span<const Expansion> equations,
                         std::span<const Parity> targets);

}  // namespace whorl::solvers
