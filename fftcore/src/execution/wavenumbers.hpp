// The wavevectors of the modes that a rank holds, and the loops that need their mode numbers.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "fftcore/src/execution/mode_loops.hpp"

namespace whorl::fft::exec {

namespace detail {

template <Real T, class Body>
struct WithMultiplicity {
  Body body;
  BlockRows rows;

  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, TileCell<T> at) const {
    body(at.index(), rows.wavevector(at.number), at.multiplicity, at);
  }
};

}  // namespace detail

/// For each mode of a column, how many of the full spectrum it stands for: 2, 1 or 0.
struct Multiplicities {
  /// Those of a pack's lanes.
  const double* operator[](Index pack) const { return first + pack * step; }

  const double* first;
  Index step;  ///< zero unless the column lies along x
};

/// Nothing here is collective.
template <Real T>
class Wavenumbers {
 public:
  /// `lowest_k` is 2 pi over the period along each axis, which between walls is twice the length.
  Wavenumbers(Vector<double> lowest_k, const Decomposition& decomposition, int rank)
      : lowest_k_(lowest_k), decomposition_(decomposition) {
    const Grid& grid = decomposition.grid();
    for (int axis = 0; axis < 3; ++axis) {
      const Index size =
          axis == 0 ? decomposition.blocks() * decomposition.block_width() : grid.modes(axis);
      to_shifted_[axis] = grid.has_walls(axis) ? size : 0;
      k_[axis].resize(size + to_shifted_[axis]);
      for (Index i = 0; i < grid.modes(axis); ++i) {
        k_[axis][i] = static_cast<T>(wavenumber(axis, grid.mode_number(axis, i)));
        if (grid.has_walls(axis)) k_[axis][size + i] = static_cast<T>(wavenumber(axis, i, 0.5));
        if (axis == 0) multiplicity_.push_back(grid.multiplicity(i));
      }
    }
    multiplicity_.resize(k_[0].size());
    for (Index column = 0; column < decomposition.columns(rank); ++column) {
      const Box box = decomposition.column_box(rank, column);
      columns_.push_back({box[0].begin, box[1].begin, decomposition.column_length(box)});
    }
  }

  Vector<double> lowest_k() const { return lowest_k_; }

  /// Calls `body(thread, k, multiplicity, at)` for each retained mode of a block, with k in double
  /// precision. `thread` is for an ExactAccumulator. The loop is not vectorised, so the body may
  /// scatter to bins.
  template <class Body>
  void scatter_modes(const ModeBlock<T>& block, const Body& body) const {
    if (block.rows != nullptr)
      return detail::for_each_cell(block,
                                   detail::WithMultiplicity<T, Body>{body, block.shifted_rows()});
    const Vector<double> shift = block.shift();
    for_each_retained(block, [&](const std::array<Index, 3>& m, PackLane<T> at) {
      const Wavevector<double> k{wavenumber(0, m[0], shift.x), wavenumber(1, m[1], shift.y),
                                 wavenumber(2, m[2], shift.z)};
      body(block.thread, k, decomposition_.grid().multiplicity(m[0]), at);
    });
  }

  // The rest is only for blocks and columns in host memory; see Sweeps::run_on_host().

  /// Calls `visit(mode_number, at)` for each retained mode of a block, one at a time.
  template <class Visit>
  void for_each_retained(const ModeBlock<T>& block, const Visit& visit) const {
    const Grid& grid = decomposition_.grid();
    const std::array<Index, 3>& first = block.cpu.mode;
    if (grid.is_chebyshev_line()) {
      for (Index pack = 0; pack < block.packs; ++pack)
        visit(std::array<Index, 3>{block.first + pack, 0, 0}, PackLane<T>{pack, 0});
      return;
    }
    for (Index pack = 0; pack < block.packs; ++pack) {
      const Index y = grid.mode_number(1, first[1] + pack * block.cpu.y_step);
      const Index z = grid.mode_number(2, first[2] + pack * block.cpu.z_step);
      const Index x = first[0] + pack * block.cpu.x_step;
      const Index lanes = std::min<Index>(kLanes<T>, grid.reach(0, {0, y, z}) + 1 - x);
      for (int lane = 0; lane < lanes; ++lane)
        visit(std::array<Index, 3>{x + lane, y, z}, PackLane<T>{pack, lane});
    }
  }

