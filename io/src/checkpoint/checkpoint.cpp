#include "io/src/checkpoint/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/src/checkpoint/checkpoint_header.hpp"
#include "io/src/checkpoint/checkpoint_particles.hpp"
#include "io/src/checkpoint/resample.hpp"
#include "io/src/common/batches.hpp"
#include "io/src/format/checksums.hpp"
#include "io/src/format/field_file.hpp"
#include "io/src/format/file_header.hpp"
#include "io/src/hdf5/shared_file.hpp"

namespace whorl::io {
namespace {

using Mode = std::complex<double>;

std::string dataset_of(const ModeField& field) { return "modes/" + field.name; }

hdf5::Shape shape_of(const fft::Grid& grid, const ModeField& field) {
  return Hyperslab::of_modes(grid.all_modes(), grid.dimensions(), {0, field.components}).count;
}

/// Calls `move(component, box, slab, modes)` for each batch of a field. Returns the field's
/// checksum.
template <class Move>
std::uint64_t move_field(const GridLayout& layout, const ModeField& field, const Move& move) {
  std::uint64_t sum = 0;
  std::vector<Mode> modes;
  for (const Box& batch : batches(layout, layout.modes, sizeof(Mode))) {
    modes.resize(fft::volume(batch));
    for (int c = 0; c < field.components; ++c) {
      move(c, batch, Hyperslab::of_modes(batch, layout.grid.dimensions(), {c, c + 1}),
           std::span(modes));
      sum += checksum_of_modes(layout.grid.all_modes(), c, batch, modes);
    }
  }
  return layout.communicator.wrapping_sum(sum);
}

std::span<double> parts_of(std::span<Mode> modes) {
  return {reinterpret_cast<double*>(modes.data()), 2 * modes.size()};
}

void lay_out(hid_t file, const GridLayout& layout, const CheckpointHeader& header,
             std::span<const ModeField> fields) {
  write_checkpoint_header(file, layout, header);
  for (const ModeField& field : fields) {
    const hdf5::Handle dataset =
        hdf5::create_dataset(file, dataset_of(field), hdf5::complex_type(layout.single_precision),
                             shape_of(layout.grid, field));
    hdf5::write_attribute(dataset, "checksum", std::uint64_t{0});
    if (layout.grid.has_walls()) write_wall_form(dataset, field.walls, field.components);
  }
}

void require_shape_of_particles(const Path& path, const fft::Communicator& communicator,
                                const DistributedTable& particles) {
  if (shape_of_particles(path, communicator) !=
      std::array{static_cast<double>(particles.rows), static_cast<double>(particles.columns)})
    throw fft::CollectiveError("its particles are missing, or have the wrong shape");
}

template <class Read>
void report_as_damaged(const Path& path, const Read& read) {
  try {
    read();
  } catch (const fft::CollectiveError& error) {
    throw DamagedCheckpoint(fmt::format("{} is damaged: {}", path.string(), error.what()));
  }
}

/// Collective. If the checkpoint holds all of the grid's modes except the Nyquist modes, reads it
/// and sets those to zero. Returns false for any other checkpoint.
bool read_without_nyquist_modes(const Path& path, const GridLayout& layout,
                                std::span<const ModeField> fields) {
  const fft::Grid& grid = layout.grid;
  if (grid.has_walls()) return false;
  const std::array points{grid.points(0), grid.points(1), grid.points(2)};
  const fft::Grid smaller{std::span(points).first(grid.dimensions()), fft::Cutoff::nyquist};
  if (fft::volume(grid.all_modes()) <= fft::volume(smaller.all_modes())) return false;
  std::optional<FieldFile> file;
  layout.communicator.together([&] { file.emplace(path); });
  for (const ModeField& field : fields) {
    const StoredField* const stored = file->contents().find(field.name);
    if (stored == nullptr ||
        !std::ranges::equal(stored->shape, shape_of(smaller, field), {}, {},
                            [](auto size) { return static_cast<Index>(size); }))
      return false;
  }
  for (const ModeField& field : fields) {
    const StoredField& stored = *file->contents().find(field.name);
    if (!file->is_valid(stored, layout.communicator))
      throw fft::CollectiveError(field.name + " fails its checksum");
    for (int c = 0; c < field.components; ++c) {
      const auto fetch = [&](const Box& box, std::span<Mode> dense) {
        layout.communicator.together([&] { file->read_modes(stored, c, box, dense); });
      };
      resample({points, smaller.all_modes(), fetch}, layout, field, c);
    }
  }
  return true;
}

}  // namespace

void write_checkpoint(const Path& path, const GridLayout& layout, const CheckpointHeader& header,
                      std::span<const ModeField> fields,
                      const std::optional<DistributedTable>& particles) {
  std::vector<std::uint64_t> sums;
  write_shared_file(
      layout.communicator, path,
      [&](hid_t file) {
        lay_out(file, layout, header, fields);
        if (particles) lay_out_particles(file, *particles);
      },
      [&](SharedFile& file) {
        for (const ModeField& field : fields) {
          sums.push_back(
              move_field(layout, field,
                         [&](int c, const Box& box, const Hyperslab& slab, std::span<Mode> modes) {
                           field.read(c, box, modes);
                           file.write(dataset_of(field), slab, parts_of(modes));
                         }));
        }
        if (particles) sums.push_back(write_particles(file, layout.communicator, *particles));
      },
      [&](hid_t file) {
        for (std::size_t f = 0; f < fields.size(); ++f) {
          hdf5::write_attribute(hdf5::open_dataset(file, dataset_of(fields[f])), "checksum",
                                sums[f]);
        }
        if (particles) write_particles_checksum(file, sums.back());
      });
}

CheckpointHeader read_checkpoint_header(const Path& path, const fft::Communicator& communicator) {
  // A file that merely cannot be opened must not be reported as damaged.
  communicator.on_root([&] { require_readable(path); });
  adapt_to_missing_locks(communicator, path);
  Index version = 0;
  CheckpointHeader header;
  report_as_damaged(path, [&] {
    communicator.on_root([&] {
      const hdf5::Handle file = hdf5::open_file(path, false);
      version = hdf5::read_attribute<Index>(file, "format_version");
      if (version <= kCheckpointVersion) header = read_checkpoint_header(file);
    });
  });
  if (communicator.any(version > kCheckpointVersion)) {
    throw fft::CollectiveError(path.string() + " was written by a later version of whorl");
  }
  return broadcast(header, communicator);
}

void verify_checkpoint(const Path& path, const fft::Communicator& communicator) {
  read_checkpoint_header(path, communicator);
  report_as_damaged(path, [&] {
    std::optional<FieldFile> file;
    communicator.together([&] { file.emplace(path); });
    for (const StoredField& field : file->contents().fields) {
      if (!file->is_valid(field, communicator))
        throw fft::CollectiveError(field.name + " fails its checksum");
    }
    const auto [rows, columns] = shape_of_particles(path, communicator);
    if (rows == 0) return;
    DistributedTable table{static_cast<Index>(rows), static_cast<Index>(columns), {}, {}};
    table.mine = fft::Partition{{0, table.rows}, communicator.size()}[communicator.rank()];
    std::vector<double> values;
    communicator.together([&] { values.resize(table.mine.size() * table.columns); });
    table.values = values;
    read_particles(path, communicator, table);
  });
}

void read_checkpoint_particles(const Path& path, const fft::Communicator& communicator,
                               const DistributedTable& particles) {
  report_as_damaged(path, [&] {
    require_shape_of_particles(path, communicator, particles);
    read_particles(path, communicator, particles);
  });
}

void read_checkpoint_particle_rows(const Path& path, const fft::Communicator& communicator,
                                   const DistributedTable& rows) {
  report_as_damaged(path, [&] {
    require_shape_of_particles(path, communicator, rows);
    read_particle_rows(path, communicator, rows);
  });
}

void read_checkpoint_modes(const Path& path, const GridLayout& layout,
                           std::span<const ModeField> fields) {
  report_as_damaged(path, [&] {
    if (read_without_nyquist_modes(path, layout, fields)) return;
    std::vector<std::uint64_t> expected;
    layout.communicator.on_root([&] {
      const hdf5::Handle file = hdf5::open_file(path, false);
      for (const ModeField& field : fields) {
        const hdf5::Handle dataset = hdf5::open_dataset(file, dataset_of(field));
        if (hdf5::shape_of(dataset) != shape_of(layout.grid, field) ||
            hdf5::element_class(dataset) != H5T_COMPOUND) {
          throw std::runtime_error(field.name + " has the wrong shape or type");
        }
        expected.push_back(hdf5::read_attribute<std::uint64_t>(dataset, "checksum"));
      }
    });
    SharedFile file(layout.communicator, path, false);
    for (std::size_t f = 0; f < fields.size(); ++f) {
      const std::uint64_t sum =
          move_field(layout, fields[f],
                     [&](int c, const Box& box, const Hyperslab& slab, std::span<Mode> modes) {
                       file.read(dataset_of(fields[f]), slab, parts_of(modes));
                       fields[f].write(c, box, modes);
                     });
      layout.communicator.on_root([&] {
        if (sum != expected[f]) throw std::runtime_error(fields[f].name + " fails its checksum");
      });
    }
    file.close();
  });
}

}  // namespace whorl::io
