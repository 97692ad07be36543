set(WHORL_MPIEXEC_FLAGS "" CACHE STRING "Further flags for the launcher in tests")
option(WHORL_TEST_THOROUGHLY "Test on every rank count, and in every setting of the GPU's double" OFF)

# More ranks than cores must work, as root too, and without threads that spin.
set(mpi_environment
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_threads_pthreads_yield_strategy=nanosleep
  OMPI_MCA_pml=ob1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
  PRTE_MCA_hwloc_default_binding_policy=none
  MPIR_CVAR_CH4_PROGRESS_THROTTLE=1
  MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=16
  OMP_WAIT_POLICY=passive)
set(launcher ${MPIEXEC_EXECUTABLE} ${WHORL_MPIEXEC_FLAGS} ${MPIEXEC_NUMPROC_FLAG})

# The tests spend their time in the libraries, so their own code is built for a quick build.
add_compile_options($<$<CONFIG:Release>:-O1>)

add_library(whorl_test_main STATIC support/main.cpp)
target_include_directories(whorl_test_main PUBLIC .)
target_link_libraries(whorl_test_main PUBLIC GTest::gtest GTest::gmock Whorl::io)

# `./bootstrap test --quick` leaves out the tests whose names match one of these.
set(slow_tests
  "\\.([2567]|1?[89]|1[0-3])$" # the other rank counts are 1, 3 and 4
  "^gpu\\.(solvers\\.resident\\.1|solvers\\.streamed|traffic)"
  "^app\\.input\\.(initial_from|input_axes|input_formats|input_placement|branches)"
  "^app\\.(planning|run)\\."
  "^app\\.(cli\\.tools|deck\\.origin)"
  "^app\\.restart\\.(changed_inputs|crashes|directory_rule|random_actions|resume)"
  "^io\\.(catalyst|output\\.indexes)"
  "^solvers\\.(control\\.random_decks|equations\\.elastic|equations\\.flow\\.turbulence)"
  "^(catalyst|installed_package|project\\.packages)")
list(JOIN slow_tests | slow_tests)

# `./bootstrap sanitize` runs these.
set(sanitized_tests
  "^((kernels|pipeline|transform|solvers|simulation|decks|checkpoint)\\.[13]|transform\\.4|fuzz_corpus|fuzz_expressions)$")

# Each folder calls this after its last add_test().
function(whorl_finish_tests)
  get_directory_property(tests TESTS)
  foreach(test IN LISTS tests)
    # An mpirun that ends removes its temporary folder, so it must not share one with another.
    set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT
      OMPI_MCA_orte_tmpdir_base=${PROJECT_BINARY_DIR}/tests/launchers/${test})
    if(test MATCHES "${slow_tests}")
      set_property(TEST ${test} APPEND PROPERTY LABELS slow)
    endif()
    if(test MATCHES "${sanitized_tests}")
      set_property(TEST ${test} APPEND PROPERTY LABELS sanitized)
    endif()
  endforeach()
endfunction()

# Builds the GoogleTest programs that run on the CPU.
add_custom_target(unit_tests)

# Runs a GoogleTest program once for each of RANKS.
function(whorl_run_test name program)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "RANKS;ENVIRONMENT")
  foreach(ranks IN LISTS arg_RANKS)
    add_test(NAME ${name}.${ranks} COMMAND ${launcher} ${ranks} $<TARGET_FILE:${program}>)
    set_tests_properties(${name}.${ranks} PROPERTIES
      ENVIRONMENT "${mpi_environment};${arg_ENVIRONMENT}" PROCESSORS ${ranks} TIMEOUT 900)
  endforeach()
endfunction()

