#include "solvers/src/equations/chebyshev/chebyshev_forces.hpp"

#include "solvers/src/equations/typed/explicit_terms.hpp"
#include "solvers/src/equations/typed/step_rules.hpp"

namespace whorl::solvers {

void balance_held_mean(const TypedTerms& terms, TermMeans& means, const Model& model) {
  const std::optional<Vector<double>>& held = model.equations.held_mean;
  if (!held) return;
  const Diagnostics& diagnostics = model.diagnostics;
  Expansion work;
  for (int c = 0; c + 1 < model.domain.dimensions(); ++c) {
    means.add_mean(terms.by_component[c],
                   diagnostics.mean_named(std::string("pressure_gradient_") + "xyz"[c]));
    // A constant is in the gradient already when the model derives the work from that. The other
    // terms are physical averages, which come later.
    for (const auto& [product, symbol] : terms.by_component[c]) {
      if (!product.empty()) add_term(work, product, -(*held)[c] * symbol);
    }
  }
  means.add_mean(work, diagnostics.mean_named("pressure_work"));
}

void add_varying_force(const options::Settings& settings, const Field& velocity, Model& model) {
  const std::string key = "physics.forcing";
  const std::size_t count = model.equations.components;
  TypedTerms terms{key, std::vector<Expansion>(count), std::vector<std::string>(count), {}};
  Scope scope(settings, model);
  const expression::Tensor force = scope.read(key);
  scope.guard(key, [&] {
    std::vector<int> components;
    for (int c = 0; c < velocity.components; ++c) {
      terms.by_component[c] = expand(scope.graph, force.entries.at(c).re);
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
