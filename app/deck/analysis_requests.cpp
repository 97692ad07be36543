// Reads the deck's blocks for spectra, probability densities and structure functions.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "app/deck/output_requests.hpp"
#include "options/src/expression/syntax.hpp"
#include "solvers/src/deck/boundary_options.hpp"
#include "solvers/src/diagnostics/output_expressions.hpp"

namespace whorl::app {
namespace {

using options::Settings;
using solvers::Solver;

std::set<int> read_axes(const Settings& settings, const std::string& key,
                        const solvers::Domain& domain) {
  std::set<int> axes;
  for (const std::string& name : settings.list<std::string>(key)) {
    const int axis = name.front() - 'x';
    if (domain.grid.points(axis) == 1)
      settings.fail(key, fmt::format("the grid has no {} axis for '{}'", name, key));
    axes.insert(axis);
  }
  return axes;
}

/// Returns the entries of a list that may be absent.
std::vector<std::string> distinct_entries(const Settings& settings, const std::string& key) {
  if (!settings.has(key)) return {};
  std::vector<std::string> entries = settings.list<std::string>(key);
  for (const std::string& entry : entries) {
    if (std::ranges::count(entries, entry) > 1)
      settings.fail(key, fmt::format("'{}' names '{}' twice", key, entry));
  }
  return entries;
}

/// Returns the two names in a text such as "[R, Q]", or nothing if it is anything else.
std::vector<std::string> pair_of_names(const std::string& text) try {
  using expression::Syntax;
  const Syntax pair = expression::parse(text);
  if (pair.kind != Syntax::Kind::list || pair.operands.size() != 2 ||
      std::ranges::count(pair.operands, Syntax::Kind::name, &Syntax::kind) != 2)
    return {};
  return {pair.operands[0].word, pair.operands[1].word};
} catch (const std::invalid_argument&) {
  return {};
}

void read_joint_pdfs(const Settings& settings, int bins, solvers::Model& model) {
  constexpr int kMostJointBins = 512;
  const std::string key = "output.pdfs.joint";
  for (const std::string& entry : distinct_entries(settings, key)) {
    const std::vector<std::string> names = pair_of_names(entry);
    if (names.empty()) {
      settings.fail(key,
                    fmt::format("each entry of '{}' must be a pair of names, as in [[R, Q]] or "
                                "[[velocity_x, pressure]], not '{}'",
                                key, entry));
    }
    if (bins > kMostJointBins) {
      settings.fail(
          "output.pdfs.bins",
          fmt::format("'output.pdfs.bins' can be at most {} with '{}'", kMostJointBins, key));
    }
    solvers::add_joint_distribution(settings, key, names[0], names[1], model);
  }
}

/// Returns the heights in rising order.
std::vector<double> read_heights(const Settings& settings, const solvers::Domain& domain) {
  const std::string key = "output.spectra.heights";
  if (!settings.has(key)) return {};
  if (!domain.grid.has_chebyshev())
    settings.fail(key, fmt::format("'{}' needs a chebyshev axis in 'grid.basis'", key));
  const int axis = domain.dimensions() - 1;
  std::vector<double> heights = settings.list<double>(key);
  std::ranges::sort(heights);
  for (const double height : heights) {
    const std::string text = domain.describe_coordinate(axis, height);
    if (!domain.offset_of(axis, height)) {
      settings.fail(key, fmt::format("'{}' has {}, but {} runs from {}", key, text, "xyz"[axis],
                                     domain.describe_side(axis)));
    }
    if (std::ranges::count(heights, height) > 1)
      settings.fail(key, fmt::format("'{}' has {} twice", key, text));
  }
  return heights;
}

AnalysisRequest wall_spectra_request(const Settings& settings, const solvers::Model& model,
                                     std::optional<int> axis, const std::vector<double>& heights) {
  const std::string block = "output.spectra";
  const solvers::Domain& domain = model.domain;
  if (domain.dimensions() == 1)
    solvers::refuse_with_chebyshev(settings, block, "a line has no axis along its walls");
  if (axis && (domain.dimensions() == 2 || *axis == 2)) {
    solvers::refuse_with_chebyshev(settings, block + ".axis",
                                   domain.dimensions() == 2
                                       ? "leave it out, since the spectra are along x already"
                                       : "name x or y, since the spectra are along the walls");
  }
  double corner = 0;
  double width = HUGE_VAL;
  for (int along = 0; along + 1 < domain.dimensions(); ++along) {
    corner = std::hypot(corner, domain.wavenumber(along, domain.grid.highest_mode(along)));
    width = std::min(width, domain.wavenumber(along, 1));
  }
  const std::size_t spectra =
      model.diagnostics.spectra.size() + model.diagnostics.field_spectra.size();
  const auto rows = static_cast<double>((1 + spectra) * (1 + heights.size()));
  return {"spectra",
          {settings, block},
          (corner / width + 1) * (axis ? 3 : 1) * rows,
          [axis, heights](Solver& solver) { return solver.wall_spectra(axis, heights); }};
}

AnalysisRequest read_spectra(const Settings& settings, solvers::Model& model) {
  const std::string block = "output.spectra";
  const double shells = solvers::count_shells(model.domain);
  if (!(shells <= solvers::kMostShells)) {
    settings.fail(
        block,
        fmt::format("the spectra of this box would have {:.3g} shells, but can have at most {}",
                    shells, solvers::kMostShells));
  }
  std::optional<int> axis;
  if (const std::string key = block + ".axis"; settings.has(key)) {
    if (model.domain.dimensions() == 1)
      settings.fail(key, fmt::format("'{}' needs a 2D or 3D grid", key));
    axis = *read_axes(settings, key, model.domain).begin();
  }
  for (const std::string& name : distinct_entries(settings, block + ".fields"))
    solvers::add_output_spectrum(settings, block + ".fields", name, model);
  const std::vector<double> heights = read_heights(settings, model.domain);
  if (model.domain.grid.has_chebyshev())
    return wall_spectra_request(settings, model, axis, heights);
  const solvers::Diagnostics& diagnostics = model.diagnostics;
  const bool has_helicity =
      diagnostics.flow_means && model.domain.dimensions() == 3 && !model.domain.grid.has_walls();
  const std::size_t arrays = 1 + 3 * diagnostics.spectra.size() + diagnostics.field_spectra.size() +
                             (has_helicity ? 1 : 0);
  return {"spectra",
          {settings, block},
          shells * (axis ? 3 : 1) * static_cast<double>(arrays),
          [axis](Solver& solver) { return solver.spectra(axis); }};
}

AnalysisRequest read_pdfs(const Settings& settings, solvers::Model& model) {
  for (const auto& distribution : model.diagnostics.distributions)
    model.diagnostics.expect(distribution.of);
  const auto bins = static_cast<int>(settings.integer("output.pdfs.bins"));
  for (const std::string& name : distinct_entries(settings, "output.pdfs.fields"))
    solvers::add_output_distributions(settings, "output.pdfs.fields", name, model);
  read_joint_pdfs(settings, bins, model);
  return {
      "pdfs",
      {settings, "output.pdfs"},
      2 * bins * static_cast<double>(model.diagnostics.distributions.size()) +
          (bins + 2.0) * bins * static_cast<double>(model.diagnostics.joint_distributions.size()),
      [bins](Solver& solver) { return solver.distributions(bins); }};
}

AnalysisRequest read_structure_functions(Settings& settings, const solvers::Model& model) {
  const std::string block = "output.structure_functions";
  const std::string key = block + ".axes";
  const fft::Grid& grid = model.domain.grid;
  if (!settings.has(key)) {
    options::Setting all{key, {}, true};
    for (int axis = 0; axis < 3; ++axis) {
      if (grid.points(axis) > 1 && !grid.has_walls(axis))
        all.values.emplace_back(std::string(1, "xyz"[axis]));
    }
    if (all.values.empty() && grid.has_walls()) {
      settings.fail(
          block,
          fmt::format(
              "'{0}' needs a periodic axis, and 'grid.basis' gives this box none; remove '{0}'",
              block));
    }
    if (all.values.empty()) settings.fail(block, "a single point has no structure functions");
    settings.set(all);
  }
  const std::set<int> axes = read_axes(settings, key, model.domain);
  double separations = 0;
  for (const int axis : axes) {
    if (grid.has_walls(axis)) {
      settings.fail(key, fmt::format("'{}' cannot have {}, since increments would cross its walls; "
                                     "list only periodic axes",
                                     key, "xyz"[axis]));
    }
    separations += 2 * std::log2(grid.points(axis));
  }
  return {"structure_functions",
          {settings, block},
          separations * solvers::Moments::kHighestOrder * 2 * model.equations.components,
          [axes](Solver& solver) {
            std::vector<solvers::Array> arrays;
            for (const int axis : axes)
              std::ranges::move(solver.structure_functions(axis), std::back_inserter(arrays));
            return arrays;
          }};
}

}  // namespace

std::vector<AnalysisRequest> read_analyses(Settings& settings, solvers::Model& model) {
  std::vector<AnalysisRequest> requests;
  if (settings.enabled("output.spectra")) requests.push_back(read_spectra(settings, model));
  if (settings.enabled("output.pdfs")) requests.push_back(read_pdfs(settings, model));
  if (settings.enabled("output.structure_functions"))
    requests.push_back(read_structure_functions(settings, model));
  return requests;
}

}  // namespace whorl::app
