// The right-hand side of a model, as lists of terms:
//
//     du/dt = L(k) u + constrain(nonlinear terms + couplings + forcing) + noise
#pragma once

#include <optional>
#include <vector>

#include "fftcore/src/plan/plan.hpp"
#include "solvers/src/chebyshev/column_equations.hpp"
#include "solvers/src/model/forcing.hpp"
#include "solvers/src/model/linear_group.hpp"
#include "solvers/src/model/medium.hpp"
#include "solvers/src/model/observable.hpp"

namespace whorl::solvers {

/// How phase shifts remove the aliasing error of the products.
enum class Shifts {
  none,
  exact,   ///< every product is formed twice, on grids half a cell apart
  random,  ///< every product is formed once, on a grid that moves from stage to stage
};

/// A loop that acts on the components of one field.
template <class Loop>
struct OnField {
  Field field;
  Loop loop;
};

/// A linear term by which one field, or one component, contributes to the tendency of another.
struct Coupling {
  Field source;
  Field target;
  ModeLoop loop;
};

/// How the typed terms of one component were split, as expressions for the user to read.
struct TypedSplit {
  std::string component;
  std::string linear;  ///< the part that is integrated exactly
  std::string explicit_part;
};

/// An equation's file calls the add_ functions, and the solver reads the lists. A kernel is a
/// struct with a WHORL_KERNEL call operator. It must hold only numbers, since it may be copied to a
/// GPU. It indexes the components of its field from zero. Nothing here is collective.
struct Equations {
  /// `kernel(k)` returns a real number that is added to L(k), the diagonal linear operator, which
  /// is integrated exactly.
  template <class Kernel>
  void add_linear_operator(const Field& field, Kernel kernel) {
    linear_operators.push_back({field, linear_loop(kernel)});
  }

  /// Adds a term that is formed at the grid points; see NonlinearTerm::of(). Returns the index of
  /// the term's first product.
  template <class Term>
  int add_nonlinear_term(const Field& field, Term term) {
    return add_term(NonlinearTerm::of(field, term));
  }
  int add_term(const NonlinearTerm& term);

  /// `kernel(inputs, products)` adds to the products of an earlier term, from index `first` on, and
  /// so costs no further transform to modes.
  template <class Kernel>
  void add_to_products(int first, Kernel kernel) {
    add_term({fields.front(), 0, point_loop(kernel), std::nullopt, first});
  }

  /// Returns the medium's index among the `media` that kernels are given.
  int add_medium(const Medium& medium);

  /// `kernel(k, source, tendency)` adds a linear term to the target's tendency, which is treated
  /// explicitly. It costs no transform, but the solver then stores one more copy of the state. The
  /// model must also have a nonlinear term.
  template <class Kernel>
  void add_coupling(const Field& source, const Field& target, Kernel kernel) {
    couplings.push_back({source, target, mode_loop(kernel)});
  }

  /// `kernel(k, in, out)` projects, in place, the initial field and every tendency.
  template <class Kernel>
  void add_constraint(const Field& field, Kernel kernel) {
    constraints.push_back({field, mode_loop(kernel)});
  }

  /// The nonlinear terms without the extra ones. They make the spectral transfer.
  std::vector<NonlinearTerm> own_terms() const;

  /// Whether each mode evolves by a linear operator alone, so that a step of any length is exact.
  bool is_linear() const { return nonlinear_terms.empty() && columns.empty(); }
  /// Whether a constraint removes the divergence of a field, or with no name that of any field.
  bool is_solenoidal(const std::string& name = "") const {
    return std::ranges::any_of(constraints, [&](const OnField<ModeLoop>& on) {
      return (name.empty() || on.field.name == name) && (columns.empty() || on.field.is_vector);
    });
  }
  /// Whether anything feeds the fields, so that they might become stationary.
  bool is_driven() const { return forcing || has_source; }
  bool has_noise() const { return std::ranges::any_of(linear_groups, &LinearGroup::has_noise); }

  // The evolved fields; see Model::add_field().
  std::vector<Field> fields{};
  int components = 0;              ///< summed over all fields
  std::vector<Parity> parities{};  ///< of each component
  std::vector<ComplexField> complex_fields{};

  // The linear terms.
  std::vector<OnField<LinearLoop>> linear_operators{};
  /// If there are any, they cover all components, and take the place of `linear_operators`.
  std::vector<LinearGroup> linear_groups{};
  /// Adds to a tendency what `physics.terms` has put into either of those, before any constraint.
  /// It acts on the whole state, and only diagnostics use it.
  std::optional<ModeLoop> extra_linear_terms{};
  std::vector<Coupling> couplings{};
  /// With a Chebyshev axis each field has one, which imposes its conditions at the walls too. It
  /// then acts only on a state that comes from outside, and not on tendencies.
  std::vector<OnField<ModeLoop>> constraints{};
  /// With a Chebyshev axis, there is one for each field, in place of the linear operators.
  std::vector<std::shared_ptr<const ColumnEquations>> columns{};

  // The terms that are formed at the grid points.
  std::vector<Observable> inputs{};  ///< see Model::input()
  std::vector<NonlinearTerm> nonlinear_terms{};
  fft::FieldCounts field_counts{};  ///< the numbers of input components and of products
  std::optional<MergedFlow> merged_flow{};
  /// The inputs go through these in order at each stage, and the nonlinear terms are given the
  /// results of the last in their place.
  std::vector<TransformPair> input_transform_pairs{};
  /// The highest degree in the fields of any product that `grid.dealias: auto` should allow for.
  int degree = 0;
  std::vector<TypedSplit> typed_splits{};
  Shifts shifts = Shifts::none;
  /// Whether dealiasing is off. Terms should then take a form that conserves energy despite
  /// aliasing.
  bool aliased = false;

  // The coefficients that vary in space.
  std::vector<Medium> media{};
  std::vector<ScalarInMedium> scalars_in_media{};
  /// The source of the mask of `physics.solid`, if there is one. It exceeds a half in the solid.
  std::shared_ptr<Medium> solid{};
  std::vector<SolidAtWall> solid_at_walls{};

  // What drives the fields.
  std::optional<Forcing> forcing{};
  std::uint64_t noise_stream = 0;  ///< selects the random numbers; a branched run gets a new one
  /// The mean of the first field, if a uniform pressure gradient holds it.
  std::optional<Vector<double>> held_mean{};
  bool has_source = false;  ///< whether something else does, such as an instability
};

}  // namespace whorl::solvers
