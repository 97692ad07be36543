// A scalar s is the sum of its modes and its lift. Along each axis, let P be the profile that meets
// the conditions of that axis. Then s - P meets them with zeros, and so
//
//     d^2 s / dx^2 = -k^2 (modes + lift - P) + P''
//
// Unless the conditions contradict each other along an edge, lift - P does not vary along the axis
// or is zero, and only the uniform source P'' is left.
#include "solvers/src/equations/scalar/wall_diffusion.hpp"

#include <numbers>

#include "solvers/src/boundaries/wall_integrals.hpp"
#include "solvers/src/equations/scalar/point_terms.hpp"
#include "solvers/src/model/staggered_grid.hpp"

namespace whorl::solvers {
namespace {

/// For the derivative of the modes along one axis, sums their part of the dissipation, and their
/// means over the lower and the upper wall.
struct SlopeSums {
  WallIntegrals integrals;
  Vector<double> axis;
  AxisIntegrals along;
  /// Where it is not zero, means are those over the grid points, and not exact integrals.
  Vector<double> half_cell;
  double of_square = 0;  ///< multiplies the mean square of the derivative
  /// These multiply the value at each wall minus the mean value, in the dissipation.
  double of_lower = 0;
  double of_upper = 0;
  /// The modes beyond this wavenumber have more weight at the walls; see weight_of_upper_half().
  double upper_half = 0;
  double upper_weight = 1;

  WHORL_KERNEL static double mean_of(const AxisIntegrals& of, double k, double half) {
    const double angle = k * half;
    return of(k).x * (angle > 0 ? angle : 1) / (angle > 0 ? unit_phase(angle).im : 1);
  }

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> modes, Values<double> sums) const {
    const Vector<double> mean{mean_of(integrals.x, k.x, half_cell.x),
                              mean_of(integrals.y, k.y, half_cell.y),
                              mean_of(integrals.z, k.z, half_cell.z)};
    const double amplitude = (integrals.phase * modes[0]).re * (axis.x > 0 ? 1 : mean.x) *
                             (axis.y > 0 ? 1 : mean.y) * (axis.z > 0 ? 1 : mean.z);
    const double wavenumber = dot(axis, k);
    const double quarters = std::rint(wavenumber * along.length / (std::numbers::pi / 2));
    const double turn = quarters - 4 * std::floor(quarters / 4);
    const double c = (turn == 0 ? 1 : 0) - (turn == 2 ? 1 : 0);
    const double s = (turn == 1 ? 1 : 0) - (turn == 3 ? 1 : 0);
    const double gain = quarters * (quarters - along.nyquist) == 0 ? 1 : std::numbers::sqrt2;
    const double sine = along.is_sine;
    sums[0] += of_square * wavenumber * wavenumber * norm(modes[0]) +
               amplitude * (of_lower * (gain * (1 - sine) - dot(axis, mean)) +
                            of_upper * (gain * (sine * s + (1 - sine) * c) - dot(axis, mean)));
    const double slope =
        amplitude * gain * wavenumber * (wavenumber > upper_half ? upper_weight : 1);
    sums[1] += slope * sine;
    sums[2] += slope * (sine * c - (1 - sine) * s);
  }
};

struct MeanAndVariance {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> modes, Values<double> sums) const {
    sums[0] += (1 - unless_mean(k)) * modes[0].re;
    sums[1] += unless_mean(k) * norm(modes[0]);
  }
};

/// A source that does not vanish at a wall with a fixed value gives modes that fall as 1 / k^3, and
/// the sum for the gradient there then converges at first order. Returns the weight of the upper
/// half of the modes that makes up for those beyond the cutoff, which restores second order.
double weight_of_upper_half(Index points, Index highest) {
  double whole = 0;
  double upper_half = 0;
  for (Index m = 0; m < highest; ++m) {
    const double angle = (static_cast<double>(m) + 0.5) * std::numbers::pi;
    const auto n = static_cast<double>(points);
    // The share of this mode in the gradient that a uniform source gives.
    const double share = 1 / (angle * n * std::sin(angle / (2 * n)));
    whole += share;
    if (2 * m >= highest) upper_half += share;
  }
  return 1 + ratio_or_zero(1 - whole, upper_half);
}

/// The last axis whose walls are not both insulated.
std::optional<int> axis_of_wall_gradients(const Field& scalar) {
  for (int axis = 2; axis >= 0; --axis) {
    if (scalar.walls[axis] != std::array<WallCondition, 2>{}) return axis;
  }
  return std::nullopt;
}

