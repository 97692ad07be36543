#include "solvers/src/runtime/parities.hpp"

#include <fmt/format.h>

#include "solvers/src/runtime/terms.hpp"

namespace whorl::solvers {
namespace {

bool nearly_equal(double a, double b) {
  return std::abs(a - b) <= 1e-9 * (std::abs(a) + std::abs(b));
}

/// What a loop over modes does to one of its inputs on the way to one of its outputs.
struct Response {
  int input;
  int output;
  Parity change{};                       ///< by which it multiplies the parity
  std::array<bool, 3> differentiates{};  ///< across the walls of each axis
};

/// Returns the outputs of a loop for a one in a single input.
std::vector<Complex<double>> respond(const ModeLoop& loop, int input, int inputs, int outputs,
                                     const std::array<double, 3>& k) {
  std::vector<fft::Pack<double>> in(inputs);
  std::vector<fft::Pack<double>> out(outputs);
  in[input].re[0] = 1;
  const exec::SingleMode mode({k[0], k[1], k[2]});
  loop.in<double>()(mode.block(), {in.data(), 1}, {out.data(), 1});
  std::vector<Complex<double>> values(outputs);
  for (int n = 0; n < outputs; ++n) values[n] = {out[n].re[0], out[n].im[0]};
  return values;
}

/// Lists the pairs of an input and an output that a linear loop connects.
std::vector<Response> responses_of(const ModeLoop& loop, int inputs, int outputs,
                                   const std::string& name, const Domain& domain) {
  const auto equal = [](Complex<double> a, Complex<double> b) {
    return nearly_equal(a.re, b.re) && nearly_equal(a.im, b.im);
  };
  // This wavevector is below any filter's cutoff, and along no special direction.
  std::array<double, 3> k{};
  for (int axis = 0; axis < domain.dimensions(); ++axis)
    k[axis] = (0.23 + 0.04 * axis) * domain.wavenumber(axis, 1);
  std::vector<Response> responses;
  for (int input = 0; input < inputs; ++input) {
    const auto with_factor = [&](int axis, double factor) {
      std::array<double, 3> other = k;
      other[axis] *= factor;
      return respond(loop, input, inputs, outputs, other);
    };
    const std::vector<Complex<double>> plain = with_factor(0, 1);
    for (int output = 0; output < outputs; ++output) {
      if (plain[output].re == 0 && plain[output].im == 0) continue;
      Response response{input, output};
      for (int axis = 0; axis < 3; ++axis) {
        if (!domain.grid.has_walls(axis)) continue;
        response.differentiates[axis] = !equal(with_factor(axis, 1.5)[output], plain[output]);
        const Complex<double> mirrored = with_factor(axis, -1)[output];
        if (equal(mirrored, plain[output])) continue;
        if (!equal(mirrored, -plain[output]))
          throw std::invalid_argument(
              fmt::format("{} has no mirror symmetry along {}", name, "xyz"[axis]));
        response.change = response.change * Parity::odd_along(axis);
      }
      responses.push_back(response);
    }
  }
  return responses;
}

void agree_on(std::optional<Parity>& known, Parity found, const std::string& name) {
  if (known.value_or(found) != found)
    throw std::invalid_argument(name + " mixes sines with cosines between the walls");
  known = found;
}

std::vector<Response> responses_of(const NonlinearTerm& term, const Domain& domain) {
  if (!term.add_tendency || !term.parities.empty()) return {};
  return responses_of(*term.add_tendency, term.products, term.field.components,
                      "a term of " + term.field.name, domain);
}

/// Returns the products of some terms for arbitrary inputs or, if the inputs are given signs, for
/// their mirror image.
std::vector<double> try_products(const Model& model, std::span<const NonlinearTerm> terms,
                                 std::span<const double> signs) {
  constexpr Index kRows = fft::PointTile<double>::kRows;
  std::vector<double> inputs;
  for (Index n = 0; n < std::ssize(signs); ++n)
    inputs.insert(inputs.end(), kRows,
                  signs[n] * (1 + std::sin(static_cast<double>(n * n + 1)) / 2));
  const std::vector<double> media(kRows * model.equations.media.size(), 0.6);
  std::vector<double> products(kRows * count_products(terms));
  PointContext context{.means = Means(model.diagnostics.mean_names.size())};
  for (const std::string& name : model.diagnostics.mean_names)
    context.means.set(model.diagnostics.mean_named(name), 0.7);
  const std::array<Index, 1> x{};
  const fft::PointTile<double> tile{0, inputs.data(), products.data(), kRows, x, {0, 1}, 0};
  const PointBlock<double> block{kRows, {inputs.data(), kRows}, {products.data(), kRows}, 0, {1},
                                 &tile};
  compute_products<double>(terms, {block, {media.data(), kRows}, context});
  std::vector<double> first_points;
  for (Index at = 0; at < std::ssize(products); at += kRows) first_points.push_back(products[at]);
  return first_points;
}

/// Requires each product that is differentiated across a wall to have the parity that it needs.
void require_symmetric_fluxes(const Model& model, int axis, int side) {
  const Equations& equations = model.equations;
  const std::vector<Parity> inputs = equations.input_transform_pairs.empty()
                                         ? input_parities(equations.inputs, model.domain)
                                         : equations.input_transform_pairs.back().input_parities;
  const std::vector<Parity> needed = product_parities(equations.nonlinear_terms, model.domain);
  std::vector<double> signs(inputs.size(), 1);
  const std::vector<double> plain = try_products(model, equations.nonlinear_terms, signs);
  for (std::size_t n = 0; n < inputs.size(); ++n) signs[n] = inputs[n].is_odd(axis, side) ? -1 : 1;
  const std::vector<double> mirrored = try_products(model, equations.nonlinear_terms, signs);
  int first = 0;
  for (const NonlinearTerm& term : equations.nonlinear_terms) {
    for (const Response& response : responses_of(term, model.domain)) {
      const int n = first + response.input;
      if (!response.differentiates[axis] ||
          nearly_equal(mirrored[n], needed[n].is_odd(axis, side) ? -plain[n] : plain[n]))
        continue;
      throw std::invalid_argument(fmt::format(
          "a flux of {} lacks the symmetry that its conditions need at the {} wall along {}",
          term.field.name, side == 0 ? "lower" : "upper", "xyz"[axis]));
    }
    first += term.products;
  }
}

void require_parity_kept(const ModeLoop& loop, const Field& source, const Field& target,
                         const Domain& domain) {
  const std::string name = fmt::format("the effect of {} on {}", source.name, target.name);
  for (const Response& response :
       responses_of(loop, source.components, target.components, name, domain)) {
    std::optional<Parity> parity = target.parity(response.output);
    agree_on(parity, source.parity(response.input) * response.change, name);
  }
}

}  // namespace

std::vector<Parity> input_parities(std::span<const Observable> inputs, const Domain& domain) {
  std::vector<Parity> all;
  for (const Observable& input : domain.grid.has_walls() ? inputs : inputs.first(0)) {
    if (domain.grid.has_chebyshev()) {
      all.resize(all.size() + input.transforms);
      continue;
    }
    all.insert(all.end(), input.parities.begin(), input.parities.end());
    if (!input.parities.empty()) continue;
    std::vector<std::optional<Parity>> found(input.transforms);
    for (const Response& response :
         responses_of(input.compute, input.source.components, input.transforms, input.name, domain))
      agree_on(found[response.output], input.source.parity(response.input) * response.change,
               input.name);
    for (const std::optional<Parity>& parity : found) all.push_back(parity.value_or(Parity{}));
  }
  return all;
}

std::vector<Parity> product_parities(std::span<const NonlinearTerm> terms, const Domain& domain) {
  if (domain.grid.has_chebyshev()) return std::vector<Parity>(count_products(terms));
  std::vector<Parity> all;
  for (const NonlinearTerm& term : domain.grid.has_walls() ? terms : terms.first(0)) {
    all.insert(all.end(), term.parities.begin(), term.parities.end());
    if (!term.parities.empty()) continue;
    std::vector<std::optional<Parity>> found(term.products);
    for (const Response& response : responses_of(term, domain)) {
      agree_on(found[response.input], term.field.parity(response.output) * response.change,
               "a term of " + term.field.name);
    }
    for (const std::optional<Parity>& parity : found)
      all.push_back(parity.value_or(term.field.parity()));
  }
  return all;
}

void require_parities(const Model& model) {
  if (!model.domain.grid.has_walls() || model.domain.grid.has_chebyshev()) return;
  for (const Coupling& coupling : model.equations.couplings)
    require_parity_kept(coupling.loop, coupling.source, coupling.target, model.domain);
  for (const auto& [field, loop] : model.equations.constraints)
    require_parity_kept(loop, field, field, model.domain);
  for (int axis = 0; axis < 3; ++axis) {
    for (int side = 0; side < 2 && model.domain.grid.has_walls(axis); ++side)
      require_symmetric_fluxes(model, axis, side);
  }
}

}  // namespace whorl::solvers
