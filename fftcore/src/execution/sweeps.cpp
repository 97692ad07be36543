#include "fftcore/src/execution/sweeps.hpp"

#include "fftcore/src/execution/real_mode_array.hpp"

#include <utility>

namespace whorl::fft::exec {
namespace {

/// On a GPU, the block's table takes up one more field.
int device_scratch_fields(int scratch_fields) { return scratch_fields + 1; }

/// The rows of the longer of a tile's two blocks: the one whose mode numbers are not negative.
Index longest_block(const Grid& grid) { return grid.highest_mode(grid.column_axis()) + 1; }

}  // namespace

int planned_scratch_fields(const Grid& grid, int scratch_fields) {
  return static_cast<int>(divide_up(device_scratch_fields(scratch_fields) * longest_block(grid),
                                    grid.modes(grid.column_axis())));
}

double host_bytes(const Plan& plan, int rank, StoredFields fields) {
  const auto packs = static_cast<double>(plan.decomposition().packs(rank));
  if (plan.on_gpu()) return packs * fields.mirrored * kPackBytes;
  const auto points = static_cast<double>(volume(plan.decomposition().point_box(rank)));
  const double halved = plan.grid().has_real_modes() ? fields.with_parities : 0;
  return packs * (fields.modes - halved / 2) * kPackBytes +
         points * fields.points * (plan.single_precision() ? 4 : 8);
}

template <Real T>
Sweeps<T>::Sweeps(Pipeline<T>& pipeline, const Plan& plan, const Communicator& communicator,
                  const Wavenumbers<T>& wavenumbers, int scratch_fields)
    : pipeline_(pipeline),
      communicator_(communicator),
      wavenumbers_(wavenumbers),
      threads_(plan.execution().threads),
      point_box_(plan.decomposition().point_box(communicator.rank())),
      device_(pipeline.device()),
      block_packs_(plan.grid().has_chebyshev() ? plan.grid().modes(plan.grid().dimensions() - 1)
                                               : ModeBlock<T>::kMaxPacks) {
  communicator.together([&] {
    for (int thread = 0; thread < threads_; ++thread)
      scratch_.emplace_back(scratch_fields * block_packs_);
    if (!device_) return;
    const Index packs = longest_block(plan.grid()) * layout().tile_width / kLanes<T>;
    device_memory_ = gpu::Memory(device_scratch_fields(scratch_fields) * packs * kPackBytes);
    device_scratch_ = {device_memory_.as<Pack<T>>(), packs};
    device_table_ = reinterpret_cast<T*>(device_scratch_.field(scratch_fields));
  });
}

template <Real T>
std::unique_ptr<ModeStore<T>> Sweeps<T>::allocate(int fields) {
  std::unique_ptr<ModeStore<T>> store;
  communicator_.together([&] {
    store = device_ ? device_->allocate(fields)
                    : std::make_unique<ModeArray<T>>(pipeline_.decomposition(),
                                                     communicator_.rank(), fields);
  });
  return store;
}

template <Real T>
std::unique_ptr<ModeStore<T>> Sweeps<T>::allocate(std::span<const Parity> parities) {
  if (device_ || !grid().has_real_modes() || grid().is_chebyshev_line())
    return allocate(static_cast<int>(parities.size()));
  std::unique_ptr<ModeStore<T>> store;
  communicator_.together([&] {
    store = std::make_unique<RealModeArray<T>>(pipeline_.decomposition(), communicator_.rank(),
                                               parities, threads_);
  });
  return store;
}

template <Real T>
void Sweeps<T>::sweep_host_columns(FieldCounts field_counts, const ColumnFunction<T>& function,
                                   const SweepArrays<T>& arrays) {
  if (grid().is_chebyshev_line()) return sweep_line(field_counts, function);
  std::vector<const RealModeArray<T>*> halved;
  for (const ModeStore<T>* store : arrays.stores) {
    if (const auto* real = dynamic_cast<const RealModeArray<T>*>(store)) halved.push_back(real);
  }
  if (halved.empty()) return pipeline_.sweep_columns(field_counts, function, arrays.stores);
  const auto with_open_columns = [&](const ColumnTile<T>& tile) {
    for (const RealModeArray<T>* store : halved) store->open(tile.column, tile.thread);
    function(tile);
    for (const RealModeArray<T>* store : halved) store->close(tile.column, arrays.changes);
  };
  pipeline_.sweep_columns(field_counts, with_open_columns, arrays.stores);
}

template <Real T>
void Sweeps<T>::sweep_line(FieldCounts field_counts, const ColumnFunction<T>& function) {
  const Index modes = grid().modes(0);
  std::vector<Pack<T>> packs((field_counts.to_modes + field_counts.to_points) * modes);
  const ColumnView<T> arriving{packs.data(), modes};
  const ColumnView<T> leaving = arriving.from_field(field_counts.to_modes);
  // Calls visit(field, lane, mode) for the modes in one of the pipeline's columns.
  const auto for_each_lane = [&](const ColumnTile<T>& tile, int fields, const auto& visit) {
    const Range xs = pipeline_.decomposition().column_box(communicator_.rank(), tile.column)[0];
    for (int f = 0; f < fields; ++f) {
      for (Index x = xs.begin; x < xs.end; ++x) visit(f, x - xs.begin, x);
    }
  };
  FieldCounts counts = field_counts;
  counts.to_points = 0;
  if (counts.to_modes > 0) {
    pipeline_.sweep_columns(counts, [&](const ColumnTile<T>& tile) {
      for_each_lane(tile, counts.to_modes, [&](int f, Index lane, Index x) {
        arriving.field(f)[x].re[0] = tile.arriving.field(f)->re[lane];
      });
    });
  }
  if (pipeline_.decomposition().columns(communicator_.rank()) > 0)
    function({0, 0, arriving, leaving});
  counts = field_counts;
  counts.to_modes = 0;
  if (counts.to_points == 0) return;
  pipeline_.sweep_columns(counts, [&](const ColumnTile<T>& tile) {
    for (int f = 0; f < counts.to_points; ++f) *tile.leaving.field(f) = {};
    for_each_lane(tile, counts.to_points, [&](int f, Index lane, Index x) {
      tile.leaving.field(f)->re[lane] = leaving.field(f)[x].re[0];
    });
  });
}

template <Real T>
void Sweeps<T>::run_on_host(std::unique_ptr<ModeStore<T>>& store,
                            const std::function<void()>& work) {
  if (!device_ && dynamic_cast<const RealModeArray<T>*>(store.get()) == nullptr) return work();
  device_ = nullptr;
  std::unique_ptr<ModeStore<T>> on_device = std::move(store);
  const auto return_to_device = [&] {
    device_ = pipeline_.device();
    store = std::move(on_device);
  };
  try {
    store = allocate(on_device->fields());
    communicator_.together([&] { store->copy_from(*on_device); });
    work();
    communicator_.together([&] { on_device->copy_from(*store); });
  } catch (...) {
    return_to_device();
    throw;
  }
  return_to_device();
}

// In the pipeline's fields the truncated modes lie between the two blocks. A store omits them.
template <Real T>
void Sweeps<T>::for_each_device_block(
    const ColumnGroup<T>& group, const std::function<void(const PipelineBlock<T>&)>& visit) const {
  const int axis = grid().column_axis();
  const Index width = layout().tile_width;
  const Index row_packs = width / kLanes<T>;
  const Index first_negative = longest_block(grid());
  for (const Range range : {Range{0, first_negative}, {first_negative, grid().modes(axis)}}) {
    if (range.empty()) continue;
    const auto first_mode = static_cast<int>(grid().mode_number(axis, range.begin));
    const BlockRows rows{group.device_columns, width,     range.size(),
                         first_mode,           axis == 2, wavenumbers_.lowest_k()};
    const ModeBlock<T> block{
        group.column, range.begin * row_packs, range.size() * row_packs, 0, space(), device_table_,
        &rows};
    const auto in_block = [&](ColumnView<T> view) {
      return view.from_mode(grid().place_in_line(axis, range.begin) * (row_packs + view.row_gap));
    };
    visit({block, in_block(group.arriving), in_block(group.leaving)});
  }
}

template <Real T>
void Sweeps<T>::copy_to_host(const PointBlock<T>& block, Values<const T> values, int fields,
                             const Box& box, std::span<double> dense) const {
  if (block.gpu_tile != nullptr)
    return copy_device_tile(*block.gpu_tile, values, fields, box, dense);
  const PointTile<T>& tile = *block.cpu_tile;
  const Range ys = intersect(tile.y, box[1]);
  if (ys.empty() || !box[2].contains(tile.z)) return;
  // The tile has x in another order. Writing in the order of the array is three times as fast.
  std::vector<Index> slots(tile.x.size());
  for (Index slot = 0; slot < std::ssize(slots); ++slot) slots[tile.x[slot]] = slot;
  const Index row_length = box[0].size() * fields;
  Index at = ((tile.z - box[2].begin) * box[1].size() + ys.begin - box[1].begin) * row_length;
  for (auto [x, end] = box[0]; x < end; ++x) {
    for (int f = 0; f < fields; ++f, ++at) {
      const T* const from = &values[f] + slots[x] * PointTile<T>::kRows + ys.begin - tile.y.begin;
      for (Index row = 0; row < ys.size(); ++row) dense[at + row * row_length] = from[row];
    }
  }
}

template <Real T>
void Sweeps<T>::copy_device_tile(gpu::PlaneTile<T> tile, Values<const T> values, int fields,
                                 const Box& box, std::span<double> dense) const {
  Box tile_box = point_box_;
  tile_box[grid().column_axis()] = tile.planes;
  const Box wanted = intersect(tile_box, box);
  if (volume(wanted) == 0) return;
  const auto row_in = [&](const Box& whole, Index y, Index z) {
    return ((z - whole[2].begin) * whole[1].size() + y - whole[1].begin) * whole[0].size() -
           whole[0].begin;
  };
  std::vector<T> points(volume(tile_box));
  tile.inputs = values.first;
  for (int f = 0; f < fields; ++f) {
    device_->read_input(tile, f, points.data());
    for (Index z = wanted[2].begin; z < wanted[2].end; ++z) {
      for (Index y = wanted[1].begin; y < wanted[1].end; ++y) {
        for (Index x = wanted[0].begin; x < wanted[0].end; ++x)
          dense[(row_in(box, y, z) + x) * fields + f] = points[row_in(tile_box, y, z) + x];
      }
    }
  }
}

template class Sweeps<float>;
template class Sweeps<double>;

}  // namespace whorl::fft::exec
