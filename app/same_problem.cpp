#include "same_problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>

#include "io/deck.hpp"
#include "option_table.hpp"
#include "solvers/catalogue.hpp"

namespace whorl::app {
namespace {

using options::Setting;
using options::Settings;

bool defines_the_problem(const std::string& key) {
  return key.starts_with("grid.") || key.starts_with("physics.") || key.starts_with("initial.") ||
         key.starts_with("particles.") || key == "seed" || key == "time.start";
}

// Spacing in a formula makes no difference.
std::string spelling(const Setting* setting) {
  if (setting == nullptr) return "absent";
  if (setting->values.front() == options::Value(true) && setting->key != "initial.keep_clock")
    return "a block";
  std::string text = to_string(*setting);
  if (setting->key != "initial.from") std::erase(text, ' ');
  return text;
}

std::string abridged(const Setting* setting) {
  constexpr std::size_t kMostShown = 8;
  if (setting == nullptr || setting->values.size() <= kMostShown) return spelling(setting);
  return fmt::format("a list of {}", setting->values.size());
}

std::vector<std::string> differing_keys(const Settings& earlier, const Settings& present) {
  std::vector<std::string> keys;
  for (const Settings* settings : {&present, &earlier}) {
    for (const Setting& setting : settings->all()) {
      const std::string& key = setting.key;
      // A medium's checksum is filled in by the program, and older runs have none.
      if (key.ends_with(".checksum") && setting.values.size() == 1 && !earlier.has(key)) continue;
      if (defines_the_problem(key) && spelling(earlier.find(key)) != spelling(present.find(key)) &&
          std::ranges::count(keys, key) == 0) {
        keys.push_back(key);
      }
    }
  }
  return keys;
}

bool have_the_same_bytes(const io::Path& a, const io::Path& b) {
  using Bytes = std::istreambuf_iterator<char>;
  std::error_code error;
  if (equivalent(a, b, error)) return true;
  if (file_size(a, error) != file_size(b, error) || error) return false;
  std::ifstream first(a, std::ios::binary);
  std::ifstream second(b, std::ios::binary);
  return first && second && std::equal(Bytes(first), {}, Bytes(second), {});
}

// A file that is merely gone proves nothing: runs remove their checkpoints, which all have like
// names.
bool was_in_a_folder_that_moved(io::Path was, io::Path is) {
  if (was.filename() != is.filename()) return false;
  for (; was.has_relative_path() && was.filename() == is.filename(); is = is.parent_path())
    was = was.parent_path();
  std::error_code ignored;
  return !exists(was, ignored);
}

}  // namespace

// A project that is moved or copied takes its initial file along.
bool SameProblem::is_our_initial_file(const io::Path& earlier) {
  if (other_names_.contains(earlier)) return true;
  const io::Path ours = job_.settings.text("initial.from");
  const bool moved = world_.any(world_.is_root() && was_in_a_folder_that_moved(earlier, ours));
  if (!moved && !world_.any(world_.is_root() && have_the_same_bytes(earlier, ours))) return false;
  if (moved) {
    console_.warn(fmt::format("this run began from {}, which is taken to have moved to {}",
                              earlier.string(), ours.string()));
  }
  other_names_.insert(earlier);
  return true;
}

Settings SameProblem::require(const std::string& deck_text, const io::Path& source) {
  const std::string from = "initial.from";
  Settings earlier = io::read_deck(deck_text, source.string(), {}, option_table());
  solvers::build_model(earlier);  // an earlier version may have filled in fewer defaults
  const std::vector<std::string> keys = differing_keys(earlier, job_.settings);
  if (keys.empty() || (keys == std::vector{from} && earlier.has(from) && job_.settings.has(from) &&
                       is_our_initial_file(earlier.text(from)))) {
    return earlier;
  }
  std::vector<std::string> changes;
  for (const std::string& key : keys) {
    const std::string was = abridged(earlier.find(key));
    const std::string is = abridged(job_.settings.find(key));
    changes.push_back(
        fmt::format("'{}' was {} and is now {}", key, was, is == was ? "another" : is));
  }
  job_.settings.fail(
      keys.front(),
      fmt::format("{} holds a different run: {}; choose another directory with --output "
                  "(initial.from can branch off this run), or start over with --overwrite",
                  job_.directory.string(), fmt::join(changes, ", ")));
}

}  // namespace whorl::app
