// Runs a Program over the points of a block.
#pragma once

#include "solvers/src/expression/program.hpp"
#include "solvers/src/loops/tile_loops.hpp"

namespace whorl::solvers {

/// The loop sets the block's outputs from `first_output` on. It computes in double precision unless
/// the fields are in single precision and Program::suits_single_precision() holds.
PointLoop program_loop(const Program& program, int first_output = 0);

/// Arrays in host memory, in which the value of field f at point i is `(&in[f])[i]`.
template <Real T>
struct ProgramArrays {
  Values<const T> in;
  Values<const T> media;
  Values<T> out;
};

/// Runs a program on the host, one batch of points at a time, with SIMD loops over each batch. The
/// arithmetic is done in the type Work. `points` must be a multiple of the number of lanes.
template <Real Work, Real T>
void run_in_batches(const Program& program, Index points, ProgramArrays<T> arrays, double time);

}  // namespace whorl::solvers
