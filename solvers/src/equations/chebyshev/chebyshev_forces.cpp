#include "solvers/src/equations/chebyshev/chebyshev_forces.hpp"

#include "solvers/src/equations/typed/explicit_terms.hpp"
#include "solvers/src/equations/typed/extra_terms.hpp"
#include "solvers/src/equations/typed/step_rules.hpp"

namespace whorl::solvers {

void add_varying_force(const options::Settings& settings, const Field& velocity, Model& model) {
  const std::string key = "physics.forcing";
  const std::size_t count = model.equations.components;
  TypedTerms terms{key, std::vector<Expansion>(count), std::vector<std::string>(count), {}};
  Scope scope(settings, model);
  const expression::Tensor force = scope.read(key);
  scope.guard(key, [&] {
    std::vector<int> components;
    for (int c = 0; c < velocity.components; ++c) {
      terms.by_component[c] = scope.expansion_of(force.entries.at(c).re);
      terms.keys[c] = key;
      components.push_back(c);
    }
    add_step_rules(terms, scope.graph, model);
    add_explicit_terms(terms.by_component, key, scope, model);
    TermMeans means(scope.walls, model);
    const MeanId injection = model.diagnostics.mean_named("injection");
    means.add_work(terms.by_component, components, injection, injection);
    balance_held_mean(terms, means, model);
    means.finish(key);
  });
  model.equations.has_source = true;
}

}  // namespace whorl::solvers
