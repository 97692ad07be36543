// Runs a NativePlan: decimation in frequency to points, in time back to modes.
#include "fftcore/src/kernels/line_transform.hpp"
#include "fftcore/src/kernels/native_plan.hpp"
#include "fftcore/src/simd/highway_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fftcore/src/kernels/native_line.cpp"
#include <hwy/foreach_target.h>

#include "fftcore/src/kernels/passes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace whorl::fft::HWY_NAMESPACE {
namespace {

/// The radices that a kind of pass is compiled for, the best first.
template <int... Each>
struct Radices {
  static std::vector<int> list() { return {Each...}; }

  /// Returns the loop that is compiled for `radix`, or null if it is not in the list.
  template <class Loop>
  static auto find([[maybe_unused]] int radix) {
    typename Loop::Function* loop = nullptr;
    ((loop = radix == Each ? &Loop::template run<Each> : loop), ...);
    return loop;
  }
};

using Middle = Radices<13, 11, 8, 7, 5, 4, 3, 2>;
#if HWY_TARGET == HWY_SSE4 || HWY_TARGET == HWY_EMU128 || HWY_TARGET == HWY_SCALAR
// These are fallbacks, and not worth the time that large radices take to compile.
using PrunedFirst = Radices<>;
using First = Radices<5, 4, 3, 2, 1>;
using Last = First;
using Only = Radices<>;
#else
using PrunedFirst = Radices<32, 24, 20, 16, 14, 12, 8>;
using First = Radices<16, 14, 12, 8, 5, 4, 3, 2, 1>;
using Last = Radices<16, 13, 11, 9, 8, 7, 5, 4, 3, 2, 1>;
using Only = Radices<16, 8, 4>;
#endif

/// The passes of a plan in one direction.
template <int Sign, Real T>
class PassSequence {
 public:
  explicit PassSequence(const NativePlan<T>& plan)
      : first_pass_(plan.passes.front()),
        last_pass_(plan.passes.back()),
        first_(plan.prunes ? PrunedFirst::find<FirstPass<Sign, T, true>>(first_pass_.radix)
                           : First::find<FirstPass<Sign, T, false>>(first_pass_.radix)),
        last_(Last::find<LaterPass<Sign, T, true>>(last_pass_.radix)),
        last_of_segment_(Last::find<LastPassOfSegment<Sign, T>>(last_pass_.radix)),
        only_(first_pass_.span == last_pass_.radix && first_pass_.radix == 1
                  ? Only::find<OnlyPass<Sign, T>>(last_pass_.radix)
                  : nullptr) {
    for (std::size_t level = 1; level + 1 < plan.passes.size(); ++level) {
      const Pass<T>& pass = plan.passes[level];
      middle_.push_back({Middle::find<LaterPass<Sign, T, false>>(pass.radix), &pass,
                         static_cast<int>(pass.radix * pass.span / last_pass_.radix)});
    }
    if (Sign == kToModes) std::ranges::reverse(middle_);
  }

  void run_all(PackTable<T> modes, PackTable<T> points, PrefetchQueue& queue) const {
    if (only_ != nullptr) return only_(last_pass_, modes, points, queue);
    if constexpr (Sign == kToPoints) run_first(modes, points, queue);
    run_rest(points, queue);
    if constexpr (Sign == kToModes) run_first(modes, points, queue);
  }

  void run_first(PackTable<T> modes, PackTable<T> line, PrefetchQueue& queue) const {
    first_(first_pass_, modes, line, queue);
  }

  /// Runs all passes but the first. They take a few blocks at a time, which stay in the level 1
  /// cache throughout.
  void run_rest(PackTable<T> line, PrefetchQueue& queue) const {
    constexpr Index kBlocksInCache = 4;
    const Index all = std::ssize(last_pass_.first_points);
    const Index at_once = middle_.empty() ? all : kBlocksInCache;
    for (Index first = 0; first < all; first += at_once) {
      const Range blocks{first, std::min(first + at_once, all)};
      if constexpr (Sign == kToPoints) run_middle(blocks, line, queue);
      last_(last_pass_, blocks, line, queue);
      if constexpr (Sign == kToModes) run_middle(blocks, line, queue);
    }
  }

  void run_rest(const LineSegment<T>& segment, PrefetchQueue& queue) const {
    if constexpr (Sign == kToModes) last_of_segment_(last_pass_, segment, queue);
    for (int f = 0; !middle_.empty() && f < segment.fields; ++f)
      run_middle(segment.blocks, segment.first_line.shifted(f * segment.line_stride), queue);
    if constexpr (Sign == kToPoints) last_of_segment_(last_pass_, segment, queue);
  }

