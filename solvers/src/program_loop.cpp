#include "program_loop.hpp"

#include <utility>

namespace whorl::solvers {
namespace {

// Enough points that choosing an operation costs little, and few enough for the level 1 cache.
constexpr Index kBatch = 128;

/// All threads of a GPU take the same path through the program, each for its own point.
template <Real T>
struct RunProgram {
  Program program;
  Values<const T> in, media;
  T* out;

  WHORL_KERNEL void operator()(Index i) const {
    T temporaries[Program::kMostTemporaries]{};
    const auto value = [&](Operand operand) {
      switch (operand.kind) {
        case Operand::Kind::constant: return static_cast<T>(program.constants[operand.number]);
        case Operand::Kind::temporary: return temporaries[operand.number];
        case Operand::Kind::input: return (&in[operand.number])[i];
        default: return (&media[operand.number])[i];
      }
    };
    T result = 0;
    for (int step = 0; step < program.length; ++step) {
      const Program::Instruction& next = program.instructions[step];
      result = perform(next.operation, value(next.a), value(next.b), value(next.c));
      temporaries[next.temporary] = result;
    }
    out[i] = result;
  }
};

template <Operation Which, Real T>
void perform_on_lanes(Index count, const T* a, const T* b, const T* c, T* out) {
  if constexpr (Which == Operation::exp) {
    fft::exponentiate(std::span(a, count), out);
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

template <Real T>
void run_on_lanes(const Program& program, const PointRun<T>& run) {
  static constexpr auto kLoops = loops_for<T>(std::make_integer_sequence<int, kOperations>());
  alignas(fft::kCacheLine) T constants[Program::kMostConstants][kBatch];
  alignas(fft::kCacheLine) T temporaries[Program::kMostTemporaries][kBatch];
  for (int n = 0; n < program.constant_count; ++n)
    std::fill_n(constants[n], kBatch,
                static_cast<T>(n == 0 ? run.instant.time : program.constants[n]));
  for (Index first = 0; first < run.count; first += kBatch) {
    const auto values = [&](Operand operand) -> const T* {
      switch (operand.kind) {
        case Operand::Kind::constant: return constants[operand.number];
        case Operand::Kind::temporary: return temporaries[operand.number];
        case Operand::Kind::input: return &run.in[operand.number] + first;
        default: return &run.media[operand.number] + first;
      }
    };
    for (int step = 0; step < program.length; ++step) {
      const Program::Instruction& next = program.instructions[step];
      T* const out =
          step + 1 == program.length ? run.out.first + first : temporaries[next.temporary];
      kLoops[static_cast<int>(next.operation)](std::min(kBatch, run.count - first), values(next.a),
                                               values(next.b), values(next.c), out);
    }
  }
}

}  // namespace

PointLoop program_loop(const Program& program) {
  return PointLoop([program]<class T>(const PointRun<T>& run) {
    if (run.stream == nullptr) return run_on_lanes(program, run);
    RunProgram<T> kernel{program, run.in, run.media, run.out.first};
    kernel.program.constants[0] = run.instant.time;
    fft::gpu::launch(*run.stream, run.count, kernel);
  });
}

}  // namespace whorl::solvers