# Builds one and runs it. Its objects are a target too, so that they can be linked with the double.
function(whorl_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;RANKS;THOROUGH_RANKS;LINK")
  if(WHORL_TEST_THOROUGHLY)
    list(APPEND arg_RANKS ${arg_THOROUGH_RANKS})
  endif()
  add_library(${name}_cases OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_cases PUBLIC whorl_test_main ${arg_LINK})
  add_executable(${name}_test)
  target_link_libraries(${name}_test PRIVATE ${name}_cases)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(unit_tests ${name}_test)
  whorl_run_test(${name} ${name}_test RANKS ${arg_RANKS})
endfunction()

whorl_add_test(kernels RANKS 1 SOURCES
  fftcore/transpose/codec_test.cpp fftcore/geometry/geometry_test.cpp fftcore/kernels/line_transform_test.cpp
  fftcore/plan/plan_test.cpp fftcore/kernels/row_pairs_test.cpp)
whorl_add_test(pipeline RANKS 1 2 3 4 13 THOROUGH_RANKS 6 SOURCES fftcore/api/pipeline_test.cpp
  fftcore/api/walls_test.cpp fftcore/execution/reduction_test.cpp fftcore/execution/sweeps_test.cpp)
whorl_add_test(transform RANKS 1 2 3 4 5 6 7 13 THOROUGH_RANKS 8 9 10 11 12 LINK FFTW3
  SOURCES fftcore/api/series_test.cpp fftcore/api/transform_test.cpp)
whorl_list_sources(solver_tests solvers)
whorl_add_test(solvers RANKS 1 3 4 THOROUGH_RANKS 2 LINK Whorl::app SOURCES ${solver_tests})
# These tests integrate for many steps, and so run on one rank only. The Reproducibility tests and
# solvers/equations/test_models.py show that the ranks change no bit of their models.
set(long_tests *.LongRun* *.Conserves* *.TendencyEquals* *.RandomShifts* *.EachHasItsOrder* *.ARandomForce*
  *.ConstantPowerInjects* *.OnlyTheBand* Waves.*)
list(JOIN long_tests : long_tests)
if(NOT WHORL_TEST_THOROUGHLY)
  set_property(TEST solvers.3 solvers.4 APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-${long_tests})
endif()
whorl_list_sources(simulation_tests app/simulation)
whorl_add_test(simulation RANKS 1 3 THOROUGH_RANKS 2 4 LINK Whorl::app SOURCES ${simulation_tests})
whorl_add_test(decks RANKS 1 LINK Whorl::app SOURCES
  app/run/deadline_test.cpp app/averages/time_averages_test.cpp io/deck/deck_test.cpp
  io/image/figure_test.cpp io/image/ticks_test.cpp options/definitions_test.cpp options/formula_test.cpp)
whorl_add_test(checkpoint RANKS 1 2 3 4 5 SOURCES io/checkpoint/checkpoint_test.cpp)

# What a build without FFTW has in its place is compiled and linted too.
add_library(without_fftw OBJECT ${PROJECT_SOURCE_DIR}/fftcore/src/kernels/without_fftw.cpp)
target_link_libraries(without_fftw PRIVATE Whorl::fftcore)

# The substitute for MPI is tested alone, since a build that uses it would double the time.
add_executable(serial_mpi_test fftcore/mpi/serial_mpi_test.cpp)
target_link_libraries(serial_mpi_test PRIVATE whorl_serial_mpi GTest::gmock GTest::gtest_main)
set_target_properties(serial_mpi_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME serial_mpi COMMAND serial_mpi_test)

# Optimising instrumented code takes a long time, which pays only for the transforms and their
# direct sums. The long integrations would take many minutes without it, and are left out.
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  # GCC's full register allocator is very slow on the thousands of checks in an unrolled butterfly.
  set(simple_allocator -fira-region=one --param=ira-max-conflict-table-size=1)
  foreach(target whorl_fftcore kernels_cases pipeline_cases transform_cases)
    target_compile_options(${target} PRIVATE -O1 "$<$<CXX_COMPILER_ID:GNU>:${simple_allocator}>")
  endforeach()
  if(NOT WHORL_TEST_THOROUGHLY)
    set_property(TEST solvers.1 APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-${long_tests})
  endif()
endif()

add_subdirectory(cuda_double)
add_subdirectory(gpu)

# Without libFuzzer, a target replays its corpus: the examples, and all that it has ever found.
function(whorl_add_fuzzer target test)
  add_executable(${target} fuzz/${target}.cpp)
  target_link_libraries(${target} PRIVATE Whorl::app)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  if(WHORL_FUZZ)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${target} PRIVATE fuzz/replay.cpp)
  endif()
  file(GLOB corpus CONFIGURE_DEPENDS ${ARGN})
  add_test(NAME ${test} COMMAND ${target} ${corpus})
  set_tests_properties(${test} PROPERTIES TIMEOUT 300)
  add_dependencies(unit_tests ${target})