 private:
  struct Level {
    typename LaterPass<Sign, T, false>::Function* loop;
    const Pass<T>* pass;
    int last_blocks;  ///< how many blocks of the last pass one block of this pass covers
  };

  /// Runs the middle passes that some blocks of the last pass need. Towards points, a large block
  /// runs before the first block that it splits into. Towards modes, it runs after the last one.
  void run_middle(Range last_blocks, PackTable<T> line, PrefetchQueue& queue) const {
    for (const Level& level : middle_) {
      const int early = Sign == kToPoints ? level.last_blocks - 1 : 0;
      const Range due{(static_cast<int>(last_blocks.begin) + early) / level.last_blocks,
                      (static_cast<int>(last_blocks.end) + early) / level.last_blocks};
      if (!due.empty()) level.loop(*level.pass, due, line, queue);
    }
  }

  const Pass<T>& first_pass_;
  const Pass<T>& last_pass_;
  typename FirstPass<Sign, T, false>::Function* first_;
  typename LaterPass<Sign, T, true>::Function* last_;
  typename LastPassOfSegment<Sign, T>::Function* last_of_segment_;
  typename OnlyPass<Sign, T>::Function* only_;  ///< null unless the line is one butterfly
  std::vector<Level> middle_;
};

template <Real T>
class NativeLine final : public SegmentedTransform<T> {
 public:
  explicit NativeLine(LineSpec spec)
      : SegmentedTransform<T>(spec.length),
        plan_(spec, {PrunedFirst::list(), First::list(), Middle::list(), Last::list()}),
        to_points_(plan_),
        to_modes_(plan_) {}

  void to_points(PackTable<T> modes, PackTable<T> points, PrefetchQueue& queue) const override {
    to_points_.run_all(modes, points, queue);
  }
  void to_modes(PackTable<T> points, PackTable<T> modes, PrefetchQueue& queue) const override {
    to_modes_.run_all(modes, points, queue);
  }

  void start_to_points(PackTable<T> modes, PackTable<T> line, PrefetchQueue& queue) const override {
    to_points_.run_first(modes, line, queue);
  }
  void finish_to_points(const LineSegment<T>& segment, PrefetchQueue& queue) const override {
    to_points_.run_rest(segment, queue);
  }
  void start_to_modes(const LineSegment<T>& segment, PrefetchQueue& queue) const override {
    to_modes_.run_rest(segment, queue);
  }
  void finish_to_modes(PackTable<T> line, PackTable<T> modes, PrefetchQueue& queue) const override {
    to_modes_.run_first(modes, line, queue);
  }

  Index effort() const override { return this->length() * std::ssize(plan_.passes); }
  Index block_length() const override { return plan_.passes.back().radix; }

  // An odd stride keeps the widely spaced legs of the first pass in different cache sets.
  Index place_in_line(Index i) const override {
    const Index span = plan_.passes.front().span;
    return i / span * (span | 1) + i % span;
  }

  // Reverses the digits of j in the mixed radix of the passes.
  Index place_in_order(Index j) const override {
    Index place = 0;
    for (const Pass<T>& pass : plan_.passes) {
      place += j % pass.radix * pass.span;
      j /= pass.radix;
    }
    return place;
  }

 private:
  NativePlan<T> plan_;
  PassSequence<kToPoints, T> to_points_;
  PassSequence<kToModes, T> to_modes_;
};

}  // namespace

std::unique_ptr<SegmentedTransform<float>> make_float_line(LineSpec spec) {
  return std::make_unique<NativeLine<float>>(spec);
}
std::unique_ptr<SegmentedTransform<double>> make_double_line(LineSpec spec) {
  return std::make_unique<NativeLine<double>>(spec);
}

}  // namespace whorl::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace whorl::fft {

HWY_EXPORT(make_float_line);
HWY_EXPORT(make_double_line);

template <>
std::unique_ptr<SegmentedTransform<float>> make_native_line(LineSpec spec) {
  return HWY_DYNAMIC_DISPATCH(make_float_line)(spec);
}
template <>
std::unique_ptr<SegmentedTransform<double>> make_native_line(LineSpec spec) {
  return HWY_DYNAMIC_DISPATCH(make_double_line)(spec);
}

}  // namespace whorl::fft
#endif
