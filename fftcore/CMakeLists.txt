add_library(whorl_fftcore STATIC
  src/buffer.cpp
  src/column_worker.cpp
  src/communicator.cpp
  src/fftw_line.cpp
  src/geometry.cpp
  src/line_transform.cpp
  src/mode_array.cpp
  src/native_line.cpp
  src/native_plan.cpp
  src/pipeline.cpp
  src/plane_worker.cpp
  src/row_pairs.cpp
  src/row_stage.cpp
  src/simd.cpp
  src/transpose.cpp
  src/transpose_layout.cpp)
add_library(Whorl::fftcore ALIAS whorl_fftcore)

target_include_directories(whorl_fftcore PUBLIC include PRIVATE src)
target_link_libraries(whorl_fftcore PUBLIC MPI::MPI_CXX PRIVATE OpenMP::OpenMP_CXX hwy::hwy FFTW3)
