#include "app/input/medium_files.hpp"

#include <fmt/format.h>

#include <map>

#include "app/input/input_file.hpp"
#include "options/src/deck_error.hpp"
#include "solvers/src/runtime/media_checks.hpp"
#include "solvers/src/solver/solver.hpp"

namespace whorl::app {
namespace {

struct OpenMedium {
  io::ComponentReader reader;
  std::string checksum;
};

/// Opens a medium and validates all its values. With `as_stored` it takes them as [z][y][x] from
/// the box's corner on, whatever the file says about its axes.
OpenMedium read_through(const InputFile& file, io::FieldRequest request, bool as_stored,
                        const fft::Communicator& world) {
  if (as_stored) request.axes = std::string("zyx").substr(3 - request.grid.dimensions());
  std::optional<io::ComponentReader> reader;
  file.read_on_each_rank([&] {
    reader = io::open_field(file.data(), request).front();
    as_stored ? reader->ignore_fill_values() : reader->place();
  });
  io::ComponentReader::Scan scan{};
  file.read_collectively([&] { scan = reader.value().scan(world); });
  if (!scan.error.empty()) file.refuse(scan.error);
  return {reader.value(), fmt::format("sum_{:016x}", scan.checksum)};
}

/// Earlier releases ignored a file's dimension names, coordinates and fill values. A run that they
/// began has no checksum, or that of the values as they are stored. This chooses the reading that
/// matches the `recorded` deck.
OpenMedium read_as_the_run_did(const InputFile& file, const io::FieldRequest& request,
                               const options::Settings& recorded, const fft::Communicator& world,
                               const Console& console) {
  const auto began_with = recorded.optional<std::string>(request.block + ".checksum");
  const auto attempt = [&](bool as_stored) -> std::optional<OpenMedium> {
    try {
      return read_through(file, request, as_stored, world);
    } catch (const options::DeckError&) {
      return std::nullopt;
    }
  };
  const std::optional<OpenMedium> placed = attempt(false);
  if (placed && placed->checksum == began_with) return *placed;
  const std::optional<OpenMedium> stored = attempt(true);
  if (!stored || stored->checksum != began_with.value_or(stored->checksum))
    return placed ? *placed : read_through(file, request, false, world);
  if (!placed || placed->checksum != stored->checksum) {
    console.warn(fmt::format(
        "this run began with the values of {} as they are stored, and keeps them so; a new run "
        "would act on the file's dimension names, coordinates and fill values",
        file.path().string()));
  }
  return *stored;
}

void open_medium_file(solvers::Medium& medium, Job& job, const options::Settings* recorded,
                      const fft::Communicator& world, const Console& console) try {
  const InputFile file(job, medium.key + ".file", medium.file, world);
  const io::FieldRequest request = field_request(job, medium.key, 1, medium.file);
  const OpenMedium opened =
      recorded != nullptr && recorded->has(medium.key + ".file") && request.axes.empty()
          ? read_as_the_run_did(file, request, *recorded, world, console)
          : read_through(file, request, false, world);
  medium.fill = [reader = std::make_shared<const io::ComponentReader>(opened.reader)](
                    const fft::Box& box, std::span<double> dense) { reader->read(box, dense); };
  if (request.datasets.empty())
    job.settings.set({medium.key + ".dataset", {opened.reader.dataset().name}});
  job.settings.set({medium.key + ".checksum", {opened.checksum}});
} catch (const fft::CollectiveError& error) {
  job.settings.fail(medium.key + ".file", fmt::format("'{}.file': {}", medium.key, error.what()));
}

}  // namespace

void read_media(Job& job, const options::Settings* recorded, bool may_sample,
                const fft::Communicator& world, const Console& console) {
  std::map<std::string, decltype(solvers::Medium::fill)> opened;
  const auto open = [&](solvers::Medium& medium) {
    if (medium.fill) return;
    if (!opened.contains(medium.key)) {
      open_medium_file(medium, job, recorded, world, console);
      opened[medium.key] = medium.fill;
    }
    medium.fill = opened[medium.key];
  };
  const auto open_all = [&] {
    for (solvers::Medium& medium : job.model.equations.media) {
      open(medium);
      for (const std::shared_ptr<solvers::Medium>& source : medium.sources) open(*source);
    }
  };
  open_all();
  try {
    solvers::check_solid(job.model, may_sample, world);
  } catch (const solvers::BadValue& error) {
    job.fail(error);
  }
  const solvers::DiffusivityScans diffusivity_scans =
      solvers::scan_diffusivities(job.model, may_sample, world);
  if (diffusivity_scans.empty()) return;
  solvers::choose_scheme(diffusivity_scans, job.settings);
  // A solid has another default tolerance than the one that the first model was given.
  if (job.settings.has("time.tolerance") && job.settings.find("time.tolerance")->is_default())
    job.settings.erase("time.tolerance");
  job.fit_to_diffusivities(diffusivity_scans);
  open_all();
}

void check_medium_values(const Job& job, const fft::Communicator& world) try {
  solvers::check_media(job.model, world);
} catch (const solvers::BadValue& error) {
  job.fail(error);
}

}  // namespace whorl::app
