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
Index RowStage<T>::scratch_packs(const Plan& plan) {
  return kSparePacks + work_size(plan.grid().points(0)) +
         (plan.capacity().to_points + plan.capacity().to_modes) * line_stride(plan.grid());
}

template <Real T>
RowStage<T>::RowStage(const Plan& plan, const LineTransform<T>& along_x)
    : along_x_(along_x),
      real_(plan.grid().is_real()),
      input_capacity_(plan.capacity().to_points),
      blocks_(plan.decomposition().blocks()),
      line_stride_(line_stride(plan.grid())),
      normalisation_(static_cast<T>(1 / plan.grid().total_points())),
      scratch_(scratch_packs(plan)),
      work_(scratch_.data() + kSparePacks),
      lines_(work_ + work_size(along_x.length())),
      x_order_(along_x.length()) {
  const Grid& grid = plan.grid();
  const Index n = along_x.length();
  for (Index x = 0; x < n; ++x) {
    const Index slot = along_x.place_in_order(x);
    x_order_[slot] = x;
    points_.push_back(lines_ + slot);
  }

  Pack<T>* const zeros = scratch_.data();
  Pack<T>* const discard = zeros + 1;
  Pack<T>* mirror = zeros + 2;
  modes_in_.assign(n, zeros);
  modes_out_.assign(n, discard);
  merged_positive_ = merged_negative_ = PackPointers<T>(blocks_ * kLanes<T>, discard);
  split_positive_ = split_negative_ = PackPointers<T>(blocks_ * kLanes<T>, zeros);
  for (Index i = 0; i < grid.modes(0); ++i) {
    const Index k = grid.place_in_line(0, i);
    Pack<T>* const positive = work_ + along_x.place_in_work(k);
    modes_in_[k] = modes_out_[k] = merged_positive_[i] = split_positive_[i] = positive;
    if (!real_) continue;
    const Index minus_k = (n - k) % n;
    Pack<T>* const negative = work_ + along_x.place_in_work(minus_k);
    modes_in_[minus_k] = modes_out_[minus_k] = merged_negative_[i] = split_negative_[i] = negative;
    if (grid.self_conjugate(i)) {
      merged_negative_[i] = mirror++;
      self_conjugate_.push_back({positive, merged_negative_[i]});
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
void RowStage<T>::run(const RowTile<T>& tile, Traffic traffic, const PointFunction<T>& function) {
  const Index rows_at_once = real_ ? PointTile<T>::kRows : kLanes<T>;
  for (Index row = 0; row < tile.y.size(); row += rows_at_once) {
    run_lines(tile, row, intersect(tile.y, {tile.y.begin + row, tile.y.begin + row + rows_at_once}),
              traffic, function);
  }
}

template <Real T>
void RowStage<T>::run_lines(const RowTile<T>& tile, Index first_row, Range y, Traffic traffic,
                            const PointFunction<T>& function) {
  const auto pairs = [&](PackTable<T> rows, int f, const PackPointers<T>& positive,
                         const PackPointers<T>& negative) {
    return RowPairs<T>{blocks_,
                       {rows.entries + first_row, rows.offset + f * tile.field_stride},
                       {positive.data()},
                       {real_ ? negative.data() : nullptr}};
  };
  for (int f = 0; f < traffic.to_points; ++f) {
    merge_rows(pairs(tile.sources, f, merged_positive_, merged_negative_));
    drop_imaginary_parts();
    along_x_.to_points({modes_in_.data()}, {points_.data(), f * line_stride_}, work_, tile.queue);
  }

  const Index first_output = input_capacity_ * line_stride_;
  function({.thread = tile.thread,
            .inputs = reinterpret_cast<const T*>(lines_),
            .outputs = reinterpret_cast<T*>(lines_ + first_output),
            .stride = line_stride_ * PointTile<T>::kRows,
            .x = x_order_,
            .y = y,
            .z = tile.z});

  for (int f = 0; f < traffic.to_modes; ++f) {
    along_x_.to_modes({points_.data(), first_output + f * line_stride_}, {modes_out_.data()}, work_,
                      tile.queue);
    split_rows(pairs(tile.targets, f, split_positive_, split_negative_), normalisation_);
  }
}

template class RowStage<float>;
template class RowStage<double>;

}  // namespace whorl::fft
