// An equation set, as lists of terms:  du/dt = L(k) u + constrain(sum of nonlinear terms).
#pragma once

#include <array>
#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "fftcore/pipeline.hpp"
#include "solvers/tile_loops.hpp"

namespace whorl::solvers {

/// The periodic box and the grid on it.
struct Domain {
  fft::Grid grid;
  std::array<double, 3> length;

  int dimensions() const { return grid.dimensions(); }
  double coordinate(int axis, Index point) const;
  double wavenumber(int axis, Index mode_number) const;
};

/// An evolved field: `components` consecutive components of the state, from `first` on.
struct Field {
  std::string name;
  int components;
  int first;
};

/// A field that can be taken to points, for a nonlinear term or for output.
struct Observable {
  std::string name;
  int components;
  Field source;
  ModeLoop compute;
};

/// One Fourier coefficient of an initial field, with x mode number zero or more.
struct InitialMode {
  int component;
  std::array<Index, 3> mode_number;
  std::complex<double> value;
};

/// Either modes or one formula for each component.
struct InitialField {
  Field field;
  std::vector<InitialMode> modes{};
  std::vector<std::string> formulas{};
};

/// Equation files fill a Model through the add_ functions; the solver reads the lists. Unless a
/// function says otherwise, its kernel sees the components of `field` numbered from zero.
struct Model {
  struct Rate {
    Field field;
    RateLoop loop;
  };
  struct NonlinearTerm {
    Field field;
    int first_product;
    PointLoop multiply;
    ModeLoop add_tendency;
  };
  struct Constraint {
    Field field;
    ModeLoop loop;
  };
  struct Measure {
    Field field;
    int first_statistic;
    SumLoop loop;
  };

  /// Adds an evolved field, which is also an observable of the same name.
  Field add_field(const std::string& name, int count);

  /// `kernel(k, field, out)` sets the modes of a derived field.
  template <class Kernel>
  void add_observable(const std::string& name, int count, const Field& field, Kernel kernel) {
    observables.push_back({name, count, field, mode_loop(kernel)});
  }

  /// `kernel(k)` is a part of L, the diagonal linear coefficient, which is integrated exactly.
  template <class Kernel>
  void add_rate(const Field& field, Kernel kernel) {
    rates.push_back({field, rate_loop(kernel)});
  }

  /// Has an observable taken to points at every stage, once however many terms ask for it. Returns
  /// the number of its first component among the inputs that at_point() sees.
  int input(const std::string& name);

  /// `term.at_point(inputs, products)` sets the term's `Term::kProducts` products, and
  /// `term.add_tendency(k, products, tendency)` turns their modes into its share of du/dt.
  template <class Term>
  void add_nonlinear_term(const Field& field, Term term) {
    nonlinear_terms.push_back(
        {field, traffic.to_modes, point_loop([=](auto in, auto out) { term.at_point(in, out); }),
         mode_loop([=](auto k, auto in, auto out) { term.add_tendency(k, in, out); })});
    traffic.to_modes += Term::kProducts;
  }

  /// `kernel(k, in, out)` projects, in place, the initial field and every tendency.
  template <class Kernel>
  void add_constraint(const Field& field, Kernel kernel) {
    constraints.push_back({field, mode_loop(kernel)});
  }

  /// Columns of the statistics. `kernel(k, field, sums)` adds one mode's share to each volume mean;
  /// the solver accounts for the conjugate modes that are not stored.
  template <class Kernel>
  void add_statistics(const std::vector<std::string>& names, const Field& field, Kernel kernel) {
    measures.push_back({field, static_cast<int>(statistics.size()), sum_loop(kernel)});
    statistics.insert(statistics.end(), names.begin(), names.end());
  }

  /// Throws std::out_of_range if there is none of that name.
  const Observable& observable(const std::string& name) const;
  bool is_linear() const { return nonlinear_terms.empty(); }

  Domain domain;
  int components = 0;
  std::vector<Field> fields{};
  std::vector<Observable> observables{};
  std::vector<Observable> inputs{};
  fft::Traffic traffic{};  ///< of a stage: the inputs' components, and the products
  std::vector<Rate> rates{};
  std::vector<NonlinearTerm> nonlinear_terms{};
  std::vector<Constraint> constraints{};
  std::vector<Measure> measures{};
  std::vector<std::string> statistics{};
  std::vector<InitialField> initial{};

  /// The field that carries the others along, and so limits the time step.
  std::optional<std::string> carrier{};
  /// A statistic that the equations never let grow; if it does, the run has diverged.
  std::optional<std::string> never_grows{};
};

}  // namespace whorl::solvers
