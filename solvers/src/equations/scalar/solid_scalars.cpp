#include "solvers/src/equations/scalar/solid_scalars.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "solvers/src/equations/common/penalty.hpp"
#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/model/derived_media.hpp"
#include "solvers/src/symbolic/point_programs.hpp"
#include "solvers/src/symbolic/scope.hpp"

namespace whorl::solvers {
namespace {

void hold_in_solid(const options::Settings& settings, const Field& scalar, double diffusivity,
                   const Solid& solid, Model& model) {
  const PenaltyRate rate = solid.add_rate(diffusivity, std::nullopt, settings, model);
  const PenaltyTarget target =
      read_target(settings, "physics.solid.scalars." + scalar.name, scalar, solid, model);
  Penalty<1> penalty{model.input(scalar.name), solid.mask, rate, target.loop.has_value()};
  add_penalty(scalar, penalty, target, model);

  Diagnostics& diagnostics = model.diagnostics;
  const std::string name = scalar.name + "_from_solid";
  const MeanId mean = diagnostics.declare_mean(name);
  penalty.input = 0;
  diagnostics.physical_averages.push_back(
      {{diagnostics.observable(scalar.name)},
       1,
       after_target(target, point_loop(Multiply<Penalty<1>>{penalty})),
       {mean},
       sum_loop(MeansOf<1>{})});
  diagnostics.statistics.push_back(
      {name, [mean, volume = volume_of_box(model.domain)](const Means& means) {
         return volume * means[mean];
       }});
}

/// A little fluid leaks through a penalised body, and would fill it with the scalar in time. The
/// term mask (u - solid's velocity) . grad s undoes that advection. Its mean is left out, so that
/// the scalar's total stays exact.
void stop_advection_in_solid(const options::Settings& settings, const Field& scalar,
                             const Solid& solid, Model& model) {
  const std::string key = "physics.solid.velocity";
  const int dimensions = model.domain.dimensions();
  const std::string name = "grad " + scalar.name;
  const int velocity = model.input("velocity");
  const int gradient =
      model.input(dimensions == 3 ? Observable::of(name, 3, scalar, Gradient<3>{})
                                  : Observable::of(name, 2, scalar, Gradient<2>{}));
  const Vector<double> mean_gradient =
      read_vector(settings, "physics.scalars." + scalar.name + ".mean_gradient", model.domain);
  Scope scope(settings, model);
  Graph& graph = scope.graph;
  const auto input = [&](int number) { return graph.variable(kFirstInputVariable + number); };
  const expression::Tensor own = settings.has(key) ? scope.read(key) : expression::Tensor{};
  Node sum = kAbsent;
  for (int c = 0; c < dimensions; ++c) {
    const Node leak =
        graph.subtract(input(velocity + c), own.rank == 1 ? own.entries[c].re : kAbsent);
    Node slope =
        graph.add(input(gradient + c), graph.constant(mean_gradient[c] + scalar.lift.slope[c]));
    if (const double curvature = scalar.lift.curvature[c]; curvature != 0) {
      const Node offset = graph.subtract(graph.variable(c), graph.constant(model.domain.origin[c]));
      slope = graph.add(slope, graph.scale(2 * curvature, offset));
    }
    sum = graph.add(sum, graph.multiply(leak, slope));
  }
  const Node mask = graph.variable(kFirstMediumVariable + solid.mask);
  const Node term =
      graph.apply(Operation::choose, mask, graph.multiply(mask, sum), graph.constant(0));
  Penalty<1> without_mean{};
  without_mean.spares_mean = true;
  scope.guard(key, [&] {
    model.equations.add_term({scalar, 1, compile_points(graph, {&term, 1}, key, model),
                              mode_loop(AddTendency<Penalty<1>>{without_mean})});
  });
}

/// A solid that lines a wall would cut an insulated scalar off from that wall's value or flux.
void forbid_covered_walls(const Field& scalar, Model& model) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const int side : {0, 1}) {
      if (scalar.walls[axis][side] == WallCondition{}) continue;
      model.equations.solid_at_walls.push_back(
          {axis, side, fmt::format("boundaries.{}.{}", scalar.name, "xyz"[axis]),
           fmt::format("cannot reach the fluid, since the solid covers the {0} wall and insulates "
                       "{1}; give the solid's value in 'physics.solid.scalars.{1}' instead",
                       side == 0 ? "lower" : "upper", scalar.name)});
    }
  }
}

/// An insulated scalar jumps at the solid, and leaves ripples within it that nothing damps. Only a
/// tail well beyond those shows a lack of resolution.
void allow_for_ripples(ResolutionAudit& audit) {
  judge_by_variance(0.25, audit);
  audit.negligible_tail = 0.1;
}

}  // namespace

void resolve_solid_scalars(options::Settings& settings) {
  const std::string block = "physics.solid.scalars";
  const std::vector<std::string> scalars = settings.names_in("physics.scalars");
  for (const std::string& name : settings.names_in(block)) {
    if (std::ranges::count(scalars, name) > 0) continue;
    settings.fail(
        block + "." + name,
        fmt::format("'{}' names '{}', which is not one of 'physics.scalars'", block, name));
  }
  for (const std::string& name : scalars) {
    if (settings.has(block + "." + name)) continue;
    settings.set({block, {true}});
    settings.set({block + "." + name, {std::string("no_flux")}});
  }
}

bool is_insulated(const options::Settings& settings, const std::string& scalar) {
  const options::Setting* const setting = settings.find("physics.solid.scalars." + scalar);
  return setting != nullptr && to_string(*setting) == "no_flux";
}

// The retained modes cannot stop a scalar within less than about two cells, and the fluid loses
// what fills those. The diffusivity therefore ends where the mask is still small. That leaves an
// error of just under a cell both in the fluid's capacity and in its conductance along the wall.
Medium insulated(const Medium& diffusivity, const Solid& solid, const Model& model) {
  return combined("insulated", derived_from(std::make_shared<Medium>(diffusivity)),
                  model.equations.media[solid.mask], [](double value, double mask) {
                    constexpr double kLastConducting = 0.2;
                    return value * std::max(0.0, 1 - mask / kLastConducting);
                  });
}

void add_solid_to_scalar(const options::Settings& settings, const Field& scalar, const Solid& solid,
                         Model& model) {
  const std::string key = "physics.scalars." + scalar.name + ".diffusivity";
  const std::optional<double> diffusivity = uniform_value(settings, key);
  if (is_insulated(settings, scalar.name)) {
    stop_advection_in_solid(settings, scalar, solid, model);
    forbid_covered_walls(scalar, model);
    allow_for_ripples(model.audit_rules.resolution.back());
    const Domain& domain = model.domain;
    limit_steps_to_rate(
        diffusivity.value_or(0) * domain.diffusive_courant() * domain.frequency_per_courant(),
        fmt::format("lower '{}'", key), settings, model);
  } else if (diffusivity) {
    hold_in_solid(settings, scalar, *diffusivity, solid, model);
  } else {
    settings.fail("physics.solid.scalars." + scalar.name,
                  fmt::format("the solid can hold {} at a value only if '{}' is uniform; make it a "
                              "number, or insulate the scalar with no_flux",
                              scalar.name, key));
  }
}

}  // namespace whorl::solvers
