add_library(whorl_solvers STATIC
  src/catalogue.cpp
  src/diffusion.cpp
  src/initial_state.cpp
  src/model.cpp
  src/navier_stokes.cpp
  src/solver.cpp
  src/stepper.cpp)
add_library(Whorl::solvers ALIAS whorl_solvers)

target_include_directories(whorl_solvers PUBLIC include)
target_link_libraries(whorl_solvers PUBLIC Whorl::fftcore Whorl::options)
