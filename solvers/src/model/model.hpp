// A complete description of a problem. It holds no field data, and knows nothing of ranks.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "solvers/src/model/audit_rules.hpp"
#include "solvers/src/model/diagnostics.hpp"
#include "solvers/src/model/domain.hpp"
#include "solvers/src/model/equations.hpp"
#include "solvers/src/model/initial_field.hpp"
#include "solvers/src/model/particle_group.hpp"
#include "solvers/src/model/time_scheme.hpp"
#include "solvers/src/model/timestep_rules.hpp"

namespace whorl::solvers {

/// A ModelDefinition fills it from the deck, and a Solver integrates it. Nothing here is
/// collective.
struct Model {
  /// Adds an evolved field of `count` components, which is also an observable of the same name.
  /// Its conditions at the walls are those in `boundaries`. By default a scalar has no flux,
  /// and a vector slips freely unless the axis is a Chebyshev axis. There all fields are even, and
  /// have no lift.
  Field add_field(const std::string& name, int count) { return add_field(name, count, count > 1); }
  Field add_field(const std::string& name, int count, bool is_vector);

  /// Requests an observable at the grid points at every stage. It is transformed once, however many
  /// terms request it. Returns the index of its first component among the inputs of at_point().
  /// Inputs are identified by name, so a derived one needs a name that no scalar can have, such as
  /// one with a space.
  int input(const Observable& wanted);
  int input(const std::string& name) { return input(diagnostics.observable(name)); }

  /// Whether error control also measures each field's error relative to its change in the step. It
  /// does for reactions and for models with no CFL condition, where a field can drift slowly away
  /// from a large steady value, and for tabulated operators, whose waves no other rule knows. It
  /// does on a Chebyshev axis, where the walls hold a steady profile and diffusion is not exact.
  bool watches_changes() const {
    return time_scheme.accuracy &&
           (!timestep_rules.sources.empty() || timestep_rules.speeds.empty() ||
            !equations.linear_groups.empty() || time_scheme.is_imex());
  }
  Index count_particles() const;

  Domain domain;
  /// The deck's conditions, by the name of the field and by the axis.
  std::map<std::string, std::map<int, std::array<WallCondition, 2>>> boundaries{};
  Equations equations{};
  TimeScheme time_scheme{};
  TimestepRules timestep_rules{};
  Diagnostics diagnostics{};
  AuditRules audit_rules{};

  std::vector<InitialField> initial{};
  std::vector<ParticleGroup> particles{};
  std::string particle_carrier = "velocity";  ///< the evolved field that carries them
  std::uint64_t seed = 0;
  DiffusivityScans diffusivity_scans{};
  std::vector<std::string> warnings{};  ///< about the deck, printed before the run
  /// Set while the model is built, if it has a TransformPair of its own. That must hand on the
  /// inputs of `physics.terms`, and so is added after them.
  std::function<void(Model&)> add_transform_pair{};
  /// If it is set, it removes the terms whose media turn out to be zero everywhere. The solver
  /// calls it on its own copy of the model.
  std::function<void(Model&, const std::function<bool(const Medium&)>& is_zero)> simplify{};
};

}  // namespace whorl::solvers
