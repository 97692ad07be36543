#include "solvers/src/stepping/integrator.hpp"

#include "solvers/src/stepping/imex_integrator.hpp"
#include "solvers/src/stepping/implicit_integrator.hpp"
#include "solvers/src/stepping/linear_integrator.hpp"
#include "solvers/src/stepping/runge_kutta_integrator.hpp"

namespace whorl::solvers {

IntegratorTraits IntegratorTraits::of(const Model& model) {
  if (model.equations.is_linear()) return {};
  if (model.time_scheme.is_imex()) return ImexIntegrator<double>::traits(model);
  if (model.time_scheme.is_implicit()) return ImplicitIntegrator<double>::traits(model);
  return RungeKuttaIntegrator<double>::traits(model);
}

template <Real T>
std::unique_ptr<Integrator<T>> make_integrator(const StepResources<T>& resources) {
  const Model& model = resources.workspace.model;
  if (model.equations.is_linear()) return std::make_unique<LinearIntegrator<T>>(resources);
  if (model.time_scheme.is_imex()) return std::make_unique<ImexIntegrator<T>>(resources);
  if (model.time_scheme.is_implicit()) return std::make_unique<ImplicitIntegrator<T>>(resources);
  return std::make_unique<RungeKuttaIntegrator<T>>(resources);
}

template std::unique_ptr<Integrator<float>> make_integrator(const StepResources<float>&);
template std::unique_ptr<Integrator<double>> make_integrator(const StepResources<double>&);

}  // namespace whorl::solvers
