// Banded Galerkin solves for the Chebyshev series in the lanes of a group.
//
// The unknown is a sum of basis functions that each meet the conditions at the walls, and each have
// only a few Chebyshev coefficients (Shen 1995). The residual is made orthogonal, with the
// Chebyshev weight, to the polynomials that vanish at the walls, for an equation of fourth order
// together with their slopes. Unlike the tau method, that gives no spurious growing modes. These
// conditions are combined as in the ultraspherical method (Olver and Townsend 2013), which makes
// every matrix banded. Their left sides are called the *rows* of a function. A solve factorises its
// matrix as it goes, so nothing is stored for a wavenumber or for a time step.
#pragma once

#include <array>
#include <vector>

#include "solvers/src/chebyshev/lane_group.hpp"

namespace whorl::solvers {

/// The condition that a derivative, or the value itself, vanishes at a wall.
struct Vanishing {
  int side;
  int derivative;
};

/// The factors of the function and of its second and fourth derivatives with respect to s.
using EvenOperator = std::array<LaneValues, 3>;

/// Series and rows have `modes` entries. The last two or four rows are not used.
class GalerkinBasis {
 public:
  /// There are two or four conditions, which is the order of the equation. They alternate between
  /// the lower and the upper wall.
  GalerkinBasis(fft::Index modes, const std::vector<Vanishing>& conditions);

  /// Sets the rows of the operator applied to any series, and clears the unused ones.
  void apply(const EvenOperator& of, const Row* series, Row* rows) const;
  /// Adds the rows of the first derivative of a series.
  void add_derivative(const Row* series, Row* rows) const;
  /// Finds the series that meets the conditions, and that the operator turns into these rows.
  void solve(const EvenOperator& of, const Row* rows, Row* series) const;

 private:
  static constexpr int kHighestOrder = 4;

  /// One row of the matrices of the three parts of an EvenOperator.
  struct Band {
    /// In row j, entry e acts on the Chebyshev coefficient j + 2 e.
    std::array<std::array<double, 3>, kHighestOrder + 1> on_series{};
    /// The first derivative acts on the coefficient j + 2 e + 1.
    std::array<double, kHighestOrder> derivative{};
    /// Entry e acts on the basis function j + e - order.
    std::array<std::array<double, 3>, 3 * kHighestOrder + 1> on_basis{};
    /// The Chebyshev coefficients of basis function j, from j on.
    std::array<double, kHighestOrder + 1> stencil{};
  };

  void add_column(fft::Index m);
  template <int Order>
  void apply_of_order(const EvenOperator& of, const Row* series, Row* rows) const;
  template <int Order, int Step>
  void eliminate(const EvenOperator& of, const Row* rows, Row* upper, Row* solution) const;
  template <int Order, int Step>
  void substitute(const Row* upper, Row* solution, Row* series) const;

  fft::Index modes_;
  int order_;
  /// Whether the two walls are alike. Even and odd functions then do not mix, and half of each band
  /// is zero.
  bool is_symmetric_ = true;
  std::vector<Band> bands_;
};

}  // namespace whorl::solvers
