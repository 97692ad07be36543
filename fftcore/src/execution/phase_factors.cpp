#include "fftcore/src/execution/phase_factors.hpp"

#include <cmath>
#include <stdexcept>

#include "fftcore/src/execution/mode_loops.hpp"

namespace whorl::fft::exec {
namespace {

template <Real T>
struct ShiftKernel {
  Vector<double> angle;
  int fields;
  T shifted_weight;
  T unshifted_weight;
  ColumnView<T> shifted, unshifted, out;

  WHORL_KERNEL void operator()(Wavevector<T> /*k*/, TileCell<T> at) const {
    const double phase = dot(angle, at.number.template as<double>());
    const Complex<T> factor{static_cast<T>(shifted_weight * std::cos(phase)),
                            static_cast<T>(shifted_weight * std::sin(phase))};
    for (int f = 0; f < fields; ++f)
      at.in(out).set(f, factor * at.in(shifted)[f] + unshifted_weight * at.in(unshifted)[f]);
  }
};

}  // namespace

template <Real T>
PhaseFactors<T>::PhaseFactors(const Grid& grid, Vector<double> lowest_k, Vector<double> distance)
    : angle_{distance.x * lowest_k.x, distance.y * lowest_k.y, distance.z * lowest_k.z} {
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.has_walls(axis) && distance[axis] != 0)
      throw std::logic_error("a field cannot be translated across its walls");
    for (Index i = 0; i < grid.modes(axis); ++i) {
      const double k = lowest_k[axis] * static_cast<double>(grid.mode_number(axis, i));
      const double angle = distance[axis] * k;
      cos_[axis].push_back(static_cast<T>(std::cos(angle)));
      sin_[axis].push_back(static_cast<T>(std::sin(angle)));
    }
  }
  // The last block may reach beyond the modes, and is two packs wide if x has walls.
  cos_[0].resize(grid.modes(0) + 2 * kLanes<T>);
  sin_[0].resize(grid.modes(0) + 2 * kLanes<T>);
}

template <Real T>
void PhaseFactors<T>::combine(const ModeBlock<T>& block, int fields, T sign, Weighted<T> shifted,
                              Weighted<T> unshifted, ColumnView<T> out) const {
  if (block.rows != nullptr) {
    return detail::for_each_cell(
        block, ShiftKernel<T>{double{sign} * angle_, fields, shifted.weight, unshifted.weight,
                              shifted.modes, unshifted.modes, out});
  }
  if (block.packs > ModeBlock<T>::kMaxPacks) {
    return block.for_each_part([&](const ModeBlock<T>& part, Index offset) {
      Weighted<T> first = shifted;
      Weighted<T> second = unshifted;
      first.modes = first.modes.from_mode(offset);
      second.modes = second.modes.from_mode(offset);
      combine(part, fields, sign, first, second, out.from_mode(offset));
    });
  }
  const BlockPacks<T>& cpu = block.cpu;
  const auto phase = [&](int axis, Index i) {
    return Complex<T>{cos_[axis][cpu.mode[axis] + i], sin_[axis][cpu.mode[axis] + i]};
  };
  std::array<Complex<T>, ModeBlock<T>::kMaxPacks> by_pack;
  for (Index pack = 0; pack < block.packs; ++pack)
    by_pack[pack] = shifted.weight * phase(1, pack * cpu.y_step) * phase(2, pack * cpu.z_step);
  const T* const cos_x = &cos_[0][cpu.mode[0]];
  const T* const sin_x = &sin_[0][cpu.mode[0]];
  const Index x_step = cpu.x_step;
  for (int f = 0; f < fields; ++f) {
    detail::for_each_lane(block, [=, yz = by_pack.data()](Wavevector<T> /*k*/, PackLane<T> at) {
      const Index x = at.pack * x_step + at.lane;
      const Complex<T> factor = yz[at.pack] * Complex<T>{cos_x[x], sin_x[x]};
      at.in(out).set(f, Complex<T>{factor.re, sign * factor.im} * at.in(shifted.modes)[f] +
                            unshifted.weight * at.in(unshifted.modes)[f]);
    });
  }
}

template class PhaseFactors<float>;
template class PhaseFactors<double>;

}  // namespace whorl::fft::exec
