#include "solvers/model.hpp"

#include <algorithm>
#include <numbers>
#include <stdexcept>

namespace whorl::solvers {

double Domain::coordinate(int axis, Index point) const {
  return static_cast<double>(point) * length[axis] / static_cast<double>(grid.points(axis));
}

double Domain::wavenumber(int axis, Index mode_number) const {
  return 2 * std::numbers::pi / length[axis] * static_cast<double>(mode_number);
}

Field Model::add_field(const std::string& name, int count) {
  fields.push_back({name, count, components});
  components += count;
  const ModeLoop copy(
      [count]<class T>(const Stretch<T>& stretch, ColumnView<T> in, ColumnView<T> out) {
        for (int c = 0; c < count; ++c) std::copy_n(in.field(c), stretch.packs, out.field(c));
      });
  observables.push_back({name, count, fields.back(), copy});
  return fields.back();
}

int Model::input(const std::string& name) {
  int first = 0;
  for (const Observable& known : inputs) {
    if (known.name == name) return first;
    first += known.components;
  }
  inputs.push_back(observable(name));
  traffic.to_points += inputs.back().components;
  return first;
}

const Observable& Model::observable(const std::string& name) const {
  const auto found = std::ranges::find(observables, name, &Observable::name);
  if (found == observables.end()) throw std::out_of_range("the model has no field " + name);
  return *found;
}

}  // namespace whorl::solvers
