#include "shared_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

namespace whorl::io {

using hdf5::check;
using hdf5::Handle;

Hyperslab Hyperslab::of(const Box& box, int dimensions) {
  Hyperslab slab;
  for (int axis = 0; axis < dimensions; ++axis) slab.prepend(box[axis].begin, box[axis].size());
  return slab;
}

Hyperslab& Hyperslab::prepend(hsize_t first, hsize_t size) {
  start.insert(start.begin(), first);
  count.insert(count.begin(), size);
  return *this;
}

Hyperslab& Hyperslab::append(hsize_t first, hsize_t size) {
  start.push_back(first);
  count.push_back(size);
  return *this;
}

struct SharedFile::Transfer {
  Handle dataset;
  Handle type;
  Handle in_memory;
  Handle in_file;
  Handle properties;
  bool single_precision = false;
};

SharedFile::SharedFile(const fft::Communicator& communicator, const Path& path, bool writable)
    : communicator_(communicator), writable_(writable) {
  communicator.together([&] {
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    if (communicator.size() > 1)
      check(H5Pset_fapl_mpio(access, communicator.handle(), MPI_INFO_NULL));
    file_ = Handle(H5Fopen(path.c_str(), writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access));
  });
}

SharedFile::Transfer SharedFile::prepare(const std::string& dataset, const Hyperslab& slab) const {
  Transfer transfer;
  communicator_.together([&] {
    transfer.dataset = hdf5::open_dataset(file_, dataset);
    const bool complex = H5Tget_class(Handle(H5Dget_type(transfer.dataset))) == H5T_COMPOUND;
    // Memory must have the file's precision: a conversion would turn collective I/O off.
    transfer.single_precision = hdf5::element_size(transfer.dataset) == (complex ? 8 : 4);
    transfer.type = (complex ? hdf5::complex_type : hdf5::real_type)(transfer.single_precision);
    transfer.in_memory =
        Handle(H5Screate_simple(static_cast<int>(slab.count.size()), slab.count.data(), nullptr));
    transfer.in_file = Handle(H5Dget_space(transfer.dataset));
    if (std::ranges::count(slab.count, 0) > 0) {
      check(H5Sselect_none(transfer.in_file));
    } else {
      check(H5Sselect_hyperslab(transfer.in_file, H5S_SELECT_SET, slab.start.data(), nullptr,
                                slab.count.data(), nullptr));
    }
    transfer.properties = Handle(H5Pcreate(H5P_DATASET_XFER));
    if (communicator_.size() > 1)
      check(H5Pset_dxpl_mpio(transfer.properties, H5FD_MPIO_COLLECTIVE));
  });
  return transfer;
}

void SharedFile::write(const std::string& dataset, const Hyperslab& slab,
                       std::span<const double> values) {
  const Transfer t = prepare(dataset, slab);
  if (t.single_precision) narrow_.assign(values.begin(), values.end());
  const void* data = t.single_precision ? static_cast<const void*>(narrow_.data()) : values.data();
  communicator_.together(
      [&] { check(H5Dwrite(t.dataset, t.type, t.in_memory, t.in_file, t.properties, data)); });
}

void SharedFile::read(const std::string& dataset, const Hyperslab& slab, std::span<double> values) {
  const Transfer t = prepare(dataset, slab);
  narrow_.resize(t.single_precision ? values.size() : 0);
  void* data = t.single_precision ? static_cast<void*>(narrow_.data()) : values.data();
  communicator_.together(
      [&] { check(H5Dread(t.dataset, t.type, t.in_memory, t.in_file, t.properties, data)); });
  std::ranges::copy(narrow_, values.begin());
}

void SharedFile::close() {
  // The root's own sync does not reach what other nodes have cached.
  if (writable_) communicator_.together([&] { check(H5Fflush(file_, H5F_SCOPE_LOCAL)); });
  communicator_.together([&] { file_.close(); });
}

void write_shared_file(const fft::Communicator& communicator, const Path& path,
                       const std::function<void(hid_t)>& lay_out,
                       const std::function<void(SharedFile&)>& fill,
                       const std::function<void(hid_t)>& finish) {
  const Path partial = partial_path(path);
  const auto edit = [](Handle file, const std::function<void(hid_t)>& change) {
    change(file);
    file.close();
  };
  // The message below names the file, so of a system error only the cause is wanted.
  const auto on_root = [&](const auto& work) {
    communicator.on_root([&] {
      try {
        work();
      } catch (const std::system_error& error) {
        throw std::runtime_error(error.code().message());
      }
    });
  };
  communicator.on_root([&] { make_directories(path.parent_path()); });
  try {
    on_root([&] {
      edit(hdf5::create_file(partial), lay_out);
      reserve_blocks(partial);
    });
    SharedFile file(communicator, partial, true);
    fill(file);
    file.close();
    on_root([&] {
      if (finish) edit(hdf5::open_file(partial, true), finish);
      publish(path);
    });
  } catch (const fft::CollectiveError& error) {
    std::error_code ignored;
    if (communicator.is_root()) remove(partial, ignored);
    throw fft::CollectiveError(fmt::format("cannot write {}: {}", path.string(), error.what()));
  }
}

}  // namespace whorl::io
