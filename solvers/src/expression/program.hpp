// Formulas as a list of simple operations, each of which can run over many points at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "options/src/expression/graph.hpp"
#include "solvers/src/loops/kernel.hpp"

namespace whorl::solvers {

using expression::Graph;
using expression::kAbsent;
using expression::Node;
using expression::NodeData;
using expression::Operation;
using expression::Symbol;

/// The graph variables that stand for the inputs and the media of a program. The wavenumbers count
/// as inputs 0 to 2, and the coordinates as media 0 to 2.
inline constexpr int kFirstInputVariable = 1000;
inline constexpr int kFirstMediumVariable = 1000000;

/// Where an instruction finds a value: entry `number` of the constants, temporaries, inputs or
/// media.
struct Operand {
  enum class Kind : std::uint8_t { constant, temporary, input, medium };

  bool is_temporary(int which) const { return kind == Kind::temporary && number == which; }

  Kind kind = Kind::constant;
  std::uint8_t number = 0;
};

/// Whether the operation is so cheap that moving its operands would take most of the time.
constexpr bool is_arithmetic(Operation operation) {
  return operation <= Operation::divide ||
         (operation >= Operation::copy && operation <= Operation::cube);
}

/// It has a fixed size, so that a GPU kernel can take it as an argument. Constant 0 is the time.
/// The last instruction sets the last output.
struct Program {
  static constexpr int kMostInstructions = 320;
  static constexpr int kMostConstants = 96;
  static constexpr int kMostTemporaries = 32;
  static constexpr int kMostResults = 256;  ///< temporaries and outputs together

  struct Instruction {
    Operation operation;
    /// The temporary that receives the result, or kMostTemporaries plus the number of an output.
    std::uint8_t result;
    Operand a, b, c;
  };

  /// Output n is the value of `roots[n]`, which must not use fields. Throws std::length_error,
  /// with a message that follows "has", if the program would be too large.
  static Program compile(const Graph& graph, std::span<const Node> roots);

  /// Returns false if an intermediate value may exceed the range or the precision of a float even
  /// though the result does not, as in u^2 / v, exp(u) exp(-v), 1e-40 u and sin(t).
  bool suits_single_precision() const;

  /// Whether the only use of an instruction's result is as one operand of the next instruction, and
  /// that one is_arithmetic(). The result then need not be stored.
  bool is_only_passed_on(int number) const {
    return (only_passed_on[number / 8] >> number % 8 & 1) != 0;
  }

  /// Runs the program at one point. `read(operand)` returns an input or a medium, and
  /// `write(output, value)` takes a result.
  template <class Work, class Read, class Write>
  WHORL_KERNEL void run(const Read& read, const Write& write) const {
    Work temporaries[kMostTemporaries]{};
    const auto value = [&](Operand operand) -> Work {
      if (operand.kind == Operand::Kind::constant)
        return static_cast<Work>(constants[operand.number]);
      return operand.kind == Operand::Kind::temporary ? temporaries[operand.number] : read(operand);
    };
    for (int step = 0; step < length; ++step) {
      const Instruction& next = instructions[step];
      const Work result = perform(next.operation, value(next.a), value(next.b), value(next.c));
      if (next.result < kMostTemporaries) {
        temporaries[next.result] = result;
      } else {
        write(next.result - kMostTemporaries, result);
      }
    }
  }

  int length = 0;
  int constant_count = 1;
  std::array<Instruction, kMostInstructions> instructions{};
  std::array<double, kMostConstants> constants{};
  /// Counts the operands that need double precision, such as the time.
  std::int64_t wide_operands = 0;
  std::array<std::uint8_t, kMostInstructions / 8> only_passed_on{};  ///< a bit for each instruction
};

}  // namespace whorl::solvers
