#include "solvers/src/equations/common/resolution.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "solvers/src/loops/common_kernels.hpp"

namespace whorl::solvers {
namespace {

/// Sums the TailMeans, in their order. The gradient is in units of each axis's cutoff, so that a
/// fine axis does not hide a coarse one.
template <int Components>
struct TailSums {
  NearCutoff near_cutoff;

  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> modes, Values<double> sums) const {
    const Vector<double> scale = near_cutoff.inverse_cutoff;
    const double square = norm(modes.template vector<Components>());
    const double gradient =
        Vector<double>{k.x * scale.x, k.y * scale.y, k.z * scale.z}.squared() * square;
    const double in_tail = near_cutoff(k) ? 1 : 0;
    sums[0] += square;
    sums[1] += unless_mean(k) * square;
    sums[2] += in_tail * square;
    sums[3] += gradient;
    sums[4] += in_tail * gradient;
  }
};

std::function<SpectralTail(const Means&)> tail_of(const TailMeans& tail) {
  return [tail](const Means& means) {
    return SpectralTail{means[tail.mean_square], means[tail.variance], means[tail.tail_variance],
                        ratio_or_zero(means[tail.tail_gradient], means[tail.scaled_gradient])};
  };
}

auto find_audit(const Field& field, Model& model) {
  return std::find_if(model.audit_rules.resolution.begin(), model.audit_rules.resolution.end(),
                      [&](const ResolutionAudit& audit) { return audit.field.name == field.name; });
}

}  // namespace

TailMeans measure_tail(const Field& field, Model& model) {
  const auto [entry, is_new] = model.audit_rules.tail_means.try_emplace(field.name);
  TailMeans& tail = entry->second;
  if (!is_new) return tail;
  Diagnostics& diagnostics = model.diagnostics;
  const auto declare = [&](const std::string& what) {
    return diagnostics.declare_mean(what + " of " + field.name);
  };
  tail = {declare("mean square"), declare("variance"), declare("tail"), declare("gradient"),
          declare("gradient's tail")};
  const std::vector means{tail.mean_square, tail.variance, tail.tail_variance, tail.scaled_gradient,
                          tail.tail_gradient};
  const NearCutoff near_cutoff{model.domain.inverse_cutoff_in_kernels()};
  for (int c = 0; c < field.components; c += 3) {
    const Field part{field.name,      std::min(3, field.components - c),
                     field.first + c, field.is_vector,
                     field.walls,     field.parities};
    if (part.components == 1)
      diagnostics.add_spectral_average(means, part, TailSums<1>{near_cutoff});
    if (part.components == 2)
      diagnostics.add_spectral_average(means, part, TailSums<2>{near_cutoff});
    if (part.components == 3)
      diagnostics.add_spectral_average(means, part, TailSums<3>{near_cutoff});
  }
  return tail;
}

ResolutionAudit& audit_resolution(const Field& field, Model& model) {
  model.audit_rules.resolution.push_back({field, tail_of(measure_tail(field, model))});
  return model.audit_rules.resolution.back();
}

void judge_by_variance(double largest_share, ResolutionAudit& audit) {
  audit.quantity = "variance";
  audit.largest_share = largest_share;
  audit.tail = [by_gradient = audit.tail](const Means& means) {
    SpectralTail tail = by_gradient(means);
    tail.share = ratio_or_zero(tail.tail_variance, tail.variance);
    return tail;
  };
}

// A k^(-5/3) spectrum has under a fifth of its variance in the tail, and a spectrum in
// equipartition has over half.
void audit_as_large_eddies(const Field& field, Model& model) {
  const auto audit = find_audit(field, model);
  if (audit == model.audit_rules.resolution.end())
    throw std::logic_error(field.name + " has no audit of its resolution yet");
  if (audit->kmax_eta) {
    audit->tail = tail_of(measure_tail(field, model));
    audit->kmax_eta = nullptr;
  }
  judge_by_variance(0.4, *audit);
  audit->remedy = "raise grid.points or the eddy viscosity";
}

void complete_audits(Model& model) {
  for (const Field& field : model.equations.fields) {
    if (find_audit(field, model) == model.audit_rules.resolution.end())
      audit_resolution(field, model);
  }
  std::sort(model.audit_rules.resolution.begin(), model.audit_rules.resolution.end(),
            [](const ResolutionAudit& a, const ResolutionAudit& b) {
              return a.field.first < b.field.first;
            });
}

void require_wavenumber(double least, double ample, const std::string& what, Model& model) {
  const Domain& domain = model.domain;
  if (domain.kmax() == 0 || domain.kmax() >= least) return;
  std::vector<double> points;
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    const double modes = std::ceil(ample / domain.wavenumber(axis, 1));
    const double needed = std::floor(modes / domain.modes_per_point(axis)) + 1;
    points.push_back(std::max(static_cast<double>(domain.grid.points(axis)),
                              domain.varies_along(axis) ? needed : 1));
  }
  model.warnings.push_back(fmt::format(
      "the grid is too coarse, and the run will be under-resolved: it keeps wavenumbers up to "
      "{:.3g}, but {} need about {:.3g}; raise grid.points to [{:.0f}] or more",
      domain.kmax(), what, ample, fmt::join(points, ", ")));
}

double source_magnitude(const Field& field, const Model& model, const Means& means, double time) {
  double sum = 0;
  for (const SourceTerm& source : model.timestep_rules.sources) {
    if (source.field.first == field.first) sum += source.magnitude(means, time);
  }
  return sum;
}

double gradient_scale(const ScalarInMedium& scalar, const Domain& domain, const Means& means) {
  double cutoff = 0;
  for (int axis = 0; axis < domain.dimensions(); ++axis)
    cutoff = std::max(cutoff, domain.wavenumber(axis, domain.grid.highest_mode(axis)));
  return std::hypot(std::sqrt(scalar.mean_gradient.squared()),
                    cutoff * std::sqrt(means[scalar.scaled_gradient]));
}

}  // namespace whorl::solvers
