// Runs a NativePlan: decimation in frequency to points, in time back to modes.
#include "highway_targets.hpp"
#include "line_transform.hpp"
#include "native_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "native_line.cpp"
#include <hwy/foreach_target.h>

#include "butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace whorl::fft::HWY_NAMESPACE {
namespace {

constexpr int kToPoints = +1;
constexpr int kToModes = -1;

/// The legs of a butterfly, in the work line.
template <Real T>
struct WorkLegs {
  Pack<T>* first;
  Index step;
  HWY_INLINE Pack<T>& operator[](int leg) const { return first[leg * step]; }
};

/// The legs of a butterfly, wherever a table puts them.
template <Real T>
struct TableLegs {
  PackTable<T> table;
  Index first;
  Index step;
  HWY_INLINE Pack<T>& operator[](int leg) const { return table[first + leg * step]; }
};

template <int Sign, int Radix, Real T>
HWY_INLINE void apply_twiddles(Complex<T> (&v)[Radix], const T* twiddles) {
  WHORL_UNROLL
  for (int leg = 1; leg < Radix; ++leg) {
    v[leg] = rotate<Sign>(v[leg], twiddles[2 * leg - 2], twiddles[2 * leg - 1]);
  }
}

template <int Radix, Real T, class Legs>
HWY_INLINE void load_legs(const Legs& legs, int lane, Complex<T> (&v)[Radix]) {
  WHORL_UNROLL
  for (int leg = 0; leg < Radix; ++leg) {
    const Pack<T>& pack = legs[leg];
    v[leg] = {load(pack.re + lane), load(pack.im + lane)};
  }
}

template <int Radix, Real T, class Legs>
HWY_INLINE void store_legs(const Complex<T> (&v)[Radix], int lane, const Legs& legs) {
  WHORL_UNROLL
  for (int leg = 0; leg < Radix; ++leg) {
    Pack<T>& pack = legs[leg];
    store(v[leg].re, pack.re + lane);
    store(v[leg].im, pack.im + lane);
  }
}

/// One butterfly, between its legs on the side of the modes and those on the side of the points.
template <int Sign, int Radix, bool Twiddled, Real T, class ModeLegs, class PointLegs>
HWY_INLINE void run_butterfly(ModeLegs mode_side, PointLegs point_side, const T* twiddles) {
  _Pragma("GCC unroll 1") for (int lane = 0; lane < kLanes<T>; lane += kWidth<T>) {
    Complex<T> v[Radix];
    if constexpr (Sign == kToPoints) {
      load_legs(mode_side, lane, v);
      butterfly<Sign>(v);
      if constexpr (Twiddled) apply_twiddles<Sign>(v, twiddles);
      store_legs(v, lane, point_side);
    } else {
      load_legs(point_side, lane, v);
      if constexpr (Twiddled) apply_twiddles<Sign>(v, twiddles);
      butterfly<Sign>(v);
      store_legs(v, lane, mode_side);
    }
  }
}

template <Real T>
struct Line {
  PackTable<T> modes;
  PackTable<T> points;
  Pack<T>* work;
  const Index* first_point;
  PrefetchQueue::Cursor* prefetch;
};

enum class Position { first, middle, last };

template <int Sign, int Radix, Position Where, Real T>
void run_pass(const Pass<T>& pass, Range blocks, const Line<T>& shared_line) {
  // Vector stores may alias anything, so all that the loop needs is copied to locals.
  const Line<T> line = shared_line;
  const Index span = Where == Position::last ? 1 : pass.span;
  const Index leg = Where == Position::last ? 1 : pass.leg;
  const Index block_count = std::ssize(pass.blocks);
  const Index* const starts = pass.blocks.data();
  const T* const twiddles = pass.twiddles.data();
  PrefetchQueue::Cursor prefetch = *line.prefetch;

  for (Index block = blocks.begin; block < blocks.end; ++block) {
    Pack<T>* const start = line.work + starts[block];
    for (Index j = 0; j < span; ++j) {
      prefetch.fetch();
      const WorkLegs<T> work{start + j, leg};
      const T* const turn = twiddles + j * 2 * (Radix - 1);
      if constexpr (Where == Position::first) {
        run_butterfly<Sign, Radix, true>(TableLegs<T>{line.modes, j, span}, work, turn);
      } else if constexpr (Where == Position::middle) {
        run_butterfly<Sign, Radix, true>(work, work, turn);
      } else {
        const TableLegs<T> points{line.points, line.first_point[block], block_count};
        run_butterfly<Sign, Radix, false>(work, points, turn);
      }
    }
  }
  *line.prefetch = prefetch;
}

template <int Sign, Position Where, Real T>
void run(const Pass<T>& pass, Range blocks, const Line<T>& line) {
  switch (pass.radix) {
    case 1: return run_pass<Sign, 1, Where>(pass, blocks, line);
    case 2: return run_pass<Sign, 2, Where>(pass, blocks, line);
    case 3: return run_pass<Sign, 3, Where>(pass, blocks, line);
    case 4: return run_pass<Sign, 4, Where>(pass, blocks, line);
    case 5: return run_pass<Sign, 5, Where>(pass, blocks, line);
    default: return run_pass<Sign, 8, Where>(pass, blocks, line);
  }
}

template <Real T>
class NativeLine final : public LineTransform<T> {
 public:
  explicit NativeLine(Index length) : LineTransform<T>(length), plan_(length) {}

