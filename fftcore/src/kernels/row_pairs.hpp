// The register transpose between the y and x transforms. Along y, the lanes of a pack are x modes;
// along x, they must be rows. The same operation combines two real rows a and b into one complex
// line a + i b, so that one complex FFT transforms both.
#pragma once

#include "fftcore/src/kernels/line_transform.hpp"

namespace whorl::fft {

/// Both sides of the transpose, for one tile of `2 * kLanes` rows. Row r pairs with row r + kLanes.
/// Complex rows need no partner: if there is no `negative` table, only the first `kLanes` rows are
/// transposed. Between walls, a pack of a row has `2 * kLanes` real modes. Those rows have no
/// `negative` table either, and are the real and imaginary parts of the `positive` one.
template <Real T>
struct RowPairs {
  Index blocks;
  Index modes;            ///< those beyond may be skipped when merging, and split as zeros
  PackTable<T> rows;      ///< [block][row]: the half spectra of the real rows
  PackTable<T> positive;  ///< [k]: mode +k of the complex lines, for k below blocks * kLanes
  PackTable<T> negative;  ///< [k]: mode -k
  bool has_walls = false;
};

/// Combines the rows into complex lines.
void merge_rows(const RowPairs<float>& pairs);
void merge_rows(const RowPairs<double>& pairs);

/// Separates the complex lines into rows, and multiplies by `scale`.
void split_rows(const RowPairs<float>& pairs, float scale);
void split_rows(const RowPairs<double>& pairs, double scale);

}  // namespace whorl::fft
