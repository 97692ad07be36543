// All that a piece of physics sees: one mode or one point. Plain arithmetic on these types compiles
// for SIMD lanes and for CUDA threads alike.
#pragma once

#include <cstdint>

#if defined(__CUDACC__)
#define WHORL_KERNEL __host__ __device__ __forceinline__
#else
#define WHORL_KERNEL [[gnu::always_inline]] inline
#endif

namespace whorl::solvers {

template <class T>
struct Complex {
  T re;
  T im;
};

template <class T>
WHORL_KERNEL Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class T>
WHORL_KERNEL Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class T>
WHORL_KERNEL Complex<T> operator*(T s, Complex<T> a) {
  return {s * a.re, s * a.im};
}
template <class T>
WHORL_KERNEL Complex<T> times_i(Complex<T> a) {
  return {-a.im, a.re};
}
/// |a|^2
template <class T>
WHORL_KERNEL T norm(Complex<T> a) {
  return a.re * a.re + a.im * a.im;
}

/// Zero along the axes that the grid lacks.
template <class T>
struct Wavevector {
  T x;
  T y;
  T z;

  WHORL_KERNEL T squared() const { return x * x + y * y + z * z; }
};

/// The components of one mode.
template <class T>
struct Modes {
  T* first;
  std::int64_t to_imaginary;
  std::int64_t stride;

  WHORL_KERNEL Complex<T> operator[](int c) const {
    return {first[c * stride], first[c * stride + to_imaginary]};
  }
  WHORL_KERNEL void set(int c, Complex<T> value) const {
    first[c * stride] = value.re;
    first[c * stride + to_imaginary] = value.im;
  }
  WHORL_KERNEL void subtract(int c, Complex<T> value) const { set(c, (*this)[c] - value); }
};

/// Several real numbers that belong to one point or one mode.
template <class T>
struct Values {
  T* first;
  std::int64_t stride;

  WHORL_KERNEL T& operator[](int i) const { return first[i * stride]; }
};

}  // namespace whorl::solvers
