// The names that an output's expression may use. Beside those of a Scope, they are the derived
// fields that have no definition, such as the pressure.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "solvers/src/diagnostics/compiled_expression.hpp"
#include "solvers/src/symbolic/scope.hpp"

namespace whorl::solvers {

/// Nothing here is collective.
class OutputScope : public Scope {
 public:
  /// The settings and the model must outlive this. The first variables of an expression stand for
  /// the `numbers`, unless such a name has a meaning already. Errors name the key `block`.
  OutputScope(const options::Settings& settings, const Model& model,
              const std::string& block = "physics", const std::vector<std::string>& numbers = {});

  /// Returns the pressure if it is more than its observable computes, and otherwise kAbsent.
  Node corrected_pressure() const { return corrected_pressure_; }

  /// Returns the scalar or vector that a name in the list `key` stands for. That is one of the
  /// model's fields, a define, or NAME_real or NAME_imag of a complex one. Throws DeckError,
  /// which for an unknown name ends with `advice`.
  expression::Tensor field(const std::string& key, const std::string& name,
                           const std::string& advice = "");
  /// The key at which an error about that name is reported: its define, or else the list.
  std::string key_of(const std::string& key, const std::string& name) const;

  /// Throws as CompiledExpression::of() does.
  std::shared_ptr<const CompiledExpression> compile(const std::vector<Node>& roots,
                                                    CompiledExpression::Goal goal,
                                                    int most_inputs = INT_MAX);
  /// Returns an observable whose components are the roots. Throws as compile() does.
  Observable observable(const std::string& name, const std::vector<Node>& roots,
                        int most_inputs = INT_MAX);

  /// Whether the name is that of a field which the model itself has, a define or a parameter.
  bool has_meaning(const std::string& name) const;

  Intermediates intermediates;

 private:
  bool is_defined(const std::string& name) const { return deck_.has("define." + name); }
  Node apply_with_wall_pressure(const Symbol& symbol, Node operand);
  expression::Tensor value_of(const std::string& key, const std::string& name);

  const options::Settings& deck_;
  const Model& model_;
  Node corrected_pressure_ = kAbsent;
  std::vector<std::string> own_names_;  ///< of the model's fields
};

/// The real or the imaginary part of each entry.
std::vector<Node> nodes_of(const expression::Tensor& value, bool imaginary = false);

}  // namespace whorl::solvers
