// The description of a deck key. The table of these drives parsing, error messages, defaults and
// `whorl options`.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace whorl::options {

enum class Type {
  number,   ///< a real number or a constant expression
  integer,  ///< a whole number or a constant expression that gives one
  word,     ///< one of the option's `words`
  boolean,
  text,
  duration,   ///< wall-clock time, kept as text
  byte_size,  ///< kept as text
  formula,    ///< kept as text
  block,      ///< has keys of its own; `true` turns it on with their defaults and `false` off
};

struct Bounds {
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  bool lowest_excluded = false;

  bool contains(double value) const {
    return (lowest_excluded ? value > lowest : value >= lowest) && value <= highest;
  }
};

inline constexpr Bounds kPositive{.lowest = 0, .lowest_excluded = true};
inline constexpr Bounds kNotNegative{.lowest = 0};

/// How many entries a list may have. The default means that the key takes no list.
struct ListSize {
  int fewest = 0;
  int most = 0;
  bool bare = false;  ///< whether a single value may stand without brackets

  /// Whether each entry may be anything that the key itself takes, a block included. The Setting
  /// is then as for Option::takes_blocks().
  bool mixed = false;
  static constexpr int kUnlimited = std::numeric_limits<int>::max();
};

struct Option {
  std::string key;  ///< dotted; a `*` stands for a name that the user chooses
  Type type = Type::number;
  ListSize list{};
  Bounds bounds{};
  std::vector<std::string> words{};  ///< accepted whatever the type, such as `auto`
  bool required = false;             ///< whether its block, if present, must have it
  std::string default_value{};       ///< the default, as it would be typed
  std::string help{};             ///< read by itself, so it must not rely on the help of other keys
  std::string variables = "xyz";  ///< those of a formula; with "*", the model checks them
  std::vector<std::string> models{};  ///< the models that have this key; empty means all

  /// Whether a list of blocks may stand for this block. Its Setting is then a list with the one
  /// value `true`, and the entries are the blocks KEY.0, KEY.1 and so on.
  bool takes_blocks() const { return type == Type::block && list.most > 0; }
  bool belongs_to(const std::string& model) const {
    return std::count(models.begin(), models.end(), model) > 0;
  }
};

using OptionTable = std::vector<Option>;

/// Says what an option accepts, such as "a list of 1 to 3 whole numbers from 1 to 100".
std::string describe_type(const Option& option);

inline void append(OptionTable& table, const OptionTable& rows) {
  table.insert(table.end(), rows.begin(), rows.end());
}

/// Splits a dotted key at its dots.
std::vector<std::string> split_key(std::string_view key);

}  // namespace whorl::options
