#include "app/cli/inspection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>

#include "io/src/checkpoint/checkpoint.hpp"
#include "io/src/directory/run_directory.hpp"
#include "io/src/directory/run_lock.hpp"
#include "io/src/format/field_file.hpp"
#include "io/src/format/table_checks.hpp"

namespace whorl::app {
namespace {

using Json = nlohmann::ordered_json;
using Kind = io::FileContents::Kind;
using io::Index;

Json from_root(const fft::Communicator& world, const std::function<Json()>& produce) {
  return Json::parse(world.from_root(
      [&] { return produce().dump(-1, ' ', false, Json::error_handler_t::replace); }));
}

const char* name_of(Kind kind) {
  switch (kind) {
    case Kind::checkpoint: return "checkpoint";
    case Kind::snapshot: return "snapshot";
    case Kind::particles: return "particles";
    default: return "hdf5";
  }
}

const char* checksum_verdict(bool valid) { return valid ? "ok" : "failed"; }

Json describe_field(const io::StoredField& field, const char* checksum) {
  Json report{{"name", field.name},
              {"shape", field.shape},
              {"type", field.type},
              {"deflated", field.deflated},
              {"checksum", checksum}};
  if (field.error_bound) report["error_bound"] = *field.error_bound;
  return report;
}

/// Lists a file's fields, each with the result of verifying its checksum.
Json describe_fields(const io::FieldFile& file, const io::Path& path,
                     const fft::Communicator& world) {
  const io::FileContents& contents = file.contents();
  const bool on_a_grid = contents.kind == Kind::checkpoint || contents.kind == Kind::snapshot;
  Json fields = Json::array();
  for (const io::StoredField& field : contents.fields) {
    fields.push_back(describe_field(field, on_a_grid && field.checksum
                                               ? checksum_verdict(file.is_valid(field, world))
                                               : "none"));
  }
  if (on_a_grid) return fields;
  for (const io::TableCheck& table : io::check_tables(path, world)) {
    const auto listed = std::find_if(fields.begin(), fields.end(), [&](const Json& field) {
      return field["name"] == table.name;
    });
    if (listed != fields.end()) {
      (*listed)["checksum"] = checksum_verdict(table.valid);
    } else {
      fields.push_back(describe_field({.name = table.name, .shape = table.shape, .type = "float64"},
                                      checksum_verdict(table.valid)));
    }
  }
  return fields;
}

void add_contents(Json& report, const io::Path& path, const fft::Communicator& world) {
  std::optional<io::FieldFile> file;
  world.on_root([&] { io::require_readable(path); });
  world.together([&] { file.emplace(path); });
  const io::FileContents& contents = file->contents();
  if (contents.kind != Kind::foreign) {
    report.update({{"kind", name_of(contents.kind)},
                   {"format_version", contents.format_version},
                   {"step", contents.instant.step},
                   {"time", contents.instant.time},
                   {"points", contents.points},
                   {"length", contents.length},
                   {"origin", contents.origin}});
    for (std::size_t axis = 0; axis < contents.points.size(); ++axis)
      report["basis"].push_back(fft::name_of(contents.bases.at(axis)));
  }
  if (contents.is_from_a_later_version())
    throw fft::CollectiveError("it was written by a later version of whorl");
  std::vector<std::string> failed;
  report["fields"] = describe_fields(*file, path, world);
  for (const Json& field : report["fields"]) {
    if (field["checksum"] == "failed") failed.push_back(field["name"]);
  }
  if (!failed.empty())
    throw fft::CollectiveError(fmt::format("the checksum of {} fails", fmt::join(failed, " and ")));
  if (contents.kind == Kind::checkpoint)
    report["deck"] = io::read_checkpoint_header(path, world).deck;
}

Json read_status(const io::RunDirectory& directory) {
  Json status{{"status", "unknown"}};
  const Json summary = Json::parse(std::ifstream(directory.summary()), nullptr, false);
  for (const char* key :
       {"status", "step", "time", "stopped_by", "message", "version", "warnings"}) {
    if (summary.contains(key)) status[key] = summary[key];
  }
  status["in_use"] = io::RunLock::is_held(directory.lock());
  std::ifstream series(directory.statistics());
  const auto lines = std::count(std::istreambuf_iterator<char>(series), {}, '\n');
  status["statistics_rows"] = std::max<Index>(0, lines - 1);
  std::size_t images = 0;
  for (const std::string& name : directory.image_series())
    images += directory.images(name).steps().size();
  status["images"] = images;
  for (const std::string_view name : io::kAnalyses)
    status[std::string(name)] = directory.analysis(name).steps().size();
  return status;
}

Json inspect_folder(const io::StepFolder& folder, const fft::Communicator& world) {
  Json files = Json::array();
  for (const Json& step : from_root(world, [&] { return Json(folder.steps()); })) {
    const io::Path path = folder.file(step);
    Json file = inspect_file(path, world);
    file.erase("deck");
    // A file that has vanished is not damaged, since a running job removes its old checkpoints.
    if (file["sound"] || from_root(world, [&] { return Json(exists(path)); }))
      files.push_back(file);
  }
  return files;
}

}  // namespace

Json inspect_file(const io::Path& path, const fft::Communicator& world) {
  Json report{{"path", path.string()}, {"kind", name_of(Kind::foreign)}, {"sound", true}};
  try {
    report["bytes"] = from_root(world, [&] { return Json(file_size(path)); });
    add_contents(report, path, world);
  } catch (const io::DamagedCheckpoint& error) {
    report.update({{"sound", false}, {"problem", error.what()}});
  } catch (const fft::CollectiveError& error) {
    report.update({{"sound", false},
                   {"problem", fmt::format("{} is not valid: {}", path.string(), error.what())}});
  }
  return report;
}

Json inspect_run(const io::Path& directory, const fft::Communicator& world) {
  const io::RunDirectory run(directory);
  Json report{{"path", directory.string()}, {"kind", "run"}, {"sound", true}};
  report.update(from_root(world, [&] { return read_status(run); }));
  report["checkpoints"] = inspect_folder(run.checkpoints(), world);
  report["snapshots"] = inspect_folder(run.snapshots(), world);
  report["particles"] = inspect_folder(run.particles(), world);
  report["damaged_arrays"] = Json::array();
  for (const std::string_view name : io::kAnalyses) {
    for (const Json& file : inspect_folder(run.analysis(name), world)) {
      if (!file["sound"]) report["damaged_arrays"].push_back(file);
    }
  }
  report["resumes_from"] = nullptr;
  std::vector<std::string> problems;
  for (const std::string folder : {"checkpoints", "snapshots", "particles", "damaged_arrays"}) {
    for (const Json& file : Json(report[folder])) {
      if (!file["sound"]) problems.push_back(file["problem"]);
      if (file["sound"] && file["kind"] == "checkpoint") report["resumes_from"] = file["path"];
    }
  }
  if (problems.empty()) return report;
  const std::string more =
      problems.size() > 1 ? fmt::format("; {} files in all have errors", problems.size()) : "";
  report.update({{"sound", false}, {"problem", problems.front() + more}});
  return report;
}

}  // namespace whorl::app
