#include "earlier_run.hpp"

#include <fmt/format.h>

#include <algorithm>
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
    : job_(job), world_(world), directory_(job.directory) {
  const std::string foreign = from_root(world, [&] { return directory_.foreign_file().string(); });
  if (!foreign.empty()) {
    throw options::DeckError(
        foreign,
        "whorl did not write this file and will not replace it; choose another output directory");
  }
  if (overwrite) return;

  if (const std::string deck = contents_if_any(world, directory_.deck()); !deck.empty()) {
    has_files_ = true;
    require_same_problem(deck, directory_.deck());
  }
  finished_ = finished_at(contents_if_any(world, directory_.summary()));
  if (finished_ && !job.span.is_over(*finished_)) finished_.reset();

  std::istringstream steps(from_root(
      world, [&] { return fmt::format("{}", fmt::join(directory_.checkpoints().steps(), " ")); }));
  for (Index step = 0; steps >> step;) checkpoints_.push_back(step);
}

void EarlierRun::require_same_problem(const std::string& deck_text, const io::Path& source) const {
  const Settings earlier = io::read_deck(deck_text, source.string(), {}, option_table());
  const std::vector<std::string> keys = differing_keys(earlier, job_.settings);
  if (keys.empty()) return;
  std::vector<std::string> changes;
  for (const std::string& key : keys) {
    changes.push_back(fmt::format("'{}' was {} and is now {}", key, spelling(earlier.find(key)),
                                  spelling(job_.settings.find(key))));
  }
  job_.settings.fail(
      keys.front(),
      fmt::format("{} holds a different run: {}; choose another directory with --output, or "
                  "start over with --overwrite",
                  directory_.root().string(), fmt::join(changes, ", ")));
}

std::optional<Clock> EarlierRun::resume(const SolverView& view, const Console& console) {
  std::vector<std::string> damage;
  for (auto step = checkpoints_.rbegin(); step != checkpoints_.rend(); ++step) {
    const io::Path path = directory_.checkpoints().file(*step);
    try {
      const io::CheckpointHeader header = io::read_checkpoint_header(path, world_);
      require_same_problem(header.deck, path);
      if (header.now.step != *step) {
        throw fft::CollectiveError(fmt::format("{} holds step {}; give it its own name back",
                                               path.string(), header.now.step));
      }
      io::read_checkpoint_modes(path, view.layout(), view.mode_fields());
      for (const std::string& report : damage) console.complain("whorl: warning: " + report);
      console.say(fmt::format("Resuming from {} at t = {:g}", path.string(), header.now.time));
      return Clock(job_.span, header.now, header.dt == job_.span.dt ? header.origin : header.now);
    } catch (const io::DamagedCheckpoint& error) {
      damage.emplace_back(error.what());
      damaged_.push_back(*step);
    }
  }
  if (!damage.empty()) {
    throw fft::CollectiveError(
        fmt::format("{}; no sound checkpoint is left, so start over with --overwrite",
                    fmt::join(damage, "; ")));
  }
  if (has_files_)
    console.say(fmt::format("{} has no checkpoint; starting from the beginning",
                            directory_.root().string()));
  return std::nullopt;
}

void EarlierRun::take_over() const {
  world_.on_root([&] {
    if (checkpoints_.empty() && is_directory(directory_.root())) directory_.clear();
    for (const Index step : damaged_) directory_.checkpoints().set_aside(step);
    directory_.claim(job_.deck_text());
  });
}

}  // namespace whorl::app
