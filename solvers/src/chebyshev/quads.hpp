// Four lanes as one vector of the compiler's. The recurrences along a column carry their values
// from one row to the next, and with this type those stay in registers.
#pragma once

#include "solvers/src/chebyshev/lane_group.hpp"

namespace whorl::solvers {

using Quad [[gnu::vector_size(4 * sizeof(double)), gnu::may_alias, gnu::aligned(8)]] = double;

/// A Row is four quads: two with the real parts of its lanes, and then two with the imaginary.
inline constexpr int kRowQuads = 4;
inline constexpr int kHalves = 2;

inline Quad* quads(Row& row) { return reinterpret_cast<Quad*>(&row); }
inline const Quad* quads(const Row& row) { return reinterpret_cast<const Quad*>(&row); }
inline const Quad* quads(const LaneValues& values) {
  return reinterpret_cast<const Quad*>(values.data());
}

}  // namespace whorl::solvers
