#include "outputs.hpp"

#include "io/checkpoint.hpp"
#include "stopwatch.hpp"

namespace whorl::app {

Outputs::Outputs(const Job& job, const SolverView& view, Summary& summary, Index resumed_step)
    : job_(job),
      view_(view),
      summary_(summary),
      world_(view.layout().communicator),
      directory_(job.directory),
      snapshots_(directory_, view.layout()) {
  if (job.statistics)
    world_.on_root(
        [&] { series_.emplace(directory_.statistics(), job.model.statistics, resumed_step); });
}

void Outputs::write(std::optional<Moment> before, const Clock& clock, double dt,
                    std::span<const double> statistics) {
  const Moment now = clock.now();
  const auto due = [&](const Cadence& cadence) {
    return !before || clock.finished() || cadence.due(*before, clock);
  };
  const auto timed = [&](const char* phase, const auto& work) {
    const Stopwatch watch;
    work();
    summary_.seconds_in(phase) += watch.seconds();
  };

  if (job_.statistics && due(*job_.statistics)) {
    timed("statistics", [&] { world_.on_root([&] { series_->append(now, dt, statistics); }); });
  }
  if (job_.snapshots && due(job_.snapshots->cadence)) {
    std::vector<io::PointField> fields;
    for (const std::string& name : job_.snapshots->fields)
      fields.push_back(view_.point_field(name));
    timed("snapshots", [&] { snapshots_.write(now, fields, job_.snapshots->options); });
  }
  if (job_.images && due(job_.images->cadence)) {
    timed("images", [&] {
      io::write_image(directory_.images().file(now.step), view_.layout(), now,
                      view_.point_field(job_.images->field), job_.images->options);
    });
  }
}

void Outputs::write_checkpoint(const Clock& clock) {
  const io::StepFolder folder = directory_.checkpoints();
  const io::Path path = folder.file(clock.now().step);
  if (job_.statistics) world_.on_root([&] { io::sync_file(directory_.statistics()); });
  io::write_checkpoint(path, view_.layout(),
                       {clock.now(), clock.span().dt, clock.origin(), job_.deck_text()},
                       view_.mode_fields());
  // MPI-IO can fail to write and not say so. Better to know before an old checkpoint goes.
  io::verify_checkpoint(path, world_);
  if (!job_.checkpoints) return;
  world_.on_root([&] {
    const std::vector<Index> steps = folder.steps();
    for (Index i = 0; i < std::ssize(steps) - job_.checkpoints->keep; ++i)
      remove(folder.file(steps[i]));
  });
}

}  // namespace whorl::app
