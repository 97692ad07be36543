#include "app/input/deck_comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/deck/boundary_text.hpp"
#include "app/deck/option_table.hpp"
#include "app/input/input_files.hpp"
#include "io/src/deck/deck.hpp"
#include "options/src/definition_uses.hpp"
#include "solvers/src/solver/catalogue.hpp"

namespace whorl::app {
namespace {

using options::Setting;
using options::Settings;

bool defines_the_problem(const std::string& key, bool with_start) {
  if (key.starts_with("initial.") || key == "time.start") return with_start;
  return is_boundary_key(key) || key.starts_with("grid.") || key.starts_with("physics.") ||
         key.starts_with("particles.") || key == "seed";
}

/// The parameters and definitions that the formulas among these keys use. Numbers are left out,
/// since they are compared by their values.
std::set<std::string> definitions_behind(const Keys& keys, const Settings& settings) {
  std::vector<std::string> formulas;
  for (const std::string& key : keys) {
    const Setting* const setting = settings.find(key);
    if (setting != nullptr && std::holds_alternative<std::string>(setting->values.front()))
      formulas.insert(formulas.end(), setting->expressions.begin(), setting->expressions.end());
  }
  return definitions_used_by(settings, formulas);
}

/// The text by which values are compared. It has no spaces, which mean nothing in a formula.
std::string spelling(const Setting* setting) {
  if (setting == nullptr) return "absent";
  if (setting->values.front() == options::Value(true) && setting->key != "initial.keep_clock")
    return "a block";
  std::string text = to_string(*setting);
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

/// The conditions of an axis are compared by their meaning, so that 0 equals [0, 0].
std::string spelling(const Settings& settings, const std::string& key) {
  return is_boundary_key(key) && settings.has(key) ? describe_boundary(settings, key)
                                                   : spelling(settings.find(key));
}

std::string abridged(const Settings& settings, const std::string& key) {
  constexpr std::size_t kMostShown = 8;
  const Setting* const setting = settings.find(key);
  if (setting == nullptr || setting->values.size() <= kMostShown) return spelling(settings, key);
  return fmt::format("a list of {}", setting->values.size());
}

Keys differing(Keys keys, const Settings& a, const Settings& b) {
  std::erase_if(keys, [&](const std::string& key) { return spelling(a, key) == spelling(b, key); });
  return keys;
}

// Every version after 0.1.0 writes time.start into the resolved deck.
bool is_of_first_release(const Settings& recorded) {
  return recorded.find("time.start")->is_default();
}

// Version 0.1.0 wrote out defaults that have changed since. The user did not choose them, so they
// count as equal to today's defaults.
bool are_both_defaults(const std::string& key, const Settings& recorded, const Settings& present) {
  if (!is_of_first_release(recorded)) return false;
  if (key == "time.accuracy") {
    return !recorded.has("time.dt") && (!present.has(key) || present.find(key)->is_default() ||
                                        spelling(present.find(key)) == "false");
  }
  if (present.has(key) && !present.find(key)->is_default()) return false;
  if (key == "time.scheme") return recorded.text(key) == "rk4";
  const std::optional<double> value = recorded.optional<double>(key);
  if (key == "time.cfl") return value == (recorded.text("time.scheme") == "rk2" ? 0.4 : 0.8);
  return key == "time.max_dt" && value == recorded.optional<double>("time.end").value_or(0) / 100;
}

}  // namespace

Settings read_recorded_deck(const std::string& text, const io::Path& source) {
  Settings recorded = io::read_deck(text, source.string(), {}, option_table());
  // The model is built without its media, whose values can leave the tolerance out of the deck.
  const bool has_tolerance = recorded.has("time.tolerance");
  solvers::build_model(recorded);
  if (!has_tolerance) recorded.erase("time.tolerance");
  return recorded;
}

Keys changed_problem_keys(const Settings& recorded, const Settings& present, bool with_start) {
  Keys keys;
  for (const Settings* settings : {&present, &recorded}) {
    for (const Setting& setting : settings->all()) {
      if (defines_the_problem(setting.key, with_start) &&
          (settings == &present || !present.has(setting.key)))
        keys.push_back(setting.key);
    }
  }
  for (const Settings* settings : {&present, &recorded}) {
    for (const std::string& file : input_file_keys(*settings)) {
      std::erase(keys, checksum_key(file));
      if (recorded.has(file) && present.has(file)) std::erase(keys, file);
      const auto checksum = recorded.optional<std::string>(checksum_key(file));
      if (!checksum || !file.ends_with(".file") ||
          checksum != present.optional<std::string>(checksum_key(file)))
        continue;
      for (const char* name : {".dataset", ".axes", ".index"})
        std::erase(keys, file.substr(0, file.rfind('.')) + name);
    }
  }
  // Version 0.1.0 stretched and projected a file's fields without needing these keys.
  if (is_of_first_release(recorded))
    std::erase_if(keys, [](const std::string& key) { return key.starts_with("initial.allow_"); });
  std::set<std::string> definitions = definitions_behind(keys, present);
  definitions.merge(definitions_behind(keys, recorded));
  keys.insert(keys.end(), definitions.begin(), definitions.end());
  return differing(keys, recorded, present);
}

Keys changed_step_keys(const Settings& recorded, const Settings& present) {
  return differing(
      {"time.dt", "time.scheme", "time.accuracy", "time.cfl", "time.max_dt", "time.tolerance"},
      recorded, present);
}

Keys step_keys_changed_by_user(const Settings& recorded, const Settings& present) {
  Keys keys = changed_step_keys(recorded, present);
  std::erase_if(keys,
                [&](const std::string& key) { return are_both_defaults(key, recorded, present); });
  return keys;
}

Keys changed_precision_keys(const Settings& recorded, const Settings& present) {
  return differing({"compute.precision", "compute.transport"}, recorded, present);
}

std::string describe_changes(const Keys& keys, const Settings& recorded, const Settings& present) {
  std::vector<std::string> changes;
  for (const std::string& key : keys) {
    const std::string was = abridged(recorded, key);
    const std::string is = abridged(present, key);
    changes.push_back(
        fmt::format("'{}' was {} and is now {}", key, was, is == was ? "different" : is));
  }
  return fmt::format("{}", fmt::join(changes, ", "));
}

}  // namespace whorl::app
