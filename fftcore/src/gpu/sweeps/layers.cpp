#include "fftcore/src/gpu/sweeps/layers.hpp"

#include <numbers>

#include "fftcore/src/gpu/runtime/launch.hpp"

namespace whorl::fft::gpu {
namespace {

/// Converts between stored indices and places along one axis.
struct Axis {
  Index points = 1;
  Index modes = 1;
  Index highest = 0;
  Range used{0, 1};
  bool has_walls = false;
  bool folds = false;  ///< see folds_last_mode()

  static Axis of(const Grid& grid, int axis, Parity parity) {
    if (axis == grid.column_axis()) return {};
    return {grid.points(axis),       grid.modes(axis),
            grid.highest_mode(axis), grid.used_modes(axis, parity),
            grid.has_walls(axis),    folds_last_mode(grid, axis)};
  }

  WHORL_KERNEL bool uses(Index stored) const { return used.begin <= stored && stored < used.end; }
  WHORL_KERNEL Index place(Index stored) const {
    if (folds && stored == points) return 0;
    return stored <= highest ? stored : stored + points - modes;
  }
  /// The place must not be pruned. The opposite of a stored mode never is.
  WHORL_KERNEL Index stored(Index place) const {
    return place <= highest ? place : place - points + modes;
  }
  WHORL_KERNEL Index opposite(Index place) const {
    return place == 0 || has_walls ? place : points - place;
  }
};

/// Returns i^turns times the number, for `turns` from 0 to 3.
template <Real T>
WHORL_KERNEL DeviceComplex<T> quarter_turned(DeviceComplex<T> a, int turns) {
  if (turns >= 2) a = {-a.re, -a.im};
  return turns % 2 == 1 ? DeviceComplex<T>{-a.im, a.re} : a;
}

/// The arguments that Spread and Collect share, for fields of one parity.
template <Real T>
struct Pairing {
  Pairing(const Grid& grid, Parity parity, const PlaneModes<T>& its_planes,
          const LayerStrides& its_strides)
      : x(Axis::of(grid, 0, parity)),
        y(Axis::of(grid, 1, parity)),
        real(grid.is_real()),
        y_is_half(grid.half_axis() == 1),
        sines(parity.sines()),
        width(its_planes.lines.x.size()),
        planes(its_planes),
        strides(its_strides) {}

  Index threads() const { return y.modes * width * strides.count; }

  WHORL_KERNEL Index in_layers(Index x_place, Index layer, Index y_place) const {
    const Index shift = 2 * x_place > x.points ? strides.negative_shift : strides.positive_shift;
    return (x_place - shift) * strides.x_step + layer * strides.layer_step + y_place;
  }

  Axis x;
  Axis y;
  bool real;
  bool y_is_half;
  int sines;
  Index width;  ///< the number of stored x modes in `planes`
  PlaneModes<T> planes;
  LayerStrides strides;
};

/// The kernel of spread(). Each thread takes one stored mode of one layer, in all fields.
template <Real T>
struct Spread : Pairing<T> {
  DeviceComplex<T>* out;

  /// Locates a plane's mode in the first field. Returns null if the mode is not retained.
  WHORL_KERNEL const DeviceComplex<T>* find(int line, Index plane) const {
    const PlaneModes<T>& from = this->planes;
    return line < 0 ? nullptr : from.matrix.at(plane < from.planes ? plane : from.planes - 1, line);
  }
  WHORL_KERNEL DeviceComplex<T> load(const DeviceComplex<T>* mode, Index field) const {
    if (mode == nullptr) return {};
    return quarter_turned(mode[field * this->planes.matrix.stride], this->sines);
  }

  WHORL_KERNEL void operator()(Index i) const {
    const LineIndex& lines = this->planes.lines;
    const Index fields = this->strides.fields;
    const Index step = this->strides.field_step;
    const Index y_index = i % this->y.modes;
    const Index x_index = lines.x.begin + i / this->y.modes % this->width;
    const Index layer = i / this->y.modes / this->width;
    if (!this->x.uses(x_index) || !this->y.uses(y_index)) return;
    const Index kx = this->x.place(x_index);
    const Index ky = this->y.place(y_index);
    const int line = lines.at(x_index, y_index);
    DeviceComplex<T>* const here = out + this->in_layers(kx, layer, ky);
    if (!this->real) {
      const DeviceComplex<T>* const mode = find(line, layer);
      for (Index f = 0; f < fields; ++f) here[f * step] = load(mode, f);
      return;
    }
    const DeviceComplex<T>* const first = find(line, 2 * layer);
    const DeviceComplex<T>* const second = find(line, 2 * layer + 1);
    const Index minus_kx = this->x.opposite(kx);
    const Index minus_ky = this->y.opposite(ky);
    if (minus_kx != kx || (this->y_is_half && minus_ky != ky)) {
      const T gain = this->y_is_half ? std::numbers::sqrt2_v<T> / 2 : 1;
      DeviceComplex<T>* const opposite = out + this->in_layers(minus_kx, layer, minus_ky);
      for (Index f = 0; f < fields; ++f) {
        const DeviceComplex<T> a = load(first, f);
        const DeviceComplex<T> b = load(second, f);
        here[f * step] = {gain * (a.re - b.im), gain * (a.im + b.re)};
        opposite[f * step] = {gain * (a.re + b.im), gain * (b.re - a.im)};
      }
      return;
    }
    // Here the mode's conjugate is stored too, or is the mode itself. Any difference between the
    // two would leak from one plane into the other, so their mean is used.
    const int mirror = minus_ky == ky ? line : lines.at(x_index, this->y.stored(minus_ky));
    for (Index f = 0; f < fields; ++f) {
      const DeviceComplex<T> a = load(first, f);
      const DeviceComplex<T> b = load(second, f);
      const DeviceComplex<T> c = load(find(mirror, 2 * layer), f);
      const DeviceComplex<T> d = load(find(mirror, 2 * layer + 1), f);
      here[f * step] = {((a.re + c.re) - (b.im - d.im)) / 2, ((a.im - c.im) + (b.re + d.re)) / 2};
    }
  }
};

/// The kernel of collect(), with the same threads as Spread.
template <Real T>
struct Collect : Pairing<T> {
  const DeviceComplex<T>* in;
  T scale;

