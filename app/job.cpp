#include "job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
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
  constexpr std::uintmax_t kLargestDeck = 1 << 20;
  std::string text;
  try {
    world.on_root([&] {
      if (std::filesystem::is_regular_file(path) &&
          std::filesystem::file_size(path) > kLargestDeck) {
        throw std::runtime_error(path + " is too large to be a deck");
      }
      text = io::read_file(path);
    });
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

std::vector<std::string> read_field_names(const Settings& settings, const std::string& key,
                                          const solvers::Model& model) {
  std::vector<std::string> known;
  for (const solvers::Observable& observable : model.observables) known.push_back(observable.name);
  std::vector<std::string> names = settings.list<std::string>(key);
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) {
      settings.fail(key, fmt::format("unknown field '{}' in '{}'; {}", name, key,
                                     options::suggest(name, known)));
    }
    if (std::ranges::count(names, name) > 1)
      settings.fail(key, fmt::format("'{}' names '{}' twice", key, name));
  }
  return names;
}

std::optional<Cadence> read_statistics(Settings& settings) {
  const std::string block = "output.statistics";
  if (!settings.enabled(block)) return std::nullopt;
  if (!Cadence(settings, block).has_rule()) settings.set({block + ".every_steps", {Index{1}}});
  return Cadence(settings, block);
}

std::optional<SnapshotRequest> read_snapshots(Settings& settings, const solvers::Model& model) {
  const std::string block = "output.snapshots";
  if (!settings.enabled(block)) return std::nullopt;
  if (!settings.has(block + ".fields")) {
    options::Setting evolved{block + ".fields", {}, true};
    for (const solvers::Field& field : model.fields) evolved.values.emplace_back(field.name);
    settings.set(evolved);
  }
  return SnapshotRequest{{settings, block}, read_field_names(settings, block + ".fields", model)};
}

void read_plane(Settings& settings, const solvers::Domain& domain, io::ImageOptions& image) {
  const std::string block = "output.images.plane";
  if (domain.dimensions() == 3 && !settings.enabled(block)) {
    settings.set({block, {true}});
    settings.set({block + ".z", {0.0}});
  }
  if (!settings.enabled(block)) return;
  const std::vector<std::string> axes = settings.names_in(block);
  if (axes.size() != 1)
    settings.fail(block, fmt::format("'{}' needs exactly one of x, y and z", block));
  const std::string key = block + "." + axes.front();
  image.normal = axes.front().front() - 'x';
  const double position = settings.number(key);
  if (domain.dimensions() < 3 && (image.normal != 2 || position != 0)) {
    settings.fail(key, fmt::format("only a 3D grid can be sliced; remove '{}'", block));
  }
  const double side = domain.length[image.normal];
  if (position < 0 || position > side) {
    settings.fail(key, fmt::format("'{}' must lie in the box, from 0 to {:g}, not at {:g}", key,
                                   side, position));
  }
  const Index points = domain.grid.points(image.normal);
  image.plane = std::llround(position / side * static_cast<double>(points)) % points;
}

std::optional<ImageRequest> read_images(Settings& settings, const solvers::Model& model) {
  const std::string block = "output.images";
  if (!settings.enabled(block)) return std::nullopt;
  if (!settings.has(block + ".field"))
    settings.set({block + ".field", {model.fields.front().name}});
  ImageRequest request{
      {settings, block}, read_field_names(settings, block + ".field", model).front(), {}};
  read_plane(settings, model.domain, request.options);
  if (const std::string key = block + ".range"; settings.has(key)) {
    const std::vector<double> ends = settings.list<double>(key);
    if (ends[0] >= ends[1]) settings.fail(key, fmt::format("'{}' must go from low to high", key));
    request.options.range = {ends[0], ends[1]};
  }
  return request;
}

std::optional<CheckpointRequest> read_checkpoints(const Settings& settings) {
  const std::string block = "output.checkpoints";
  if (!settings.enabled(block)) return std::nullopt;
  return CheckpointRequest{{settings, block},
                           options::parse_duration(settings.text(block + ".every_wall")).value(),
                           settings.integer(block + ".keep")};
}

}  // namespace

std::string Job::deck_text() const { return io::write_deck(settings, option_table()); }

std::string Job::title() const {
  return fmt::format("{} on {} points", settings.text("physics.model"),
                     fmt::join(settings.list<Index>("grid.points"), " x "));
}

Job load_job(const DeckArguments& deck, const std::optional<std::string>& directory,
             const fft::Communicator& world) {
  Settings settings =
      io::read_deck(fetch_deck(deck.path, world), deck.path, deck.overrides, option_table());
  if (directory && directory->empty())
    throw options::DeckError("whorl", "--output needs a directory");
  if (directory || !settings.has("output.directory")) {
    settings.set({"output.directory",
                  {directory.value_or(("output" / io::Path(deck.path).stem()).string())}});
  }
  // A shell would have done this.
  if (const char* home = std::getenv("HOME");
      home != nullptr && settings.text("output.directory").starts_with("~/")) {
    settings.set({"output.directory", {home + settings.text("output.directory").substr(1)}});
  }
  const solvers::Model model = solvers::build_model(settings);
  Job job{.settings = {},
          .model = model,
          .span = read_span(settings),
          .directory = settings.text("output.directory"),
          .statistics = read_statistics(settings),
          .snapshots = read_snapshots(settings, model),
          .images = read_images(settings, model),
          .checkpoints = read_checkpoints(settings)};
  job.settings = std::move(settings);
  return job;
}

}  // namespace whorl::app
