// `whorl inspect` prints what a file or an output directory holds.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/cli/commands.hpp"
#include "app/cli/inspection.hpp"
#include "app/common/console.hpp"
#include "app/common/time_names.hpp"
#include "app/restart/sweep_manifest.hpp"
#include "io/src/directory/run_directory.hpp"
#include "io/src/format/field_file.hpp"
#include "options/src/deck_error.hpp"

namespace whorl::app {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string moment_in(const Json& report) {
  if (!report.value("step", Json()).is_number() || !report.value("time", Json()).is_number())
    return "";
  return " at " + describe(Instant{report["step"], report["time"]});
}

std::string file_as_text(const Json& file) {
  std::string text = fmt::format("{}: {}{}, {}", text_of(file["path"]), text_of(file["kind"]),
                                 moment_in(file), format_bytes(file.value("bytes", 0.0)));
  if (file.contains("points")) {
    text += fmt::format("\n  format  {}\n  grid    {} points in a box of {:g}",
                        text_of(file["format_version"]),
                        fmt::join(file["points"].get<std::vector<Index>>(), " x "),
                        fmt::join(file["length"].get<std::vector<double>>(), " x "));
    const auto origin = file["origin"].get<std::vector<double>>();
    if (std::ranges::any_of(origin, [](double x) { return x != 0; }))
      text += fmt::format(", with its origin at ({:.15g})", fmt::join(origin, ", "));
    const auto bases = file["basis"].get<std::vector<std::string>>();
    if (std::ranges::count(bases, "fourier") < std::ssize(bases))
      text += fmt::format("\n  basis   {}", fmt::join(bases, ", "));
  }
  for (const Json& field : file.value("fields", Json::array())) {
    text += fmt::format("\n  field   {} [{}] {}", text_of(field["name"]),
                        fmt::join(field["shape"].get<std::vector<Index>>(), ", "),
                        text_of(field["type"]));
    if (field["deflated"]) text += ", deflated";
    if (field.contains("error_bound"))
      text += fmt::format(", error at most {:.3g}", field["error_bound"].get<double>());
    text += ", checksum " + text_of(field["checksum"]);
  }
  if (!file.contains("deck")) return text;
  text += "\n  deck    ";
  for (const char c : text_of(file["deck"])) text += c == '\n' ? "\n          " : std::string(1, c);
  return text.erase(text.find_last_not_of(" \n") + 1);
}

std::string run_as_text(const Json& run) {
  std::string text =
      fmt::format("{}: {}{}", text_of(run["path"]), text_of(run["status"]), moment_in(run));
  if (run.contains("stopped_by")) text += ", by " + text_of(run["stopped_by"]);
  if (run["status"] == "running" && !run["in_use"]) text += ", but no job holds it: it was killed";
  if (run.contains("message")) text += "\n  " + text_of(run["message"]);
  text += fmt::format("\n  {} of statistics, {}", count_of(run["statistics_rows"], "row"),
                      count_of(run["images"], "image"));
  for (const std::string_view name : io::kAnalyses) {
    if (const Index files = run[std::string(name)]; files > 0)
      text += fmt::format(", {} of {}", count_of(files, "file"), name);
  }
  for (const Json& warning : run.value("warnings", Json::array()))
    text += "\n  warning: " + text_of(warning);
  for (const char* folder : {"damaged_arrays", "particles", "snapshots", "checkpoints"}) {
    for (const Json& file : run[folder]) {
      text += fmt::format("\n  {:<8} {}{}, {}", file["sound"] ? "valid" : "DAMAGED",
                          text_of(file["path"]), moment_in(file),
                          format_bytes(file.value("bytes", 0.0)));
    }
  }
  return text + (run["resumes_from"].is_null()
                     ? "\n  It has no checkpoint to resume from."
                     : "\n  It resumes from " + text_of(run["resumes_from"]));
}

/// Returns "run", "file", or a message that says what is wrong with the path.
std::string classify(const io::Path& path) try {
  io::require_readable(path);
  const io::RunDirectory run(path);
  if (!is_directory(path)) {
    // The name counts too, since a file may be damaged in the bytes that mark it as HDF5.
    const bool has_h5_name = path.filename().string().find(".h5") != std::string::npos;
    return has_h5_name || io::is_hdf5(path) ? "file" : path.string() + " is not an HDF5 file";
  }
  if (holds_sweep(path)) {
    return fmt::format(
        "{} holds a sweep; name one of its runs, such as {}, or see {} for the "
        "status of each",
        path.string(), (path / "0000").string(), (path / "sweep.csv").string());
  }
  if (exists(run.summary()) || exists(run.checkpoints().path) || exists(run.snapshots().path))
    return "run";
  return path.string() + " holds no run; name an output directory or an HDF5 file";
} catch (const std::system_error& error) {
  return error.what();
}

}  // namespace

void inspect(const InspectArguments& arguments, const fft::Communicator& world) {
  const std::string kind = world.from_root([&] { return classify(arguments.path); });
  if (kind != "run" && kind != "file") throw options::DeckError("whorl", kind);
  const Json report = (kind == "run" ? inspect_run : inspect_file)(arguments.path, world);
  const auto as_text = kind == "run" ? run_as_text : file_as_text;
  Console(world).say(arguments.json ? report.dump(2, ' ', false, Json::error_handler_t::replace)
                                    : as_text(report));
  if (!report["sound"]) throw fft::CollectiveError(report["problem"].get<std::string>());
}

}  // namespace whorl::app
