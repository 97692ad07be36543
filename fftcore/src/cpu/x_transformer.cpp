#include "fftcore/src/cpu/x_transformer.hpp"

#include "fftcore/src/kernels/row_pairs.hpp"
#include "fftcore/src/plan/scratch_sizes.hpp"
#include "fftcore/src/simd/simd.hpp"

namespace whorl::fft {
namespace {

// A segment has about this many packs of points over all fields, which is half a level 1 cache.
constexpr Index kSegmentPacks = 128;

}  // namespace

template <Real T>
XTransformer<T>::XTransformer(const Plan& plan, const SegmentedTransform<T>& along_x,
                              const FieldParities& parities, std::optional<Fold> fold)
    : along_x_(along_x),
      parities_(parities),
      walls_(WallPasses<T>::all(plan.grid(), 0)),
      real_(plan.grid().is_real()),
      fold_(fold ? fold->rows : 0),
      blocks_(PlaneLayout(plan, fold).blocks),
      modes_(fold ? fold->row_length : plan.grid().modes(0)),
      normalisation_(static_cast<T>(1 / plan.grid().total_points())),
      scratch_(x_scratch_packs(plan, fold)),
      lines_{scratch_.data(), x_line_stride(plan.grid(), fold)},
      points_(lines_.field(plan.capacity().most())),
      x_order_(along_x.length()) {
  for (Index x = 0; x < along_x.length(); ++x) {
    x_order_[along_x.place_in_order(x)] = x;
    line_.push_back(lines_.data + along_x.place_in_line(along_x.place_in_order(x)));
  }
  if (fold) {
    point_at_folded_modes();
  } else {
    walls_.empty() ? point_at_periodic_modes(plan.grid()) : point_at_wall_modes(plan.grid());
  }
}

template <Real T>
void XTransformer<T>::point_at_folded_modes() {
  const Index n = along_x_.length();
  for (Index k = 0; k < n; ++k) modes_in_.push_back(lines_.data + along_x_.place_in_line(k));
  modes_out_ = merged_positive_ = split_positive_ = modes_in_;
  for (Index k = 0; k < n; ++k) {
    split_negative_.push_back(modes_in_[(n - k) % n]);
    merged_negative_.push_back(lines_.data + line_room(n) + k);
    mirrored_.push_back({split_negative_[k], merged_negative_[k]});
  }
}

// The passes between the modes of the row and those of the FFT work in place.
template <Real T>
void XTransformer<T>::point_at_wall_modes(const Grid& grid) {
  const Index n = along_x_.length();
  element_order_ = x_order_;
  for (Index& x : x_order_) x = point_of_element(x, n);
  for (Index k = 0; k < n; ++k) {
    modes_in_.push_back(lines_.data + along_x_.place_in_line(k));
  }
  modes_out_ = modes_in_;
  Pack<T>* const zeros = lines_.data + line_room(n);
  merged_positive_.assign(2 * blocks_ * kLanes<T>, zeros + 1);
  split_positive_.assign(2 * blocks_ * kLanes<T>, zeros);
  for (Index m = 0; m < grid.modes(0); ++m)
    merged_positive_[m] = split_positive_[m] = m < n ? modes_in_[m] : zeros + 2;
}

template <Real T>
void XTransformer<T>::point_at_periodic_modes(const Grid& grid) {
  const Index n = along_x_.length();
  Pack<T>* const zeros = lines_.data + line_room(n);
  Pack<T>* const discard = zeros + 1;
  Pack<T>* mirror = zeros + 2;
  modes_in_.assign(n, zeros);
  modes_out_.assign(n, discard);
  merged_positive_ = merged_negative_ = PackPointers<T>(blocks_ * kLanes<T>, discard);
  split_positive_ = split_negative_ = PackPointers<T>(blocks_ * kLanes<T>, zeros);
  for (Index i = 0; i < grid.modes(0); ++i) {
    const Index k = grid.place_in_line(0, i);
    Pack<T>* const positive = lines_.data + along_x_.place_in_line(k);
    modes_in_[k] = modes_out_[k] = merged_positive_[i] = split_positive_[i] = positive;
    if (!real_) continue;
    const Index minus_k = (n - k) % n;
    Pack<T>* const negative = lines_.data + along_x_.place_in_line(minus_k);
    modes_in_[minus_k] = modes_out_[minus_k] = merged_negative_[i] = split_negative_[i] = negative;
    if (grid.self_conjugate(i)) {
      merged_negative_[i] = mirror++;
      mirrored_.push_back({positive, merged_negative_[i]});
    }
  }
}

template <Real T>
void XTransformer<T>::start_to_points(const RowTile<T>& tile, Index first_row, int field) {
  const Index line = field * lines_.stride;
  merge_rows({blocks_,
              modes_,
              {tile.sources.entries + first_row, tile.sources.offset + field * tile.field_stride},
              {merged_positive_.data(), line},
              {real_ ? merged_negative_.data() : nullptr, line},
              !walls_.empty()});
  if (!walls_.empty()) {
    walls_[parities_.to_points[field].along(0)].to_line({merged_positive_.data(), line},
                                                        {modes_in_.data(), line});
  }
  // A real row has no imaginary part in a self-conjugate mode. Any that rounding has left there
  // would leak into the other row of the pair; the mean with its mirror image is free of it.
  vectorized([line, mirrored = std::span(mirrored_)] {
    for (const auto [positive, negative] : mirrored) {
      WHORL_INDEPENDENT_LANES
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        positive[line].re[lane] = (positive[line].re[lane] + negative[line].re[lane]) / 2;
        positive[line].im[lane] = (positive[line].im[lane] + negative[line].im[lane]) / 2;
      }
    }
  });
  along_x_.start_to_points({modes_in_.data(), line}, {line_.data(), line}, tile.queue);
}

