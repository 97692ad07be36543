#include "solvers/src/symbolic/point_programs.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "options/src/expression/evaluator.hpp"
#include "solvers/src/deck/medium_options.hpp"
#include "solvers/src/expression/interval_arithmetic.hpp"
#include "solvers/src/expression/program_loop.hpp"

namespace whorl::solvers {
namespace {

/// Whether a formula in the coordinates is finite everywhere, and of a size that a float holds
/// well. One that is not may still give a valid result, as 1 / x does in min(u, 1 / x).
bool can_be_stored(const Graph& graph, Node formula, const Domain& domain) try {
  constexpr double kModerate = 1e15;
  const Interval range =
      enclose(Program::compile(graph, {&formula, 1}), {}, coordinate_ranges(domain));
  const double largest = std::max(-range.lowest, range.highest);
  return largest < kModerate && largest > 1 / kModerate;
} catch (const std::length_error&) {
  return true;  // It is too long for a program, so nothing else could compute it.
}

/// Returns the largest nodes that depend on the coordinates alone, if storing them pays.
std::vector<Node> coefficients_to_store(const Graph& graph, std::span<const Node> roots,
                                        const Domain& domain) {
  constexpr std::size_t kMostStored = 6;
  const auto is_fixed = [&](Node node) { return (graph[node].uses & ~NodeData::kPosition) == 0; };
  std::vector<Node> stored;
  for (const Node node : graph.reachable(roots, is_fixed)) {
    if (is_fixed(node) && graph[node].kind == NodeData::Kind::operation &&
        can_be_stored(graph, node, domain))
      stored.push_back(node);
  }
  return stored.size() <= kMostStored ? stored : std::vector<Node>{};
}

Node stored_as_medium(Graph& graph, Node node, const std::string& key, Model& model) {
  const auto formula = std::make_shared<expression::Evaluator>(graph, node);
  const Medium medium =
      medium_of(key, model.domain, [formula](const auto& at) { return (*formula)(at); });
  return graph.variable(kFirstMediumVariable + model.equations.add_medium(medium));
}

/// Media have the run's precision, in which a distant origin would use up the digits. Such an
/// origin is subtracted before a coordinate is stored.
bool has_distant_origin(const Domain& domain, int axis) {
  return std::abs(domain.origin[axis]) > domain.length[axis];
}

Node stored_coordinate(Graph& graph, int axis, const std::string& key, Model& model) {
  Domain box = model.domain;
  const bool is_distant = has_distant_origin(box, axis);
  if (is_distant) box.origin[axis] = 0;
  Medium medium = medium_of(key, box, [axis](const auto& at) { return at[axis]; });
  medium.shared_as = "xyz"[axis];
  const Node stored = graph.variable(kFirstMediumVariable + model.equations.add_medium(medium));
  return is_distant ? graph.add(stored, graph.constant(model.domain.origin[axis])) : stored;
}

/// Compiles the roots into one program if they fit, and otherwise splits them in two.
void add_programs(const Graph& graph, std::span<const Node> roots, int first, bool is_wide,
                  std::vector<PointLoop>& loops) {
  try {
    Program program = Program::compile(graph, roots);
    if (is_wide) ++program.wide_operands;
    loops.push_back(program_loop(program, first));
  } catch (const std::length_error&) {
    if (roots.size() == 1) throw;
    const std::size_t half = roots.size() / 2;
    add_programs(graph, roots.first(half), first, is_wide, loops);
    add_programs(graph, roots.subspan(half), first + static_cast<int>(half), is_wide, loops);
  }
}

}  // namespace

PointLoop compile_points(Graph& graph, std::span<const Node> roots, const std::string& key,
                         Model& model) {
  std::map<Node, Node> media;
  for (const Node node : coefficients_to_store(graph, roots, model.domain))
    media[node] = stored_as_medium(graph, node, key, model);
  bool is_wide = false;
  for (const Node node : graph.reachable(roots, [&](Node it) { return media.contains(it); })) {
    const NodeData data = graph[node];
    if (data.kind != NodeData::Kind::variable || (data.uses & NodeData::kPosition) == 0) continue;
    media[node] = stored_coordinate(graph, data.index, key, model);
    is_wide = is_wide || has_distant_origin(model.domain, data.index);
  }
  return compile_programs(graph, graph.substitute(roots, media), is_wide);
}

PointLoop compile_programs(const Graph& graph, std::span<const Node> roots, bool is_wide) {
  std::vector<PointLoop> loops;
  add_programs(graph, roots, 0, is_wide, loops);
  if (loops.size() == 1) return loops.front();
  return PointLoop([loops]<class T>(const PointFields<T>& points) {
    for (const PointLoop& loop : loops) loop.in<T>()(points);
  });
}

std::vector<TransformPair> compile_passes(Graph& graph, const Schedule& schedule,
                                          std::vector<Parity> parities, const std::string& key,
                                          Model& model) {
  std::vector<TransformPair> pairs;
  int earlier = schedule.known_count + schedule.input_count;
  parities.resize(earlier);
  for (const Schedule::Pass& pass : schedule.passes) {
    std::vector<Node> products;
    std::vector<Multiplication> inputs;
    for (int n = 0; n < earlier; ++n) {
      products.push_back(graph.variable(kFirstInputVariable + n));
      inputs.push_back({n, n, Symbol(1), parities[n]});
    }
    products.insert(products.end(), pass.products.begin(), pass.products.end());
    for (const auto& [to, from, symbol, parity] : pass.inputs)
      inputs.push_back({earlier + to, earlier + from, symbol, parity});
    earlier += pass.input_count;
    std::vector<Parity> of_products = parities;
    of_products.insert(of_products.end(), pass.product_parities.begin(),
                       pass.product_parities.end());
    parities.insert(parities.end(), pass.input_parities.begin(), pass.input_parities.end());
    pairs.push_back({{compile_points(graph, products, key, model)},
                     static_cast<int>(products.size()),
                     {compile_multiplications(graph, model.domain, inputs, false)},
                     earlier,
                     of_products,
                     parities});
  }
  return pairs;
}

}  // namespace whorl::solvers
