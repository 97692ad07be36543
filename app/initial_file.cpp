#include "initial_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "io/checkpoint.hpp"
#include "io/resample.hpp"
#include "io/run_directory.hpp"
#include "point_analyser.hpp"

namespace whorl::app {
namespace {

using Kind = io::FileContents::Kind;

// Loose enough for coordinates that were stored in single precision.
bool nearly_equal(double a, double b) { return std::abs(a - b) <= 1e-6 * std::abs(b); }

std::string why_unusable(const io::Path& path, const io::RunDirectory& output) try {
  if (is_directory(path))
    return "is a directory; name a file, such as checkpoints/00000100.h5 in it";
  io::require_readable(path);
  if (!io::is_hdf5(path)) return "is not an HDF5 file";
  std::error_code absent;
  for (const io::StepFolder& folder : {output.checkpoints(), output.snapshots()}) {
    if (equivalent(canonical(path).parent_path(), folder.path, absent))
      return "would be removed with this run's own output; choose another directory with --output";
  }
  return "";
} catch (const std::system_error& error) {
  return "cannot be read: " + error.code().message();
}

}  // namespace

InitialFile::InitialFile(const Job& job, const fft::Communicator& world, const Console& console)
    : job_(job),
      world_(world),
      console_(console),
      path_(job.settings.text("initial.from")),
      dimensions_(job.model.domain.dimensions()) {
  open();
  choose_fields();
  check_box();
}

void InitialFile::refuse(const std::string& problem) const {
  job_.settings.fail("initial.from", fmt::format("'initial.from': {} {}", path_.string(), problem));
}

void InitialFile::reading(const std::function<void()>& work) const try {
  world_.together(work);
} catch (const fft::CollectiveError& error) {
  throw fft::CollectiveError(fmt::format("{} is damaged: {}", path_.string(), error.what()));
}

void InitialFile::open() {
  const std::string problem =
      world_.from_root([&] { return why_unusable(path_, io::RunDirectory(job_.directory)); });
  if (!problem.empty()) refuse(problem);
  reading([&] { file_ = std::make_unique<io::FieldFile>(path_); });
  const io::FileContents& contents = file_->contents();
  if (contents.is_from_a_later_version()) refuse("was written by a later version of whorl");
  if (contents.kind == Kind::particles)
    refuse("holds particles, and no fields; name a checkpoint or a snapshot");
  if (contents.kind != Kind::foreign && std::ssize(contents.points) != dimensions_)
    refuse(fmt::format("is {}D, but the grid is {}D", contents.points.size(), dimensions_));
}

void InitialFile::choose_fields() {
  std::vector<std::string> lacking;
  for (const solvers::Field& field : job_.model.fields) {
    const auto sets_it = [&](const solvers::InitialField& initial) {
      return initial.field.name == field.name && !initial.is_only_noise();
    };
    if (std::ranges::any_of(job_.model.initial, sets_it)) continue;
    const io::StoredField* stored = file_->contents().find(field.name);
    if (stored != nullptr) check_shape(field, *stored);
    (stored != nullptr ? chosen_ : lacking).push_back(field.name);
  }
  if (chosen_.empty() && lacking.empty())
    refuse(
        "gives nothing, since 'initial' sets every field itself; replace the whole block with "
        "'initial: {from: ...}'");
  if (chosen_.empty()) {
    std::vector<std::string> held;
    for (const io::StoredField& stored : file_->contents().fields) held.push_back(stored.name);
    refuse(fmt::format("has no field named {}; it holds [{}]", fmt::join(lacking, " or "),
                       fmt::join(held, ", ")));
  }
  for (const std::string& name : lacking)
    console_.warn(
        fmt::format("{} has no field named {}, which starts at zero", path_.string(), name));
}

void InitialFile::check_shape(const solvers::Field& field, const io::StoredField& stored) const {
  const bool modes = file_->contents().kind == Kind::checkpoint;
  std::vector<std::string> expected{"nz", "ny", "nx"};
  expected.erase(expected.begin(), expected.end() - dimensions_);
  if (modes || field.components > 1)
    expected.insert(modes ? expected.begin() : expected.end(), std::to_string(field.components));
  const std::vector<Index>& shape = stored.shape;
  double elements = 1;
  for (const Index size : shape) elements *= static_cast<double>(size);
  if (shape.size() != expected.size() || elements == 0 || elements > fft::Grid::kMostPoints ||
      std::ranges::max(shape) > fft::Grid::kLongestAxis ||
      (std::ssize(shape) > dimensions_ &&
       (modes ? shape.front() : shape.back()) != field.components)) {
    refuse(fmt::format("holds {} as [{}], where [{}] is needed", field.name, fmt::join(shape, ", "),
                       fmt::join(expected, ", ")));
  }
  if (!modes && !stored.is_real())
    refuse(fmt::format("does not hold {} as real numbers", field.name));
  if (stored.needs_a_plugin)
    refuse(fmt::format("compresses {} with a filter that this HDF5 lacks; use gzip", field.name));
  for (int axis = 0; axis < dimensions_; ++axis) {
    const Index given = std::ssize(file_->contents().coordinates[axis]);
    if (given > 0 && given != shape[dimensions_ - 1 - axis]) {
      refuse(fmt::format(
          "has {} values of {}, but holds {} as [{}], which is read as [{}]; is it transposed?",
          given, "xyz"[axis], field.name, fmt::join(shape, ", "), fmt::join(expected, ", ")));
    }
  }
}

void InitialFile::check_box() const {
  const io::FileContents& contents = file_->contents();
  for (int axis = 0; axis < dimensions_; ++axis) {
    const std::vector<double>& at = contents.coordinates[axis];
    const auto count = static_cast<double>(at.size());
    std::optional<double> side;
    if (at.size() > 1) side = (at.back() - at.front()) * count / (count - 1);
    if (contents.kind == Kind::snapshot &&
        (side ? !nearly_equal(*side, contents.length[axis]) || at.front() != 0
              : contents.points[axis] > 1)) {
      refuse(fmt::format(
          "is not periodic along {}: it is a sub-box, or its stride does not divide the points",
          "xyz"[axis]));
    }
    if (!at.empty() && at.front() != 0) {
      console_.warn(fmt::format("{} begins at {} = {:g}, and is shifted to begin at 0",
                                path_.string(), "xyz"[axis], at.front()));
    }
    if (contents.kind != Kind::foreign) side = contents.length[axis];
    if (const double length = job_.model.domain.length[axis];
        side && !nearly_equal(*side, length)) {
      console_.warn(
          fmt::format("{} has a period of {:g} along {}, and is stretched to this box's {:g}",
                      path_.string(), *side, "xyz"[axis], length));
    }
  }
}

void InitialFile::load(const SolverView& view) const {
  const bool modes = file_->contents().kind == Kind::checkpoint;
  if (modes) io::verify_checkpoint(path_, world_);
  for (const io::ModeField& field : view.mode_fields()) {
    if (std::ranges::count(chosen_, field.name) == 0) continue;
    const io::StoredField& stored = *file_->contents().find(field.name);
    modes ? load_modes(stored, view.layout(), field) : load_points(stored, view.layout(), field);
  }
  console_.say(fmt::format("Starting from {} in {}", fmt::join(chosen_, ", "), path_.string()));
}

void InitialFile::load_modes(const io::StoredField& stored, const io::Layout& layout,
                             const io::ModeField& field) const {
  io::ModeSource source{{1, 1, 1}, io::box_of(stored, Kind::checkpoint, dimensions_), {}};
  std::ranges::copy(file_->contents().points, source.points.begin());
  for (int c = 0; c < field.components; ++c) {
    source.fetch = [&](const io::Box& box, auto dense) {
      reading([&] { file_->read_modes(stored, c, box, dense); });
    };
    io::resample(source, layout, field, c);
  }
}

void InitialFile::load_points(const io::StoredField& stored, const io::Layout& layout,
                              const io::ModeField& field) const {
  // People edit snapshots on purpose, so this cannot be an error.
  if (!file_->is_sound(stored, world_)) {
    console_.warn(fmt::format("{} in {} fails its checksum: it was edited, or it is damaged",
                              field.name, path_.string()));
  }
  PointAnalyser analyser(io::box_of(stored, Kind::snapshot, dimensions_), layout.grid, world_,
                         "reading " + path_.string());
  for (int c = 0; c < field.components; ++c) {
    std::string bad_point;
    reading([&] {
      analyser.sweep_points(field.components, c, [&](const io::Box& rows, std::span<double> dense) {
        file_->read_points(stored, dimensions_, rows, dense);
        const auto bad = std::ranges::find_if(dense, [](double v) { return !std::isfinite(v); });
        if (bad == dense.end() || !bad_point.empty()) return;
        const Index point = (bad - dense.begin()) / field.components;
        const std::array place{rows[2].begin, rows[1].begin + point / rows[0].size(),
                               point % rows[0].size()};
        bad_point = fmt::format("{}", fmt::join(std::span(place).last(dimensions_), ", "));
      });
    });
    if (const double first = world_.min(bad_point.empty() ? world_.size() : world_.rank());
        first < world_.size()) {
      refuse(fmt::format("has a value that is not finite, at {}[{}]", field.name,
                         world_.broadcast(bad_point, static_cast<int>(first))));
    }
    io::resample(analyser.finish(), layout, field, c);
  }
}

}  // namespace whorl::app
