#include "io/snapshots.hpp"

#include <hdf5_hl.h>

#include <optional>

#include "batches.hpp"
#include "shared_file.hpp"
#include "xdmf.hpp"

namespace whorl::io {
namespace {

constexpr Index kSnapshotVersion = 1;

Hyperslab slab_of(const Box& box, int dimensions, int components) {
  Hyperslab slab = Hyperslab::of(box, dimensions);
  return components > 1 ? slab.append(0, components) : slab;
}

void lay_out(hid_t file, const Layout& layout, Moment moment, std::span<const PointField> fields) {
  hdf5::write_attribute(file, "format_version", kSnapshotVersion);
  hdf5::write_attribute(file, "step", moment.step);
  hdf5::write_attribute(file, "time", moment.time);

  const int dimensions = layout.grid.dimensions();
  std::vector<hdf5::Handle> scales;
  for (int axis = 0; axis < dimensions; ++axis) {
    std::vector<double> coordinates(layout.grid.points(axis));
    for (Index i = 0; i < std::ssize(coordinates); ++i) coordinates[i] = layout.coordinate(axis, i);
    const std::string name(1, "xyz"[axis]);
    scales.push_back(hdf5::write_vector(file, name, coordinates));
    hdf5::check(H5DSset_scale(scales.back(), name.c_str()));
  }
  for (const PointField& field : fields) {
    const hdf5::Handle dataset =
        hdf5::create_dataset(file, field.name, hdf5::real_type(layout.single_precision),
                             slab_of(layout.grid.all_points(), dimensions, field.components).count);
    for (int axis = 0; axis < dimensions; ++axis) {
      hdf5::check(H5DSattach_scale(dataset, scales[axis], dimensions - 1 - axis));
    }
  }
}

void fill(SharedFile& file, const Layout& layout, const PointField& field) {
  field.prepare();
  std::vector<double> values;
  for (const Box& batch :
       batches(layout, layout.points, field.components * Index{sizeof(double)})) {
    values.resize(fft::volume(batch) * field.components);
    field.read(batch, values);
    file.write(field.name, slab_of(batch, layout.grid.dimensions(), field.components), values);
  }
}

// A snapshot that cannot be read is no reason to stop a run; it is only left out of the index.
std::optional<SnapshotEntry> read_entry(const Path& path, const fft::Grid& grid) try {
  const hdf5::Handle file = hdf5::open_file(path, false);
  SnapshotEntry entry{
      {hdf5::read_attribute<Index>(file, "step"), hdf5::read_attribute<double>(file, "time")}, {}};
  for (const std::string& name : hdf5::names_in(file)) {
    // Users add things of their own to these files.
    const hdf5::Handle dataset(H5Oopen(file, name.c_str(), H5P_DEFAULT));
    if (H5Iget_type(dataset) != H5I_DATASET || H5DSis_scale(dataset) > 0) continue;
    const hdf5::Shape shape = hdf5::shape_of(dataset);
    const int components =
        std::ssize(shape) > grid.dimensions() ? static_cast<int>(shape.back()) : 1;
    if (shape != slab_of(grid.all_points(), grid.dimensions(), components).count) continue;
    entry.fields.push_back({name, components, hdf5::element_size(dataset)});
  }
  return entry;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

}  // namespace

Snapshots::Snapshots(RunDirectory directory, const Layout& layout)
    : directory_(std::move(directory)), layout_(layout) {
  layout.communicator.on_root([&] {
    for (const Index step : directory_.snapshots().steps()) add_to_index(step);
    write_index();
  });
}

void Snapshots::write(Moment moment, std::span<const PointField> fields) {
  write_shared_file(
      layout_.communicator, directory_.snapshots().file(moment.step),
      [&](hid_t file) { lay_out(file, layout_, moment, fields); },
      [&](SharedFile& file) {
        for (const PointField& field : fields) fill(file, layout_, field);
      });
  layout_.communicator.on_root([&] {
    add_to_index(moment.step);
    write_index();
  });
}

void Snapshots::add_to_index(Index step) {
  if (const auto entry = read_entry(directory_.snapshots().file(step), layout_.grid)) {
    entries_[step] = *entry;
  }
}

void Snapshots::write_index() const {
  if (entries_.empty()) {
    remove(directory_.snapshot_index());
  } else {
    replace_file(directory_.snapshot_index(), make_xdmf(layout_, directory_.snapshots(), entries_));
  }
}

}  // namespace whorl::io
