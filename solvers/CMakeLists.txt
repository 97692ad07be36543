# The sources that launch kernels, in four groups of about equal weight. Each is compiled as one
# unit, by nvcc if CUDA is on. Every source under src/equations is among them, except for these.
whorl_list_sources(chebyshev_equations src/equations/chebyshev)
set(host_equations
  ${chebyshev_equations}
  src/equations/common/solid.cpp
  src/equations/common/solid_mask.cpp
  src/equations/common/solid_target.cpp
  src/equations/elastic/elastic_media.cpp
  src/equations/flow/forecast.cpp
  src/equations/registry.cpp
  src/equations/scalar/bounds.cpp
  src/equations/scalar/diffusion.cpp
  src/equations/scalar/reaction_scales.cpp
  src/equations/typed/cancellation.cpp
  src/equations/typed/explicit_terms.cpp
  src/equations/typed/extra_terms.cpp
  src/equations/typed/step_rules.cpp
  src/equations/typed/term_audits.cpp
  src/equations/typed/term_means.cpp
  src/equations/typed/typed_terms.cpp)
whorl_list_sources(flow_kernels src/equations/flow EXCEPT ${host_equations})
list(APPEND flow_kernels src/equations/scalar/scalars.cpp)
whorl_list_sources(equation_kernels src/equations EXCEPT ${host_equations} ${flow_kernels})
set(typed_kernels
  src/expression/mode_terms.cpp
  src/expression/multiplier_loop.cpp
  src/expression/program_loop.cpp
  src/propagators/matrix_functions.cpp
  src/propagators/white_noise.cpp)
set(engine_kernels
  src/stepping/error_estimator.cpp
  src/forcing/forced_modes.cpp
  src/stepping/implicit_kernels.cpp
  src/propagators/integrating_factor.cpp
  src/loops/mode_loops.cpp
  src/diagnostics/expression_kernels.cpp
  src/diagnostics/point_sums.cpp
  src/stepping/schemes.cpp
  src/diagnostics/spectra.cpp)

whorl_list_sources(sources src EXCEPT ${flow_kernels} ${equation_kernels} ${typed_kernels}
  ${engine_kernels})
add_library(whorl_solvers STATIC ${sources})
foreach(group flow equation typed engine)
  whorl_kernel_sources(whorl_solvers ${group} ${${group}_kernels})
endforeach()
add_library(Whorl::solvers ALIAS whorl_solvers)
# Highway makes these files include themselves once for each instruction set.
set_source_files_properties(src/expression/arithmetic_chain.cpp src/expression/vector_functions.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Version 9 of fmt gives up constexpr under nvcc, and then does not compile as C++20.
target_compile_definitions(whorl_solvers PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:FMT_USE_CONSTEXPR=1>)
target_link_libraries(whorl_solvers PUBLIC Whorl::fftcore Whorl::options PRIVATE xxHash Eigen3::Eigen
  hwy::hwy SLEEF)
