// ds/dt = diffusivity lap s, for any number of scalars.
#include <fmt/format.h>

#include "equations.hpp"
#include "options/formula.hpp"

namespace whorl::solvers {
namespace {

struct MeanAndVariance {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> s, Values<double> sums) const {
    const Complex<T> mode = s[0];
    const bool is_mean = k.squared() == 0;
    sums[0] += is_mean ? mode.re : 0;
    sums[1] += is_mean ? 0 : norm(mode);
  }
};

void build(const options::Settings& settings, Model& model) {
  const std::vector<std::string> names = settings.names_in("physics.scalars");
  if (names.empty()) {
    settings.fail("physics.scalars",
                  "diffusion needs a scalar, such as 'scalars: {theta: {diffusivity: 0.01}}'");
  }
  for (const std::string& name : names) {
    const std::string key = "physics.scalars." + name;
    if (options::Formula::reserves(name) || name == "from" || name == "velocity") {
      settings.fail(key, fmt::format("'{}' is reserved; give the scalar another name", name));
    }
    const Field scalar = model.add_field(name, 1);
    model.add_rate(scalar, Laplacian{settings.number(key + ".diffusivity")});
    model.add_statistics({name + "_mean", name + "_variance"}, scalar, MeanAndVariance{});
    start_from_formulas(settings, scalar, model);
  }
}

}  // namespace

Equations diffusion() {
  return {"diffusion",
          {{.key = "physics.scalars.*.diffusivity",
            .bounds = options::kNotNegative,
            .required = true,
            .help = "The diffusivity of the scalar of that name."},
           {.key = "initial.*",
            .type = options::Type::formula,
            .help = "The scalar of that name, as a formula in x, y and z."}},
          build};
}

}  // namespace whorl::solvers
