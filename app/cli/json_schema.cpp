#include "app/cli/json_schema.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace whorl::app {
namespace {

using Json = nlohmann::ordered_json;
using options::Option;
using options::Type;

Json number_form(const Option& option) {
  // A string is a constant expression, which may be just the name of a parameter.
  Json form{{"type", {option.type == Type::integer ? "integer" : "number", "string"}}};
  const options::Bounds& bounds = option.bounds;
  if (std::isfinite(bounds.lowest))
    form[bounds.lowest_excluded ? "exclusiveMinimum" : "minimum"] = bounds.lowest;
  if (std::isfinite(bounds.highest)) form["maximum"] = bounds.highest;
  return form;
}

Json scalar_form(const Option& option) {
  switch (option.type) {
    case Type::number:
    case Type::integer: return number_form(option);
    case Type::boolean:
    case Type::block: return {{"type", "boolean"}};
    case Type::word: return {{"enum", option.words}};
    case Type::formula: return {{"type", {"string", "number"}}};
    default: return {{"type", "string"}};
  }
}

/// The schemas of all the values that a key can take, other than a block.
std::vector<Json> value_forms(const Option& option) {
  std::vector<Json> forms;
  if (!option.words.empty()) {
    Json words = Json::array();
    for (const std::string& word : option.words)
      words.push_back(word == "true" || word == "false" ? Json(word == "true") : Json(word));
    forms.push_back({{"enum", words}});
  }
  if (option.type == Type::block && option.default_value.empty()) return forms;
  if (option.type != Type::word && (option.list.most == 0 || option.list.bare))
    forms.push_back(scalar_form(option));
  if (option.list.most == 0 || option.takes_blocks() || option.list.mixed) return forms;
  Json list{{"type", "array"}, {"items", scalar_form(option)}, {"minItems", option.list.fewest}};
  if (option.list.most != options::ListSize::kUnlimited) list["maxItems"] = option.list.most;
  forms.push_back(list);
  return forms;
}

Json schema_of(const std::string& key, const options::OptionTable& table);

/// The schema of the block under a key, or null if no key lies below it.
Json block_form(const std::string& key, const options::OptionTable& table) {
  const std::string prefix = key.empty() ? "" : key + ".";
  Json form{{"type", {"object", "null"}},
            {"properties", Json::object()},
            {"additionalProperties", false}};
  bool has_keys = false;
  for (const Option& option : table) {
    if (!option.key.starts_with(prefix)) continue;
    has_keys = true;
    const std::string name = options::split_key(option.key.substr(prefix.size())).front();
    Json& entry = name == "*" ? form["additionalProperties"] : form["properties"][name];
    if (!entry.is_object()) entry = schema_of(prefix + name, table);
    if (option.required && option.key == prefix + name && option.models.empty())
      form["required"].push_back(name);
  }
  return has_keys ? form : Json();
}

Json schema_of(const std::string& key, const options::OptionTable& table) {
  const auto row = std::ranges::find(table, key, &Option::key);
  std::vector<Json> forms = row == table.end() ? std::vector<Json>() : value_forms(*row);
  if (Json block = block_form(key, table); !block.is_null()) forms.push_back(std::move(block));
  if (row != table.end() && row->takes_blocks()) {
    Json entry = forms.back();
    entry["type"] = "object";
    forms.push_back(
        {{"type", "array"}, {"items", entry}, {"minItems", 1}, {"maxItems", row->list.most}});
  }
  if (row != table.end() && row->list.mixed) {
    forms.push_back({{"type", "array"},
                     {"items", Json{{"anyOf", forms}}},
                     {"minItems", row->list.fewest},
                     {"maxItems", row->list.most}});
  }
  Json schema = forms.size() == 1 ? forms.front() : Json{{"anyOf", forms}};
  if (row == table.end()) return schema;
  schema["description"] = row->help;
  if (!row->default_value.empty()) {
    const Json typed = Json::parse(row->default_value, nullptr, false);
    schema["default"] = typed.is_discarded() ? Json(row->default_value) : typed;
  }
  return schema;
}

}  // namespace

std::string json_schema(const options::OptionTable& table) {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A Whorl deck"}};
  schema.update(schema_of("", table));
  schema["type"] = "object";
  return schema.dump(2);
}

}  // namespace whorl::app
