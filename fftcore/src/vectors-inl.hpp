// Short names for the machine's vectors. Highway includes this file once for each instruction set.
#if defined(WHORL_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WHORL_VECTORS_INL
#undef WHORL_VECTORS_INL
#else
#define WHORL_VECTORS_INL
#endif

#include <hwy/highway.h>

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

}  // namespace whorl::fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
