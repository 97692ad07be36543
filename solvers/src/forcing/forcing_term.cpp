#include "solvers/src/forcing/forcing_term.hpp"

#include <cmath>
#include <limits>
#include <stdexcept>

#include "solvers/src/initial/initial_state.hpp"
#include "solvers/src/model/errors.hpp"
#include "solvers/src/runtime/spectral_averager.hpp"

namespace whorl::solvers {
namespace {

template <Real T>
ModeValue read_mode_value(Modes<T> modes, int components) {
  ModeValue value{};
  for (int c = 0; c < components; ++c) value[c] = {modes[c].re, modes[c].im};
  return value;
}

/// a u + b v
ModeValue mix(double a, const ModeValue& u, double b = 0, const ModeValue& v = {}) {
  return {a * u[0] + b * v[0], a * u[1] + b * v[1], a * u[2] + b * v[2]};
}

}  // namespace

template <Real T>
ForcingTerm<T>::ForcingTerm(Workspace<T>& workspace)
    : workspace_(workspace),
      forcing_(workspace.model.equations.forcing.value_or(Forcing{})),
      budget_(workspace.model.audit_rules.flow_budget),
      band_(workspace.model) {
  if (!workspace.model.equations.forcing) return;
  Entries entries;
  for (const PrescribedField::Mode& mode : forcing_.prescribed.modes)
    entries.push_back({mode.number, mode.value});
  if (!forcing_.prescribed.formulas.empty()) workspace.on_host([&] { add_formula_modes(entries); });
  workspace.communicator.together([&] {
    if (forcing_.kind != Forcing::Kind::steady) add_band_modes(entries);
    modes_.emplace(workspace, forcing_.field, entries, std::ssize(band_.modes));
  });
}

template <Real T>
void ForcingTerm<T>::add_band_modes(Entries& entries) {
  forcing_.band.for_each_mode(workspace_.model.domain, [&](const ModeNumber& number) {
    if (forcing_.is_random() || workspace_.state->find(number)) entries.push_back({number});
    return true;
  });
  random_force_ = draw_force(0);
}

// Most modes of a formula hold only rounding errors, and are left out.
template <Real T>
void ForcingTerm<T>::add_formula_modes(Entries& entries) {
  const std::string key = "physics.forcing";
  const int components = forcing_.field.components;
  const double rounding =
      std::pow(16 * std::numeric_limits<T>::epsilon(), 2) *
      sample_formulas(workspace_, key, forcing_.field, forcing_.prescribed.formulas);
  std::vector<Entries> by_thread(workspace_.threads);
  workspace_.communicator.together([&] {
    workspace_.sweep({.to_modes = components, .exact = true}, [&](const BlockFields<T>& tile) {
      workspace_.wavenumbers.for_each_retained(tile.block, [&](ModeNumber number, PackLane<T> at) {
        const ModeValue force = read_mode_value(at.in(tile.arriving), components);
        if (mean_square(force) > rounding) by_thread[tile.thread].push_back({number, force});
      });
    });
    for (const Entries& found : by_thread)
      entries.insert(entries.end(), found.begin(), found.end());
  });
  if (!workspace_.communicator.any(!entries.empty()))
    throw BadValue(key, "has no mode that this grid keeps");
  if (!workspace_.model.equations.held_mean) return;
  std::array<double, 3> mean{};
  const auto entry = std::ranges::find(entries, ModeNumber{}, &Entries::value_type::number);
  if (entry != entries.end()) {
    for (int c = 0; c < components; ++c) mean[c] = entry->force[c].real();
    entries.erase(entry);
  }
  workspace_.communicator.sum(mean);
  balanced_force_ = {mean[0], mean[1], mean[2]};
}

template <Real T>
std::vector<ModeValue> ForcingTerm<T>::draw_force(Index step) const {
  const CounterRng rng(workspace_.model.seed, forcing_.stream == 0
                                                  ? "forcing"
                                                  : "forcing " + std::to_string(forcing_.stream));
  const Domain& domain = workspace_.model.domain;
  std::vector<ModeValue> force;
  for (const ModeNumber& number : band_.modes) {
    const double weight = modes_behind(domain.grid, number) / domain.grid.multiplicity(number[0]);
    force.push_back(mix(band_.amplitude * std::sqrt(weight),
                        rng.gaussian(domain, forcing_.field, number, step)));
  }
  return force;
}

template <Real T>
void ForcingTerm<T>::set_random_force(const std::vector<ModeValue>& force) {
  if (force.size() != band_.modes.size())
    throw std::invalid_argument("the random force does not have the modes of this model's band");
  random_force_ = force;
}

template <Real T>
double ForcingTerm<T>::update_for_state(Means& means) {
  const Model& model = workspace_.model;
  if (!model.equations.forcing) return 0;
  const double on_held_mean =
      model.equations.held_mean
          ? model.diagnostics.record_mean_force(balanced_force_, *model.equations.held_mean, means)
          : 0;
  power_ = holds_energy() ? -unforced_rate(budget_, means) : forcing_.power;
  total_energy_ = means[budget_.energy];
  modes_->read_state();
  if (forcing_.is_random()) modes_->set_draws(random_force_, random_force_);
  prepare_stage(0);
  const typename ForcedModes<T>::Sums sums = modes_->sum();
  const double acceleration =
      std::sqrt(sums.force_squared * model.domain.inverse_spacing().squared());
  limiting_rate_ =
      std::max({std::sqrt(acceleration),
                forcing_.viscosity * ratio_or_zero(sums.force_gradient_squared, sums.force_squared),
                ratio_or_zero(1, forcing_.correlation_time), 2 * std::abs(feedback_rate())});
  return sums.power + on_held_mean;
}

// This is the exact update of an Ornstein-Uhlenbeck process over dt. Within the step the force is
// interpolated linearly between its two values.
template <Real T>
void ForcingTerm<T>::begin_step(Index step, double dt) {
  if (!forcing_.is_random()) return;
  const double relative_dt = dt / forcing_.correlation_time;
  next_random_force_ = draw_force(step + 1);
  for (std::size_t i = 0; i < band_.modes.size(); ++i) {
    next_random_force_[i] = mix(std::exp(-relative_dt), random_force_[i],
                                std::sqrt(-std::expm1(-2 * relative_dt)), next_random_force_[i]);
  }
  modes_->set_draws(random_force_, next_random_force_);
}

template <Real T>
double ForcingTerm<T>::end_step() {
  if (!forcing_.is_random()) return 0;
  random_force_.swap(next_random_force_);
  return modes_->sum_changes() / 4;
}

template <Real T>
void ForcingTerm<T>::prepare_stage(double fraction) {
  if (forcing_.feeds_back()) {
    band_energy_ = modes_->sum().energy;
    modes_->amplify(ratio_or_zero(power_, 2 * band_energy_));
  } else if (forcing_.is_random()) {
    modes_->interpolate(fraction);
  }
}

template <Real T>
void ForcingTerm<T>::restore_energy(const Means& means) {
  // Another source may have added more energy than the band holds. The band keeps this fraction.
  constexpr double kLeastLeft = 0.25;
  modes_->read_state();
  band_energy_ = modes_->sum().energy;
  const double shortfall = total_energy_ - means[budget_.energy];
  modes_->write_state(std::sqrt(std::max(kLeastLeft, 1 + ratio_or_zero(shortfall, band_energy_))));
}

template class ForcingTerm<float>;
template class ForcingTerm<double>;

}  // namespace whorl::solvers
