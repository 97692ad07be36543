#include "app/simulation/gpu_self_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "app/simulation/small_model.hpp"
#include "app/simulation/step_comparison.hpp"
#include "io/src/deck/deck.hpp"
#include "solvers/src/solver/catalogue.hpp"

namespace whorl::app {
namespace {

/// It has the job's bases. Between walls its velocity is a sine or a cosine series, and its scalar
/// a series of quarter waves.
solvers::Model small_flow(const Job& job) {
  const int dimensions = std::max(job.model.domain.dimensions(), 2);
  std::vector<std::string> bases;
  std::vector<std::string> conditions;
  for (int axis = 0; axis < dimensions; ++axis) {
    const bool has_walls = job.model.domain.grid.has_walls(axis);
    bases.emplace_back(has_walls ? "sine_cosine" : "fourier");
    if (!has_walls) continue;
    conditions.push_back(
        fmt::format("{}: [{}]", "xyz"[axis], axis == 1 ? "0, no_flux" : "no_flux, 0"));
  }
  const std::string deck = fmt::format(
      "{{grid: {{points: [{}], basis: [{}], dealias: {}}}, time: {{scheme: {}}}, physics: {{model: "
      "navier_stokes, viscosity: 0.02, forcing: {{kind: constant_power}}, scalars: {{s: "
      "{{diffusivity: 0.03}}}}}}, initial: {{velocity: {{kind: random}}, s: {{kind: random}}}}{}}}",
      fmt::join(small_grid(dimensions), ", "), fmt::join(bases, ", "),
      job.settings.text("grid.dealias"),
      job.model.time_scheme.is_implicit() ? "rk2" : job.model.time_scheme.name,
      conditions.empty() ? ""
                         : fmt::format(", boundaries: {{s: {{{}}}}}", fmt::join(conditions, ", ")));
  options::Settings settings = io::read_deck(deck, "whorl", {}, solvers::model_options());
  return solvers::build_model(settings);
}

double require_agreement(const std::string& what, double error, double limit) {
  if (error <= limit) return error;
  throw fft::CollectiveError(
      fmt::format("the GPU failed its self-check: one small step of {} differs from the CPU's by "
                  "{:.1e}, and rounding explains {:.0e}; do not trust this build on this GPU",
                  what, error, limit));
}

/// Returns the GPU's relative error, or nothing if the CPU finds no step to compare with. A step is
/// unfit if it amplifies rounding too much, which shows when the CPU repeats it with noise.
std::optional<double> check_own_model(const Job& job, const fft::Plan& plan,
                                      const fft::Communicator& world) try {
  const std::optional<solvers::Model> model = small_model(job, world);
  if (!model) return std::nullopt;
  const StepComparison steps(*model, job.span.start.time, plan, world);
  const double limit =
      std::max(plan.single_precision() ? 1e-4 : 1e-9,
               model->time_scheme.is_implicit() ? 1000 * model->time_scheme.tolerance : 0);
  double dt = std::min(0.25 / steps.fastest_rate(), job.span.cfl ? HUGE_VAL : job.span.dt);
  if (!std::isfinite(dt)) dt = job.span.dt;
  for (int tries = 0; tries < 4; ++tries, dt /= 20) {
    StepComparison::State expected;
    try {
      expected = steps.step(fft::Backend::automatic, dt);
      if (steps.with_rounding_noise().error_of(fft::Backend::automatic, dt, expected) > limit / 30)
        continue;
    } catch (const solvers::StepFailed&) {
      continue;
    }
    return require_agreement("this deck's model", steps.error_of(fft::Backend::cufft, dt, expected),
                             limit);
  }
  return std::nullopt;
} catch (const solvers::BadValue&) {
  return std::nullopt;  // If the real grid has this error too, the run reports it.
}

}  // namespace

std::string check_gpu_against_cpu(const Job& job, const fft::Plan& plan,
                                  const fft::Communicator& world) {
  constexpr double kTestFlowDt = 0.05;
  const solvers::Model flow = small_flow(job);
  const StepComparison steps(flow, 0, plan, world);
  const StepComparison::State expected = steps.step(fft::Backend::automatic, kTestFlowDt);
  const double of_flow =
      require_agreement("a test flow", steps.error_of(fft::Backend::cufft, kTestFlowDt, expected),
                        plan.single_precision() ? 2e-6 : 1e-13);
  const std::optional<double> of_own = check_own_model(job, plan, world);
  return fmt::format("One small step on the GPU agrees with the CPU to {:.0e} for a test flow{}",
                     of_flow,
                     of_own ? fmt::format(", and to {:.0e} for this deck's model", *of_own)
                            : "; this deck's model cannot be compared on a small grid");
}

}  // namespace whorl::app
