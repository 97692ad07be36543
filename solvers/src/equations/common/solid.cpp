#include "solvers/src/equations/common/solid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "options/src/expression/formula.hpp"
#include "solvers/src/deck/file_options.hpp"
#include "solvers/src/equations/common/solid_mask.hpp"
#include "solvers/src/symbolic/point_programs.hpp"
#include "solvers/src/symbolic/scope.hpp"

namespace whorl::solvers {
namespace {

/// For a Gaussian kernel, the standard deviation that leaves a wall in its place, in damping
/// lengths. It is the root of the displacement of a linear shear flow along a plane wall.
constexpr double kWidthPerDampingLength = 1.242;
/// The rates, as multiples of the matched one, at which the square and the cube of the default mask
/// do the same.
constexpr double kRateOfSquare = 5.0;
constexpr double kRateOfCube = 15.6;
/// The default standard deviation in cells. The error grows with its square, and the number of
/// steps to a steady Stokes flow falls with it.
constexpr double kDefaultSmoothing = 0.7;
constexpr double kWidestSmoothing = 64;
/// The fluid moves by at most a cell in so many penalty times.
constexpr double kPenaltyTimesPerCell = 4;

/// Returns `time.dt`, unless a key of the adaptive step replaces it from the command line.
std::optional<double> fixed_step(const options::Settings& settings) {
  if (!settings.has("time.dt")) return std::nullopt;
  for (const char* key : {"time.accuracy", "time.cfl", "time.max_dt"}) {
    const options::Setting* const other = settings.find(key);
    if (other != nullptr && other->is_from_command_line() &&
        std::holds_alternative<double>(other->values.front()) &&
        !settings.find("time.dt")->is_from_command_line())
      return std::nullopt;
  }
  return settings.number("time.dt");
}

options::Formula solid_condition(const options::Settings& settings, const std::string& key,
                                 int dimensions) try {
  options::Formula formula(to_string(*settings.find(key)), std::string("xyz", dimensions) + "t",
                           settings.definitions());
  if (formula.uses("t")) {
    throw std::invalid_argument(
        "it uses t, but a solid cannot change its place; work in the frame of the body, or give "
        "its surface a velocity with 'physics.solid.velocity'");
  }
  if (!formula.is_piecewise() && (formula.uses("x") || formula.uses("y") || formula.uses("z")))
    throw std::invalid_argument("it compares nothing; write for example 'x^2 + y^2 < 1'");
  return formula;
} catch (const std::invalid_argument& error) {
  settings.fail(key, fmt::format("'{}' is not a valid condition: {}", key, error.what()));
}

struct SolidShape {
  Medium at_points;
  SolidTest is_solid{};
};

SolidShape read_solid_shape(options::Settings& settings, const Domain& domain) {
  const std::string key = "physics.solid.where";
  if (DeckBlock(settings, key).is_block()) {
    Medium image = read_medium(settings, key, Medium::Sign::not_negative, domain);
    image.ceiling = {
        std::make_shared<const Medium>(medium_of(key, domain, [](const auto&) { return 1.0; })),
        1 + 1e-6, "0 for fluid or 1 for solid; map the image with 'labels', as in {0: 0, 255: 1}"};
    return {image};
  }
  const auto formula =
      std::make_shared<options::Formula>(solid_condition(settings, key, domain.dimensions()));
  Medium medium = medium_of(key, domain, [formula](const auto& at) { return (*formula)(at); });
  medium.sign = Medium::Sign::not_negative;
  medium.varies_along = {formula->uses("x"), formula->uses("y"), formula->uses("z")};
  return {medium, [formula](const auto& at) { return (*formula)(at) > 0.5; }};
}

/// The spacing of each axis along which the solid varies, and otherwise zero.
std::array<double, 3> spacings_across(const Medium& shape, const Domain& domain) {
  std::array<double, 3> spacings{};
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    if (shape.varies_along[axis] && domain.grid.points(axis) > 1)
      spacings[axis] = domain.spacing(axis);
  }
  return spacings;
}

/// A truncation beyond the two-thirds rule makes the cells count as wider.
double widest_cell(const std::array<double, 3>& spacings, const Domain& domain) {
  const double widest = std::ranges::max(spacings);
  return (widest > 0 ? widest : domain.spacing(0)) /
         std::min(1.0, 3 * domain.grid.cutoff_fraction());
}

void add_mask_observable(const options::Settings& settings, int mask, Model& model) {
  for (const char* key : {"define.solid", "parameters.solid"}) {
    if (settings.has(key)) return;
  }
  Graph graph(model.domain.dimensions());
  const Node value = graph.variable(kFirstMediumVariable + mask);
  Observable observable = model.diagnostics.observable("velocity");
  observable.name = "solid";
  observable.components = 1;
  observable.finish = compile_programs(graph, {&value, 1}, false);
  model.diagnostics.observables.push_back(observable);
}

}  // namespace

double PenaltyRate::at(const Means& means) const {
  const double speed = std::sqrt(std::max(2 * means[energy], means[solid_speed_squared]));
  return std::max(lowest, std::min(per_speed * speed, highest));
}

// A higher power of the mask moves its edge inwards, as far as a higher rate moves the wall
// outwards. Between two powers, the wall stays within a fiftieth of a cell of its place.
PenaltyProfile PenaltyRate::profile(const Means& means) const {
  const double rate = at(means);
  if (rate <= matched) return {.linear = rate};
  if (rate >= kRateOfCube * matched) return {.cubic = rate};
  if (rate <= kRateOfSquare * matched) {
    const double quadratic = (rate - matched) * kRateOfSquare / (kRateOfSquare - 1);
    return {.linear = rate - quadratic, .quadratic = quadratic};
  }
  const double cubic =
      (rate - kRateOfSquare * matched) * kRateOfCube / (kRateOfCube - kRateOfSquare);
  return {.quadratic = rate - cubic, .cubic = cubic};
}

