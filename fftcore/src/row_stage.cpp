#include "row_stage.hpp"

#include "row_pairs.hpp"

namespace whorl::fft {
namespace {

// Zeros, a place to discard things, and the mirror images of up to two self-conjugate modes.
constexpr Index kSparePacks = 4;

// Padded so that the lines of different fields start in different cache sets.
Index line_stride(const Grid& grid) { return grid.points(0) + 3; }

}  // namespace

template <Real T>
Index RowStage<T>::scratch_packs(const Grid& grid, Traffic capacity) {
  return kSparePacks + work_size(grid.points(0)) +
         (capacity.to_points + capacity.to_modes) * line_stride(grid);
}

template <Real T>
RowStage<T>::RowStage(const Slabs& slabs, const LineTransform<T>& along_x, Traffic capacity,
                      int thread)
    : along_x_(along_x),
      thread_(thread),
      input_capacity_(capacity.to_points),
      blocks_(slabs.blocks()),
      line_stride_(line_stride(slabs.grid())),
      normalisation_(static_cast<T>(1 / slabs.grid().total_points())),
      scratch_(scratch_packs(slabs.grid(), capacity)),
      work_(scratch_.data() + kSparePacks),
      lines_(work_ + work_size(slabs.grid().points(0))),
      x_order_(along_x.point_order()),
      points_(x_order_.size()) {
  const Grid& grid = slabs.grid();
  const Index n = grid.points(0);
  for (Index slot = 0; slot < n; ++slot) points_[x_order_[slot]] = lines_ + slot;

  Pack<T>* const zeros = scratch_.data();
  Pack<T>* const discard = zeros + 1;
  Pack<T>* mirror = zeros + 2;
  modes_in_.assign(n, zeros);
  modes_out_.assign(n, discard);
  merged_positive_ = merged_negative_ = PackPointers<T>(blocks_ * kLanes<T>, discard);
  split_positive_ = split_negative_ = PackPointers<T>(blocks_ * kLanes<T>, zeros);
  for (Index k = 0; k < grid.modes(0); ++k) {
    const Index minus_k = (n - k) % n;
    Pack<T>* const positive = work_ + along_x.place_in_work(k);
    Pack<T>* const negative = work_ + along_x.place_in_work(minus_k);
    modes_in_[k] = modes_out_[k] = merged_positive_[k] = split_positive_[k] = positive;
    modes_in_[minus_k] = modes_out_[minus_k] = merged_negative_[k] = split_negative_[k] = negative;
    if (grid.self_conjugate(k)) {
      merged_negative_[k] = mirror++;
      self_conjugate_.push_back({positive, merged_negative_[k]});
    }
  }
}

// A real row has no imaginary part in such a mode. Any that rounding has left there would leak
// into the other row of the pair; the mean of the mode and its mirror image is free of it.
template <Real T>
void RowStage<T>::drop_imaginary_parts() const {
  for (const auto& [positive, negative] : self_conjugate_) {
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      positive->re[lane] = (positive->re[lane] + negative->re[lane]) / 2;
      positive->im[lane] = (positive->im[lane] + negative->im[lane]) / 2;
    }
  }
}

template <Real T>
void RowStage<T>::run(const RowTile<T>& tile, Traffic traffic,
                      const typename Pipeline<T>::PointFunction& function, PrefetchQueue& queue) {
  const auto field_of = [&](PackTable<T> rows, int f) {
    return PackTable<T>{rows.entries, rows.offset + f * tile.field_stride};
  };
  for (int f = 0; f < traffic.to_points; ++f) {
    merge_rows(RowPairs<T>{
        blocks_, field_of(tile.sources, f), {merged_positive_.data()}, {merged_negative_.data()}});
    drop_imaginary_parts();
    along_x_.to_points({modes_in_.data()}, {points_.data(), f * line_stride_}, work_, queue);
  }

  const Index first_output = input_capacity_ * line_stride_;
  function({.thread = thread_,
            .inputs = reinterpret_cast<const T*>(lines_),
            .outputs = reinterpret_cast<T*>(lines_ + first_output),
            .stride = line_stride_ * PointTile<T>::kRows,
            .x = x_order_,
            .y = tile.y,
            .z = tile.z});

  for (int f = 0; f < traffic.to_modes; ++f) {
    along_x_.to_modes({points_.data(), first_output + f * line_stride_}, {modes_out_.data()}, work_,
                      queue);
    split_rows(
        RowPairs<T>{
            blocks_, field_of(tile.targets, f), {split_positive_.data()}, {split_negative_.data()}},
        normalisation_);
  }
}

template class RowStage<float>;
template class RowStage<double>;

}  // namespace whorl::fft
