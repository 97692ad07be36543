// What a model offers for output: means, statistics, derived fields, spectra and distributions.
// None of it changes the state.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "solvers/src/model/averages.hpp"

namespace whorl::solvers {

/// A column of statistics.csv.
struct Statistic {
  std::string name;
  std::function<double(const Means&)> value;
};

/// The columns whose values the solver provides itself; see Means and StepRecord.
enum class SolverStatistic { cfl, injection, iterations, budget_residual };

/// A column that is computed from the Moments of an observable. It costs transforms, and so is
/// written only if `output.statistics.extra` names it.
struct PointStatistic {
  std::string name;
  Observable of;
  double (*value)(const Moments&);
};

/// The sum of factor |mode|^2 over each shell of wavenumbers, with its transfer and flux.
struct Spectrum {
  Field field;
  std::string name;
  std::string prefix;  ///< precedes "transfer" and "flux" in their names
  double factor;
  bool has_mean;  ///< whether the mode k = 0 counts
};

/// The variance of an expression in each shell of wavenumbers.
struct FieldSpectrum {
  std::string name;
  std::shared_ptr<const CompiledExpression> of;
};

/// The probability density of an observable.
struct Distribution {
  std::string name;
  Observable of;
  fft::Range components;  ///< their values go into one histogram
  bool logarithmic = false;
};

/// The means of a Navier-Stokes flow that are used outside the file that computes them.
struct FlowMeans {
  MeanId energy;
  MeanId fluctuation_energy;  ///< the energy without that of the mean velocity
  MeanId enstrophy;
  MeanId dissipation;
  MeanId buoyancy_work;  ///< each buoyant scalar adds to it
  /// <force> . <u>, if a pressure gradient holds the mean velocity.
  std::optional<MeanId> injection_into_mean{};
  /// In that case, the mean of the velocity's `physics.terms` along each axis.
  std::vector<MeanId> mean_of_terms{};
  /// If there is a solid, the mean of its force on the fluid along each axis. It is zero across
  /// walls, which take up that force.
  std::vector<MeanId> mean_of_penalty{};

  Vector<double> force_of_terms(const Means& means) const {
    return vector_of(mean_of_terms, means);
  }
  Vector<double> force_of_solid(const Means& means) const {
    return vector_of(mean_of_penalty, means);
  }

  static Vector<double> vector_of(const std::vector<MeanId>& components, const Means& means) {
    const auto along = [&](std::size_t axis) {
      return axis < components.size() ? means[components[axis]] : 0;
    };
    return {along(0), along(1), along(2)};
  }
};

/// A term of a flow's equation that may push against a wall, such as a buoyancy. It is `factor`
/// times the sum of a polynomial and the modes of one component of the state.
struct LinearForce {
  int axis;
  int component;
  double factor;
  bool without_mean = false;  ///< whether the mean of those modes is left out
  Lift polynomial{};
};

/// The means of one of `physics.scalars`.
struct ScalarMeans {
  std::size_t field;  ///< its index in Equations::fields
  MeanId mean;
  MeanId variance;
  MeanId dissipation;  ///< the rate at which diffusion destroys the variance
};

/// Nothing here is collective.
struct Diagnostics {
  /// Creates a volume mean, which is the sum of all averages that add to it. The name labels it in
  /// messages and in add_statistics(). Code reads the mean through the returned handle.
  MeanId declare_mean(const std::string& name);
  /// Declares several, as in `const auto [a, b] = declare_means("a", "b")`.
  template <class... Names>
  std::array<MeanId, sizeof...(Names)> declare_means(const Names&... names) {
    return {declare_mean(names)...};
  }
  const std::string& name_of(MeanId mean) const;
  /// For a name that comes from a user. Throws std::out_of_range if no mean has it.
  MeanId mean_named(const std::string& name) const;

  /// `kernel(k, field, sums)` adds one mode's contribution to `sums[i]` for each `means[i]`. It
  /// runs in double precision, and the solver accounts for the conjugate modes that are not stored.
  template <class Kernel>
  void add_spectral_average(const std::vector<MeanId>& means, const Field& field, Kernel kernel) {
    if (means.size() > SumTarget::kMaxSums)
      throw std::length_error("too many means for one kernel");
    spectral_averages.push_back({field, means, sum_loop(kernel)});
  }

  /// Adds a column for each of these means, under its name.
  void add_statistics(const std::vector<MeanId>& means);
  void add_statistic(SolverStatistic which);
  /// Returns the values of `statistics`, in their order.
  std::vector<double> evaluate(const Means& means) const;

  /// Records in `means` the mean force on a flow whose mean velocity is held. Returns the power of
  /// that force.
  double record_mean_force(Vector<double> force, Vector<double> held_mean, Means& means) const;

  /// Reserves room in the plan for an observable that output will need. That is unnecessary if it
  /// takes no more transforms than the largest field has components.
  void expect(const Observable& wanted);

  /// Throws std::out_of_range if there is none of that name.
  const Observable& observable(const std::string& name) const;

  /// Every field that can be written, the evolved ones included.
  std::vector<Observable> observables{};
  int widest = 0;             ///< the most transforms that an expected observable takes
  int output_components = 0;  ///< the most components that one stores in addition to the state
  int point_scratch = 0;      ///< the most fields that one needs of its own in a block of points

  std::vector<LinearForce> linear_forces{};  ///< the pressure between walls needs them

  std::vector<std::string> mean_names{};  ///< one for each declared mean
  std::optional<FlowMeans> flow_means{};
  std::vector<ScalarMeans> scalar_means{};
  std::vector<SpectralAverage> spectral_averages{};
  /// They run in order after the spectral averages, and change means with the help of others.
  std::vector<std::function<void(Means&)>> derived_means{};
  /// They run in order, after those, and each may read the means found before it.
  std::vector<PhysicalAverage> physical_averages{};
  /// These add what only the statistics need, and so run only for a row of those.
  std::vector<SpectralAverage> row_spectral_averages{};
  std::vector<PhysicalAverage> row_physical_averages{};

  std::vector<Statistic> statistics{};
  std::vector<PointStatistic> point_statistics{};
  std::shared_ptr<const CompiledExpression> columns{};  ///< the deck's own, if it has any
  std::vector<Spectrum> spectra{};
  std::vector<FieldSpectrum> field_spectra{};
  std::vector<Distribution> distributions{};
  /// Each is an expression with two components, and is named "first/second".
  std::vector<Observable> joint_distributions{};
  std::vector<NamedPoint> receivers{};  ///< the velocity is recorded there at every step
};

}  // namespace whorl::solvers
