#include "solvers/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <stdexcept>

#include "equations.hpp"
#include "options/deck_error.hpp"
#include "options/formula.hpp"

namespace whorl::solvers {
namespace {

using options::Settings;
using options::Type;

// A new equation set is registered here, and nowhere else.
std::vector<Equations> catalogue() { return {navier_stokes(), diffusion()}; }

std::array<double, 3> resolve_lengths(Settings& settings, std::size_t dimensions) {
  std::vector<double> given = settings.list<double>("grid.length");
  if (!settings.find("grid.length")->is_list) given.resize(dimensions, given.front());
  if (given.size() != dimensions) {
    settings.fail("grid.length",
                  fmt::format("'grid.length' has {} entries, but 'grid.points' has {}",
                              given.size(), dimensions));
  }
  settings.set({"grid.length", {given.begin(), given.end()}, true});
  std::array<double, 3> lengths{1, 1, 1};
  std::ranges::copy(given, lengths.begin());
  return lengths;
}

fft::Truncation resolve_truncation(Settings& settings, const Model& model) {
  if (settings.is_auto("grid.dealias")) {
    settings.set({"grid.dealias", {std::string(model.is_linear() ? "none" : "two_thirds")}});
  }
  if (settings.text("grid.dealias") == "two_thirds") return fft::Truncation::two_thirds;
  if (!model.is_linear()) {
    settings.fail("grid.dealias",
                  fmt::format("{} is nonlinear, so 'grid.dealias' must be two_thirds",
                              settings.text("physics.model")));
  }
  return fft::Truncation::none;
}

void check_initial_fields(const Settings& settings, const Model& model) {
  std::vector<std::string> names{"from"};
  for (const Field& field : model.fields) names.push_back(field.name);
  for (const std::string& name : settings.names_in("initial")) {
    if (std::ranges::count(names, name) > 0) continue;
    settings.fail("initial." + name,
                  fmt::format("unknown key 'initial.{}'; {}", name, options::suggest(name, names)));
  }
  const fft::Grid& grid = model.domain.grid;
  for (const InitialField& initial : model.initial) {
    for (const InitialMode& mode : initial.modes) {
      for (int axis = 0; axis < 3; ++axis) {
        if (std::abs(mode.mode_number[axis]) <= grid.highest_mode(axis)) continue;
        settings.fail("grid.points",
                      fmt::format("'initial.{}' has mode {} along {}, but that axis keeps modes "
                                  "only up to {}; give it more points",
                                  initial.field.name, std::abs(mode.mode_number[axis]), "xyz"[axis],
                                  grid.highest_mode(axis)));
      }
    }
  }
}

}  // namespace

options::OptionTable model_options() {
  std::vector<std::string> names;
  for (const Equations& equations : catalogue()) names.push_back(equations.name);
  options::OptionTable table{
      {.key = "grid.points",
       .type = Type::integer,
       .list = {1, 3},
       .bounds = {1, fft::Grid::kLongestAxis},
       .required = true,
       .help = "Points along x, y and z. Sizes of the form 2^a 3^b 5^c are the fastest."},
      {.key = "grid.length",
       .list = {1, 3, true},
       .bounds = options::kPositive,
       .fallback = "2*pi",
       .help = "Sides of the periodic box, or one number for all. Point i lies at "
               "i * length / points."},
      {.key = "grid.dealias",
       .type = Type::word,
       .words = {"auto", "two_thirds", "none"},
       .fallback = "auto",
       .help =
           "two_thirds keeps mode numbers up to (points - 1) / 3 on each axis. none keeps every "
           "mode, and is for linear models only. auto picks by the model."},
      {.key = "physics.model",
       .type = Type::word,
       .words = names,
       .required = true,
       .help = "The equations to solve."},
      {.key = "initial",
       .type = Type::block,
       .required = true,
       .help = "The fields at time zero. One that is left out starts at zero."},
      {.key = "initial.from",
       .type = Type::text,
       .help =
           "A checkpoint, a snapshot or an HDF5 file in the snapshot layout, of any resolution, "
           "relative to the deck. It gives the fields that have no key of their own here."},
  };
  for (Equations& equations : catalogue()) {
    for (options::Option& option : equations.options) {
      option.model = equations.name;
      table.push_back(std::move(option));
    }
  }
  return table;
}

Model build_model(Settings& settings) {
  const auto points = settings.list<Index>("grid.points");
  Model model{
      .domain = {{points, fft::Truncation::none}, resolve_lengths(settings, points.size())}};
  for (const Equations& equations : catalogue()) {
    if (equations.name == settings.text("physics.model")) equations.build(settings, model);
  }
  model.domain.grid = {points, resolve_truncation(settings, model)};
  check_initial_fields(settings, model);
  return model;
}

void start_from_formulas(const Settings& settings, const Field& field, Model& model) {
  const std::string key = "initial." + field.name;
  if (!settings.has(key)) return;
  const auto formulas = settings.list<std::string>(key);
  if (std::ssize(formulas) != field.components) {
    settings.fail(key, fmt::format("'{}' needs {} formulas, one for each axis, but has {}", key,
                                   field.components, formulas.size()));
  }
  for (const std::string& formula : formulas) {
    try {
      const options::Formula check(formula, model.domain.dimensions());
    } catch (const std::invalid_argument& error) {
      settings.fail(key,
                    fmt::format("'{}' has a bad formula '{}': {}", key, formula, error.what()));
    }
  }
  model.initial.push_back({.field = field, .formulas = formulas});
}

}  // namespace whorl::solvers
