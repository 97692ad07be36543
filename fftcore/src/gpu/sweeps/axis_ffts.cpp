#include "fftcore/src/gpu/sweeps/axis_ffts.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "fftcore/src/gpu/runtime/launch.hpp"

namespace whorl::fft::gpu {
namespace {

template <Real T>
WHORL_KERNEL DeviceComplex<T> product_of(DeviceComplex<T> a, DeviceComplex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <Real T>
WHORL_KERNEL DeviceComplex<T> conjugate_of(DeviceComplex<T> a) {
  return {a.re, -a.im};
}

/// Returns a + i sign b.
template <Real T>
WHORL_KERNEL DeviceComplex<T> plus_i_times(DeviceComplex<T> a, T sign, DeviceComplex<T> b) {
  return {a.re - sign * b.im, a.im + sign * b.re};
}

/// The lines of one field in a batch, with several threads for each.
struct FieldLines {
  struct Thread {
    Index start;  ///< the offset of its line
    Index number;
  };

  /// Neighbouring threads take neighbouring elements of memory.
  WHORL_KERNEL Thread thread(Index i) const {
    const Index own = spacing.along == 1 ? i / threads_each : i % count;
    const Index line = (own / consecutive * fields + field) * consecutive + own % consecutive;
    return {line * spacing.between, spacing.along == 1 ? i % threads_each : i / count};
  }
  Index threads() const { return count * threads_each; }

  Spacing spacing;
  Index count;
  Index threads_each;
  Index consecutive = 1;
  Index fields = 1;
  Index field = 0;
};

/// One field along an axis with walls.
template <Real T>
struct WallSeries {
  WallSeries(const Grid& grid, int axis, Parity parity, const DeviceComplex<T>* its_twiddles)
      : length(grid.points(axis)),
        used(grid.used_modes(axis, parity).end),
        shift(parity.is_shifted(axis) ? 1 : 0),
        last_place(grid.modes(axis) > length && !folds_last_mode(grid, axis) ? length : 0),
        twiddles(its_twiddles),
        is_odd_below(parity.is_odd(axis, 0)),
        is_odd_above(parity.is_odd(axis, 1)) {}

  /// Modes k and alias(k) make up the FFT's modes of the same two numbers.
  WHORL_KERNEL Index alias(Index k) const { return length - shift - k; }
  Index pairs() const { return alias(0) / 2 + 1; }
  WHORL_KERNEL T sign() const { return is_odd_below ? -1 : 1; }

  WHORL_KERNEL DeviceComplex<T> mode_factor(Index k) const {
    constexpr T kGain = std::numbers::sqrt2_v<T> / 2;
    const DeviceComplex<T> w = twiddles[2 * k + shift];
    return is_odd_below ? DeviceComplex<T>{kGain * w.im, -kGain * w.re}
                        : DeviceComplex<T>{kGain * w.re, kGain * w.im};
  }

  /// What turns element n of the FFT into the value at its point.
  WHORL_KERNEL DeviceComplex<T> point_factor(Index n) const {
    if (2 * n < length) return shift == 1 ? twiddles[4 * n] : DeviceComplex<T>{1, 0};
    const T mirror = is_odd_above ? -1 : 1;
    if (shift == 0) return {mirror, 0};
    const DeviceComplex<T> w = twiddles[4 * n - 2 * length];
    return {-mirror * w.im, mirror * w.re};
  }

  Index length;
  Index used;  ///< the end of the used modes
  Index shift;
  Index last_place;  ///< the place of mode N, or zero if it has none of its own
  const DeviceComplex<T>* twiddles;
  bool is_odd_below;
  bool is_odd_above;
};

/// Turns a field's modes into those of the FFT, in place. Each thread takes a pair of aliases.
template <Real T>
struct MixAliases {
  FieldLines lines;
  WallSeries<T> series;
  DeviceComplex<T>* modes;

  WHORL_KERNEL void operator()(Index i) const {
    using Complex = DeviceComplex<T>;
    const FieldLines::Thread thread = lines.thread(i);
    Complex* const line = modes + thread.start;
    const Index step = lines.spacing.along;
    const Index low = thread.number;
    const Index high = series.alias(low);
    if (high == series.length) {
      // The mean of the FFT has one source: the constant, or the sine that alternates.
      if (series.is_odd_below)
        line[0] = high < series.used ? line[series.last_place * step] : Complex{};
      return;
    }
    const Complex a = low < series.used ? line[low * step] : Complex{};
    const Complex b = high < series.used ? line[high * step] : Complex{};
    line[low * step] = product_of(series.mode_factor(low), plus_i_times(a, -series.sign(), b));
    line[high * step] = product_of(series.mode_factor(high), plus_i_times(b, -series.sign(), a));
  }
};

/// Undoes MixAliases, and zeroes the modes that are not used.
template <Real T>
struct UnmixAliases {
  FieldLines lines;
  WallSeries<T> series;
  DeviceComplex<T>* modes;
  // A part that should vanish is dropped. The transforms to points cannot see it, so its rounding
  // errors could otherwise grow unnoticed.
  bool keeps_real;
  bool keeps_imaginary;

  WHORL_KERNEL DeviceComplex<T> kept(Index k, DeviceComplex<T> mode) const {
    return {k < series.used && keeps_real ? mode.re : 0,
            k < series.used && keeps_imaginary ? mode.im : 0};
  }

  WHORL_KERNEL void operator()(Index i) const {
    using Complex = DeviceComplex<T>;
    const FieldLines::Thread thread = lines.thread(i);
    Complex* const line = modes + thread.start;
    const Index step = lines.spacing.along;
    const Index low = thread.number;
    const Index high = series.alias(low);
    if (low == 0 && series.last_place > 0) line[series.last_place * step] = {};
    if (high == series.length) {
      const Complex mean = line[0];
      line[0] = {};
      line[series.is_odd_below ? series.last_place * step : 0] =
          kept(series.is_odd_below ? high : 0, mean);
      return;
    }
    const Complex u = product_of(conjugate_of(series.mode_factor(low)), line[low * step]);
    const Complex v = product_of(conjugate_of(series.mode_factor(high)), line[high * step]);
    line[low * step] = kept(low, plus_i_times(u, series.sign(), v));
    line[high * step] = kept(high, plus_i_times(v, series.sign(), u));
  }
};

/// Copies between the elements of the FFT and the points. Each thread takes one point.
template <Real T>
struct PermutePoints {
  FieldLines lines;
  WallSeries<T> series;
  DeviceComplex<T>* elements;
  DeviceComplex<T>* points;
  bool to_points;

  WHORL_KERNEL void operator()(Index i) const {
    const FieldLines::Thread thread = lines.thread(i);
    const Index j = thread.number;
    const Index n = j % 2 == 0 ? j / 2 : series.length - 1 - j / 2;
    DeviceComplex<T>& element = elements[thread.start + n * lines.spacing.along];
    DeviceComplex<T>& point = points[thread.start + j * lines.spacing.along];
    if (to_points) {
      point = product_of(series.point_factor(n), element);
    } else {
      element = product_of(conjugate_of(series.point_factor(n)), point);
    }
  }
};

/// Multiplies the modes from 1 upwards by sqrt(2).
template <Real T>
struct ScaleHalfAxis {
  FieldLines lines;
  DeviceComplex<T>* modes;

  WHORL_KERNEL void operator()(Index i) const {
    constexpr T kGain = std::numbers::sqrt2_v<T>;
    const FieldLines::Thread thread = lines.thread(i);
    DeviceComplex<T>& mode = modes[thread.start + (thread.number + 1) * lines.spacing.along];
    mode = {kGain * mode.re, kGain * mode.im};
  }
};

}  // namespace

template <Real T>
AxisFfts<T>::AxisFfts(const Plan& plan, const DeviceSizes& sizes, const FieldParities& parities,
                      const Stream& stream)
    : grid_(plan.grid()),
      parities_(parities),
      stream_(stream),
      elements_(stream, plan.capacity().most(), sizes.wall_tile) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!grid_.has_walls(axis)) continue;
    std::vector<DeviceComplex<T>> table(grid_.period(axis));
    const double step = std::numbers::pi / static_cast<double>(4 * grid_.points(axis));
    for (Index j = 0; j < std::ssize(table); ++j) {
      const double angle = step * static_cast<double>(j);
      table[j] = {static_cast<T>(std::cos(angle)), static_cast<T>(std::sin(angle))};
    }
    const Index bytes = std::ssize(table) * sizes.element_bytes;
    twiddles_[axis] = Memory(bytes);
    stream.copy_now(table.data(), twiddles_[axis].template as<void>(), bytes);
  }
}

