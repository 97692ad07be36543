#include "io/src/deck/deck_tree.hpp"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "io/src/deck/deck.hpp"
#include "options/src/deck_error.hpp"
#include "options/src/option.hpp"

namespace whorl::io {
namespace {

using Kind = DeckNode::Kind;
using options::DeckError;

constexpr std::size_t kDeepest = 32;
constexpr std::size_t kMostNodes = 20'000;
constexpr std::size_t kMostKeysInABlock = 256;
constexpr std::size_t kLongestScalar = 4096;
constexpr int kMostEmptyDocuments = 16;

void apply_merge(DeckNode& map) {
  const auto found = std::ranges::find(map.children, "<<", &DeckNode::key);
  if (found == map.children.end()) return;
  const DeckNode merged = std::move(*found);
  map.children.erase(found);
  for (const DeckNode& source : merged.kind == Kind::list ? merged.children : std::vector{merged}) {
    if (source.kind != Kind::map) throw DeckError(merged.key_place, "'<<' merges blocks only");
    for (const DeckNode& child : source.children) {
      if (map.find(child.key) == nullptr) map.children.push_back(child);
    }
  }
}

/// Builds the tree from the parser's events, so that the size limits apply before aliases are
/// expanded in memory.
class TreeBuilder final : YAML::EventHandler {
 public:
  TreeBuilder(std::string name, bool with_lines)
      : name_(std::move(name)), with_lines_(with_lines) {}

  DeckNode parse(const std::string& text) {
    std::istringstream stream(text);
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) {
      }
    } catch (const YAML::Exception& error) {
      const bool pasted = text.find("\u00a0") != std::string::npos;
      throw DeckError(place(error.mark), "this is not valid YAML: " + error.msg +
                                             (pasted ? "; the deck has a no-break space" : ""));
    }
    return root_ ? std::move(*root_) : DeckNode{.place = place(YAML::Mark())};
  }

