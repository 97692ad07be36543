#include "deck_tree.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "options/deck_error.hpp"
#include "options/option.hpp"

namespace whorl::io {
namespace {

using Kind = DeckNode::Kind;
using options::DeckError;

class TreeBuilder {
 public:
  TreeBuilder(std::string name, bool with_lines)
      : name_(std::move(name)), with_lines_(with_lines) {}

  DeckNode parse(const std::string& text) {
    try {
      std::vector<YAML::Node> documents = YAML::LoadAll(text);
      while (!documents.empty() && documents.back().IsNull()) documents.pop_back();
      if (documents.size() > 1) {
        throw DeckError(place(documents[1].Mark()),
                        "a deck is one document; remove the '---' above");
      }
      if (documents.empty()) return {.place = place(YAML::Mark())};
      return convert(documents.front(), "", 0);
    } catch (const YAML::Exception& error) {
      const bool tabs = text.find("\n\t") != std::string::npos;
      throw DeckError(place(error.mark),
                      fmt::format("this is not valid YAML: {}{}", error.msg,
                                  tabs ? " (indent with spaces, not tabs)" : ""));
    }
  }

 private:
  // Aliases can make a short text infinitely deep or exponentially wide.
  static constexpr int kDeepest = 32;
  static constexpr int kMostNodes = 200'000;

  std::string place(const YAML::Mark& mark) const {
    return with_lines_ ? fmt::format("{}:{}:{}", name_, mark.line + 1, mark.column + 1) : name_;
  }

  DeckNode convert(const YAML::Node& yaml, const std::string& path, int depth) {
    DeckNode node{.place = place(yaml.Mark())};
    if (depth > kDeepest || ++nodes_ > kMostNodes) {
      throw DeckError(node.place,
                      "the deck is too deep or too large; does an alias contain itself?");
    }
    if (yaml.IsScalar()) {
      node.kind = Kind::scalar;
      node.text = yaml.Scalar();
    } else if (yaml.IsSequence()) {
      node.kind = Kind::list;
      for (const auto& item : yaml) node.children.push_back(convert(item, path, depth + 1));
    } else if (yaml.IsMap()) {
      node.kind = Kind::map;
      for (const auto& entry : yaml) add_entry(node, entry.first, entry.second, path, depth);
      apply_merge(node);
    }
    return node;
  }

  void add_entry(DeckNode& map, const YAML::Node& key, const YAML::Node& value,
                 const std::string& path, int depth) {
    const std::string key_place = place(key.Mark());
    if (!key.IsScalar()) throw DeckError(key_place, "a key must be a plain word");
    const std::string dotted = path.empty() ? key.Scalar() : path + "." + key.Scalar();
    if (const DeckNode* first = map.find(key.Scalar())) {
      throw DeckError(
          key_place, fmt::format("repeated key '{}'; keep either this one or the one at {}", dotted,
                                 first->key_place));
    }
    DeckNode& child = map.children.emplace_back(convert(value, dotted, depth + 1));
    child.key = key.Scalar();
    child.key_place = key_place;
    if (child.kind == Kind::empty) child.place = key_place;
  }

  static void apply_merge(DeckNode& map) {
    const auto found = std::ranges::find(map.children, "<<", &DeckNode::key);
    if (found == map.children.end()) return;
    const DeckNode merged = *found;
    map.children.erase(found);
    for (const DeckNode& source :
         merged.kind == Kind::list ? merged.children : std::vector{merged}) {
      if (source.kind != Kind::map) throw DeckError(merged.key_place, "'<<' merges blocks only");
      for (const DeckNode& child : source.children) {
        if (map.find(child.key) == nullptr) map.children.push_back(child);
      }
    }
  }

  std::string name_;
  bool with_lines_;
  int nodes_ = 0;
};

}  // namespace

const DeckNode* DeckNode::find(const std::string& name) const {
  const auto found = std::ranges::find(children, name, &DeckNode::key);
  return kind == Kind::map && found != children.end() ? &*found : nullptr;
}

DeckNode parse_deck_file(const std::string& text, const std::string& name) {
  return TreeBuilder(name, true).parse(text);
}

DeckNode parse_deck_value(const std::string& text, const std::string& place) {
  return TreeBuilder(place, false).parse(text);
}

void apply_override(DeckNode& root, const std::string& assignment) {
  const std::string place = "--set " + assignment;
  const std::size_t equals = assignment.find('=');
  const std::vector<std::string> path = options::split_key(assignment.substr(0, equals));
  if (equals == std::string::npos || std::ranges::count(path, "") > 0) {
    throw DeckError(place, "expected KEY=VALUE, such as time.dt=0.01");
  }
  DeckNode value = parse_deck_value(assignment.substr(equals + 1), place);

  DeckNode* node = &root;
  for (const std::string& name : path) {
    if (node->kind != Kind::map)
      *node = {.kind = Kind::map, .place = place, .key = node->key, .key_place = place};
    if (node->find(name) == nullptr) node->children.push_back({.key = name});
    node = &*std::ranges::find(node->children, name, &DeckNode::key);
  }
  // A removed key stays in the tree, so that a misspelt one is reported.
  if (value.kind == Kind::empty) value.kind = Kind::removed;
  value.key = path.back();
  value.key_place = place;
  *node = std::move(value);
}

}  // namespace whorl::io
