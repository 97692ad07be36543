#include "medium_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <memory>

#include "io/field_file.hpp"
#include "solvers/media_checks.hpp"
#include "solvers/solver.hpp"

namespace whorl::app {
namespace {

const io::StoredField& find_medium(const io::FieldFile& file, const std::string& name,
                                   const fft::Grid& grid) {
  const io::StoredField* const stored = file.contents().find(name);
  if (stored == nullptr) {
    std::vector<std::string> held;
    for (const io::StoredField& field : file.contents().fields) held.push_back(field.name);
    throw std::runtime_error(
        fmt::format("it has no dataset named {} at its top, but [{}]; name one with 'dataset'",
                    name, fmt::join(held, ", ")));
  }
  std::vector<Index> shape;
  for (int axis = grid.dimensions() - 1; axis >= 0; --axis) shape.push_back(grid.points(axis));
  if (stored->shape != shape) {
    throw std::runtime_error(
        fmt::format("it holds {} as [{}], but this grid needs [{}], with x last", name,
                    fmt::join(stored->shape, ", "), fmt::join(shape, ", ")));
  }
  if (!stored->is_real()) throw std::runtime_error("it does not hold " + name + " as real numbers");
  return *stored;
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014).
std::uint64_t scrambled(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// Of this rank's share of the planes. The sum over the ranks does not depend on their number.
std::uint64_t partial_checksum(const solvers::Medium& medium, const fft::Grid& grid,
                               const fft::Communicator& world) {
  constexpr Index kPointsAtOnce = Index{1} << 22U;
  const int axis = grid.column_axis();
  fft::Box box = grid.all_points();
  const Index plane_size = fft::volume(box) / grid.points(axis);
  const fft::Range mine = fft::Partition{box[axis], world.size()}[world.rank()];
  std::uint64_t sum = 0;
  std::vector<double> values;
  for (Index plane = mine.begin; plane < mine.end; plane = box[axis].end) {
    box[axis] = {plane, std::min(mine.end, plane + fft::divide_up(kPointsAtOnce, plane_size))};
    values.resize(fft::volume(box));
    medium.fill(box, values);
    auto point = static_cast<std::uint64_t>(plane * plane_size);
    for (const double value : values)
      sum += scrambled(std::bit_cast<std::uint64_t>(value) ^ scrambled(++point));
  }
  return sum;
}

void open_medium_file(solvers::Medium& medium, Job& job, const fft::Communicator& world) try {
  if (medium.fill) return;
  const fft::Grid grid = job.model.domain.grid;
  std::uint64_t checksum = 0;
  world.together([&] {
    io::require_readable(medium.file);
    if (!io::is_hdf5(medium.file)) throw std::runtime_error("it is not an HDF5 file");
    const auto file = std::make_shared<const io::FieldFile>(medium.file);
    const std::string name = medium.dataset.substr(medium.dataset.starts_with("/") ? 1 : 0);
    medium.fill = [file, &stored = find_medium(*file, name, grid), grid](const fft::Box& box,
                                                                         std::span<double> dense) {
      file->read_points(stored, grid.dimensions(), box, dense);
    };
    checksum = partial_checksum(medium, grid, world);
  });
  job.settings.set(
      {medium.key + ".checksum", {fmt::format("sum_{:016x}", world.wrapping_sum(checksum))}});
} catch (const fft::CollectiveError& error) {
  job.settings.fail(medium.key + ".file",
                    fmt::format("'{}' cannot use {}: {}", medium.key, medium.file, error.what()));
}

}  // namespace

void open_medium_files(Job& job, const fft::Communicator& world) {
  for (solvers::Medium& medium : job.model.media) {
    open_medium_file(medium, job, world);
    for (const std::shared_ptr<solvers::Medium>& source : medium.sources)
      open_medium_file(*source, job, world);
  }
}

void check_medium_values(const Job& job, const fft::Communicator& world) try {
  solvers::check_media(job.model, world);
} catch (const solvers::BadValue& error) {
  job.settings.fail(error.key, fmt::format("'{}' {}", error.key, error.what()));
}

}  // namespace whorl::app
