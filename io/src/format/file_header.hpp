// The format versions of checkpoints, snapshots and particle files, and the attributes that all
// three have.
#pragma once

#include "io/src/common/fields.hpp"
#include "io/src/hdf5/hdf5.hpp"

namespace whorl::io {

inline constexpr Index kCheckpointVersion = 5;
inline constexpr Index kSnapshotVersion = 1;
inline constexpr Index kTrajectoryVersion = 1;

/// Format 4 adds only walls, and format 5 only the Chebyshev basis. A checkpoint has the earliest
/// format that can hold it, so that earlier releases read it if they can.
inline Index checkpoint_version_for(const fft::Grid& grid) {
  return grid.has_chebyshev() ? kCheckpointVersion : grid.has_walls() ? 4 : 3;
}

inline void write_file_header(hid_t file, Index version, const GridLayout& layout,
                              Instant instant) {
  std::vector<Index> points;
  std::vector<double> length;
  std::vector<double> origin;
  std::vector<std::string> bases;
  for (int axis = 0; axis < layout.grid.dimensions(); ++axis) {
    points.push_back(layout.grid.points(axis));
    length.push_back(layout.length[axis]);
    origin.push_back(layout.origin[axis]);
    bases.push_back(fft::name_of(layout.grid.bases()[axis]));
  }
  hdf5::write_attribute(file, "format_version", version);
  hdf5::write_attribute(file, "step", instant.step);
  hdf5::write_attribute(file, "time", instant.time);
  hdf5::write_list_attribute(file, "points", points);
  hdf5::write_list_attribute(file, "length", length);
  hdf5::write_list_attribute(file, "origin", origin);
  hdf5::write_words_attribute(file, "basis", bases);
}

/// A file without the attribute is periodic.
inline fft::Bases read_bases(hid_t file) {
  const std::vector<std::string> names = hdf5::texts_in_attribute(file, "basis");
  fft::Bases bases{};
  for (std::size_t axis = 0; axis < names.size(); ++axis) {
    const std::optional<fft::Basis> basis = fft::basis_named(names[axis]);
    if (axis >= bases.size() || !basis)
      throw std::runtime_error("its attribute 'basis' does not describe a grid");
    bases[axis] = *basis;
  }
  return bases;
}

/// Writes the attributes `odd` and `lift` of a dataset of modes.
inline void write_wall_form(hid_t dataset, const WallForm& form, int components) {
  std::vector<Index> odd(Index{6} * components);
  for (int i = 0; i < std::ssize(odd); ++i)
    odd[i] = form.parity(i / 6).is_odd(i / 2 % 3, i % 2) ? 1 : 0;
  hdf5::write_list_attribute(dataset, "odd", odd);
  hdf5::write_list_attribute(dataset, "lift", std::vector(form.lift.begin(), form.lift.end()));
}

inline WallForm read_wall_form(hid_t dataset, Index components) {
  const auto odd = hdf5::read_list_attribute<Index>(dataset, "odd");
  const auto lift = hdf5::read_list_attribute<double>(dataset, "lift");
  WallForm form;
  if (std::ssize(odd) % 6 != 0 || std::ssize(odd) / 6 != components ||
      lift.size() != form.lift.size())
    throw std::runtime_error("its attributes 'odd' and 'lift' do not describe a field");
  form.parities.resize(components);
  for (int i = 0; i < std::ssize(odd); ++i) {
    fft::Parity& parity = form.parities[i / 6];
    if (odd[i] != 0) parity = parity * fft::Parity::odd_at(i / 2 % 3, i % 2);
  }
  std::ranges::copy(lift, form.lift.begin());
  return form;
}

}  // namespace whorl::io