  void to_points(PackTable<T> modes, PackTable<T> points, Pack<T>* work,
                 PrefetchQueue& queue) const override {
    const Line<T> line{modes, points, work, plan_.first_point.data(), &queue.cursor()};
    run<kToPoints, Position::first>(plan_.passes.front(), {0, 1}, line);
    descend<kToPoints>(1, {0, plan_.passes.front().radix}, line);
  }

  void to_modes(PackTable<T> points, PackTable<T> modes, Pack<T>* work,
                PrefetchQueue& queue) const override {
    const Line<T> line{modes, points, work, plan_.first_point.data(), &queue.cursor()};
    descend<kToModes>(1, {0, plan_.passes.front().radix}, line);
    run<kToModes, Position::first>(plan_.passes.front(), {0, 1}, line);
  }

  Index prefetch_points() const override {
    Index butterflies = 0;
    for (const Pass<T>& pass : plan_.passes) butterflies += std::ssize(pass.blocks) * pass.span;
    return butterflies;
  }

  Index place_in_work(Index k) const override {
    const Pass<T>& first = plan_.passes.front();
    return k / first.span * first.leg + k % first.span;
  }

  // The digits of j, in the mixed radix of the passes, reversed.
  Index place_in_order(Index j) const override {
    Index place = 0;
    for (const Pass<T>& pass : plan_.passes) {
      place += j % pass.radix * pass.span;
      j /= pass.radix;
    }
    return place;
  }

 private:
  // A stretch this short stays in the level 1 cache through all of its remaining passes.
  static constexpr Index kCachedPacks = 64;

  /// Runs the passes from `level` to the last (or back) on some blocks, depth first.
  template <int Sign>
  void descend(std::size_t level, Range blocks, const Line<T>& line) const {
    const Pass<T>& pass = plan_.passes[level];
    if (level + 1 == plan_.passes.size()) return run<Sign, Position::last>(pass, blocks, line);
    const Index at_once = std::max<Index>(1, kCachedPacks / (pass.radix * pass.span));
    for (Index block = blocks.begin; block < blocks.end; block += at_once) {
      const Range some{block, std::min(block + at_once, blocks.end)};
      if constexpr (Sign == kToPoints) run<Sign, Position::middle>(pass, some, line);
      descend<Sign>(level + 1, {some.begin * pass.radix, some.end * pass.radix}, line);
      if constexpr (Sign == kToModes) run<Sign, Position::middle>(pass, some, line);
    }
  }

  NativePlan<T> plan_;
};

}  // namespace

std::unique_ptr<LineTransform<float>> make_float_line(Index length) {
  return std::make_unique<NativeLine<float>>(length);
}
std::unique_ptr<LineTransform<double>> make_double_line(Index length) {
  return std::make_unique<NativeLine<double>>(length);
}

}  // namespace whorl::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::fft {

HWY_EXPORT(make_float_line);
HWY_EXPORT(make_double_line);

template <>
std::unique_ptr<LineTransform<float>> make_native_line(Index length) {
  return HWY_DYNAMIC_DISPATCH(make_float_line)(length);
}
template <>
std::unique_ptr<LineTransform<double>> make_native_line(Index length) {
  return HWY_DYNAMIC_DISPATCH(make_double_line)(length);
}

}  // namespace whorl::fft
#endif
