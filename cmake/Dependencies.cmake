# Finds every library before it complains, so that one message names all that are missing.
# Their Debian packages go to missing-packages.txt, which ./bootstrap reads.

set(missing_names "")
set(missing_packages "")

macro(whorl_need found name)
  if(NOT ${found})
    list(APPEND missing_names "${name}")
    list(APPEND missing_packages ${ARGN})
  endif()
endmacro()

# For libraries that many systems ship without a CMake package.
function(whorl_find_plain target header)
  find_path(${target}_INCLUDE_DIR ${header} HINTS ENV CPATH)
  set(libraries "")
  foreach(name IN LISTS ARGN)
    find_library(${name}_LIBRARY ${name} HINTS ENV LIBRARY_PATH)
    if(NOT ${name}_LIBRARY)
      return()
    endif()
    list(APPEND libraries ${${name}_LIBRARY})
  endforeach()
  if(${target}_INCLUDE_DIR)
    add_library(${target} INTERFACE IMPORTED)
    target_include_directories(${target} INTERFACE ${${target}_INCLUDE_DIR})
    target_link_libraries(${target} INTERFACE ${libraries})
    set(${target}_FOUND TRUE PARENT_SCOPE)
  endif()
endfunction()

if(WHORL_MPI)
  # FindMPI aborts on an mpicc without headers, which is what installing ParaView leaves.
  file(WRITE ${PROJECT_BINARY_DIR}/missing-packages.txt libopenmpi-dev)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS C CXX)
  file(REMOVE ${PROJECT_BINARY_DIR}/missing-packages.txt)
  whorl_need(MPI_CXX_FOUND "MPI" libopenmpi-dev openmpi-bin)

  set(HDF5_PREFER_PARALLEL ON)
  find_package(HDF5 1.10 QUIET COMPONENTS C HL)
  # FindHDF5 takes a parallel HDF5 2 for a serial one, so the library's own header is asked.
  if(HDF5_FOUND AND NOT HDF5_IS_PARALLEL)
    find_file(hdf5_configuration H5pubconf.h PATHS ${HDF5_INCLUDE_DIRS} ${HDF5_C_INCLUDE_DIRS}
      ${HDF5_INCLUDE_DIR} NO_DEFAULT_PATH NO_CACHE)
    if(hdf5_configuration)
      file(STRINGS ${hdf5_configuration} hdf5_parallel REGEX "^#define +H5_HAVE_PARALLEL( |$)")
    endif()
    if(NOT hdf5_parallel)
      set(HDF5_FOUND FALSE)
    endif()
  endif()
  whorl_need(HDF5_FOUND "parallel HDF5 1.10 or later" libhdf5-openmpi-dev)
else()
  add_compile_definitions(WHORL_WITHOUT_MPI)
  find_package(HDF5 1.10 QUIET COMPONENTS C HL)
  if(HDF5_IS_PARALLEL)
    set(HDF5_FOUND FALSE)
  endif()
  whorl_need(HDF5_FOUND "serial HDF5 1.10 or later" libhdf5-dev)
endif()

find_package(OpenMP QUIET COMPONENTS CXX)
whorl_need(OpenMP_CXX_FOUND "OpenMP" libomp-dev)

if(WHORL_FFTW)
  whorl_find_plain(FFTW3 fftw3.h fftw3 fftw3f)
  whorl_need(FFTW3_FOUND "FFTW3 in double and single precision (or -DWHORL_FFTW=OFF)" libfftw3-dev)
endif()

find_package(hwy 1.0 QUIET)
whorl_need(hwy_FOUND "Highway 1.0 or later" libhwy-dev)

whorl_find_plain(SLEEF sleef.h sleef)
whorl_need(SLEEF_FOUND "SLEEF 3.5 or later" libsleef-dev)

find_package(fmt 8 QUIET)
whorl_need(fmt_FOUND "fmt 8 or later" libfmt-dev)

find_package(yaml-cpp QUIET)
whorl_need(yaml-cpp_FOUND "yaml-cpp" libyaml-cpp-dev)
if(TARGET yaml-cpp AND NOT TARGET yaml-cpp::yaml-cpp) # before 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

find_package(CLI11 2 QUIET)
whorl_need(CLI11_FOUND "CLI11 2" libcli11-dev)

find_package(nlohmann_json 3 QUIET)
whorl_need(nlohmann_json_FOUND "nlohmann-json" nlohmann-json3-dev)

find_package(PNG 1.6 QUIET)
whorl_need(PNG_FOUND "libpng 1.6" libpng-dev)

find_package(Eigen3 NO_MODULE QUIET)
whorl_need(Eigen3_FOUND "Eigen 3.3 or later" libeigen3-dev)

whorl_find_plain(xxHash xxhash.h)
whorl_need(xxHash_FOUND "xxHash 0.8 or later" libxxhash-dev)

# glibc has iconv. Where GNU libiconv is installed too, as by conda or Spack, its header may come
# first and then needs its library. FindIconv would miss that, since it tries glibc's header.
find_library(iconv_LIBRARY iconv HINTS ENV LIBRARY_PATH)

find_package(Freetype QUIET)
whorl_need(Freetype_FOUND "FreeType" libfreetype-dev)

# The program embeds this font. The folders are those of Debian, Fedora, Arch, SUSE, conda and Matplotlib.
set(font_prefixes $ENV{CMAKE_PREFIX_PATH} $ENV{CONDA_PREFIX} $ENV{VIRTUAL_ENV})
string(REPLACE ":" ";" font_prefixes "${font_prefixes}")
set(font_folders "")
foreach(prefix IN LISTS CMAKE_PREFIX_PATH font_prefixes CMAKE_SYSTEM_PREFIX_PATH)
  file(GLOB matplotlib ${prefix}/lib/python3*/site-packages/matplotlib/mpl-data/fonts/ttf)
  list(APPEND font_folders ${prefix}/share/fonts ${prefix}/fonts ${matplotlib})
endforeach()
find_file(WHORL_FONT DejaVuSans.ttf PATHS ${font_folders}
  PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu TTF truetype
  DOC "The TrueType or OpenType font of the text in pictures")
if(WHORL_FONT AND (NOT EXISTS "${WHORL_FONT}" OR IS_DIRECTORY "${WHORL_FONT}"))
  message(FATAL_ERROR "WHORL_FONT is ${WHORL_FONT}, which is not a file.")
endif()
whorl_need(WHORL_FONT "the font DejaVuSans.ttf, whose path -DWHORL_FONT= can give" fonts-dejavu-core)

if(WHORL_BUILD_TESTS)
  find_package(GTest QUIET)
  whorl_need(GTest_FOUND "GoogleTest" libgtest-dev)
endif()

if(WHORL_BUILD_BENCHMARKS)
  whorl_find_plain(FFTW3_MPI fftw3-mpi.h fftw3_mpi fftw3)
  whorl_need(FFTW3_MPI_FOUND "FFTW-MPI" libfftw3-mpi-dev)
endif()

list(JOIN missing_packages " " packages)
file(WRITE ${PROJECT_BINARY_DIR}/missing-packages.txt "${packages}")
if(missing_names)
  list(JOIN missing_names "\n  " names)
  message(FATAL_ERROR "Whorl needs these libraries, and did not find them:\n  ${names}\n"
                      "Load their modules, add their prefixes to CMAKE_PREFIX_PATH, "
                      "or on Debian and Ubuntu:\n  apt-get install ${packages}\n")
endif()
