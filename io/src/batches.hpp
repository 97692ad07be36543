// Cuts a box into pieces, so that output needs little memory.
#pragma once

#include <vector>

#include "io/fields.hpp"

namespace whorl::io {

/// A few MiB of whole planes (of rows, in 2D) at a time, and always well under the 2 GiB that one
/// MPI-IO transfer can move. An empty box has no batches.
std::vector<Box> batches(const Box& box, int dimensions, Index bytes_per_element);

/// Collective. Likewise, padded with empty boxes so that every rank has as many.
std::vector<Box> collective_batches(const Layout& layout, const Box& box, Index bytes_per_element);

}  // namespace whorl::io
