#include "io/src/hdf5/hdf5.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>

namespace whorl::io::hdf5 {
namespace {

template <class V>
hid_t native_type() {
  if constexpr (std::is_same_v<V, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<V, std::uint64_t>) return H5T_NATIVE_UINT64;
  return H5T_NATIVE_INT64;
}

// Extracts the system's error message from the line of debugging detail in which HDF5 wraps it.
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

void silence_errors() { H5Eset_auto(H5E_DEFAULT, nullptr, nullptr); }

Handle create_file(const Path& path) {
  silence_errors();
  constexpr unsigned kMostAttributes = 64;  // more would move to a heap, which has unused bytes
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The 1.8 format is the oldest whose metadata carries checksums.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // Leave no unused bytes between objects, so that checksums cover every byte of a checkpoint.
  check(H5Pset_meta_block_size(access, 0));
  check(H5Pset_small_data_block_size(access, 0));
  const Handle creation(H5Pcreate(H5P_FILE_CREATE));
  check(H5Pset_attr_phase_change(creation, kMostAttributes, kMostAttributes));
  check(H5Pset_obj_track_times(creation, false));
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation, access));
}

Handle open_file(const Path& path, bool writable) {
  silence_errors();
  constexpr std::size_t kChunkCacheBytes = 64 << 20;
  constexpr std::size_t kChunkCacheSlots = 10'007;
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // Files are read a few rows at a time, and h5py's chunks span many planes.
  check(H5Pset_cache(access, 0, kChunkCacheSlots, kChunkCacheBytes, 1));
  return Handle(H5Fopen(path.c_str(), writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access));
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

Handle create_dataset(hid_t file, const std::string& name, hid_t type, const Shape& shape,
                      const Compression& compression) {
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  const Handle link(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(link, 1));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  if (compression.level > 0) {
    check(H5Pset_chunk(creation, static_cast<int>(shape.size()), compression.chunk.data()));
    check(H5Pset_shuffle(creation));
    check(H5Pset_deflate(creation, compression.level));
  } else {
    check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  }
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

H5T_class_t element_class(hid_t dataset) { return H5Tget_class(Handle(H5Dget_type(dataset))); }

std::vector<H5Z_filter_t> filters_of(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  std::vector<H5Z_filter_t> filters(std::max(0, H5Pget_nfilters(creation)));
  for (unsigned i = 0; i < filters.size(); ++i)
    filters[i] = H5Pget_filter2(creation, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  return filters;
}

std::vector<std::string> datasets_in(hid_t group) {
  std::vector<std::string> names;
  const auto collect = [](hid_t /*group*/, const char* name, const H5L_info_t* /*info*/,
                          void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, collect, &names));
  std::erase_if(names, [&](const std::string& name) {
    return H5Oexists_by_name(group, name.c_str(), H5P_DEFAULT) == 0 ||  // a dangling link
           H5Iget_type(Handle(H5Oopen(group, name.c_str(), H5P_DEFAULT))) != H5I_DATASET;
  });
  return names;
}

Hyperslab Hyperslab::of(const fft::Box& box, int dimensions) {
  Hyperslab slab;
  for (int axis = dimensions - 1; axis >= 0; --axis) {
    slab.start.push_back(box[axis].begin);
    slab.count.push_back(box[axis].size());
  }
  return slab;
}

Hyperslab Hyperslab::of_points(const fft::Box& box, int dimensions, int components) {
  Hyperslab slab = of(box, dimensions);
  if (components == 1) return slab;
  slab.start.push_back(0);
  slab.count.push_back(components);
  return slab;
}

Hyperslab Hyperslab::of_modes(const fft::Box& box, int dimensions, fft::Range components) {
  Hyperslab slab = of(box, dimensions);
  slab.start.insert(slab.start.begin(), components.begin);
  slab.count.insert(slab.count.begin(), components.size());
  return slab;
}

Handle Hyperslab::in_memory() const {
  return Handle(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
}

Handle Hyperslab::in_file(hid_t dataset) const {
  Handle space(H5Dget_space(dataset));
  check(std::ranges::count(count, 0) > 0 ? H5Sselect_none(space)
                                         : H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(),
                                                               nullptr, count.data(), nullptr));
  return space;
}

template <class V>
Handle write_vector(hid_t file, const std::string& name, const std::vector<V>& values) {
  Handle dataset = create_dataset(file, name, native_type<V>(), {values.size()});
  check(H5Dwrite(dataset, native_type<V>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return dataset;
}

std::vector<double> read_vector(hid_t file, const std::string& name) {
  const Handle dataset = open_dataset(file, name);
  const Shape shape = shape_of(dataset);
  if (shape.size() != 1) throw std::runtime_error(name + " is not a list of numbers");
  std::vector<double> values(shape.front());
  check(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  return values;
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

template <class V>
void write_list_attribute(hid_t object, const char* name, const std::vector<V>& values) {
  const hsize_t size = values.size();
  const Handle attribute(H5Acreate2(object, name, native_type<V>(),
                                    Handle(H5Screate_simple(1, &size, nullptr)), H5P_DEFAULT,
                                    H5P_DEFAULT));
  check(H5Awrite(attribute, native_type<V>(), values.data()));
}

template <class V>
std::vector<V> read_list_attribute(hid_t object, const char* name) {
  if (H5Aexists(object, name) == 0) return {};
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  std::vector<V> values(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))));
  check(H5Aread(attribute, native_type<V>(), values.data()));
  return values;
}

void write_words_attribute(hid_t object, const char* name, const std::vector<std::string>& words) {
  std::size_t longest = 1;
  for (const std::string& word : words) longest = std::max(longest, word.size());
  const Handle type = text_type(longest);
  std::string padded;
  for (const std::string& word : words) padded += word + std::string(longest - word.size(), '\0');
  const hsize_t count = words.size();
  const Handle attribute(H5Acreate2(
      object, name, type, Handle(H5Screate_simple(1, &count, nullptr)), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, type, padded.data()));
}

std::vector<double> numbers_in_attribute(hid_t object, const char* name) {
  if (H5Aexists(object, name) <= 0) return {};
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const H5T_class_t kind = H5Tget_class(Handle(H5Aget_type(attribute)));
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || H5Aget_storage_size(attribute) == 0) return {};
  return read_list_attribute<double>(object, name);
}

std::vector<std::string> texts_in_attribute(hid_t object, const char* name) {
  if (H5Aexists(object, name) <= 0) return {};
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  const hssize_t count = H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)));
  std::vector<std::string> texts;
  if (H5Tget_class(type) != H5T_STRING || count <= 0) return texts;
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    check(H5Aread(attribute, type, static_cast<void*>(pointers.data())));
    for (char* const text : pointers) {
      texts.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return texts;
  }
  const std::size_t size = H5Tget_size(type);
  std::string all(count * size, '\0');
  check(H5Aread(attribute, type, all.data()));
  for (std::size_t at = 0; at < all.size(); at += size)
    texts.push_back(all.substr(at, std::min(size, all.find('\0', at) - at)));
  return texts;
}

template void write_list_attribute(hid_t, const char*, const std::vector<double>&);
template void write_list_attribute(hid_t, const char*, const std::vector<std::int64_t>&);
template std::vector<double> read_list_attribute(hid_t, const char*);
template std::vector<std::int64_t> read_list_attribute(hid_t, const char*);
template Handle write_vector(hid_t, const std::string&, const std::vector<double>&);
template Handle write_vector(hid_t, const std::string&, const std::vector<std::int64_t>&);
template void write_attribute(hid_t, const char*, double);
template void write_attribute(hid_t, const char*, std::int64_t);
template void write_attribute(hid_t, const char*, std::uint64_t);
template double read_attribute(hid_t, const char*);
template std::int64_t read_attribute(hid_t, const char*);
template std::uint64_t read_attribute(hid_t, const char*);

}  // namespace whorl::io::hdf5
