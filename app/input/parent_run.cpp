#include "app/input/parent_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/deck/option_table.hpp"
#include "io/src/deck/deck.hpp"
#include "solvers/src/control/checkpoint_arrays.hpp"
#include "solvers/src/solver/branch.hpp"
#include "solvers/src/solver/catalogue.hpp"

namespace whorl::app {

ParentRun::ParentRun(const Job& job, io::Path checkpoint, const fft::Communicator& world)
    : job_(job),
      path_(std::move(checkpoint)),
      world_(world),
      keeps_clock_(job.settings.enabled("initial.keep_clock")),
      header_(io::read_checkpoint_header(path_, world)),
      settings_(io::read_deck(header_.deck, path_.string(), {}, option_table())),
      model_(solvers::build_model(settings_)) {
  if (!keeps_clock_) return;
  // The parent's own deck must work for its branches, so the same `time.start` is accepted.
  if (const double start = job.settings.number("time.start");
      start != 0 && start != settings_.number("time.start")) {
    job.settings.fail(
        "time.start",
        "'time.start' and 'initial.keep_clock' both set the clock; remove one of them");
  }
  match_particles();
  // The fields would be translated to the new box, but the force would not.
  const solvers::Equations& equations = job.model.equations;
  if (model_.domain.origin != job.model.domain.origin &&
      (equations.has_noise() || (equations.forcing && equations.forcing->is_random()))) {
    job.settings.fail("grid.origin",
                      fmt::format("'initial.keep_clock' cannot continue the random force of {}, "
                                  "which has another 'grid.origin'",
                                  path_.string()));
  }
}

void ParentRun::match_particles() {
  Index first = 0;
  for (const solvers::ParticleGroup& group : job_.model.particles) {
    const std::string key = "particles." + group.name;
    Index theirs = 0;
    for (const solvers::ParticleGroup& earlier : model_.particles) {
      if (earlier.name != group.name) {
        theirs += earlier.count;
        continue;
      }
      if (earlier.count != group.count || model_.domain.length != job_.model.domain.length ||
          model_.domain.origin != job_.model.domain.origin) {
        job_.settings.fail(
            key,
            fmt::format("'initial.keep_clock' cannot continue '{}', since {} has {}; give "
                        "the group another name to release it afresh",
                        key, path_.string(),
                        earlier.count != group.count ? fmt::format("{} of them", earlier.count)
                                                     : "another 'grid.length' or 'grid.origin'"));
      }
      shared_groups_.push_back({{first, first + group.count}, theirs - first});
    }
    first += group.count;
  }
}

bool ParentRun::has_the_same_constraints() const {
  const auto same = [&](const std::string& key) {
    const options::Setting* const theirs = settings_.find(key);
    const options::Setting* const ours = job_.settings.find(key);
    return theirs != nullptr && ours != nullptr ? theirs->values == ours->values : theirs == ours;
  };
  for (const std::string& name : job_.settings.names_in("physics.fields")) {
    if (!same("physics.fields." + name)) return false;
  }
  // On a Chebyshev axis the conditions at the walls are constraints too.
  const std::vector<solvers::Field>& earlier = model_.equations.fields;
  for (const solvers::Field& field : job_.model.equations.fields) {
    const auto theirs = std::ranges::find(earlier, field.name, &solvers::Field::name);
    if (model_.domain.grid.has_chebyshev() && theirs != earlier.end() &&
        theirs->walls != field.walls)
      return false;
  }
  return std::ranges::all_of(std::array{"grid.points", "grid.length", "grid.origin", "grid.dealias",
                                        "grid.basis", "physics.model", "physics.mean_velocity"},
                             same);
}

solvers::ParticleTable ParentRun::read_particles(const SolverView& view) const {
  using solvers::ParticleTable;
  ParticleTable table = view.solver().particles();
  // A new group has no history, so the fluid's velocity at its particles is taken as steady in the
  // first step.
  for (Index id = table.ids.begin; id < table.ids.end; ++id)
    std::copy_n(table.row(id) + ParticleTable::kFluid, 3,
                table.row(id) + ParticleTable::kLastFluid);
  for (const SharedGroup& group : shared_groups_) {
    const fft::Range mine = fft::intersect(group.ids, table.ids);
    io::DistributedTable rows{model_.count_particles(), ParticleTable::kColumns, {0, 0}, {}};
    if (!mine.empty()) {
      rows.mine = {mine.begin + group.to_parent, mine.end + group.to_parent};
      rows.values = std::span(table.row(mine.begin), mine.size() * ParticleTable::kColumns);
    }
    io::read_checkpoint_particle_rows(path_, world_, rows);
  }
  return table;
}

Clock ParentRun::transfer_state(const SolverView& view) const {
  solvers::Solver& solver = view.solver();
  std::optional<solvers::ParticleTable> particles;
  if (!shared_groups_.empty()) particles = read_particles(view);
  const auto state = solvers::solver_state_from(header_.memory, model_);
  if (!state)
    throw io::DamagedCheckpoint(path_.string() + " is damaged: it lacks the state of the forcing");
  solver.resume(job_.span.start.step,
                solvers::inherit_state(model_, *state, job_.model, solver.restart_state(),
                                       particles.has_value()));
  if (particles) solver.restore_particles(*particles);
  if (!keeps_clock_) return Clock(job_.span);
  return {job_.span, header_.now, header_.dt == job_.span.dt ? header_.origin : header_.now,
          solvers::controller_state_from(header_.step_history)};
}

}  // namespace whorl::app