  WHORL_KERNEL void operator()(Index i) const {
    const PlaneModes<T>& to = this->planes;
    const Index y_index = i % this->y.modes;
    const Index x_index = to.lines.x.begin + i / this->y.modes % this->width;
    const Index layer = i / this->y.modes / this->width;
    const Index plane = this->real ? 2 * layer : layer;
    const int line = to.lines.at(x_index, y_index);
    if (line < 0 || plane >= to.planes) return;
    const Index kx = this->x.place(x_index);
    const Index ky = this->y.place(y_index);
    const Index here = this->in_layers(kx, layer, ky);
    const Index opposite = this->in_layers(this->x.opposite(kx), layer, this->y.opposite(ky));
    DeviceComplex<T>* const first = to.matrix.at(plane, line);
    const bool is_used = this->x.uses(x_index) && this->y.uses(y_index);
    const bool has_gain = this->y_is_half && this->y.opposite(ky) != ky;
    const T half = (has_gain ? std::numbers::sqrt2_v<T> : 1) * scale / 2;
    const int turns = (4 - this->sines) % 4;
    for (Index f = 0; f < this->strides.fields; ++f) {
      DeviceComplex<T>* const out = first + f * to.matrix.stride;
      const DeviceComplex<T> p =
          is_used ? in[here + f * this->strides.field_step] : DeviceComplex<T>{};
      if (!this->real) {
        *out = {scale * p.re, scale * p.im};
        continue;
      }
      const DeviceComplex<T> m =
          is_used ? in[opposite + f * this->strides.field_step] : DeviceComplex<T>{};
      *out = quarter_turned<T>({half * (p.re + m.re), half * (p.im - m.im)}, turns);
      if (plane + 1 < to.planes)
        out[to.matrix.pitch] =
            quarter_turned<T>({half * (p.im + m.im), half * (m.re - p.re)}, turns);
    }
  }
};

/// Calls `visit(pairing, offset in the layers)` once for all fields on a periodic grid, and
/// otherwise once for each field.
template <Real T, class Visit>
void for_each_pairing(const Grid& grid, std::span<const Parity> parities, PlaneModes<T> planes,
                      LayerStrides strides, const Visit& visit) {
  const Index fields = strides.fields;
  if (grid.has_walls()) strides.fields = 1;
  for (Index f = 0; f < fields; f += strides.fields) {
    visit(Pairing<T>(grid, grid.has_walls() ? parities[f] : Parity{}, planes, strides),
          f * strides.field_step);
    planes.matrix.first = planes.matrix.field(strides.fields);
  }
}

}  // namespace

template <Real T>
void spread(const Stream& stream, const Grid& grid, std::span<const Parity> parities,
            const PlaneModes<T>& from, const LayerStrides& strides, DeviceComplex<T>* to) {
  for_each_pairing(grid, parities, from, strides, [&](const Pairing<T>& pairing, Index offset) {
    launch(stream, pairing.threads(), Spread<T>{pairing, to + offset});
  });
}

template <Real T>
void collect(const Stream& stream, const Grid& grid, std::span<const Parity> parities,
             const DeviceComplex<T>* from, const LayerStrides& strides, const PlaneModes<T>& to) {
  const auto scale = static_cast<T>(1 / grid.total_points());
  for_each_pairing(grid, parities, to, strides, [&](const Pairing<T>& pairing, Index offset) {
    launch(stream, pairing.threads(), Collect<T>{pairing, from + offset, scale});
  });
}

template void spread(const Stream&, const Grid&, std::span<const Parity>, const PlaneModes<float>&,
                     const LayerStrides&, DeviceComplex<float>*);
template void spread(const Stream&, const Grid&, std::span<const Parity>, const PlaneModes<double>&,
                     const LayerStrides&, DeviceComplex<double>*);
template void collect(const Stream&, const Grid&, std::span<const Parity>,
                      const DeviceComplex<float>*, const LayerStrides&, const PlaneModes<float>&);
template void collect(const Stream&, const Grid&, std::span<const Parity>,
                      const DeviceComplex<double>*, const LayerStrides&, const PlaneModes<double>&);

}  // namespace whorl::fft::gpu
