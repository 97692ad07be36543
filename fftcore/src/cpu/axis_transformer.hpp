// One thread's transforms along y or z, whichever basis the axis has.
#pragma once

#include <numeric>

#include "fftcore/src/cpu/sweep_arguments.hpp"
#include "fftcore/src/kernels/wall_passes.hpp"
#include "fftcore/src/plan/scratch_sizes.hpp"
#include "fftcore/src/storage/buffer.hpp"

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
      : axis_(axis),
        length_(grid.points(axis)),
        scratch_(axis_scratch_packs(grid, axis)),
        walls_(WallPasses<T>::all(grid, axis)) {
    if (walls_.empty()) return;
    // The gaps keep the widely spaced legs of the FFT's first pass in different cache sets.
    const Index gap = divide_up(length_, line_room(length_) - length_);
    for (Index k = 0; k < length_; ++k) line_.push_back(scratch_.data() + length_ + k + k / gap);
    elements_.resize(length_);
    numbers_.resize(length_);
    std::iota(numbers_.begin(), numbers_.end(), 0);
  }

  void to_points(const AxisTransforms<T>& transforms, FieldTable<T> modes, FieldTable<T> points,
                 PrefetchQueue& queue) {
    if (!walls_.empty()) reorder(points);
    for (int f = 0; f < transforms.field_counts.to_points; ++f) {
      if (walls_.empty()) {
        transforms.to_points.to_points(modes.field(f), points.field(f), scratch_.data(), queue);
        continue;
      }
      const WallPasses<T>& passes = walls_[transforms.parities.to_points[f].along(axis_)];
      passes.to_line(modes.field(f), {line_.data()});
      transforms.to_points.to_points({line_.data()}, points.field(f), scratch_.data(), queue);
      if (passes.has_point_factors()) passes.apply_point_factors(points.field(f), numbers_, false);
    }
  }

  void to_modes(const AxisTransforms<T>& transforms, FieldTable<T> points, FieldTable<T> modes,
                PrefetchQueue& queue) {
    if (!walls_.empty()) reorder(points);
    for (int f = 0; f < transforms.field_counts.to_modes; ++f) {
      if (walls_.empty()) {
        transforms.to_modes.to_modes(points.field(f), modes.field(f), scratch_.data(), queue);
        continue;
      }
      const WallPasses<T>& passes = walls_[transforms.parities.to_modes[f].along(axis_)];
      if (passes.has_point_factors()) passes.apply_point_factors(points.field(f), numbers_, true);
      transforms.to_modes.to_modes(points.field(f), {line_.data()}, scratch_.data(), queue);
      passes.from_line({line_.data()}, modes.field(f));
    }
  }

 private:
  /// Replaces a table of the points by one of the elements of the FFT.
  void reorder(FieldTable<T>& points) {
    Pack<T>* const* const natural = std::exchange(points.first_field.entries, elements_.data());
    const Index length = length_;
    for (Index n = 0; n < length; ++n) elements_[n] = natural[point_of_element(n, length)];
  }

  int axis_;
  Index length_;
  Buffer<T> scratch_;
  // The rest is empty on a periodic axis.
  std::vector<WallPasses<T>> walls_;
  PackPointers<T> line_;  ///< the modes of the FFT
  PackPointers<T> elements_;
  std::vector<Index> numbers_;  ///< 0, 1, 2 and so on
};

}  // namespace whorl::fft
