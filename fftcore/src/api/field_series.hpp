// Translates the Series of <whorl/fft.hpp> into the bases of a Grid and the parities of its fields.
#pragma once

#include <span>

#include "fftcore/src/plan/plan.hpp"
#include "whorl/fft.hpp"

namespace whorl::fft::detail {

/// The series of each field of a fused operation. Both are empty if Options::series applies to all.
struct SeriesLists {
  std::span<const FieldSeries> inputs{};
  std::span<const FieldSeries> outputs{};
};

/// `common` is Options::series. Throws std::invalid_argument if the series do not suit each other,
/// the number of axes or the kind of numbers.
Bases bases_of(const FieldSeries& common, const SeriesLists& lists, std::size_t axes,
               Numbers numbers);

/// Returns a parity for each listed field or, without lists, for all that there is room for.
FieldParities parities_of(const FieldSeries& common, const SeriesLists& lists,
                          FieldCounts capacity);

}  // namespace whorl::fft::detail
