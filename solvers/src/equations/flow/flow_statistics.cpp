// The volume means of a flow, and the scales of isotropic turbulence that follow from them.
#include <numbers>

#include "solvers/src/equations/flow/flow.hpp"

namespace whorl::solvers {
namespace {

/// FlowMeans, and the further means that only this file reads.
struct AllFlowMeans : FlowMeans {
  MeanId enstrophy_loss;  ///< complete only in 2D
  MeanId energy_over_k;
  MeanId tail_enstrophy;
  MeanId divergence_squared;
  MeanId helicity;
  std::optional<MeanId> drag_loss{};
};

/// add_flow_means() lists the sums. The enstrophy uses |curl u|^2 = k^2 |u|^2, as div u = 0.
template <int D>
struct FlowSums {
  double viscosity;
  NearCutoff near_cutoff;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> modes, Values<double> sums) const {
    const Vector<Complex<T>> u = modes.template vector<D>();
    const double energy = norm(u) / 2;
    const double enstrophy = k.squared() * energy;
    const T inverse_k = std::sqrt(inverse_square(k));
    sums[0] += energy;
    sums[1] += enstrophy;
    sums[2] += 2 * viscosity * enstrophy;
    if constexpr (D == 2) sums[3] += 2 * viscosity * k.squared() * enstrophy;
    sums[4] += unless_mean(k) * energy;
    sums[5] += inverse_k * energy;
    sums[6] += near_cutoff(k) ? enstrophy : 0;
    sums[7] += norm(dot(k, u));
    if constexpr (D == 3) sums[8] += overlap(u, times_i(cross(k, u)));
  }
};

/// Sums the energy that a damping removes, and the same weighted by k^Power.
template <int D, int Power>
struct Losses {
  Damping damping;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> u, Values<double> sums) const {
    const double size = norm(u.template vector<D>());
    const double loss = size > 0 ? -damping(k) * size : 0;
    sums[0] += loss;
    sums[1] += Power == 2 ? k.squared() * loss : loss;
  }
};

template <int D>
AllFlowMeans add_flow_means(const FlowParameters& parameters, const Field& velocity,
                            Diagnostics& diagnostics, const Domain& domain) {
  const auto declare = [&](const char* name) { return diagnostics.declare_mean(name); };
  AllFlowMeans ids{{.energy = declare("energy"),
                    .fluctuation_energy = declare("fluctuation energy"),
                    .enstrophy = declare("enstrophy"),
                    .dissipation = declare("dissipation"),
                    .buoyancy_work = declare("buoyancy_work")},
                   declare("enstrophy loss"),
                   declare("energy over k"),
                   declare("enstrophy near cutoff"),
                   declare("divergence squared"),
                   declare("helicity")};
  diagnostics.add_spectral_average(
      {ids.energy, ids.enstrophy, ids.dissipation, ids.enstrophy_loss, ids.fluctuation_energy,
       ids.energy_over_k, ids.tail_enstrophy, ids.divergence_squared, ids.helicity},
      velocity, FlowSums<D>{parameters.viscosity, {domain.inverse_cutoff()}});
  if (parameters.hyperviscosity.coefficient > 0) {
    diagnostics.add_spectral_average({ids.dissipation, ids.enstrophy_loss}, velocity,
                                     Losses<D, 2>{parameters.hyperviscosity});
  }
  if (parameters.drag.coefficient > 0) {
    ids.drag_loss = declare("drag_loss");
    diagnostics.add_spectral_average({ids.dissipation, *ids.drag_loss}, velocity,
                                     Losses<D, 0>{parameters.drag});
  }
  return ids;
}

/// The length scales and the Reynolds number of isotropic turbulence with the given means.
class Scales {
 public:
  Scales(const FlowParameters& parameters, double kmax, const AllFlowMeans& ids, const Means& means)
      : parameters_(parameters),
        kmax_(kmax),
        ids_(ids),
        means_(means),
        variance_(2 * means[ids.fluctuation_energy] / parameters.dimensions),
        small_scale_loss_(means[ids.dissipation] - means.value_or_zero(ids.drag_loss)) {}

