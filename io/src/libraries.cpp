#include "io/libraries.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <cstdlib>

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

}  // namespace whorl::io
