#include "app/input/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "app/input/initial_source.hpp"
#include "options/src/deck_error.hpp"

namespace whorl::app {
namespace {

/// A checksum of everything but the fields that a run takes from a checkpoint or a snapshot.
std::uint64_t checksum_of_header(const Job& job, const InputFile& file,
                                 const fft::Communicator& world) {
  std::uint64_t sum = 0;
  const auto add = [&](double number) {
    sum = combine_checksum(sum, std::bit_cast<std::uint64_t>(number));
  };
  const bool keeps_clock = job.settings.enabled("initial.keep_clock");
  if (keeps_clock || file.is_checkpoint()) {
    sum = combine_checksum(sum, file.contents().instant.step);
    add(file.contents().instant.time);
  }
  if (!file.is_checkpoint()) return sum;
  const io::CheckpointHeader header = io::read_checkpoint_header(file.path(), world);
  std::ranges::for_each(header.memory, add);
  sum = combine_checksum(sum, header.branch.force_stream);
  if (!keeps_clock) return sum;
  add(header.dt);
  std::ranges::for_each(header.step_history, add);
  return combine_checksum(sum, file.contents().checksum_of_particles.value_or(0));
}

std::uint64_t checksum_of_field(const std::shared_ptr<const InputFile>& file,
                                const solvers::Field& field, io::FieldRequest request,
                                const fft::Communicator& world) try {
  return InitialSource(file, field, request, world).checksum();
} catch (const options::DeckError&) {
  // If the order of the axes is ambiguous, the values can still be summed in the usual order.
  if (!request.axes.empty()) throw;
  request.axes = std::string("zyx").substr(3 - request.grid.dimensions());
  if (field.components > 1 && request.datasets.size() < 2) request.axes += 'c';
  return InitialSource(file, field, request, world).checksum();
}

std::uint64_t checksum_of_file(const Job& job, const std::string& key,
                               const fft::Communicator& world) {
  const auto file = std::make_shared<const InputFile>(job, key, job.settings.text(key), world);
  const auto request_for = [&](const solvers::Field& field) {
    return field_request(job, "initial." + field.name, field.components, file->path());
  };
  for (const solvers::Field& field : fields_with_a_file(job)) {
    if (key == "initial." + field.name + ".file")
      return checksum_of_field(file, field, request_for(field), world);
  }
  std::uint64_t sum = checksum_of_header(job, *file, world);
  const std::vector<solvers::Field> fields = fields_without_own_source(job);
  for (const solvers::Field& field : fields) {
    io::FieldRequest request = request_for(field);
    const auto dataset = InitialSource::find(*file, request, fields.size() == 1);
    if (dataset) request.datasets = {*dataset};
    sum = combine_checksum(sum, dataset ? checksum_of_field(file, field, request, world) : 0);
  }
  return sum;
}

}  // namespace

std::vector<std::string> input_file_keys(const options::Settings& settings) {
  std::vector<std::string> keys;
  for (const options::Setting& setting : settings.all()) {
    const std::string& key = setting.key;
    // A field may be named "file". Its key is then a block, or one of these.
    constexpr std::array kOfAField{"initial.file", "physics.fields.file", "physics.equations.file",
                                   "physics.terms.file", "physics.solid.scalars.file"};
    const bool is_in_a_block = key.ends_with(".file") && std::ranges::count(kOfAField, key) == 0 &&
                               (key.starts_with("physics.") || key.starts_with("initial.") ||
                                key.starts_with("particles.") || key == "output.probes.file") &&
                               std::holds_alternative<std::string>(setting.values.front());
    if (key == "initial.from" || is_in_a_block) keys.push_back(key);
  }
  return keys;
}

std::string checksum_key(const std::string& file_key) {
  return file_key.substr(0, file_key.rfind('.')) + ".checksum";
}

bool starts_from_files(const options::Settings& settings) {
  return std::ranges::any_of(input_file_keys(settings),
                             [](const std::string& key) { return key.starts_with("initial."); });
}

void record_input_checksums(Job& job, const fft::Communicator& world) {
  for (const std::string& key : input_file_keys(job.settings)) {
    if (!key.starts_with("initial.")) continue;
    std::error_code ignored;
    const std::filesystem::file_type type =
        status(io::Path(job.settings.text(key)), ignored).type();
    if (world.any(world.is_root() && (type == std::filesystem::file_type::not_found ||
                                      type == std::filesystem::file_type::directory))) {
      job.settings.erase(checksum_key(key));
      continue;
    }
    const auto checksum = [&]() -> std::string {
      try {
        return fmt::format("sum_{:016x}", checksum_of_file(job, key, world));
      } catch (const options::DeckError&) {
        return "unreadable";
      } catch (const fft::CollectiveError&) {
        return "unreadable";
      }
    };
    job.settings.set({checksum_key(key), {checksum()}});
  }
}

}  // namespace whorl::app
