// Parses YAML into a plain tree in which every node knows where it was written. Unlike yaml-cpp's
// own tree, it refuses repeated keys and applies `<<` merges.
#pragma once

#include <string>
#include <vector>

namespace whorl::io {

struct DeckNode {
  enum class Kind { empty, scalar, list, map, removed };

  Kind kind = Kind::empty;
  std::string place{};
  std::string text{};                ///< a scalar's value
  std::vector<DeckNode> children{};  ///< the entries of a list or a map
  std::string key{};                 ///< this node's key in the parent map
  std::string key_place{};

  const DeckNode* find(const std::string& name) const;
};

// These throw options::DeckError.

/// Each node's `place` is "name:line:column".
DeckNode parse_deck_file(const std::string& text, const std::string& name);

/// Parses a value from the command line or a default. Every node gets the same `place`.
DeckNode parse_deck_value(const std::string& text, const std::string& place);

/// Applies KEY=VALUE, which replaces all that was under the key. An empty value removes the key.
/// In a list, a number from 0 takes the place of a name.
void apply_override(DeckNode& root, const std::string& assignment);

}  // namespace whorl::io
