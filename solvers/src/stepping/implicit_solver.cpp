#include "solvers/src/stepping/implicit_solver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/loops/mode_loops.hpp"
#include "solvers/src/model/errors.hpp"
#include "solvers/src/model/staggered_grid.hpp"
#include "solvers/src/propagators/integrating_factor.hpp"
#include "solvers/src/stepping/implicit_kernels.hpp"

namespace whorl::solvers {
namespace {

TermSet stiff_terms_and(const Model& model, std::span<const NonlinearTerm> further_terms) {
  std::vector<NonlinearTerm> terms;
  for (const NonlinearTerm& term : model.equations.nonlinear_terms) {
    if (term.stiff_in) terms.push_back(term);
  }
  terms.insert(terms.end(), further_terms.begin(), further_terms.end());
  TermSet set = TermSet::of(model, terms);
  set.input_transform_pairs = {};  // Only typed terms need them, and those are explicit.
  return set;
}

}  // namespace

StepFailed::StepFailed(Index iterations, double residual)
    : std::runtime_error(
          std::isfinite(residual)
              ? fmt::format(
                    "the implicit solve did not converge: {} iterations left {:.1e} of the "
                    "residual; raise time.max_iterations or time.tolerance, or shorten the step",
                    iterations, residual)
              : "the implicit solve met values that are not finite; shorten the step") {}

template <Real T>
ImplicitSolver<T>::ImplicitSolver(Workspace<T>& workspace, const ImplicitVectors<T>& vectors)
    : workspace_(workspace),
      model_(workspace.model),
      vectors_(vectors),
      pore_mask_(workspace, vectors),
      stiff_(workspace, stiff_terms_and(model_, {})),
      stiff_and_masks_(workspace, stiff_terms_and(model_, pore_mask_.evaluator().terms())),
      rho_(workspace, inner_products(model_.equations.components, kResidual, kWork)),
      pap_(workspace, inner_products(model_.equations.components, kDirection, kWork)) {}

template <Real T>
Index ImplicitSolver<T>::solve(double h) {
  h_ = h;
  const int components = model_.equations.components;
  const double tolerance = model_.time_scheme.tolerance;
  // Only explicit terms can make the right side differ from the state in the solid.
  const bool has_explicit_terms = stiff_.terms().size() < model_.equations.nonlinear_terms.size();
  if (!pore_mask_.empty() && has_explicit_terms) pore_mask_.solve_in_solid();

  const ByComponent first_rho = first_residual();
  const ByComponent negligible = negligible_rho(first_rho);
  ByComponent rho = first_rho;
  ByComponent beta(components);
  std::vector<bool> solved(components);
  for (Index iterations = 0;; ++iterations) {
    double worst = 0;
    for (int c = 0; c < components; ++c) {
      if (!std::isfinite(rho[c])) throw StepFailed(iterations, rho[c]);
      const double relative_residual =
          std::abs(rho[c]) < negligible[c] ? 0 : std::sqrt(std::abs(rho[c] / first_rho[c]));
      solved[c] = relative_residual <= tolerance;
      worst = std::max(worst, relative_residual);
    }
    if (worst <= tolerance) return iterations;
    if (iterations == model_.time_scheme.most_iterations) throw StepFailed(iterations, worst);

    const ByComponent pap = apply_operator_to_new_direction(beta);
    const ByComponent previous_rho = std::exchange(rho, update_solution(rho, pap, solved));
    for (int c = 0; c < components; ++c) beta[c] = solved[c] ? 0 : rho[c] / previous_rho[c];
  }
}

/// Sets r = b - u + h (L u + S(u)) and z = M^-1 r, and returns rho.
template <Real T>
std::vector<double> ImplicitSolver<T>::first_residual() {
  const auto find_residual = [&](const BlockFields<T>& tile) {
    const ColumnView<T> r = vectors_(kResidual, tile.block);
    combine<T>(tile.block, model_.equations.components, r, {1, r}, {h_, stiff_.tendency(tile)});
    add_diagonal(tile.block, -1, tile.state, r);
    if (pore_mask_.empty()) precondition(tile.block);
  };
  const auto sum_rho = [&](const ColumnGroup<T>& column) { add_column(rho_, column); };
  stiff_.send_inputs();
  stiff_.form_products();
  if (pore_mask_.empty()) {
    stiff_.receive_products(find_residual, sum_rho, vectors_.uses());
    return rho_.take_sums();
  }
  stiff_.receive_products(
      find_residual, [](const ColumnGroup<T>& /*column*/) {}, vectors_.uses());

  // Rounding has left a residual in the solid, which no search direction could remove.
  const auto mask_residual = [&](const BlockFields<T>& tile) {
    pore_mask_.copy_masked(tile, 0, kResidual);
    precondition(tile.block);
  };
  pore_mask_.form_masked(kResidual);
  pore_mask_.evaluator().receive_products(mask_residual, sum_rho, vectors_.uses());
  return rho_.take_sums();
}

/// Returns the rho below which a component counts as solved, because only rounding is left.
template <Real T>
std::vector<double> ImplicitSolver<T>::negligible_rho(const ByComponent& first_rho) const {
  constexpr T kEpsilon = std::numeric_limits<T>::epsilon();
  // A field that has decayed to the smallest numbers has no digits left to solve for.
  const double underflow = std::pow(std::numeric_limits<T>::min(), sizeof(T) == 8 ? 0.9 : 1.8);
  ByComponent negligible(model_.equations.components, underflow);
  for (const ScalarInMedium& scalar : model_.equations.scalars_in_media) {
    if (!scalar.pore_mask) continue;
    // Each iteration leaves rounding errors in the solid, which limit the reduction of rho.
    const double attainable = std::pow(32 * kEpsilon, 2);
    // The rounding errors of the flux explain a residual of their own. Solving for it would only
    // shift the levels of closed pores, and the more so the longer the step is.
    const double flux = workspace_.media.ranges()[scalar.medium].highest *
                        gradient_scale(scalar, model_.domain, workspace_.context.means);
    const double from_flux = ratio_or_zero(h_ * std::pow(2 * kEpsilon * flux, 2),
                                           workspace_.media.typical(scalar.medium));
    const int c = scalar.field.first;
    negligible[c] = std::max({underflow, attainable * first_rho[c], from_flux});
  }
  return negligible;
}

/// Sets p = z + beta p, masked to the pores, and the work vector to A p. Returns pAp.
template <Real T>
std::vector<double> ImplicitSolver<T>::apply_operator_to_new_direction(const ByComponent& beta) {
  const int components = model_.equations.components;
  const auto new_direction = [&](const BlockFields<T>& tile) {
    const ColumnView<T> p = vectors_(kDirection, tile.block);
    for (int c = 0; c < components; ++c) {
      const ColumnView<T> z = vectors_(kWork, tile.block).from_field(c);
      // With beta = 0 the old p is not read, since a rejected step may have left it not finite.
      combine<T>(tile.block, 1, p.from_field(c), {1, z},
                 {beta[c], beta[c] == 0 ? z : p.from_field(c)});
    }
    return p;
  };
  const auto apply_operator = [&](const BlockFields<T>& tile) {
    const ColumnView<T> tendency = stiff_.tendency(tile);
    const ColumnView<T> ap = vectors_(kWork, tile.block);
    pore_mask_.copy_masked(tile, count_products(stiff_.terms()), kDirection);
    combine<T>(tile.block, components, ap, {-h_, tendency}, {0, tendency});
    add_diagonal(tile.block, 1, vectors_(kDirection, tile.block), ap);
  };

  stiff_and_masks_.send_inputs(new_direction, vectors_.uses());
  workspace_.context.homogeneous = true;
  stiff_and_masks_.form_products();
  workspace_.context.homogeneous = false;
  stiff_and_masks_.receive_products(
      apply_operator, [&](const ColumnGroup<T>& column) { add_column(pap_, column); },
      vectors_.uses());
  return pap_.take_sums();
}

/// With alpha = rho / pAp, sets u += alpha p, r -= alpha A p and z = M^-1 r. Returns the new rho.
template <Real T>
std::vector<double> ImplicitSolver<T>::update_solution(const ByComponent& rho,
                                                       const ByComponent& pap,
                                                       const std::vector<bool>& solved) {
  const auto update = [&](const BlockFields<T>& tile) {
    for (int c = 0; c < model_.equations.components; ++c) {
      if (solved[c]) continue;
      const ColumnView<T> u = tile.state.from_field(c);
      const ColumnView<T> r = vectors_(kResidual, tile.block).from_field(c);
      const ColumnView<T> p = vectors_(kDirection, tile.block).from_field(c);
      const ColumnView<T> ap = vectors_(kWork, tile.block).from_field(c);
      const double alpha = rho[c] / pap[c];
      combine<T>(tile.block, 1, u, {1, u}, {alpha, p});
      combine<T>(tile.block, 1, r, {1, r}, {-alpha, ap});
    }
    precondition(tile.block);
  };
  const auto update_and_sum = [&](const ColumnGroup<T>& column) {
    workspace_.for_each_block(column, update);
    add_column(rho_, column);
  };
  workspace_.sweep_columns({}, update_and_sum, vectors_.uses());
  return rho_.take_sums();
}

/// to += sign (1 - h L) from
template <Real T>
void ImplicitSolver<T>::add_diagonal(const ModeBlock<T>& block, T sign, ColumnView<T> from,
                                     ColumnView<T> to) const {
  for (const Field& field : model_.equations.fields) {
    const T* const exponents = tabulate_exponents(model_, block, field, h_);
    for (int c = field.first; c < field.first + field.components; ++c)
      add_diagonal_part(block, sign, exponents, from.from_field(c), to.from_field(c));
  }
}

/// z = M^-1 r
template <Real T>
void ImplicitSolver<T>::precondition(const ModeBlock<T>& block) const {
  for (const Field& field : model_.equations.fields) {
    double diffusivity = 0;
    for (const NonlinearTerm& term : stiff_.terms()) {
      if (term.field.first == field.first) diffusivity += workspace_.media.typical(*term.stiff_in);
    }
    const Vector<double> half_cell = model_.diffusivity_scans.contains(field.name)
                                         ? half_cell_of(model_.domain)
                                         : Vector<double>{};
    const T* const exponents = tabulate_exponents(model_, block, field, h_);
    for (int c = field.first; c < field.first + field.components; ++c) {
      apply_preconditioner(block.of(field.parity()), exponents,
                           static_cast<T>(std::sqrt(h_ * diffusivity)), half_cell.as<T>(),
                           vectors_(kResidual, block).from_field(c),
                           vectors_(kWork, block).from_field(c));
    }
  }
}

template <Real T>
void ImplicitSolver<T>::add_column(SpectralAverager<T>& inner_product,
                                   const ColumnGroup<T>& column) const {
  inner_product.add_column(
      column, [&](const BlockFields<T>& tile) { return block_view(vectors_.store(), tile.block); });
}

template class ImplicitSolver<float>;
template class ImplicitSolver<double>;

}  // namespace whorl::solvers
