#include "hdf5.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "io/libraries.hpp"

namespace whorl::io {

void configure_libraries() {
  // Before 4.1.7, Open MPI's own MPI-IO can silently corrupt parallel HDF5 files. A low priority
  // hands the work to ROMIO; the other two settings are the way round where ROMIO was not built.
#if defined(OPEN_MPI) && \
    OMPI_MAJOR_VERSION * 10000 + OMPI_MINOR_VERSION * 100 + OMPI_RELEASE_VERSION < 40107
  setenv("OMPI_MCA_io_ompio_priority", "1", 0);
  setenv("OMPI_MCA_fcoll", "^vulcan", 0);
  setenv("OMPI_MCA_fbtl_posix_read_datasieving", "0", 0);
#endif
  // Many parallel file systems have no locks, and a file is renamed into sight only when whole.
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
  // HDF5 crashes while shutting down if a file once failed to close. Starting it before MPI keeps
  // MPI_Finalize from shutting it down either.
  H5dont_atexit();
  H5open();
  H5Eset_auto(H5E_DEFAULT, nullptr, nullptr);
}

std::string hdf5_version() {
  return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE);
}

namespace hdf5 {
namespace {

template <class V>
hid_t native_type() {
  if constexpr (std::is_same_v<V, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<V, std::uint64_t>) return H5T_NATIVE_UINT64;
  return H5T_NATIVE_INT64;
}

// A failed system call comes wrapped in a line of debugging detail.
std::string shorten(std::string_view reason) {
  constexpr std::string_view kLead = "error message = '";
  if (const std::size_t lead = reason.find(kLead); lead != std::string::npos) {
    reason.remove_prefix(lead + kLead.size());
    reason = reason.substr(0, reason.find('\''));
  }
  return std::string(reason.substr(0, reason.find('\n')));
}

Handle text_type(std::size_t size) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, size));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

}  // namespace

void check(std::int64_t result) {
  if (result >= 0) return;
  std::string reason = "HDF5 failed";
  const auto take_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr)
      *static_cast<std::string*>(text) = shorten(error->desc);
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &reason);
  throw std::runtime_error(reason);
}

Handle create_file(const Path& path) {
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The 1.8 format is the oldest whose metadata carries checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_obj_track_times(creation, false));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
}

Handle open_file(const Path& path, bool writable) {
  return Handle(H5Fopen(path.c_str(), writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, H5P_DEFAULT));
}

Handle real_type(bool single_precision) {
  return Handle(H5Tcopy(single_precision ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
}

Handle complex_type(bool single_precision) {
  const Handle part = real_type(single_precision);
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * H5Tget_size(part)));
  check(H5Tinsert(type, "r", 0, part));
  check(H5Tinsert(type, "i", H5Tget_size(part), part));
  return type;
}

Handle create_dataset(hid_t file, const std::string& name, hid_t type, const Shape& shape) {
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const Handle link(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(link, 1));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  check(H5Pset_obj_track_times(creation, false));
  return Handle(H5Dcreate2(file, name.c_str(), type, space, link, creation, H5P_DEFAULT));
}

Handle open_dataset(hid_t file, const std::string& name) {
  return Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
}

Shape shape_of(hid_t dataset) {
  const Handle space(H5Dget_space(dataset));
  Shape shape(H5S_MAX_RANK);
  const int rank = H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  check(rank);
  shape.resize(rank);
  return shape;
}

int element_size(hid_t dataset) {
  return static_cast<int>(H5Tget_size(Handle(H5Dget_type(dataset))));
}

std::vector<std::string> names_in(hid_t group) {
  std::vector<std::string> names;
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* /*info*/,
                          void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names));
  return names;
}

template <class V>
Handle write_vector(hid_t file, const std::string& name, const std::vector<V>& values) {
  Handle dataset = create_dataset(file, name, native_type<V>(), {values.size()});
  check(H5Dwrite(dataset, native_type<V>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return dataset;
}

void write_text(hid_t file, const std::string& name, const std::string& text) {
  const Handle type = text_type(text.size());
  check(H5Dwrite(create_dataset(file, name, type, {}), type, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                 text.data()));
}

std::string read_text(hid_t file, const std::string& name) {
  const Handle dataset = open_dataset(file, name);
  if (!shape_of(dataset).empty()) throw std::runtime_error(name + " is not a single text");
  std::string text(element_size(dataset), '\0');
  check(H5Dread(dataset, text_type(text.size()), H5S_ALL, H5S_ALL, H5P_DEFAULT, text.data()));
  return text;
}

template <class V>
void write_attribute(hid_t object, const char* name, V value) {
  const Handle attribute(H5Aexists(object, name) > 0
                             ? H5Aopen(object, name, H5P_DEFAULT)
                             : H5Acreate2(object, name, native_type<V>(),
                                          Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, native_type<V>(), &value));
}

template <class V>
V read_attribute(hid_t object, const char* name) {
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    throw std::runtime_error(fmt::format("{} is not a single number", name));
  }
  V value{};
  check(H5Aread(attribute, native_type<V>(), &value));
  return value;
}

template Handle write_vector(hid_t, const std::string&, const std::vector<double>&);
template Handle write_vector(hid_t, const std::string&, const std::vector<std::int64_t>&);
template void write_attribute(hid_t, const char*, double);
template void write_attribute(hid_t, const char*, std::int64_t);
template void write_attribute(hid_t, const char*, std::uint64_t);
template double read_attribute(hid_t, const char*);
template std::int64_t read_attribute(hid_t, const char*);
template std::uint64_t read_attribute(hid_t, const char*);

}  // namespace hdf5
}  // namespace whorl::io
