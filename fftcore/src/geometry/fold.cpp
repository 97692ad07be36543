#include "fftcore/src/geometry/fold.hpp"

#include <utility>

namespace whorl::fft {

std::optional<Fold> Fold::of(const Decomposition& decomposition) {
  const Index points = decomposition.grid().points(0);
  const Index packs = points / decomposition.lanes();
  if (!decomposition.has_columns_along_x() || points % decomposition.lanes() != 0 || packs < 4)
    return std::nullopt;
  // Up to an eighth more work in the rows matters less than lines that fit the cache.
  const auto cost = [&](Index count) {
    const Index tile = decomposition.rows_in_a_tile();
    return std::pair(8 * divide_up(count, tile) * tile / count, count + points / count);
  };
  Index best = packs;
  for (Index factor = 1; factor * factor <= packs; ++factor) {
    if (packs % factor != 0) continue;
    for (const Index count : {factor, packs / factor})
      best = cost(count) < cost(best) ? count : best;
  }
  return Fold{points / best, best};
}

}  // namespace whorl::fft
