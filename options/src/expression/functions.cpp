#include "options/src/expression/functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "options/src/deck_error.hpp"
#include "options/src/expression/complex_arithmetic.hpp"
#include "options/src/expression/symbol.hpp"

namespace whorl::expression {
namespace {

/// One call of a function, with what the functions share.
struct Call {
  [[noreturn]] void refuse(const std::string& wanted) const {
    std::vector<std::string> types;
    for (const Tensor& argument : arguments) types.push_back(argument.type());
    throw std::invalid_argument(
        fmt::format("'{}' needs {}, not {}", name, wanted, fmt::join(types, " and ")));
  }
  Node real(std::size_t i) const { return arguments[i].real_scalar("'" + name + "'"); }
  const Tensor& first() const { return arguments.front(); }
  int axes() const { return graph.dimensions(); }

  ComplexNode multiplied(const Symbol& symbol, ComplexNode a) const {
    return {rule(symbol, a.re), rule(symbol, a.im)};
  }
  Tensor multiplied(const Symbol& symbol, const Tensor& a) const {
    return a.map([&](ComplexNode entry) { return multiplied(symbol, entry); });
  }

  Graph& graph;
  const std::string& name;
  std::span<const Tensor> arguments;
  const MultiplierRule& rule;
};

/// The operand on the left of a product: a vector's entries, or the derivatives of nabla.
using LeftFactor = std::function<ComplexNode(int axis, ComplexNode right)>;

LeftFactor nabla(const Call& call) {
  return [&call](int axis, ComplexNode right) {
    return axis < call.axes() ? call.multiplied(Symbol::unknown(axis), right) : ComplexNode{};
  };
}

LeftFactor vector_times(const Call& call, std::span<const ComplexNode> entries) {
  return [&call, entries](int axis, ComplexNode right) {
    return multiply(call.graph, entries[axis], right);
  };
}

Tensor outer_product(const Call& call, const LeftFactor& left, const Tensor& right) {
  Tensor result{right.rank + 1, {}};
  for (int axis = 0; axis < call.axes(); ++axis) {
    for (const ComplexNode entry : right.entries) result.entries.push_back(left(axis, entry));
  }
  return result;
}

/// Sums over the first index of `right`.
Tensor contraction(const Call& call, const LeftFactor& left, const Tensor& right) {
  const std::size_t count = right.entries.size() / call.axes();
  Tensor result{right.rank - 1, std::vector<ComplexNode>(count)};
  for (std::size_t i = 0; i < right.entries.size(); ++i) {
    ComplexNode& sum = result.entries[i % count];
    sum = add(call.graph, sum, left(static_cast<int>(i / count), right.entries[i]));
  }
  return result;
}

/// Returns the three components of an operand of cross or curl. In 2D a scalar lies along z.
std::array<ComplexNode, 3> in_space(const Call& call, const Tensor& a) {
  if (call.axes() == 1) throw std::invalid_argument("'" + call.name + "' needs a 2D or 3D grid");
  if (a.rank == 2 || (a.rank == 0 && call.axes() == 3)) call.refuse("vectors");
  std::array<ComplexNode, 3> components{};
  std::ranges::copy(a.entries, components.begin() + (a.rank == 0 ? 2 : 0));
  return components;
}

Tensor cross_product(const Call& call, const LeftFactor& left, int left_rank, const Tensor& right) {
  const std::array<ComplexNode, 3> b = in_space(call, right);
  if (left_rank + right.rank == 0) call.refuse("at least one vector");
  std::vector<ComplexNode> all;
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    const ComplexNode forward = left(next, b[last]);
    all.push_back(add(call.graph, forward, negate(call.graph, left(last, b[next]))));
  }
  if (call.axes() == 2 && left_rank == right.rank) return {0, {all[2]}};
  all.resize(call.axes());
  return {1, all};
}

Tensor partial_derivative(const Call& call) {
  const int axis = call.name[1] - 'x';
  if (axis >= call.axes())
    throw std::invalid_argument(fmt::format("the grid has no {} axis", call.name[1]));
  return call.multiplied(Symbol::unknown(axis), call.first());
}

Tensor gradient(const Call& call) {
  if (call.first().rank == 2) call.refuse("a scalar or a vector");
  return outer_product(call, nabla(call), call.first());
}

Tensor divergence(const Call& call) {
  if (call.first().rank == 0) call.refuse("a vector or a tensor");
  return contraction(call, nabla(call), call.first());
}

Tensor dot_product(const Call& call) {
  const Tensor& a = call.first();
  const Tensor& b = call.arguments[1];
  if (a.rank == 0 || b.rank == 0) call.refuse("vectors or tensors");
  Tensor result{a.rank + b.rank - 2, {}};
  for (std::size_t row = 0; row < a.entries.size(); row += call.axes()) {
    const Tensor part = contraction(call, vector_times(call, std::span(a.entries).subspan(row)), b);
    result.entries.insert(result.entries.end(), part.entries.begin(), part.entries.end());
  }
  return result;
}

Tensor cross_of_vectors(const Call& call) {
  const std::array<ComplexNode, 3> a = in_space(call, call.first());
  return cross_product(call, vector_times(call, a), call.first().rank, call.arguments[1]);
}

Tensor outer_of_vectors(const Call& call) {
  if (call.first().rank != 1 || call.arguments[1].rank != 1) call.refuse("two vectors");
  return outer_product(call, vector_times(call, call.first().entries), call.arguments[1]);
}

Tensor transposed(const Call& call) {
  if (call.first().rank != 2) call.refuse("a tensor");
  Tensor result = call.first();
  const int n = call.axes();
  for (int i = 0; i < n * n; ++i) result.entries[i] = call.first().entries[i % n * n + i / n];
  return result;
}

Tensor trace_of(const Call& call) {
  if (call.first().rank != 2) call.refuse("a tensor");
  ComplexNode sum;
  for (int axis = 0; axis < call.axes(); ++axis)
    sum = add(call.graph, sum, call.first().entries[axis * (call.axes() + 1)]);
  return {0, {sum}};
}

Tensor magnitude_of(const Call& call) {
  const Tensor& a = call.first();
  if (a.entries.size() == 1 && !a.is_complex())
    return Tensor::scalar(call.graph.apply(Operation::abs, a.entries.front().re));
  Node sum = kAbsent;
  for (const ComplexNode entry : a.entries)
    sum = call.graph.add(sum, squared_modulus(call.graph, entry));
  return Tensor::scalar(call.graph.apply(Operation::sqrt, sum));
}

Tensor any_multiplier(const Call& call) {
  if (call.first().rank > 0) call.refuse("a scalar formula as its first argument");
  const std::pair<Symbol, Symbol> parts =
      symbols_of_formula(call.graph, call.first().entries.front());
  return call.arguments[1].map([&](ComplexNode entry) {
    const ComplexNode other = call.multiplied(parts.second, entry);
    return add(call.graph, call.multiplied(parts.first, entry),
               {call.graph.negate(other.im), other.re});
  });
}

using Body = std::function<Tensor(const Call&)>;

Body elementary(Operation function) {
  return [function](const Call& call) {
    if (call.first().rank > 0) call.refuse("a scalar");
    const std::optional<ComplexNode> result =
        apply_function(call.graph, function, call.first().entries.front());
    if (!result) call.refuse("a real scalar");
    return Tensor{0, {*result}};
  };
}

Body folded(Operation operation) {
  return [operation](const Call& call) {
    Node result = call.real(0);
    if (call.arguments.size() == 1 && call.graph[result].uses_fields()) {
      throw std::invalid_argument(fmt::format(
          "'{}' compares its arguments at each point; the extreme over the box is {}(...)",
          call.name, operation == Operation::max ? "highest" : "lowest"));
    }
    for (std::size_t i = 1; i < call.arguments.size(); ++i)
      result = call.graph.apply(operation, result, call.real(i));
    return Tensor::scalar(result);
  };
}

Body over_the_box(Operation which) {
  return
      [which](const Call& call) { return Tensor::scalar(call.graph.extreme(which, call.real(0))); };
}

Body fixed_multiplier(int unknown) {
  return [unknown](const Call& call) {
    return call.multiplied(Symbol::unknown(unknown), call.first());
  };
}

Body on_entries(ComplexNode (*function)(Graph&, ComplexNode)) {
  return [function](const Call& call) {
    return call.first().map([&](ComplexNode entry) { return function(call.graph, entry); });
  };
}

struct Function {
  std::string name;
  Body body;
  std::size_t arguments = 1;  ///< zero for any number
};

const std::vector<Function>& all_functions() {
  static const std::vector<Function> all{
      {"sin", elementary(Operation::sin)},
      {"cos", elementary(Operation::cos)},
      {"tan", elementary(Operation::tan)},
      {"exp", elementary(Operation::exp)},
      {"log", elementary(Operation::log)},
      {"sqrt", elementary(Operation::sqrt)},
      {"tanh", elementary(Operation::tanh)},
      {"sinh", elementary(Operation::sinh)},
      {"cosh", elementary(Operation::cosh)},
      {"sech", elementary(Operation::sech)},
      {"asin", elementary(Operation::asin)},
      {"acos", elementary(Operation::acos)},
      {"atan", elementary(Operation::atan)},
      {"erf", elementary(Operation::erf)},
      {"floor", elementary(Operation::floor)},
      {"sign", elementary(Operation::sign)},
      {"atan2", folded(Operation::atan2), 2},
      {"min", folded(Operation::min), 0},
      {"max", folded(Operation::max), 0},
      {"abs", magnitude_of},
      {"conj", on_entries(conjugate)},
      {"real", on_entries([](Graph& /*graph*/, ComplexNode a) { return ComplexNode{a.re}; })},
      {"imag", on_entries([](Graph& /*graph*/, ComplexNode a) { return ComplexNode{a.im}; })},
      {"dx", partial_derivative},
      {"dy", partial_derivative},
      {"dz", partial_derivative},
      {"grad", gradient},
      {"div", divergence},
      {"curl", [](const Call& call) { return cross_product(call, nabla(call), 1, call.first()); }},
      {"lap",
       [](const Call& call) { return call.multiplied(laplacian(call.axes()), call.first()); }},
      {"inv_lap", fixed_multiplier(kInverseLaplacian)},
      {"spectral", any_multiplier, 2},
      {"dot", dot_product, 2},
      {"cross", cross_of_vectors, 2},
      {"outer", outer_of_vectors, 2},
      {"transpose", transposed},
      {"trace", trace_of},
      {"mean", fixed_multiplier(kMean)},
      {"highest", over_the_box(Operation::max)},
      {"lowest", over_the_box(Operation::min)}};
  return all;
}

}  // namespace

std::vector<std::string> function_names() {
  std::vector<std::string> names;
  for (const Function& function : all_functions()) names.push_back(function.name);
  return names;
}

Tensor call_function(Graph& graph, const std::string& name, std::span<const Tensor> arguments,
                     const MultiplierRule& rule) {
  const auto function = std::ranges::find(all_functions(), name, &Function::name);
  if (name == "dt") {
    throw std::invalid_argument(
        "there is no derivative in time; an equation gives only the right side of d(field)/dt");
  }
  if (function == all_functions().end()) {
    throw std::invalid_argument(
        fmt::format("unknown function '{}'; {}", name, options::suggest(name, function_names())));
  }
  if (function->arguments > 0 && arguments.size() != function->arguments) {
    throw std::invalid_argument(
        fmt::format("'{}' takes {}, but has {}", name,
                    function->arguments == 1 ? "one argument" : "two arguments", arguments.size()));
  }
  return function->body({graph, name, arguments, rule});
}

}  // namespace whorl::expression
