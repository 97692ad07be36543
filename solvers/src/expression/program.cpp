#include "solvers/src/expression/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <stdexcept>

namespace whorl::solvers {
namespace {

/// Emits each node after its operands, and reuses a temporary after the last use of its value.
class Compiler {
 public:
  Compiler(const Graph& graph, std::span<const Node> roots) : graph_(graph) {
    int operations = 0;
    for (const Node node : graph.reachable(roots)) {
      if (graph[node].uses_fields()) throw std::logic_error("a program cannot read modes");
      if (graph[node].kind == NodeData::Kind::operation) ++operations;
      for (const Node operand : graph[node].operands) {
        ++uses_[operand];
        heights_[node] = std::max(heights_[node], heights_[operand] + 1);
      }
    }
    require(operations <= Program::kMostInstructions, Program::kMostInstructions, "operations");
    constexpr int kMostOutputs = Program::kMostResults - Program::kMostTemporaries;
    require(roots.size() <= kMostOutputs, kMostOutputs, "results");
    for (const Node root : roots) ++uses_[root];
    int result = Program::kMostTemporaries;
    for (const Node root : roots) {
      if (uses_[root] == 1 && graph[root].kind == NodeData::Kind::operation &&
          !places_.contains(root)) {
        emit_operation(root, result++);
      } else {
        emit(Operation::copy, result++, {place_of(root)});
        release(root);
      }
    }
  }

  const Program& program() const { return program_; }

 private:
  static void require(bool fits, int limit, const char* what) {
    if (!fits) throw std::length_error(fmt::format("too many {}; the limit is {}", what, limit));
  }

  static Operand numbered(Operand::Kind kind, int number) {
    require(number <= UINT8_MAX, UINT8_MAX + 1, "fields at the grid points");
    return {kind, static_cast<std::uint8_t>(number)};
  }

  Operand place_constant(double value) {
    for (int n = 1; n < program_.constant_count; ++n) {
      if (std::bit_cast<std::uint64_t>(program_.constants[n]) ==
          std::bit_cast<std::uint64_t>(value))
        return numbered(Operand::Kind::constant, n);
    }
    require(program_.constant_count < Program::kMostConstants, Program::kMostConstants - 1,
            "numbers");
    program_.constants[program_.constant_count] = value;
    return numbered(Operand::Kind::constant, program_.constant_count++);
  }

  Operand place_variable(int number) {
    using enum Operand::Kind;
    if (number >= kFirstMediumVariable) return numbered(medium, number - kFirstMediumVariable);
    if (number >= kFirstInputVariable) return numbered(input, number - kFirstInputVariable);
    if (number > expression::kTimeVariable)
      return numbered(input, number - expression::kFirstWavenumber);
    if (number < expression::kTimeVariable) return numbered(medium, number);
    ++program_.wide_operands;
    return {};
  }

  Operand place_of(Node node) {
    if (const std::optional<double> value = graph_.known(node)) return place_constant(*value);
    if (graph_[node].kind == NodeData::Kind::variable) return place_variable(graph_[node].index);
    if (!places_.contains(node)) places_[node] = emit_operation(node, std::nullopt);
    return numbered(Operand::Kind::temporary, places_[node]);
  }

  void release(Node node) {
    if (--uses_[node] == 0 && places_.contains(node)) is_taken_[places_[node]] = false;
  }

  int free_temporary() const {
    const auto* const found = std::ranges::find(is_taken_, false);
    require(found != is_taken_.end(), Program::kMostTemporaries, "intermediate values at once");
    return static_cast<int>(found - is_taken_.begin());
  }

  void emit(Operation operation, int result, std::array<Operand, 3> operands) {
    require(program_.length < Program::kMostInstructions, Program::kMostInstructions, "operations");
    program_.instructions[program_.length++] = {operation, static_cast<std::uint8_t>(result),
                                                operands[0], operands[1], operands[2]};
  }

  Operand emit_to(int result, Operation operation, Operand a, Operand b = {}) {
    emit(operation, result, {a, b});
    return numbered(Operand::Kind::temporary, result);
  }

  /// Emits base^n by products, for n > 1. The temporary `work` must not hold the base.
  Operand emit_products(Operand base, int n, int work, int result) {
    const auto power = [&](int lower) {
      return lower == 1 ? base : emit_products(base, lower, work, work);
    };
    if (n % 3 == 0) return emit_to(result, Operation::cube, power(n / 3));
    if (n % 2 == 0) return emit_to(result, Operation::square, power(n / 2));
    return emit_to(result, Operation::multiply, power(n - 1), base);
  }

  /// Whether the exponent is whole or half, and so small that the products lose only a few bits.
  static bool is_small_power(double exponent) {
    constexpr double kMostFactors = 12;
    const double factors = std::abs(exponent == std::round(exponent) ? exponent : 2 * exponent);
    return factors == std::round(factors) && factors > 0 && factors <= kMostFactors;
  }

