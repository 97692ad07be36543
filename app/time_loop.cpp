#include "time_loop.hpp"

#include <fmt/format.h>

#include "progress.hpp"

namespace whorl::app {

std::string TimeLoop::run(bool resumed) {
  std::string stopped_by;
  try {
    report("running");
    stopped_by = take_steps(resumed);
  } catch (const Diverged& error) {
    report_failure("diverged", error);
    throw;
  } catch (const fft::CollectiveError& error) {
    report_failure("failed", error);
    throw;
  }
  report(stopped_by.empty() ? "finished" : "stopped", stopped_by);
  // A STOP that came too late to be the reason is left for the next job.
  if (stopped_by.empty() || stopped_by == "STOP") control.acknowledge();
  return stopped_by;
}

std::string TimeLoop::take_steps(bool resumed) {
  Outputs outputs(job, view, summary, resumed ? clock.now().step : -1);
  // A run that resumes at its end may lack the output of its last step.
  if (!resumed || clock.finished())
    outputs.write(std::nullopt, clock, job.span.dt, solver.statistics());
  if (!resumed && clock.finished()) save_if_asked(outputs, job.checkpoints.has_value());

  Progress progress(console, clock);
  while (!clock.finished()) {
    const Moment before = clock.now();
    const double dt = take_step();
    outputs.write(before, clock, dt, solver.statistics());
    const bool due =
        job.checkpoints && (clock.finished() || job.checkpoints->cadence.due(before, clock));
    const Orders orders = save_if_asked(outputs, due);
    progress.update(job.model.statistics.front(), solver.statistics().front());
    if (!orders.stopped_by.empty() && !clock.finished()) return orders.stopped_by;
    if (orders.report) report("running");
  }
  return "";
}

double TimeLoop::take_step() {
  const double dt = clock.advance();
  const Stopwatch watch;
  try {
    solver.step(dt);
  } catch (const fft::TransportOverflow& error) {
    throw Diverged(fmt::format("the run stopped at {}: {}; use scaled_half, fixed16 or native",
                               describe(clock.now()), error.what()));
  }
  summary.record_step(watch.seconds());
  if (const auto symptom = watchdog.symptom(solver.statistics())) {
    throw Diverged(fmt::format("the solution diverged at {}: {}; {}", describe(clock.now()),
                               *symptom, watchdog.likely_cause()));
  }
  return dt;
}

Orders TimeLoop::save_if_asked(Outputs& outputs, bool due) {
  Orders orders = control.poll();
  if (!due && !orders.checkpoint) return orders;
  const Stopwatch watch;
  outputs.write_checkpoint(clock);
  summary.seconds_in("checkpoints") += watch.seconds();
  control.record_checkpoint(watch.seconds());
  if (!orders.stopped_by.empty()) return orders;
  // A request that came during the write is served by this very checkpoint.
  Orders later = control.poll();
  later.report = later.report || orders.report;
  return later;
}

void TimeLoop::report(std::string_view status, const std::string& why) {
  summary.seconds_in("plane_sweeps") = solver.seconds().planes;
  summary.seconds_in("column_sweeps") = solver.seconds().columns;
  summary.write(status, clock.now(), why);
}

void TimeLoop::report_failure(std::string_view status, const std::exception& cause) {
  try {
    report(status, cause.what());
  } catch (const fft::CollectiveError&) {
    // The user needs to hear of the first failure, not of this one.
  }
}

}  // namespace whorl::app