template <Real T>
void AxisFfts<T>::run(const BatchedFft& fft, int axis, Index consecutive, int fields,
                      DeviceComplex<T>* in, DeviceComplex<T>* out) const {
  if (fields == 0) return;
  if (grid_.has_walls(axis)) return run_between_walls(fft, axis, consecutive, fields, in, out);
  const bool is_half = axis == grid_.column_axis() && axis == grid_.half_axis();
  const bool to_points = fft.direction() == Direction::to_points;
  const FftBatch& batch = fft.batch(fields);
  if (is_half && to_points) scale_half_axis(batch, batch.in, in);
  fft(fields, in, out);
  if (is_half && !to_points) scale_half_axis(batch, batch.out, out);
}

template <Real T>
void AxisFfts<T>::scale_half_axis(const FftBatch& batch, Spacing spacing,
                                  DeviceComplex<T>* modes) const {
  const Index with_conjugates =
      std::min(grid_.highest_mode(grid_.half_axis()), (batch.length - 1) / 2);
  const FieldLines lines{spacing, batch.lines, with_conjugates};
  launch(stream_, lines.threads(), ScaleHalfAxis<T>{lines, modes});
}

template <Real T>
void AxisFfts<T>::run_between_walls(const BatchedFft& fft, int axis, Index consecutive, int fields,
                                    DeviceComplex<T>* in, DeviceComplex<T>* out) const {
  const FftBatch& batch = fft.batch(fields);
  const bool to_points = fft.direction() == Direction::to_points;
  const std::vector<Parity>& parities = to_points ? parities_.to_points : parities_.to_modes;
  DeviceComplex<T>* const elements = elements_.field(0);
  const auto series_of = [&](int f) {
    return WallSeries<T>(grid_, axis, parities[f], twiddles_[axis].template as<DeviceComplex<T>>());
  };
  const auto lines_of = [&](int f, Spacing spacing, Index threads_each) {
    return FieldLines{spacing, batch.lines / fields, threads_each, consecutive, fields, f};
  };
  const auto permute = [&](Spacing spacing, DeviceComplex<T>* points) {
    for (int f = 0; f < fields; ++f) {
      const FieldLines lines = lines_of(f, spacing, batch.length);
      launch(stream_, lines.threads(),
             PermutePoints<T>{lines, series_of(f), elements, points, to_points});
    }
  };

  if (to_points) {
    for (int f = 0; f < fields; ++f) {
      const FieldLines lines = lines_of(f, batch.in, series_of(f).pairs());
      launch(stream_, lines.threads(), MixAliases<T>{lines, series_of(f), in});
    }
    fft(fields, in, elements);
    return permute(batch.out, out);
  }
  permute(batch.in, in);
  fft(fields, elements, out);
  const bool has_one_part = axis == grid_.column_axis() && grid_.has_real_modes();
  for (int f = 0; f < fields; ++f) {
    const FieldLines lines = lines_of(f, batch.out, series_of(f).pairs());
    const bool is_imaginary = parities[f].sines() % 2 == 1;
    launch(stream_, lines.threads(),
           UnmixAliases<T>{lines, series_of(f), out, !has_one_part || !is_imaginary,
                           !has_one_part || is_imaginary});
  }
}

template class AxisFfts<float>;
template class AxisFfts<double>;

}  // namespace whorl::fft::gpu