PenaltyRate Solid::add_rate(double diffusivity, std::optional<double> penalty_time,
                            const options::Settings& settings, Model& model) const {
  const double matched = diffusivity / (damping_length * damping_length);
  const std::optional<double> dt = fixed_step(settings);
  const PenaltyRate rate{.matched = matched,
                         .lowest = penalty_time ? 1 / *penalty_time : matched,
                         .highest = dt ? model.time_scheme.longest_damped_step(1) / *dt : HUGE_VAL,
                         .per_speed = penalty_time ? 0 : kPenaltyTimesPerCell / cell,
                         .energy = model.diagnostics.flow_means.value().energy,
                         .solid_speed_squared = speed_squared};
  limit_steps_to_rate(rate.lowest,
                      penalty_time ? "lengthen 'physics.solid.penalty_time'"
                                   : "raise 'physics.solid.smoothing', which costs accuracy",
                      settings, model);
  model.timestep_rules.dampings.emplace_back([rate](const Means& means) { return rate.at(means); });
  return rate;
}

void limit_steps_to_rate(double rate, const std::string& remedy, const options::Settings& settings,
                         Model& model) {
  const double longest = model.time_scheme.damping_limit() / rate;
  if (fixed_step(settings).value_or(0) > longest) {
    settings.fail("time.dt",
                  fmt::format("'time.dt' is above {:.3g}, the longest step that is stable with "
                              "this solid; shorten it, remove it, or {}",
                              longest, remedy));
  }
  model.timestep_rules.fixed_damping = std::max(model.timestep_rules.fixed_damping, rate);
}

options::OptionTable solid_options() {
  using options::Type;
  options::OptionTable table{
      {.key = "physics.solid",
       .type = Type::block,
       .help = "Puts solid bodies into the flow of navier_stokes, by volume penalisation. In the "
               "diffusion model a solid is a diffusivity of zero instead, and this key is "
               "refused."},
      {.key = "physics.solid.where",
       .type = Type::formula,
       .required = true,
       .help = "The region that is solid. Give a condition in x, y and z, or a block with 'file' "
               "for an image in which 1 is solid and 0 is fluid.",
       .variables = "*"}};
  append(table, file_options("physics.solid.where", true));
  append(
      table,
      {{.key = "physics.solid.velocity",
        .type = Type::formula,
        .list = {2, 3, true},
        .help = "The velocity of the solid's material, as one formula in x, y, z and t for each "
                "component. The region that is solid stays in its place. The default is zero.",
        .variables = "*"},
       {.key = "physics.solid.scalars",
        .type = Type::block,
        .help = "What the solid does to each scalar, with one key for each."},
       {.key = "physics.solid.scalars.*",
        .type = Type::formula,
        .words = {"no_flux"},
        .help = "The value at which the solid holds the scalar of this name, as a formula in x, y, "
                "z and t. The default, no_flux, insulates the scalar from the solid.",
        .variables = "*"},
       {.key = "physics.solid.penalty_time",
        .bounds = options::kPositive,
        .words = {"auto"},
        .default_value = "auto",
        .help = "The time in which the velocity within the solid relaxes to the solid's own. No "
                "step can be much more than twice as long. auto is (smoothing cell / 1.242)^2 / "
                "viscosity, or the time in which the flow crosses a quarter of a cell if that is "
                "shorter."},
       {.key = "physics.solid.smoothing",
        .bounds = {0.5, kWidestSmoothing},
        .help = "The width of the edge of the solid's mask, as a standard deviation in cells. The "
                "default is 0.7, or 1.242 sqrt(viscosity penalty_time) / cell if that is more."}});
  return table;
}

std::optional<Solid> read_solid(options::Settings& settings, Model& model) {
  DeckBlock block(settings, "physics.solid");
  if (!settings.enabled(block.key())) return std::nullopt;
  const Domain& domain = model.domain;
  const SolidShape shape = read_solid_shape(settings, domain);
  std::array<double, 3> widths = spacings_across(shape.at_points, domain);
  const double cell = widest_cell(widths, domain);

  const std::string time_key = block.key("penalty_time");
  const double given_length =
      settings.is_auto(time_key)
          ? 0
          : std::sqrt(settings.number("physics.viscosity") * settings.number(time_key));
  const double smoothing = block.number(
      "smoothing", std::max(kDefaultSmoothing, kWidthPerDampingLength * given_length / cell));
  for (int axis = 0; axis < 3; ++axis) {
    widths[axis] = ratio_or_zero(smoothing * cell, widths[axis]);
    if (widths[axis] <= kWidestSmoothing) continue;
    block.fail("", fmt::format("would be smoothed over {:.3g} cells along {}, and the limit is {}; "
                               "use cells that are nearly square, and a shorter 'penalty_time' or "
                               "a lower 'smoothing'",
                               widths[axis], "xyz"[axis], kWidestSmoothing));
  }
  model.equations.solid = std::make_shared<Medium>(shape.at_points);
  const int mask =
      model.equations.add_medium(solid_mask(model.equations.solid, shape.is_solid, widths, domain));
  add_mask_observable(settings, mask, model);
  return Solid{mask, widths, cell, smoothing * cell / kWidthPerDampingLength,
               model.diagnostics.declare_mean("squared speed of the solid")};
}

}  // namespace whorl::solvers
