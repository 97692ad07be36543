// The built-in functions of the expression language.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "options/src/expression/tensor.hpp"

namespace whorl::expression {

/// Applies a multiplier to a node, as apply_multiplier() does in a periodic box.
using MultiplierRule = std::function<Node(const Symbol&, Node)>;

std::vector<std::string> function_names();

/// Throws std::invalid_argument for an unknown name, and for the wrong number or types of
/// arguments. The first argument of `spectral` must be a formula in the wavenumber variables.
Tensor call_function(Graph& graph, const std::string& name, std::span<const Tensor> arguments,
                     const MultiplierRule& rule);

}  // namespace whorl::expression
