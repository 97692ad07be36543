#include "earlier_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <sstream>

#include "io/checkpoint.hpp"
#include "io/deck.hpp"
#include "option_table.hpp"
#include "options/deck_error.hpp"
#include "summary.hpp"

namespace whorl::app {
namespace {

using options::Setting;
using options::Settings;

std::string from_root(const fft::Communicator& world, const std::function<std::string()>& produce) {
  std::string text;
  world.on_root([&] { text = produce(); });
  return world.broadcast(text);
}

std::string contents_if_any(const fft::Communicator& world, const io::Path& path) {
  return from_root(world, [&] { return exists(path) ? io::read_file(path) : ""; });
}

bool defines_the_problem(const std::string& key) {
  return key.starts_with("grid.") || key.starts_with("physics.") || key.starts_with("initial.");
}

// Spacing in a formula makes no difference.
std::string spelling(const Setting* setting) {
  if (setting == nullptr) return "absent";
  if (setting->values.front() == options::Value(true)) return "a block";
  std::string text = to_string(*setting);
  std::erase(text, ' ');
  return text;
}

// A project that is moved takes its initial file along.
bool initial_file_has_moved(const Settings& earlier, const Settings& present) {
  if (!earlier.has("initial.from") || !present.has("initial.from")) return false;
  const io::Path was = earlier.text("initial.from");
  const io::Path is = present.text("initial.from");
  std::error_code ignored;
  return was.filename() == is.filename() && (!exists(was, ignored) || equivalent(was, is, ignored));
}

std::vector<std::string> differing_keys(const Settings& earlier, const Settings& present) {
  std::vector<std::string> keys;
  for (const Settings* settings : {&present, &earlier}) {
    for (const Setting& setting : settings->all()) {
      const std::string& key = setting.key;
      if (defines_the_problem(key) && spelling(earlier.find(key)) != spelling(present.find(key)) &&
          std::ranges::count(keys, key) == 0) {
        keys.push_back(key);
      }
    }
  }
  return keys;
}

}  // namespace

EarlierRun::EarlierRun(const Job& job, bool overwrite, const fft::Communicator& world)
    : job_(job), world_(world), directory_(job.directory), overwrite_(overwrite) {
  world.on_root([&] {
    try {
      lock_.emplace(directory_.lock());
    } catch (const std::system_error&) {
      // A directory that is absent or read-only matters only once there is something to write.
    }
  });
  const std::string foreign = from_root(world, [&] { return directory_.foreign_file().string(); });
  if (!foreign.empty()) {
    throw options::DeckError(
        foreign,
        "whorl did not write this file and will not replace it; choose another output directory");
  }
  if (overwrite) return;

  if (const std::string deck = contents_if_any(world, directory_.deck()); !deck.empty()) {
    earlier_dt_ = require_same_problem(deck, directory_.deck()).number("time.dt");
  }
  finished_ = finished_at(contents_if_any(world, directory_.summary()));
  std::istringstream steps(from_root(
      world, [&] { return fmt::format("{}", fmt::join(directory_.checkpoints().steps(), " ")); }));
  for (Index step = 0; steps >> step;) checkpoints_.insert(checkpoints_.begin(), step);

  // The deck that is being run may be the directory's own, edited. A checkpoint's cannot be.
  if (!already_finished() || checkpoints_.empty()) return;
  try {
    const io::Path newest = directory_.checkpoints().file(checkpoints_.front());
    require_same_problem(io::read_checkpoint_header(newest, world).deck, newest);
  } catch (const io::DamagedCheckpoint&) {
    // A finished run has no need of it.
  }
}

std::optional<Moment> EarlierRun::already_finished() const {
  return finished_ && job_.span.is_over(*finished_) ? finished_ : std::nullopt;
}

Settings EarlierRun::require_same_problem(const std::string& deck_text,
                                          const io::Path& source) const {
  Settings earlier = io::read_deck(deck_text, source.string(), {}, option_table());
  std::vector<std::string> keys = differing_keys(earlier, job_.settings);
  if (world_.any(world_.is_root() && initial_file_has_moved(earlier, job_.settings)))
    std::erase(keys, "initial.from");
  if (keys.empty()) return earlier;
  std::vector<std::string> changes;
  for (const std::string& key : keys) {
    changes.push_back(fmt::format("'{}' was {} and is now {}", key, spelling(earlier.find(key)),
                                  spelling(job_.settings.find(key))));
  }
  job_.settings.fail(
      keys.front(),
      fmt::format(
          "{} holds a different run: {}; choose another directory with "
          "--output (where initial.from can branch off this run), or start over with --overwrite",
          directory_.root().string(), fmt::join(changes, ", ")));
}

Clock EarlierRun::load(Index step, const SolverView& view) {
  const io::Path path = directory_.checkpoints().file(step);
  const io::CheckpointHeader header = io::read_checkpoint_header(path, world_);
  require_same_problem(header.deck, path);
  if (header.now.step != step) {
    throw fft::CollectiveError(
        fmt::format("{} holds step {}; give it its own name back", path.string(), header.now.step));
  }
  io::read_checkpoint_modes(path, view.layout(), view.mode_fields());
  resumed_step_ = step;
  return Clock(job_.span, header.now, header.dt == job_.span.dt ? header.origin : header.now);
}

std::optional<Clock> EarlierRun::resume(const SolverView& view, const Console& console) {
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
  if (finished_ && finished_->step > resumed_step_ && earlier_dt_ != job_.span.dt) {
    job_.settings.fail(
        "time.dt",
        fmt::format(
            "{} holds a finished run with another 'time.dt' and no checkpoint at its end, whose "
            "output would be lost; choose another directory with --output, or start over with "
            "--overwrite",
            directory));
  }
  for (const std::string& report : damage) console.warn(report);
  if (clock) {
    console.say(fmt::format("Resuming from {} at t = {:g}",
                            directory_.checkpoints().file(resumed_step_).string(),
                            clock->now().time));
  } else if (earlier_dt_) {
    console.warn(directory + " has no checkpoint, so the run starts from the beginning");
  }
  return clock;
}

void EarlierRun::take_over(const Console& console) {
  world_.on_root([&] {
    io::make_directories(directory_.root());
    if (!lock_) lock_.emplace(directory_.lock());
    if (!lock_->works())
      console.warn("this file system has no locks, so nothing keeps a second job out of " +
                   directory_.root().string());
    // Better to hear of it now than at the first checkpoint.
    if (is_directory(directory_.checkpoints().path))
      io::require_writable(directory_.checkpoints().path);
    if (overwrite_) directory_.clear();
    for (const Index step : damaged_) directory_.checkpoints().set_aside(step);
    // With the same dt, later files are of this very trajectory, and may never be written again.
    const Index last_valid =
        earlier_dt_ == job_.span.dt ? std::numeric_limits<Index>::max() : resumed_step_;
    for (const io::StepFolder& folder :
         {directory_.snapshots(), directory_.images(), directory_.checkpoints()}) {
      folder.remove_after(last_valid);
    }
    directory_.claim(job_.deck_text());
  });
}

}  // namespace whorl::app
