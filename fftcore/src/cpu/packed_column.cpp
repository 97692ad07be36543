#include "fftcore/src/cpu/packed_column.hpp"

#include "fftcore/src/plan/scratch_sizes.hpp"
#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {
namespace {

/// Copies `count` lanes from the lane `from_lane` on to the lane `to_lane` on. The other lanes of
/// `to` keep their values if `keeps` is set, and otherwise become zero. The packs may be the same
/// if the lanes are.
template <Real T>
[[gnu::always_inline]] inline void move_lanes(const Pack<T>& from, int from_lane, Pack<T>& to,
                                              int to_lane, int count, bool keeps) {
  const Index shift = from_lane - to_lane;
  WHORL_INDEPENDENT_LANES
  for (Index lane = 0; lane < kLanes<T>; ++lane) {
    const bool is_moved = (lane >= to_lane) & (lane < to_lane + count);
    const T re = keeps ? to.re[lane] : 0;
    const T im = keeps ? to.im[lane] : 0;
    to.re[lane] = is_moved ? from.re[lane + shift] : re;
    to.im[lane] = is_moved ? from.im[lane + shift] : im;
  }
}

/// Some fields, `stride` packs apart, each of which has its values in the first `used` lanes.
template <Real T>
struct FieldGroup {
  /// `packed` may be the first field.
  [[gnu::always_inline]] void pack(const Pack<T>* first, Pack<T>& packed) const {
    move_lanes(*first, 0, packed, 0, used, false);
    for (int f = 1; f < fields; ++f) move_lanes(first[f * stride], 0, packed, f * used, used, true);
  }
  [[gnu::always_inline]] void unpack(const Pack<T>& packed, Pack<T>* first) const {
    for (int f = fields - 1; f >= 0; --f)
      move_lanes(packed, f * used, first[f * stride], 0, used, false);
  }
  [[gnu::always_inline]] void prefetch(const Pack<T>* first) const {
    for (int f = 0; f < fields; ++f) {
      __builtin_prefetch(first[f * stride].re, 0, 2);
      __builtin_prefetch(first[f * stride].im, 0, 2);
    }
  }

  int fields;
  int used;
  Index stride;
};

/// The elements of a transpose's line lie too far apart for the processor to prefetch them.
constexpr Index kElementsAhead = 48;

}  // namespace

template <Real T>
PackedColumn<T>::PackedColumn(const Plan& plan)
    : used_(partial_lanes(plan)), scratch_(packed_column_packs(plan)) {
  const int axis = plan.grid().column_axis();
  transform_ = make_line_transform<T>({plan.grid().points(axis), plan.grid().highest_mode(axis)},
                                      plan.execution().backend);
  for (Index j = 0; j < transform_->length(); ++j)
    line_.push_back(scratch_.data() + transform_->place_in_line(transform_->place_in_order(j)));
}

template <Real T>
void PackedColumn<T>::to_modes(int fields, PackTable<T> points, FieldTable<T> modes,
                               ColumnView<T> column, Index length) {
  const int at_once = kLanes<T> / used_;
  for (int f = 0; f < fields; f += at_once) {
    const int count = std::min(at_once, fields - f);
    vectorized([group = FieldGroup<T>{count, used_, 1}, from = points.shifted(f),
                to = std::span(line_), last = std::ssize(line_) - 1] {
      for (Index j = 0; j <= last; ++j) {
        group.prefetch(&from[std::min(j + kElementsAhead, last)]);
        group.pack(&from[j], *to[j]);
      }
    });
    transform_->to_modes({line_.data()}, modes.field(f), no_prefetching_);
    vectorized([group = FieldGroup<T>{count, used_, column.stride},
                packs = std::span(column.field(f), length)] {
      for (Pack<T>& pack : packs) group.unpack(pack, &pack);
    });
  }
}

template <Real T>
void PackedColumn<T>::to_points(int fields, FieldTable<T> modes, ColumnView<T> column, Index length,
                                PackTable<T> points) {
  const int at_once = kLanes<T> / used_;
  for (int f = 0; f < fields; f += at_once) {
    const int count = std::min(at_once, fields - f);
    vectorized([group = FieldGroup<T>{count, used_, column.stride},
                packs = std::span(column.field(f), length)] {
      for (Pack<T>& pack : packs) group.pack(&pack, pack);
    });
    transform_->to_points(modes.field(f), {line_.data()}, no_prefetching_);
    vectorized([group = FieldGroup<T>{count, used_, 1}, from = std::span(line_),
                to = points.shifted(f), last = std::ssize(line_) - 1] {
      for (Index j = 0; j <= last; ++j) {
        group.prefetch(&to[std::min(j + kElementsAhead, last)]);
        group.unpack(*from[j], &to[j]);
      }
    });
  }
}

template class PackedColumn<float>;
template class PackedColumn<double>;

}  // namespace whorl::fft
