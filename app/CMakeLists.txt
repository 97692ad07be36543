add_executable(whorl
  bench.cpp
  cadence.cpp
  check.cpp
  clock.cpp
  command_line.cpp
  compute.cpp
  console.cpp
  earlier_run.cpp
  job.cpp
  list_options.cpp
  machine.cpp
  main.cpp
  option_table.cpp
  outputs.cpp
  plan_cache.cpp
  planner.cpp
  progress.cpp
  run.cpp
  solver_view.cpp
  summary.cpp
  watchdog.cpp)

target_compile_definitions(whorl PRIVATE WHORL_VERSION="${PROJECT_VERSION}")
target_link_libraries(whorl PRIVATE
  Whorl::io Whorl::solvers CLI11::CLI11 nlohmann_json::nlohmann_json)
install(TARGETS whorl)
