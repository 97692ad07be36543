// Presents a solver's fields to the readers and writers of io/, which know no physics.
#pragma once

#include <vector>

#include "io/src/common/fields.hpp"
#include "io/src/common/table.hpp"
#include "solvers/src/solver/solver.hpp"

namespace whorl::app {

io::WallForm wall_form(const solvers::Field& field);

/// The model and the solver must outlive the view. Its own functions are not collective.
class SolverView {
 public:
  SolverView(const solvers::Model& model, const fft::Plan& plan, solvers::Solver& solver,
             const fft::Communicator& world);

  const io::GridLayout& layout() const { return layout_; }
  solvers::Solver& solver() const { return solver_; }
  io::PointField point_field(const std::string& name) const;
  /// The modes of every evolved field.
  std::vector<io::ModeField> mode_fields() const;
  /// Returns nothing if the model has no particles.
  std::optional<io::DistributedTable> as_table(solvers::ParticleTable& particles) const {
    if (model_.particles.empty()) return std::nullopt;
    return {{model_.count_particles(), solvers::ParticleTable::kColumns, particles.ids,
             particles.values}};
  }

 private:
  const solvers::Model& model_;
  solvers::Solver& solver_;
  io::GridLayout layout_;
};

}  // namespace whorl::app
