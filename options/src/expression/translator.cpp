#include "options/src/expression/translator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "options/src/deck_error.hpp"
#include "options/src/expression/complex_arithmetic.hpp"
#include "options/src/expression/functions.hpp"

namespace whorl::expression {
namespace {

bool is_function(const std::string& name) { return std::ranges::count(function_names(), name) > 0; }

/// Returns nothing unless the name is k, kx, ky or kz.
std::optional<Node> wavenumber_named(Graph& graph, const std::string& name) {
  Node squared = kAbsent;
  for (int axis = 0; axis < 3; ++axis) {
    const bool is_named = name == std::string{'k', "xyz"[axis]};
    if (axis >= graph.dimensions()) {
      if (is_named) throw std::invalid_argument(fmt::format("the grid has no {} axis", name[1]));
      continue;
    }
    const Node k = graph.variable(kFirstWavenumber + axis);
    if (is_named) return k;
    squared = graph.add(squared, graph.power(k, 2));
  }
  if (name != "k") return std::nullopt;
  return graph.apply(Operation::sqrt, squared);
}

}  // namespace

Translator::Translator(Graph& graph, options::Definitions definitions)
    : graph_(graph), definitions_(std::move(definitions)) {}

void Translator::declare(const std::string& name, const Tensor& value) {
  declared_.insert_or_assign(name, value);
}

void Translator::declare_coordinates_and_time() {
  for (int axis = 0; axis < graph_.dimensions(); ++axis)
    declare({"xyz"[axis]}, Tensor::scalar(graph_.variable(axis)));
  declare("t", Tensor::scalar(graph_.variable(kTimeVariable)));
}

void Translator::declare_expression(const std::string& name, const std::string& text) {
  declared_expressions_[name] = text;
}

void Translator::refuse_name(const std::string& name, const std::string& reason) {
  refused_names_[name] = reason;
}

void Translator::refuse_function(const std::string& name, const std::string& reason) {
  refused_functions_[name] = reason;
}

Tensor Translator::translate(std::string_view text) { return value_of(parse(text), {text, ""}); }

Tensor Translator::value_of(const Syntax& syntax, const Source& source) {
  // One level of brackets is a few levels of the tree, and definitions add their own.
  constexpr int kDeepest = 8 * kDeepestNesting;
  std::size_t offset = syntax.offset;
  try {
    if (++depth_ > kDeepest) throw std::invalid_argument("its definitions are nested too deeply");
    Tensor value = value_by_kind(syntax, source, offset);
    --depth_;
    return value;
  } catch (const ExpressionError&) {
    throw;
  } catch (const std::invalid_argument& error) {
    throw ExpressionError(error.what(), source.text, offset, source.name);
  }
}

/// It keeps `offset` at the part of the text that an error would be about.
Tensor Translator::value_by_kind(const Syntax& syntax, const Source& source, std::size_t& offset) {
  using Kind = Syntax::Kind;
  if (syntax.kind == Kind::number) return Tensor::scalar(graph_.constant(syntax.number));
  if (syntax.kind == Kind::name) return value_of_name(syntax.word);
  if (syntax.kind == Kind::call) return value_of_call(syntax, source);
  std::vector<Tensor> values;
  for (const Syntax& operand : syntax.operands) values.push_back(value_of(operand, source));
  switch (syntax.kind) {
    case Kind::list: return stack(graph_, values);
    case Kind::component: return component(graph_, values[0], syntax.word);
    case Kind::negation: return values[0].map([&](ComplexNode a) { return negate(graph_, a); });
    case Kind::power: return apply_operator(graph_, "^", values[0], values[1]);
    case Kind::choice: return choose(graph_, values[0], values[1], values[2]);
    default: break;
  }
  for (std::size_t i = 0; i < syntax.operators.size(); ++i) {
    offset = syntax.operators[i].offset;
    values[0] = apply_operator(graph_, syntax.operators[i].sign, values[0], values[i + 1]);
  }
  return values[0];
}

Tensor Translator::value_of_call(const Syntax& syntax, const Source& source) {
  const std::string& name = syntax.word;
  if (const auto refused = refused_functions_.find(name); refused != refused_functions_.end())
    throw std::invalid_argument(fmt::format("'{}' {}", name, refused->second));
  const bool is_value = declared_.contains(name) || declared_expressions_.contains(name) ||
                        definitions_.parameters.contains(name) ||
                        definitions_.expressions.contains(name);
  if (is_value && !is_function(name))
    throw std::invalid_argument(fmt::format("'{}' is not a function; is a '*' missing?", name));
  std::vector<Tensor> arguments;
  const bool was_in_multiplier = in_multiplier_;
  for (const Syntax& operand : syntax.operands) {
    in_multiplier_ = was_in_multiplier || (name == "spectral" && arguments.empty());
    arguments.push_back(value_of(operand, source));
  }
  in_multiplier_ = was_in_multiplier;
  Tensor result = call_function(graph_, name, arguments, rule_);
  const auto uses_fields = [&](ComplexNode a) {
    return graph_[a.re].uses_fields() || graph_[a.im].uses_fields();
  };
  if (in_multiplier_ && std::ranges::any_of(result.entries, uses_fields))
    throw std::invalid_argument(fmt::format("the formula of 'spectral' cannot use '{}'", name));
  return result;
}

Tensor Translator::value_of_name(const std::string& name) {
  const auto parameter = definitions_.parameters.find(name);
  const auto definition = definitions_.expressions.find(name);
  const bool is_parameter = parameter != definitions_.parameters.end();
  const bool is_definition = definition != definitions_.expressions.end();
  const bool is_declared = declared_.contains(name) || declared_expressions_.contains(name);
  const std::optional<Node> wavenumber =
      in_multiplier_ ? wavenumber_named(graph_, name) : std::nullopt;
  if ((is_parameter || is_definition) && (is_declared || wavenumber)) {
    throw std::invalid_argument(
        fmt::format("'{0}' already has a meaning here; give '{1}.{0}' another name", name,
                    is_parameter ? "parameters" : "define"));
  }
  if (wavenumber) return Tensor::scalar(*wavenumber);
  if (is_parameter) return Tensor::scalar(graph_.constant(parameter->second));
  if (is_definition) return value_of_expression(name, {definition->second, "define." + name});
  if (is_declared && in_multiplier_) {
    throw std::invalid_argument(
        fmt::format("the formula of 'spectral' may use k, kx, ky and kz, but not '{}'", name));
  }
  if (is_declared) {
    used_.insert(name);
    return declared_.contains(name)
               ? declared_.at(name)
               : value_of_expression(name, {declared_expressions_[name], name});
  }
  if (name == "pi") return Tensor::scalar(graph_.constant(std::numbers::pi));
  if (name == "i") return Tensor::scalar(kAbsent, graph_.constant(1));
  refuse_unknown(name);
}

Tensor Translator::value_of_expression(const std::string& name, const Source& source) {
  const std::pair key{name, in_multiplier_};
  if (const auto found = translated_.find(key); found != translated_.end()) return found->second;
  if (const auto first = std::ranges::find(unfinished_, name); first != unfinished_.end()) {
    throw std::invalid_argument(fmt::format("'{}' is defined in terms of itself: {} -> {}", name,
                                            fmt::join(first, unfinished_.end(), " -> "), name));
  }
  unfinished_.push_back(name);
  Tensor value = value_of(parse(source.text, source.name), source);
  unfinished_.pop_back();
  translated_.emplace(key, value);
  return value;
}

void Translator::refuse_unknown(const std::string& name) const {
  if (const auto refused = refused_names_.find(name); refused != refused_names_.end())
    throw std::invalid_argument(fmt::format("'{}' {}", name, refused->second));
  if (name == "x" || name == "y" || name == "z") {
    if (declared_.empty()) throw std::invalid_argument("a constant cannot depend on " + name);
    if (declared_.contains("x")) throw std::invalid_argument("the grid has no " + name + " axis");
  }
  if (is_function(name))
    throw std::invalid_argument(fmt::format("'{0}' is a function; write {0}(...)", name));
  std::vector<std::string> names;
  const auto add_names = [&](const auto& map) {
    for (const auto& entry : map) names.push_back(entry.first);
  };
  if (in_multiplier_) {
    names = {"k", "kx", "ky", "kz"};
  } else {
    add_names(declared_);
    add_names(declared_expressions_);
  }
  add_names(definitions_.parameters);
  add_names(definitions_.expressions);
  names.emplace_back("pi");
  if (!declared_.empty()) names.emplace_back("i");
  throw std::invalid_argument(
      fmt::format("unknown name '{}'; {}", name, options::suggest(name, names)));
}

}  // namespace whorl::expression
