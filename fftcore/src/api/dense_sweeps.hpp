// The implementation behind <whorl/fft.hpp>. It runs the two sweeps with functions that copy
// between their tiles and the user's dense arrays.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "fftcore/src/api/field_series.hpp"
#include "fftcore/src/plan/plan.hpp"
#include "fftcore/src/storage/host_tiles.hpp"
#include "whorl/fft.hpp"

namespace whorl::fft::detail {

/// Arrays are given as scalars, two for a complex value, with the fields one after another. Input
/// arrays are not modified; they lack `const` because both directions share their code. All
/// functions that take data are collective.
template <class T>
class DenseSweeps {
 public:
  /// Collective. Checks all arguments. `batch` is the number of lines that transform_lines() takes.
  static std::unique_ptr<DenseSweeps> create(MPI_Comm communicator,
                                             const std::vector<Index>& points, Numbers numbers,
                                             FieldCounts capacity, const Options& options,
                                             Index batch = 1, const SeriesLists& lists = {});
  virtual ~DenseSweeps() = default;

  const Distribution& distribution() const { return distribution_; }
  const Grid& grid() const { return grid_; }

  /// Throws CollectiveError on all ranks unless every rank's array holds `fields` times `portion`.
  void require_size(std::string_view name, std::size_t size, const Portion& portion,
                    Index fields) const;

  void require_apart(std::span<const std::byte> a, std::span<const std::byte> b) const;

  // A forward transform of 2D or 3D fields is load_points() and then store_modes(). A backward one
  // is load_modes() and then store_points().
  virtual void load_points(T* points, int fields) = 0;
  void store_modes(T* modes, int fields);
  void load_modes(T* modes, int fields);
  virtual void store_points(T* points, int fields) = 0;

  /// Runs the plane sweep of a fused operation. Call it between load_modes() and store_modes().
  void apply(FieldCounts field_counts, const std::function<void(const Points<T>&)>& function);

  /// Transforms the whole batch of a 1D grid.
  virtual void transform_lines(T* points, T* modes, bool forward) = 0;

 protected:
  /// Collective.
  DenseSweeps(const Communicator& communicator, const Plan& plan, Order order,
              FieldParities parities);

  /// Whether store_held_modes() and load_held_modes() must restore the order themselves. The CPU
  /// can do so within its sweeps on a periodic grid. Otherwise this class does it afterwards.
  bool restores_in_sweeps() const { return restored_ && !reorders_; }
  /// The layout of the arrays that those two functions take.
  const Portion& held_modes() const { return held_modes_; }
  /// The counts of a sweep that sends these fields, with their parities.
  FieldCounts sent_to_points(int fields) const {
    return {.to_points = fields, .parities = parities_.to_points};
  }
  FieldCounts sent_to_modes(int fields) const {
    return {.to_modes = fields, .parities = parities_.to_modes};
  }

  static Portion with_x_fastest(const Box& box) { return {box, dense_strides(box)}; }
  static Portion with_x_slowest(const Box& box) {
    return {box, {box[1].size() * box[2].size(), box[2].size(), 1}};
  }

 private:
  using Mode = std::complex<T>;

  virtual void store_held_modes(T* modes, int fields) = 0;
  virtual void load_held_modes(T* modes, int fields) = 0;
  virtual const Communicator& communicator() const = 0;
  virtual void sweep_planes(FieldCounts field_counts, const PointFunction<T>& function) = 0;
  void reorder(const Portion& held, const Mode* from, const Portion& wanted, Mode* to,
               int fields) const;

  Grid grid_;
  FieldParities parities_;
  bool restored_;
  bool reorders_;
  Portion held_modes_{};
  std::vector<Mode> in_transit_;  ///< the held modes, if `reorders_`
  Distribution distribution_;
};

}  // namespace whorl::fft::detail
