#include "solvers/src/chebyshev/column_loops.hpp"

#include "solvers/src/chebyshev/helmholtz.hpp"
#include "solvers/src/loops/mode_loops.hpp"

namespace whorl::solvers {
namespace {

/// Returns the block with only its wavenumbers along the walls, or with only a one across them.
template <Real T>
ModeBlock<T> with_one_direction(const ChebyshevAxis& across, ModeBlock<T> block, bool is_across) {
  static constexpr std::array<T, kLanes<T>> kZeros{};
  static constexpr auto kOnes = [] {
    std::array<T, kLanes<T>> ones{};
    ones.fill(1);
    return ones;
  }();
  block.cpu.y_step = block.cpu.z_step = 0;
  const std::array tables{&block.cpu.kx, &block.cpu.ky, &block.cpu.kz};
  for (int axis = 0; axis < 3; ++axis) {
    if (is_across || axis >= across.axis) *tables.at(axis) = kZeros.data();
  }
  if (is_across) *tables.at(across.axis) = kOnes.data();
  return block;
}

/// to -= i from
template <Real T>
void subtract_times_i(const fft::Pack<T>* from, fft::Pack<T>* to, fft::Index modes) {
  fft::vectorized([=] {
    for (fft::Index m = 0; m < modes; ++m) {
      WHORL_INDEPENDENT_LANES
      for (int lane = 0; lane < kLanes<T>; ++lane) {
        to[m].re[lane] += from[m].im[lane];
        to[m].im[lane] -= from[m].re[lane];
      }
    }
  });
}

/// With p = p0 + p1 and D p0 = force_w, the rest has no slope at the walls, and obeys
/// (D^2 - k^2) p1 = i k . force_u + k^2 p0.
void solve_for_pressure(const ChebyshevAxis& across, const GalerkinBasis& basis,
                        const LaneGroup& group, Rows force, Row* pressure) {
  const RowScratch scratch(2, across.modes);
  const double half = across.length / 2;
  integrate(force.field(across.axis), pressure, across.modes, 1 / across.slope());
  for (fft::Index m = 0; m < across.modes; ++m) {
    const Row& u = force.data[m];
    const Row& v = force.field(1)[m];
    for (int lane = 0; lane < kRowLanes; ++lane) {
      scratch[0][m].re[lane] = group.k_squared[lane] * pressure[m].re[lane] -
                               half * (group.kx[lane] * u.im[lane] + group.ky * v.im[lane]);
      scratch[0][m].im[lane] = group.k_squared[lane] * pressure[m].im[lane] +
                               half * (group.kx[lane] * u.re[lane] + group.ky * v.re[lane]);
    }
  }
  basis.apply({linear_in_k_squared(group, 1, 0)}, scratch[0], scratch[1]);
  EvenOperator laplacian{linear_in_k_squared(group, 0, -1), linear_in_k_squared(group, 1, 0)};
  // Where k is zero so is the right side, and any regular operator will do.
  std::ranges::replace(laplacian[0], 0.0, -1.0);
  basis.solve(laplacian, scratch[1], scratch[0]);
  for (fft::Index m = 0; m < across.modes; ++m) {
    for (int lane = 0; lane < kRowLanes; ++lane) {
      pressure[m].re[lane] += scratch[0][m].re[lane];
      pressure[m].im[lane] += scratch[0][m].im[lane];
    }
  }
  if (group.has_mean) pressure->re[0] -= mean_of_profile(pressure, across.modes).real();
}

}  // namespace

// The kernel's part for a wavenumber of one across the walls multiplies by i, and so is given the
// derivative and then divided by i.
ModeLoop with_chebyshev_derivative(const ChebyshevAxis& across, const ModeLoop& loop, int inputs,
                                   int outputs) {
  return ModeLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    const RowScratch scratch(inputs + outputs, across.modes);
    const ColumnView<T> derivatives = scratch.view<T>();
    const ColumnView<T> part = derivatives.from_field(inputs);
    for (int f = 0; f < inputs; ++f)
      differentiate(in.field(f), derivatives.field(f), across.modes, across.slope());
    loop.in<T>()(with_one_direction(across, block, true), derivatives, part);
    loop.in<T>()(with_one_direction(across, block, false), in, out);
    for (int f = 0; f < outputs; ++f) subtract_times_i(part.field(f), out.field(f), across.modes);
  });
}

