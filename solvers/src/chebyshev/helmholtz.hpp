// The ColumnEquations of one diffusing quantity. It may be complex in the mean profile too, where
// its two parts then stand for two real quantities.
#pragma once

#include <complex>

#include "solvers/src/chebyshev/column_equations.hpp"
#include "solvers/src/chebyshev/galerkin.hpp"

namespace whorl::solvers {

class Helmholtz final : public ColumnEquations {
 public:
  struct Wall {
    bool gives_gradient;  ///< or else the value
    std::complex<double> number;
  };

  Helmholtz(const ChebyshevAxis& across, double diffusivity, const std::array<Wall, 2>& walls,
            std::optional<std::complex<double>> held_mean = std::nullopt);

  int unknowns() const override { return 1; }
  int unknowns_in(const LaneGroup& /*group*/) const override { return 1; }
  void rows_of(const LaneGroup& group, Rows values, Rows rows) const override;
  void diffusion_of(const LaneGroup& group, Rows values, Rows rows) const override;
  void solve(const LaneGroup& group, double time, Result result, Rows rows,
             Rows values) const override;
  void add_profile(const LaneGroup& group, Rows values) const override;
  void taper(const LaneGroup& group, Rows values) const override;

 private:
  void set_profile(const std::array<Wall, 2>& walls);
  void hold_mean(const EvenOperator& of, std::complex<double> mean, Row* series) const;

  ChebyshevAxis across_;
  double diffusivity_;  ///< in terms of s
  std::array<bool, 2> gives_gradient_;
  std::optional<std::complex<double>> held_mean_;
  GalerkinBasis basis_;
  std::vector<Row> profile_;  ///< meets the conditions, in lane 0
  /// With two gradients, the rate at which they change the mean. The last row then holds the
  /// equation of the mean, which the others meet only to their truncation error.
  std::optional<std::complex<double>> inflow_;
};

/// Returns `constant + factor k^2` in each lane.
LaneValues linear_in_k_squared(const LaneGroup& group, double constant, double factor);

}  // namespace whorl::solvers
