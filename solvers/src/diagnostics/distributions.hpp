// Probability densities of fields at the grid points, and structure functions, which are the
// moments of their increments.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>

#include "solvers/src/diagnostics/field_evaluator.hpp"

namespace whorl::solvers {

/// Returns `bins + 1` edges from the lowest value to the highest. On a logarithmic scale, the first
/// bin also takes all values far below the mean. A uniform field gets linear bins around its value.
inline std::vector<double> bin_edges(const ValueRange& range, int bins, bool logarithmic) {
  constexpr double kNarrowest = 1e-9;
  constexpr double kNarrowestRange = 1e-290;  // so that the density in a bin is finite
  constexpr double kFarBelow = 1e-4;
  double low = range.lowest;
  double high = range.highest;
  if (!(high - low > kNarrowest * std::abs(high) + kNarrowestRange)) {
    const double margin = (std::abs(high) > kNarrowestRange ? std::abs(high) : 1) / 2;
    low -= margin;
    high += margin;
    logarithmic = false;
  }
  const double first = logarithmic ? std::max(low, kFarBelow * range.mean) : low;
  std::vector<double> edges{low};
  for (int bin = 1; bin < bins; ++bin) {
    const double fraction = static_cast<double>(bin) / bins;
    edges.push_back(logarithmic ? first * std::pow(high / first, fraction)
                                : std::lerp(low, high, fraction));
  }
  edges.push_back(high);
  return edges;
}

/// Collective. Returns the edges and the density of the two components of an expression.
template <Real T>
std::vector<Array> compute_joint_distribution(const Model& model, const Observable& pair,
                                              FieldEvaluator<T>& evaluator,
                                              const ForcingTerm<T>& forcing, int bins) {
  evaluator.send(pair, forcing);
  const std::vector<double> first = bin_edges(evaluator.range({0, 1}), bins, false);
  const std::vector<double> second = bin_edges(evaluator.range({1, 2}), bins, false);
  const std::vector<std::int64_t> counts = evaluator.count_pairs(first, second);
  const std::string group = "joint/" + pair.name;
  Array density{group + "/density", {}, bins};
  for (int i = 0; i < bins; ++i) {
    for (int j = 0; j < bins; ++j)
      density.values.push_back(static_cast<double>(counts[i * bins + j]) /
                               evaluator.count_per_point() / model.domain.grid.total_points() /
                               (first[i + 1] - first[i]) / (second[j + 1] - second[j]));
  }
  return {{group + "/first_edges", first}, {group + "/second_edges", second}, density};
}

/// Collective. Returns the edges and the density of each of the model's distributions. A density
/// integrates to the fraction of the values that are finite.
template <Real T>
std::vector<Array> compute_distributions(const Model& model, FieldEvaluator<T>& evaluator,
                                         const ForcingTerm<T>& forcing, int bins) {
  std::vector<Array> arrays;
  const Observable* sent = nullptr;
  for (const auto& [name, observable, components, logarithmic] : model.diagnostics.distributions) {
    if (sent == nullptr || sent->name != observable.name || sent->compiled != observable.compiled)
      evaluator.send(observable, forcing);
    sent = &observable;
    const std::vector<double> edges = bin_edges(evaluator.range(components), bins, logarithmic);
    const std::vector<std::int64_t> counts = evaluator.count(components, edges);
    const double total = evaluator.count_per_point() * model.domain.grid.total_points() *
                         static_cast<double>(components.size());
    Array density{name + "/density", {}};
    for (int bin = 0; bin < bins; ++bin)
      density.values.push_back(static_cast<double>(counts[bin]) / total /
                               (edges[bin + 1] - edges[bin]));
    arrays.insert(arrays.end(), {{name + "/edges", edges}, density});
  }
  for (const Observable& pair : model.diagnostics.joint_distributions)
    std::ranges::move(compute_joint_distribution(model, pair, evaluator, forcing, bins),
                      std::back_inserter(arrays));
  return arrays;
}

/// The separations of the structure functions, in cells. There are two in each octave, up to half
/// the box.
inline std::vector<Index> separations(Index points) {
  std::vector<Index> cells;
  for (Index r = 1; r < points / 2;
       r +=
       std::max<Index>(1, static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(r)) / 2)))
    cells.push_back(r);
  cells.push_back(points / 2);
  return cells;
}

/// Collective. Returns the separations r along an axis. For each field it also returns the moments
/// of f(x + r) - f(x) and of its magnitude, as [order - 1][separation] tables.
template <Real T>
std::vector<Array> compute_structure_functions(const Model& model, FieldEvaluator<T>& evaluator,
                                               int axis) {
  constexpr int kOrders = Moments::kHighestOrder;
  const std::vector<Index> cells = separations(model.domain.grid.points(axis));
  const std::string group = std::string(1, "xyz"[axis]) + "/";
  std::vector<Array> arrays{{group + "r", {}}};
  for (const Index r : cells) arrays.front().values.push_back(model.domain.offset(axis, r));

  for (const Field& field : model.equations.fields) {
    const bool is_vector = field.components > 1;
    std::vector<fft::Range> each;
    for (int c = 0; c < field.components; ++c) each.push_back({c, c + 1});
    // Tables 0 and 1 are the signed and absolute moments of a scalar or of the longitudinal
    // component. Tables 2 and 3 are those of the transverse components, averaged.
    std::vector tables(is_vector ? 4 : 2, std::vector<double>(kOrders * cells.size()));
    for (std::size_t r = 0; r < cells.size(); ++r) {
      evaluator.send_increment(field, axis, cells[r]);
      const std::vector<Moments> moments = evaluator.moments(each);
      for (int c = 0; c < field.components; ++c) {
        const bool is_transverse = is_vector && c != axis;
        const double fraction = is_transverse ? 1.0 / (field.components - 1) : 1;
        for (int n = 0; n < kOrders; ++n) {
          tables[is_transverse ? 2 : 0][n * cells.size() + r] += fraction * moments[c].power[n + 1];
          tables[is_transverse ? 3 : 1][n * cells.size() + r] +=
              fraction * moments[c].absolute[n + 1];
        }
      }
    }
    const std::array<std::string, 4> names{is_vector ? "longitudinal" : "signed",
                                           is_vector ? "longitudinal_absolute" : "absolute",
                                           "transverse", "transverse_absolute"};
    for (std::size_t t = 0; t < tables.size(); ++t)
      arrays.push_back({group + field.name + "_" + names[t], tables[t], kOrders});
  }
  return arrays;
}

}  // namespace whorl::solvers
