// What the transforms that cannot stop halfway have in common.
#pragma once

#include <algorithm>
#include <vector>

#include "fftcore/src/kernels/line_transform.hpp"
#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {

/// The half next to the modes does the whole transform, and the other half only copies. A derived
/// class must allow the modes and the points to be the same packs.
template <Real T>
class WholeLine : public SegmentedTransform<T> {
 public:
  using SegmentedTransform<T>::SegmentedTransform;

  void start_to_points(PackTable<T> modes, PackTable<T> line, PrefetchQueue& queue) const final {
    this->to_points(modes, line, queue);
  }
  void finish_to_points(const LineSegment<T>& segment, PrefetchQueue& /*queue*/) const final {
    for (int f = 0; f < segment.fields; ++f)
      std::copy_n(in_line(segment, f), segment.blocks.size(), segment.points.field(f));
  }
  void start_to_modes(const LineSegment<T>& segment, PrefetchQueue& /*queue*/) const final {
    for (int f = 0; f < segment.fields; ++f)
      std::copy_n(segment.points.field(f), segment.blocks.size(), in_line(segment, f));
  }
  void finish_to_modes(PackTable<T> line, PackTable<T> modes, PrefetchQueue& queue) const final {
    this->to_modes(line, modes, queue);
  }

  Index block_length() const final { return 1; }
  Index place_in_line(Index i) const final { return i; }

 protected:
  /// The calling thread's work space, which all transforms share.
  static Pack<T>* work_space(Index packs) {
    thread_local std::vector<Pack<T>> space;
    if (std::ssize(space) < packs) space.resize(packs);
    return space.data();
  }

 private:
  static Pack<T>* in_line(const LineSegment<T>& segment, int field) {
    return &segment.first_line[segment.blocks.begin] + field * segment.line_stride;
  }
};

}  // namespace whorl::fft
