add_subdirectory(serial_mpi)

set(kernel_sources src/gpu/exchange/block_copies.cpp src/gpu/sweeps/axis_ffts.cpp
  src/gpu/sweeps/device_modes.cpp src/gpu/sweeps/layers.cpp src/gpu/sweeps/reordering.cpp src/execution/block_interpolator.cpp
  src/execution/block_operations.cpp src/execution/phase_factors.cpp src/execution/reproducible_reduction.cpp)
whorl_list_sources(sources src EXCEPT ${kernel_sources}
  src/gpu/runtime/cufft.cpp src/gpu/runtime/runtime.cpp src/gpu/runtime/without_cuda.cpp
  src/kernels/fftw_line.cpp src/kernels/without_fftw.cpp)
add_library(whorl_fftcore STATIC ${sources})
whorl_kernel_sources(whorl_fftcore layout ${kernel_sources})
add_library(Whorl::fftcore ALIAS whorl_fftcore)
set_target_properties(whorl_fftcore PROPERTIES EXPORT_NAME fftcore)

# Highway makes each of these files include itself once for each instruction set.
set_source_files_properties(src/transpose/codec.cpp src/api/dense_lines.cpp src/kernels/native_line.cpp src/kernels/row_pairs.cpp src/simd/simd.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# include/whorl is the public interface, and is installed.
target_include_directories(whorl_fftcore
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(whorl_fftcore PUBLIC cxx_std_20)
target_link_libraries(whorl_fftcore PUBLIC MPI::MPI_CXX PRIVATE OpenMP::OpenMP_CXX hwy::hwy)

if(WHORL_FFTW)
  target_sources(whorl_fftcore PRIVATE src/kernels/fftw_line.cpp)
  target_include_directories(whorl_fftcore PRIVATE ${FFTW3_INCLUDE_DIR})
  # FFTW is linked by path, so that the installed package needs no imported target for it.
  target_link_libraries(whorl_fftcore PRIVATE ${fftw3_LIBRARY} ${fftw3f_LIBRARY})
else()
  target_sources(whorl_fftcore PRIVATE src/kernels/without_fftw.cpp)
endif()

set_source_files_properties(src/gpu/runtime/cufft.cpp src/gpu/runtime/runtime.cpp src/gpu/runtime/without_cuda.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ${WHORL_LINKS})
if(WHORL_HAS_CUDA)
  target_sources(whorl_fftcore PRIVATE src/gpu/runtime/cufft.cpp src/gpu/runtime/runtime.cpp)
  cmake_path(GET CUDA_cufft_LIBRARY PARENT_PATH cufft_directory)
  set_source_files_properties(src/gpu/runtime/cufft.cpp PROPERTIES
    COMPILE_DEFINITIONS WHORL_CUFFT_DIRECTORY="${cufft_directory}")
  target_include_directories(whorl_fftcore SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(whorl_fftcore PRIVATE ${CUDA_cudart_static_LIBRARY} ${CMAKE_DL_LIBS} rt pthread)
else()
  target_sources(whorl_fftcore PRIVATE src/gpu/runtime/without_cuda.cpp)
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Whorl)
install(TARGETS whorl_fftcore EXPORT WhorlTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/whorl TYPE INCLUDE)
install(EXPORT WhorlTargets NAMESPACE Whorl:: DESTINATION ${package_dir})
configure_file(${PROJECT_SOURCE_DIR}/cmake/WhorlConfig.cmake.in WhorlConfig.cmake @ONLY)
write_basic_package_version_file(WhorlConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/WhorlConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/WhorlConfigVersion.cmake DESTINATION ${package_dir})
