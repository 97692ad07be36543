// whorl run
#include <fmt/format.h>

#include "compute.hpp"
#include "earlier_run.hpp"
#include "machine.hpp"
#include "outputs.hpp"
#include "progress.hpp"
#include "watchdog.hpp"

namespace whorl::app {
namespace {

void start_afresh(const Job& job, solvers::Solver& solver) {
  try {
    solver.start();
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

  void to_the_end(const SolverView& view, bool resumed, const Watchdog& watchdog,
                  const Console& console) {
    try {
      report("running");
      Outputs outputs(job_, view, summary_, resumed ? clock_.now().step : -1);
      if (!resumed) outputs.write(std::nullopt, clock_, job_.span.dt, solver_.statistics());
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
  void take_step(Outputs& outputs, const Watchdog& watchdog) {
    constexpr double kSecondsBetweenReports = 10;
    const Moment before = clock_.now();
    const double dt = clock_.advance();
    const Stopwatch watch;
    solver_.step(dt);
    summary_.record_step(watch.seconds());
    if (const auto symptom = watchdog.symptom(solver_.statistics())) {
      throw Diverged(fmt::format("the solution diverged at step {} (t = {:g}): {}; {}",
                                 clock_.now().step, clock_.now().time, *symptom,
                                 watchdog.likely_cause()));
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
  const solvers::SolverOptions options = resolve_compute(job, world);
  EarlierRun earlier(job, arguments.overwrite, world);
  if (const std::optional<Moment> end = earlier.already_finished()) {
    return console.say(
        fmt::format("{} has already finished, at step {} (t = {:g}). Give a later end to go on, or "
                    "--overwrite to start over.",
                    job.directory.string(), end->step, end->time));
  }

  require_memory(world, expected_memory(job, options, world.size(), world.rank()), job.title());
  console.say(fmt::format("Whorl {}: {}; {}", WHORL_VERSION, job.title(),
                          summarise_plan(options, world.size())));
  const std::unique_ptr<solvers::Solver> solver =
      solvers::Solver::create(job.model, options, world);
  const SolverView view(job.model, options, *solver, world);
  const std::optional<Clock> resumed = earlier.resume(view, console);
  if (!resumed) start_afresh(job, *solver);
  Clock clock = resumed.value_or(Clock(job.span));
  const Watchdog watchdog(job.model, *solver, clock);
  if (const auto symptom = watchdog.symptom(solver->statistics())) {
    job.settings.fail("initial", fmt::format("the initial fields are too large: {}", *symptom));
  }
  if (const auto warning = watchdog.warning()) console.say("Note: " + *warning);

  earlier.take_over();
  Summary summary(job, options, world);
  summary.seconds_in("setup") = total.seconds();
  Run(job, *solver, clock, summary, world).to_the_end(view, resumed.has_value(), watchdog, console);

  const std::optional<double> median = summary.seconds_per_step();
  console.say(fmt::format("Finished at step {} (t = {:g}) in {}{}. The output is in {}",
                          clock.now().step, clock.now().time, format_seconds(total.seconds()),
                          median ? ", " + format_seconds(*median) + " a step" : "",
                          job.directory.string()));
}

}  // namespace whorl::app
