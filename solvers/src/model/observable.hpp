// Fields that are derived from the state and evaluated at the grid points.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solvers/src/model/nonlinear_term.hpp"

namespace whorl::solvers {

struct CompiledExpression;

/// A field that can be transformed to the grid points, as an input of a nonlinear term or for
/// output.
struct Observable {
  /// `kernel(k, source, out)` sets one mode of `count` components from that mode of `source`.
  template <class Kernel>
  static Observable of(const std::string& name, int count, const Field& source, Kernel kernel) {
    return {name, count, source, mode_loop(kernel), count};
  }
  /// Returns a scalar observable. `kernel(in, out)` computes it at a point from the components of
  /// this one, as a magnitude does.
  template <class Kernel>
  Observable reduced(const std::string& new_name, Kernel kernel) const {
    Observable result{new_name, 1, source, compute, transforms, point_loop(kernel)};
    result.parities = parities;
    return result;
  }

  Observable defined_as(const std::string& text) const {
    Observable defined = *this;
    defined.definition = text;
    return defined;
  }

  std::string name;
  int components;
  Field source;
  ModeLoop compute;
  int transforms;  ///< the number of components that `compute` sets
  /// Reduces the transformed components to one; see reduced().
  std::optional<PointLoop> finish{};
  /// The gradient terms that the equations leave out because the projection removes them. If there
  /// are any, `compute` is given the unprojected tendency of `source` with these terms added, in
  /// place of the state. The pressure is found in this way.
  std::vector<NonlinearTerm> omitted_gradients{};
  bool of_tendency = false;  ///< whether `compute` is given the tendency in any case
  /// The same field as an expression in the evolved fields, by which typed terms can use it.
  std::string definition{};
  /// Set if it is one of the deck's expressions, and takes the place of `source` and `compute`. The
  /// pressure may have both, and its expression then corrects what `compute` gives.
  std::shared_ptr<const CompiledExpression> compiled{};

  /// Between walls, those of the components that `compute` sets. If there are none, they are found
  /// by trying `compute`, which must then be a plain kernel.
  std::vector<Parity> parities{};
  /// Output adds this to its one component. The input of a nonlinear term lacks it.
  Lift lift{};

  bool sees_tendency() const { return of_tendency || !omitted_gradients.empty(); }
};

}  // namespace whorl::solvers
