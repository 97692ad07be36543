// Runs consecutive arithmetic instructions of a Program on the host. Each result stays in registers
// for the next instruction, whereas a loop for each instruction would store it and load it again.
#pragma once

#include "solvers/src/expression/program.hpp"
#include "solvers/src/loops/execution.hpp"

namespace whorl::solvers {

/// Where the operands of a batch of points lie. Value i of entry n is `(&values[n])[i]`. For the
/// temporaries, i counts from the start of the batch.
template <Real T>
struct BatchArrays {
  Values<const T> in;
  Values<const T> media;
  Values<T> out;
  Values<T> temporaries;
  double time;
};

/// Runs the instructions from `first` on at a batch of points, whose size must be a multiple of the
/// lanes in a pack. It stops at the first instruction that is not is_arithmetic(), and returns
/// its number. The results are those of Program::run(), bit for bit.
int run_arithmetic_chain(const Program& program, int first, fft::Range batch,
                         const BatchArrays<double>& arrays);
int run_arithmetic_chain(const Program& program, int first, fft::Range batch,
                         const BatchArrays<float>& arrays);

}  // namespace whorl::solvers