void add_slope_statistics(const Field& scalar, int axis, double diffusivity, bool has_sources,
                          const ScalarMeans& ids, Model& model) {
  const Domain& domain = model.domain;
  Diagnostics& diagnostics = model.diagnostics;
  const double length = domain.length[axis];
  const Lift profile = profile_along(scalar.walls, axis, domain.length);
  const double first = profile.slope[axis];
  const double last = first + 2 * profile.curvature[axis] * length;
  const bool is_reported = axis == axis_of_wall_gradients(scalar);
  const std::string prefix =
      scalar.name + (is_reported ? "" : std::string(" along ") + "xyz"[axis]);
  const auto [lower, upper] =
      diagnostics.declare_means(prefix + "_gradient_lower", prefix + "_gradient_upper");
  if (is_reported) diagnostics.add_statistics({lower, upper});
  diagnostics.derived_means.emplace_back([=, lower = lower, upper = upper](Means& means) {
    means.add(ids.dissipation, 2 * diffusivity * (first * first + first * last + last * last) / 3);
    means.add(lower, first);
    means.add(upper, last);
  });

  const WallIntegrals integrals = WallIntegrals::of(domain.grid, domain.length, scalar.parity());
  const SlopeSums plain{integrals, unit_vector(axis),
                        std::array{integrals.x, integrals.y, integrals.z}.at(axis),
                        axis_unmet_by_lift(scalar.walls) ? half_cell_of(domain) : Vector<double>{}};
  SlopeSums sums = plain;
  sums.of_lower = -4 * diffusivity * first / length;
  sums.of_upper = 4 * diffusivity * last / length;
  if (has_sources) {
    const Index highest = domain.grid.highest_mode(axis);
    sums.upper_half = domain.wavenumber(axis, (highest + 1) / 2) + domain.wavenumber(axis, 1) / 4;
    sums.upper_weight = weight_of_upper_half(domain.grid.points(axis), highest);
  }
  const std::vector<MeanId> means{ids.dissipation, lower, upper};
  if (lift_meets(scalar.walls, axis))
    return diagnostics.row_spectral_averages.push_back({scalar, means, sum_loop(sums)});

  // The derivative of s - P takes the place of that of the modes.
  SlopeSums removed = plain;
  removed.of_square = -2 * diffusivity;
  removed.upper_half = -1;
  removed.upper_weight = 0;
  diagnostics.row_spectral_averages.push_back({scalar, means, sum_loop(removed)});
  sums.of_square = 2 * diffusivity;
  Graph graph(1);
  const Node rest = graph.subtract(input_node(graph, 0),
                                   polynomial_node(graph, profile - scalar.lift, scalar, model));
  PhysicalAverage average{
      {diagnostics.observable(scalar.name)},
      1,
      loop_of(graph, rest),
      means,
      SumLoop([loop = sum_loop(sums), parity = scalar.parity()]<class T>(
                  const ModeBlock<T>& block, ColumnView<T> in, SumTarget target) {
        loop.in<T>()(block.of(parity), in, target);
      })};
  average.parities = {scalar.parity()};
  diagnostics.row_physical_averages.push_back(average);
}

}  // namespace

void diffuse_boundary_values(const options::Settings& settings, const Field& scalar,
                             double diffusivity, const ScalarMeans& ids, Model& model) {
  const Domain& domain = model.domain;
  const bool has_sources = settings.has("physics.scalars." + scalar.name + ".reaction") ||
                           settings.has("physics.terms." + scalar.name);
  Graph graph(1);
  const auto add_source = [&](Node value, ProductFactor factor) {
    if (diffusivity == 0) return;
    NonlinearTerm term =
        term_of(scalar, loop_of(graph, graph.scale(diffusivity, value)), factor, domain);
    term.is_extra = true;
    model.equations.add_term(term);
  };
  double laplacian = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (scalar.walls[axis] == std::array<WallCondition, 2>{}) continue;
    const Lift profile = profile_along(scalar.walls, axis, domain.length);
    laplacian += 2 * profile.curvature[axis];
    if (!lift_meets(scalar.walls, axis)) {
      add_source(polynomial_node(graph, profile - scalar.lift, scalar, model),
                 {ProductFactor::Kind::squared_k, axis});
    }
    add_slope_statistics(scalar, axis, diffusivity, has_sources, ids, model);
  }
  if (laplacian != 0) add_source(graph.constant(laplacian), {});
  if (axis_unmet_by_lift(scalar.walls)) average_over_points(scalar, ids, model);
}

void average_over_points(const Field& scalar, const ScalarMeans& ids, Model& model) {
  if (scalar.has_mean_mode()) return;
  Diagnostics& diagnostics = model.diagnostics;
  const double offset = scalar.lift.mean(model.domain.length);
  Graph graph(1);
  const Node value = graph.add(input_node(graph, 0),
                               polynomial_node(graph, scalar.lift - Lift{offset}, scalar, model));
  const auto [mean, variance] = diagnostics.declare_means("mean over the points of " + scalar.name,
                                                          "variance over those of " + scalar.name);
  diagnostics.row_physical_averages.push_back(
      {{diagnostics.observable(scalar.name)},
       1,
       loop_of(graph, value),
       {mean, variance},
       sum_loop(MeanAndVariance{}),
       [ids, offset, mean = mean, variance = variance](Means& means) {
         means.set(ids.mean, means[mean] + offset);
         means.set(ids.variance, means[variance]);
       }});
}

}  // namespace whorl::solvers
