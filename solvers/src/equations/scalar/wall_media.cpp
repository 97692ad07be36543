#include "solvers/src/equations/scalar/wall_media.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "solvers/src/equations/scalar/point_terms.hpp"
#include "solvers/src/model/derived_media.hpp"
#include "solvers/src/model/staggered_grid.hpp"

namespace whorl::solvers {
namespace {

/// The half sum and the half difference of the gradients on a cell's two faces along one axis.
/// Unlike either of those gradients, each has a parity. Beyond a wall they see the mirror image,
/// which is the usual ghost cell.
struct CellDifferences {
  Vector<double> half_cell;  ///< zero along the other axes
  double inverse_half_cell;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> s, Modes<T> out) const {
    const Complex<T> phase = unit_phase(dot(half_cell.as<T>(), k));
    const Complex<T> difference = phase.im * static_cast<T>(inverse_half_cell) * s[0];
    out.set(0, phase.re * times_i(difference));
    out.set(1, -phase.im * difference);
  }
};

/// The last sine has no slope at any grid point, so a spectral flux cannot see it. This multiplies
/// it by its wavenumber, and all other modes by zero.
template <bool Subtracts>
struct LastSines {
  Vector<double> highest_below_nyquist;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> in, Modes<T> out) const {
    const Vector<T> limit = highest_below_nyquist.as<T>();
    const T factor = std::max(std::max(k.x > limit.x ? k.x : 0, k.y > limit.y ? k.y : 0),
                              k.z > limit.z ? k.z : 0);
    Subtracts ? out.subtract(0, factor * in[0]) : out.set(0, factor * in[0]);
  }
};

bool is_value(const WallCondition& wall) { return wall.kind == WallCondition::Kind::value; }

bool imposes_gradient(const Field& scalar, int axis) {
  return std::ranges::any_of(scalar.walls[axis], [](const WallCondition& wall) {
    return !is_value(wall) && wall.number != 0;
  });
}

/// Continues three values, at a half, one and a half and two and a half cells from a wall, to the
/// wall. That is by a parabola if their differences are alike. Otherwise it uses the smaller of
/// their two ratios, and so keeps the first value near a jump.
double extrapolated(double first, double second, double third) {
  if (!(std::min({first, second, third}) > 0)) return first;
  const double bend = first - 2 * second + third;
  if (std::abs(bend) < std::max(std::abs(second - first), std::abs(third - second)) / 2)
    return std::max(0.0, (15 * first - 10 * second + 3 * third) / 8);
  const auto [low, high] = std::minmax({first / second, second / third});
  return first * std::sqrt(std::clamp(1.0, low, high));
}

/// What a medium that derives from a diffusivity and the walls of one axis may depend on.
struct Site {
  Index cell;  ///< along the axis
  Vector<double> offsets;
  double diffusivity;
  std::array<double, 2> at_walls;  ///< the diffusivity where the point's line meets each wall
};

Medium derived_along(int axis, const std::string& name, const Medium& diffusivity,
                     const Domain& domain, const std::function<double(const Site&)>& value_at) {
  Medium result = diffusivity;
  result.shared_as = fmt::format("{} along {}", name, "xyz"[axis]);
  result.sign = Medium::Sign::any;
  result.varies_along = {true, true, true};
  result.fill = [=](const fft::Box& box, std::span<double> dense) {
    const auto plane = [&](int side, Index depth) {
      const Index cell = side == 0 ? depth : domain.grid.points(axis) - 1 - depth;
      fft::Box layer = box;
      layer[axis] = {cell, cell + 1};
      return periodic_values(diffusivity, domain.grid, layer);
    };
    const std::array layers{plane(0, 0), plane(0, 1), plane(0, 2),
                            plane(1, 0), plane(1, 1), plane(1, 2)};
    diffusivity.fill(box, dense);
    const std::array<Index, 3> strides = fft::dense_strides(box);
    for (Index at = 0; at < std::ssize(dense); ++at) {
      const auto cell = [&](int a) { return box[a].begin + at / strides[a] % box[a].size(); };
      const Index n = at % strides[axis] + at / (strides[axis] * box[axis].size()) * strides[axis];
      dense[at] = value_at(
          {cell(axis),
           {domain.offset(0, cell(0)), domain.offset(1, cell(1)), domain.offset(2, cell(2))},
           dense[at],
           {extrapolated(layers[0][n], layers[1][n], layers[2][n]),
            extrapolated(layers[3][n], layers[4][n], layers[5][n])}});
    }
  };
  return result;
}

