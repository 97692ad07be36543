// With the scalar s as the sum of its modes and its lift:
//
//     ds/dt += -u . (mean_gradient + grad lift)
//     du_i/dt += buoyancy_i (modes + the part of the lift that varies across axis i)
//
// The part that varies along the axis is a gradient, which a hydrostatic pressure balances.
#include "solvers/src/equations/scalar/wall_convection.hpp"

#include "solvers/src/boundaries/wall_integrals.hpp"
#include "solvers/src/equations/scalar/point_terms.hpp"

namespace whorl::solvers {
namespace {

/// The buoyancy along one axis. The mean of even modes exerts no force, and is taken out so that
/// the pressure does not have to balance it.
template <bool HasLift>
struct BuoyancyAtPoints {
  int input;
  int lift;  ///< the index of its medium
  double of_modes;
  double of_lift;
  bool is_even;
  MeanId mean;
  double offset;  ///< the mean of the lift; at() turns it into that of even modes

  BuoyancyAtPoints at(const PointContext& context) const {
    BuoyancyAtPoints now = *this;
    now.offset = is_even ? context.means[mean] - offset : 0;
    return now;
  }

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> in, [[maybe_unused]] Values<const T> media,
                               Values<T> force) const {
    T sum = static_cast<T>(of_modes) * (in[input] - static_cast<T>(offset));
    if constexpr (HasLift) sum += static_cast<T>(of_lift) * media[lift];
    force[0] = sum;
  }
};

struct WithoutMean {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> in, Modes<T> out) const {
    out.set(0, unless_mean(k) * in[0]);
  }
};

/// The part of a lift that varies along the other axes, apart from a constant.
Lift across(const Lift& lift, int axis) {
  const Vector<double> unit = unit_vector(axis);
  return Lift{0, lift.slope, lift.curvature} -
         Lift{0, lift.slope[axis] * unit, lift.curvature[axis] * unit};
}

bool shares_parity(const Convection& convection, int axis) {
  return convection.flow.parity(axis) == convection.scalar.parity();
}

void add_coupling_at_points(const Field& target, const PointLoop& product, ProductFactor factor,
                            Model& model) {
  NonlinearTerm term = term_of(target, product, factor, model.domain);
  term.is_extra = true;
  model.equations.add_term(term);
}

void advect_gradient(const Convection& convection, Model& model) {
  const Field& scalar = convection.scalar;
  const int velocity = model.input(convection.flow.name);
  Graph graph(1);
  Node sum = kAbsent;
  for (int axis = 0; axis < convection.flow.components; ++axis) {
    if (shares_parity(convection, axis)) continue;
    const Lift slope{convection.gradient[axis],
                     2 * scalar.lift.curvature[axis] * unit_vector(axis)};
    sum = graph.subtract(sum, graph.multiply(input_node(graph, velocity + axis),
                                             polynomial_node(graph, slope, scalar, model)));
  }
  if (sum != kAbsent) add_coupling_at_points(scalar, loop_of(graph, sum), {}, model);
}

void add_buoyancy(const Convection& convection, int axis, const Lift& lift, Model& model) {
  const Field& scalar = convection.scalar;
  const double buoyancy = convection.buoyancy[axis];
  const auto loop = [&]<bool HasLift>(int medium) {
    return point_loop(BuoyancyAtPoints<HasLift>{
        model.input(scalar.name), medium, shares_parity(convection, axis) ? 0 : buoyancy, buoyancy,
        scalar.parity().is_even(), model.diagnostics.scalar_means.back().mean,
        scalar.lift.mean(model.domain.length)});
  };
  add_coupling_at_points(convection.flow.component(axis),
                         lift.is_zero() ? loop.operator()<false>(0)
                                        : loop.operator()<true>(model.equations.add_medium(
                                              medium_of(lift, scalar, model.domain))),
                         {ProductFactor::Kind::fluctuation}, model);
  model.diagnostics.linear_forces.push_back(
      {axis, scalar.first, buoyancy, scalar.parity().is_even(), lift});
}

