#include "solvers/src/symbolic/printer.hpp"

#include <fmt/format.h>

#include <string_view>

#include "options/src/expression/symbol.hpp"

namespace whorl::solvers {
namespace {

constexpr std::size_t kLongestPrinted = 400;

/// How tightly an expression binds. One that binds less than its place asks for gets brackets.
enum class Binding { choice, comparison, sum, product, power, atom };

class Printer {
 public:
  Printer(const Graph& graph, std::span<const std::string> fields)
      : graph_(graph), fields_(fields) {}

  std::string text;

  void write(Node node, Binding place) {
    if (text.size() > kLongestPrinted || depth_ > kLongestPrinted) {
      text += "...";
      return;
    }
    ++depth_;
    const std::size_t start = text.size();
    if (write_bare(node) < place) {
      text.insert(start, 1, '(');
      text += ')';
    }
    --depth_;
  }

 private:
  Binding write_bare(Node node) {
    const NodeData data = graph_[node];
    if (graph_.known(node)) {
      text += fmt::format("{:g}", data.value);
      return data.value < 0 ? Binding::product : Binding::atom;
    }
    if (data.kind == NodeData::Kind::multiplier) return write_multiplier(node);
    if (data.kind == NodeData::Kind::operation) return write_operation(data);
    text += data.kind == NodeData::Kind::field
                ? fields_[data.index]
                : std::array{"x", "y", "z", "t", "kx", "ky", "kz"}.at(data.index);
    return Binding::atom;
  }

  Binding write_infix(const NodeData& data, std::string_view sign, Binding own, Binding right) {
    write(data.operands[0], own == Binding::power ? Binding::atom : own);
    const std::size_t at = text.size();
    text += sign;
    write(data.operands[1], right);
    if (text.compare(at, 4, " + -") == 0) {
      text[at + 1] = '-';
      text.erase(at + 3, 1);
    }
    return own;
  }

  Binding write_operation(const NodeData& data) {
    // clang-format off
    static constexpr std::array<std::string_view, expression::kOperations> kNames{
        " + ", " - ", "*", "/", "^", "min", "max", "atan2",
        " < ", " <= ", " == ", " != ", " && ", " || ", " ? ", "floor", "sign",
        "projected", "-", "", "", "abs", "sqrt", "exp", "log", "sin", "cos", "tan",
        "sinh", "cosh", "sech", "asin", "acos", "atan", "erf", "tanh"};
    // clang-format on
    const std::string_view name = kNames.at(static_cast<std::size_t>(data.operation));
    switch (data.operation) {
      case Operation::add: return write_infix(data, name, Binding::sum, Binding::sum);
      case Operation::subtract: return write_infix(data, name, Binding::sum, Binding::product);
      case Operation::multiply:
        if (graph_.known(data.operands[1]))
          return write_infix({.operands = {data.operands[1], data.operands[0]}}, name,
                             Binding::product, Binding::product);
        return write_infix(data, name, Binding::product, Binding::product);
      case Operation::divide: return write_infix(data, name, Binding::product, Binding::power);
      case Operation::power: return write_infix(data, name, Binding::power, Binding::power);
      case Operation::negate:
        text += name;
        write(data.operands[0], Binding::power);
        return Binding::product;
      case Operation::choose:
        write_infix(data, name, Binding::comparison, Binding::comparison);
        text += " : ";
        write(data.operands[2], Binding::choice);
        return Binding::choice;
      default: break;
    }
    if (name.starts_with(' ')) {
      write_infix(data, name, Binding::sum, Binding::sum);
      return Binding::comparison;
    }
    text += fmt::format("{}(", name);
    if (data.operation < Operation::floor) {
      write_infix(data, ", ", Binding::choice, Binding::choice);
    } else {
      write(data.operands[0], Binding::choice);
    }
    text += ')';
    return Binding::atom;
  }

  Binding write_multiplier(Node node) {
    int terms = 0;
    for (const auto& [rest, laplacians] : factor_laplacians(graph_, graph_.symbol_of(node))) {
      for (const auto& [monomial, factor] : rest.terms()) {
        text += terms++ > 0 ? (factor < 0 ? " - " : " + ") : (factor < 0 ? "-" : "");
        if (std::abs(factor) != 1) text += fmt::format("{:g}*", std::abs(factor));
        for (int n = 0; n < laplacians; ++n) text += graph_.dimensions() == 1 ? "dx(dx(" : "lap(";
        for (const int unknown : monomial) open_multiplier(unknown);
        const std::size_t brackets =
            monomial.size() + laplacians * (graph_.dimensions() == 1 ? 2 : 1);
        write(graph_[node].operands[0], brackets > 0 ? Binding::choice : Binding::product);
        text.append(brackets, ')');
      }
    }
    return terms > 1 ? Binding::sum : Binding::product;
  }

  void open_multiplier(int unknown) {
    if (unknown < expression::kFirstFormula) {
      text += std::array{"dx(", "dy(", "dz(", "inv_lap(", "mean("}.at(unknown);
      return;
    }
    const auto [re, im] = graph_.formulas[unknown - expression::kFirstFormula];
    // Each part is wrapped in the condition that it is finite, which is left out.
    const auto bare = [&](Node part) {
      return graph_[part].is(Operation::choose) ? graph_[part].operands[1] : part;
    };
    text += "spectral(";
    if (re != kAbsent) write(bare(re), Binding::sum);
    if (im != kAbsent) {
      text += re == kAbsent ? "i*" : " + i*";
      write(bare(im), Binding::power);
    }
    text += ", ";
  }

  const Graph& graph_;
  std::span<const std::string> fields_;
  std::size_t depth_ = 0;
};

}  // namespace

std::string print_expression(const Graph& graph, Node node, std::span<const std::string> fields) {
  Printer printer(graph, fields);
  printer.write(node, Binding::choice);
  if (printer.text.size() <= kLongestPrinted) return printer.text;
  return printer.text.substr(0, kLongestPrinted) + "...";
}

}  // namespace whorl::solvers
