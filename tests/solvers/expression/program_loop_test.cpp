// Programs that run in batches, against the same programs interpreted one point at a time.
#include "solvers/src/expression/program_loop.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>
#include <vector>

#include "support/common.hpp"

namespace whorl::solvers {
namespace {

constexpr int kProgramInputs = 3;
constexpr int kProgramOutputs = 3;

/// Its operations are all rounded exactly. Most take the latest value, so that they form chains.
Program random_program(std::mt19937& random) {
  using enum Operation;
  Graph graph(1);
  std::vector<Node> nodes{graph.variable(expression::kTimeVariable),
                          graph.variable(kFirstMediumVariable)};
  for (int n = 0; n < kProgramInputs; ++n) nodes.push_back(graph.variable(kFirstInputVariable + n));
  const auto operand = [&] {
    return random() % 2 == 0 ? nodes.back() : nodes[random() % nodes.size()];
  };
  for (auto left = 1 + random() % 14; left > 0; --left) {
    const Node a = operand();
    const Node b = random() % 5 == 0 ? graph.constant(0.3) : operand();
    const std::array choices{graph.apply(add, a, b),      graph.apply(subtract, a, b),
                             graph.apply(subtract, b, a), graph.apply(multiply, a, b),
                             graph.apply(divide, a, b),   graph.apply(divide, b, a),
                             graph.apply(abs, a),         graph.negate(a),
                             graph.power(a, 2),           graph.power(a, 3)};
    nodes.push_back(choices.at(random() % choices.size()));
  }
  return Program::compile(graph, std::array{nodes.back(), operand(), operand()});
}

void compare_with_single_points(Program program, std::mt19937& random) {
  // This is two batches and a part of one.
  constexpr Index kPoints = 2 * 128 + 3 * kLanes<double>;
  std::uniform_real_distribution<double> uniform(-2, 2);
  std::vector<double> in((kProgramInputs + 1) * kPoints);
  for (double& value : in) value = uniform(random);
  const double* const medium = &in[kProgramInputs * kPoints];
  const double time = uniform(random);
  std::vector<double> out(kProgramOutputs * kPoints);
  run_in_batches<double, double>(
      program, kPoints, {{in.data(), kPoints}, {medium, kPoints}, {out.data(), kPoints}}, time);

  program.constants[0] = time;
  int wrong = 0;
  for (Index i = 0; i < kPoints; ++i) {
    program.run<double>(
        [&](Operand operand) {
          return operand.kind == Operand::Kind::input ? in[operand.number * kPoints + i]
                                                      : medium[i];
        },
        [&](int output, double value) {
          const double found = out[output * kPoints + i];
          if (found != value && !(std::isnan(found) && std::isnan(value))) ++wrong;
        });
  }
  EXPECT_EQ(wrong, 0);
}

TEST(ProgramLoop, BatchesGiveTheSameBitsAsSinglePoints) {
  test::with_each_instruction_set([](std::string_view set) {
    std::mt19937 random(2);
    int unstored = 0;
    for (int number = 0; number < 200; ++number) {
      SCOPED_TRACE(testing::Message() << "program " << number << " on " << set);
      const Program program = random_program(random);
      for (int n = 0; n < program.length; ++n) unstored += program.is_only_passed_on(n) ? 1 : 0;
      compare_with_single_points(program, random);
    }
    EXPECT_GT(unstored, 100);
  });
}

}  // namespace
}  // namespace whorl::solvers
