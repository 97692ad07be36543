add_executable(fftw_mpi_pair EXCLUDE_FROM_ALL fftw_mpi_pair.cpp)
target_link_libraries(fftw_mpi_pair PRIVATE FFTW3_MPI MPI::MPI_CXX)