/// The mean over the grid points of one component of the velocity, without its mean, times `lift`
/// and any modes of the scalar that the sum over modes has left out.
PhysicalAverage flux_at_points(const Convection& convection, int axis, const Lift& lift,
                               MeanId flux, Model& model) {
  std::vector<Observable> inputs{
      Observable::of("fluctuating velocity", 1, convection.flow.component(axis), WithoutMean{})};
  Graph graph(1);
  Node carried = polynomial_node(graph, lift, convection.scalar, model);
  if (!shares_parity(convection, axis)) {
    inputs.push_back(model.diagnostics.observable(convection.scalar.name));
    carried = graph.add(carried, input_node(graph, 1));
  }
  return average_of(inputs, graph, {graph.multiply(input_node(graph, 0), carried)}, {flux});
}

}  // namespace

Convection::Convection(const options::Settings& settings, Field of_scalar, Field of_flow,
                       const Domain& domain)
    : scalar(std::move(of_scalar)),
      flow(std::move(of_flow)),
      buoyancy(read_vector(settings, "physics.scalars." + scalar.name + ".buoyancy", domain)),
      gradient(read_vector(settings, "physics.scalars." + scalar.name + ".mean_gradient", domain) +
               scalar.lift.slope),
      last_gradient(gradient) {
  for (int axis = 0; axis < 3; ++axis) {
    last_gradient =
        last_gradient + 2 * scalar.lift.curvature[axis] * domain.length[axis] * unit_vector(axis);
  }
}

Vector<double> Convection::in_modes(Vector<double> vector) const {
  const auto along = [&](int axis) { return shares_parity(*this, axis) ? vector[axis] : 0; };
  return {along(0), along(1), along(2)};
}

bool Convection::is_in_modes() const {
  for (int axis = 0; axis < flow.components; ++axis) {
    const bool acts = buoyancy[axis] != 0 || gradient[axis] != 0 || last_gradient[axis] != 0;
    if (acts && !shares_parity(*this, axis)) return false;
  }
  return !is_baroclinic();
}

bool Convection::is_baroclinic() const {
  for (int axis = 0; axis < flow.components; ++axis) {
    if (buoyancy[axis] != 0 && !across(scalar.lift, axis).is_zero()) return true;
  }
  return false;
}

bool Convection::is_unstable() const {
  return dot(buoyancy, gradient) < 0 || dot(buoyancy, last_gradient) < 0 || is_baroclinic();
}

double Convection::steepest_squared() const {
  const auto along = [&](int axis) {
    return std::max(std::abs(gradient[axis]), std::abs(last_gradient[axis]));
  };
  return Vector<double>{along(0), along(1), along(2)}.squared();
}

// A flow without divergence carries nothing along an axis of a function of that coordinate alone,
// so the flux too needs only the part of the lift that varies across the axis.
void couple_between_walls(const Convection& convection, const std::vector<MeanId>& fluxes,
                          Model& model) {
  const Domain& domain = model.domain;
  Diagnostics& diagnostics = model.diagnostics;
  advect_gradient(convection, model);
  for (int axis = 0; axis < convection.flow.components; ++axis) {
    Lift lift = across(convection.scalar.lift, axis);
    if (shares_parity(convection, axis) && lift.is_zero()) continue;
    lift.constant = -lift.mean(domain.length);
    const MeanId flux = fluxes[axis];
    const MeanId own = diagnostics.declare_mean("part of " + diagnostics.name_of(flux));
    if (const double buoyancy = convection.buoyancy[axis]; buoyancy != 0) {
      // The energy budget needs this flux in every step, and as the force at the points gives it.
      add_buoyancy(convection, axis, lift, model);
      diagnostics.physical_averages.push_back(flux_at_points(convection, axis, lift, own, model));
      diagnostics.physical_averages.back().conclude =
          [=, work = diagnostics.flow_means.value().buoyancy_work](Means& means) {
            means.add(flux, means[own]);
            means.add(work, buoyancy * means[own]);
          };
      continue;
    }
    if (!shares_parity(convection, axis))
      diagnostics.row_physical_averages.push_back(
          flux_at_points(convection, axis, {}, flux, model));
    if (lift.is_zero()) continue;
    const Field velocity = convection.flow.component(axis);
    diagnostics.row_spectral_averages.push_back(
        {velocity,
         {own, flux},
         sum_loop(WallIntegrals::of(domain.grid, domain.length, velocity.parity(), lift))});
  }
}

}  // namespace whorl::solvers
