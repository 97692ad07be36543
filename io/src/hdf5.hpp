// A thin layer over HDF5's C interface: handles that close themselves, and errors that throw.
#pragma once

#include <hdf5.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "io/files.hpp"

namespace whorl::io::hdf5 {

using Shape = std::vector<hsize_t>;

/// Throws std::runtime_error with HDF5's innermost reason if `result` is negative.
void check(std::int64_t result);

class Handle {
 public:
  Handle() = default;
  /// Takes over the result of an HDF5 call, after checking it.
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
  /// Unlike the destructor, reports a failure.
  void close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_ = H5I_INVALID_HID;
};

// For one process alone.
Handle create_file(const Path& path);
Handle open_file(const Path& path, bool writable);

Handle real_type(bool single_precision);
/// The compound of `r` and `i`, which h5py reads as complex numbers.
Handle complex_type(bool single_precision);

/// Contiguous, with its place in the file fixed at once and nothing written to it. Groups in the
/// name are created.
Handle create_dataset(hid_t file, const std::string& name, hid_t type, const Shape& shape);
Handle open_dataset(hid_t file, const std::string& name);
Shape shape_of(hid_t dataset);
/// The bytes of one element.
int element_size(hid_t dataset);
std::vector<std::string> names_in(hid_t group);

template <class V>
Handle write_vector(hid_t file, const std::string& name, const std::vector<V>& values);

void write_text(hid_t file, const std::string& name, const std::string& text);
std::string read_text(hid_t file, const std::string& name);

/// For double, std::int64_t and std::uint64_t. An attribute that exists is overwritten in place.
template <class V>
void write_attribute(hid_t object, const char* name, V value);
template <class V>
V read_attribute(hid_t object, const char* name);

}  // namespace whorl::io::hdf5
