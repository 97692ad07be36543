#include "app/planning/plan_cache.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "app/common/machine.hpp"
#include "app/deck/compute.hpp"

namespace whorl::app {
namespace {

io::Path cache_directory() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != 0)
    return io::Path(cache) / "whorl";
  const char* home = std::getenv("HOME");
  return io::Path(home != nullptr ? home : ".") / ".cache" / "whorl";
}

}  // namespace

PlanCache::PlanCache(const options::Settings& settings, const std::string& work,
                     const fft::Plan& untuned, const fft::Communicator& world)
    : world_(world) {
  std::string cache_key = fmt::format(
      "whorl {}; {}; {} modes along x; {} and {} fields; {}; {} a node; {}", WHORL_VERSION, work,
      untuned.grid().modes(0), untuned.capacity().to_points, untuned.capacity().to_modes,
      summarise_plan(untuned), untuned.execution().ranks_per_node, processor_name());
  for (const options::Option& option : compute_options())
    cache_key += "; " + to_string(*settings.find(option.key));
  for (int axis = 0; axis < 3; ++axis) {
    if (untuned.grid().has_walls(axis)) cache_key += fmt::format("; walls along {}", "xyz"[axis]);
  }
  if (untuned.grid().has_chebyshev()) cache_key += "; chebyshev";
  cache_key_ = world.broadcast(cache_key);
  path_ =
      cache_directory() / fmt::format("plan-{:016x}.json", std::hash<std::string>()(cache_key_));
}

std::optional<fft::Execution> PlanCache::find(fft::Execution asked) const try {
  std::string text;
  world_.on_root([&] { text = io::read_file(path_); });
  const auto entry = nlohmann::json::parse(world_.broadcast(text));
  if (entry.at("situation") != cache_key_) return std::nullopt;
  entry.at("process_grid").get_to(asked.process_grid);
  entry.at("chunks").get_to(asked.chunks);
  entry.at("exchange").get_to(asked.exchange);
  fft::check_execution(asked, world_.size());
  return asked;
} catch (const std::exception&) {
  return std::nullopt;
}

void PlanCache::store(const fft::Execution& best) const {
  world_.on_root([&] {
    const nlohmann::json entry{{"situation", cache_key_},
                               {"process_grid", best.process_grid},
                               {"chunks", best.chunks},
                               {"exchange", best.exchange}};
    io::make_directories(path_.parent_path());
    io::replace_file(path_, entry.dump(2) + "\n");
  });
}

}  // namespace whorl::app
