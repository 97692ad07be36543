#include "io/src/checkpoint/checkpoint_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/src/format/checksums.hpp"
#include "io/src/format/file_header.hpp"

namespace whorl::io {
namespace {

/// The numbers of a header, in the order in which they are hashed.
struct HeaderNumbers {
  Instant now;
  double dt;
  Instant origin;
};

template <class V>
std::string bytes_of(std::span<const V> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::string leading_bytes(const CheckpointHeader& header) {
  const HeaderNumbers numbers{header.now, header.dt, header.origin};
  return bytes_of(std::span(&numbers, 1)) + header.deck;
}

std::string branch_bytes(const CheckpointHeader& header) {
  return header.branch.is_set() ? bytes_of(std::span(&header.branch, 1)) : "";
}

std::uint64_t checksum(const CheckpointHeader& header) {
  return checksum_of_bytes(leading_bytes(header) + bytes_of<double>(header.memory) +
                           branch_bytes(header) + bytes_of<double>(header.step_history));
}

// The mode numbers follow from their count, so they are checked directly and have no checksum.
void check_mode_numbers(hid_t file) {
  const fft::Grid grid(hdf5::read_list_attribute<Index>(file, "points"), fft::Cutoff::none,
                       fft::Numbers::real, read_bases(file));
  for (int axis = 0; axis < grid.dimensions(); ++axis) {
    const std::vector<double> numbers =
        hdf5::read_vector(file, fmt::format("mode_numbers/{}", "xyz"[axis]));
    for (Index i = 0, count = std::ssize(numbers); i < count; ++i) {
      if (numbers[i] !=
          static_cast<double>(grid.is_one_sided(axis) || i <= count / 2 ? i : i - count))
        throw std::runtime_error("its mode numbers are out of order");
    }
  }
}

}  // namespace

void write_checkpoint_header(hid_t file, const GridLayout& layout, const CheckpointHeader& header) {
  write_file_header(file, checkpoint_version_for(layout.grid), layout, header.now);
  hdf5::write_attribute(file, "dt", header.dt);
  hdf5::write_attribute(file, "origin_step", header.origin.step);
  hdf5::write_attribute(file, "origin_time", header.origin.time);
  if (header.branch.is_set()) {
    hdf5::write_attribute(file, "branch_step", header.branch.instant.step);
    hdf5::write_attribute(file, "branch_time", header.branch.instant.time);
    hdf5::write_attribute(file, "force_stream", header.branch.force_stream);
  }
  hdf5::write_attribute(file, "checksum", checksum(header));
  hdf5::write_text(file, "deck", header.deck);
  if (!header.memory.empty()) hdf5::write_vector(file, "memory", header.memory);
  if (!header.step_history.empty()) hdf5::write_vector(file, "step_history", header.step_history);
  for (int axis = 0; axis < layout.grid.dimensions(); ++axis) {
    std::vector<Index> numbers(layout.grid.modes(axis));
    for (Index i = 0; i < std::ssize(numbers); ++i) numbers[i] = layout.grid.mode_number(axis, i);
    hdf5::write_vector(file, fmt::format("mode_numbers/{}", "xyz"[axis]), numbers);
  }
}

CheckpointHeader read_checkpoint_header(hid_t file) {
  check_mode_numbers(file);
  CheckpointHeader header{
      {hdf5::read_attribute<Index>(file, "step"), hdf5::read_attribute<double>(file, "time")},
      hdf5::read_attribute<double>(file, "dt"),
      {hdf5::read_attribute<Index>(file, "origin_step"),
       hdf5::read_attribute<double>(file, "origin_time")},
      hdf5::read_text(file, "deck")};
  if (H5Lexists(file, "memory", H5P_DEFAULT) > 0) header.memory = hdf5::read_vector(file, "memory");
  if (H5Lexists(file, "step_history", H5P_DEFAULT) > 0)
    header.step_history = hdf5::read_vector(file, "step_history");
  if (const auto stream = hdf5::find_attribute<std::uint64_t>(file, "force_stream")) {
    header.branch = {{hdf5::read_attribute<Index>(file, "branch_step"),
                      hdf5::read_attribute<double>(file, "branch_time")},
                     *stream};
  }
  if (checksum(header) != hdf5::read_attribute<std::uint64_t>(file, "checksum")) {
    throw std::runtime_error("its header fails the checksum");
  }
  return header;
}

CheckpointHeader broadcast(const CheckpointHeader& on_root, const fft::Communicator& communicator) {
  const std::string leading = communicator.broadcast(leading_bytes(on_root));
  HeaderNumbers numbers{};
  leading.copy(reinterpret_cast<char*>(&numbers), sizeof(numbers));
  CheckpointHeader header{numbers.now, numbers.dt, numbers.origin, leading.substr(sizeof(numbers))};
  for (const auto member : {&CheckpointHeader::memory, &CheckpointHeader::step_history}) {
    const std::string bytes = communicator.broadcast(bytes_of<double>(on_root.*member));
    (header.*member).resize(bytes.size() / sizeof(double));
    std::ranges::copy(bytes, reinterpret_cast<char*>((header.*member).data()));
  }
  std::ranges::copy(communicator.broadcast(branch_bytes(on_root)),
                    reinterpret_cast<char*>(&header.branch));
  return header;
}

}  // namespace whorl::io
