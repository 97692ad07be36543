#include "solvers/src/equations/scalar/point_terms.hpp"

#include <fmt/format.h>

#include "solvers/src/model/staggered_grid.hpp"
#include "solvers/src/symbolic/point_programs.hpp"

namespace whorl::solvers {
namespace {

/// The weights are zero or one.
struct AddProduct {
  Vector<double> axis;
  double of_mean, of_others, of_derivative, of_squared_k;
  double highest_below_nyquist;  ///< the derivative of the last sine vanishes at the points

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> product, Modes<T> tendency) const {
    const T along = dot(axis.as<T>(), k);
    const T even = static_cast<T>(one_norm(k) > 0 ? of_others : of_mean);
    const T odd = along > static_cast<T>(highest_below_nyquist) ? 0 : along;
    const Complex<T> mode = product[0];
    tendency.add(0, even * mode + static_cast<T>(of_derivative) * odd * times_i(mode) +
                        along * (static_cast<T>(of_squared_k) * along * mode));
  }
};

}  // namespace

NonlinearTerm term_of(const Field& field, const PointLoop& product, ProductFactor factor,
                      const Domain& domain) {
  using Kind = ProductFactor::Kind;
  const auto is = [&](Kind kind) { return factor.kind == kind ? 1.0 : 0.0; };
  const AddProduct add{
      unit_vector(factor.axis), is(Kind::one),       is(Kind::one) + is(Kind::fluctuation),
      is(Kind::derivative),     is(Kind::squared_k), below_nyquist(domain)[factor.axis]};
  NonlinearTerm term{field, 1, product, mode_loop(add)};
  term.parities = {field.parity() *
                   (factor.kind == Kind::derivative ? Parity::odd_along(factor.axis) : Parity{})};
  return term;
}

PointLoop loop_of(const Graph& graph, Node value) {
  return compile_programs(graph, {&value, 1}, false);
}

Medium medium_of(const Lift& polynomial, const Field& scalar, const Domain& domain) {
  Medium medium = medium_of("boundaries." + scalar.name, {domain.grid, domain.length},
                            [polynomial](const auto& offsets) { return polynomial(offsets); });
  medium.shared_as = fmt::format("polynomial {}", polynomial.constant);
  for (int axis = 0; axis < 3; ++axis)
    medium.shared_as += fmt::format(" {} {}", polynomial.slope[axis], polynomial.curvature[axis]);
  return medium;
}

Node polynomial_node(Graph& graph, const Lift& polynomial, const Field& scalar, Model& model) {
  if (polynomial.is_zero()) return kAbsent;
  if (polynomial.is_uniform()) return graph.constant(polynomial.constant);
  return medium_node(graph, medium_of(polynomial, scalar, model.domain), model);
}

PhysicalAverage average_of(std::vector<Observable> inputs, const Graph& graph,
                           const std::vector<Node>& values, std::vector<MeanId> means) {
  return {std::move(inputs), static_cast<int>(values.size()),
          compile_programs(graph, values, false), std::move(means),
          values.size() == 1 ? sum_loop(MeansOf<1>{}) : sum_loop(MeansOf<2>{})};
}

}  // namespace whorl::solvers
