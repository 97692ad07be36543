#include "job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "io/deck.hpp"
#include "option_table.hpp"
#include "options/deck_error.hpp"
#include "options/duration.hpp"
#include "solvers/catalogue.hpp"

namespace whorl::app {
namespace {

using options::Settings;

std::string fetch_deck(const std::string& path, const fft::Communicator& world) {
  std::string text;
  try {
    world.on_root([&] { text = io::read_file(path, io::kLargestDeck); });
  } catch (const fft::CollectiveError& error) {
    throw options::DeckError("whorl", error.what());
  }
  return world.broadcast(text);
}

TimeSpan read_span(const Settings& settings) {
  if (!settings.has("time.end") && !settings.has("time.steps")) {
    settings.fail("time", "the run needs an end; give 'time.end', 'time.steps' or both");
  }
  return {settings.number("time.dt"), settings.optional<double>("time.end"),
          settings.optional<Index>("time.steps")};
}

// A shell would have done this.
io::Path with_home(const std::string& path) {
  const char* home = std::getenv("HOME");
  return home != nullptr && path.starts_with("~/") ? home + path.substr(1) : path;
}

io::Path default_directory(const io::Path& deck) {
  const io::Path stem = deck.stem();
  return "output" / (stem == "." || stem == ".." ? deck.filename() : stem);
}

// Absolute, so that the resolved deck works from the output directory too.
std::string locate_initial_file(const Settings& settings, const io::Path& deck) {
  const io::Path named = with_home(settings.text("initial.from"));
  const io::Path by_the_deck = deck.parent_path() / named;
  std::error_code ignored;
  // On the command line, a path is likely to come from the shell's completion.
  const bool as_typed = settings.find("initial.from")->place.starts_with("--set ") &&
                        !exists(by_the_deck, ignored) && exists(named, ignored);
  const io::Path found = absolute(as_typed ? named : by_the_deck);
  // Only the folder is resolved, so that a link such as latest.h5 stays the same name.
  const io::Path folder = weakly_canonical(found.parent_path(), ignored);
  return (folder.empty() ? found : folder / found.filename()).string();
}

}  // namespace

std::string Job::deck_text() const { return io::write_deck(settings, option_table()); }

std::string Job::title() const {
  return fmt::format("{} on {} points", settings.text("physics.model"),
                     fmt::join(settings.list<Index>("grid.points"), " x "));
}

Job make_job(Settings settings) {
  const solvers::Model model = solvers::build_model(settings);
  Job job{.settings = {},
          .model = model,
          .span = read_span(settings),
          .directory = settings.text("output.directory"),
          .statistics = read_statistics(settings),
          .snapshots = read_snapshots(settings, model),
          .images = read_images(settings, model),
          .checkpoints = read_checkpoints(settings),
          .walltime =
              options::parse_duration(settings.optional<std::string>("job.walltime").value_or(""))};
  job.settings = std::move(settings);
  return job;
}

Job load_job(const DeckArguments& deck, const std::optional<std::string>& directory,
             const fft::Communicator& world) {
  Settings settings =
      io::read_deck(fetch_deck(deck.path, world), deck.path, deck.overrides, option_table());
  if (directory && (directory->empty() || std::ranges::any_of(*directory, [](unsigned char c) {
                      return std::iscntrl(c) != 0;
                    })))
    throw options::DeckError("whorl", "--output needs a directory, with no control characters");
  const std::string in_deck = settings.optional<std::string>("output.directory")
                                  .value_or(default_directory(deck.path).string());
  settings.set({"output.directory", {with_home(directory.value_or(in_deck)).string()}});
  if (settings.has("initial.from")) {
    std::string path;
    world.on_root([&] { path = locate_initial_file(settings, deck.path); });
    settings.set({"initial.from", {world.broadcast(path)}});
  }
  return make_job(std::move(settings));
}

}  // namespace whorl::app
