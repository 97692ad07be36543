// A thin layer over HDF5's C interface: handles that close themselves, and errors that throw.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/src/common/files.hpp"
#include "whorl/fft_types.hpp"

namespace whorl::io::hdf5 {

using Shape = std::vector<hsize_t>;

/// Throws std::runtime_error with HDF5's innermost reason if `result` is negative.
void check(std::int64_t result);

/// Keeps HDF5 from printing its errors. A thread-safe HDF5 has this setting once for each thread,
/// so call it before opening a file.
void silence_errors();

class Handle {
 public:
  Handle() = default;
  /// Takes ownership of the result of an HDF5 call, and throws if that call failed.
  explicit Handle(hid_t id) : id_(id) { check(id); }
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  /// Forgets the object without closing it.
  void abandon() { id_ = H5I_INVALID_HID; }
  /// Unlike the destructor, reports a failure.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

// These open a file for one process. SharedFile opens one for all ranks.
Handle create_file(const Path& path);
Handle open_file(const Path& path, bool writable);

Handle real_type(bool single_precision);
/// The compound of `r` and `i`, which h5py reads as complex numbers.
Handle complex_type(bool single_precision);

struct Compression {
  int level = 0;  ///< the deflate level, or zero for no compression
  Shape chunk{};
};

/// Creates a dataset, and any groups in its name, but writes no data. Unless it is compressed, it
/// is contiguous and its space in the file is allocated at once.
Handle create_dataset(hid_t file, const std::string& name, hid_t type, const Shape& shape,
                      const Compression& compression = {});
Handle open_dataset(hid_t file, const std::string& name);
Shape shape_of(hid_t dataset);
/// The bytes of one element.
int element_size(hid_t dataset);
H5T_class_t element_class(hid_t dataset);
std::vector<H5Z_filter_t> filters_of(hid_t dataset);
/// The datasets directly in a group.
std::vector<std::string> datasets_in(hid_t group);

/// A part of a dataset.
struct Hyperslab {
  Shape start;
  Shape count;

  /// Orders the axes as [z][y][x], without those that the grid lacks.
  static Hyperslab of(const fft::Box& box, int dimensions);
  /// For a snapshot, where a vector's component is the last index.
  static Hyperslab of_points(const fft::Box& box, int dimensions, int components);
  /// For a checkpoint, where the component is the first index.
  static Hyperslab of_modes(const fft::Box& box, int dimensions, fft::Range components);

  Handle in_memory() const;
  Handle in_file(hid_t dataset) const;
};

template <class V>
Handle write_vector(hid_t file, const std::string& name, const std::vector<V>& values);

std::vector<double> read_vector(hid_t file, const std::string& name);

void write_text(hid_t file, const std::string& name, const std::string& text);
std::string read_text(hid_t file, const std::string& name);

/// V is double, std::int64_t or std::uint64_t. An existing attribute is overwritten in place.
template <class V>
void write_attribute(hid_t object, const char* name, V value);
template <class V>
V read_attribute(hid_t object, const char* name);
template <class V>
std::optional<V> find_attribute(hid_t object, const char* name) {
  if (H5Aexists(object, name) == 0) return std::nullopt;
  return read_attribute<V>(object, name);
}

// These read files from other programs. An attribute that is absent or of another type gives an
// empty list.
std::vector<double> numbers_in_attribute(hid_t object, const char* name);
std::vector<std::string> texts_in_attribute(hid_t object, const char* name);

/// Writes a list of short ASCII words, which texts_in_attribute() reads.
void write_words_attribute(hid_t object, const char* name, const std::vector<std::string>& words);

/// V is double or std::int64_t. An absent attribute is read as an empty list.
template <class V>
void write_list_attribute(hid_t object, const char* name, const std::vector<V>& values);
template <class V>
std::vector<V> read_list_attribute(hid_t object, const char* name);

}  // namespace whorl::io::hdf5
