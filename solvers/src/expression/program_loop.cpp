#include "solvers/src/expression/program_loop.hpp"

#include <type_traits>
#include <utility>

#include "solvers/src/expression/arithmetic_chain.hpp"
#include "solvers/src/expression/vector_functions.hpp"

namespace whorl::solvers {
namespace {

// A batch has enough points that dispatching an operation costs little, and few enough to stay in
// the level 1 cache.
constexpr Index kBatch = 128;

/// Interprets the whole program at one point. All points take the same branches.
template <Real Work, Real T>
struct InterpretAtPoint {
  Program program;
  Values<const T> in, media;
  Values<T> out;

  WHORL_KERNEL void operator()(Index i) const {
    program.run<Work>(
        [&](Operand operand) {
          return (&(operand.kind == Operand::Kind::input ? in : media)[operand.number])[i];
        },
        [&](int output, Work value) { (&out[output])[i] = static_cast<T>(value); });
  }
};

template <Operation Which, Real T>
void perform_on_lanes(Index count, const T* a, const T* b, const T* c, T* out) {
  if constexpr (needs_vector_function(Which)) {
    apply_vector_function(Which, count, a, b, out);
  } else {
    fft::vectorized([=] {
      WHORL_INDEPENDENT_LANES
      for (Index i = 0; i < count; ++i) out[i] = perform(Which, a[i], b[i], c[i]);
    });
  }
}

template <Real T, int... Numbers>
constexpr auto loops_for(std::integer_sequence<int, Numbers...> /*operations*/) {
  return std::array{&perform_on_lanes<static_cast<Operation>(Numbers), T>...};
}

template <Real From, Real To>
void convert_lanes(Index count, const From* from, To* to) {
  fft::vectorized([=] {
    WHORL_INDEPENDENT_LANES
    for (Index i = 0; i < count; ++i) to[i] = static_cast<To>(from[i]);
  });
}

/// The fields have the type T, and the arithmetic is done in the type Work.
template <Real Work, Real T>
void interpret(const Program& program, const PointFields<T>& points) {
  if (!points.space.prefers_fused_kernels()) {
    return run_in_batches<Work, T>(program, points.count, {points.in, points.media, points.out},
                                   points.context.time);
  }
  InterpretAtPoint<Work, T> kernel{program, points.in, points.media, points.out};
  kernel.program.constants[0] = points.context.time;
  exec::for_each_point_fused(points, kernel);
}

}  // namespace

template <Real Work, Real T>
void run_in_batches(const Program& program, Index points, ProgramArrays<T> arrays, double time) {
  static constexpr auto kLoops =
      loops_for<Work>(std::make_integer_sequence<int, expression::kOperations>());
  constexpr bool kRunsChains = std::is_same_v<Work, T>;
  const auto instructions = std::span(program.instructions).first(program.length);
  const bool reads_rows_of_constants =
      !kRunsChains ||
      !std::ranges::all_of(instructions, is_arithmetic, &Program::Instruction::operation);
  alignas(fft::kCacheLine) Work constants[Program::kMostConstants][kBatch];
  alignas(fft::kCacheLine) Work temporaries[Program::kMostTemporaries][kBatch];
  alignas(fft::kCacheLine) Work converted[4][kBatch];
  for (int n = program.wide_operands > 0 ? 0 : 1;
       reads_rows_of_constants && n < program.constant_count; ++n) {
    const auto value = static_cast<Work>(n == 0 ? time : program.constants[n]);
    fft::vectorized([=, row = constants[n]] { std::fill_n(row, kBatch, value); });
  }
  for (Index first = 0; first < points; first += kBatch) {
    const Index count = std::min(kBatch, points - first);
    const auto values = [&](Operand operand, [[maybe_unused]] Work* buffer) -> const Work* {
      if (operand.kind == Operand::Kind::constant) return constants[operand.number];
      if (operand.kind == Operand::Kind::temporary) return temporaries[operand.number];
      const Values<const T> fields =
          operand.kind == Operand::Kind::input ? arrays.in : arrays.media;
      if constexpr (std::is_same_v<Work, T>) {
        return &fields[operand.number] + first;
      } else {
        convert_lanes(count, &fields[operand.number] + first, buffer);
        return buffer;
      }
    };
    for (int number = 0; number < program.length; ++number) {
      if constexpr (kRunsChains) {
        if (is_arithmetic(instructions[number].operation)) {
          number = run_arithmetic_chain(
              program, number, {first, first + count},
              {arrays.in, arrays.media, arrays.out, {temporaries[0], kBatch}, time});
          if (number == program.length) break;
        }
      }
      const Program::Instruction& next = instructions[number];
      const int output = next.result - Program::kMostTemporaries;
      Work* result = output < 0 ? temporaries[next.result] : converted[3];
      if constexpr (std::is_same_v<Work, T>) {
        if (output >= 0) result = &arrays.out[output] + first;
      }
      kLoops[static_cast<int>(next.operation)](count, values(next.a, converted[0]),
                                               values(next.b, converted[1]),
                                               values(next.c, converted[2]), result);
      if constexpr (!std::is_same_v<Work, T>) {
        if (output >= 0) convert_lanes(count, result, &arrays.out[output] + first);
      }
    }
  }
}

PointLoop program_loop(const Program& program, int first_output) {
  const bool suits_single = program.suits_single_precision();
  return PointLoop([program, suits_single, first_output]<class T>(PointFields<T> points) {
    points.out = points.out.from(first_output);
    suits_single ? interpret<T>(program, points) : interpret<double>(program, points);
  });
}

template void run_in_batches<double, float>(const Program&, Index, ProgramArrays<float>, double);
template void run_in_batches<double, double>(const Program&, Index, ProgramArrays<double>, double);

}  // namespace whorl::solvers
