#include "solvers/src/deck/boundary_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "options/src/deck_error.hpp"
#include "solvers/src/deck/vectors.hpp"

namespace whorl::solvers {
namespace {

using WallKind = WallCondition::Kind;

std::string boundary_key(const std::string& field, int axis) {
  return fmt::format("boundaries.{}.{}", field, "xyz"[axis]);
}

/// The key of one wall, which is that of its axis unless the deck gives a list.
std::string wall_key(const options::Settings& settings, const std::string& axis_key, int side) {
  return settings.find(axis_key)->is_list ? fmt::format("{}.{}", axis_key, side) : axis_key;
}

[[noreturn]] void refuse_no_slip(const options::Settings& settings, const std::string& key) {
  settings.fail(
      key, fmt::format("'{}' asks for no slip, but sines and cosines allow only free_slip; "
                       "to hold the fluid, make the last axis chebyshev, or line the wall with "
                       "'physics.solid'",
                       key));
}

WallCondition read_no_slip(const options::Settings& settings, const std::string& key) {
  const std::vector<std::string> bases = settings.list<std::string>("grid.basis");
  if (bases.back() != "chebyshev") refuse_no_slip(settings, key);
  WallCondition wall{WallKind::no_slip};
  const std::string moving = key + ".velocity";
  if (!settings.has(moving)) return wall;
  if (settings.has(key + ".gradient"))
    settings.fail(key, fmt::format("'{}' has both a velocity and a gradient; remove one", key));
  const std::vector<double> given = settings.list<double>(moving);
  std::ranges::copy(given, wall.velocity.begin());
  if (std::any_of(wall.velocity.begin() + std::ssize(bases) - 1, wall.velocity.end(),
                  [](double across) { return across != 0; })) {
    settings.fail(moving, fmt::format("'{}' must be zero along {}, since nothing flows through a "
                                      "wall",
                                      moving, "xyz"[bases.size() - 1]));
  }
  return wall;
}

WallCondition read_wall(const options::Settings& settings, const std::string& key) {
  const options::Value& value = settings.find(key)->values.front();
  if (const double* number = std::get_if<double>(&value)) return {WallKind::value, *number};
  if (value == options::Value(std::string("no_slip")) || settings.has(key + ".velocity"))
    return read_no_slip(settings, key);
  if (const std::string* word = std::get_if<std::string>(&value))
    return {*word == "no_flux" ? WallKind::gradient : WallKind::free_slip};
  if (!settings.has(key + ".gradient"))
    settings.fail(key, fmt::format("'{}' is empty; give a scalar a number, no_flux or "
                                   "{{gradient: g}}, and a velocity free_slip",
                                   key));
  return {WallKind::gradient, settings.number(key + ".gradient")};
}

[[noreturn]] void refuse_axis(const options::Settings& settings, const std::string& key,
                              const Domain& domain) {
  const std::string axes("xyz", domain.dimensions());
  const std::vector<std::string> path = options::split_key(key);
  int walled = domain.dimensions() - 1;
  while (walled > 0 && !domain.grid.has_walls(walled)) --walled;
  if (path[1].size() == 1 && axes.find(path[1]) != std::string::npos) {
    settings.fail(key, fmt::format("'{}' has the axis before the field; write {{{}: {{{}: ...}}}}",
                                   key, path[2], path[1]));
  }
  settings.fail(key, fmt::format("'{}' names no axis of this {}D grid; name the field, then the "
                                 "axis, and list its two walls, as in {{{}: [lower, upper]}}",
                                 key, domain.dimensions(), axes[walled]));
}

int read_walled_axis(const options::Settings& settings, const std::string& key,
                     const std::string& name, const Domain& domain) {
  const auto axis = static_cast<int>(std::string_view("xyz", domain.dimensions()).find(name));
  if (name.size() != 1 || axis < 0) refuse_axis(settings, key, domain);
  if (domain.grid.has_walls(axis)) return axis;
  std::vector<std::string> bases = settings.list<std::string>("grid.basis");
  bases[axis] = "sine_cosine";
  settings.fail(key,
                fmt::format("'{}' is a condition on {}, which is periodic; give that axis walls "
                            "with 'grid.basis: [{}]', or remove the condition",
                            key, name, fmt::join(bases, ", ")));
}

void check_wall(const options::Settings& settings, const std::string& key, const Field& field,
                WallCondition wall, bool is_solenoidal) {
  if (!field.is_vector) {
    if (wall.kind != WallKind::free_slip && wall.kind != WallKind::no_slip) return;
    settings.fail(key, fmt::format("'{}' is a condition for a vector; give a scalar a value, "
                                   "no_flux or {{gradient: g}}",
                                   key));
  }
  if (field.name == "velocity" &&
      settings.find(key)->values.front() == options::Value(std::string("conducting")))
    settings.fail(key,
                  fmt::format("'{}' must be free_slip; conducting is for a magnetic field", key));
  if (wall.kind == WallKind::free_slip || wall.kind == WallKind::no_slip) return;
  if (settings.list<std::string>("grid.basis").back() == "chebyshev") {
    settings.fail(key, fmt::format("'{}' must be no_slip, free_slip or {{velocity: [...]}}", key));
  }
  if (is_solenoidal && wall.kind == WallKind::value && field.name == "velocity")
    refuse_no_slip(settings, key);
  if (is_solenoidal) {
    settings.fail(key,
                  fmt::format("'{}' must be {}, since {} has no divergence", key,
                              field.name == "magnetic" ? "conducting" : "free_slip", field.name));
  }
  if (wall.number != 0 && field.components > 1)
    settings.fail(key, fmt::format("'{}' must be free_slip, no_flux or 0 for a vector", key));
}

void resolve_field(options::Settings& settings, const std::string& name, const Field& field,
                   const Model& model) {
  const bool is_solenoidal = model.equations.is_solenoidal(field.name);
  for (int axis = 0; axis < 3; ++axis) {
    if (!model.domain.grid.has_walls(axis)) continue;
    const std::string key = boundary_key(name, axis);
    if (!settings.has(key)) {
      const std::string of_a_vector = field.name == "magnetic"            ? "conducting"
                                      : model.domain.grid.has_chebyshev() ? "no_slip"
                                                                          : "free_slip";
      settings.set({"boundaries", {true}});
      settings.set({"boundaries." + name, {true}});
      const WallCondition usual = field.walls[axis][0];
      settings.set({key,
                    {usual.kind == WallKind::value      ? options::Value(usual.number)
                     : usual.kind == WallKind::gradient ? std::string("no_flux")
                                                        : of_a_vector}});
    }
    for (int side = 0; side < 2; ++side)
      check_wall(settings, wall_key(settings, key, side), field, field.walls[axis][side],
                 is_solenoidal);
    for (int c = 1; c < field.components; ++c) {
      if (field.parity(c).is_shifted(axis) == field.parity().is_shifted(axis)) continue;
      settings.fail(key, fmt::format("'{}' must be free_slip at both walls or at neither", key));
    }
  }
  const bool is_diffusion = settings.text("physics.model") == "diffusion";
  if (is_diffusion && model.equations.aliased) return;
  if (const std::optional<int> axis = axis_unmet_by_lift(field.walls)) {
    const std::string key = boundary_key(name, *axis);
    settings.fail(key,
                  fmt::format("'{}' contradicts the condition on another axis where their "
                              "walls meet, which {}",
                              key,
                              is_diffusion ? "needs all the modes; leave 'grid.dealias' out"
                                           : "only 'model: diffusion' allows; use no_flux there"));
  }
}

void check_chebyshev_grid(const options::Settings& settings,
                          const std::vector<std::string>& names) {
  constexpr Index kFewestPoints = 8;
  constexpr Index kMostPoints = 4096;
  std::vector<std::string> allowed(names.size(), "fourier");
  allowed.back() = "chebyshev";
  if (names != allowed) {
    settings.fail("grid.basis", fmt::format("only the last axis can be chebyshev, and the others "
                                            "must then be periodic; write 'grid.basis: [{}]'",
                                            fmt::join(allowed, ", ")));
  }
  const Index points = settings.list<Index>("grid.points").back();
  if (points < kFewestPoints || points > kMostPoints) {
    settings.fail("grid.points", fmt::format("a chebyshev axis takes from {} to {} points, and "
                                             "'grid.points' gives it {}",
                                             kFewestPoints, kMostPoints, points));
  }
}

}  // namespace

options::OptionTable boundary_options() {
  using options::Type;
  return {
      {.key = "boundaries",
       .type = Type::block,
       .help = "The conditions at the walls of the axes whose grid.basis is sine_cosine or "
               "chebyshev, with one key for each field. By default a scalar has no flux, a "
               "velocity has free_slip under sine_cosine and no_slip under chebyshev, and the "
               "walls conduct a magnetic field's currents perfectly."},
      {.key = "boundaries.*",
       .type = Type::block,
       .help = "The conditions on the field of this name, with the key x, y or z for each axis."},
      {.key = "boundaries.*.*",
       .list = {2, 2, true, true},
       .words = {"no_flux", "free_slip", "conducting", "no_slip"},
       .help = "The condition at both walls of this axis, or a list of those at the lower and the "
               "upper wall. A scalar takes its value there, no_flux, or a block with 'gradient'. A "
               "velocity takes free_slip, or on a chebyshev axis also no_slip or a block with "
               "'velocity'. A magnetic field takes conducting."},
      {.key = "boundaries.*.*.gradient",
       .help = "The derivative of a scalar at this wall, in the direction in which the coordinate "
               "rises. It is not along the outward normal."},
      {.key = "boundaries.*.*.velocity",
       .list = {2, 3},
       .help = "The velocity of a wall without slip, on a chebyshev axis. The wall moves within "
               "its own plane."},
  };
}

fft::Bases read_bases(options::Settings& settings) {
  const std::string key = "grid.basis";
  const std::size_t dimensions = settings.find("grid.points")->values.size();
  std::vector<std::string> names = settings.list<std::string>(key);
  if (!settings.find(key)->is_list) names.resize(dimensions, names.front());
  if (names.size() != dimensions) {
    settings.fail(key, fmt::format("'{}' is a list of {}, but 'grid.points' has {} entries; give "
                                   "each axis its basis, or all one word without brackets",
                                   key, names.size(), dimensions));
  }
  settings.set({key, {names.begin(), names.end()}, true});
  fft::Bases bases{};
  for (std::size_t axis = 0; axis < dimensions; ++axis)
    bases.at(axis) = fft::basis_named(names[axis]).value();
  if (std::ranges::count(bases, fft::Basis::chebyshev) > 0) check_chebyshev_grid(settings, names);
  return bases;
}

void refuse_with_chebyshev(const options::Settings& settings, const std::string& key,
                           const std::string& remedy) {
  settings.fail(key, fmt::format("this '{}' does not work with a chebyshev axis; {}", key, remedy));
}

void read_boundaries(const options::Settings& settings, Model& model) {
  for (const std::string& name : settings.names_in("boundaries")) {
    auto& by_axis = model.boundaries[name];
    for (const std::string& axis_name : settings.names_in("boundaries." + name)) {
      const std::string key = fmt::format("boundaries.{}.{}", name, axis_name);
      const int axis = read_walled_axis(settings, key, axis_name, model.domain);
      by_axis[axis] = {read_wall(settings, wall_key(settings, key, 0)),
                       read_wall(settings, wall_key(settings, key, 1))};
    }
    // The numbers are real, so the imaginary part of a complex field has zeros in their place.
    if (settings.optional<std::string>("physics.fields." + name) != "complex") continue;
    model.boundaries[name + "_real"] = by_axis;
    for (auto& [axis, walls] : model.boundaries[name + "_imag"] = by_axis)
      walls[0].number = walls[1].number = 0;
  }
}

void resolve_boundaries(options::Settings& settings, const Model& model) {
  const std::vector<Field>& fields = model.equations.fields;
  std::map<std::string, Field> named;
  for (const Field& field : fields) named.emplace(field.name, field);
  for (const ComplexField& field : model.equations.complex_fields) {
    named.erase(fields[field.real_part].name);
    named.erase(fields[field.real_part + 1].name);
    named.emplace(field.name, fields[field.real_part]);
  }
  std::vector<std::string> names;
  names.reserve(named.size());
  for (const auto& entry : named) names.push_back(entry.first);
  for (const std::string& name : settings.names_in("boundaries")) {
    if (named.contains(name)) continue;
    settings.fail("boundaries." + name, fmt::format("'boundaries.{}' names no evolved field; {}",
                                                    name, options::suggest(name, names)));
  }
  for (const auto& [name, field] : named) resolve_field(settings, name, field, model);
}

bool has_contradicting_walls(const options::Settings& settings, const std::string& scalar) {
  WallConditions conditions{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = boundary_key(scalar, axis);
    for (int side = 0; side < 2 && settings.has(key); ++side)
      conditions[axis][side] = read_wall(settings, wall_key(settings, key, side));
  }
  return axis_unmet_by_lift(conditions).has_value();
}

void require_no_walls(const options::Settings& settings, const std::string& key,
                      const std::string& what, const Domain& domain) {
  if (domain.grid.has_walls())
    settings.fail(key, what + " needs a periodic box, and 'grid.basis' gives this one walls");
}

void require_along_walls(const options::Settings& settings, const std::string& key,
                         const std::string& reason, const Domain& domain) {
  const Vector<double> vector = read_vector(settings, key, domain);
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.grid.has_walls(axis) || vector[axis] == 0) continue;
    settings.fail(key, fmt::format("'{}' must be zero along {}, which has walls; {}", key,
                                   "xyz"[axis], reason));
  }
}

void require_condition(const options::Settings& settings, const Field& field, WallCondition wanted,
                       const std::string& reason, const Domain& domain) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!domain.grid.has_walls(axis) || field.walls[axis] == std::array{wanted, wanted}) continue;
    const std::string key = boundary_key(field.name, axis);
    const std::string name =
        wanted.kind == WallKind::value ? fmt::format("{}", wanted.number) : "no_flux";
    settings.fail(key, fmt::format("'{}' must be {}; {}", key, name, reason));
  }
}

}  // namespace whorl::solvers