template <Real T>
void XTransformer<T>::finish_to_modes(const RowTile<T>& tile, Index first_row, int field) {
  const Index line = field * lines_.stride;
  along_x_.finish_to_modes({line_.data(), line}, {modes_out_.data(), line}, tile.queue);
  if (!walls_.empty()) {
    walls_[parities_.to_modes[field].along(0)].from_line({modes_out_.data(), line},
                                                         {split_positive_.data(), line});
  }
  split_rows({blocks_,
              modes_,
              {tile.targets.entries + first_row, tile.targets.offset + field * tile.field_stride},
              {split_positive_.data(), line},
              {real_ ? split_negative_.data() : nullptr, line},
              !walls_.empty()},
             normalisation_);
}

template <Real T>
void XTransformer<T>::apply_point_factors(std::span<const Parity> parities, int fields,
                                          ColumnView<T> points, Range slots, bool inverse) const {
  for (int f = 0; !walls_.empty() && f < fields; ++f) {
    walls_[parities[f].along(0)].apply_point_factors(
        points.field(f), std::span(element_order_).subspan(slots.begin, slots.size()), inverse);
  }
}

template <Real T>
void XTransformer<T>::visit_points(const RowTile<T>& tile, Range y, FieldCounts field_counts,
                                   const PointFunction<T>& function, Extent extent) {
  const Index block = along_x_.block_length();
  const Index blocks = along_x_.length() / block;
  const Index fields = std::max(1, field_counts.to_points + field_counts.to_modes);
  const Index at_once = extent == Extent::whole_rows
                            ? blocks
                            : std::clamp<Index>(kSegmentPacks / (fields * block), 1, blocks);
  const ColumnView<T> inputs{points_, (at_once * block) | 1};
  const ColumnView<T> outputs = inputs.from_field(field_counts.to_points);
  for (Index first = 0; first < blocks; first += at_once) {
    const Range some{first, std::min(first + at_once, blocks)};
    along_x_.finish_to_points({some, field_counts.to_points, {line_.data()}, lines_.stride, inputs},
                              tile.queue);
    const Range slots{some.begin * block, some.end * block};
    apply_point_factors(parities_.to_points, field_counts.to_points, inputs, slots, false);
    function({.thread = tile.thread,
              .inputs = reinterpret_cast<const T*>(inputs.data),
              .outputs = reinterpret_cast<T*>(outputs.data),
              .stride = inputs.stride * PointTile<T>::kRows,
              .x = std::span(x_order_).subspan(first * block, some.size() * block),
              .y = y,
              .z = tile.z,
              .first = first * block * PointTile<T>::kRows,
              .fold = fold_,
              .plane_rows = tile.plane_rows});
    apply_point_factors(parities_.to_modes, field_counts.to_modes, outputs, slots, true);
    along_x_.start_to_modes({some, field_counts.to_modes, {line_.data()}, lines_.stride, outputs},
                            tile.queue);
  }
}

template <Real T>
void XTransformer<T>::run(const RowTile<T>& tile, FieldCounts field_counts,
                          const PointFunction<T>& function, Extent extent) {
  const Index rows_at_once = real_ ? PointTile<T>::kRows : kLanes<T>;
  for (Index row = 0; row < tile.y.size(); row += rows_at_once) {
    const Range y = intersect(tile.y, {tile.y.begin + row, tile.y.begin + row + rows_at_once});
    for (int f = 0; f < field_counts.to_points; ++f) start_to_points(tile, row, f);
    visit_points(tile, y, field_counts, function, extent);
    for (int f = 0; f < field_counts.to_modes; ++f) finish_to_modes(tile, row, f);
  }
}

template class XTransformer<float>;
template class XTransformer<double>;

}  // namespace whorl::fft
