#include "app/simulation/simulation_core.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "app/deck/compute.hpp"
#include "app/input/initial_file.hpp"
#include "app/simulation/gpu_self_check.hpp"
#include "io/src/checkpoint/checkpoint.hpp"
#include "solvers/src/control/checkpoint_arrays.hpp"

namespace whorl::app {
namespace {

fft::Plan plan_and_check(const Job& job, const fft::Communicator& world, const Console& console,
                         const TuningLimits& limits) {
  fft::Plan plan = plan_job(job, world, console, limits);
  console.say(fmt::format("Whorl {}: {}; {}", WHORL_VERSION, job.title(), summarise_plan(plan)));
  if (plan.on_gpu()) console.say(check_gpu_against_cpu(job, plan, world));
  return plan;
}

}  // namespace

fft::Plan plan_job(const Job& job, const fft::Communicator& world, const Console& console,
                   const TuningLimits& limits) {
  const Workload step{
      job.title(), job.model.domain.grid,
      [&](const fft::Execution& execution, const fft::Cluster& cluster) {
        return solvers::make_plan(job.model, wants_single_precision(job.settings), execution,
                                  cluster);
      },
      [&](const fft::Plan& plan, int rank) {
        return solvers::step_loads(job.model, plan)[rank].memory;
      },
      // The time of a step does not depend on the state, so the state stays at zero.
      [&](const fft::Plan& plan) {
        return [core = std::make_shared<SimulationCore>(job.model, plan, world), dt = job.span.dt] {
          core->step(dt);
        };
      }};
  return choose_plan(job.settings, step, world, console, limits);
}

std::string describe_overflow(Instant now, const fft::TransportOverflow& overflow) {
  return fmt::format("the run stopped after {}: {}; use scaled_half, fixed16 or native",
                     describe(now), overflow.what());
}

SimulationCore::SimulationCore(const Job& job, const fft::Communicator& world,
                               const Console& console, const TuningLimits& limits)
    : SimulationCore(job.model, plan_and_check(job, world, console, limits), world) {}

SimulationCore::SimulationCore(const solvers::Model& model, bool single_precision,
                               const fft::Execution& execution, const fft::Communicator& world)
    : SimulationCore(model,
                     solvers::make_plan(model, single_precision, execution,
                                        fft::Cluster::running(world, execution)),
                     world) {}

SimulationCore::SimulationCore(solvers::Model model, fft::Plan plan, const fft::Communicator& world)
    : model_(std::move(model)),
      plan_(std::move(plan)),
      world_(world),
      solver_(solvers::Solver::create(model_, plan_, world_)),
      view_(model_, plan_, *solver_, world_) {}

void SimulationCore::start_clock(Clock clock) {
  clock_ = std::move(clock);
  controller_.emplace(model_, plan_, *solver_, *clock_);
  detector_.emplace(model_, solver_->means());
  means_after_step_.reset();
  step_of_new_field_.reset();
}

void SimulationCore::require_finite_start(const Job& job) {
  if (const auto instability = detector_->instability(solver_->means()))
    job.settings.fail("initial", fmt::format("the initial fields are too large: {}", *instability));
}

solvers::InitialReport SimulationCore::start(const Job& job, const InitialFile* files) {
  if (files != nullptr) files->load(view_);
  solvers::InitialReport report = start();
  start_clock(files != nullptr ? files->inherit(view_) : Clock(job.span));
  require_finite_start(job);
  return report;
}

void SimulationCore::resume(const Job& job, const io::Path& checkpoint,
                            const io::CheckpointHeader& header) {
  io::read_checkpoint_modes(checkpoint, view_.layout(), view_.mode_fields());
  const auto state = solvers::solver_state_from(header.memory, model_);
  if (!state)
    throw io::DamagedCheckpoint(checkpoint.string() +
                                " is damaged: it lacks the state of the forcing");
  solver_->resume(header.now.step, *state);
  auto particles = solvers::ParticleTable::share_of(model_, world_);
  if (const std::optional<io::DistributedTable> table = view_.as_table(particles)) {
    io::read_checkpoint_particles(checkpoint, world_, *table);
    solver_->restore_particles(particles);
  }
  start_clock(Clock(job.span, header.now, header.dt == job.span.dt ? header.origin : header.now,
                    solvers::controller_state_from(header.step_history)));
  require_finite_start(job);
}

void SimulationCore::write_checkpoint(const io::Path& path, const std::string& deck,
                                      const io::BranchPoint& branch) const {
  solvers::ParticleTable particles{};
  if (!model_.particles.empty()) particles = solver_->particles();
  io::write_checkpoint(path, view_.layout(),
                       {clock_->now(), clock_->dt(), clock_->origin(), deck,
                        solvers::to_checkpoint_array(solver_->restart_state()), branch,
                        solvers::to_checkpoint_array(clock_->controller_state())},
                       view_.mode_fields(), view_.as_table(particles));
  particles = {};
  // MPI-IO can fail to write without reporting an error.
  io::verify_checkpoint(path, world_);
}

std::optional<std::string> SimulationCore::write_field(const solvers::Field& field,
                                                       std::span<const double> values) {
  bool is_small = false;
  try {
    is_small = solver_->write_points(field, values, [&] {
      const solvers::Means& means = solver_->means();
      if (const auto instability = InstabilityDetector(model_, means).instability(means))
        throw Diverged(*instability);
    });
  } catch (const Diverged& instability) {
    return fmt::format("the values are too large: {}", instability.what());
  } catch (const solvers::BadValue& error) {
    return fmt::format("'{}' {}", error.key, error.what());
  }
  detector_->restart(solver_->means());
  means_after_step_.reset();
  if (is_small) return std::nullopt;

  const Instant now = clock_->now();
  std::optional<Index> steps;
  if (step_of_new_field_) steps = now.step - *step_of_new_field_;
  step_of_new_field_ = now.step;
  *clock_ = Clock(clock_->span(), now, clock_->origin(), controller_->state_for_new_field(steps));
  controller_.emplace(model_, plan_, *solver_, *clock_);
  return std::nullopt;
}

void SimulationCore::set_end(std::optional<double> end) {
  if (clock_->span().end == end && !clock_->span().steps) return;
  TimeSpan span = clock_->span();
  span.end = end;
  span.steps.reset();
  *clock_ = Clock(std::move(span), clock_->now(), clock_->origin(), clock_->controller_state());
}

std::optional<std::string> SimulationCore::check_first_step() {
  const solvers::TimestepLimits limits = solver_->timestep_limits();
  return detector_->check_first_step(*clock_, limits, controller_->next_dt());
}

void SimulationCore::step() {
  const Instant before = clock_->now();
  means_after_step_.reset();
  solvers::TimestepLimits limits;
  try {
    limits = controller_->step();
  } catch (const solvers::StepFailed& failure) {
    throw Diverged(fmt::format("the run stopped after {}: {}", describe(before), failure.what()));
  }
  const solvers::Means& means = means_after_step_.emplace(solver_->means());
  std::optional<std::string> instability = detector_->instability(means, clock_->now().time);
  if (const auto field = controller_->unstable_field(); field && !instability)
    instability =
        *field + " keeps growing, and the error of each step is about as large as the field";
  if (!instability && clock_->span().cfl && !(clock_->now().time > before.time))
    instability = "the step has shrunk to nothing";
  if (!instability) return;
  throw Diverged(fmt::format("the solution diverged at {}: {}; {}", describe(clock_->now()),
                             *instability, detector_->likely_cause(limits, means.step.dt)));
}

std::vector<std::string> SimulationCore::step_warnings() {
  return detector_->step_warnings(*clock_, *controller_);
}

solvers::Means SimulationCore::means() {
  if (means_after_step_) return *means_after_step_;
  const solvers::TimestepLimits limits = solver_->timestep_limits();
  solvers::Means means = solver_->means();
  means.step.dt = clock_->span().cfl ? controller_->next_dt() : clock_->span().dt;
  means.step.cfl = means.step.dt * limits.courant;
  return means;
}

std::vector<double> SimulationCore::statistics(
    const solvers::Means& means, std::span<const solvers::PointStatistic> extra) const {
  std::vector<double> values = model_.diagnostics.evaluate(solver_->for_statistics(means));
  std::map<std::string, solvers::Moments> moments;
  for (const auto& [name, of, value] : extra) {
    if (!moments.contains(of.name)) moments[of.name] = solver_->moments(of);
    values.push_back(value(moments[of.name]));
  }
  std::ranges::copy(solver_->columns(values), std::back_inserter(values));
  return values;
}

}  // namespace whorl::app
