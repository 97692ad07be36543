// Builds small terms and averages from expressions at the grid points. They need no kernels of
// their own, which suits the many terms that walls add to a scalar.
#pragma once

#include <vector>

#include "solvers/src/equations/common/model_definition.hpp"
#include "solvers/src/expression/program.hpp"

namespace whorl::solvers {

inline Vector<double> unit_vector(int axis) {
  return {axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0};
}

/// The factor by which the modes of a product enter a tendency.
struct ProductFactor {
  enum class Kind {
    one,
    fluctuation,  ///< one, but zero at k = 0
    derivative,   ///< i k along `axis`, which must have walls
    squared_k,    ///< k^2 along `axis`
  };

  Kind kind = Kind::one;
  int axis = 0;
};

/// A term with one product, which drives a field of one component.
NonlinearTerm term_of(const Field& field, const PointLoop& product, ProductFactor factor,
                      const Domain& domain);

/// A loop that sets its one output to the value of a node.
PointLoop loop_of(const Graph& graph, Node value);

inline Node input_node(Graph& graph, int input) {
  return graph.variable(kFirstInputVariable + input);
}
/// Adds the medium to the model.
inline Node medium_node(Graph& graph, const Medium& medium, Model& model) {
  return graph.variable(kFirstMediumVariable + model.equations.add_medium(medium));
}

/// A polynomial of the scalar's boundary values as a medium. Equal ones are stored once.
Medium medium_of(const Lift& polynomial, const Field& scalar, const Domain& domain);
/// The same as a node, which is a constant where that is enough.
Node polynomial_node(Graph& graph, const Lift& polynomial, const Field& scalar, Model& model);

/// Adds the means of one or two nodes over the grid points to `means`.
PhysicalAverage average_of(std::vector<Observable> inputs, const Graph& graph,
                           const std::vector<Node>& values, std::vector<MeanId> means);

}  // namespace whorl::solvers
