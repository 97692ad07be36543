// Moves a field's modes to a grid of another size: spectral padding and truncation.
#pragma once

#include "io/src/common/fields.hpp"

namespace whorl::io {

/// One component of a field on another grid of the same bases, with its modes as fft::Grid has
/// them.
struct ModeSource {
  std::array<Index, 3> points;
  Box modes;
  /// Fills a dense [z][y][x] array for any box of the modes. All ranks call it equally often, so it
  /// may be collective.
  std::function<void(const Box&, std::span<std::complex<double>>)> fetch;
};

/// Collective. Writes `source` to one component of `field`. Each mode keeps its mode number, and
/// the modes that the source lacks are zero. Along a periodic axis whose size changes, the source's
/// Nyquist mode is split equally between +N/2 and -N/2, and the target's Nyquist mode is zero.
/// Between walls the source must have the field's parity, and each sine or cosine keeps its
/// amplitude.
void resample(const ModeSource& source, const GridLayout& layout, const ModeField& field,
              int component);

}  // namespace whorl::io
