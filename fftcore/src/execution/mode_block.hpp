// A mode block is the set of modes that one loop covers. This file says how each back end lays it
// out, and mode_loops.hpp has the loops.
//
// A loop passes its body the location of a mode, which is a PackLane on the CPU and a TileCell on a
// GPU. A body that is a template on that type, and uses only `in()` and `index()`, runs on both.
#pragma once

#include <algorithm>
#include <array>

#include "fftcore/src/api/pipeline.hpp"
#include "fftcore/src/execution/element_views.hpp"
#include "fftcore/src/execution/execution_space.hpp"

namespace whorl::fft::exec {

/// The location of a mode in a block on the CPU.
template <Real T>
struct PackLane {
  Index pack;
  int lane;

  /// The mode's index in a table of the block.
  WHORL_KERNEL Index index() const { return pack * kLanes<T> + lane; }
  /// The fields of a view at this mode.
  WHORL_KERNEL Modes<T> in(ColumnView<T> view) const {
    return {reinterpret_cast<T*>(view.data + pack) + lane, kLanes<T>, view.stride * 2 * kLanes<T>};
  }
};

/// The location of a mode in a block on a GPU, with its mode numbers.
template <Real T>
struct TileCell {
  Index cell;     ///< row * width + column
  Index row = 0;  ///< needed for views that have gaps between their rows
  Vector<int> number{};
  int multiplicity = 0;  ///< 2 if the mode also stands for its conjugate, and otherwise 1

  WHORL_KERNEL Index index() const { return cell; }
  WHORL_KERNEL Modes<T> in(ColumnView<T> view) const {
    // Knowing the alignment, the compiler loads the real and imaginary parts together.
    const void* const first = reinterpret_cast<T*>(view.data + row * view.row_gap) + 2 * cell;
    return {static_cast<T*>(__builtin_assume_aligned(first, 2 * sizeof(T))), 1,
            view.stride * 2 * kLanes<T>};
  }
};

/// Finds single modes outside a loop over a block, from the place that ModeStore::find() gives.
struct ModeLayout {
  Index tile_width = 0;  ///< the columns in a GPU's tile, or zero on the CPU

  /// `pack` counts from the start of the view.
  template <Real T>
  WHORL_KERNEL Modes<T> at(ColumnView<T> view, Index pack, int lane) const {
    const Index cell = pack * kLanes<T> + lane;
    return tile_width > 0 ? TileCell<T>{cell, cell / tile_width}.in(view)
                          : PackLane<T>{pack, lane}.in(view);
  }
};

/// The modes of a block on the CPU: consecutive packs of one column, with x across the lanes.
template <Real T>
struct BlockPacks {
  std::array<Index, 3> mode{};  ///< the stored indices of the first lane of the first pack
  const T* kx = nullptr;        ///< [pack * x_step + lane]
  const T* ky = nullptr;        ///< [pack * y_step]
  const T* kz = nullptr;        ///< [pack * z_step]
  Index y_step = 0;             ///< 1 if y is the column axis, and otherwise 0
  Index z_step = 0;
  /// For each axis, how far the table of shifted wavenumbers lies beyond that of the others.
  std::array<Index, 3> to_shifted{};
  Index x_step = 0;  ///< `kLanes` if Decomposition::has_columns_along_x(), and otherwise 0
};

/// The modes of a block on a GPU: a table in which each row has one mode of every column of a tile.
/// The mode number along the column axis rises by one from row to row.
struct BlockRows {
  const gpu::Line* columns;
  Index width;     ///< the number of columns
  Index count;     ///< the number of rows
  int first_mode;  ///< the first row's mode number along the column axis
  bool column_axis_is_z;
  Vector<double> lowest_k;  ///< 2 pi over the period along each axis
  Vector<double> shift{};   ///< what is added to each mode number; see ModeBlock::of()

  /// Calls `body(k, at)` for the retained modes of one column, in every `step`th row of a range.
  template <Real T, class Body>
  WHORL_KERNEL void visit(Range rows, Index step, Index column, const Body& body) const {
    const gpu::Line line = columns[column];
    for (Index row = rows.begin; row < rows.end && row < count; row += step) {
      const int m = first_mode + static_cast<int>(row);
      if (m > line.reach || -m > line.reach) continue;
      const Vector<int> number{line.x, column_axis_is_z ? line.y : m, column_axis_is_z ? m : 0};
      body(wavevector(number).as<T>(),
           TileCell<T>{row * width + column, row, number, line.multiplicity});
    }
  }