/// What the lift and the boundary values add to the gradient on each cell's lower or upper face.
Node gradient_on_faces(Graph& graph, const ScalarInMedium& scalar, int axis, int side,
                       Model& model) {
  const Field& field = scalar.field;
  const Domain& domain = model.domain;
  if (lift_meets(field.walls, axis) && !imposes_gradient(field, axis))
    return polynomial_node(graph, {field.lift.slope[axis]}, field, model);
  const auto gradient = [lift = field.lift, wall = field.walls[axis][side], axis, side,
                         outer = side * (domain.grid.points(axis) - 1),
                         to_face = (side - 0.5) * domain.spacing(axis)](const Site& site) {
    if (site.cell != outer)
      return lift.slope[axis] + 2 * lift.curvature[axis] * (site.offsets[axis] + to_face);
    if (is_value(wall)) return (wall.number - lift(site.offsets)) / to_face;
    return wall.number * ratio_or_zero(site.at_walls[side], site.diffusivity);
  };
  const std::string name = fmt::format("gradient of {} on face {}", field.name, side);
  return medium_node(
      graph, derived_along(axis, name, model.equations.media[scalar.medium], domain, gradient),
      model);
}

/// The diffusivity of each cell's lower or upper face.
Medium on_faces(const Medium& cells, const fft::Grid& grid, int axis, int side) {
  Medium faces = at_faces(cells, grid, axis);
  if (side == 1) return faces;
  faces.shared_as = "previous " + faces.shared_as;
  faces.fill = [fill = faces.fill, axis](fft::Box box, std::span<double> dense) {
    box[axis] = {box[axis].begin - 1, box[axis].end - 1};
    fill(box, dense);
  };
  return faces;
}

/// The sums over a cell's faces that finite volumes need.
struct FaceSums {
  Node tendency = kAbsent;
  Node homogeneous = kAbsent;  ///< the tendency's part that is linear in the modes
  Node dissipation = kAbsent;
  Node effective_diffusivity = kAbsent;
};

/// `first` is the number of the first input. There are two CellDifferences for each axis.
FaceSums sum_over_faces(Graph& graph, const ScalarInMedium& scalar, int first, Model& model) {
  const Domain& domain = model.domain;
  const Medium cells = model.equations.media[scalar.medium];
  FaceSums sums;
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    const Node mean = input_node(graph, first + 2 * axis);
    const Node change = input_node(graph, first + 2 * axis + 1);
    const double imposed = scalar.mean_gradient[axis];
    std::array<Node, 2> flux{};
    std::array<Node, 2> flux_of_modes{};
    for (int side = 0; side < 2; ++side) {
      const Node diffusivity = medium_node(graph, on_faces(cells, domain.grid, axis, side), model);
      const Node of_modes = side == 0 ? graph.subtract(mean, change) : graph.add(mean, change);
      const Node slope = graph.add(of_modes, gradient_on_faces(graph, scalar, axis, side, model));
      const bool adds_imposed = imposed != 0 && !domain.grid.has_walls(axis);
      flux[side] = graph.multiply(
          diffusivity, graph.add(slope, adds_imposed ? graph.constant(imposed) : kAbsent));
      flux_of_modes[side] = graph.multiply(diffusivity, of_modes);
      sums.dissipation =
          graph.add(sums.dissipation, graph.multiply(graph.multiply(diffusivity, slope), slope));
    }
    const auto add_divergence = [&](Node sum, const std::array<Node, 2>& of) {
      return graph.add(sum, graph.scale(1 / domain.spacing(axis), graph.subtract(of[1], of[0])));
    };
    sums.tendency = add_divergence(sums.tendency, flux);
    sums.homogeneous = add_divergence(sums.homogeneous, flux_of_modes);
    sums.effective_diffusivity = graph.add(
        sums.effective_diffusivity,
        graph.scale(reciprocal(scalar.mean_gradient)[axis] / 2, graph.add(flux[0], flux[1])));
  }
  return sums;
}

void damp_last_sines(const ScalarInMedium& scalar, Model& model) {
  const Field& field = scalar.field;
  const Domain& domain = model.domain;
  const auto has_one = [&](int axis) {
    return domain.grid.has_walls(axis) &&
           domain.grid.used_modes(axis, field.parity()).contains(domain.grid.points(axis));
  };
  if (!has_one(0) && !has_one(1) && !has_one(2)) return;
  const Vector<double> limit = below_nyquist(domain);
  const auto along = [&](int axis) { return has_one(axis) ? limit[axis] : HUGE_VAL; };
  const Vector<double> limits{along(0), along(1), along(2)};
  Observable input =
      Observable::of("last sines of " + field.name, 1, field, LastSines<false>{limits});
  input.parities = {field.parity()};
  Graph graph(1);
  const Node flux = graph.multiply(graph.variable(kFirstMediumVariable + scalar.medium),
                                   input_node(graph, model.input(input)));
  NonlinearTerm term{field, 1, loop_of(graph, flux), mode_loop(LastSines<true>{limits})};
  term.stiff_in = scalar.medium;
  term.parities = input.parities;
  model.equations.add_term(term);
}