 private:
  /// A list or a map that has been opened but not yet closed.
  struct Open {
    DeckNode node;
    YAML::anchor_t anchor;
    std::optional<DeckNode> key{};  ///< waiting for its value
  };

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    add(make(Kind::empty, mark), anchor);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    add(make(Kind::scalar, mark, text), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end()) throw DeckError(place(mark), "this alias contains itself");
    count_copy(found->second, mark, open_.size());
    add(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Kind::list, mark), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_.push_back({make(Kind::map, mark), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override {
    apply_merge(open_.back().node);
    close();
  }

  std::string place(const YAML::Mark& mark) const {
    return with_lines_ ? fmt::format("{}:{}:{}", name_, mark.line + 1, mark.column + 1) : name_;
  }

  DeckNode make(Kind kind, const YAML::Mark& mark, const std::string& text = "") {
    count(text, mark, open_.size());
    return {.kind = kind, .place = place(mark), .text = text};
  }

  void count(const std::string& text, const YAML::Mark& mark, std::size_t depth) {
    const auto limit = [&](std::size_t amount, std::size_t most, const char* what) {
      if (amount > most) throw DeckError(place(mark), fmt::format("more than {} {}", most, what));
    };
    limit(text.size(), kLongestScalar, "characters in one value");
    limit(depth, kDeepest, "levels of nesting");
    limit(++nodes_, kMostNodes, "keys and values, with aliases expanded");
    limit(bytes_ += text.size(), kLargestDeck, "bytes of text, with aliases expanded");
  }

  void count_copy(const DeckNode& node, const YAML::Mark& mark, std::size_t depth) {
    if (!node.key.empty()) count(node.key, mark, depth);
    count(node.text, mark, depth);
    for (const DeckNode& child : node.children) count_copy(child, mark, depth + 1);
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(DeckNode node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = node;
    if (open_.empty()) return add_document(std::move(node));
    Open& parent = open_.back();
    if (parent.node.kind == Kind::map && !parent.key) {
      check_key(parent.node, node);
      parent.key = std::move(node);
      return;
    }
    if (parent.key) {
      node.key = parent.key->text;
      node.key_place = parent.key->place;
      if (node.kind == Kind::empty) node.place = node.key_place;
      parent.key.reset();
    }
    parent.node.children.push_back(std::move(node));
  }

  void add_document(DeckNode node) {
    if (node.kind == Kind::empty) {
      // At a stray ',' the parser finds empty documents for ever.
      if (++empty_documents_ > kMostEmptyDocuments)
        throw DeckError(node.place, "this is not valid YAML: unexpected character");
    } else if (root_) {
      throw DeckError(node.place, "a deck is one document; remove the '---' above");
    } else {
      root_ = std::move(node);
    }
  }

  void check_key(const DeckNode& map, const DeckNode& key) const {
    if (key.kind != Kind::scalar) throw DeckError(key.place, "a key must be a plain word");
    if (map.children.size() >= kMostKeysInABlock)
      throw DeckError(key.place, fmt::format("more than {} keys in one block", kMostKeysInABlock));
    const DeckNode* first = map.find(key.text);
    if (first == nullptr) return;
    std::string path;
    for (const Open& outer : open_) path += outer.key ? outer.key->text + "." : "";
    throw DeckError(key.place,
                    fmt::format("repeated key '{}{}'; keep either this one or the one at {}", path,
                                key.text, first->key_place));
  }

  std::string name_;
  bool with_lines_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, DeckNode> anchored_;
  std::optional<DeckNode> root_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
  int empty_documents_ = 0;
};

// yaml-cpp counts some tabs as one space, which gives another nesting than an editor shows.
void refuse_tabs(std::string text, const std::string& name) {
  std::erase(text, '\0');  // what UTF-16 adds to ASCII
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const std::size_t start = line.find_first_not_of(" \t\r");
    if (start == std::string::npos || line[start] == '#' || line.find('\t') > start) continue;
    throw DeckError(fmt::format("{}:{}:{}", name, number, line.find('\t') + 1),
                    "indent with spaces, not tabs");
  }
}

/// Whether `name` must be the number of an entry. Any other name replaces a list of plain values.
bool takes_a_number(const DeckNode& node, const std::string& name) {
  return node.kind == Kind::list && !node.children.empty() &&
         (node.children[0].kind == Kind::map || name.find_first_of("0123456789") == 0);
}

/// Returns the entry whose number is `name`. The number after the last adds one.
DeckNode& numbered_entry(DeckNode& list, const std::string& name, const std::string& place) {
  if (name == std::to_string(list.children.size())) return list.children.emplace_back();
  for (std::size_t i = 0; i < list.children.size(); ++i) {
    if (name == std::to_string(i)) return list.children[i];
  }
  throw DeckError(place, fmt::format("'{0}' is a list; put the number of an entry after it, from "
                                     "{0}.0 to {0}.{1}",
                                     list.key, list.children.size() - 1));
}

}  // namespace

const DeckNode* DeckNode::find(const std::string& name) const {
  const auto found = std::ranges::find(children, name, &DeckNode::key);
  return kind == Kind::map && found != children.end() ? &*found : nullptr;
}

DeckNode parse_deck_file(const std::string& text, const std::string& name) {
  if (text.size() > kLargestDeck)
    throw DeckError(name, fmt::format("a deck can have at most {} KiB", kLargestDeck >> 10U));
  refuse_tabs(text, name);
  return TreeBuilder(name, true).parse(text);
}

DeckNode parse_deck_value(const std::string& text, const std::string& place) {
  return TreeBuilder(place, false).parse(text);
}

void apply_override(DeckNode& root, const std::string& assignment) {
  const std::string place = "--set " + assignment;
  const std::size_t equals = assignment.find('=');
  const std::vector<std::string> path = options::split_key(assignment.substr(0, equals));
  if (equals == std::string::npos || std::ranges::count(path, "") > 0 || path.size() > kDeepest) {
    throw DeckError(place, "expected KEY=VALUE, such as time.dt=0.01");
  }
  DeckNode value = parse_deck_value(assignment.substr(equals + 1), place);

  DeckNode* node = &root;
  for (const std::string& name : path) {
    if (takes_a_number(*node, name)) {
      DeckNode& entry = numbered_entry(*node, name, place);
      if (&name == &path.back() && value.kind == Kind::empty) {
        node->children.erase(node->children.begin() + (&entry - node->children.data()));
        if (node->children.empty()) node->kind = Kind::removed;
        return;
      }
      node = &entry;
      continue;
    }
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
