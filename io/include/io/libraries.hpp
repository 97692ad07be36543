// Process-wide settings for the libraries that write files.
#pragma once

#include <string>

namespace whorl::io {

/// Call once, before MPI_Init and before any other function of this library.
void configure_libraries();

std::string hdf5_version();

}  // namespace whorl::io
