#include "earlier_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>
#include <sstream>

#include "io/checkpoint.hpp"
#include "options/deck_error.hpp"
#include "summary.hpp"
#include "time_options.hpp"

namespace whorl::app {
namespace {

std::string contents_if_any(const fft::Communicator& world, const io::Path& path) {
  return world.from_root([&] { return exists(path) ? io::read_file(path) : ""; });
}

// A column of probes.csv goes by the probe's name, and so would join the values of two places.
void require_probes_in_place(const options::Settings& earlier, const options::Settings& present) {
  if (!earlier.enabled("output.probes") || !present.enabled("output.probes")) return;
  for (const std::string& name : present.names_in("output.probes.at")) {
    const std::string key = "output.probes.at." + name;
    if (!earlier.has(key) || earlier.find(key)->values == present.find(key)->values) continue;
    present.fail(key, fmt::format("the probe '{}' was at {} in the run that this resumes; put it "
                                  "back, or give it another name",
                                  name, to_string(*earlier.find(key))));
  }
}

}  // namespace

EarlierRun::EarlierRun(const Job& job, bool overwrite, const fft::Communicator& world,
                       const Console& console)
    : job_(job),
      world_(world),
      console_(console),
      same_problem_(job, world, console),
      directory_(job.directory),
      overwrite_(overwrite) {
  world.on_root([&] {
    try {
      lock_.emplace(directory_.lock());
    } catch (const std::system_error&) {
      // A directory that is absent or read-only matters only once there is something to write.
    }
    was_claimed_ = exists(directory_.deck());
  });
  const std::string foreign = world.from_root([&] { return directory_.foreign_file().string(); });
  if (!foreign.empty()) {
    throw options::DeckError(foreign,
                             "whorl did not write this file and will not replace it; move it, or "
                             "choose another output directory");
  }
  if (overwrite) return;

  // deck.yaml may have been edited, to run it again. The copy in run.json has not.
  const std::string summary = contents_if_any(world, directory_.summary());
  const std::optional<std::string> copy = deck_in(summary);
  if (const std::string deck = copy ? *copy : contents_if_any(world, directory_.deck());
      !deck.empty()) {
    earlier_ = same_problem_.require(deck, copy ? directory_.summary() : directory_.deck());
  }
  finished_ = finished_at(summary);
  std::istringstream steps(world.from_root(
      [&] { return fmt::format("{}", fmt::join(directory_.checkpoints().steps(), " ")); }));
  for (Index step = 0; steps >> step;) checkpoints_.insert(checkpoints_.begin(), step);
}

std::optional<Moment> EarlierRun::already_finished() const {
  return finished_ && job_.span.is_over(*finished_) ? finished_ : std::nullopt;
}

std::optional<io::BranchPoint> EarlierRun::branch_point() const {
  if (!job_.settings.has("initial.from")) return std::nullopt;
  for (const Index step : checkpoints_) {
    try {
      return io::read_checkpoint_header(directory_.checkpoints().file(step), world_).branch;
    } catch (const io::DamagedCheckpoint&) {
      continue;  // resume() reports it
    }
  }
  return std::nullopt;
}

Clock EarlierRun::load(Index step, const SolverView& view) {
  const io::Path path = directory_.checkpoints().file(step);
  const io::CheckpointHeader header = io::read_checkpoint_header(path, world_);
  same_problem_.require(header.deck, path);
  if (header.now.step != step) {
    throw fft::CollectiveError(
        fmt::format("{} holds step {}; give it its own name back", path.string(), header.now.step));
  }
  io::read_checkpoint_modes(path, view.layout(), view.mode_fields());
  if (!view.solver().resume(step, header.memory))
    throw io::DamagedCheckpoint(path.string() + " is damaged: it lacks the state of the forcing");
  auto particles = solvers::ParticleTable::share_of(job_.model, world_);
  if (const std::optional<io::Table> table = view.as_table(particles)) {
    io::read_checkpoint_particles(path, world_, *table);
    view.solver().restore_particles(particles);
  }
  resumed_step_ = step;
  return Clock(job_.span, header.now, header.dt == job_.span.dt ? header.origin : header.now,
               header.step_history);
}

std::optional<Clock> EarlierRun::resume(const SolverView& view) {
  std::optional<Clock> clock;
  std::vector<std::string> damage;
  for (std::size_t i = 0; !clock && i < checkpoints_.size(); ++i) {
    try {
      clock = load(checkpoints_[i], view);
    } catch (const io::DamagedCheckpoint& error) {
      damage.emplace_back(error.what());
      damaged_.push_back(checkpoints_[i]);
    }
  }
  if (!clock && !damage.empty()) {
    throw fft::CollectiveError(
        fmt::format("{}; no sound checkpoint is left, so start over with --overwrite",
                    fmt::join(damage, "; ")));
  }
  const std::string directory = directory_.root().string();
  const std::string changed =
      earlier_ ? key_that_changes_steps(*earlier_, job_.settings, false) : "time.dt";
  if (finished_ && finished_->step > resumed_step_ && !changed.empty()) {
    job_.settings.fail(
        changed,
        fmt::format(
            "{} holds a finished run with another '{}' and no checkpoint at its end, whose "
            "output would be lost; choose another directory with --output, or start over with "
            "--overwrite",
            directory, changed));
  }
  if (clock && earlier_) require_probes_in_place(*earlier_, job_.settings);
  for (const std::string& report : damage) console_.warn(report);
  if (clock) {
    console_.say(fmt::format("Resuming from {} at t = {:g}",
                             directory_.checkpoints().file(resumed_step_).string(),
                             clock->now().time));
  } else if (earlier_) {
    console_.warn(directory + " has no checkpoint, so the run starts from the beginning");
  }
  return clock;
}

void EarlierRun::take_over() {
  world_.on_root([&] {
    io::make_directories(directory_.root());
    if (!lock_) {
      lock_.emplace(directory_.lock());
      if (!was_claimed_ && exists(directory_.deck()))
        throw std::runtime_error(directory_.root().string() +
                                 " is in use by another run, which began at the same time");
    }
    if (!lock_->works())
      console_.warn("this file system has no locks, so nothing keeps a second job out of " +
                    directory_.root().string());
    // Better to hear of it now than at the first checkpoint.
    if (is_directory(directory_.checkpoints().path))
      io::require_writable(directory_.checkpoints().path);
    if (overwrite_) directory_.clear();
    for (const Index step : damaged_) directory_.checkpoints().set_aside(step);
    // With the same steps, later files are of this very trajectory, and may never be written again.
    // But a run that starts again from a directory may find a newer checkpoint there.
    std::error_code ignored;
    const bool may_start_elsewhere =
        resumed_step_ < 0 && job_.settings.has("initial.from") &&
        is_directory(io::Path(job_.settings.text("initial.from")), ignored);
    const bool same_steps = earlier_ && !may_start_elsewhere &&
                            key_that_changes_steps(*earlier_, job_.settings, true).empty();
    const Index last_valid = same_steps ? std::numeric_limits<Index>::max() : resumed_step_;
    for (const io::StepFolder& folder : directory_.output_folders())
      folder.remove_after(last_valid);
    directory_.extracts().remove_after(last_valid);
    directory_.checkpoints().remove_after(last_valid);
    directory_.claim(job_.deck_text());
  });
}

}  // namespace whorl::app
