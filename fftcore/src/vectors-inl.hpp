// Short names for the machine's vectors. Highway includes this file once for each instruction set.
#if defined(WHORL_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WHORL_VECTORS_INL
#undef WHORL_VECTORS_INL
#else
#define WHORL_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "fftcore/pack.hpp"

// Arrays of vectors stay in registers only if every loop over them is unrolled.
#define WHORL_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace whorl::fft::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <Real T>
using Tag = hn::CappedTag<T, kLanes<T>>;
template <Real T>
using Vector = hn::Vec<Tag<T>>;

/// Lanes in a register. Narrow instruction sets take a pack in several slices.
template <Real T>
inline constexpr int kWidth = static_cast<int>(hn::MaxLanes(Tag<T>()));

template <Real T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <Real T>
HWY_INLINE Vector<T> load(const T* from) {
  return hn::Load(Tag<T>(), from);
}

template <Real T>
HWY_INLINE void store(Vector<T> value, T* to) {
  hn::Store(value, Tag<T>(), to);
}

template <Real T>
using Square = Vector<T>[kWidth<T>];

template <Real T>
HWY_INLINE void transpose([[maybe_unused]] Square<T>& v) {
#if HWY_TARGET != HWY_SCALAR
  constexpr int kHalf = kWidth<T> / 2;
  const Tag<T> d;
  // Each round rotates the bits of (vector, lane) by one place.
  constexpr int kRounds = std::countr_zero(unsigned{kWidth<T>});
  if constexpr (sizeof(Vector<T>) == 32) {
    // AVX2 shuffles cheaply only within 128-bit halves, so it swaps the halves once, at the end.
    Square<T> next;
    WHORL_UNROLL
    for (int round = 1; round < kRounds; ++round) {
      WHORL_UNROLL
      for (int i = 0; i < kHalf; ++i) {
        const int from = i + i / (kHalf / 2) * (kHalf / 2);
        next[2 * i] = hn::InterleaveLower(d, v[from], v[from + kHalf / 2]);
        next[2 * i + 1] = hn::InterleaveUpper(d, v[from], v[from + kHalf / 2]);
      }
      WHORL_UNROLL
      for (int i = 0; i < kWidth<T>; ++i) v[i] = next[i];
    }
    WHORL_UNROLL
    for (int i = 0; i < kHalf; ++i) {
      v[i] = hn::ConcatLowerLower(d, next[i + kHalf], next[i]);
      v[i + kHalf] = hn::ConcatUpperUpper(d, next[i + kHalf], next[i]);
    }
  } else {
    WHORL_UNROLL
    for (int round = 0; round < kRounds; ++round) {
      Square<T> next;
      WHORL_UNROLL
      for (int i = 0; i < kHalf; ++i) {
        next[i] = hn::ConcatEven(d, v[2 * i + 1], v[2 * i]);
        next[i + kHalf] = hn::ConcatOdd(d, v[2 * i + 1], v[2 * i]);
      }
      WHORL_UNROLL
      for (int i = 0; i < kWidth<T>; ++i) v[i] = next[i];
    }
  }
#endif
}

}  // namespace whorl::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
