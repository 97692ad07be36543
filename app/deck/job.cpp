#include "app/deck/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/deck/compute.hpp"
#include "app/deck/option_table.hpp"
#include "app/deck/time_options.hpp"
#include "io/src/deck/deck.hpp"
#include "options/src/duration.hpp"
#include "solvers/src/deck/boundary_options.hpp"
#include "solvers/src/solver/catalogue.hpp"
#include "solvers/src/solver/single_precision_range.hpp"

namespace whorl::app {
namespace {

/// Reads all that depends on the model. This adds defaults to the settings, and announces the
/// fields of the output to the model.
void read_span_and_output(Job& job) {
  options::Settings& settings = job.settings;
  solvers::Model& model = job.model;
  solvers::widen_precision_if_needed(settings, model);
  job.span = read_span(settings, model, {0, settings.number("time.start")});
  // Under initial.keep_clock the start is not known until Job::branch_at().
  if (!settings.enabled("initial.keep_clock")) require_end_after_start(settings, job.span);
  job.directory = settings.text("output.directory");
  job.statistics = read_statistics(settings, model);
  job.analyses = read_analyses(settings, model);
  job.probes = read_probes(settings, model);
  job.particles = read_particle_output(settings, model);
  job.snapshots = read_snapshots(settings, model);
  job.images = read_images(settings, model);
  job.profiles = read_profiles(settings, model);
  job.catalyst = read_catalyst(settings, model);
  job.checkpoints = read_checkpoints(settings);
  job.walltime =
      options::parse_duration(settings.optional<std::string>("job.walltime").value_or(""));
  if (job.statistics && job.snapshots)
    job.snapshots->when = Condition::read(settings, "output.snapshots", job.statistics->columns);
  if (job.statistics && job.catalyst)
    job.catalyst->when = Condition::read(settings, "output.catalyst", job.statistics->columns);
}

}  // namespace

void Job::fit_to_diffusivities(const solvers::DiffusivityScans& diffusivity_scans) {
  model = solvers::build_model(settings, diffusivity_scans);
  read_span_and_output(*this);
}

void Job::branch_at(const io::BranchPoint& point) {
  branch = point;
  model.equations.noise_stream = point.force_stream;
  if (model.equations.forcing) model.equations.forcing->stream = point.force_stream;
  if (!settings.enabled("initial.keep_clock")) return;
  span = read_span(settings, model, point.instant);
  require_end_after_start(settings, span);
}

void Job::fail(const solvers::BadValue& error) const {
  settings.fail(error.key, fmt::format("'{}' {}", error.key, error.what()));
}

std::string Job::deck_text() const { return io::write_deck(settings, option_table()); }

std::string Job::title() const {
  return fmt::format("{} on {} points", settings.text("physics.model"),
                     fmt::join(settings.list<Index>("grid.points"), " x "));
}

Job make_job(options::Settings settings) {
  solvers::Model model = solvers::build_model(settings);
  if (model.domain.grid.has_chebyshev() && wants_gpu(settings))
    solvers::refuse_with_chebyshev(settings, "compute.device",
                                   "use cpu, since no GPU code solves for its walls");
  Job job{std::move(settings), std::move(model)};
  read_span_and_output(job);
  return job;
}

}  // namespace whorl::app