  double integral() const {
    return ratio_or_zero(
        (parameters_.dimensions == 3 ? std::numbers::pi / 2 : 2) * means_[ids_.energy_over_k],
        variance_);
  }
  /// The Taylor scale. The mean square of a longitudinal derivative is that of the vorticity over
  /// 15, or in 2D over 8.
  double taylor() const {
    return std::sqrt(ratio_or_zero((parameters_.dimensions == 3 ? 15 : 8) * variance_,
                                   2 * means_[ids_.enstrophy]));
  }
  /// It uses the viscosity that would give the same dissipation, so that it also suits
  /// hyperviscosity.
  double r_lambda() const {
    return ratio_or_zero(std::sqrt(variance_) * taylor(),
                         ratio_or_zero(small_scale_loss_, 2 * means_[ids_.enstrophy]));
  }
  double kolmogorov() const {
    return parameters_.dissipation_scale(parameters_.dimensions == 3 ? small_scale_loss_
                                                                     : means_[ids_.enstrophy_loss]);
  }
  double kmax_eta() const { return kmax_ * kolmogorov(); }

 private:
  const FlowParameters& parameters_;
  double kmax_;
  const AllFlowMeans& ids_;
  const Means& means_;
  double variance_;  ///< the variance of one velocity component
  double small_scale_loss_;
};

/// The flow's own means give its tail, so the audit adds no work to a step.
SpectralTail flow_tail(double kmax, const AllFlowMeans& ids, const Means& means) {
  const double tail = means[ids.tail_enstrophy];
  return {2 * means[ids.energy], 2 * means[ids.fluctuation_energy],
          ratio_or_zero(2 * tail, kmax * kmax), ratio_or_zero(tail, means[ids.enstrophy])};
}

}  // namespace

void add_flow_statistics(const FlowParameters& parameters, const Field& velocity, Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const AllFlowMeans ids =
      (parameters.dimensions == 3 ? add_flow_means<3> : add_flow_means<2>)(parameters, velocity,
                                                                           diagnostics,
                                                                           model.domain);
  diagnostics.flow_means = static_cast<const FlowMeans&>(ids);
  const auto from_scales = [&](auto figure) {
    return [parameters, ids, figure, kmax = model.domain.kmax()](const Means& means) {
      return (Scales(parameters, kmax, ids, means).*figure)();
    };
  };
  diagnostics.add_statistics({ids.energy, ids.enstrophy, ids.dissipation});
  diagnostics.add_statistic(SolverStatistic::injection);
  diagnostics.add_statistic(SolverStatistic::budget_residual);
  // Between walls the velocity and its curl have different bases, and the sum is not the helicity.
  if (parameters.dimensions == 3 && !model.domain.grid.has_walls())
    diagnostics.add_statistics({ids.helicity});
  diagnostics.statistics.insert(diagnostics.statistics.end(),
                                {{"r_lambda", from_scales(&Scales::r_lambda)},
                                 {"integral_scale", from_scales(&Scales::integral)},
                                 {"taylor_scale", from_scales(&Scales::taylor)},
                                 {"kolmogorov_scale", from_scales(&Scales::kolmogorov)},
                                 {"kmax_eta", from_scales(&Scales::kmax_eta)},
                                 {"divergence", [ids](const Means& means) {
                                    return std::sqrt(means[ids.divergence_squared]);
                                  }}});
  diagnostics.add_statistic(SolverStatistic::cfl);
  if (ids.drag_loss) diagnostics.add_statistics({*ids.drag_loss});

  diagnostics.spectra.push_back({velocity, "energy", "", 0.5, true});
  model.audit_rules.budget = Budget{ids.energy, {ids.buoyancy_work}, {ids.dissipation}};
  model.audit_rules.resolution.push_back(
      {.field = velocity,
       .tail = [ids, kmax = model.domain.kmax()](
                   const Means& means) { return flow_tail(kmax, ids, means); },
       .quantity = "enstrophy",
       .largest_share = 0.05,
       .remedy = "raise the viscosity or grid.points",
       .kmax_eta = from_scales(&Scales::kmax_eta)});
  model.audit_rules.settling = {"energy", "dissipation"};
}

}  // namespace whorl::solvers
