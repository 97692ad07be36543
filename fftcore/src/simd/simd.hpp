// Choosing an instruction set at run time, and compiling plain loops for each of them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace whorl::fft {

enum class InstructionSet { avx512, avx2, sse4, neon, scalar };

std::string_view name(InstructionSet set);

/// The sets that this binary has kernels for and this processor can run, the best first.
std::vector<InstructionSet> supported_instruction_sets();

/// The set in use by this process: the best one, unless another was asked for.
InstructionSet instruction_set();

/// Switches the whole process to a supported set. Call it before making any Pipeline.
void use_instruction_set(InstructionSet set);

/// Computes exp() of each value. The count must be a multiple of `kLanes`. The results may
/// overwrite the values.
void exponentiate(std::span<const double> values, double* results);
void exponentiate(std::span<const float> values, float* results);

/// Put before a loop whose iterations touch different data, to have it vectorised.
#if defined(__CUDA_ARCH__)
#define WHORL_INDEPENDENT_LANES
#elif defined(__clang__)
#define WHORL_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
#else
#define WHORL_INDEPENDENT_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

/// Put before a short loop of constant length, so that what it indexes can stay in registers.
#if defined(__CUDA_ARCH__)
#define WHORL_UNROLLED _Pragma("unroll")
#else
#define WHORL_UNROLLED _Pragma("GCC unroll 16")
#endif

namespace detail {

// Each takes the loop by value, so that the compiler knows that no store can change its captures.
#if defined(__x86_64__)
template <class Loop>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw,fma"), gnu::flatten]] void run_avx512(Loop loop) {
  loop();
}
template <class Loop>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_avx2(Loop loop) {
  loop();
}
#endif
template <class Loop>
[[gnu::noinline, gnu::flatten]] void run_baseline(Loop loop) {
  loop();
}

}  // namespace detail

/// Runs `loop`, with all that it calls inlined and compiled for the instruction set in use.
template <class Loop>
void vectorized(const Loop& loop) {
#if defined(__SANITIZE_ADDRESS__) || defined(WHORL_KERNELS_ON_HOST)
  // The instruction sets share this source, and a copy for each would take minutes to compile in
  // the builds that only serve tests.
  loop();
#else
  switch (instruction_set()) {
#if defined(__x86_64__)
    case InstructionSet::avx512: return detail::run_avx512(loop);
    case InstructionSet::avx2: return detail::run_avx2(loop);
#endif
    default: return detail::run_baseline(loop);
  }
#endif
}

}  // namespace whorl::fft
