// `whorl verify` checks a build and a machine against exact solutions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "app/cli/commands.hpp"
#include "app/cli/machine_check.hpp"
#include "app/common/launcher.hpp"
#include "app/deck/compute.hpp"
#include "app/deck/option_table.hpp"
#include "app/simulation/simulation_core.hpp"
#include "io/src/deck/deck.hpp"
#include "options/src/expression/formula.hpp"
#include "solvers/src/model/position_in_box.hpp"

namespace whorl::app {
namespace {

constexpr int kSteps = 20;
constexpr double kDt = 1e-3;  // short enough that RK4's error is below round-off

struct ExactSolution {
  std::string name;
  std::vector<Index> points;
  std::string physics;
  std::string field;
  std::vector<std::string> formulas;  ///< for each component, with {t} for the time
  std::string basis = "fourier";
  std::string boundaries = "{}";
  int substeps = 1;  ///< for a scheme of lower order
  bool tries_fftw = false;
};

// The flows drift with a uniform wind. At rest their advection is a gradient, which the projection
// would remove however wrong it was.
std::vector<ExactSolution> exact_solutions(bool on_gpu) {
  const std::string heat = "{model: diffusion, scalars: {theta: {diffusivity: 0.5}}}";
  const std::string flow = "{model: navier_stokes, viscosity: 0.5}";
  const std::vector<std::string> abc{
      "1.0 + exp(-2*{t}) * (sin(2*(z + 0.3*{t})) + 0.5*cos(2*(y - 0.5*{t})))",
      "0.5 + exp(-2*{t}) * (0.7*sin(2*(x - {t})) + cos(2*(z + 0.3*{t})))",
      "-0.3 + exp(-2*{t}) * (0.5*sin(2*(y - 0.5*{t})) + 0.7*cos(2*(x - {t})))"};
  const std::vector<std::string> between_walls{"1.0 + exp(-{t}) * sin(x - {t}) * cos(y)",
                                               "-exp(-{t}) * cos(x - {t}) * sin(y)"};
  std::vector<ExactSolution> solutions{
      {"diffusion",
       {90},
       heat,
       "theta",
       {"1 + exp(-0.5*{t})*sin(x) + exp(-60.5*{t})*cos(11*x + 1)"}},
      {"diffusion", {20, 36, 48}, heat, "theta", {"exp(-19*{t}) * sin(2*x + 1) * cos(3*y - 5*z)"}},
      {"drifting Taylor-Green vortex",
       {96, 80},
       flow,
       "velocity",
       {"1.0 + exp(-{t}) * sin(x - {t}) * cos(y - 0.5*{t})",
        "0.5 - exp(-{t}) * cos(x - {t}) * sin(y - 0.5*{t})"}},
      {"drifting ABC flow", {64, 48, 40}, flow, "velocity", abc},
      {"drifting ABC flow", {28, 22, 13}, flow, "velocity", abc},
      {"drifting ABC flow", {19, 34, 18}, flow, "velocity", abc},
      {"drifting ABC flow", {20, 14, 12}, flow, "velocity", abc, "fourier", "{}", 1, true},
      {"diffusion in a closed box",
       {24, 20, 16},
       heat,
       "theta",
       {"0.5 + exp(-9.40625*{t}) * cos(1.5*x) * sin(4*y) * sin(0.75*z)"},
       "sine_cosine",
       "{theta: {y: 0.5, z: [0.5, no_flux]}}"},
      {"Taylor-Green vortex that drifts between walls",
       {48, 40},
       flow,
       "velocity",
       between_walls,
       "[fourier, sine_cosine]"},
  };
  if (on_gpu) return solutions;
  solutions.push_back({"the same vortex with a Chebyshev axis",
                       {12, 36},
                       flow,
                       "velocity",
                       between_walls,
                       "[fourier, chebyshev]",
                       "{velocity: {y: free_slip}}",
                       4});
  return solutions;
}

std::vector<std::string> formulas_at(const ExactSolution& exact, double time) {
  std::vector<std::string> formulas;
  for (const std::string& formula : exact.formulas)
    formulas.push_back(fmt::format(fmt::runtime(formula), fmt::arg("t", time)));
  return formulas;
}

Job job_for(const ExactSolution& exact, std::vector<std::string> overrides, bool on_gpu) {
  const std::string initial = fmt::format("\"{}\"", fmt::join(formulas_at(exact, 0), "\", \""));
  const std::string deck = fmt::format(
      "{{grid: {{points: [{}], basis: {}}}, boundaries: {}, physics: {}, initial: {{{}: {}}}, "
      "time: {{dt: {}, steps: {}}}, "
      "output: {{directory: unused}}}}",
      fmt::join(exact.points, ", "), exact.basis, exact.boundaries, exact.physics, exact.field,
      exact.formulas.size() > 1 ? "[" + initial + "]" : initial, kDt, kSteps);
  overrides.emplace_back("compute.tune=false");
  if (exact.points.size() < 3)
    overrides.insert(overrides.end(), {"compute.layout=auto", "compute.process_grid=auto"});
  if (exact.tries_fftw && fft::has_fftw() && !on_gpu)
    overrides.emplace_back("compute.backend=fftw");
  return make_job(io::read_deck(deck, "whorl", overrides, option_table()));
}

double largest_error(const ExactSolution& exact, const Job& job, const fft::Plan& plan,
                     const fft::Communicator& world) {
  SimulationCore simulation(job.model, plan, world);
  simulation.start();
  for (int step = 0; step < kSteps * exact.substeps; ++step) simulation.step(kDt / exact.substeps);

  const fft::Box box = plan.decomposition().point_box(world.rank());
  const Index components = std::ssize(exact.formulas);
  std::vector<double> values(fft::volume(box) * components);
  simulation.solver().prepare_points(exact.field);
  simulation.solver().read_points(box, values);
  double worst = 0;
  for (Index c = 0; c < components; ++c) {
    options::Formula formula(formulas_at(exact, kSteps * kDt)[c], job.model.domain.dimensions());
    for (Index at = 0; at < fft::volume(box); ++at) {
      const auto position = solvers::position_in_box(job.model.domain, box, at);
      const double error = std::abs(values[at * components + c] - formula(position));
      worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
    }
  }
  return world.max(worst);
}

// The fields change by about 0.05 in these steps, which is far more than any of these tolerances.
double tolerance(const fft::Plan& plan) {
  const fft::Transport transport = plan.execution().transport;
  if (transport != fft::Transport::native && transport != fft::Transport::float32) return 1e-3;
  if (plan.single_precision()) return 2e-5;
  return transport == fft::Transport::float32 ? 1e-6 : 1e-12;
}

}  // namespace

void verify(const VerifyArguments& arguments, const fft::Communicator& world) {
  // Only `compute` keys may be set, and a bad one is reported before anything is printed.
  const std::vector<std::string>& overrides = arguments.overrides;
  const options::Settings compute = io::read_deck("{}", "whorl", overrides, compute_options());
  const fft::Execution execution =
      read_execution(compute, fft::Grid(std::array<Index, 3>{64, 48, 40}, fft::Truncation::none),
                     world.size(), world);
  require_one_mpi_job(arguments.directory.value_or("."));

  const Console console(world);
  console.say(describe_ranks(execution.threads, world));
  int failures = 0;
  const std::vector<ExactSolution> solutions = exact_solutions(wants_gpu(compute));
  for (const ExactSolution& exact : solutions) {
    const Job job = job_for(exact, overrides, wants_gpu(compute));
    const fft::Plan plan = plan_job(job, world, console);
    const double error = largest_error(exact, job, plan, world);
    const bool passed = error <= tolerance(plan);
    failures += passed ? 0 : 1;
    console.say(fmt::format("{:<6}  {} on {} points: error {:.1e}, limit {:.0e}\n        {}",
                            passed ? "ok" : "FAILED", exact.name, fmt::join(exact.points, " x "),
                            error, tolerance(plan), summarise_plan(plan)));
  }
  if (failures > 0) {
    throw fft::CollectiveError(fmt::format(
        "{} of {} exact solutions came out wrong; do not trust this build on this machine",
        failures, solutions.size()));
  }
  check_file_system(arguments.directory, world, console);
  console.say(fmt::format("All {} exact solutions are reproduced.", solutions.size()));
}

}  // namespace whorl::app
