cmake_minimum_required(VERSION 3.21)
project(Whorl VERSION 0.1.0 LANGUAGES C CXX)

option(WHORL_BUILD_TESTS "Build the test suite" OFF)
option(WHORL_BUILD_BENCHMARKS "Build the conventional solver of the benchmarks, which needs FFTW-MPI" OFF)
option(WHORL_CATALYST "Build the in-situ adaptors whose libraries are found" ON)
option(WHORL_CUDA "Build the GPU back end if nvcc is found" ON)
option(WHORL_FFTW "Offer FFTW as a back end, which puts the binaries under the GPL" ON)
option(WHORL_FUZZ "Link the fuzz target with libFuzzer" OFF)
option(WHORL_MPI "Use MPI and parallel HDF5; without them, Whorl runs on one rank" ON)
option(WHORL_PYTHON "Build the Python module, which needs nanobind" OFF)
option(WHORL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(NOT (WHORL_MPI AND WHORL_FFTW) AND (WHORL_BUILD_TESTS OR WHORL_BUILD_BENCHMARKS))
  message(FATAL_ERROR
    "The tests and the benchmarks need MPI and FFTW. Turn them off, or WHORL_MPI and WHORL_FFTW on.")
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of the compiler's time goes into headers, so it gets several sources at once.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "Compile sources in groups")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24 CACHE STRING "Sources in a group")
# A static library need not wait for those that it links.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
# The program and the Python module link the same objects, and so compute the same bits.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(CompilerFlags)
include(Dependencies)
include(Cuda)
include(Sources)
include(Embed)

# An include names a header by its path in the repository.
include_directories(${PROJECT_SOURCE_DIR})

# Each folder is one library.
add_subdirectory(options)
add_subdirectory(fftcore)
add_subdirectory(solvers)
add_subdirectory(io)
add_subdirectory(app)
if(WHORL_PYTHON)
  add_subdirectory(python)
endif()

include(Packaging)

add_subdirectory(bench)

if(WHORL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