  WHORL_KERNEL Wavevector<double> wavevector(Vector<int> number) const {
    return {lowest_k.x * (number.x + shift.x), lowest_k.y * (number.y + shift.y),
            lowest_k.z * (number.z + shift.z)};
  }
};

/// Consecutive packs of one of a ModeStore's columns. On a GPU that is all modes of a tile whose
/// numbers along the column axis have the same sign.
template <Real T>
struct ModeBlock {
  /// The limit on the CPU, where all the work on a block then fits the level 1 cache. With a
  /// Chebyshev axis there is no limit, and a block is a whole column.
  static constexpr Index kMaxPacks = 16;
  static_assert(Decomposition::kBlocksAlongX <= kMaxPacks);
  /// The CPU has this many tables. Table 0 is the caller's, and is the only one on a GPU. The
  /// others belong to Exponentials (1) and for_each_component() (2 to 4).
  static constexpr int kTables = 5;

  /// Scratch for one real number for each mode, at `at.index()`. It lasts as long as the block.
  T* table(int number = 0) const { return tables + number * packs * kLanes<T>; }
  /// The fields of a store in this block.
  ColumnView<T> view(const ModeStore<T>& store) const {
    return store.column(column).from_mode(first);
  }

  /// On the CPU, calls `visit(part, offset)` for consecutive parts of at most kMaxPacks packs.
  template <class Visit>
  void for_each_part(const Visit& visit) const {
    if (packs <= kMaxPacks) return visit(*this, Index{0});
    for (Index offset = 0; offset < packs; offset += kMaxPacks) {
      ModeBlock part = *this;
      part.first += offset;
      part.packs = std::min(kMaxPacks, packs - offset);
      part.cpu.mode[1] += offset * cpu.y_step;
      part.cpu.mode[2] += offset * cpu.z_step;
      part.cpu.ky += offset * cpu.y_step;
      part.cpu.kz += offset * cpu.z_step;
      visit(part, offset);
    }
  }

  /// The same block as the loops over a field of this parity must see it. The wavenumbers differ
  /// along the axes for which Parity::is_shifted().
  ModeBlock of(Parity field_parity) const {
    ModeBlock block = *this;
    block.parity = field_parity;
    return block;
  }
  /// Half a mode along the axes whose wavenumbers are shifted.
  Vector<double> shift() const {
    const auto along = [&](int axis) { return parity.is_shifted(axis) ? 0.5 : 0; };
    return {along(0), along(1), along(2)};
  }
  /// `rows` and `cpu`, with that shift.
  BlockRows shifted_rows() const {
    BlockRows shifted = *rows;
    shifted.shift = shift();
    return shifted;
  }
  BlockPacks<T> shifted_packs() const {
    BlockPacks<T> shifted = cpu;
    if (parity.is_shifted(0)) shifted.kx += cpu.to_shifted[0];
    if (parity.is_shifted(1)) shifted.ky += cpu.to_shifted[1];
    if (parity.is_shifted(2)) shifted.kz += cpu.to_shifted[2];
    return shifted;
  }

  Index column;  ///< as in ModeStore::column()
  Index first;   ///< the first pack's place in that column
  Index packs;
  int thread;  ///< the host thread that has the block
  ExecutionSpace space;

  // The rest is for the primitives in this folder.
  T* tables;
  const BlockRows* rows = nullptr;  ///< null on the CPU
  BlockPacks<T> cpu{};
  Parity parity{};
};

/// A block of one pack on the CPU whose first lane has any wavevector, to look at a loop's kernel.
class SingleMode {
 public:
  explicit SingleMode(Wavevector<double> k) : kx_{k.x}, ky_(k.y), kz_(k.z) {}

  /// It refers to this object, and has no tables.
  ModeBlock<double> block() const {
    return {0, 0, 1, 0, {}, nullptr, nullptr, {{}, kx_.data(), &ky_, &kz_}};
  }

 private:
  std::array<double, kLanes<double>> kx_;
  double ky_;
  double kz_;
};

/// What one call of a column sweep's function covers: the columns in the lanes of one pack on the
/// CPU, or all columns of a tile on a GPU. Sweeps::for_each_block() cuts it into mode blocks.
template <Real T>
struct ColumnGroup : ColumnTile<T> {
  const gpu::Line* device_columns = nullptr;  ///< null on the CPU
};

}  // namespace whorl::fft::exec
