// The modes of several fields along one column, in a thread's scratch, with the tables through
// which the transforms along the column reach them.
#pragma once

#include "fftcore/src/cpu/axis_transformer.hpp"

namespace whorl::fft {

/// If x has walls, there are two columns, which the transforms see combined; see Decomposition.
/// They then make two lines if the grid pairs_y_modes(), and otherwise one.
template <Real T>
class ColumnFields {
 public:
  /// The scratch must be zero. After each field it has a spare pack, which absorbs the pruned modes
  /// on their way from the points, or supplies them on their way there.
  ColumnFields(const Plan& plan, Pack<T>* scratch, int fields);

  /// The first or the second column. The one after the last is the end of the scratch.
  ColumnView<T> column(int which) const { return first_.from_field(which * fields_); }
  /// `which` is 1 only for the line at -ky.
  FieldTable<T> line(int which) const { return {{tables_[which].data()}, first_.stride}; }

  /// Under a spherical cutoff, makes the line hold the modes up to this reach.
  void set_reach(Index reach);
  /// Turns the lines into two columns, at the stored y index `y` in 3D.
  void separate(std::span<const Parity> parities, Index y) const;
  /// Undoes separate().
  void combine(std::span<const Parity> parities, Index y) const;

 private:
  void point_at_opposite_modes();
  template <class Visit>
  void for_each_part(int field, Parity parity, Index y, const Visit& visit) const;

  const Grid& grid_;
  int axis_;
  int fields_;
  ColumnView<T> first_;
  std::array<PackPointers<T>, 2> tables_;
  Index reach_ = -1;
};

}  // namespace whorl::fft
