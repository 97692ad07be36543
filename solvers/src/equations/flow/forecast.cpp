// Estimates the stationary state of a forced flow, from the scaling laws of isotropic turbulence.
#include <numeric>

#include "options/src/expression/formula.hpp"
#include "solvers/src/equations/flow/flow.hpp"
#include "solvers/src/model/counter_rng.hpp"

namespace whorl::solvers {
namespace {

// These constants were fitted to runs of this program; see docs/reference/validation.md. The
// dissipation constant is C = kInertialC + kViscousC / R_lambda.
constexpr double kIntegralScaleTimesK = 1.9;
constexpr double kInertialC = 0.46;
constexpr double kViscousC = 7;
constexpr double kSteadyAlignment = 1.05;  // power / (rms force * rms of a velocity component)
constexpr double kMemoryPenalty = 0.3;     // reduces the power, per turnover of correlation time

/// The mean square of a field, and its typical wavenumber.
struct Size {
  double mean_square = 0;
  double wavenumber = 0;
};

/// Formulas are sampled at random points, and their gradients are taken by finite differences.
Size size_of(const PrescribedField& prescribed, const Domain& domain) {
  constexpr int kSamples = 4096;
  double squares = 0;
  double slopes = 0;
  for (const PrescribedField::Mode& mode : prescribed.modes) {
    const double share = domain.grid.multiplicity(mode.number[0]) * mean_square(mode.value);
    squares += share;
    slopes += share * domain.wavevector(mode.number).squared();
  }
  const CounterRng rng(0, "samples");
  for (options::Formula formula : prescribed.formulas) {
    double mean = 0;
    for (int sample = 0; sample < kSamples; ++sample) {
      std::array<double, 3> at{};
      for (int axis = 0; axis < 3; ++axis)
        at[axis] = rng.uniform({}, sample, axis)[0] * domain.length[axis];
      const double value = formula(domain.coordinates_at(at));
      mean += value / kSamples;
      squares += value * value / kSamples;
      for (int axis = 0; axis < domain.dimensions(); ++axis) {
        std::array<double, 3> beside = at;
        beside[axis] = std::fmod(at[axis] + domain.spacing(axis), domain.length[axis]);
        if (domain.grid.has_walls(axis) && beside[axis] < at[axis])
          beside[axis] = std::max(0.0, at[axis] - domain.spacing(axis));
        slopes +=
            std::pow((formula(domain.coordinates_at(beside)) - value) / domain.spacing(axis), 2) /
            kSamples;
      }
    }
    squares -= mean * mean;
  }
  return {squares, std::sqrt(ratio_or_zero(slopes, squares))};
}

/// Returns zero if the field comes from a file.
double initial_mean_square(const Model& model, const Field& field) {
  for (const InitialField& initial : model.initial) {
    if (initial.field.first != field.first) continue;
    std::vector<double> shells = initial.random.value_or(RandomField{}).shells;
    Size size = size_of(initial.prescribed, model.domain);
    if (initial.curl_of) {
      size.mean_square = ratio_or_zero(size.mean_square, size.wavenumber * size.wavenumber);
      for (std::size_t n = 1; n < shells.size(); ++n)
        shells[n] /= std::pow(static_cast<double>(n) * model.domain.shell_width(), 2);
    }
    return std::reduce(shells.begin(), shells.end(), size.mean_square);
  }
  return 0;
}

class Forecaster {
 public:
  Forecaster(const Model& model, const Forcing& forcing)
      : forcing_(forcing),
        force_(size_of(forcing.prescribed, model.domain)),
        k_(forcing.prescribed.empty() ? forcing.band.centre(model.domain) : force_.wavenumber),
        held_speed_(std::sqrt(initial_mean_square(model, forcing.field) / 3)) {}

  struct State {
    double power;
    double r_lambda;
    double eta;
  };

  /// Iterates to the speed u at which the injected power equals C u^3 / L. In 2D, the injected
  /// enstrophy sets the dissipation scale.
  State settle(const FlowParameters& parameters) const {
    constexpr int kIterations = 200;
    const double length = kIntegralScaleTimesK / k_;
    const bool holds_energy = forcing_.kind == Forcing::Kind::constant_energy;
    double speed = holds_energy ? held_speed_ : 1;
    double power = 1;
    double r_lambda = 0;
    for (int i = 0; i < kIterations; ++i) {
      r_lambda = speed * speed * std::sqrt(15 / (parameters.viscosity * power));
      const double constant = kInertialC + kViscousC / r_lambda;
      power = holds_energy ? constant * std::pow(speed, 3) / length : injected(speed);
      if (!holds_energy) speed = std::sqrt(speed * std::cbrt(power * length / constant));
    }
    return {power, r_lambda,
            parameters.dissipation_scale(parameters.dimensions == 3 ? power : power * k_ * k_)};
  }

 private:
  double injected(double speed) const {
    if (forcing_.kind == Forcing::Kind::steady)
      return kSteadyAlignment * std::sqrt(force_.mean_square) * speed;
    return forcing_.power / (1 + kMemoryPenalty * forcing_.correlation_time * speed * k_);
  }

  const Forcing& forcing_;
  Size force_;
  double k_;
  double held_speed_;
};

}  // namespace

std::optional<Forecast> forecast_flow(const FlowParameters& parameters, const Model& model) {
  if (!model.equations.forcing) return std::nullopt;
  const Domain& domain = model.domain;
  const Forecaster forecaster(model, *model.equations.forcing);
  const Forecaster::State state = forecaster.settle(parameters);
  Forecast forecast{state.power, {}, domain.kmax() * state.eta, 0, {}};
  if (!(state.power > 0) || !std::isfinite(state.power + forecast.kmax_eta)) return std::nullopt;
  if (parameters.dimensions == 3 && parameters.viscosity > 0 &&
      parameters.hyperviscosity.coefficient == 0)
    forecast.r_lambda = state.r_lambda;

  // The power depends weakly on the viscosity, so the viscosity is found by iteration.
  FlowParameters trial{parameters.dimensions, 1e-6 / domain.kmax(), {}, {}};
  for (int i = 0; i < 50; ++i)
    trial.viscosity *= Forecast::kWellResolved / (domain.kmax() * forecaster.settle(trial).eta);
  forecast.resolving_viscosity = trial.viscosity;

  for (int axis = 0; state.eta > 0 && axis < parameters.dimensions; ++axis) {
    const double highest =
        std::ceil(Forecast::kWellResolved / state.eta / domain.wavenumber(axis, 1));
    auto points = static_cast<Index>(
        std::min<double>(highest / domain.modes_per_point(axis) + 1, fft::Grid::kLongestAxis));
    while (!fft::is_smooth(points, 5)) ++points;
    forecast.resolving_points.push_back(domain.varies_along(axis) ? points
                                                                  : domain.grid.points(axis));
  }
  return forecast;
}

}  // namespace whorl::solvers
