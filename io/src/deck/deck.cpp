// Validates a deck's tree against the options table, and fills in the defaults.
#include "io/src/deck/deck.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/src/deck/deck_definitions.hpp"
#include "io/src/deck/deck_tree.hpp"
#include "io/src/deck/deck_values.hpp"
#include "io/src/deck/wall_advice.hpp"
#include "options/src/deck_error.hpp"
#include "options/src/definition_uses.hpp"
#include "options/src/expression/formula.hpp"

namespace whorl::io {
namespace {

using Kind = DeckNode::Kind;
using options::DeckError;
using options::Option;

/// A dotted key, and its pattern in the table, where `*` stands for a name that the user chooses.
struct Key {
  std::string actual;
  std::string pattern;

  Key child(const std::string& name, const std::string& in_table) const {
    return actual.empty() ? Key{name, in_table}
                          : Key{actual + "." + name, pattern + "." + in_table};
  }
};

/// The number of axes of the deck's grid, or three if that is not valid.
int count_dimensions(const DeckNode& root) {
  const DeckNode* const grid = root.find("grid");
  const DeckNode* const points = grid != nullptr ? grid->find("points") : nullptr;
  if (points == nullptr || points->kind != Kind::list || points->children.empty()) return 3;
  return static_cast<int>(std::min<std::size_t>(points->children.size(), 3));
}

/// The keys under `labels` are pixel values of an image. Returns one as a plain whole number.
std::string label_name(const DeckNode& entry, const Key& block) {
  const std::string word = as_word(entry.key);
  if (word == "true" || word == "false") return word == "true" ? "1" : "0";
  if (entry.key.find(':') != std::string::npos)
    throw DeckError(entry.key_place, fmt::format("in '{}', put a space after the ':'", entry.key));
  const DeckNode number{.kind = Kind::scalar, .place = entry.key_place, .text = entry.key};
  try {
    return to_string(read_value(number, block.actual, {.key = "", .type = options::Type::integer}));
  } catch (const DeckError&) {
    throw DeckError(entry.key_place, fmt::format("the keys of '{}' must be whole numbers, not '{}'",
                                                 block.actual, entry.key));
  }
}

class DeckReader {
 public:
  DeckReader(const options::OptionTable& table, const DeckNode& root) : whole_table_(table) {
    const DeckNode* physics = root.find("physics");
    const DeckNode* model = physics != nullptr ? physics->find("model") : nullptr;
    // If the model is unknown, the keys of all models are allowed, so that the error is about the
    // model.
    const auto models = std::ranges::find(table, "physics.model", &Option::key);
    if (model != nullptr && models != table.end() &&
        std::ranges::count(models->words, as_word(model->text)) > 0)
      model_ = as_word(model->text);
    for (const Option& option : table) {
      if (model_.empty() || option.models.empty() || option.belongs_to(model_))
        table_.push_back(option);
    }
    // A misspelt model is reported before any other error, wherever it stands in the deck.
    const Option* row = find_option({"", "physics.model"});
    if (row != nullptr && model != nullptr && model->kind != Kind::removed)
      read_value(*model, row->key, *row);
  }

  options::Settings read(const DeckNode& root, const std::string& place) {
    settings_.set({.key = "", .values = {true}, .place = place});
    definitions_ = read_definitions(root, table_);
    dimensions_ = count_dimensions(root);
    read_block(root, {});
    fill_block({});
    return std::move(settings_);
  }

 private:
  const Option* find_option(const Key& key) const {
    const auto found = std::ranges::find(table_, key.pattern, &Option::key);
    return found == table_.end() ? nullptr : &*found;
  }

