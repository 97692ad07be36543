#include "app/audits/resolution_audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "solvers/src/equations/common/resolution.hpp"

namespace whorl::app {
namespace {

std::string resolution_warning(const solvers::ResolutionAudit& audit, const solvers::Means& means) {
  const std::string subject =
      audit.kmax_eta ? fmt::format("the flow is under-resolved: kmax eta is {:.2f}, below 1, and",
                                   std::floor(100 * audit.kmax_eta(means)) / 100)
                     : audit.field.name + " is under-resolved:";
  return fmt::format("{} {:.0f}% of its {} is in the highest fifth of the wavenumbers; {}", subject,
                     100 * audit.tail(means).share, audit.quantity, audit.remedy);
}

}  // namespace

// The grid resolves a layer once it has diffused over about 20 length / modes^2. A flow's
// rate_to_resolve is viscosity (pi / length)^2.
bool has_young_wall_layers(const solvers::Model& model, Instant now, double start_time) {
  constexpr Index kFewestSteps = 30;
  constexpr Index kMostSteps = 1000;
  constexpr double kAge = 3000;
  const std::optional<solvers::ChebyshevAxis> across = model.domain.chebyshev();
  if (!across || now.step >= kMostSteps) return false;
  const double rate = model.timestep_rules.rate_to_resolve * std::pow(across->modes, 4);
  return now.step < kFewestSteps || (rate > 0 && rate * (now.time - start_time) < kAge);
}

ResolutionAuditor::ResolutionAuditor(const solvers::Model& model, double epsilon,
                                     const FormulaFindings& formulas, AuditRecord& record)
    : model_(model),
      epsilon_(epsilon),
      formulas_(formulas),
      record_(record),
      last_(model.audit_rules.resolution.size()) {}

ResolutionAuditor::Observation ResolutionAuditor::observe(std::size_t field, Instant now,
                                                          const solvers::Means& means) {
  using Error = solvers::ResolutionAudit::Error;
  // A field whose variance has decayed below this fraction of its peak is no longer checked.
  constexpr double kDecayed = 1e-6;
  const solvers::ResolutionAudit& audit = model_.audit_rules.resolution[field];
  FieldRecord& record = record_.fields[field];
  const solvers::SpectralTail tail = audit.tail(means);
  record.peak_mean_square = std::max(
      {record.peak_mean_square, tail.mean_square, audit.sources ? audit.sources(means) : 0});
  // Sources that cancel, or that the projection removes, leave the same errors step after step. A
  // field that is no larger than their sum is only noise.
  const double left_by_sources =
      std::pow(std::min(10 * epsilon_, 1e-4) * (now.time - record_.start_time) *
                   solvers::source_magnitude(audit.field, model_, means, now.time),
               2);
  record.peak_variance =
      std::max({record.peak_variance, tail.variance, left_by_sources / kDecayed});

  // Rounding errors add up as a random walk where nothing damps them.
  const double rounding = std::clamp(10 * epsilon_ * std::sqrt(static_cast<double>(now.step + 1)),
                                     1e-10, std::max(1e-4, epsilon_));
  const double noise =
      std::pow(std::max(rounding, audit.negligible_tail), 2) * record.peak_mean_square;
  const bool exact =
      audit.error == Error::none_between_points ||
      (audit.error == Error::none_between_modes && !formulas_.truncated.contains(record.name));
  const bool too_rough = !exact && tail.share > audit.largest_share && tail.tail_variance > noise &&
                         tail.variance > kDecayed * record.peak_variance &&
                         (!audit.kmax_eta || audit.kmax_eta(means) < 1);
  record.resolved =
      !too_rough && !record.under_resolved_at && !formulas_.unresolved.contains(record.name);
  return {tail.share, tail.variance > std::max(noise, left_by_sources), too_rough};
}

void ResolutionAuditor::begin(Instant now, const solvers::Means& means) {
  for (std::size_t field = 0; field < last_.size(); ++field)
    last_[field] = observe(field, now, means);
}

// A jump in an initial field, a source or a medium fills the spectrum's tail at first, and
// diffusion soon empties it. So a full tail is reported only if it has just risen above the limit,
// or has stopped falling.
std::vector<std::string> ResolutionAuditor::after_step(Instant now, const solvers::Means& means) {
  constexpr Index kStepsOfStartUp = 100;
  std::vector<std::string> warnings;
  for (std::size_t field = 0; field < last_.size(); ++field) {
    const solvers::ResolutionAudit& audit = model_.audit_rules.resolution[field];
    FieldRecord& record = record_.fields[field];
    const Observation seen = observe(field, now, means);
    const Observation before = std::exchange(last_[field], seen);
    if (!seen.too_rough || record.under_resolved_at ||
        has_young_wall_layers(model_, now, record_.start_time))
      continue;
    const bool has_filled = before.has_signal && before.share <= audit.largest_share;
    const bool persists = now.step >= kStepsOfStartUp && seen.share >= before.share;
    if (!has_filled && !persists && !audit.kmax_eta) continue;
    record.under_resolved_at = now;
    record.warning = resolution_warning(audit, means);
    warnings.push_back(record.warning);
  }
  return warnings;
}

std::vector<std::string> ResolutionAuditor::at_end(const solvers::Means& means) const {
  std::vector<std::string> warnings;
  for (std::size_t field = 0; field < last_.size(); ++field) {
    if (last_[field].too_rough && !record_.fields[field].under_resolved_at)
      warnings.push_back(resolution_warning(model_.audit_rules.resolution[field], means));
  }
  return warnings;
}

}  // namespace whorl::app
