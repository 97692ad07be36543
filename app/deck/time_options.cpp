#include "app/deck/time_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace whorl::app {
namespace {

using options::kNotNegative;
using options::kPositive;
using options::Settings;

bool is_output_period(const std::string& key) {
  return key.starts_with("output.") && key.ends_with(".every");
}

bool is_number(const Settings& settings, const std::string& key) {
  return std::holds_alternative<double>(settings.find(key)->values.front());
}

// A fixed step excludes the keys of an adaptive one. Whichever is given with --set replaces the
// other in the deck.
void resolve_step_keys(Settings& settings) {
  for (const std::string key : {"time.accuracy", "time.cfl", "time.max_dt"}) {
    if (!settings.has("time.dt") || !settings.has(key) || !is_number(settings, key)) continue;
    const bool fixed_wins = settings.find("time.dt")->is_from_command_line();
    if (fixed_wins == settings.find(key)->is_from_command_line())
      settings.fail(
          key,
          fmt::format("'time.dt' fixes the step, so '{}' has no meaning; remove one of them", key));
    settings.erase(fixed_wins ? key : "time.dt");
  }
  if (settings.has("time.dt")) settings.erase("time.accuracy");
}

// In turbulence the peak speed is rare and brief, so the fourth-order schemes are stable beyond
// their limit for a uniform flow. Error control catches the flows in which they are not.
double default_cfl(const solvers::Model& model) {
  if (model.time_scheme.name == "rk2") return 0.4;
  if (!model.time_scheme.accuracy || model.time_scheme.name == "rk3" ||
      model.time_scheme.is_implicit())
    return 0.8;
  if (model.domain.grid.has_chebyshev()) return 1.6;
  return model.equations.is_solenoidal() ? 1.9 : 1.2;
}

// If neither error control nor a CFL condition limits the step, it only sets how often statistics
// are written.
std::optional<double> step_between_rows(const TimeSpan& span) {
  constexpr double kRows = 100;
  if (!span.end || !(*span.end > span.start.time)) return std::nullopt;
  return (*span.end - span.start.time) / kRows;
}

}  // namespace

options::OptionTable time_options() {
  return {
      {.key = "time.accuracy",
       .bounds = {0, 0.1, true},
       .words = {"false", "off"},
       .help = "The error that each time step aims for, as a root mean square relative to each "
               "field. Whorl chooses the steps to meet it, and repeats a step whose error is more "
               "than twice as large. It is 3e-4 unless time.dt is given. false or off turns error "
               "control off, and leaves the step to time.cfl and time.max_dt."},
      {.key = "time.dt",
       .bounds = kPositive,
       .help = "A fixed time step, in simulated time. Without it, Whorl chooses each step itself. "
               "It cannot be combined with time.accuracy, time.cfl or time.max_dt. Only the last "
               "step is shortened, to land on time.end."},
      {.key = "time.cfl",
       .bounds = kPositive,
       .help =
           "The largest CFL number that a step may have, where CFL = dt max(sum over the axes "
           "of |u_i| / dx_i), and waves add their own speeds and frequencies. The default is "
           "0.4 for the scheme rk2, and 0.8 for rk3, for implicit, and with time.accuracy: "
           "false. Otherwise it is 1.6 for ark3, 1.9 for any other incompressible flow, and 1.2 "
           "for other models."},
      {.key = "time.max_dt",
       .bounds = kPositive,
       .help = "The longest time step that Whorl may choose, in simulated time. By default there "
               "is no such limit, except in a model that is exact for any step, such as uniform "
               "diffusion: there the default is a hundredth of the run, or 1 without time.end."},
      {.key = "time.start",
       .default_value = "0",
       .help = "The simulated time at step 0. With initial.keep_clock, the run starts from the "
               "step and time of its initial file instead."},
      {.key = "time.end",
       .help = "The simulated time at which the run ends. Give time.end, time.steps or both; with "
               "both, the run ends at whichever comes first."},
      {.key = "time.steps",
       .type = options::Type::integer,
       .bounds = kNotNegative,
       .help = "The number of the step at which the run ends. It counts from step 0, also in a run "
               "that is restarted. Give time.end, time.steps or both; with both, the run ends at "
               "whichever comes first."},
  };
}