/// A flux that is a series of sines vanishes at the walls. The flux that the walls impose is
/// therefore joined by a straight line, whose divergence is known, and only the rest is
/// transformed.
void add_imposed_flux(const ScalarInMedium& scalar, int axis, Model& model) {
  const Field& field = scalar.field;
  const Domain& domain = model.domain;
  const std::array<WallCondition, 2> walls = field.walls[axis];
  const auto at_end = [walls](const Site& site, int side) {
    const int source = is_value(walls[side]) ? 1 - side : side;
    return site.at_walls[source] * walls[source].number;
  };
  const auto divergence = [at_end, length = domain.length[axis]](const Site& site) {
    return (at_end(site, 1) - at_end(site, 0)) / length;
  };
  const auto rest = [at_end, divergence, lift = field.lift, axis](const Site& site) {
    const double x = site.offsets[axis];
    return site.diffusivity * (lift.slope[axis] + 2 * lift.curvature[axis] * x) - at_end(site, 0) -
           x * divergence(site);
  };
  const auto add = [&](const std::string& name, const auto& value_at, ProductFactor factor) {
    Graph graph(1);
    const Medium medium = derived_along(axis, name + field.name,
                                        model.equations.media[scalar.medium], domain, value_at);
    NonlinearTerm term =
        term_of(field, loop_of(graph, medium_node(graph, medium, model)), factor, domain);
    term.is_extra = true;
    model.equations.add_term(term);
  };
  add("flux of the lift of ", rest, {ProductFactor::Kind::derivative, axis});
  if (!is_value(walls[0]) && !is_value(walls[1])) add("net flux into ", divergence, {});
}

}  // namespace

bool has_imposed_gradient(const Field& scalar) {
  return imposes_gradient(scalar, 0) || imposes_gradient(scalar, 1) || imposes_gradient(scalar, 2);
}

Vector<double> slope_between_values(const Field& scalar) {
  if (has_imposed_gradient(scalar) || axis_unmet_by_lift(scalar.walls)) return {};
  return scalar.lift.slope;
}

PhysicalAverage add_finite_volumes_between_walls(const ScalarInMedium& scalar,
                                                 std::vector<MeanId> means, Model& model) {
  const Field& field = scalar.field;
  const Domain& domain = model.domain;
  const int first = model.equations.field_counts.to_points;
  std::vector<Observable> inputs;
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    const double half = domain.spacing(axis) / 2;
    inputs.push_back(
        Observable::of(fmt::format("differences of {} along {}", field.name, "xyz"[axis]), 2, field,
                       CellDifferences{half * unit_vector(axis), 1 / half}));
    model.input(inputs.back());
    // No rate of decay exceeds the sum over the faces of 2 diffusivity / cell^2.
    const double rate = domain.varies_along(axis) ? 1 / (2 * half * half) : 0;
    for (int side = 0; side < 2 && !model.time_scheme.is_implicit(); ++side) {
      const int faces = model.equations.add_medium(
          on_faces(model.equations.media[scalar.medium], domain.grid, axis, side));
      model.timestep_rules.speeds.push_back(
          peak_loop(MediumTimes{faces, ratio_or_zero(rate, domain.frequency_per_courant())}));
    }
  }
  Graph graph(1);
  const FaceSums in_step = sum_over_faces(graph, scalar, first, model);
  const PointLoop tendency(
      [whole = loop_of(graph, in_step.tendency),
       homogeneous = loop_of(graph, in_step.homogeneous)]<class T>(const PointFields<T>& points) {
        (points.context.homogeneous ? homogeneous : whole).template in<T>()(points);
      });
  // In a closed box, the mean of the tendency is only rounding error.
  const auto kind =
      has_imposed_gradient(field) ? ProductFactor::Kind::one : ProductFactor::Kind::fluctuation;
  model.equations.add_term(term_of(field, tendency, {kind}, domain));
  const FaceSums sums = sum_over_faces(graph, scalar, 0, model);
  return average_of(inputs, graph, {sums.dissipation, sums.effective_diffusivity},
                    std::move(means));
}

void complete_conduction(const ScalarInMedium& scalar, const Observable& gradient,
                         MeanId dissipation, Model& model) {
  const Field& field = scalar.field;
  damp_last_sines(scalar, model);
  if (field.lift.is_uniform()) return;
  Graph graph(1);
  Node sum = kAbsent;
  for (int axis = 0; axis < model.domain.dimensions(); ++axis) {
    if (imposes_gradient(field, axis)) add_imposed_flux(scalar, axis, model);
    const Node slope = polynomial_node(
        graph, {field.lift.slope[axis], 2 * field.lift.curvature[axis] * unit_vector(axis)}, field,
        model);
    sum = graph.add(
        sum, graph.multiply(slope, graph.add(slope, graph.scale(2, input_node(graph, axis)))));
  }
  const Node twice = graph.scale(2, graph.variable(kFirstMediumVariable + scalar.medium));
  model.diagnostics.row_physical_averages.push_back(
      average_of({gradient}, graph, {graph.multiply(twice, sum)}, {dissipation}));
}

}  // namespace whorl::solvers
