#include "cadence.hpp"

#include <algorithm>
#include <cmath>

namespace whorl::app {

Cadence::Cadence(const options::Settings& settings, const std::string& block)
    : every(settings.optional<double>(block + ".every")),
      every_steps(settings.optional<Index>(block + ".every_steps")) {
  if (settings.has(block + ".at_steps")) at_steps = settings.list<Index>(block + ".at_steps");
}

bool Cadence::due(Moment before, const Clock& clock) const {
  const Moment now = clock.now();
  const auto periods = [&](double time) {
    return std::floor((time + clock.span().tolerance(time)) / *every);
  };
  return (every && periods(now.time) > periods(before.time)) ||
         (every_steps && now.step % *every_steps == 0) ||
         std::ranges::count(at_steps, now.step) > 0;
}

}  // namespace whorl::app
