// The loops over one level of butterflies. Highway includes this file once for each instruction
// set.
//
// Vector stores may alias anything, so each loop copies all that it needs to locals.
#if defined(WHORL_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WHORL_PASSES_INL
#undef WHORL_PASSES_INL
#else
#define WHORL_PASSES_INL
#endif

#include "fftcore/src/kernels/large_butterflies-inl.hpp"
#include "fftcore/src/kernels/legs-inl.hpp"
#include "fftcore/src/kernels/native_plan.hpp"

HWY_BEFORE_NAMESPACE();
namespace whorl::fft::HWY_NAMESPACE {

inline constexpr int kToPoints = +1;
inline constexpr int kToModes = -1;

/// The end of a loop over the parts of a pack. Where a register holds all of one, there is no loop.
template <Real T>
HWY_INLINE int lanes_of(const Pass<T>& pass) {
  return kWidth<T> == kLanes<T> ? kLanes<T> : pass.lanes;
}

/// Runs one butterfly. `Sign` decides which set of legs is the input and which the output.
template <int Sign, int Radix, Real T, class ModeLegs, class PointLegs>
HWY_INLINE void run_butterfly(const ModeLegs& mode_side, const PointLegs& point_side) {
  if constexpr (Sign == kToPoints) {
    transform_legs<Sign, Radix, T>(mode_side, point_side);
  } else {
    transform_legs<Sign, Radix, T>(point_side, mode_side);
  }
}

/// The pass between the modes and the line. If `Pruned`, it skips the middle third of the modes.
template <int Sign, Real T, bool Pruned>
struct FirstPass {
  using Function = void(const Pass<T>&, PackTable<T>, PackTable<T>, PrefetchQueue&);

  template <int Radix>
  static void run(const Pass<T>& pass, PackTable<T> modes, PackTable<T> line,
                  PrefetchQueue& queue) {
    constexpr int kKept = Pruned ? divide_up(Radix, 3) : Radix;
    const Index span = pass.span;
    const int lanes = lanes_of(pass);
    const Index* const places = pass.places.data();
    const T* const twiddles = pass.twiddles.data();
    for (Index j = 0; j < span; ++j) {
      queue.fetch(Radix);
      if (Radix == 1 && &modes[j] == &line[places[j]]) continue;
      WHORL_ROLLED
      for (int lane = 0; lane < lanes; lane += kWidth<T>) {
        run_butterfly<Sign, Radix, T>(
            PrunedLegs<T, Radix, kKept>{{modes, j, span, lane}},
            TwiddledLegs<Sign, T>{{line, places[j], 1, lane}, twiddles + j * 2 * (Radix - 1)});
      }
    }
  }
};

/// A pass in place on some blocks of the line. The last pass has one butterfly in each block, and
/// no twiddles.
template <int Sign, Real T, bool Last>
struct LaterPass {
  using Function = void(const Pass<T>&, Range, PackTable<T>, PrefetchQueue&);

  template <int Radix>
  static void run(const Pass<T>& pass, Range blocks, PackTable<T> line, PrefetchQueue& queue) {
    const Index span = Last ? 1 : pass.span;
    const int lanes = lanes_of(pass);
    const Index step = std::ssize(pass.first_points);
    const Index* const first_points = pass.first_points.data();
    const Index* const places = pass.places.data();
    const T* const twiddles = pass.twiddles.data();
    for (Index block = blocks.begin; block < blocks.end; ++block) {
      queue.fetch(Radix * span);
      for (Index j = 0; j < span; ++j) {
        WHORL_ROLLED
        for (int lane = 0; lane < lanes; lane += kWidth<T>) {
          const TableLegs<T> legs{line, first_points[block] + (Last ? 0 : places[j]), step, lane};
          if constexpr (Last) {
            run_butterfly<Sign, Radix, T>(legs, legs);
          } else {
            run_butterfly<Sign, Radix, T>(
                legs, TwiddledLegs<Sign, T>{legs, twiddles + j * 2 * (Radix - 1)});
          }
        }
      }
    }
  }
};

/// A whole transform of one butterfly.
template <int Sign, Real T>
struct OnlyPass {
  using Function = void(const Pass<T>&, PackTable<T>, PackTable<T>, PrefetchQueue&);

  template <int Radix>
  static void run(const Pass<T>& pass, PackTable<T> modes, PackTable<T> points,
                  PrefetchQueue& queue) {
    const int lanes = lanes_of(pass);
    queue.fetch(2 * Index{Radix});
    WHORL_ROLLED
    for (int lane = 0; lane < lanes; lane += kWidth<T>)
      run_butterfly<Sign, Radix, T>(TableLegs<T>{modes, 0, 1, lane},
                                    TableLegs<T>{points, 0, 1, lane});
  }
};

/// The last pass of a segment, between its lines and its points.
template <int Sign, Real T>
struct LastPassOfSegment {
  using Function = void(const Pass<T>&, const LineSegment<T>&, PrefetchQueue&);

  template <int Radix>
  static void run(const Pass<T>& pass, const LineSegment<T>& segment, PrefetchQueue& queue) {
    const int fields = segment.fields;
    const Index line_stride = segment.line_stride;
    const Index point_stride = segment.points.stride;
    for (Index block = segment.blocks.begin; block < segment.blocks.end; ++block) {
      queue.fetch(Index{Radix} * fields);
      Pack<T>* const line = &segment.first_line[pass.first_points[block]];
      Pack<T>* const points = segment.points.data + (block - segment.blocks.begin) * Radix;
      for (int f = 0; f < fields; ++f) {
        WHORL_ROLLED
        for (int lane = 0; lane < kLanes<T>; lane += kWidth<T>) {
          run_butterfly<Sign, Radix, T>(AdjacentLegs<T>{line + f * line_stride, lane},
                                        AdjacentLegs<T>{points + f * point_stride, lane});
        }
      }
    }
  }
};

}  // namespace whorl::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
