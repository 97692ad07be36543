#include "options/src/option.hpp"

#include <fmt/format.h>

#include <cmath>

#include "options/src/deck_error.hpp"

namespace whorl::options {
namespace {

std::string noun(Type type) {
  switch (type) {
    case Type::number: return "number";
    case Type::integer: return "whole number";
    case Type::formula: return "formula";
    case Type::duration: return "duration";
    default: return "name";
  }
}

std::string describe_bounds(const Bounds& bounds) {
  if (std::isfinite(bounds.highest)) {
    return fmt::format(" from {} to {}", bounds.lowest, bounds.highest);
  }
  if (!std::isfinite(bounds.lowest)) return "";
  return fmt::format(
      bounds.lowest_excluded ? fmt::runtime(" above {}") : fmt::runtime(" from {} up"),
      bounds.lowest);
}

std::string describe_size(const ListSize& list) {
  if (list.most == ListSize::kUnlimited) return "";
  if (list.fewest == list.most) return fmt::format("{} ", list.most);
  return fmt::format("{} to {} ", list.fewest, list.most);
}

}  // namespace

std::string describe_type(const Option& option) {
  if (option.type == Type::word) return one_of(option.words);
  if (option.type == Type::boolean) return "true or false";
  if (option.takes_blocks()) return "a block, a list of blocks, true or false";
  if (option.type == Type::block)
    return option.default_value.empty() ? "a block" : "a block, true or false";
  if (option.type == Type::duration) return "a duration such as 90s, 30m, 1h30m or 1:30:00";
  std::vector<std::string> forms = option.words;
  if (option.type == Type::byte_size) {
    forms.emplace_back("a size such as 500MB or 40GiB");
    return one_of(forms);
  }
  if (option.list.mixed) {
    forms.insert(forms.end(), {"a " + noun(option.type), "a block",
                               fmt::format("a list of {}of those", describe_size(option.list))});
    return one_of(forms);
  }
  forms.push_back(option.list.most == 0 ? "a " + noun(option.type)
                                        : fmt::format("a list of {}{}s", describe_size(option.list),
                                                      noun(option.type)));
  return one_of(forms) + describe_bounds(option.bounds);
}

std::vector<std::string> split_key(std::string_view key) {
  std::vector<std::string> parts(1);
  for (const char c : key) {
    if (c == '.') {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  return parts;
}

}  // namespace whorl::options
