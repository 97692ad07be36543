#include "fftcore/src/geometry/fold.hpp"

#include <utility>

#include "fftcore/src/geometry/partition.hpp"

namespace whorl::fft {

std::optional<Fold> Fold::of(Index points, int lanes) {
  const Index packs = points / lanes;
  if (points % lanes != 0 || packs < 4) return std::nullopt;
  // Up to an eighth more work in the rows matters less than lines that fit the cache.
  const auto cost = [&](Index count) {
    const Index tile = 2 * Index{lanes};
    return std::pair(8 * divide_up(count, tile) * tile / count, count + points / count);
  };
  Index best = packs;
  for (Index factor = 1; factor * factor <= packs; ++factor) {
    if (packs % factor != 0) continue;
    for (const Index count : {factor, packs / factor})
      best = cost(count) < cost(best) ? count : best;
  }
  return Fold{points / best, best, packs / best};
}

}  // namespace whorl::fft