  Multiplicities multiplicities(Index column) const {
    return {&multiplicity_[columns_[column].x], has_columns_along_x() ? kLanes<T> : 0};
  }
  bool has_columns_along_x() const { return decomposition_.has_columns_along_x(); }
  /// The number of packs that one field has in a column.
  Index column_length(Index column) const { return columns_[column].length; }

  /// Cuts a column into blocks, and calls `visit(block)` for each.
  template <class Visit>
  void split_column(Index column, int thread, ExecutionSpace space, const Visit& visit) const {
    if (decomposition_.grid().has_chebyshev()) return visit(whole_column(column, thread, space));
    const auto [x, y, length] = columns_[column];
    const Index x_step = has_columns_along_x() ? kLanes<T> : 0;
    const Index z_step = decomposition_.grid().column_axis() == 2 ? 1 : 0;
    const Index y_step = x_step > 0 ? 0 : 1 - z_step;
    // A spherical cutoff removes modes between the positive and the negative ones of a column.
    const Index skipped = x_step > 0 ? 0 : decomposition_.column_length() - length;
    const Index jump = skipped > 0 ? (length + 1) / 2 : length;
    alignas(kCacheLine) T tables[ModeBlock<T>::kTables * ModeBlock<T>::kMaxPacks * kLanes<T>];
    for (Index first = 0, packs = 0; first < length; first += packs) {
      packs = std::min(ModeBlock<T>::kMaxPacks, (first < jump ? jump : length) - first);
      const Index i = first < jump ? first : first + skipped;
      const std::array<Index, 3> mode{x, y + i * y_step, i * z_step};
      const BlockPacks<T> cpu{mode,   &k_[0][mode[0]], &k_[1][mode[1]], &k_[2][mode[2]],
                              y_step, z_step,          to_shifted_,     x_step};
      visit(ModeBlock<T>{column, first, packs, thread, space, tables, nullptr, cpu});
    }
  }

 private:
  /// The stored indices of a column's first mode, and the number of its packs.
  struct Column {
    Index x;
    Index y;
    Index length;
  };

  /// A Chebyshev line is laid out along the column, and so its wavenumbers come as those of y.
  ModeBlock<T> whole_column(Index column, int thread, ExecutionSpace space) const {
    static constexpr std::array<T, kLanes<T>> kZeros{};
    const Grid& grid = decomposition_.grid();
    const Column& first = columns_[column];
    const Index packs = grid.modes(grid.dimensions() - 1);
    thread_local std::vector<T> tables;
    tables.resize(std::max<Index>(std::ssize(tables), ModeBlock<T>::kTables * packs * kLanes<T>));
    const Index y_step = grid.dimensions() < 3 ? 1 : 0;
    const bool is_line = grid.is_chebyshev_line();
    const BlockPacks<T> cpu{{first.x, first.y, 0},
                            is_line ? kZeros.data() : &k_[0][first.x],
                            is_line ? k_[0].data() : &k_[1][first.y],
                            k_[2].data(),
                            y_step,
                            1 - y_step};
    return {column, 0, packs, thread, space, tables.data(), nullptr, cpu};
  }

  double wavenumber(int axis, Index mode_number, double shift = 0) const {
    return lowest_k_[axis] * (static_cast<double>(mode_number) + shift);
  }

  Vector<double> lowest_k_;
  Decomposition decomposition_;
  std::vector<Column> columns_;
  std::array<std::vector<T>, 3> k_;  ///< between walls, followed by the shifted ones
  std::array<Index, 3> to_shifted_{};
  std::vector<double> multiplicity_;
};

}  // namespace whorl::fft::exec
