# The rival in bench/transforms.py. It is built only on request, and only where FFTW-MPI is found.
whorl_find_plain(FFTW3_MPI fftw3-mpi.h fftw3_mpi fftw3)
if(FFTW3_MPI_FOUND)
  add_executable(fftw_mpi_pair EXCLUDE_FROM_ALL fftw_mpi_pair.cpp)
  target_link_libraries(fftw_mpi_pair PRIVATE FFTW3_MPI MPI::MPI_CXX)
endif()
