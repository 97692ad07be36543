// Loops that compute functions of the wavevector afresh for each mode block, in double precision.
#pragma once

#include <array>
#include <vector>

#include "solvers/src/expression/mode_terms.hpp"
#include "solvers/src/expression/program.hpp"
#include "solvers/src/loops/tile_loops.hpp"

namespace whorl::solvers {

/// As much of a linear map between fields as one GPU kernel can take. Tables 0 to 2 are kx, ky and
/// kz, and the program's outputs follow. View 0 is the loop's input, and view 1 its output.
struct MultiplierPart {
  static constexpr int kMostTables = 16;
  static constexpr int kMostTerms = 22;  ///< the arguments of a GPU kernel may take 4 KiB

  Program program{};
  std::array<ModeTerm, kMostTerms> terms{};
  Index count = 0;  ///< of the terms
};

/// The loop applies the parts in order. Its two views must not overlap.
ModeLoop multiplier_loop(const std::vector<MultiplierPart>& parts);

/// The loop adds its factor times the program's one output to the table.
LinearLoop linear_program_loop(const Program& program);

}  // namespace whorl::solvers