template <Real T>
void add_without_mean(const ModeBlock<T>& block, double factor, const fft::Pack<T>* from,
                      fft::Pack<T>* to) {
  // The mean is removed before the sum is rounded, since it may be large.
  const double first =
      holds_mean_profile(block)
          ? to->re[0] + factor * (from->re[0] - mean_of_profile(from, block.packs).real())
          : 0;
  fft::vectorized([=, count = block.packs * 2 * kLanes<T>, weight = static_cast<T>(factor)] {
    WHORL_INDEPENDENT_LANES
    for (fft::Index i = 0; i < count; ++i)
      reinterpret_cast<T*>(to)[i] += weight * reinterpret_cast<const T*>(from)[i];
  });
  if (holds_mean_profile(block)) to->re[0] = static_cast<T>(first);
}

template <Real T>
void move_means_to_first_mode(const ModeBlock<T>& block, int fields, ColumnView<T> modes) {
  for (int f = 0; f < fields && holds_mean_profile(block); ++f)
    modes.field(f)->re[0] = static_cast<T>(mean_of_profile(modes.field(f), block.packs).real());
}

ModeLoop viscous_force_loop(const ChebyshevAxis& across, double viscosity) {
  return ModeLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    const double factor = viscosity * across.slope() * across.slope();
    for_each_lane_group(across, block, [&](const LaneGroup& group) {
      const GroupView<T> velocity(in, across.axis + 1, across.modes, group);
      const GroupView<T> force(out, across.axis + 1, across.modes, group);
      const RowScratch second(1, across.modes);
      for (int c = 0; c <= across.axis; ++c) {
        const Row* const u = velocity.rows().field(c);
        differentiate(u, second[0], across.modes, 1);
        differentiate(second[0], second[0], across.modes, 1);
        for (fft::Index m = 0; m < across.modes; ++m) {
          Row& sum = force.rows().field(c)[m];
          for (int lane = 0; lane < kRowLanes; ++lane) {
            sum.re[lane] +=
                factor * (second[0][m].re[lane] - group.k_squared[lane] * u[m].re[lane]);
            sum.im[lane] +=
                factor * (second[0][m].im[lane] - group.k_squared[lane] * u[m].im[lane]);
          }
        }
      }
      force.write_back();
    });
  });
}

ModeLoop pressure_loop(const ChebyshevAxis& across) {
  const auto basis =
      std::make_shared<const GalerkinBasis>(across.modes, std::vector<Vanishing>{{0, 1}, {1, 1}});
  return ModeLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, ColumnView<T> out) {
    for_each_lane_group(across, block, [&](const LaneGroup& group) {
      const GroupView<T> force(in, across.axis + 1, across.modes, group);
      const GroupView<T> pressure(out, 1, across.modes, group);
      solve_for_pressure(across, *basis, group, force.rows(), pressure.rows().data);
      pressure.write_back();
    });
  });
}

SumLoop mean_square_loop(const ChebyshevAxis& across, int fields) {
  const auto legendre = std::make_shared<const LegendreConversion>(across.modes);
  return SumLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, SumTarget target) {
    for_each_lane_group(across, block, [&](const LaneGroup& group) {
      const GroupView<T> values(in, fields, across.modes, group);
      const RowScratch series(1, across.modes);
      for (int f = 0; f < fields; ++f) {
        legendre->convert(values.rows().field(f), series[0]);
        const LaneValues squares = mean_products(series[0], series[0], across.modes);
        for (int lane = 0; lane < kRowLanes; ++lane)
          target.lanes[group.first + lane] += squares[lane];
      }
    });
  });
}

SumLoop perturbation_squares_loop(int fields, int second) {
  return SumLoop([=]<class T>(const ModeBlock<T>& block, ColumnView<T> in, SumTarget target) {
    for (int sum = 0; sum < 2; ++sum) {
      double* const lanes = target.lanes + sum * kLanes<T>;
      fft::vectorized([=, packs = block.packs, some = in.from_field(sum * second)] {
        for (int f = 0; f < fields; ++f) {
          for (const fft::Pack<T>& pack : std::span(some.field(f), packs)) {
            WHORL_INDEPENDENT_LANES
            for (int lane = 0; lane < kLanes<T>; ++lane)
              lanes[lane] += norm(Complex<double>{pack.re[lane], pack.im[lane]});
          }
        }
      });
      if (holds_mean_profile(block)) *lanes = 0;
    }
  });
}

template void add_without_mean(const ModeBlock<float>&, double, const fft::Pack<float>*,
                               fft::Pack<float>*);
template void add_without_mean(const ModeBlock<double>&, double, const fft::Pack<double>*,
                               fft::Pack<double>*);
template void move_means_to_first_mode(const ModeBlock<float>&, int, ColumnView<float>);
template void move_means_to_first_mode(const ModeBlock<double>&, int, ColumnView<double>);

}  // namespace whorl::solvers
