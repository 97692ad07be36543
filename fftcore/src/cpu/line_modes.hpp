// The modes of a periodic line between the sweeps. Its column sweep transforms nothing, and works
// on them where they are. A plane sweep fetches them in the way that its transforms need.
#pragma once

#include <vector>

#include "fftcore/src/cpu/line_accessor.hpp"
#include "fftcore/src/cpu/tile_scheduler.hpp"
#include "fftcore/src/storage/host_tiles.hpp"

namespace whorl::fft {

/// Holds this rank's blocks, if Decomposition::has_columns_along_x().
template <Real T>
class LineModes {
 public:
  LineModes(const Plan& plan, int rank);

  /// The fields that a side reads. Pack 0 of each is this rank's first block.
  ColumnView<T> read_by(Side side) const { return side == Side::columns ? arriving_ : leaving_; }
  /// How many of those fields the other side's last sweep has set.
  int waiting(Side side) const { return side == reader_ ? waiting_ : 0; }
  /// Records that a sweep has set so many fields for the other side.
  void mark_sent(Side sender, int fields);

  /// The column sweep. It is not collective.
  void sweep(const ColumnFunction<T>& function, TileScheduler& scheduler) const;

  // These are collective. Index i of the transpose's column side must be a line of the consecutive
  // blocks from i times its length on.

  /// Sends the first `fields` of those that the plane side reads.
  void send(Transpose<T>& transpose, int fields, TileScheduler& scheduler);
  /// Receives the first `fields` of those that the column side reads.
  void receive(Transpose<T>& transpose, int fields, TileScheduler& scheduler);

 private:
  /// Calls `copy(element, pack)` for each block of a line and each field of a view.
  template <class Copy>
  void for_each_pack(const Transpose<T>& transpose, Index line, const PackPointers<T>& elements,
                     ColumnView<T> view, int fields, const Copy& copy) const;

  Range blocks_;
  Buffer<T> packs_;
  ColumnView<T> arriving_;
  ColumnView<T> leaving_;
  std::vector<LineAccessor<T>> accessors_;  ///< by thread
  Side reader_ = Side::columns;
  int waiting_ = 0;
};

}  // namespace whorl::fft
