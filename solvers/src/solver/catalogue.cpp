#include "solvers/src/solver/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "solvers/src/deck/boundary_options.hpp"
#include "solvers/src/deck/deck_block.hpp"
#include "solvers/src/deck/names.hpp"
#include "solvers/src/diagnostics/output_expressions.hpp"
#include "solvers/src/equations/chebyshev/chebyshev_model.hpp"
#include "solvers/src/equations/common/resolution.hpp"
#include "solvers/src/equations/registry.hpp"
#include "solvers/src/equations/typed/extra_terms.hpp"
#include "solvers/src/initial/initial_options.hpp"
#include "solvers/src/runtime/parities.hpp"
#include "solvers/src/stepping/schemes.hpp"

namespace whorl::solvers {
namespace {

using options::Settings;
using options::Type;

/// Reads a list with a number for each axis, or one for all. Axes that the grid lacks get `rest`.
std::array<double, 3> resolve_by_axis(Settings& settings, const std::string& key,
                                      std::size_t dimensions, double rest) {
  std::vector<double> given = settings.list<double>(key);
  if (!settings.find(key)->is_list) given.resize(dimensions, given.front());
  if (given.size() != dimensions) {
    settings.fail(key, fmt::format("'{}' has {} entries, but 'grid.points' has {}", key,
                                   given.size(), dimensions));
  }
  settings.set({key, {given.begin(), given.end()}, true});
  std::array<double, 3> values{rest, rest, rest};
  std::ranges::copy(given, values.begin());
  return values;
}

void require_distinct_points(const Settings& settings, const Domain& domain) {
  constexpr double kMostCells = 1e10;
  for (int axis = 0; axis < domain.dimensions(); ++axis) {
    if (std::abs(domain.origin[axis]) <= kMostCells * domain.spacing(axis)) continue;
    settings.fail("grid.origin",
                  fmt::format("'grid.origin' is more than {:g} cells from zero along {}, where "
                              "coordinates have too few digits left; measure from a nearer point",
                              kMostCells, "xyz"[axis]));
  }
}

/// The words of `grid.dealias` that truncate each axis, for products of degree 2, 3 and so on.
constexpr std::array<std::pair<std::string_view, fft::Cutoff>, 6> kTruncations{
    {{"two_thirds", fft::Cutoff::two_thirds},
     {"half", fft::Cutoff::half},
     {"two_fifths", fft::Cutoff::two_fifths},
     {"third", fft::Cutoff::third},
     {"two_sevenths", fft::Cutoff::two_sevenths},
     {"quarter", fft::Cutoff::quarter}}};

/// What `grid.dealias: auto` means for a model whose typed terms have this degree.
std::string dealias_for(Products products, int degree) {
  if (products == Products::with_media || (products != Products::of_fields && degree == 0))
    return "none";
  return std::string(
      kTruncations.at(std::clamp<int>(degree - 2, 0, kTruncations.size() - 1)).first);
}

fft::Cutoff cutoff_of(const std::string& dealias, Products products) {
  for (const auto& [word, cutoff] : kTruncations) {
    if (dealias == word) return cutoff;
  }
  if (dealias == "spherical") return fft::Cutoff::sphere;
  // Advection cannot use a Nyquist mode, but a jump in a medium needs it.
  if (dealias == "none")
    return products == Products::of_fields || products == Products::typed ? fft::Cutoff::nyquist
                                                                          : fft::Cutoff::none;
  return fft::Cutoff::wide_sphere;
}

// The user names only scalars and typed fields, so a clash must be due to one of them.
template <class Named>
void require_distinct_names(const Settings& settings, const std::vector<Named>& all) {
  std::set<std::string> names;
  for (const Named& named : all) {
    if (!names.insert(named.name).second) refuse_reserved_name(settings, named.name);
  }
}

/// Catches the mistakes in an equation's file that would otherwise go unnoticed, or crash later.
void require_complete(const Model& model) {
  if (model.equations.fields.empty() || model.diagnostics.statistics.empty())
    throw std::logic_error("a model needs at least one field and one statistic");
  // Without nonlinear terms, a step only applies the integrating factor.
  if (model.equations.is_linear() && !model.equations.couplings.empty())
    throw std::logic_error("a model with a coupling needs a nonlinear term too");
}

/// A model that declares no spectra, or no probability densities, gets one for each evolved field.
void add_default_analyses(Model& model) {
  Diagnostics& diagnostics = model.diagnostics;
  const bool lacks_spectra = diagnostics.spectra.empty();
  const bool lacks_distributions = diagnostics.distributions.empty();
  for (const Field& field : model.equations.fields) {
    if (lacks_spectra)
      diagnostics.spectra.push_back({field, field.name + "_variance", field.name + "_", 1, false});
    if (lacks_distributions) {
      diagnostics.distributions.push_back(
          {field.name, diagnostics.observable(field.name), {0, field.components}});
    }
  }
}

void read_implicit(Settings& settings, Model& model) {
  // The scheme's explicit part would amplify waves, and applies no constraint.
  if (!model.equations.constraints.empty() || !model.equations.couplings.empty() ||
      model.timestep_rules.carries_waves)
    settings.fail("time.scheme", fmt::format("the implicit scheme is for diffusion, and not for {}",
                                             settings.text("physics.model")));
  if (model.equations.shifts != Shifts::none && !model.equations.is_linear())
    settings.fail("time.scheme",
                  "the implicit scheme has no phase shifts; use 'dealias: two_thirds'");
  DeckBlock time(settings, "time");
  // On the way to an effective diffusivity, each step corrects the residual of the last. Error
  // control also keeps the steps so short that this residual is far below their own error.
  const auto seeks_steady_state = [](const ScalarInMedium& scalar) {
    return scalar.pore_mask && scalar.mean_gradient.squared() > 0;
  };
  const bool is_loose = std::ranges::count_if(model.equations.scalars_in_media,
                                              seeks_steady_state) == model.equations.components &&
                        !settings.has("time.dt");
  // The loose default is not written to the deck, where it would remain after a change to a fixed
  // step.
  model.time_scheme.tolerance = is_loose
                                    ? settings.optional<double>("time.tolerance").value_or(1e-4)
                                    : time.number("tolerance", 1e-8);
  model.time_scheme.most_iterations = time.get<Index>("max_iterations", 2000);
  model.diagnostics.add_statistic(SolverStatistic::iterations);
}

void fit_scheme_to_basis(Settings& settings, Model& model) {
  const std::string key = "time.scheme";
  const std::optional<ChebyshevAxis> across = model.domain.chebyshev();
  if (!across) {
    if (model.time_scheme.is_imex())
      settings.fail(key, "ark3 is the scheme of a chebyshev axis; leave 'time.scheme' out");
    return;
  }
  constexpr Index kFewestModes = 6;
  if (across->modes < kFewestModes) {
    settings.fail("grid.points",
                  fmt::format("the chebyshev axis keeps only {} modes, and needs {}; raise "
                              "'grid.points'",
                              across->modes, kFewestModes));
  }
  if (!model.time_scheme.is_imex() && !settings.find(key)->is_default())
    refuse_with_chebyshev(settings, key, "leave it out, which gives ark3");
  settings.set({key, {model.time_scheme.name = "ark3"}});
}

/// A key that several models have keeps the row of the first.
void add_model_options(options::OptionTable& table) {
  for (const ModelDefinition& equations : model_definitions()) {
    options::OptionTable rows = equations.options;
    if (equations.name != "equations") append(rows, extra_term_options());
    for (const options::Option& option : rows) {
      auto row = std::ranges::find(table, option.key, &options::Option::key);
      if (row == table.end()) row = table.insert(row, option);
      row->models.push_back(equations.name);
    }
  }
}

options::OptionTable grid_options() {
  return {
      {.key = "grid.points",
       .type = Type::integer,
       .list = {1, 3},
       .bounds = {1, fft::Grid::kLongestAxis},
       .required = true,
       .help = "The number of grid points along x, y and z. One, two or three entries make a 1D, "
               "2D or 3D grid. Sizes with no prime factor above 13 are the fastest."},
      {.key = "grid.length",
       .list = {1, 3, true},
       .bounds = options::kPositive,
       .default_value = "2*pi",
       .help = "The side lengths of the box, one for each axis or one number for all. Point i of "
               "a periodic axis lies at origin + i * length / points."},
      {.key = "grid.basis",
       .type = Type::word,
       .list = {1, 3, true},
       .words = {fft::kBasisNames.begin(), fft::kBasisNames.end()},
       .default_value = "fourier",
       .help =
           "The basis of each axis, or one for all. A fourier axis is periodic. A sine_cosine "
           "axis has walls at origin and origin + length, whose conditions are in "
           "'boundaries', and its point i lies at origin + (i + 1/2) * length / points. The last "
           "axis may instead be chebyshev, if the others are periodic. Its walls allow no slip, "
           "and its point i lies at origin + length * (1 - cos(pi (i + 1/2) / points)) / 2."},
      {.key = "grid.origin",
       .list = {1, 3, true},
       .default_value = "0",
       .help = "The coordinates of the lower corner of the box, one for each axis or one number "
               "for all. Formulas, positions in the deck and outputs all use these coordinates."},
      {.key = "grid.dealias",
       .type = Type::word,
       .words = {"auto", "two_thirds", "half", "two_fifths", "third", "two_sevenths", "quarter",
                 "spherical", "phase_shift", "random_shift", "none"},
       .default_value = "auto",
       .help =
           "How the aliasing error of products is removed. two_thirds keeps mode numbers up to "
           "(points - 1) / 3 on each axis, which is exact for a product of two fields. half, "
           "two_fifths, third, two_sevenths and quarter keep up to (points - 1) / (n + 1), which "
           "is exact for n = 3, 4, 5, 6 and 7 factors. spherical keeps only the sphere inside the "
           "box "
           "of two_thirds. phase_shift keeps a sphere sqrt(2) times as wide, and forms each "
           "product twice, on grids half a cell apart. random_shift keeps that wider sphere too, "
           "but forms "
           "each product once, on a randomly shifted grid, and leaves a small error. none removes "
           "no aliasing. auto takes the one from two_thirds to quarter that suits the highest "
           "degree of the equations in the fields, such as half for a cubic term. It means none if "
           "the equations are linear, or if the diffusion model has a medium or a mean gradient."},
  };
}

}  // namespace

options::OptionTable model_options() {
  std::vector<std::string> models;
  for (const ModelDefinition& equations : model_definitions()) models.push_back(equations.name);
  std::vector<std::string> scheme_names;
  for (const Scheme& scheme : schemes()) scheme_names.push_back(scheme.name);
  options::OptionTable table = grid_options();
  table.push_back(
      {.key = "physics.model",
       .type = Type::word,
       .words = models,
       .required = true,
       .help = "The set of equations to solve. It determines the fields, and which other keys of "
               "physics apply."});
  add_model_options(table);
  append(table, boundary_options());
  append(table, definition_options());
  append(table, initial_options());
  table.push_back({.key = "seed",
                   .type = Type::integer,
                   .default_value = "1",
                   .help = "The seed of all random numbers: random initial fields, noise, random "
                           "forcing, random phase shifts and the starting positions of particles. "
                           "The numbers do not depend on the count of ranks or threads."});
  table.push_back(
      {.key = "time.scheme",
       .type = Type::word,
       .words = scheme_names,
       .default_value = "etdrk4",
       .help = "The time-stepping scheme. etdrk4 is fourth-order exponential time differencing. "
               "rk4, rk3 and rk2 are Runge-Kutta schemes of those orders with an integrating "
               "factor; rk3 and rk2 are low-storage schemes. All four integrate uniform viscosity, "
               "drag and diffusion exactly. implicit is of second order, and allows long steps "
               "where a diffusivity varies in space. If a diffusivity is zero anywhere, the "
               "default is implicit. ark3 is an implicit-explicit Runge-Kutta scheme of third "
               "order. It is the only scheme for a chebyshev axis, and so the default there."});
  table.push_back(
      {.key = "time.tolerance",
       .bounds = {0, 1, true},
       .help = "For the implicit scheme, the fraction of its first residual at which a linear "
               "solve stops. The default is 1e-8. It is 1e-4 if time.dt is not set and every "
               "scalar has both a mean gradient and a diffusivity that is zero in places."});
  table.push_back({.key = "time.max_iterations",
                   .type = Type::integer,
                   .bounds = {.lowest = 1},
                   .help = "For the implicit scheme, the most conjugate-gradient iterations that "
                           "one linear solve may take. The default is 2000."});
  return table;
}

namespace {

/// `grid.dealias` must not be auto.
Model build_on_grid(const ModelDefinition& equations, Settings& settings,
                    const DiffusivityScans& diffusivity_scans) {
  const Products products = equations.products(settings);
  const std::string dealias = settings.text("grid.dealias");
  const auto points = settings.list<Index>("grid.points");

  const fft::Cutoff cutoff = cutoff_of(dealias, products);
  const fft::Bases bases = read_bases(settings);
  if (bases != fft::Bases{} &&
      (cutoff == fft::Cutoff::sphere || cutoff == fft::Cutoff::wide_sphere)) {
    settings.fail("grid.dealias", fmt::format("'grid.dealias: {}' needs a periodic box, and "
                                              "'grid.basis' gives this one walls; leave it out",
                                              dealias));
  }
  Model model{.domain = {{points, cutoff, fft::Numbers::real, bases},
                         resolve_by_axis(settings, "grid.length", points.size(), 1),
                         resolve_by_axis(settings, "grid.origin", points.size(), 0)},
              .equations = {.aliased = dealias == "none"},
              .time_scheme = {.name = settings.text("time.scheme")},
              .seed = static_cast<std::uint64_t>(settings.integer("seed")),
              .diffusivity_scans = diffusivity_scans};
  require_distinct_points(settings, model.domain);
  fit_scheme_to_basis(settings, model);
  if (dealias == "phase_shift") model.equations.shifts = Shifts::exact;
  if (dealias == "random_shift") model.equations.shifts = Shifts::random;
  read_boundaries(settings, model);
  (model.domain.grid.has_chebyshev() ? build_chebyshev_model : equations.build)(settings, model);
  resolve_boundaries(settings, model);
  add_extra_terms(settings, model);
  if (const auto add_pair = std::exchange(model.add_transform_pair, nullptr)) add_pair(model);
  require_complete(model);
  try {
    require_parities(model);
  } catch (const std::invalid_argument& error) {
    settings.fail("grid.basis",
                  fmt::format("this model cannot have these walls: {}", error.what()));
  }
  complete_audits(model);
  if (model.timestep_rules.carries_waves && model.time_scheme.name == "rk2")
    settings.fail("time.scheme", "rk2 amplifies every wave that nothing damps; use another scheme");
  if (model.time_scheme.is_implicit()) read_implicit(settings, model);
  if (model.equations.shifts != Shifts::none && !model.equations.media.empty()) {
    settings.fail("grid.dealias",
                  fmt::format("{} moves the grid, but '{}' is known only at its points", dealias,
                              model.equations.media.front().key));
  }
  correct_pressure(settings, model);
  add_default_analyses(model);
  require_distinct_names(settings, model.diagnostics.observables);
  require_distinct_names(settings, model.diagnostics.distributions);
  require_distinct_names(settings, model.diagnostics.statistics);
  return model;
}

/// Resolves `grid.dealias: auto`. The degree of the products is known only once a model has been
/// built, so it is built again if that degree needs another cutoff.
Model build_with_fitting_cutoff(const ModelDefinition& equations, Settings& settings,
                                const DiffusivityScans& diffusivity_scans) {
  const Products products = equations.products(settings);
  Settings trial = settings;
  trial.set({"grid.dealias", {dealias_for(products, 0)}});
  Model model = build_on_grid(equations, trial, diffusivity_scans);
  const std::string dealias = dealias_for(products, model.equations.degree);
  if (dealias == trial.text("grid.dealias")) {
    settings = std::move(trial);
    return model;
  }
  settings.set({"grid.dealias", {dealias}});
  return build_on_grid(equations, settings, diffusivity_scans);
}

}  // namespace

Model build_model(Settings& settings, const DiffusivityScans& diffusivity_scans) {
  const std::vector<ModelDefinition> known = model_definitions();
  const ModelDefinition& equations =
      *std::ranges::find(known, settings.text("physics.model"), &ModelDefinition::name);
  Model model = settings.is_auto("grid.dealias")
                    ? build_with_fitting_cutoff(equations, settings, diffusivity_scans)
                    : build_on_grid(equations, settings, diffusivity_scans);
  check_definitions(settings, model);
  read_initial_fields(settings, model);
  return model;
}

bool truncates_beyond_two_thirds(const Settings& settings) {
  return std::any_of(kTruncations.begin() + 1, kTruncations.end(),
                     [&](const auto& it) { return it.first == settings.text("grid.dealias"); });
}

}  // namespace whorl::solvers
