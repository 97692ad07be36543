#include "app/input/point_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/common/console.hpp"
#include "io/src/format/checksums.hpp"
#include "io/src/input/point_file.hpp"

namespace whorl::app {
namespace {

/// Checks the coordinates of points from number `first` on, as [point][x, y, z], and replaces them
/// by offsets from the box's lower corner. Throws io::UnsuitableFile.
void convert_to_offsets(const solvers::Domain& domain, Index first, std::span<double> values) {
  // A point on a face of the box may have been saved in single precision, or with six digits.
  constexpr double kSlack = 1e-5;
  for (Index i = 0; i < std::ssize(values); ++i) {
    const auto axis = static_cast<int>(i % 3);
    const auto refuse = [&](const std::string& problem, const std::string& limit) {
      throw io::UnsuitableFile(fmt::format("has {}: the {} of point {}, counting from 0, is {}{}",
                                           problem, "xyz"[axis], first + i / 3,
                                           domain.describe_coordinate(axis, values[i]), limit));
    };
    if (!std::isfinite(values[i])) refuse("a value that is not finite", "");
    if (axis >= domain.dimensions()) {
      if (values[i] != 0) refuse("a coordinate that the grid lacks", "");
      continue;
    }
    const double offset = values[i] - domain.origin[axis];
    const double slack = kSlack * domain.length[axis] + domain.rounding_error(axis);
    if (offset < -slack || offset > domain.length[axis] + slack)
      refuse("a point outside the box", ", and the box reaches from " + domain.describe_side(axis));
    values[i] = domain.grid.has_walls(axis) ? std::clamp(offset, 0.0, domain.length[axis]) : offset;
  }
}

/// Returns the part of the checksum that comes from these points, after checking them.
std::uint64_t scan_points(const io::PointFile& file, fft::Range points,
                          const solvers::Domain& domain) {
  constexpr Index kPointsAtOnce = 1 << 18;
  std::uint64_t sum = 0;
  std::vector<double> values;
  for (Index first = points.begin; first < points.end; first += kPointsAtOnce) {
    const fft::Range batch{first, std::min(points.end, first + kPointsAtOnce)};
    values.resize(3 * batch.size());
    file.read(batch, values);
    sum += io::checksum_of_table(first, 3, values);
    convert_to_offsets(domain, first, values);
  }
  return sum;
}

/// Collective. Runs `work` on every rank, and reports its failure as an error of the block's file.
void on_point_file(const Job& job, const std::string& block, const fft::Communicator& world,
                   const std::function<void()>& work) try {
  world.together([&] {
    try {
      work();
    } catch (const io::UnsuitableFile&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw io::UnsuitableFile(fmt::format("is damaged: {}", error.what()));
    }
  });
} catch (const fft::CollectiveError& error) {
  const std::string key = block + ".file";
  job.settings.fail(key, fmt::format("'{}': {} {}", key, job.settings.text(key), error.what()));
}

struct CheckedPoints {
  Index count;
  solvers::PositionReader read;
};

/// Collective. Opens the block's file, checks all its points, and records their checksum.
CheckedPoints open_points(Job& job, const std::string& block, Index most,
                          const fft::Communicator& world) {
  const solvers::Domain domain = job.model.domain;
  std::shared_ptr<const io::PointFile> file;
  std::uint64_t sum = 0;
  on_point_file(job, block, world, [&] {
    file = std::make_shared<const io::PointFile>(
        job.settings.text(block + ".file"),
        job.settings.optional<std::string>(block + ".dataset").value_or(""), domain.grid);
    if (file->count() > most)
      throw io::UnsuitableFile(
          fmt::format("has {} points, but can have at most {}", file->count(), most));
    sum =
        scan_points(*file, fft::Partition{{0, file->count()}, world.size()}[world.rank()], domain);
  });
  job.settings.set({block + ".checksum", {fmt::format("sum_{:016x}", world.wrapping_sum(sum))}});
  return {file->count(), [file, domain](fft::Range points, std::span<double> offsets) {
            file->read(points, offsets);
            convert_to_offsets(domain, points.begin, offsets);
          }};
}

void read_particle_file(Job& job, solvers::ParticleGroup& group, const options::Settings* continued,
                        const fft::Communicator& world) {
  const std::string block = "particles." + group.name;
  const std::string key = block + ".count";
  options::Settings& settings = job.settings;
  const std::string path = settings.text(block + ".file");
  std::error_code ignored;
  if (continued != nullptr && continued->has(block + ".file") && continued->has(key) &&
      world.any(world.is_root() && !exists(io::Path(path), ignored))) {
    settings.erase(block + ".checksum");
    group.count = settings.optional<Index>(key).value_or(continued->integer(key));
  } else {
    const CheckedPoints points = open_points(job, block, solvers::ParticleGroup::kMost, world);
    if (settings.has(key) && group.count != points.count) {
      settings.fail(
          key, fmt::format("'{}' is {}, but {} has {}; a group from a file needs no 'count'", key,
                           group.count, path, count_of(points.count, "point")));
    }
    group.count = points.count;
    group.read_start = points.read;
  }
  settings.set({key, {group.count}});
}

// A name in the deck begins with a letter, so these names differ from those under `at`.
void read_probe_file(Job& job, ProbeRequest& request, const fft::Communicator& world) {
  const std::string block = "output.probes";
  const CheckedPoints points = open_points(job, block, kMostProbes, world);
  std::vector<double> offsets(3 * points.count);
  on_point_file(job, block, world, [&] { points.read({0, points.count}, offsets); });
  for (Index i = 0; i < points.count; ++i) {
    request.points.push_back(
        {std::to_string(i), {offsets[3 * i], offsets[3 * i + 1], offsets[3 * i + 2]}});
  }
}

}  // namespace

void read_point_files(Job& job, const options::Settings* continued,
                      const fft::Communicator& world) {
  for (solvers::ParticleGroup& group : job.model.particles) {
    if (job.settings.has("particles." + group.name + ".file"))
      read_particle_file(job, group, continued, world);
  }
  for (ProbeRequest& request : job.probes) {
    if (!request.seismograms && job.settings.has("output.probes.file"))
      read_probe_file(job, request, world);
  }
}

}  // namespace whorl::app
