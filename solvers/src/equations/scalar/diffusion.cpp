// Reaction and diffusion of any number of scalars s, with no flow:
//
//     ds/dt = div(diffusivity (grad s + mean_gradient)) + reaction
#include "solvers/src/equations/scalar/scalars.hpp"

namespace whorl::solvers {
namespace {

void build_diffusion(options::Settings& settings, Model& model) {
  check_diffusion_keys(settings);
  add_scalars(settings, std::nullopt, model);
}

Products products_in_diffusion(const options::Settings& settings) {
  Products products = Products::none;
  for (const std::string& name : settings.names_in("physics.scalars")) {
    const std::string key = "physics.scalars." + name;
    if (!uniform_value(settings, key + ".diffusivity") || settings.has(key + ".mean_gradient") ||
        has_contradicting_walls(settings, name))
      return Products::with_media;
    if (settings.has(key + ".reaction")) products = Products::of_fields;
  }
  return products;
}

}  // namespace

void check_diffusion_keys(const options::Settings& settings) {
  if (settings.names_in("physics.scalars").empty()) {
    settings.fail("physics.scalars",
                  "diffusion needs a scalar, such as 'scalars: {theta: {diffusivity: 0.01}}'");
  }
  if (settings.enabled("physics.solid")) {
    settings.fail(
        "physics.solid",
        "'physics.solid' needs a flow; in the diffusion model, give a solid a diffusivity "
        "of zero, as in diffusivity: \"x^2 + y^2 < 1 ? 0 : 0.01\"");
  }
}

ModelDefinition diffusion() {
  options::OptionTable table = scalar_options(false);
  append(table, solid_options());  // so that build_diffusion() can name the remedy
  return {"diffusion", table, build_diffusion, products_in_diffusion};
}

}  // namespace whorl::solvers
