// One thread's transforms along y or z, whichever basis the axis has.
#pragma once

#include <utility>

#include "fftcore/src/cpu/sweep_arguments.hpp"
#include "fftcore/src/kernels/wall_passes.hpp"

namespace whorl::fft {

/// The fields of one line. Field f of a table is `f * stride` packs further on.
template <Real T>
struct FieldTable {
  PackTable<T> first_field;
  Index stride;

  PackTable<T> field(int f) const { return first_field.shifted(f * stride); }
};

/// A table of modes is indexed by their places, and one of points in natural order. Both directions
/// are unnormalised, and the way to modes overwrites the points.
template <Real T>
class AxisTransformer {
 public:
  AxisTransformer(const Grid& grid, int axis)
      : axis_(axis), walls_(WallPasses<T>::all(grid, axis)) {}

  void to_points(const AxisTransforms<T>& transforms, FieldTable<T> modes, FieldTable<T> points,
                 PrefetchQueue& queue) {
    const FieldTable<T> line = walls_.empty() ? modes : work_in_place(transforms.to_points, points);
    for (int f = 0; f < transforms.field_counts.to_points; ++f) {
      const WallPasses<T>* const passes = passes_of(transforms.parities.to_points, f);
      if (passes != nullptr) passes->to_line(modes.field(f), line.field(f));
      transforms.to_points.to_points(line.field(f), points.field(f), queue);
      if (passes != nullptr) passes->apply_point_factors(points.field(f), false);
    }
  }

  void to_modes(const AxisTransforms<T>& transforms, FieldTable<T> points, FieldTable<T> modes,
                PrefetchQueue& queue) {
    const FieldTable<T> line = walls_.empty() ? modes : work_in_place(transforms.to_modes, points);
    for (int f = 0; f < transforms.field_counts.to_modes; ++f) {
      const WallPasses<T>* const passes = passes_of(transforms.parities.to_modes, f);
      if (passes != nullptr) passes->apply_point_factors(points.field(f), true);
      transforms.to_modes.to_modes(points.field(f), line.field(f), queue);
      if (passes != nullptr) passes->from_line(line.field(f), modes.field(f));
    }
  }

 private:
  const WallPasses<T>* passes_of(const std::vector<Parity>& parities, int field) const {
    return walls_.empty() ? nullptr : &walls_[parities[field].along(axis_)];
  }

  /// Replaces a table of the points by one of the elements of the FFT. Returns a table of the FFT's
  /// modes in the same packs, so that the line takes no more of the cache than a periodic one.
  FieldTable<T> work_in_place(const LineTransform<T>& fft, FieldTable<T>& points) {
    const Index length = fft.length();
    for (Index n = std::ssize(order_); n < length; ++n) order_.push_back(fft.place_in_order(n));
    elements_.resize(length);
    line_.resize(length);
    Pack<T>* const* const natural = std::exchange(points.first_field.entries, elements_.data());
    for (Index n = 0; n < length; ++n)
      line_[order_[n]] = elements_[n] = natural[point_of_element(n, length)];
    return {{line_.data(), points.first_field.offset}, points.stride};
  }

  int axis_;
  // The rest is empty on a periodic axis.
  std::vector<WallPasses<T>> walls_;
  std::vector<Index> order_;
  PackPointers<T> elements_, line_;
};

}  // namespace whorl::fft
