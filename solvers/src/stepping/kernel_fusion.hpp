// Which kernels of a stage can be fused. On a GPU each kernel is a pass through memory. On the CPU
// it is a pass through the level 1 cache, whose loads and stores outnumber the arithmetic.
#pragma once

#include <algorithm>

#include "solvers/src/model/model.hpp"

namespace whorl::solvers {

/// The defaults fuse nothing.
struct KernelFusion {
  /// Returns the fusions that a model's terms allow, and that pay in the execution space.
  static KernelFusion of(const Model& model, const ExecutionSpace& space) {
    const Equations& equations = model.equations;
    const auto is_field = [](const Field& field, const Observable& input) {
      return input.name == field.name;
    };
    const bool inputs_begin_with_fields =
        std::ranges::mismatch(equations.fields, equations.inputs, is_field).in1 ==
        equations.fields.end();
    KernelFusion fusion{.updates_into_inputs =
                            inputs_begin_with_fields && equations.couplings.empty()};
    if (!equations.merged_flow) return fusion;

    // A term may act on a single component, as a buoyancy between walls does.
    const auto on_velocity = [&](const auto& term) {
      return term.field.first < equations.fields.front().components;
    };
    const auto adds_to_velocity = [&](const NonlinearTerm& term) {
      return term.add_tendency && on_velocity(term);
    };
    if (std::ranges::count_if(equations.constraints, on_velocity) > 1) return fusion;
    fusion.merged_terms = 1;
    fusion.only_advection = !equations.forcing && equations.couplings.empty() &&
                            std::ranges::count_if(equations.nonlinear_terms, adds_to_velocity) == 1;
    fusion.computes_exponents = space.prefers_fused_kernels() &&
                                std::ranges::count_if(equations.linear_operators, on_velocity) == 1;
    return fusion;
  }

  /// Whether the update writes a stage's value straight into the inputs of the next plane sweep.
  bool updates_into_inputs = false;
  /// One if the model's MergedFlow replaces the first nonlinear term, the first constraint and the
  /// first speed, and otherwise zero.
  std::size_t merged_terms = 0;
  bool only_advection = false;  ///< whether advection is the velocity's only explicit term
  /// Whether the update computes the velocity's integrating factor itself. A GPU does that if
  /// viscosity is the only linear operator.
  bool computes_exponents = false;
};

}  // namespace whorl::solvers