  std::vector<std::string> names_in(const Key& block) const {
    const std::string prefix = block.child("", "").pattern;
    std::vector<std::string> names;
    for (const Option& option : table_) {
      if (!option.key.starts_with(prefix)) continue;
      const std::string name = options::split_key(option.key.substr(prefix.size())).front();
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
  }

  void read_block(const DeckNode& block, const Key& key) {
    const std::vector<std::string> names = names_in(key);
    for (const DeckNode& entry : block.children) {
      if (entry.key != "*" && std::ranges::count(names, entry.key) > 0) {
        read_entry(entry, key.child(entry.key, entry.key));
      } else if (std::ranges::count(names, "*") == 0) {
        refuse_unknown(entry, key);
      } else if (key.pattern.ends_with(".labels")) {
        const Key label = key.child(label_name(entry, key), "*");
        if (settings_.has(label.actual))
          throw DeckError(entry.key_place, fmt::format("repeated key '{}'", label.actual));
        read_entry(entry, label);
      } else {
        require_valid_name(entry);
        read_entry(entry, key.child(entry.key, "*"));
      }
    }
  }

  /// Whether a value is meant as a keyword such as "taylor-green", and not as a formula.
  bool is_bare_word(const std::string& text) const {
    std::vector<std::string> defined;
    for (const auto& entry : definitions_.parameters) defined.push_back(entry.first);
    for (const auto& entry : definitions_.expressions) defined.push_back(entry.first);
    const auto is_of_a_formula = [&](const std::string& name) {
      return options::Formula::reserves(name) || name == "i" ||
             !options::closest(name, defined).empty();
    };
    return is_identifier(as_word(text)) &&
           std::ranges::none_of(options::names_mentioned(text), is_of_a_formula);
  }

  void read_entry(const DeckNode& node, const Key& key) try {
    if (node.kind == Kind::removed) return;
    const Option* option = find_option(key);
    const std::vector<std::string> names = names_in(key);
    if (!names.empty() && (node.kind == Kind::map || node.kind == Kind::empty)) {
      settings_.set({.key = key.actual, .values = {true}, .place = node.key_place});
      read_block(node, key);
    } else if (node.kind == Kind::list && option != nullptr && option->takes_blocks()) {
      read_list_of_blocks(node, key, *option);
    } else if (node.kind == Kind::list && option != nullptr && option->list.mixed) {
      read_mixed_list(node, key, *option);
    } else if (option == nullptr) {
      throw DeckError(node.place,
                      fmt::format("'{}' must be a block, such as {{{}: ...}}", key.actual,
                                  names.front() == "*" ? "name" : names.front()));
    } else if (std::ranges::count(names, "kind") > 0 && node.kind == Kind::scalar &&
               is_bare_word(node.text)) {
      throw DeckError(node.place,
                      fmt::format("'{}' cannot be a bare word; did you mean {{kind: {}}}?",
                                  key.actual, node.text));
    } else {
      settings_.set(read_value(node, key.actual, *option, definitions_, dimensions_));
    }
  } catch (const DeckError&) {
    const std::string advice = advice_on_walls(node, key.pattern);
    if (advice.empty()) throw;
    throw DeckError(node.place, fmt::format("'{}' {}", key.actual, advice));
  }

  /// The blocks become KEY.0, KEY.1 and so on, and each has the keys of KEY.
  void read_list_of_blocks(const DeckNode& list, const Key& key, const Option& option) {
    if (list.children.empty() || std::ssize(list.children) > option.list.most) {
      throw DeckError(list.place, fmt::format("a list in '{}' must have 1 to {} blocks", key.actual,
                                              option.list.most));
    }
    settings_.set({.key = key.actual, .values = {true}, .is_list = true, .place = list.key_place});
    for (std::size_t i = 0; i < list.children.size(); ++i) {
      const DeckNode& block = list.children[i];
      const Key entry{fmt::format("{}.{}", key.actual, i), key.pattern};
      if (block.kind != Kind::map) {
        throw DeckError(block.place, fmt::format("each entry of '{}' must be a block of keys, in "
                                                 "braces",
                                                 key.actual));
      }
      settings_.set({.key = entry.actual, .values = {true}, .place = block.place});
      read_block(block, entry);
    }
  }

  void read_mixed_list(const DeckNode& list, const Key& key, const Option& option) {
    const std::ptrdiff_t count = std::ssize(list.children);
    if (count < option.list.fewest || count > option.list.most ||
        std::ranges::count(list.children, Kind::list, &DeckNode::kind) > 0) {
      throw DeckError(list.place,
                      fmt::format("'{}' must be {}", key.actual, describe_type(option)));
    }
    settings_.set({.key = key.actual, .values = {true}, .is_list = true, .place = list.key_place});
    for (std::size_t i = 0; i < list.children.size(); ++i) {
      DeckNode entry = list.children[i];
      entry.key_place = entry.place;
      read_entry(entry, {fmt::format("{}.{}", key.actual, i), key.pattern});
    }
  }

  [[noreturn]] void refuse_unknown(const DeckNode& entry, const Key& block) const {
    const Key key = block.child(entry.key, entry.key);
    throw DeckError(entry.key_place,
                    fmt::format("unknown key '{}'; {}", key.actual, advice(entry.key, block)));
  }

  std::string advice(const std::string& name, const Key& block) const {
    const std::string pattern = block.child(name, name).pattern;
    for (const Option& option : whole_table_) {
      if (option.key != pattern && !option.key.starts_with(pattern + ".")) continue;
      if (name.find('.') != std::string::npos) return "in a deck, nest blocks in place of dots";
      return fmt::format("it belongs to the model {}, not {}", options::one_of(option.models),
                         model_);
    }
    // In {dt: 0,001} the comma ends the value, and the rest becomes a key.
    if (name.find_first_of("0123456789") == 0) return "the decimal mark is '.', not ','";
    if (name.find(':') != std::string::npos) return "put a space after the ':'";
    if (options::closest(name, names_in(block)).empty()) {
      const auto misplaced = [&](const Option& option) { return option.key.ends_with("." + name); };
      if (std::ranges::count_if(table_, misplaced) == 1) {
        return fmt::format("did you mean '{}'?", std::ranges::find_if(table_, misplaced)->key);
      }
    }
    return options::suggest(name, names_in(block));
  }

  void fill_block(const Key& block) {
    if (settings_.find(block.actual)->is_list) {
      for (const std::string& entry : settings_.names_in(block.actual))
        fill_block({block.actual + "." + entry, block.pattern});
      return;
    }
    for (const std::string& name : names_in(block)) {
      if (name != "*") {
        fill_entry(block.child(name, name));
        continue;
      }
      for (const std::string& chosen : settings_.names_in(block.actual))
        fill_entry(block.child(chosen, "*"));
    }
  }

  void fill_entry(const Key& key) {
    const Option* option = find_option(key);
    if (!settings_.has(key.actual)) {
      if (option == nullptr) {
        settings_.set({.key = key.actual, .values = {true}});
      } else if (option->required) {
        settings_.fail(key.actual, fmt::format("missing key '{}', which must be {}", key.actual,
                                               describe_type(*option)));
      } else if (option->default_value.empty()) {
        return;
      } else {
        settings_.set(
            read_value(parse_deck_value(option->default_value, "default"), key.actual, *option));
      }
    }
    if (settings_.find(key.actual)->values == std::vector<options::Value>{true}) fill_block(key);
  }

  const options::OptionTable& whole_table_;
  options::OptionTable table_;  ///< the rows that apply to the model
  std::string model_;
  options::Definitions definitions_;
  int dimensions_ = 3;
  options::Settings settings_;
};

}  // namespace

options::Settings read_deck(const std::string& text, const std::string& name,
                            std::span<const std::string> overrides,
                            const options::OptionTable& table) {
  DeckNode root = parse_deck_file(text, name);
  const std::string start = root.place;
  if (root.kind != Kind::map && (root.kind != Kind::empty || overrides.empty())) {
    throw DeckError(start, "a deck is a YAML map with the blocks grid, physics, initial and time");
  }
  const DeckNode original = root;
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  options::Settings settings = DeckReader(table, root).read(root, start);
  refuse_stray_definitions(original, overrides, settings);
  return settings;
}

}  // namespace whorl::io
