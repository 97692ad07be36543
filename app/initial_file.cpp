#include "initial_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <sstream>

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

/// The checkpoints in a run's directory or in its folder of them, one on a line, the newest first.
std::string list_checkpoints(const io::Path& directory) {
  io::StepFolder folder = io::RunDirectory(directory).checkpoints();
  if (directory.filename() == folder.path.filename() && !exists(folder.path))
    folder.path = directory;
  std::string lines;
  for (const Index step : folder.steps()) lines.insert(0, folder.file(step).string() + '\n');
  return lines;
}

bool has_random_force(const solvers::Model& model) {
  return model.forcing && model.forcing->is_random();
}

}  // namespace

InitialFile::InitialFile(const Job& job, const fft::Communicator& world, const Console& console,
                         Use use)
    : job_(job),
      world_(world),
      console_(console),
      path_(job.settings.text("initial.from")),
      dimensions_(job.model.domain.dimensions()),
      keeps_clock_(job.settings.enabled("initial.keep_clock")) {
  std::error_code ignored;
  const bool names_a_run = world.any(world.is_root() && is_directory(path_, ignored));
  if (names_a_run) choose_checkpoint(use);
  open();
  choose_fields();
  check_box();
  if (file_->contents().kind != Kind::checkpoint) {
    if (keeps_clock_) check_clock();
    return;
  }
  if (use == Use::run && !names_a_run) io::verify_checkpoint(path_, world_);
  if (keeps_clock_ || has_random_force(job.model)) parent_.emplace(job, path_, world);
}

void InitialFile::choose_checkpoint(Use use) {
  std::istringstream paths;
  try {
    paths.str(world_.from_root([&] { return list_checkpoints(path_); }));
  } catch (const fft::CollectiveError& error) {
    refuse(fmt::format("cannot be read: {}", error.what()));
  }
  std::vector<std::string> damage;
  for (std::string path; std::getline(paths, path);) {
    try {
      io::read_checkpoint_header(path, world_);
      if (use == Use::run) io::verify_checkpoint(path, world_);
    } catch (const io::DamagedCheckpoint& error) {
      damage.emplace_back(error.what());
      continue;
    }
    for (const std::string& report : damage) console_.warn(report);
    path_ = path;
    return;
  }
  if (damage.empty())
    refuse(
        "is a directory with no checkpoint; name a run that has one, or a file such as a snapshot");
  throw fft::CollectiveError(
      fmt::format("{}; {} has no sound checkpoint", fmt::join(damage, "; "), path_.string()));
}

/// For a file that is no checkpoint.
void InitialFile::check_clock() const {
  if (file_->contents().kind == Kind::foreign)
    refuse("has no clock for 'initial.keep_clock' to keep; give 'time.start' instead");
  if (job_.settings.number("time.start") != 0) {
    job_.settings.fail(
        "time.start",
        "'time.start' and 'initial.keep_clock' both set the clock; remove one of them");
  }
  if (has_random_force(job_.model))
    console_.warn(path_.string() + " is a snapshot, so the random force is drawn afresh");
  if (!job_.model.particles.empty())
    console_.warn(path_.string() + " is a snapshot, so the particles are released afresh");
}

// The stream is a hash of the fields, since each link of a chain needs another one, and only a
// checkpoint records what its run has drawn.
io::BranchPoint InitialFile::branch_point() const {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  const std::uint64_t parents = parent_ ? parent_->header().branch.force_stream : 0;
  if (keeps_clock_ && parent_) return {moment(), parents};
  std::uint64_t stream = parents * kOddMultiplier + static_cast<std::uint64_t>(moment().step);
  for (const std::string& name : chosen_) {
    const io::StoredField& stored = *file_->contents().find(name);
    std::optional<std::uint64_t> checksum = stored.checksum;
    // This takes a pass over the data. What cannot be read is reported by load().
    if (file_->contents().kind != Kind::checkpoint && has_random_force(job_.model))
      checksum = file_->checksum(stored, dimensions_, world_);
    stream = stream * kOddMultiplier + checksum.value_or(1);
  }
  return {moment(), stream};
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
      return initial.field.first == field.first && !initial.is_only_noise();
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
  for (const io::ModeField& field : view.mode_fields()) {
    if (std::ranges::count(chosen_, field.name) == 0) continue;
    const io::StoredField& stored = *file_->contents().find(field.name);
    modes ? load_modes(stored, view.layout(), field) : load_points(stored, view.layout(), field);
  }
  console_.say(fmt::format("Starting from {} in {}{}", fmt::join(chosen_, ", "), path_.string(),
                           keeps_clock_ ? ", at " + describe(moment()) : ""));
}

Clock InitialFile::inherit(const SolverView& view) const {
  if (!parent_) {
    view.solver().resume(job_.span.start.step, view.solver().memory());
    return Clock(job_.span);
  }
  // The start has projected the fields again, which changes their rounding.
  if (keeps_clock_ && job_.model.initial.empty() && parent_->has_the_same_constraints()) {
    for (const io::ModeField& field : view.mode_fields()) {
      if (const io::StoredField* stored = file_->contents().find(field.name))
        load_modes(*stored, view.layout(), field);
    }
  }
  return parent_->pass_on(view);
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
