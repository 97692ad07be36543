#include "app/audits/auditor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace whorl::app {
Auditor::Auditor(const Job& job, const fft::Plan& plan, solvers::Solver& solver,
                 const FormulaFindings& formulas)
    : model_(job.model),
      solver_(solver),
      resolution_(job.model, solvers::machine_epsilon(plan), formulas, record_),
      bounds_(job, solver, solvers::machine_epsilon(plan), formulas, record_) {
  for (const solvers::Field& field : model_.equations.fields)
    record_.fields.push_back({field.name});
}

void Auditor::begin(Instant now, const solvers::InitialReport& initial) {
  potential_loss_ = solver_.means().value_or_zero(model_.audit_rules.potential_loss);
  resolution_.begin(now, solver_.means());
  bounds_.begin(now, initial.ranges);
}

void Auditor::start(Instant now, const solvers::InitialReport& initial) {
  record_.start_time = now.time;
  begin(now, initial);
}

std::vector<std::string> Auditor::resume(Instant now, const std::optional<AuditRecord>& earlier) {
  std::vector<std::string> warnings;
  const AuditRecord known = earlier.value_or(AuditRecord{});
  record_.start_time = known.start_time;
  for (FieldRecord& field : record_.fields) {
    const auto found = std::ranges::find(known.fields, field.name, &FieldRecord::name);
    if (found != known.fields.end()) field = *found;
    // A run that was killed may have got further than its checkpoint.
    if (field.under_resolved_at && field.under_resolved_at->step > now.step)
      field.under_resolved_at.reset();
    if (field.under_resolved_at)
      warnings.push_back(
          fmt::format("at {}, {}", describe(*field.under_resolved_at), field.warning));
  }
  begin(now, {});
  return warnings;
}

std::vector<std::string> Auditor::after_step(const Clock& clock, const solvers::Means& means) {
  std::vector<std::string> warnings = resolution_.after_step(clock.now(), means);
  if (!has_young_wall_layers(model_, clock.now(), record_.start_time)) {
    if (const std::optional<std::string> warning = audit_budget(means))
      warnings.push_back(*warning);
  }
  bounds_.after_step(clock, means);
  return warnings;
}

std::optional<std::string> Auditor::audit_budget(const solvers::Means& means) {
  constexpr double kOfTheTurnover = 0.02;
  constexpr double kOfTheEnergy = 1e-3;  // for a flow with almost no injection or loss
  if (!model_.audit_rules.budget || has_budget_warning_) return std::nullopt;
  // A scalar may diffuse so fast that it loses its variance within one step. The step is still
  // exact, but the trapezoid rule then errs by half the change of the loss rate. Half of that is
  // added to the slack.
  const double loss = means.value_or_zero(model_.audit_rules.potential_loss);
  const double fast_decay = std::abs(loss - std::exchange(potential_loss_, loss)) / 4;
  if (!resolution_.has_signal(0) || !model_.audit_rules.budget->can_judge(means.step))
    return std::nullopt;
  // Where the pressure balances a force, only rounding errors move, and their budget means nothing.
  constexpr double kRoundingErrors = 1e-5;
  const double energy = means[model_.audit_rules.budget->energy];
  if (energy < kRoundingErrors * means.step.budget_turnover * means.step.dt) return std::nullopt;
  unexplained_ += means.step.budget_residual * means.step.dt;
  turnover_ += means.step.budget_turnover * means.step.dt;
  slack_ += (means.step.budget_slack + fast_decay) * means.step.dt;
  // When a steep source starts a flow from rest, the first energies have large relative errors.
  const bool is_starting = energy > 2 * std::exchange(last_energy_, energy);
  if (is_starting ||
      std::abs(unexplained_) <= kOfTheTurnover * turnover_ + kOfTheEnergy * energy + slack_)
    return std::nullopt;
  has_budget_warning_ = true;
  return fmt::format(
      "the energy budget does not close: {:.3g} is unexplained, where its terms have moved "
      "{:.3g} and the energy is {:.3g}; take shorter steps",
      unexplained_, turnover_, energy);
}

std::string Auditor::resolution_summary() const {
  std::vector<std::string> resolved;
  std::vector<std::string> others;
  for (const FieldRecord& field : record_.fields)
    (field.resolved ? resolved : others).push_back(field.name);
  if (others.empty()) return fmt::format("Every field is resolved: {}.", fmt::join(resolved, ", "));
  const std::string line =
      fmt::format("The grid is too coarse, and leaves {} under-resolved.", fmt::join(others, ", "));
  return resolved.empty() ? line
                          : fmt::format("{} It resolves {}.", line, fmt::join(resolved, ", "));
}

std::string Auditor::earlier_resolution_warning(Instant now) const {
  // An unstable step also fills the spectrum's tail, but only in the last few steps.
  constexpr Index kLongBefore = 50;
  std::vector<std::string> names;
  for (const FieldRecord& field : record_.fields) {
    if (field.under_resolved_at && field.under_resolved_at->step + kLongBefore <= now.step)
      names.push_back(field.name);
  }
  if (names.empty()) return "";
  return fmt::format(". The grid had left {} under-resolved, which can also be the cause",
                     fmt::join(names, ", "));
}

}  // namespace whorl::app
