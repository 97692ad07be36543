// How the code for a Chebyshev axis sees its modes. A mode block is then a whole column: the
// coefficients of one Chebyshev series in each lane, for neighbouring wavenumbers along the walls.
//
// A series is c_0 + sqrt(2) sum of c_m T_m(s), where s = 1 - 2 offset / length runs from 1 at the
// lower wall to -1 at the upper. This is the cosine series that the transforms compute. All of this
// runs on the CPU only, and nothing is collective.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>

#include "solvers/src/loops/tile_loops.hpp"

namespace whorl::solvers {

/// The last axis of a grid whose other axes are periodic.
struct ChebyshevAxis {
  int axis;
  fft::Index modes;
  double length;

  /// d/dx along the axis is this times d/ds.
  double slope() const { return -2 / length; }
};

/// One coefficient of each of eight series. The banded solves always work in double precision.
using Row = fft::Pack<double>;
using Rows = ColumnView<double>;
inline constexpr int kRowLanes = kLanes<double>;
using LaneValues = std::array<double, kRowLanes>;

/// Eight lanes of a mode block, with their wavenumbers along the walls times half the length.
struct LaneGroup {
  int first;      ///< the block's lane at which it starts
  bool has_mean;  ///< whether its lane 0 is the mean over the planes parallel to the walls
  LaneValues kx;
  double ky;
  LaneValues k_squared;
};

/// Whether lane 0 of a block is the mean over the planes parallel to the walls.
template <Real T>
bool holds_mean_profile(const ModeBlock<T>& block) {
  return block.cpu.mode == std::array<fft::Index, 3>{};
}

template <Real T, class Visit>
void for_each_lane_group(const ChebyshevAxis& across, const ModeBlock<T>& block,
                         const Visit& visit) {
  const double half = across.length / 2;
  for (int first = 0; first < kLanes<T>; first += kRowLanes) {
    LaneGroup group{first, first == 0 && holds_mean_profile(block), {}, 0, {}};
    if (across.axis == 2) group.ky = half * *block.cpu.ky;
    for (int lane = 0; lane < kRowLanes; ++lane) {
      group.kx[lane] = half * block.cpu.kx[first + lane];
      group.k_squared[lane] = group.kx[lane] * group.kx[lane] + group.ky * group.ky;
    }
    visit(group);
  }
}

/// Scratch for some series, from a stack that each thread keeps. It holds arbitrary values.
class RowScratch {
 public:
  RowScratch(int fields, fft::Index modes);
  RowScratch(const RowScratch&) = delete;
  RowScratch& operator=(const RowScratch&) = delete;
  ~RowScratch();

  Row* operator[](int field) const { return rows_.field(field); }
  /// The same memory as packs of either precision, which have the same size.
  template <Real T = double>
  ColumnView<T> view() const {
    return {reinterpret_cast<fft::Pack<T>*>(rows_.data), rows_.stride};
  }

 private:
  Rows rows_;
};

/// The lanes of a group in double precision. That is the view itself, or else a copy.
template <Real T>
class GroupView {
 public:
  GroupView(ColumnView<T> source, int fields, fft::Index modes, const LaneGroup& group)
      : source_(source),
        fields_(fields),
        modes_(modes),
        first_(group.first),
        copy_(kIsDouble ? 0 : fields, modes) {
    for_each_row([this](fft::Pack<T>& pack, Row& row) {
      std::copy_n(pack.re + first_, kRowLanes, row.re);
      std::copy_n(pack.im + first_, kRowLanes, row.im);
    });
  }

  Rows rows() const {
    if constexpr (kIsDouble) return source_;
    return copy_.view();
  }
  /// Makes the changes to rows() reach the source.
  void write_back() const {
    for_each_row([this](fft::Pack<T>& pack, Row& row) {
      for (int lane = 0; lane < kRowLanes; ++lane) {
        pack.re[first_ + lane] = static_cast<T>(row.re[lane]);
        pack.im[first_ + lane] = static_cast<T>(row.im[lane]);
      }
    });
  }

 private:
  static constexpr bool kIsDouble = std::is_same_v<T, double>;

  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (int f = 0; f < fields_ && !kIsDouble; ++f) {
      for (fft::Index m = 0; m < modes_; ++m) visit(source_.field(f)[m], copy_[f][m]);
    }
  }

  ColumnView<T> source_;
  int fields_;
  fft::Index modes_;
  int first_;
  RowScratch copy_;
};

}  // namespace whorl::solvers
