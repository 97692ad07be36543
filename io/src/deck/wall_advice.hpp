// Explains the usual mistakes in `grid.basis` and `boundaries`, for which other programs have many
// other words.
#pragma once

#include <string>

#include "io/src/deck/deck_tree.hpp"

namespace whorl::io {

/// Call it for a node that could not be read. `pattern` is its key in the table of options. Returns
/// the rest of a message that begins with the key, or "" if the general message is better.
std::string advice_on_walls(const DeckNode& node, const std::string& pattern);

}  // namespace whorl::io
