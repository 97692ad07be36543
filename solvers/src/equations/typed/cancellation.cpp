#include "solvers/src/equations/typed/cancellation.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "options/src/expression/derivative.hpp"
#include "options/src/expression/evaluator.hpp"
#include "solvers/src/symbolic/multipliers.hpp"

namespace whorl::solvers {
namespace {

using expression::kFirstOtherVariable;

/// Returns the rate at which the terms change a small wave in component c, on top of uniform
/// fields. In it, variable kFirstOtherVariable + n is the value of component n.
Node growth_of_wave(Graph& graph, const Expansion& terms, int c, Wavevector<double> k) {
  const auto is_multiplier = [&](Node node) {
    return graph[node].kind == NodeData::Kind::multiplier;
  };
  Node rate = kAbsent;
  for (const auto& [product, symbol] : terms) {
    std::complex<double> factor = value_of_symbol(graph, symbol, k);
    const auto derivative = std::ranges::find_if(product, is_multiplier);
    const bool has_derivative =
        derivative != product.end() && component_of(graph, *derivative) == c;
    if (has_derivative) factor *= value_of_symbol(graph, graph.symbol_of(*derivative), k);
    Node rest = graph.constant(factor.real());
    for (auto atom = product.begin(); atom != product.end(); ++atom) {
      if (!has_derivative || atom != derivative) rest = graph.multiply(rest, *atom);
    }
    std::map<Node, Node> uniform;
    for (const Node node : graph.reachable({&rest, 1}, is_multiplier)) {
      if (is_multiplier(node)) uniform[node] = kAbsent;
      if (graph[node].kind == NodeData::Kind::field)
        uniform[node] = graph.variable(kFirstOtherVariable + graph[node].index);
    }
    rest = graph.substitute({&rest, 1}, uniform).front();
    if (!has_derivative)
      rest = differentiate(graph, rest, kFirstOtherVariable + c).value_or(kAbsent);
    if (factor.real() != 0) rate = graph.add(rate, rest);
  }
  return rate;
}

/// Tests, for uniform fields at their present means, whether a damping is cancelled anywhere.
class CancelledDamping {
 public:
  CancelledDamping(const Graph& graph, Node growth, double damping, const Model& model)
      : growth_(graph, growth), damping_(damping), domain_(model.domain) {
    constexpr int kSamplesInBox = 64;
    const unsigned uses = graph[growth].uses;
    samples_ = (uses & NodeData::kPosition) != 0 ? kSamplesInBox : 1;
    is_fixed_ = (uses & ~NodeData::kPosition) == 0;
    const std::vector<std::string>& names = model.diagnostics.mean_names;
    for (const Field& field : model.equations.fields) {
      for (int c = 0; c < field.components; ++c) {
        const std::string name =
            field.name + "_mean" + (field.is_vector ? std::string{'_', "xyz"[c]} : "");
        means_.push_back(std::ranges::count(names, name) > 0
                             ? std::optional(model.diagnostics.mean_named(name))
                             : std::nullopt);
        lifts_.push_back(means_.back() ? field.lift.mean(domain_.length) : 0);
      }
    }
    values_.resize(kFirstOtherVariable + means_.size());
  }

  double operator()(const Means& means, double time) {
    constexpr double kLeastShareLeft = 0.1;
    // Multiples of these fill a cube evenly (Roberts 2018).
    constexpr std::array kStrides{0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    if (is_fixed_ && rate_ >= 0) return rate_;
    values_[expression::kTimeVariable] = time;
    for (std::size_t c = 0; c < means_.size(); ++c)
      values_[kFirstOtherVariable + c] = means.value_or_zero(means_[c]) - lifts_[c];
    for (int sample = 0; sample < samples_; ++sample) {
      for (int axis = 0; axis < 3; ++axis)
        values_[axis] =
            domain_.origin[axis] + domain_.length[axis] * std::fmod(sample * kStrides[axis], 1);
      if (-growth_(values_) < kLeastShareLeft * damping_) return rate_ = damping_ / 2;
    }
    return rate_ = 0;
  }

 private:
  expression::Evaluator growth_;
  double damping_;
  Domain domain_;
  std::vector<std::optional<MeanId>> means_;  ///< of each component, where the model has one
  std::vector<double> lifts_;                 ///< the part of each mean that is not in the modes
  std::vector<double> values_;
  int samples_ = 1;
  bool is_fixed_ = false;
  double rate_ = -1;  ///< the last result
};

}  // namespace

void add_cancellation_limits(const TypedTerms& terms, Graph& graph, Model& model) {
  const Domain& domain = model.domain;
  std::vector<Wavevector<double>> waves{{0, 0, 0}};
  for (int axis = 0; axis < 3; ++axis) {
    for (const Index number : {Index{1}, domain.grid.highest_mode(axis)}) {
      ModeNumber mode{};
      mode[axis] = number;
      if (domain.varies_along(axis)) waves.push_back(domain.wavevector(mode));
    }
  }
  for (int c = 0; c < model.equations.components; ++c) {
    const auto linear = terms.by_component[c].find({graph.field(c)});
    if (linear == terms.by_component[c].end()) continue;
    for (const Wavevector<double> k : waves) {
      const double damping = -value_of_symbol(graph, linear->second, k).real();
      if (damping <= 0) continue;
      const Node growth = growth_of_wave(graph, terms.by_component[c], c, k);
      if (!graph.known(growth))
        model.timestep_rules.varying_rates.emplace_back(
            CancelledDamping(graph, growth, damping, model));
    }
  }
}

}  // namespace whorl::solvers
