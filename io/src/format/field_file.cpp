#include "io/src/format/field_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/src/format/checksums.hpp"
#include "io/src/format/file_header.hpp"
#include "io/src/hdf5/hdf5.hpp"

namespace whorl::io {
namespace {

using hdf5::Handle;
using FileKind = FileContents::Kind;

std::string type_name(hid_t dataset) {
  const int bits = 8 * hdf5::element_size(dataset);
  const Handle type(H5Dget_type(dataset));
  switch (H5Tget_class(type)) {
    case H5T_FLOAT: return fmt::format("float{}", bits);
    case H5T_INTEGER:
      return fmt::format("{}int{}", H5Tget_sign(type) == H5T_SGN_NONE ? "u" : "", bits);
    case H5T_COMPOUND:
      return H5Tget_member_index(type, "r") >= 0 ? fmt::format("complex{}", bits) : "other";
    default: return "other";
  }
}

StoredField describe_dataset(const std::string& name, hid_t dataset, const FileContents& file) {
  const FileKind kind = file.kind;
  const hdf5::Shape shape = hdf5::shape_of(dataset);
  StoredField field{name, {shape.begin(), shape.end()}, type_name(dataset)};
  field.deflated = std::ranges::count(hdf5::filters_of(dataset), H5Z_FILTER_DEFLATE) > 0;
  field.packing = packing_of(dataset);
  if (kind == FileKind::foreign) return field;
  field.error_bound = hdf5::find_attribute<double>(dataset, "error_bound");
  field.checksum = kind == FileKind::checkpoint
                       ? hdf5::read_attribute<std::uint64_t>(dataset, "checksum")
                       : hdf5::find_attribute<std::uint64_t>(dataset, "checksum");
  if (kind == FileKind::checkpoint && file.bases != fft::Bases{} && !shape.empty() &&
      !file.is_from_a_later_version())
    field.walls = read_wall_form(dataset, field.shape.front());
  return field;
}

FileKind kind_of(hid_t file) {
  if (H5Aexists(file, "format_version") == 0 || H5Aexists(file, "points") == 0)
    return FileKind::foreign;
  if (H5Aexists(file, "origin_step") > 0) return FileKind::checkpoint;
  return H5Aexists(file, "group_counts") > 0 ? FileKind::particles : FileKind::snapshot;
}

FileContents read_header(hid_t file) {
  FileContents contents{.kind = kind_of(file)};
  if (contents.kind == FileKind::foreign) return contents;
  contents.format_version = hdf5::read_attribute<Index>(file, "format_version");
  contents.instant = {hdf5::read_attribute<Index>(file, "step"),
                      hdf5::read_attribute<double>(file, "time")};
  contents.points = hdf5::read_list_attribute<Index>(file, "points");
  contents.length = hdf5::read_list_attribute<double>(file, "length");
  if (contents.points.empty() || contents.points.size() > 3 ||
      contents.length.size() != contents.points.size()) {
    throw std::runtime_error("its points and length do not describe a grid");
  }
  contents.origin = hdf5::read_list_attribute<double>(file, "origin");
  contents.origin.resize(contents.points.size());
  contents.bases = read_bases(file);
  return contents;
}

int components_of(const StoredField& field, int dimensions) {
  return std::ssize(field.shape) > dimensions ? static_cast<int>(field.shape.back()) : 1;
}

}  // namespace

const StoredField* FileContents::find(const std::string& name) const {
  const auto found = std::ranges::find(fields, name, &StoredField::name);
  return found == fields.end() ? nullptr : &*found;
}

bool FileContents::is_from_a_later_version() const {
  if (kind == FileKind::particles) return format_version > kTrajectoryVersion;
  return format_version > (kind == FileKind::checkpoint ? kCheckpointVersion : kSnapshotVersion);
}

std::string list_fields(const FileContents& contents) {
  std::string names;
  for (const StoredField& field : contents.fields)
    names += (names.empty() ? "" : ", ") + field.name;
  return "[" + names + "]";
}

Box box_of(const StoredField& field, FileKind kind, int dimensions) {
  const int first = kind == FileKind::checkpoint ? 1 : 0;
  if (std::ssize(field.shape) < first + dimensions)
    throw std::runtime_error(field.name + " has too few dimensions");
  Box box{{{0, 1}, {0, 1}, {0, 1}}};
  for (int axis = 0; axis < dimensions; ++axis)
    box[axis].end = field.shape[first + dimensions - 1 - axis];
  return box;
}

bool is_hdf5(const Path& path) {
  hdf5::silence_errors();
  return H5Fis_hdf5(path.c_str()) > 0;
}

struct FieldFile::Handles {
  Handle file;
  std::map<std::string, Handle> datasets;  ///< kept open, to keep HDF5's chunk caches
};

FieldFile::FieldFile(const Path& path)
    : handles_(std::make_unique<Handles>(Handles{hdf5::open_file(path, false), {}})),
      contents_(read_header(handles_->file)) {
  const Handle group(H5Gopen2(handles_->file,
                              contents_.kind == FileKind::checkpoint ? "modes" : "/", H5P_DEFAULT));
  for (const std::string& name : hdf5::datasets_in(group)) {
    Handle dataset = hdf5::open_dataset(group, name);
    if (name != "x" && name != "y" && name != "z") {
      contents_.fields.push_back(describe_dataset(name, dataset, contents_));
      handles_->datasets[name] = std::move(dataset);
    } else if (contents_.kind != FileKind::foreign && hdf5::shape_of(dataset).size() == 1) {
      contents_.coordinates.at(name.front() - 'x') = hdf5::read_vector(group, name);
    }
  }
  if (contents_.kind == FileKind::checkpoint &&
      H5Lexists(handles_->file, "particles", H5P_DEFAULT) > 0) {
    contents_.checksum_of_particles = hdf5::find_attribute<std::uint64_t>(
        hdf5::open_dataset(handles_->file, "particles"), "checksum");
  }
}

FieldFile::~FieldFile() = default;

void FieldFile::read_stored(const StoredField& field, int dimensions, const Box& box,
                            std::span<double> dense) const {
  if (dense.empty()) return;
  const hid_t dataset = handles_->datasets.at(field.name);
  const auto slab = hdf5::Hyperslab::of_points(box, dimensions, components_of(field, dimensions));
  if (slab.count.size() != field.shape.size())
    throw std::runtime_error(field.name + " has the wrong shape");
  hdf5::check(H5Dread(dataset, H5T_NATIVE_DOUBLE, slab.in_memory(), slab.in_file(dataset),
                      H5P_DEFAULT, dense.data()));
}

void FieldFile::read_modes(const StoredField& field, int component, const Box& box,
                           std::span<std::complex<double>> dense) const {
  if (dense.empty()) return;
  const hid_t dataset = handles_->datasets.at(field.name);
  const auto slab = hdf5::Hyperslab::of_modes(box, static_cast<int>(field.shape.size()) - 1,
                                              {component, component + 1});
  hdf5::check(H5Dread(dataset, hdf5::complex_type(false), slab.in_memory(), slab.in_file(dataset),
                      H5P_DEFAULT, dense.data()));
}

std::uint64_t FieldFile::checksum_of(const StoredField& field, int dimensions,
                                     const Box& box) const {
  const Box whole = box_of(field, contents_.kind, dimensions);
  if (contents_.kind != FileKind::checkpoint) {
    std::vector<double> values(fft::volume(box) * components_of(field, dimensions));
    read_stored(field, dimensions, box, values);
    return checksum_of_rows(whole, box, values);
  }
  std::uint64_t sum = 0;
  std::vector<std::complex<double>> modes(fft::volume(box));
  for (int c = 0; c < field.shape.front(); ++c) {
    read_modes(field, c, box, modes);
    sum += checksum_of_modes(whole, c, box, modes);
  }
  return sum;
}

std::optional<std::uint64_t> FieldFile::checksum(const StoredField& field, int dimensions,
                                                 const fft::Communicator& communicator) const {
  constexpr Index kElementsInABatch = 1 << 18;
  std::uint64_t sum = 0;
  bool unreadable = false;
  try {
    const Box whole = box_of(field, contents_.kind, dimensions);
    const Index rows = std::max<Index>(1, kElementsInABatch / std::max<Index>(1, whole[0].size()));
    const Index per_plane = fft::divide_up(whole[1].size(), rows);
    const fft::Range mine =
        fft::Partition{{0, per_plane * whole[2].size()}, communicator.size()}[communicator.rank()];
    for (Index batch = mine.begin; batch < mine.end; ++batch) {
      const Index y = batch % per_plane * rows;
      const Index z = batch / per_plane;
      sum += checksum_of(field, dimensions,
                         {whole[0], fft::intersect(whole[1], {y, y + rows}), {z, z + 1}});
    }
  } catch (const std::runtime_error&) {
    unreadable = true;
  }
  if (communicator.any(unreadable)) return std::nullopt;
  return communicator.wrapping_sum(sum);
}

bool FieldFile::is_valid(const StoredField& field, const fft::Communicator& communicator) const {
  return !field.checksum ||
         checksum(field, static_cast<int>(contents_.points.size()), communicator) == field.checksum;
}

}  // namespace whorl::io
