#include "app/input/initial_source.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "app/input/input_transform.hpp"
#include "app/input/solver_view.hpp"

namespace whorl::app {
namespace {

bool has_a_file(const Job& job, const solvers::InitialField& initial) {
  return job.settings.has("initial." + initial.field.name + ".file");
}

/// Wraps `target` so that the field written to it is translated by `shift` box lengths along each
/// axis. The sine of the Nyquist mode vanishes at the grid points, so that mode keeps only its
/// cosine.
io::ModeField shifted(const io::ModeField& target, const fft::Grid& grid,
                      const std::array<double, 3>& shift) {
  if (shift == std::array<double, 3>{}) return target;
  const auto phases = [=](int axis, fft::Range stored) {
    std::vector<std::complex<double>> factors;
    for (Index i = stored.begin; i < stored.end; ++i) {
      const Index m = grid.mode_number(axis, i);
      const double angle = -2 * std::numbers::pi * static_cast<double>(m) * shift.at(axis);
      factors.emplace_back(std::cos(angle), 2 * m == grid.points(axis) ? 0 : std::sin(angle));
    }
    return factors;
  };
  io::ModeField moved = target;
  moved.write = [=](int c, const io::Box& box, std::span<const std::complex<double>> modes) {
    std::vector<std::complex<double>> result;
    const std::array along{phases(0, box[0]), phases(1, box[1]), phases(2, box[2])};
    for (const std::complex<double> z : along[2]) {
      for (const std::complex<double> y : along[1]) {
        for (const std::complex<double> x : along[0])
          result.push_back(modes[result.size()] * (z * y * x));
      }
    }
    target.write(c, box, result);
  };
  return moved;
}

/// Returns a checkpoint's lift minus the field's, in the offsets of a box that may be stretched.
solvers::Lift lift_difference(const io::WallForm& stored, const std::vector<double>& stored_length,
                              const io::WallForm& wanted, const std::array<double, 3>& length) {
  std::array<double, 7> c = stored.lift;
  for (std::size_t axis = 0; axis < stored_length.size(); ++axis) {
    const double ratio = stored_length[axis] / length.at(axis);
    c.at(1 + axis) *= ratio;
    c.at(4 + axis) *= ratio * ratio;
  }
  std::ranges::transform(c, wanted.lift, c.begin(), std::minus{});
  return {c[0], {c[1], c[2], c[3]}, {c[4], c[5], c[6]}};
}

}  // namespace

std::uint64_t combine_checksum(std::uint64_t checksum, std::uint64_t number) {
  constexpr std::uint64_t kOddMultiplier = 0x9e3779b97f4a7c15;
  return (std::rotl(checksum, 29) ^ number) * kOddMultiplier + 1;
}

std::vector<solvers::Field> fields_with_a_file(const Job& job) {
  std::vector<solvers::Field> fields;
  for (const solvers::InitialField& initial : job.model.initial) {
    if (has_a_file(job, initial)) fields.push_back(initial.field);
  }
  return fields;
}

std::vector<solvers::Field> fields_without_own_source(const Job& job) {
  std::vector<solvers::Field> fields = job.model.equations.fields;
  std::erase_if(fields, [&](const solvers::Field& field) {
    return std::ranges::any_of(job.model.initial, [&](const solvers::InitialField& initial) {
      return initial.field.first == field.first &&
             (!initial.is_only_noise() || has_a_file(job, initial));
    });
  });
  return fields;
}

std::optional<std::string> InitialSource::find(const InputFile& file,
                                               const io::FieldRequest& request, bool is_the_only) {
  std::optional<std::string> name;
  if (file.hdf5() == nullptr) {
    if (is_the_only) name = io::kOnlyArray;
  } else if (file.is_checkpoint()) {
    if (file.contents().find(request.name) != nullptr) name = request.name;
  } else {
    file.read_on_each_rank([&] { name = io::find_by_name(file.data(), request); });
  }
  return name;
}

InitialSource::InitialSource(std::shared_ptr<const InputFile> file, solvers::Field field,
                             io::FieldRequest request, const fft::Communicator& world)
    : file_(std::move(file)),
      field_(std::move(field)),
      request_(std::move(request)),
      world_(world) {
  if (file_->is_checkpoint()) {
    open_modes();
    return;
  }
  file_->read_on_each_rank([&] { readers_ = io::open_field(file_->data(), request_); });
}

void InitialSource::open_modes() {
  if (request_.datasets.size() > 1 || !request_.axes.empty() || request_.index ||
      !request_.labels.empty()) {
    file_->refuse(
        "is a checkpoint, which holds modes; it takes no 'axes', 'index' or 'labels', and one "
        "'dataset' at most");
  }
  if (request_.datasets.empty()) request_.datasets = {field_.name};
  std::string& name = request_.datasets.front();
  name = io::Path(name).filename().string();
  const io::StoredField* const modes = stored();
  if (modes == nullptr) {
    file_->refuse(fmt::format("has no field named {}; it holds {}", name,
                              io::list_fields(file_->contents())));
  }
  const std::vector<Index>& shape = modes->shape;
  if (std::ssize(shape) != request_.grid.dimensions() + 1 || shape.front() != field_.components ||
      std::ranges::min(shape) == 0 || std::ranges::max(shape) > fft::Grid::kLongestAxis) {
    file_->refuse(fmt::format(
        "holds the modes of {} as [{}], but {} has {} in {}D", name, fmt::join(shape, ", "),
        field_.name, count_of(field_.components, "component"), request_.grid.dimensions()));
  }
}

const io::StoredField* InitialSource::stored() const {
  if (readers_.empty()) return file_->contents().find(request_.datasets.front());
  const io::Dataset& dataset = readers_.front().dataset();
  const int rank = request_.grid.dimensions() + (field_.components > 1 ? 1 : 0);
  return std::ssize(dataset.dimensions) == rank ? file_->contents().find(dataset.name) : nullptr;
}

std::string InitialSource::describe() const {
  if (file_->contents().kind != io::FileContents::Kind::foreign) return "";
  std::vector<std::string> parts;
  for (const io::ComponentReader& reader : readers_) {
    if (parts.empty() || parts.back() != reader.describe()) parts.push_back(reader.describe());
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::array<Index, 3> InitialSource::points() const {
  std::array<Index, 3> fewest{1, 1, 1};
  if (readers_.empty()) std::ranges::copy(file_->contents().points, fewest.begin());
  for (int axis = 0; axis < 3 && !readers_.empty(); ++axis) {
    fewest.at(axis) = fft::Grid::kLongestAxis;
    for (const io::ComponentReader& reader : readers_)
      fewest.at(axis) = std::min(fewest.at(axis), reader.points()[axis].size());
  }
  return fewest;
}

std::array<Index, 3> InitialSource::resolution() const {
  std::array<Index, 3> counts = points();
  for (int axis = 0; axis < 3 && !readers_.empty(); ++axis) {
    const auto is_interpolated = [&](const io::ComponentReader& reader) {
      return !reader.placements().at(axis).shares.empty();
    };
    if ((request_.grid.has_walls(axis) && counts.at(axis) == 1) ||
        std::ranges::any_of(readers_, is_interpolated))
      counts.at(axis) = request_.grid.points(axis);
  }
  return counts;
}

io::ComponentReader::Scan InitialSource::scan(const io::ComponentReader& reader) const {
  io::ComponentReader::Scan result{};
  file_->read_collectively([&] { result = reader.scan(world_); });
  return result;
}

std::uint64_t InitialSource::checksum() const {
  std::uint64_t sum = 0;
  const auto add = [&](double number) {
    sum = combine_checksum(sum, std::bit_cast<std::uint64_t>(number));
  };
  for (const Index count : points()) sum = combine_checksum(sum, count);
  if (readers_.empty()) {
    std::ranges::for_each(file_->contents().length, add);
    std::ranges::for_each(file_->contents().origin, add);
    if (file_->contents().bases != fft::Bases{}) std::ranges::for_each(stored()->walls.lift, add);
    return combine_checksum(sum, stored()->checksum.value_or(0));
  }
  for (const io::ComponentReader& reader : readers_) {
    sum = combine_checksum(sum, scan(reader).checksum);
    for (const std::optional<io::Coordinates>& coordinates : reader.coordinates()) {
      sum = combine_checksum(sum, 0);
      if (coordinates) std::ranges::for_each(coordinates->values, add);
    }
  }
  return sum;
}

void InitialSource::require_same_bases() const {
  const io::FileContents& contents = file_->contents();
  const bool is_checkpoint = file_->is_checkpoint();
  for (int axis = 0; axis < request_.grid.dimensions(); ++axis) {
    const fft::Basis theirs = contents.bases.at(axis);
    const fft::Basis ours = request_.grid.bases().at(axis);
    if (theirs == ours) continue;
    if (theirs == fft::Basis::chebyshev) {
      file_->refuse(fmt::format(
          "has a chebyshev axis along {}, but 'grid.basis' makes that axis {}; interpolate a "
          "snapshot to evenly spaced points, and start from those",
          "xyz"[axis], fft::name_of(ours)));
    }
    if (theirs == fft::Basis::sine_cosine && ours == fft::Basis::chebyshev) {
      if (!is_checkpoint) continue;
      file_->refuse(fmt::format(
          "holds sines and cosines along {}, but 'grid.basis' makes that axis chebyshev; start "
          "from a snapshot, which can be interpolated",
          "xyz"[axis]));
    }
    if (!is_checkpoint && (request_.allows_stretch || contents.points[axis] == 1)) continue;
    file_->refuse(fmt::format(
        "{} along {}, but 'grid.basis' {}; if its values suit this box all the same, take them "
        "{}with "
        "'{}: true'",
        request_.grid.has_walls(axis) ? "is periodic" : "has walls", "xyz"[axis],
        request_.grid.has_walls(axis) ? "gives that axis walls" : "makes that axis periodic",
        is_checkpoint ? "from a snapshot, " : "", request_.key_for("allow_stretch")));
  }
}

void InitialSource::require_whole_snapshot() const {
  const io::FileContents& contents = file_->contents();
  for (int axis = 0; axis < request_.grid.dimensions(); ++axis) {
    const std::vector<double>& at = contents.coordinates.at(axis);
    if (contents.bases.at(axis) != fft::Basis::fourier && std::ssize(at) != contents.points[axis]) {
      file_->refuse(fmt::format(
          "has only {} of the {} points between the walls along {}; name a checkpoint, or a "
          "snapshot with no box or stride along that axis",
          at.size(), contents.points[axis], "xyz"[axis]));
    }
    if (contents.bases.at(axis) == fft::Basis::chebyshev) continue;
    const auto count = static_cast<double>(at.size());
    const double length = contents.length[axis];
    const bool is_whole =
        at.size() > 1
            ? std::abs((at.back() - at.front()) * count / (count - 1) - length) <= 1e-6 * length
            : contents.points[axis] == 1;
    if (is_whole) continue;
    file_->refuse(fmt::format(
        "is not periodic along {}: it is a sub-box, or its stride does not divide the points",
        "xyz"[axis]));
  }
}

void InitialSource::place() {
  const io::FileContents& contents = file_->contents();
  if (contents.kind != io::FileContents::Kind::foreign) require_same_bases();
  if (contents.kind == io::FileContents::Kind::snapshot) require_whole_snapshot();
  file_->read_on_each_rank([&] {
    for (io::ComponentReader& reader : readers_) reader.place();
    if (!file_->is_checkpoint()) return;
    std::array<std::optional<io::AxisExtent>, 3> extents;
    for (int axis = 0; axis < std::ssize(contents.points); ++axis) {
      const Index count = contents.points[axis];
      const double length = contents.length[axis];
      if (contents.bases.at(axis) == fft::Basis::chebyshev) {
        io::fit_walls_to_box({contents.origin[axis], contents.origin[axis] + length}, 0, axis,
                             request_);
        continue;
      }
      const double inset =
          request_.grid.has_walls(axis) ? length / static_cast<double>(2 * count) : 0;
      if (count > 1) extents.at(axis) = {count, contents.origin[axis] + inset, length};
    }
    const std::array<io::AxisPlacement, 3> placements = io::place_in_box(extents, request_);
    for (int axis = 0; axis < 3; ++axis) {
      const io::AxisPlacement& at = placements.at(axis);
      if (at.includes_walls && !request_.allows_stretch) {
        throw io::UnsuitableFile(
            fmt::format("has its walls along {} half a cell outside this box's; "
                        "stretch the field to the box with '{}: true'",
                        "xyz"[axis], request_.key_for("allow_stretch")));
      }
      mode_shift_.at(axis) =
          (static_cast<double>(at.cells) + at.fraction) / static_cast<double>(points().at(axis));
    }
  });
}

InitialSource InitialSource::with_axes(const std::string& axes) const {
  const std::vector<io::Dimension>& dimensions = readers_.front().dataset().dimensions;
  for (std::size_t d = 0; d < dimensions.size(); ++d) {
    const char named = dimensions[d].axis;
    if (named >= 'x' && named < 'x' + request_.grid.dimensions() && axes.at(d) != named)
      file_->refuse(fmt::format("names its axes in another order than {}", axes));
  }
  io::FieldRequest request = request_;
  request.axes = axes;
  if (request.datasets.empty()) request.datasets = {readers_.front().dataset().name};
  InitialSource other(file_, field_, request, world_);
  other.place();
  return other;
}

void InitialSource::check_values() const {
  for (const io::ComponentReader& reader : readers_) {
    if (const std::string error = scan(reader).error; !error.empty()) file_->refuse(error);
  }
}

void InitialSource::write_to(const io::GridLayout& layout, const io::ModeField& target) const {
  // A vorticity is written in the velocity's place, but has parities of its own.
  io::ModeField own = target;
  own.walls = wall_form(field_);
  readers_.empty() ? write_modes(layout, own) : write_points(layout, own);
}

void InitialSource::write_modes(const io::GridLayout& layout, const io::ModeField& target) const {
  const io::StoredField& modes = *stored();
  io::ModeSource source{
      points(), io::box_of(modes, file_->contents().kind, request_.grid.dimensions()), {}};
  const solvers::Lift difference =
      lift_difference(modes.walls, file_->contents().length, target.walls, request_.length);
  const io::ModeField moved = shifted(target, layout.grid, mode_shift_);
  for (int c = 0; c < field_.components; ++c) {
    source.fetch = [&](const io::Box& box, auto dense) {
      file_->read_on_each_rank([&] { file_->hdf5()->read_modes(modes, c, box, dense); });
    };
    if (difference.is_zero() && modes.walls.parity(c) == field_.parity(c)) {
      io::resample(source, layout, moved, c);
      continue;
    }
    // The conditions at the walls have changed, so the whole value is carried over at the points
    // of the finer grid.
    std::vector<Index> finer(request_.grid.dimensions());
    for (int axis = 0; axis < std::ssize(finer); ++axis)
      finer[axis] = std::max(source.points.at(axis), request_.grid.points(axis));
    InputTransform transform({finer, fft::Cutoff::none, fft::Numbers::real, request_.grid.bases()},
                             field_.parity(c), false, world_, "reading " + file_->path().string());
    transform.sweep_planes(source, modes.walls.parity(c), difference, request_.length);
    io::resample(transform.finish(), layout, moved, c);
  }
}

void InitialSource::write_points(const io::GridLayout& layout, const io::ModeField& target) const {
  for (int c = 0; c < field_.components; ++c) {
    const io::ComponentReader& reader = readers_[c];
    const CellValues cells(reader, field_.component(c), request_);
    InputTransform transform(smallest_grid(cells.counts(), layout.grid, field_.parity(c)),
                             field_.parity(c), !reader.has_rows_along_x(), world_,
                             "reading " + file_->path().string());
    bool is_finite = true;
    file_->read_collectively([&] { is_finite = transform.sweep_planes(cells); });
    if (!is_finite) check_values();
    std::array<double, 3> shift{};
    for (int axis = 0; axis < 3; ++axis) {
      shift.at(axis) =
          reader.placements().at(axis).fraction / static_cast<double>(reader.points()[axis].size());
    }
    io::resample(cells.without_averaging(transform.finish()), layout,
                 shifted(target, layout.grid, shift), c);
  }
}

}  // namespace whorl::app
