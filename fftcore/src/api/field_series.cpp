#include "fftcore/src/api/field_series.hpp"

#include <stdexcept>
#include <string>

namespace whorl::fft::detail {
namespace {

Bases bases_of_field(const FieldSeries& field, std::size_t axes) {
  Bases bases{};
  for (std::size_t axis = 0; axis < field.size(); ++axis) {
    if (field[axis] < Series::fourier || field[axis] > Series::quarter_sine)
      throw std::invalid_argument("there is no such series");
    if (field[axis] == Series::fourier) continue;
    if (axis >= axes) {
      throw std::invalid_argument(std::string("a sine or cosine series was given for ") +
                                  "xyz"[axis] + ", but the grid has no such axis");
    }
    bases[axis] = Basis::sine_cosine;
  }
  return bases;
}

Parity parity_of_field(const FieldSeries& field) {
  Parity parity;
  for (int axis = 0; axis < 3; ++axis) {
    if (field[axis] == Series::sine) parity = parity * Parity::odd_along(axis);
    if (field[axis] == Series::quarter_sine) parity = parity * Parity::odd_at(axis, 0);
    if (field[axis] == Series::quarter_cosine) parity = parity * Parity::odd_at(axis, 1);
  }
  return parity;
}

}  // namespace

Bases bases_of(const FieldSeries& common, const SeriesLists& lists, std::size_t axes,
               Numbers numbers) {
  if (!lists.inputs.empty() && common != FieldSeries{})
    throw std::invalid_argument("give the series for each field or in the options, but not both");
  const Bases bases = bases_of_field(lists.inputs.empty() ? common : lists.inputs.front(), axes);
  for (const std::span<const FieldSeries> list : {lists.inputs, lists.outputs}) {
    for (const FieldSeries& field : list) {
      if (bases_of_field(field, axes) != bases)
        throw std::invalid_argument("all inputs and outputs must be periodic along the same axes");
    }
  }
  if (numbers == Numbers::complex && bases != Bases{}) {
    throw std::invalid_argument(
        "a sine or cosine series needs real values; transform the real and imaginary parts as a "
        "batch of two");
  }
  return bases;
}

FieldParities parities_of(const FieldSeries& common, const SeriesLists& lists,
                          FieldCounts capacity) {
  const auto of_list = [&](std::span<const FieldSeries> list, int room) {
    if (list.empty()) return std::vector<Parity>(room, parity_of_field(common));
    std::vector<Parity> parities(list.size());
    std::ranges::transform(list, parities.begin(), parity_of_field);
    return parities;
  };
  return {of_list(lists.inputs, capacity.to_points), of_list(lists.outputs, capacity.to_modes)};
}

}  // namespace whorl::fft::detail