TimeSpan read_span(Settings& settings, solvers::Model& model, Instant start) {
  if (!settings.has("time.end") && !settings.has("time.steps"))
    settings.fail("time", "the run needs an end; give 'time.end', 'time.steps' or both");
  resolve_step_keys(settings);
  TimeSpan span{settings.optional<double>("time.dt").value_or(0),
                settings.optional<double>("time.end"), settings.optional<Index>("time.steps")};
  span.start = start;
  if (const double memory = model.equations.forcing ? model.equations.forcing->correlation_time : 0;
      memory > 0 && span.dt > memory) {
    settings.fail("time.dt", fmt::format("'time.dt' must be within the force's correlation_time, "
                                         "{:g}, or the force would inject more than its power",
                                         memory));
  }
  if (settings.has("time.dt")) return span;

  if (!settings.has("time.accuracy"))
    settings.set({"time.accuracy", {solvers::TimeScheme::kDefaultAccuracy}});
  if (!is_number(settings, "time.accuracy")) {
    settings.set({"time.accuracy", {std::string("false")}});
  } else if (!model.equations.is_linear() || !model.particles.empty()) {
    model.time_scheme.accuracy = settings.number("time.accuracy");
  }
  const bool has_speeds = !model.timestep_rules.speeds.empty();
  const bool has_no_limit =
      !model.time_scheme.accuracy && (!has_speeds || !settings.names_in("physics.terms").empty());
  span.max_dt = settings.optional<double>("time.max_dt");
  if (has_no_limit && (model.equations.is_linear() || model.time_scheme.is_implicit()) &&
      !span.max_dt)
    span.max_dt = step_between_rows(span);
  if (has_no_limit && !model.equations.is_linear() && !span.max_dt) {
    settings.fail("time.accuracy",
                  fmt::format("{} has no CFL condition, so without 'time.accuracy' it needs "
                              "'time.dt' or 'time.max_dt'",
                              has_speeds ? "'physics.terms'" : "this model"));
  }
  // The defaults are not written to the saved deck, where they would go stale if the scheme or the
  // end were changed.
  const double cfl = settings.optional<double>("time.cfl").value_or(default_cfl(model));
  span.cfl = cfl;
  const solvers::Vector<double> cells = model.domain.inverse_spacing();
  const double at_unit_speed =
      model.timestep_rules.speeds.empty()
          ? 0
          : cells.x + cells.y + cells.z + model.timestep_rules.wave_frequency;
  const double whole_run = span.end && *span.end > start.time ? *span.end - start.time : 100;
  span.dt =
      std::min(at_unit_speed > 0 ? cfl / at_unit_speed : span.max_dt.value_or(whole_run / 100),
               span.max_dt.value_or(HUGE_VAL));
  if (const double damping = model.timestep_rules.fixed_damping; damping > 0)
    span.dt = std::min(span.dt, model.time_scheme.longest_damped_step(damping));
  for (const options::Setting& setting : settings.all()) {
    if (!is_output_period(setting.key)) continue;
    span.periods.push_back(settings.number(setting.key));
    span.dt = std::min(span.dt, span.periods.back());
  }
  return span;
}

void require_end_after_start(const Settings& settings, const TimeSpan& span) {
  if (!span.is_passed(span.start)) return;
  const bool by_steps = span.steps && span.start.step > *span.steps;
  const std::string key = by_steps ? "time.steps" : "time.end";
  settings.fail(
      key,
      fmt::format("'{}' is {}, but the run begins at {}{}; give the {} to stop at", key,
                  to_string(*settings.find(key)), describe(span.start),
                  settings.enabled("initial.keep_clock") ? ", where 'initial.from' left off" : "",
                  by_steps ? "step" : "time"));
}

}  // namespace whorl::app
