#include "solvers/src/model/model.hpp"

#include "solvers/src/loops/mode_loops.hpp"

namespace whorl::solvers {

Field Model::add_field(const std::string& name, int count, bool is_vector) {
  Field field{name, count, equations.components, is_vector};
  using Kind = WallCondition::Kind;
  const bool has_parity = !domain.grid.has_chebyshev();
  const WallCondition usual{!is_vector   ? Kind::gradient
                            : has_parity ? Kind::free_slip
                                         : Kind::no_slip};
  const auto given = boundaries.find(name);
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.grid.has_walls(axis)) continue;
    const bool is_given = given != boundaries.end() && given->second.contains(axis);
    field.walls[axis] = is_given ? given->second.at(axis) : std::array{usual, usual};
  }
  for (int c = 0; c < 3 && has_parity; ++c)
    field.parities[c] = parity_of(field.walls, std::min(c, count - 1));
  for (int c = 0; c < count; ++c) equations.parities.push_back(field.parity(c));
  if (count == 1 && has_parity) field.lift = lift_of(field.walls, domain.length);
  equations.fields.push_back(field);
  equations.components += count;
  const ModeLoop copy([count]<class T>(const ModeBlock<T>& block, ColumnView<T> in,
                                       ColumnView<T> out) { copy_modes(block, count, in, out); });
  diagnostics.observables.push_back({name, count, equations.fields.back(), copy, count});
  diagnostics.observables.back().lift = field.lift;
  return field;
}

int Model::input(const Observable& wanted) {
  int first = 0;
  for (const Observable& known : equations.inputs) {
    if (known.name == wanted.name) return first;
    first += known.components;
  }
  equations.inputs.push_back(wanted);
  equations.field_counts.to_points += equations.inputs.back().components;
  return first;
}

Index Model::count_particles() const {
  Index count = 0;
  for (const ParticleGroup& group : particles) count += group.count;
  return count;
}

}  // namespace whorl::solvers