endfunction()
whorl_add_fuzzer(deck_fuzzer fuzz_corpus fuzz/corpus/* ${PROJECT_SOURCE_DIR}/inputs/*.yaml)
whorl_add_fuzzer(expression_fuzzer fuzz_expressions fuzz/expressions/*)

# The examples are built here too, so that the linters know how to.
add_executable(poisson EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/fftcore/example/poisson.cpp)
target_link_libraries(poisson PRIVATE Whorl::fftcore)
add_executable(decaying_vortex EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/app/example/decaying_vortex.cpp)
target_link_libraries(decaying_vortex PRIVATE Whorl::simulation)
list(JOIN launcher " " launcher_text)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
add_test(NAME installed_package COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR}
  -DSOURCE=${PROJECT_SOURCE_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
  "-DFLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" "-DLAUNCHER=${launcher_text}"
  -P ${CMAKE_CURRENT_SOURCE_DIR}/project/install_test.cmake)
set_tests_properties(installed_package PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 900)

# The program as a user meets it, with h5py and NumPy as independent readers.
find_package(Python REQUIRED COMPONENTS Interpreter)
add_library(faults MODULE support/faults.cpp)
target_compile_options(faults PRIVATE -fno-sanitize=all) # it is loaded into the launcher too
target_link_options(faults PRIVATE -fno-sanitize=all)
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
add_library(cluster_double MODULE support/cluster_double.cpp)
target_compile_options(cluster_double PRIVATE -fno-sanitize=all)
target_link_options(cluster_double PRIVATE -fno-sanitize=all)
target_link_libraries(cluster_double PRIVATE ${CMAKE_DL_LIBS})
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS
  app/test_*.py io/test_*.py project/test_*.py solvers/test_*.py)
list(FILTER scripts EXCLUDE REGEX test_pipelines)
foreach(script IN LISTS scripts)
  # The test of app/run/test_hosts.py is named app.run.hosts.
  cmake_path(RELATIVE_PATH script OUTPUT_VARIABLE name)
  string(REGEX REPLACE "test_(.*)\\.py$" "\\1" name ${name})
  string(REPLACE / . name ${name})
  add_test(NAME ${name} COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
    "${mpi_environment};WHORL=$<TARGET_FILE:whorl>;WHORL_FAULTS=$<TARGET_FILE:faults>;WHORL_HAS_CUDA=${WHORL_HAS_CUDA};WHORL_ON_DOUBLE=$<TARGET_FILE:whorl_on_double>;WHORL_BASELINE=$<TARGET_FILE:whole_array_on_double>;WHORL_LAUNCHER=${launcher_text}")
endforeach()
# The others mostly use one core, and can share the machine. This one races against time limits.
set_tests_properties(app.run.job_control PROPERTIES PROCESSORS 2)
# This one is skipped where namespaces are not allowed.
set_tests_properties(app.run.hosts PROPERTIES PROCESSORS 2 SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")

add_test(NAME postproc COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider
  ${CMAKE_CURRENT_SOURCE_DIR}/postproc)
set_tests_properties(postproc PROPERTIES TIMEOUT 900
  ENVIRONMENT "${mpi_environment};WHORL=$<TARGET_FILE:whorl>")

if(WHORL_PYTHON)
  foreach(part IN ITEMS simulation chebyshev run ranks process fft tutorials)
    add_test(NAME python.${part} COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider
      ${CMAKE_CURRENT_SOURCE_DIR}/python/test_python_${part}.py)
    set_tests_properties(python.${part} PROPERTIES TIMEOUT 900 ENVIRONMENT
      "${mpi_environment};WHORL=$<TARGET_FILE:whorl>;WHORL_LAUNCHER=${launcher_text};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
  endforeach()
endif()

# A test for each adaptor, so that one that was not built shows as skipped. They are long, and
# so start first.
foreach(adaptor catalyst1 catalyst2)
  add_test(NAME ${adaptor} COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider
    ${CMAKE_CURRENT_SOURCE_DIR}/io/catalyst/test_pipelines.py)
  set_tests_properties(${adaptor} PROPERTIES COST 100 TIMEOUT 900
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in" ENVIRONMENT
    "${mpi_environment};WHORL=$<TARGET_FILE:whorl>;WHORL_ADAPTOR=${adaptor};WHORL_LAUNCHER=${launcher_text}")
endforeach()

whorl_finish_tests()

# The adaptor for Catalyst 2 on a stand-in for libcatalyst, so that it is always compiled and linted.
add_library(catalyst_double MODULE
  ${PROJECT_SOURCE_DIR}/io/catalyst/catalyst2.cpp support/catalyst_double.cpp)
target_include_directories(catalyst_double PRIVATE support/declarations)
target_link_libraries(catalyst_double PRIVATE MPI::MPI_CXX)
