// whorl run
#include <fmt/format.h>

#include "compute.hpp"
#include "earlier_run.hpp"
#include "outputs.hpp"
#include "planner.hpp"
#include "progress.hpp"
#include "watchdog.hpp"

namespace whorl::app {
namespace {

std::string describe(Moment moment) {
  return fmt::format("step {} (t = {:g})", moment.step, moment.time);
}

fft::Plan plan_run(const Job& job, const fft::Communicator& world, const Console& console) {
  const Workload step{job.title(), job.model.domain.grid,
                      [&](const fft::Execution& execution, const fft::Cluster& cluster) {
                        return solvers::make_plan(job.model, wants_single_precision(job.settings),
                                                  execution, cluster);
                      },
                      [&](const fft::Plan& plan, int rank) {
                        return solvers::step_loads(job.model, plan)[rank].memory;
                      },
                      // A step takes as long whatever the state, so it can stay at zero.
                      [&](const fft::Plan& plan) {
                        const std::shared_ptr<solvers::Solver> solver =
                            solvers::Solver::create(job.model, plan, world);
                        return [solver, dt = job.span.dt] { solver->step(dt); };
                      }};
  return settle_plan(job.settings, step, world, console);
}

void start_afresh(const Job& job, solvers::Solver& solver, const Console& console) {
  try {
    for (const std::string& field : solver.start()) {
      console.warn(fmt::format(
          "little of 'initial.{}' is left after truncation to the retained modes and projection",
          field));
    }
  } catch (const solvers::BadInitialField& error) {
    job.settings.fail("initial." + error.field,
                      fmt::format("'initial.{}' {}", error.field, error.what()));
  }
}

/// The time loop, once the state is in place and the directory is ours.
class Run {
 public:
  Run(const Job& job, solvers::Solver& solver, Clock& clock, Summary& summary,
      const fft::Communicator& world)
      : job_(job), solver_(solver), clock_(clock), summary_(summary), world_(world) {}

  void to_the_end(const SolverView& view, bool resumed, Watchdog& watchdog,
                  const Console& console) {
    try {
      report("running");
      Outputs outputs(job_, view, summary_, resumed ? clock_.now().step : -1);
      // A run that resumes at its end may lack the output of its last step.
      if (!resumed || clock_.finished())
        outputs.write(std::nullopt, clock_, job_.span.dt, solver_.statistics());
      Progress progress(console, clock_);
      while (!clock_.finished()) {
        take_step(outputs, watchdog);
        progress.update(job_.model.statistics.front(), solver_.statistics().front());
      }
    } catch (const Diverged& error) {
      report_failure("diverged", error);
      throw;
    } catch (const fft::CollectiveError& error) {
      report_failure("failed", error);
      throw;
    }
    report("finished");
  }

 private:
  void take_step(Outputs& outputs, Watchdog& watchdog) {
    constexpr double kSecondsBetweenReports = 10;
    const Moment before = clock_.now();
    const double dt = clock_.advance();
    const Stopwatch watch;
    try {
      solver_.step(dt);
    } catch (const fft::TransportOverflow& error) {
      throw Diverged(fmt::format("the run stopped at {}: {}; use scaled_half, fixed16 or native",
                                 describe(clock_.now()), error.what()));
    }
    summary_.record_step(watch.seconds());
    if (const auto symptom = watchdog.symptom(solver_.statistics())) {
      throw Diverged(fmt::format("the solution diverged at {}: {}; {}", describe(clock_.now()),
                                 *symptom, watchdog.likely_cause()));
    }
    outputs.write(before, clock_, dt, solver_.statistics());
    if (world_.any(since_report_.seconds() > kSecondsBetweenReports)) report("running");
  }

  void report(std::string_view status, const std::string& message = "") {
    summary_.seconds_in("plane_sweeps") = solver_.seconds().planes;
    summary_.seconds_in("column_sweeps") = solver_.seconds().columns;
    summary_.write(status, clock_.now(), message);
    since_report_ = {};
  }

  void report_failure(std::string_view status, const std::exception& cause) {
    try {
      report(status, cause.what());
    } catch (const fft::CollectiveError&) {
      // The user needs to hear of the first failure, not of this one.
    }
  }

  const Job& job_;
  solvers::Solver& solver_;
  Clock& clock_;
  Summary& summary_;
  fft::Communicator world_;
  Stopwatch since_report_;
};

}  // namespace

void run(const RunArguments& arguments, const fft::Communicator& world) {
  const Stopwatch total;
  const Console console(world, arguments.quiet);
  const Job job = load_job(arguments.deck, arguments.output, world);
  const auto nothing_to_do = [&](std::string_view state, Moment moment) {
    console.say(fmt::format("{} {} {}. Give a later end to go on, or --overwrite to start over.",
                            job.directory.string(), state, describe(moment)));
  };
  EarlierRun earlier(job, arguments.overwrite, world);
  if (const std::optional<Moment> end = earlier.already_finished())
    return nothing_to_do("has already finished, at", *end);

  const fft::Plan plan = plan_run(job, world, console);
  console.say(fmt::format("Whorl {}: {}; {}", WHORL_VERSION, job.title(), summarise_plan(plan)));
  const std::unique_ptr<solvers::Solver> solver = solvers::Solver::create(job.model, plan, world);
  const SolverView view(job.model, plan, *solver, world);
  const std::optional<Clock> resumed = earlier.resume(view, console);
  if (!resumed) start_afresh(job, *solver, console);
  Clock clock = resumed.value_or(Clock(job.span));
  if (job.span.is_passed(clock.now()))
    return nothing_to_do("is already beyond this end, at", clock.now());
  Watchdog watchdog(job.model, *solver, clock);
  if (const auto symptom = watchdog.symptom(solver->statistics())) {
    job.settings.fail("initial", fmt::format("the initial fields are too large: {}", *symptom));
  }
  if (const auto warning = watchdog.warning()) console.warn(*warning);

  earlier.take_over();
  Summary summary(job, plan, world);
  summary.seconds_in("setup") = total.seconds();
  Run(job, *solver, clock, summary, world).to_the_end(view, resumed.has_value(), watchdog, console);

  const std::optional<double> median = summary.seconds_per_step();
  console.say(fmt::format("Finished at {} in {}{}. The output is in {}", describe(clock.now()),
                          format_seconds(total.seconds()),
                          median ? ", " + format_seconds(*median) + " a step" : "",
                          job.directory.string()));
}

}  // namespace whorl::app
