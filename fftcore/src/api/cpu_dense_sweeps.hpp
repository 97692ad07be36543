// DenseSweeps for the CPU back end.
#pragma once

#include "fftcore/src/api/dense_sweeps.hpp"
#include "fftcore/src/cpu/engine.hpp"

namespace whorl::fft::detail {

template <class T>
class CpuDenseSweeps final : public DenseSweeps<T> {
 public:
  CpuDenseSweeps(const Communicator& communicator, const Plan& plan, Order order, Index batch,
                 const FieldParities& parities);

  using DenseSweeps<T>::distribution;
  using DenseSweeps<T>::grid;

  void load_points(T* points, int fields) override;
  void store_points(T* points, int fields) override;
  /// This needs no sweeps, since the lines of the batch fill the SIMD lanes.
  void transform_lines(T* points, T* modes, bool forward) override;

 private:
  void store_held_modes(T* modes, int fields) override;
  void load_held_modes(T* modes, int fields) override;
  const Communicator& communicator() const override { return engine_.communicator(); }
  void sweep_planes(FieldCounts field_counts, const PointFunction<T>& function) override;

  /// Locates rows in a user's array.
  struct Rows {
    T* data;
    Portion portion;  ///< its strides count scalars, not complex values
    Index field_stride;

    T* at(int field, Index y, Index z) const {
      return data + field * field_stride + (y - portion.box[1].begin) * portion.stride[1] +
             (z - portion.box[2].begin) * portion.stride[2];
    }
  };

  static Rows rows_of(T* data, Portion portion, int scalars);
  Rows point_rows(T* points) const {
    return rows_of(points, distribution().points(), grid().is_real() ? 1 : 2);
  }
  Rows mode_rows(T* modes) const { return rows_of(modes, distribution().modes(), 2); }

  void copy_points(const RowTile<T>& tile, const Rows& rows, int fields, bool loading);
  void copy_row_modes(const RowTile<T>& tile, const Rows& rows, int fields, bool loading) const;
  void copy_columns(T* modes, int fields, bool loading);

  Engine<T> engine_;
  Index batch_;
  std::vector<Index> point_places_;
  std::vector<Index> column_places_;
  std::vector<Buffer<T>> line_modes_;  ///< scratch for each thread, on 1D grids only
};

}  // namespace whorl::fft::detail
