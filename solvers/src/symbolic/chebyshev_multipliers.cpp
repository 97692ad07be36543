#include "solvers/src/symbolic/chebyshev_multipliers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "solvers/src/chebyshev/column_means.hpp"

namespace whorl::solvers {
namespace {

/// A field of a loop's input, after all that is done to it across the walls.
struct SeriesAcross {
  int from;
  bool is_averaged;
  int derivatives;

  bool operator==(const SeriesAcross&) const = default;

  template <Real T>
  void compute(const ChebyshevAxis& across, ColumnView<T> in, fft::Pack<T>* out) const {
    std::copy_n(in.field(from), across.modes, out);
    if (is_averaged) replace_by_means(out, across.modes);
    for (int n = 0; n < derivatives; ++n) differentiate(out, out, across.modes, across.slope());
  }
};

/// Returns the block with a wavenumber of zero across the walls in all its modes.
template <Real T>
ModeBlock<T> along_walls_only(const ChebyshevAxis& across, ModeBlock<T> block) {
  static constexpr T kZero = 0;
  block.cpu.y_step = block.cpu.z_step = 0;
  (across.axis == 2 ? block.cpu.kz : block.cpu.ky) = &kZero;
  return block;
}

}  // namespace

Node apply_with_chebyshev(WallSymmetry& walls, const Symbol& symbol, Node operand) {
  Graph& graph = walls.graph;
  const int axis = walls.domain.chebyshev().value().axis;
  if (symbol.is_zero() || operand == kAbsent) return kAbsent;
  // A function of the language is a sum of derivatives, or else one other unknown.
  const Monomial multiplier = symbol.terms().begin()->first;
  if (!walls.is_nonlocal(multiplier, axis))
    return expression::apply_multiplier(graph, symbol, operand);
  if (multiplier.front() == expression::kInverseLaplacian) {
    throw std::invalid_argument(
        "'inv_lap' does not work with a chebyshev axis, since nothing gives the conditions on its "
        "result at the walls");
  }
  if (!walls.averages_along(multiplier, axis)) {
    throw std::invalid_argument(fmt::format(
        "this 'spectral' does not work with a chebyshev axis, since {0} has no wavenumber; use "
        "neither k nor k{0}, except in k{0} == 0, which gives the mean along {0}",
        "xyz"[axis]));
  }
  if ((graph[operand].uses & (NodeData::kPosition | NodeData::kFields)) == 0)
    return expression::apply_multiplier(graph, symbol, operand);
  return graph.multiplier(symbol, walls.projected(operand, {}));
}

ModeLoop chebyshev_multiplications(
    Graph& graph, const Domain& domain, std::span<const Multiplication> multiplications,
    const std::function<ModeLoop(std::span<const Multiplication>)>& compile) {
  const ChebyshevAxis across = domain.chebyshev().value();
  const WallSymmetry walls(graph, domain, {});
  std::vector<SeriesAcross> series;
  const auto place_of = [&](SeriesAcross wanted) {
    if (std::ranges::count(series, wanted) == 0) series.push_back(wanted);
    return static_cast<int>(std::ranges::find(series, wanted) - series.begin());
  };
  std::vector<Multiplication> along;
  for (const Multiplication& next : multiplications) {
    std::map<int, Symbol> by_series;
    if (next.symbol.is_zero()) by_series[place_of({next.from, false, 0})] = next.symbol;
    for (const auto& [multiplier, factor] : next.symbol.terms()) {
      Monomial rest = multiplier;
      const auto derivatives = static_cast<int>(std::erase(rest, across.axis));
      const int place = place_of({next.from, walls.is_nonlocal(rest, across.axis), derivatives});
      by_series[place].add(factor, rest);
    }
    for (const auto& [place, symbol] : by_series) along.push_back({next.to, place, symbol});
  }
  return ModeLoop([across, series, loop = compile(along)]<class T>(
                      const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    const auto count = static_cast<int>(series.size());
    const RowScratch scratch(count, across.modes);
    for (int n = 0; n < count; ++n) series[n].compute(across, in, scratch.view<T>().field(n));
    loop.in<T>()(along_walls_only(across, block), scratch.view<T>(), out);
  });
}

}  // namespace whorl::solvers
