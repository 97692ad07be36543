// The engine's sweeps, between a user's dense arrays: what the public classes are made of.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "engine.hpp"
#include "whorl/fft.hpp"

namespace whorl::fft::detail {

/// Arrays are given as scalars, two for a complex value, with the fields one after another. Those
/// that are only read are not const only because both directions share their code.
template <class T>
class DenseSweeps {
 public:
  /// Checks all arguments. `rows` is the batch, whose lines transform_lines() takes at once.
  DenseSweeps(MPI_Comm communicator, const std::vector<Index>& points, Numbers numbers,
              Traffic capacity, const Options& options, Index rows = 1);

  const Distribution& distribution() const { return distribution_; }
  const Grid& grid() const { return engine_.plan().grid(); }

  /// Throws CollectiveError on all ranks unless every rank's array holds `fields` times `portion`.
  void require_size(std::string_view name, std::size_t size, const Portion& portion,
                    Index fields) const;

  void require_apart(std::span<const std::byte> a, std::span<const std::byte> b) const;

  // Each pair makes one transform of 2D or 3D fields.
  void take_points(T* points, int fields);
  void give_modes(T* modes, int fields);
  void take_modes(T* modes, int fields);
  void give_points(T* points, int fields);

  /// Between take_modes() and give_modes().
  void apply(Traffic traffic, const std::function<void(const Points<T>&)>& function);

  /// A batch of 1D transforms needs no sweeps; its lines fill the lanes.
  void transform_lines(T* points, T* modes, bool forward);

 private:
  /// How the rows of a tile are found in an array.
  struct Rows {
    T* data;
    Portion portion;  ///< with strides in scalars
    Index field_stride;

    T* at(int field, Index y, Index z) const {
      return data + field * field_stride + (y - portion.box[1].begin) * portion.stride[1] +
             (z - portion.box[2].begin) * portion.stride[2];
    }
  };

  static Rows rows_of(T* data, Portion portion, int scalars);
  Rows point_rows(T* points) const {
    return rows_of(points, distribution_.points(), grid().is_real() ? 1 : 2);
  }
  Rows mode_rows(T* modes) const { return rows_of(modes, distribution_.modes(), 2); }

  void exchange_points(const RowTile<T>& tile, const Rows& rows, int fields, bool taking);
  void exchange_row_modes(const RowTile<T>& tile, const Rows& rows, int fields, bool taking) const;
  void exchange_columns(T* modes, int fields, bool taking);

  Engine<T> engine_;
  Distribution distribution_;
  bool restored_;
  Index rows_;
  std::vector<Index> point_places_;
  std::vector<Index> column_places_;
  std::vector<Buffer<T>> line_modes_;  ///< by thread, in 1D
};

}  // namespace whorl::fft::detail
