#include "solvers/src/initial/point_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "fftcore/src/storage/mode_array.hpp"
#include "solvers/src/initial/initial_flow.hpp"

namespace whorl::solvers {
namespace {

/// Copies `count` of the `stride` components of a dense array of `box`, from `first` on, to a tile
/// of whole rows.
template <Real T>
void fill_tile(const fft::PointTile<T>& tile, const fft::Box& box, std::span<const double> dense,
               int stride, int first, int count) {
  constexpr Index kRows = fft::PointTile<T>::kRows;
  const Index rows = tile.y.size();
  const Index row_length = box[0].size() * stride;
  const Index first_row = (tile.z - box[2].begin) * box[1].size() + tile.y.begin - box[1].begin;
  for (int c = 0; c < count && rows < kRows; ++c)
    std::fill_n(tile.outputs + c * tile.stride, tile.size(), T{0});
  // The tile has x in another order. Reading in the order of the array is twice as fast.
  std::vector<Index> slots(tile.x.size());
  for (Index slot = 0; slot < std::ssize(slots); ++slot) slots[tile.x[slot]] = slot;
  for (Index x = 0; x < std::ssize(slots); ++x) {
    for (int c = 0; c < count; ++c) {
      const Index at = first_row * row_length + x * stride + first + c;
      T* const to = tile.outputs + c * tile.stride + slots[x] * kRows;
      for (Index row = 0; row < rows; ++row) to[row] = static_cast<T>(dense[at + row * row_length]);
    }
  }
}

/// Sets a tile to the first of `stride` components minus a lift. The difference is formed before it
/// is rounded to the precision of the run.
template <Real T>
void subtract_lift(const fft::PointTile<T>& tile, const Domain& domain, const Lift& lift,
                   const fft::Box& box, std::span<const double> dense, int stride) {
  tile.for_each_point([&](Index i, const std::array<Index, 3>& point) {
    const auto [x, y, z] = point;
    const Index at = ((z - box[2].begin) * box[1].size() + y - box[1].begin) * box[0].size() + x;
    const Vector<double> offsets{domain.offset(0, x), domain.offset(1, y), domain.offset(2, z)};
    tile.outputs[i] = static_cast<T>(dense[at * stride] - lift(offsets));
  });
}

/// The sum of |a - factor b|^2 over some packs, with a weight for each lane.
template <Real T>
double squared_distance(const fft::Pack<T>* a, const fft::Pack<T>* b, double factor, Index packs,
                        exec::Multiplicities weights) {
  std::array<double, kLanes<T>> sums{};
  for (Index i = 0; i < packs; ++i) {
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      const double re = a[i].re[lane] - factor * b[i].re[lane];
      const double im = a[i].im[lane] - factor * b[i].im[lane];
      sums[lane] += weights[i][lane] * (re * re + im * im);
    }
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

template <Real T>
FieldReplacement<T>::FieldReplacement(Workspace<T>& workspace, Field field, ModeStorePtr<T>& spare)
    : workspace_(workspace), field_(std::move(field)), spare_(spare), old_(std::move(spare)) {
  if (old_ && old_->fields() >= field_.components) return;
  workspace.communicator.together([&] {
    old_ = std::make_unique<fft::ModeArray<T>>(workspace.pipeline.decomposition(),
                                               workspace.communicator.rank(), field_.components);
  });
}

// On a small grid, mapping the memory again would take as long as the rest of the work.
template <Real T>
FieldReplacement<T>::~FieldReplacement() {
  constexpr double kSmallGrid = 1 << 18;
  if (workspace_.model.domain.grid.total_points() <= kSmallGrid) spare_ = std::move(old_);
}

template <Real T>
void FieldReplacement<T>::apply(std::span<const double> dense) {
  // The plan may have no room for both parts of a complex field at once.
  const int at_once = field_.is_vector ? field_.components : 1;
  for (int c = 0; c < field_.components; c += at_once) receive(c, at_once, dense);
  if (field_.first == 0) impose_held_mean(workspace_);
}

/// Transforms `count` of the field's components, from `first` on, and saves their old modes.
template <Real T>
void FieldReplacement<T>::receive(int first, int count, std::span<const double> dense) {
  const Equations& equations = workspace_.model.equations;
  const fft::FieldCounts counts{
      .to_modes = count,
      .exact = true,
      .parities = std::span(equations.parities).subspan(field_.first + first)};
  const Lift& lift = std::ranges::find_if(equations.fields, [&](const Field& field) {
                       return field_.first + first < field.first + field.components;
                     })->lift;
  workspace_.pipeline.sweep_planes(counts, [&](const fft::PointTile<T>& tile) {
    fill_tile(tile, workspace_.sweeps.point_box(), dense, field_.components, first, count);
    if (!lift.is_zero())
      subtract_lift(tile, workspace_.model.domain, lift, workspace_.sweeps.point_box(),
                    dense.subspan(first), field_.components);
  });
  const auto replace = [&](const BlockFields<T>& tile) {
    const ColumnView<T> modes = tile.state.from_field(field_.first + first);
    copy_modes(tile.block, count, modes, block_view(*old_, tile.block).from_field(first));
    copy_modes(tile.block, count, tile.arriving, modes);
    for (const auto& constraint : workspace_.model.equations.constraints) {
      if (constraint.field.first == field_.first)
        constraint.loop.template in<T>()(tile.block, modes, modes);
    }
  };
  workspace_.sweep(counts, replace, {{old_.get()}, true});
}

template <Real T>
bool FieldReplacement<T>::is_small() {
  constexpr double kSmallChange = 0.1;
  // A fluctuation below this fraction of the mean is lost in the rounding of the sums or the field.
  constexpr double kRounding = std::max(1e-6, 100.0 * std::numeric_limits<T>::epsilon());
  enum { kSize, kChange, kSizeOfMean, kChangeOfMean, kCount };
  ReproducibleReduction squares = ReproducibleReduction::of_sums({workspace_.threads}, kCount);
  const auto add = [&](int thread, Index column, fft::Range packs, exec::Multiplicities weights,
                       int to) {
    for (int c = 0; c < field_.components; ++c) {
      const fft::Pack<T>* const before = old_->column(column).field(c) + packs.begin;
      const fft::Pack<T>* const after =
          workspace_.state->column(column).field(field_.first + c) + packs.begin;
      squares.accumulator().add(thread, to,
                                squared_distance(before, after, 0, packs.size(), weights));
      squares.accumulator().add(thread, to + 1,
                                squared_distance(before, after, 1, packs.size(), weights));
    }
  };
  const auto add_column = [&](const ColumnGroup<T>& tile) {
    add(tile.thread, tile.column, {0, old_->column(tile.column).stride},
        workspace_.wavenumbers.multiplicities(tile.column), kSize);
  };
  workspace_.sweep_columns({}, add_column, {{old_.get()}});
  if (const std::optional<fft::ModePlace> mean = old_->find({})) {
    std::array<double, kLanes<T>> weights{};
    weights.at(mean->lane) = 1;
    add(0, mean->column, {mean->pack, mean->pack + 1}, {weights.data(), 0}, kSizeOfMean);
  }
  const std::vector<double> sums = squares.take_sums(workspace_.communicator);
  const double fluctuation =
      std::max(sums[kSize] - sums[kSizeOfMean], kRounding * kRounding * sums[kSizeOfMean]);
  return sums[kChangeOfMean] <= kSmallChange * kSmallChange * sums[kSize] &&
         sums[kChange] - sums[kChangeOfMean] <= kSmallChange * kSmallChange * fluctuation;
}

template <Real T>
void FieldReplacement<T>::undo() {
  const auto copy_back = [&](const BlockFields<T>& tile) {
    copy_modes(tile.block, field_.components, block_view(*old_, tile.block),
               tile.state.from_field(field_.first));
  };
  workspace_.sweep({}, copy_back, {{old_.get()}, true});
}

template class FieldReplacement<float>;
template class FieldReplacement<double>;

}  // namespace whorl::solvers