  /// The root and the reciprocal come first, so that no value is further from one than the result.
  int emit_small_power(Node base_node, double exponent, std::optional<int> output) {
    const bool is_half = exponent != std::round(exponent);
    const int factors = static_cast<int>(std::abs(is_half ? 2 * exponent : exponent));
    Operand base = place_of(base_node);
    const int work = free_temporary();
    is_taken_[work] = true;
    release(base_node);
    const int temporary = free_temporary();
    const int result = output.value_or(temporary);
    const int for_base = factors == 1 ? result : temporary;
    if (is_half) base = emit_to(exponent < 0 ? temporary : for_base, Operation::sqrt, base);
    if (exponent < 0) base = emit_to(for_base, Operation::divide, place_constant(1), base);
    if (factors > 1) emit_products(base, factors, work, result);
    is_taken_[work] = false;
    is_taken_[temporary] = !output;
    return result;
  }

  /// Returns where the result is, which is a new temporary unless `output` is given.
  int emit_operation(Node node, std::optional<int> output) {
    const NodeData data = graph_[node];
    const double exponent =
        data.is(Operation::power) ? graph_.known(data.operands[1]).value_or(0) : 0;
    if (is_small_power(exponent)) return emit_small_power(data.operands[0], exponent, output);
    const int count = data.is(Operation::choose) ? 3 : data.operation < Operation::floor ? 2 : 1;
    std::array<Operand, 3> operands{};
    // The deeper operand comes first, so that a long sum holds few temporaries.
    if (count == 2 && heights_[data.operands[1]] > heights_[data.operands[0]])
      place_of(data.operands[1]);
    for (int i = 0; i < count; ++i) operands[i] = place_of(data.operands[i]);
    for (int i = 0; i < count; ++i) release(data.operands[i]);
    const int temporary = free_temporary();
    emit(data.operation, output.value_or(temporary), operands);
    is_taken_[temporary] = !output;
    return output.value_or(temporary);
  }

  const Graph& graph_;
  std::map<Node, int> uses_;  ///< that are still to come
  std::map<Node, int> heights_;
  std::map<Node, int> places_;  ///< the temporary of each operation that has been emitted
  std::array<bool, Program::kMostTemporaries> is_taken_{};
  Program program_;
};

/// Counts the operands that read a temporary, up to the instruction that overwrites it.
std::ptrdiff_t count_uses(int temporary, std::span<const Program::Instruction> instructions) {
  std::ptrdiff_t uses = 0;
  for (const Program::Instruction& next : instructions) {
    uses += std::ranges::count_if(std::array{next.a, next.b, next.c},
                                  [&](Operand one) { return one.is_temporary(temporary); });
    if (next.result == temporary) break;
  }
  return uses;
}

}  // namespace

Program Program::compile(const Graph& graph, std::span<const Node> roots) {
  Program program = Compiler(graph, roots).program();
  const auto all = std::span(program.instructions).first(program.length);
  for (int number = 0; number + 1 < program.length; ++number) {
    const int result = all[number].result;
    const auto later = all.subspan(number + 1);
    if (is_arithmetic(later[0].operation) && count_uses(result, later.first(1)) == 1 &&
        count_uses(result, later) == 1)
      program.only_passed_on[number / 8] |= 1U << number % 8;
  }
  return program;
}

bool Program::suits_single_precision() const {
  constexpr double kModerate = 1e6;
  const auto is_moderate = [](double number) {
    return number == 0 || (std::abs(number) > 1 / kModerate && std::abs(number) < kModerate);
  };
  if (wide_operands > 0 ||
      !std::ranges::all_of(std::span(constants).first(constant_count), is_moderate))
    return false;

  std::array<bool, kMostResults> may_leave_range{};
  int exponentials = 0;
  for (const auto& [operation, result, a, b, c] : std::span(instructions).first(length)) {
    const bool inherited = std::ranges::any_of(std::array{a, b, c}, [&](Operand operand) {
      return operand.kind == Operand::Kind::temporary && may_leave_range[operand.number];
    });
    const bool a_varies = a.kind != Operand::Kind::constant;
    const bool b_varies = b.kind != Operand::Kind::constant;
    const bool is_quotient = operation == Operation::divide && b_varies;
    const bool is_product = (operation == Operation::multiply && a_varies && b_varies) ||
                            operation == Operation::square || operation == Operation::cube;
    const bool may_return = is_quotient || operation == Operation::power ||
                            operation == Operation::sqrt || operation == Operation::log ||
                            operation == Operation::atan2;
    if (inherited && may_return) return false;
    const bool is_exponential = operation == Operation::exp || operation == Operation::sinh ||
                                operation == Operation::cosh || operation == Operation::sech;
    if (is_exponential) ++exponentials;
    may_leave_range[result] =
        inherited || is_product || is_quotient || operation == Operation::power || is_exponential;
  }
  return exponentials <= 1;
}

}  // namespace whorl::solvers
