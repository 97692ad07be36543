#include "solvers/src/diagnostics/expression_kernels.hpp"

#include <cmath>
#include <numbers>

#include "fftcore/src/execution/point_indices.hpp"
#include "solvers/src/boundaries/wall_integrals.hpp"
#include "solvers/src/model/averages.hpp"

namespace whorl::solvers {
namespace {

/// Domain::offset() along all axes, for a kernel.
struct PointOffsets {
  static PointOffsets of(const Domain& domain) {
    const auto points = [&](int axis) { return static_cast<double>(domain.grid.points(axis)); };
    const auto first = [&](int axis) { return domain.grid.has_walls(axis) ? 0.5 : 0; };
    return {{domain.length[0], domain.length[1], domain.length[2]},
            {points(0), points(1), points(2)},
            {first(0), first(1), first(2)}};
  }

  WHORL_KERNEL Vector<double> operator()(Vector<Index> point) const {
    const Vector<double> cells = point.as<double>() + first;
    return {cells.x * length.x / points.x, cells.y * length.y / points.y,
            cells.z * length.z / points.z};
  }

  Vector<double> length, points, first;
};

template <Real T>
struct SetOffsets {
  PointOffsets offsets_of;
  Values<T> offsets;
  Index dimensions;

  WHORL_KERNEL void operator()(Index i, Vector<Index> point) const {
    const Values<T> at{offsets.first + i, offsets.stride};
    const Vector<T> offset = offsets_of(point).as<T>();
    at[0] = offset.x;
    if (dimensions > 1) at[1] = offset.y;
    if (dimensions > 2) at[2] = offset.z;
  }
};

/// Domain::offset() along a Chebyshev axis.
template <Real T>
struct SetChebyshevOffset {
  int axis;
  double length;
  double points;
  T* offsets;

  WHORL_KERNEL void operator()(Index i, Vector<Index> point) const {
    const double sine = std::sin(std::numbers::pi * (point.as<double>()[axis] + 0.5) / points / 2);
    offsets[i] = static_cast<T>(length * (sine * sine));
  }
};

template <Real T>
struct AddLift {
  PointOffsets offsets_of;
  Lift lift;
  const T* from;
  T* to;

  WHORL_KERNEL void operator()(Index i, Vector<Index> point) const {
    to[i] = static_cast<T>(from[i] + lift(offsets_of(point)));
  }
};

template <Real T>
struct FillValue {
  T* to;
  T value;

  WHORL_KERNEL void operator()(Index i) const { to[i] = value; }
};

template <Real T>
struct CopyValue {
  const T* from;
  T* to;

  WHORL_KERNEL void operator()(Index i) const { to[i] = from[i]; }
};

template <Real T>
struct ReplaceNonFinite {
  T* values;
  bool marks;

  WHORL_KERNEL void operator()(Index i) const {
    const T value = values[i];
    values[i] = std::isfinite(value) ? (marks ? 0 : value) : (marks ? 1 : 0);
  }
};

struct CovarianceOfModes {
  template <class T>
  WHORL_KERNEL void operator()(Wavevector<T> k, Modes<T> fields, Values<double> sums) const {
    sums[0] += unless_mean(k) * overlap(fields[0], fields[1]);
  }
};

}  // namespace

template <Real T>
void set_offsets(const PointBlock<T>& block, const Domain& domain, const fft::Box& box,
                 Values<T> offsets) {
  const SetOffsets<T> body{PointOffsets::of(domain), offsets, domain.dimensions()};
  exec::for_each_point_with_indices(block, domain.grid, box, body);
  if (!domain.grid.has_chebyshev()) return;
  const int axis = domain.dimensions() - 1;
  const SetChebyshevOffset<T> across{axis, domain.length[axis],
                                     static_cast<double>(domain.grid.points(axis)), &offsets[axis]};
  exec::for_each_point_with_indices(block, domain.grid, box, across);
}

template <Real T>
void add_lift(const PointBlock<T>& block, const Domain& domain, const fft::Box& box,
              const Lift& lift, const T* from, T* to) {
  const AddLift<T> body{PointOffsets::of(domain), lift, from, to};
  exec::for_each_point_with_indices(block, domain.grid, box, body);
}

template <Real T>
void fill_values(const PointBlock<T>& block, T value, T* to) {
  exec::for_each_point(block, FillValue<T>{to, value});
}

template <Real T>
void copy_values(const PointBlock<T>& block, int fields, Values<const T> from, Values<T> to) {
  for (int f = 0; f < fields; ++f) exec::for_each_point(block, CopyValue<T>{&from[f], &to[f]});
}

template <Real T>
void replace_non_finite(const PointBlock<T>& block, int fields, Values<T> values, bool marks) {
  for (int f = 0; f < fields; ++f)
    exec::for_each_point(block, ReplaceNonFinite<T>{&values[f], marks});
}

SumLoop mean_sum_loop() { return sum_loop(MeansOf<1>{}); }

SumLoop covariance_sum_loop() { return sum_loop(CovarianceOfModes{}); }

SumLoop wall_integrals_loop(const Domain& domain, Parity parity, const Lift& polynomial) {
  return sum_loop(WallIntegrals::of(domain.grid, domain.length, parity, polynomial));
}

template void set_offsets(const PointBlock<float>&, const Domain&, const fft::Box&, Values<float>);
template void set_offsets(const PointBlock<double>&, const Domain&, const fft::Box&,
                          Values<double>);
template void add_lift(const PointBlock<float>&, const Domain&, const fft::Box&, const Lift&,
                       const float*, float*);
template void add_lift(const PointBlock<double>&, const Domain&, const fft::Box&, const Lift&,
                       const double*, double*);
template void fill_values(const PointBlock<float>&, float, float*);
template void fill_values(const PointBlock<double>&, double, double*);
template void copy_values(const PointBlock<float>&, int, Values<const float>, Values<float>);
template void copy_values(const PointBlock<double>&, int, Values<const double>, Values<double>);
template void replace_non_finite(const PointBlock<float>&, int, Values<float>, bool);
template void replace_non_finite(const PointBlock<double>&, int, Values<double>, bool);

}  // namespace whorl::solvers
