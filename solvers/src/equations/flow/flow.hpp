// What the files of the Navier-Stokes model share.
#pragma once

#include <cmath>

#include "solvers/src/equations/common/model_definition.hpp"

namespace whorl::solvers {

/// The linear operator -coefficient |k|^(2 order): hyperviscosity for a positive order, and
/// otherwise drag. Only order zero damps the mean.
struct Damping {
  static constexpr int kHighestOrder = 16;

  double coefficient = 0;
  int order = 0;
  /// coefficient^(1 / |order|). It multiplies k^2 before the power is taken, which might otherwise
  /// overflow.
  double root = order == 0 ? 1 : std::pow(coefficient, 1.0 / std::abs(order));
  bool spares_mean = false;

  /// The rate at which the mean decays.
  WHORL_KERNEL double of_mean() const { return order == 0 && !spares_mean ? coefficient : 0; }

  template <class T>
  WHORL_KERNEL T operator()(Wavevector<T> k) const {
    T base = static_cast<T>(root) * (order < 0 ? inverse_square(k) : k.squared());
    const T uniform = k.squared() > 0 ? static_cast<T>(coefficient) : static_cast<T>(of_mean());
    T power = order == 0 ? uniform : 1;
    WHORL_UNROLLED
    for (int bit = 1; bit <= kHighestOrder; bit *= 2) {
      power *= ((order < 0 ? -order : order) & bit) != 0 ? base : 1;
      base *= base;
    }
    return -power;
  }
};

/// The coefficients of the momentum equation.
struct FlowParameters {
  int dimensions;
  double viscosity;
  Damping hyperviscosity;
  Damping drag;
  Vector<double> rotation{};

  /// The length at which viscosity or hyperviscosity ends a cascade with this flux: of energy in 3D
  /// (Kolmogorov's scale), and of enstrophy in 2D (Kraichnan's).
  double dissipation_scale(double flux) const {
    const auto scale = [&](double coefficient, int order) {
      return std::pow(ratio_or_zero(std::pow(coefficient, 3), flux),
                      1.0 / (6 * order - (dimensions == 3 ? 2 : 0)));
    };
    return std::max(
        scale(viscosity, 1),
        hyperviscosity.order > 0 ? scale(hyperviscosity.coefficient, hyperviscosity.order) : 0);
  }
};

/// Returns `physics.rotation`, or zero. Throws DeckError.
Vector<double> read_rotation(const options::Settings& settings, const Domain& domain);

// navier_stokes.cpp calls the functions below in this order. Each relies on those before it.

/// Adds the vorticity and the other derived fields, with their statistics and distributions.
void add_flow_fields(const FlowParameters& parameters, const Field& velocity, Model& model);
/// Adds the means, the spectrum, the energy budget and the audit of the resolution. Sets
/// Diagnostics::flow_means.
void add_flow_statistics(const FlowParameters& parameters, const Field& velocity, Model& model);
/// Adds the advection, the projection, the CFL condition and the pressure.
void add_advection(const Field& velocity, Model& model);

options::OptionTable magnetic_options();
/// Adds the magnetic field, if the deck has `physics.magnetic`.
void add_magnetic_field(options::Settings& settings, const Field& velocity, Model& model);

options::OptionTable les_options();
/// Adds the eddy viscosity, if the deck has `physics.les`. The scalars must have been added.
void add_eddy_viscosity(options::Settings& settings, const Field& velocity, Model& model);

/// Adds the potential energy of stably stratified scalars to the budget, which must otherwise be
/// complete. Sets AuditRules::flow_budget to the budget without it.
void add_potential_energy(const options::Settings& settings, Model& model);

/// Estimates the stationary state of a forced flow. Returns nothing if there is no force, or if
/// the force holds an initial energy that comes from a file.
std::optional<Forecast> forecast_flow(const FlowParameters& parameters, const Model& model);

}  // namespace whorl::solvers
