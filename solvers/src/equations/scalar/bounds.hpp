// The bounds that the maximum principle puts on advected, diffusing and reacting scalars.
#pragma once

#include <string>
#include <vector>

#include "solvers/src/expression/program.hpp"
#include "solvers/src/model/audit_rules.hpp"

namespace whorl::solvers {

struct ScalarEquation {
  std::string name;
  /// Its inputs are the scalars, in their order, and its media the coordinates.
  Program reaction = Program::compile(Graph(1), std::array{kAbsent});
  bool has_source = false;  ///< whether anything else drives it, such as a mean gradient
  std::vector<double> boundary_values{};
};

/// Advection and diffusion create no new extremum, so the scalars stay within any box around their
/// initial and boundary values on whose faces no reaction points outwards (Chueh, Conley and
/// Smoller 1977). The returned rule searches for a small such box. It proves the signs of the
/// reactions by interval arithmetic, so it may miss a bound, but never claims a false one.
BoundsRule maximum_principle(const std::vector<ScalarEquation>& scalars, const Domain& domain);

}  // namespace whorl::solvers
