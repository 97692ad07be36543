// The terms of a right-hand side that are formed at the grid points.
#pragma once

#include <optional>
#include <vector>

#include "solvers/src/loops/tile_loops.hpp"
#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

/// Turns the at_point() of a term into a kernel for point_loop().
template <class Term>
struct Multiply {
  Term term;

  Multiply at(const PointContext& context) const { return {in_context(term, context)}; }

  template <class T>
  WHORL_KERNEL void operator()(Values<const T> inputs, [[maybe_unused]] Values<const T> media,
                               Values<T> products) const {
    if constexpr (requires { term.at_point(inputs, products); }) {
      term.at_point(inputs, products);
    } else {
      term.at_point(inputs, media, products);
    }
  }
};

/// Turns the add_tendency() of a term into a kernel for mode_loop().
template <class Term>
struct AddTendency {
  Term term;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> products, Modes<T> tendency) const {
    term.add_tendency(k, products, tendency);
  }
};

/// A term in two halves. The first forms products at the grid points, in the plane sweep. The
/// second adds the modes of those products to the tendency of `field`, in the column sweep.
struct NonlinearTerm {
  /// `term.at_point(inputs, products)` or `term.at_point(inputs, media, products)` sets the
  /// `Term::kProducts` products at one point. `term.add_tendency(k, products, tendency)` adds their
  /// contribution to du/dt at one mode.
  template <class Term>
  static NonlinearTerm of(const Field& field, Term term) {
    return {field, Term::kProducts, point_loop(Multiply<Term>{term}),
            mode_loop(AddTendency<Term>{term})};
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of std::function
  }

  Field field;
  int products;
  PointLoop multiply;
  std::optional<ModeLoop> add_tendency;
  /// Set for a term that has no products of its own: the index of the first product of an earlier
  /// term that it adds to.
  std::optional<int> adds_to{};
  /// Set if the term is div(medium grad field), or similarly linear, symmetric and damping: the
  /// index of that medium. The implicit scheme treats such a term implicitly.
  std::optional<int> stiff_in{};
  bool is_extra = false;  ///< set for `physics.terms`, solids and couplings: they are no transfer
  bool is_typed = false;  ///< set for `physics.terms` alone
  /// Between walls, those with which its products are transformed. If there are none, they are
  /// found by trying `add_tendency`, which must then be a plain kernel; see runtime/parities.hpp.
  std::vector<Parity> parities{};
};

/// Allows the work on an incompressible velocity to be fused into one kernel in each sweep. The
/// velocity must be the first field. The first nonlinear term, constraint, linear operator and
/// speed must be its advection in Basdevant's form, its projection, its viscosity and its CFL
/// speed.
struct MergedFlow {
  PeakLoop multiply_and_find_speed;
  double viscosity = 0;
};

/// An extra transform from the grid points to modes and back, for an operator that differentiates
/// between two pointwise multiplications.
struct TransformPair {
  std::vector<PointLoop> at_points;  ///< run in order, and set `to_modes` products
  int to_modes;
  std::vector<ModeLoop> at_modes;  ///< run in order, and set `to_points` new inputs
  int to_points;
  // Between walls, the parities of those products and of those inputs.
  std::vector<Parity> product_parities{};
  std::vector<Parity> input_parities{};
};

}  // namespace whorl::solvers
