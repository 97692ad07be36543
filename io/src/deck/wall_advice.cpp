#include "io/src/deck/wall_advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/src/deck/deck_values.hpp"
#include "options/src/deck_error.hpp"
#include "options/src/definition_uses.hpp"

namespace whorl::io {
namespace {

constexpr std::string_view kValueAdvice =
    "to fix the value, write just the number, as in {y: [1, 0]}";
constexpr std::string_view kGradientAdvice =
    "write no_flux for an insulated wall, or {gradient: g} for a given derivative";

bool is_any_of(const std::string& text, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, as_word(text)) > 0;
}

/// Returns what to write in place of a word or a key that other programs use, or "".
std::string_view advice_on_word(const std::string& word) {
  if (is_any_of(word, {"dirichlet", "fixed", "fixed_value", "value", "constant", "isothermal",
                       "temperature", "zero"}))
    return kValueAdvice;
  if (is_any_of(word, {"neumann", "insulated", "insulating", "adiabatic", "zero_flux", "flux",
                       "zero_gradient", "zerogradient", "heat_flux", "derivative", "gradient"}))
    return kGradientAdvice;
  if (is_any_of(word, {"periodic", "cyclic", "fourier"}))
    return "an axis is periodic where 'grid.basis' is fourier, and then takes no condition";
  if (is_any_of(word, {"slip", "stress_free", "symmetry", "symmetric", "wall", "reflecting"}))
    return "write free_slip for a velocity, and no_flux for a scalar";
  if (is_any_of(word, {"top", "bottom", "left", "right", "front", "back", "lower", "upper"}))
    return "list the two walls as [lower, upper]";
  if (is_any_of(word, {"robin", "mixed", "convective", "open", "inflow", "outflow"}))
    return "a wall fixes only a scalar's value or its gradient, and lets no fluid through";
  return "";
}

std::string advice_on_condition(const DeckNode& node) {
  if (node.kind == DeckNode::Kind::list) {
    const bool is_nested = std::ranges::count(node.children, node.kind, &DeckNode::kind) > 0;
    if (node.children.size() == 2 && !is_nested) return "";
    return "must be one condition for both walls, without brackets, or two as [lower, upper]";
  }
  for (const DeckNode& entry : node.children) {
    if (entry.key == "gradient" || entry.key == "velocity") continue;
    if (is_any_of(entry.key, {"type", "kind"}))
      return fmt::format("has no key '{}'; {}; {}", entry.key, kValueAdvice, kGradientAdvice);
    if (is_any_of(entry.key, {"0", "1"}))
      return "has no list to pick a wall from; give both walls, as [lower, upper]";
    const std::string_view advice = advice_on_word(entry.key);
    return advice.empty() ? "" : fmt::format("has no key '{}'; {}", entry.key, advice);
  }
  const std::string_view advice = advice_on_word(node.text);
  return advice.empty() ? "" : fmt::format("cannot be '{}'; {}", node.text, advice);
}

std::string advice_on_formula(const DeckNode& node) {
  const auto varies = [](const std::string& name) {
    return name == "x" || name == "y" || name == "z" || name == "t";
  };
  if (std::ranges::none_of(options::names_mentioned(node.text), varies)) return "";
  return fmt::format(
      "cannot be '{}', since a condition is the same all over its wall and at all times; give a "
      "number, or a constant expression",
      node.text);
}

std::string advice_on_basis(const DeckNode& node) {
  const std::vector<std::string> words{"fourier", "sine_cosine", "chebyshev"};
  const std::string usage =
      "give each axis fourier if it is periodic and sine_cosine if it has walls, as in [fourier, "
      "sine_cosine]";
  if (node.kind == DeckNode::Kind::scalar) {
    if (!options::closest(node.text, words).empty() || std::ranges::count(words, node.text) > 0)
      return "";
    return fmt::format("cannot be '{}'; {}. For no slip, make the last axis chebyshev", node.text,
                       usage);
  }
  if (node.kind != DeckNode::Kind::list || node.children.empty() || node.children.size() > 3)
    return "must be one word, or a list with one for each axis; " + usage;
  for (const DeckNode& entry : node.children) {
    if (std::string advice = advice_on_basis(entry); !advice.empty()) return advice;
  }
  return "";
}

}  // namespace

std::string advice_on_walls(const DeckNode& node, const std::string& pattern) {
  if (pattern == "grid.basis") return advice_on_basis(node);
  if (pattern == "boundaries.*.*.gradient") return advice_on_formula(node);
  if (pattern == "boundaries.*.*") {
    const std::string advice = advice_on_condition(node);
    return advice.empty() ? advice_on_formula(node) : advice;
  }
  if ((pattern != "boundaries" && pattern != "boundaries.*") || node.kind == DeckNode::Kind::map)
    return "";
  return "must be a block: name the field and then the axis, as in 'boundaries: {T: {y: [1, 0]}}'. "
         "Only the axes whose 'grid.basis' is sine_cosine or chebyshev have walls";
}

}  // namespace whorl::io
