#include "solvers/src/particles/particle_options.hpp"

#include "options/src/deck_error.hpp"
#include "solvers/src/deck/deck_block.hpp"
#include "solvers/src/deck/vectors.hpp"

namespace whorl::solvers {

options::OptionTable particle_options() {
  options::OptionTable table{
      {.key = "particles",
       .type = options::Type::block,
       .help = "Groups of Lagrangian particles that the flow carries, each under a name of your "
               "choice. They start with the fluid's velocity, at random positions or at those in a "
               "file, and exert no force on the fluid. They rebound elastically from walls."},
      {.key = "particles.*.count",
       .type = options::Type::integer,
       .bounds = {1, ParticleGroup::kMost},
       .help =
           "The number of particles in this group. It is required unless they come from a file."},
      {.key = "particles.*.response_time",
       .bounds = options::kNotNegative,
       .default_value = "0",
       .help = "The response time tau in dv/dt = (u - v) / tau + gravity, where v is a particle's "
               "velocity and u the fluid's. Zero makes the particles tracers, with v = u."},
      {.key = "particles.*.gravity",
       .list = {1, 3},
       .help = "The acceleration vector g in dv/dt = (u - v) / response_time + g. It needs a "
               "response time above zero. The default is zero."}};
  for (const std::string axis : {"x", "y", "z"}) {
    table.push_back(
        {.key = "particles.*." + axis,
         .list = {1, 2, true},
         .help =
             "The " + axis +
             " coordinate at which the particles of this group start, or two coordinates between "
             "which they are spread uniformly. The default is the whole side of the box."});
  }
  append(table, point_file_options("particles.*", "the particles of this group at the start"));
  return table;
}

std::vector<ParticleGroup> read_particles(options::Settings& settings, const Domain& domain) {
  std::vector<ParticleGroup> groups;
  for (const std::string& name : settings.names_in("particles")) {
    DeckBlock block(settings, "particles." + name);
    const bool has_file = has_point_file(settings, block.key());
    if (!has_file && !block.has("count")) {
      settings.fail(block.key(), fmt::format("missing key '{}'; give the number of particles, or "
                                             "a 'file' of their positions",
                                             block.key("count")));
    }
    ParticleGroup group{name,
                        block.has("count") ? settings.integer(block.key("count")) : 0,
                        settings.number(block.key("response_time")),
                        read_vector(settings, block.key("gravity"), domain),
                        {}};
    if (group.response_time == 0 && block.has("gravity"))
      block.fail("gravity", "does not move tracers; give them a 'response_time'");
    for (int axis = 0; axis < 3; ++axis) {
      const std::string letter(1, "xyz"[axis]);
      group.region[axis] = {0, domain.length[axis]};
      if (!block.has(letter)) continue;
      if (has_file) block.fail(letter, "cannot confine particles that come from a 'file'");
      if (axis >= domain.dimensions()) block.fail(letter, "names an axis that the grid lacks");
      const std::vector<double> ends = settings.list<double>(block.key(letter));
      const std::optional<double> low = domain.offset_of(axis, ends.front());
      const std::optional<double> high = domain.offset_of(axis, ends.back());
      if (!low || !high || low > high)
        block.fail(letter,
                   "must go from low to high within the box, " + domain.describe_side(axis));
      group.region[axis] = {low.value_or(0), high.value_or(0)};
    }
    groups.push_back(group);
  }
  if (settings.has("particles") && groups.empty())
    settings.fail("particles", "'particles' needs a group, such as {tracers: {count: 1000}}");
  return groups;
}

options::OptionTable carried_particle_options() {
  options::OptionTable table = particle_options();
  table.push_back({.key = "physics.carrier",
                   .type = options::Type::text,
                   .help = "The vector field that carries the particles. By default, the first of "
                           "physics.fields that is a vector or is solenoidal."});
  return table;
}

void add_carried_particles(options::Settings& settings, Model& model) {
  const std::string key = "physics.carrier";
  model.particles = read_particles(settings, model.domain);
  if (model.particles.empty()) {
    if (settings.has(key)) settings.fail(key, fmt::format("'{}' needs 'particles' to carry", key));
    return;
  }
  std::vector<std::string> vectors;
  for (const Field& field : model.equations.fields) {
    if (field.is_vector) vectors.push_back(field.name);
  }
  if (vectors.empty()) {
    settings.fail("particles",
                  "'particles' need a velocity to carry them, but none of 'physics.fields' is a "
                  "vector or is solenoidal");
  }
  if (!settings.has(key)) settings.set({key, {vectors.front()}});
  model.particle_carrier = settings.text(key);
  for (const Field& field : model.equations.fields) {
    if (!field.is_vector || field.name != model.particle_carrier) continue;
    for (int axis = 0; axis < field.components; ++axis) {
      const Parity parity = field.parity(axis);
      if (!model.domain.grid.has_walls(axis) || (parity.is_odd(axis, 0) && parity.is_odd(axis, 1)))
        continue;
      settings.fail("particles",
                    fmt::format("{0} flows through a wall of {1}, and so cannot carry 'particles'; "
                                "make 'boundaries.{0}.{1}' free_slip or 0",
                                field.name, "xyz"[axis]));
    }
    return;
  }
  settings.fail(
      key, fmt::format("'{}' must be an evolved vector field, not '{}'; {}", key,
                       model.particle_carrier, options::suggest(model.particle_carrier, vectors)));
}

}  // namespace whorl::solvers
