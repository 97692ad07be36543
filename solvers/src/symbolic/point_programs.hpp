// Turns the nodes of a Schedule into loops over the grid points.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "solvers/src/model/model.hpp"
#include "solvers/src/symbolic/schedule.hpp"

namespace whorl::solvers {

/// The loop sets output n to `roots[n]`. Formulas in the coordinates alone are computed once, and
/// added to the model as media, for which messages name `key`. Throws std::length_error as
/// Program::compile() does, if a single root is too large.
PointLoop compile_points(Graph& graph, std::span<const Node> roots, const std::string& key,
                         Model& model);

/// The same for roots that use no coordinate. `is_wide` asks for arithmetic in double precision.
PointLoop compile_programs(const Graph& graph, std::span<const Node> roots, bool is_wide);

/// Returns a pair for each pass. Each hands on all earlier inputs unchanged, and appends its own.
/// `parities` are those of all the inputs before the first pass; without walls they may be left
/// out.
std::vector<TransformPair> compile_passes(Graph& graph, const Schedule& schedule,
                                          std::vector<Parity> parities, const std::string& key,
                                          Model& model);

}  // namespace whorl::solvers
