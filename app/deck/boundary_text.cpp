#include "app/deck/boundary_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "options/src/option.hpp"

namespace whorl::app {
namespace {

std::string describe_one_wall(const options::Settings& settings, const std::string& key) {
  if (settings.has(key + ".velocity")) {
    const std::vector<double> velocity = settings.list<double>(key + ".velocity");
    if (std::ranges::count(velocity, 0.0) == std::ssize(velocity)) return "no_slip";
    std::vector<std::string> numbers;
    numbers.reserve(velocity.size());
    for (const double component : velocity) numbers.push_back(options::to_string(component));
    return fmt::format("{{velocity: [{}]}}", fmt::join(numbers, ", "));
  }
  const std::optional<double> gradient = settings.optional<double>(key + ".gradient");
  if (!gradient) return to_string(*settings.find(key));
  return *gradient == 0 ? "no_flux"
                        : fmt::format("{{gradient: {}}}", options::to_string(*gradient));
}

}  // namespace

bool is_boundary_key(const std::string& key) {
  return key.starts_with("boundaries.") && options::split_key(key).size() == 3;
}

std::string describe_boundary(const options::Settings& settings, const std::string& key) {
  if (!settings.find(key)->is_list) return describe_one_wall(settings, key);
  const std::string lower = describe_one_wall(settings, key + ".0");
  const std::string upper = describe_one_wall(settings, key + ".1");
  return lower == upper ? lower : fmt::format("[{}, {}]", lower, upper);
}

}  // namespace whorl::app
