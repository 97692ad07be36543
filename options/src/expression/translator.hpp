// Gives names their meaning, checks types, and turns the text of an expression into graph nodes.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "options/src/definitions.hpp"
#include "options/src/expression/functions.hpp"
#include "options/src/expression/symbol.hpp"
#include "options/src/expression/syntax.hpp"
#include "options/src/expression/tensor.hpp"

namespace whorl::expression {

/// A name is looked up among those that the caller has declared and the deck's definitions, and
/// only then among the built-in constants. Functions have names of their own, so a field may be
/// called `div` or `i`.
class Translator {
 public:
  /// The graph must outlive this.
  Translator(Graph& graph, options::Definitions definitions);

  Graph& graph() const { return graph_; }

  void declare(const std::string& name, const Tensor& value);
  /// Declares x, and y and z if the graph has those axes, and t.
  void declare_coordinates_and_time();
  /// Declares a name that stands for an expression in the other names, such as a derived field.
  void declare_expression(const std::string& name, const std::string& text);
  /// Makes any use of a name or a function an error. The reason follows the name in the message.
  void refuse_name(const std::string& name, const std::string& reason);
  void refuse_function(const std::string& name, const std::string& reason);
  /// Replaces the rule of a periodic box. The new one may throw std::invalid_argument.
  void set_multiplier_rule(MultiplierRule rule) { rule_ = std::move(rule); }

  /// Throws ExpressionError, after which the translator must not be used again.
  Tensor translate(std::string_view text);
  /// Whether any expression so far has mentioned a declared name, even through a definition.
  bool has_used(const std::string& name) const { return used_.contains(name); }

 private:
  /// The text that is being translated.
  struct Source {
    std::string_view text;
    std::string name;  ///< empty for the text that the caller gave
  };

  Tensor value_of(const Syntax& syntax, const Source& source);
  Tensor value_by_kind(const Syntax& syntax, const Source& source, std::size_t& offset);
  Tensor value_of_call(const Syntax& syntax, const Source& source);
  Tensor value_of_name(const std::string& name);
  Tensor value_of_expression(const std::string& name, const Source& source);
  [[noreturn]] void refuse_unknown(const std::string& name) const;

  Graph& graph_;
  options::Definitions definitions_;
  std::map<std::string, Tensor> declared_;
  std::map<std::string, std::string> declared_expressions_;
  std::map<std::string, std::string> refused_names_;
  std::map<std::string, std::string> refused_functions_;
  std::set<std::string> used_;
  MultiplierRule rule_ = [&graph = graph_](const Symbol& symbol, Node node) {
    return apply_multiplier(graph, symbol, node);
  };

  bool in_multiplier_ = false;  ///< whether this is within the formula of `spectral`
  std::map<std::pair<std::string, bool>, Tensor> translated_;  ///< by name and in_multiplier_
  std::vector<std::string> unfinished_;  ///< the named expressions that are being translated
  int depth_ = 0;
};

}  // namespace whorl::expression
