// The small loops that the evaluation of an output's expression needs beside its programs.
#pragma once

#include "solvers/src/loops/tile_loops.hpp"
#include "solvers/src/model/domain.hpp"

namespace whorl::solvers {

/// Sets a field for each axis of the grid to the points' offsets from the box's lower corner.
/// `box` is this rank's points.
template <Real T>
void set_offsets(const PointBlock<T>& block, const Domain& domain, const fft::Box& box,
                 Values<T> offsets);

/// Sets `to` to `from` plus a lift. `box` is this rank's points.
template <Real T>
void add_lift(const PointBlock<T>& block, const Domain& domain, const fft::Box& box,
              const Lift& lift, const T* from, T* to);

template <Real T>
void fill_values(const PointBlock<T>& block, T value, T* to);

template <Real T>
void copy_values(const PointBlock<T>& block, int fields, Values<const T> from, Values<T> to);

/// Sets the values that are not finite to zero. With `marks`, it sets them to one, and all others
/// to zero.
template <Real T>
void replace_non_finite(const PointBlock<T>& block, int fields, Values<T> values, bool marks);

/// Sums the mean of the first field.
SumLoop mean_sum_loop();
/// Sums the covariance of the first two fields.
SumLoop covariance_sum_loop();
/// Sums the WallIntegrals of the first field.
SumLoop wall_integrals_loop(const Domain& domain, Parity parity, const Lift& polynomial);

}  // namespace whorl::solvers
